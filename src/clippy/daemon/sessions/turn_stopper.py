"""Interrupts a session's running turn, and reports what the agent then did."""

import asyncio
from contextlib import suppress

from clippy.core.stopping import why_not_stoppable
from clippy.core.turns import TurnEvent
from clippy.daemon.sessions.stop_routes import find_interrupt, stopping_owner
from clippy.daemon.sessions.terminal_locator import TerminalLocator
from clippy.model import ClippyError, events
from clippy.model.events import SessionInfo

CONFIRM_SECS = 12
NOT_STOPPED = "Not stopped: "
OUTCOMES: dict[type, str] = {
    events.Interrupted: "Stopped.",
    events.Finished: "Its turn finished by itself first.",
    events.Failed: "Its turn ended with an error first.",
    events.Paused: "Its turn is over, but its background tasks go on.",
    events.Ended: "The session has ended.",
    events.Died: "The session has ended.",
}


class TurnStopper:
    def __init__(self, locator: TerminalLocator) -> None:
        self._engine, self._locator = locator.engine, locator
        self._outcomes: dict[str, asyncio.Future[str]] = {}  # by session, while it is being stopped
        self._engine.turn_observers.append(self._note_outcome)

    async def stop(self, sender: SessionInfo) -> str:
        session_id = sender.session_id
        if session_id in self._outcomes:  # a second Escape would clear a draft
            raise ClippyError("It is being stopped already: wait a moment.")
        outcome: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._outcomes[session_id] = outcome
        try:
            try:
                done = await self._interrupt(sender, outcome)
            except ClippyError as error:
                why = str(error).removeprefix(NOT_STOPPED).rstrip(".")  # an owner may give the whole sentence
                raise ClippyError(f"{NOT_STOPPED}{why}.") from error
            with suppress(TimeoutError):
                async with asyncio.timeout(CONFIRM_SECS):
                    return await outcome
            raise ClippyError(f"{done.rstrip('.')}, but the agent has not confirmed it: check its terminal.")
        finally:
            del self._outcomes[session_id]

    async def _interrupt(self, sender: SessionInfo, outcome: asyncio.Future[str]) -> str:
        loop, state = asyncio.get_running_loop(), self._engine.core.state

        async def why_not() -> str:
            return "its turn has just ended" if outcome.done() else why_not_stoppable(state, sender.session_id)

        if why := await why_not():
            raise ClippyError(why)
        if owner := stopping_owner(self._engine.owners.of(sender), sender):
            return await owner.stop(sender)
        listener, run_script = self._locator.listeners[sender.agent], self._locator.desktop.script_runner()
        channels = await asyncio.to_thread(listener.ways, sender)
        if not (interrupt := await asyncio.to_thread(find_interrupt, sender, channels, run_script)):
            cure = f", and start it with `clippy run {sender.agent}` next time" if channels.stop_key else ""
            raise ClippyError(f"Clippy has no exact way to interrupt this session: stop it where it runs{cure}")
        await interrupt(lambda: asyncio.run_coroutine_threadsafe(why_not(), loop).result())
        return "It was told to stop"

    def _note_outcome(self, happened: TurnEvent) -> None:
        outcome = self._outcomes.get(happened.sender.session_id)
        if outcome and not outcome.done() and (text := OUTCOMES.get(type(happened.event))):
            outcome.set_result(text)
