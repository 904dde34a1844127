"""Sends the user's text to a session, and waits for the receipt. It never sends anything twice.

The *receipt* is the agent's own report that it received a prompt with that text.
"""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from weakref import WeakValueDictionary

from clippy.agents.protocol import Listener
from clippy.daemon.desktop_bridge import DesktopBridge
from clippy.daemon.engine import Engine
from clippy.daemon.sessions import channels
from clippy.daemon.sessions.owners import SessionOwner
from clippy.daemon.sessions.terminal_locator import TerminalLocator
from clippy.describe.sessions import named_receipt
from clippy.describe.text import legible
from clippy.model import ClippyError
from clippy.model.cards import Notice
from clippy.model.desktop_requests import CopyText
from clippy.model.drafts import CHAT, Draft, SavedDraft, UnsentText
from clippy.model.events import Prompted, SessionInfo

RECEIPT_SECS = 15  # Codex's queue takes up to 8 s without its server
BUSY_RECEIPT_SECS = 2
INPUT_BOX_SECS = 1  # an agent shows its input box a moment after its Stop hook
LATE_RECEIPT_SECS = 600  # for this long, a late receipt still clears the notice about the missing receipt
UNCONFIRMED = "Delivery is unconfirmed: the agent gave no receipt"


class Delivery:
    """One prompt that is being sent. Until `end`, its text is stored like a draft, so a restart cannot lose it."""

    def __init__(self, engine: Engine, sender: SessionInfo, text: str) -> None:
        self._engine, self.sender, self.text = engine, sender, text
        self._id = engine.core.unsent.begin_sending(sender, text)
        self.sent: channels.Sent | None = None
        self.is_confirmed = False
        self.status = ""
        self.notice = ""  # the item that holds its text

    def keep_text(self, why: str) -> None:
        self.notice = self._engine.keep_text(UnsentText(self.sender, why, self.text))

    def end(self) -> None:
        with self._engine.changing():
            self._engine.core.unsent.end_sending(self._id)


class MessageSender:
    def __init__(
        self,
        engine: Engine,
        listeners: Mapping[str, Listener],
        locator: TerminalLocator,
        desktop: DesktopBridge,
    ) -> None:
        self.engine, self.listeners, self.locator, self.desktop = engine, listeners, locator, desktop
        self._session_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._latest: WeakValueDictionary[str, Delivery] = WeakValueDictionary()  # by session
        self._late_receipts: WeakValueDictionary[tuple[str, str], asyncio.Future[None]] = WeakValueDictionary()

    async def send(
        self,
        sender: SessionInfo,
        text: str,
        *,
        unwatched: bool = False,
        no_clipboard: bool = False,
        from_card: bool = False,
        after_turn: bool = False,
        on_sent: Callable[[], None] = lambda: None,
        caller_keeps_text: Callable[[], bool] = lambda: False,
    ) -> Delivery:
        """After a failure, the text is kept in the inbox. With `unwatched`, a caveat is put there too, since nobody
        waits for the result.

        `on_sent` is called once the text has gone out, which is before its receipt.
        """
        delivery = Delivery(self.engine, sender, text)
        self._latest[sender.session_id] = delivery
        self._update_receipt(delivery, "Sending…")
        try:
            if owner := self.engine.owners.without_terminal(sender):
                await self._send_through(owner, delivery, from_card, on_sent)
            else:
                if after_turn:
                    await self._wait_for_turn_end(delivery)
                # Until the receipt comes, the session still looks idle, so the next message must wait for it.
                async with self._session_locks.setdefault(sender.session_id, asyncio.Lock()):
                    await self._send(delivery, no_clipboard, from_card, on_sent)
        except ClippyError as error:
            self._update_receipt(delivery, str(error))
            if delivery.sent or not caller_keeps_text():
                delivery.keep_text(str(error))
            delivery.end()
            raise
        if unwatched and delivery.sent and delivery.sent.caveat:
            self.engine.alert(sender.session_id, Notice("About your message", delivery.status))
        return delivery

    async def send_draft(self, sender: SessionInfo, text: str, view: str, *, no_clipboard: bool) -> str:
        """Send the draft of a view's chat, and return a status. Only an error leaves the text in that draft."""
        went_out = False

        def empty_draft() -> None:
            nonlocal went_out
            went_out = True
            with self.engine.changing() as now:
                self.engine.core.unsent.save_draft(SavedDraft(view, CHAT + sender.session_id, Draft()), now)

        try:
            delivery = await self.send(
                sender, text, no_clipboard=no_clipboard, on_sent=empty_draft, caller_keeps_text=lambda: True
            )
        except ClippyError as error:
            if went_out:
                return f"{error} The text is in the inbox."
            raise
        return delivery.status

    async def _wait_for_turn_end(self, delivery: Delivery) -> None:
        """Only between turns can text be pasted as the user's own prompt. An agent's own queue waits by itself."""
        sender, core = delivery.sender, self.engine.core
        if (await asyncio.to_thread(self.listeners[sender.agent].ways, sender)).queue:
            return
        self._update_receipt(delivery, "It will be sent when this turn ends.")
        with self.engine.following() as changed:
            while await changed.wait() and not core.is_at_rest(sender.session_id):
                changed.clear()
        await asyncio.sleep(INPUT_BOX_SECS)
        if not core.live_sender(sender.session_id):
            raise ClippyError("Not sent: the session ended first.")

    async def _send_through(
        self, owner: SessionOwner, delivery: Delivery, from_card: bool, on_sent: Callable[[], None]
    ) -> None:
        # As in a terminal, a message is never a slash command. Those are for the session's own composer.
        text = f"Message: {delivery.text}" if legible(delivery.text).startswith("/") else delivery.text
        receipt = self._expect(delivery, follows_replies=not from_card)
        try:
            status = await owner.send(delivery.sender, text)
        except ClippyError:
            receipt.cancel()
            raise
        on_sent()
        delivery.sent = channels.Sent("to the driven session")
        self._update_receipt(delivery, status)
        self._confirm_later(delivery, receipt)

    async def _send(self, delivery: Delivery, no_clipboard: bool, from_card: bool, on_sent: Callable[[], None]) -> None:
        was_at_rest = self.engine.core.is_at_rest(delivery.sender.session_id)
        receipt = self._expect(delivery, follows_replies=was_at_rest and not from_card)
        try:
            sent = delivery.sent = await self._send_by_best_channel(delivery.sender, delivery.text, no_clipboard)
        except ClippyError:
            receipt.cancel()
            raise
        on_sent()
        await asyncio.wait([receipt], timeout=RECEIPT_SECS if was_at_rest else BUSY_RECEIPT_SECS)
        if receipt.done():
            self._confirm(delivery)
        elif was_at_rest:
            self.engine.spawn(self._await_late_receipt(delivery, receipt))
            raise ClippyError(f"{UNCONFIRMED}. It went {sent.how}, and will not be sent again.")
        else:
            status = f"Sent {sent.how}. It waits behind the running turn, so delivery is unconfirmed. {sent.caveat}"
            self._update_receipt(delivery, status.strip())
            self._confirm_later(delivery, receipt)

    def _expect(self, delivery: Delivery, *, follows_replies: bool) -> asyncio.Future[None]:
        def matches(prompt: Prompted) -> bool:
            return channels.is_receipt(prompt.text, delivery.text)

        # If the same text was given up on and is now sent again, the next receipt is for this send.
        if late := self._late_receipts.get((delivery.sender.session_id, delivery.text)):
            late.cancel()
        return self.engine.prompt_that(delivery.sender.session_id, matches, follows_replies=follows_replies)

    def _confirm_later(self, delivery: Delivery, receipt: asyncio.Future[None]) -> None:
        if receipt.done():
            delivery.is_confirmed = True
            delivery.end()
        else:
            self.engine.spawn(self._await_receipt(delivery, receipt))

    def _confirm(self, delivery: Delivery) -> None:
        delivery.is_confirmed = True
        delivery.end()
        if sent := delivery.sent:
            self._update_receipt(delivery, f"Delivered {sent.how}. {sent.caveat}".strip())
        self.engine.clear(delivery.notice, "cleared when its receipt came")

    def _update_receipt(self, delivery: Delivery, status: str) -> None:
        delivery.status = status
        if self._latest.get(delivery.sender.session_id) is delivery:
            with self.engine.changing():
                self.engine.core.set_receipt(delivery.sender.session_id, named_receipt(delivery.text, status))

    async def _send_by_best_channel(self, sender: SessionInfo, text: str, no_clipboard: bool) -> channels.Sent:
        loop, core = asyncio.get_running_loop(), self.engine.core

        async def is_at_rest() -> bool:
            return core.is_at_rest(sender.session_id)

        terminal = channels.PasteTarget(
            sender.pid,
            lambda: asyncio.run_coroutine_threadsafe(is_at_rest(), loop).result(),
            self.desktop.script_runner(),
        )
        listener, remote_pane = self.listeners[sender.agent], self.engine.owners.remote_pane(sender)

        def send() -> channels.Sent:
            ways = listener.ways(sender)
            try:
                # A remote queue that fails may have taken the text all the same, so no paste follows it.
                if ways.queue or not remote_pane:
                    return channels.send(text, ways, terminal)
                remote_pane.send(text, terminal.is_at_rest)
            except channels.NoChannel as why:
                if ways.why_no_queue:
                    raise channels.NoChannel(f"{ways.why_no_queue}, and {why}") from why
                raise
            return channels.Sent(f"by a paste into its pane on {sender.host}")

        try:
            return await asyncio.to_thread(send)
        except channels.NoChannel as why:
            if no_clipboard:  # the user is on a phone, or is not waiting for this text
                raise ClippyError(f"Not sent: {why}.") from why
            fallback_note = ""
            with suppress(ClippyError):
                await self.desktop.run(CopyText(text), object)
                fallback_note = " Your words are on the clipboard."
                if len(await self.locator.terminals(sender)) == 1:
                    fallback_note += f" I raised {(await self.locator.bring_forward(sender))[0]}."
            raise ClippyError(f"Not sent: {why}.{fallback_note}") from why

    async def _await_receipt(self, delivery: Delivery, receipt: asyncio.Future[None]) -> None:
        """Wait for the receipt of text that is queued behind a running turn."""
        core, session_id = self.engine.core, delivery.sender.session_id
        with self.engine.following() as changed:
            while not (receipt.done() or core.is_at_rest(session_id)):
                changed.clear()
                await changed.wait()
        if core.live_sender(session_id):
            await asyncio.wait([receipt], timeout=RECEIPT_SECS)
        if not receipt.done():
            self._update_receipt(delivery, f"{UNCONFIRMED}.")
            delivery.keep_text(f"{UNCONFIRMED}.")
            delivery.end()
        await self._await_late_receipt(delivery, receipt)

    async def _await_late_receipt(self, delivery: Delivery, receipt: asyncio.Future[None]) -> None:
        self._late_receipts[delivery.sender.session_id, delivery.text] = receipt
        await asyncio.wait([receipt], timeout=LATE_RECEIPT_SECS)
        receipt.cancel()
        if not receipt.cancelled():
            self._confirm(delivery)
