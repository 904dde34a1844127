"""Carries a person's words to a session, and waits for the receipt. It never sends anything twice."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from weakref import WeakValueDictionary

from clippy.agents.protocol import Listener
from clippy.daemon.errands import Errands
from clippy.daemon.guide import Guide
from clippy.daemon.hub import Hub
from clippy.describe.text import legible
from clippy.messaging import routes
from clippy.model import ClippyError
from clippy.model.cards import Notice
from clippy.model.errands import Copy
from clippy.model.events import Sender

RECEIPT_SECS = 15  # Codex's queue takes up to 8 s without its server
BUSY_RECEIPT_SECS = 2
UNCONFIRMED = "Delivery is unconfirmed: the agent gave no receipt"


class Courier:
    def __init__(
        self,
        hub: Hub,
        listeners: Mapping[str, Listener],
        guide: Guide,
        errands: Errands,
        prompt_driven: Callable[[str, str], Awaitable[str]],
    ) -> None:
        self._prompt_driven = prompt_driven
        self.hub, self.listeners, self.guide, self.errands = hub, listeners, guide, errands
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def send(self, sender: Sender, words: str, *, unwatched: bool = False, afar: bool = False) -> str:
        """Say how it went. A failure keeps the words in the inbox, and so does a caveat if nobody awaits the result."""
        session_id = sender.session_id
        if sender.driven:
            # As in a terminal, a message is never a slash command. Those are for the session's own composer.
            is_command = legible(words).lstrip().startswith("/")
            return await self._prompt_driven(session_id, "Message: " * is_command + words)
        # Until the receipt comes, a session still looks at rest, so the next message must wait for it.
        async with self._turns.setdefault(session_id, asyncio.Lock()):
            receipt = self.hub.prompt_that(session_id, lambda prompt: routes.is_receipt(prompt, words))
            try:
                was_at_rest = self.hub.desk.is_at_rest(session_id)
                sent = await self._route(sender, words, afar)
                await asyncio.wait([receipt], timeout=RECEIPT_SECS if was_at_rest else BUSY_RECEIPT_SECS)
                if was_at_rest and not receipt.done():
                    raise ClippyError(f"{UNCONFIRMED}. It went {sent.how}, and will not be sent again.")
            except ClippyError as error:
                receipt.cancel()
                self.hub.alert(session_id, Notice(str(error), words, verbatim=True))
                raise
        if receipt.done():
            told = f"Delivered {sent.how}. {sent.caveat}".strip()
        else:
            told = (
                f"Sent {sent.how}. It waits behind the running turn, so delivery is unconfirmed. {sent.caveat}".strip()
            )
            self.hub.spawn(self._await_receipt(session_id, words, receipt))
        if unwatched and sent.caveat:
            self.hub.alert(session_id, Notice("About your message", told))
        return told

    async def _route(self, sender: Sender, words: str, afar: bool) -> routes.Sent:
        loop, desk = asyncio.get_running_loop(), self.hub.desk

        async def is_at_rest() -> bool:
            return desk.is_at_rest(sender.session_id)

        terminal = routes.Terminal(
            sender.pid,
            lambda: asyncio.run_coroutine_threadsafe(is_at_rest(), loop).result(),
            self.errands.script_runner(),
        )
        listener = self.listeners[sender.agent]
        try:
            return await asyncio.to_thread(lambda: routes.send(words, listener.ways(sender), terminal))
        except routes.NoRoute as why:
            if afar:  # the desk's clipboard and windows are no use to someone on a phone
                raise ClippyError(f"Not sent: {why}.") from why
            instead = ""
            with suppress(ClippyError):
                await self.errands.run(Copy(words), object)
                instead = " Your words are on the clipboard."
                if len(await self.guide.terminals(sender)) == 1:
                    instead += f" I raised {(await self.guide.bring_forward(sender))[0]}."
            raise ClippyError(f"Not sent: {why}.{instead}") from why

    async def _await_receipt(self, session_id: str, words: str, receipt: asyncio.Future[None]) -> None:
        with self.hub.following() as changed:
            while not (receipt.done() or self.hub.desk.is_at_rest(session_id)):
                changed.clear()
                await changed.wait()
        await asyncio.wait([receipt], timeout=RECEIPT_SECS)
        if receipt.cancel():
            self.hub.alert(session_id, Notice(f"{UNCONFIRMED}.", words, verbatim=True))
