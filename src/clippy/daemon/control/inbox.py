"""The routes for snapshots, and for what a client does with an item or a session."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from aiohttp import web

from clippy.daemon.control.answers import AnswerService, AnswerSource
from clippy.daemon.control.handlers import (
    event_stream,
    handle,
    handle_request,
    handle_stream,
    refuse_if_expired,
    send_event,
)
from clippy.daemon.control.updates import UpdateEncoder
from clippy.daemon.desktop_bridge import DesktopBridge
from clippy.daemon.engine import Engine
from clippy.daemon.sessions.channels import cleaned
from clippy.daemon.sessions.message_sender import MessageSender
from clippy.daemon.sessions.terminal_locator import TerminalLocator
from clippy.daemon.sessions.turn_stopper import TurnStopper
from clippy.model import ClippyError
from clippy.model.answers import Answer
from clippy.model.history import ClosedBy
from clippy.routes import inbox


@dataclass
class InboxRoutes:
    engine: Engine
    desktop: DesktopBridge
    locator: TerminalLocator
    message_sender: MessageSender
    answers: AnswerService

    def __post_init__(self) -> None:
        self._stopper = TurnStopper(self.locator)

    def routes(self) -> list[web.RouteDef]:
        return [
            handle(inbox.SNAPSHOT, lambda _: self.engine.snapshot()),
            handle_stream(inbox.EVENTS, self._events),
            handle_request(inbox.ANSWER, self._answer),
            handle_request(inbox.TYPING, self._typing),
            handle(inbox.CARD_OR_OUTCOME, self.engine.core.card_or_outcome),
            handle(inbox.FOCUS, self._focus),
            handle_request(inbox.SEND, self._send),
            handle_request(inbox.STOP, self._stop),
        ]

    async def _events(self, request: web.Request) -> web.StreamResponse:
        response, updates = event_stream(), UpdateEncoder(sessions_by_id="sessions_by_id" in request.query)
        device_id = request.query.get("device", "")
        with self.engine.following() as changed, self.engine.watched(device_id), suppress(ConnectionError):
            await response.prepare(request)
            while await changed.wait():
                await asyncio.sleep(0)  # the services react first, so that their changes share this snapshot
                if self.engine.stopping.is_set():
                    break
                changed.clear()
                await send_event(response, updates.update_for(self.engine.snapshot()))
            await response.write(b"event: quit\ndata:\n\n")
        return response

    async def _answer(self, answer: Answer, request: web.Request) -> str:
        query = request.query
        via = msgspec.convert(query.get("via", "command line"), ClosedBy)
        source = AnswerSource(via, query.get("device", ""), query.get("view", ""))
        press = query.get("press")  # the id of the desktop request, if a hotkey gave this answer

        def check_in_time() -> None:
            refuse_if_expired(request)
            if press and not self.desktop.is_awaited(press):
                raise ClippyError("That key press came too late, so nothing was answered: press it again.")

        outcome = await self.answers.answer(request.match_info["id"], answer, source, check_in_time)
        if press:
            self.desktop.took_effect(press, f"{outcome.capitalize()}.")
        return outcome

    def _typing(self, _: None, request: web.Request) -> None:
        with self.engine.changing() as now:
            self.engine.core.extend(request.match_info["id"], now)

    async def _focus(self, session_id: str) -> str:
        return await self.engine.run_shielded(self.locator.go_to(self.engine.core.sender(session_id), stay=True))

    async def _stop(self, session_id: str, request: web.Request) -> str:
        refuse_if_expired(request)
        return await self.engine.run_shielded(self._stopper.stop(self.engine.core.sender(session_id)))

    async def _send(self, body: tuple[str, str], request: web.Request) -> str:
        refuse_if_expired(request)
        session, text = self.engine.core.sender(body[0]), cleaned(body[1])
        afar = "afar" in request.query
        if view := request.query.get("view"):
            return await self.engine.run_shielded(
                self.message_sender.send_draft(session, text, view, no_clipboard=afar)
            )
        return (await self.engine.run_shielded(self.message_sender.send(session, text, no_clipboard=afar))).status
