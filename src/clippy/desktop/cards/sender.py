"""Sends what the user does on a card to the daemon, and shows on that card what became of it."""

import time
from collections.abc import Callable
from functools import partial

from clippy.describe import labels
from clippy.describe.card_content import card_name
from clippy.describe.inbox_cursor import InboxCursor
from clippy.desktop.cards.answers import AnswerPanel
from clippy.desktop.connection import DaemonConnection
from clippy.model import ClippyError
from clippy.model.answers import STILL_SENDING, Answer, Feedback
from clippy.model.drafts import ITEM
from clippy.model.snapshot import Item

TYPING_SIGNAL_SECS = 1


class AnswerSender:
    def __init__(
        self,
        connection: DaemonConnection,
        panel_of: Callable[[Item], AnswerPanel | None],
        on_lost_error: Callable[[ClippyError], None],
        on_sending: Callable[[], None],
    ) -> None:
        """`panel_of` returns the item's panel if it is still shown. Otherwise an error goes to `on_lost_error`."""
        self._connection, self._panel_of, self._on_lost_error = connection, panel_of, on_lost_error
        self._on_sending = on_sending
        self.sending: set[str] = set()  # the items whose feedback was still on its way when the daemon replied
        self.key_press = ""  # the request id of the `clippy key` call that is pressing a button now
        self._typed_at = 0.0

    def connect(self, panel: AnswerPanel, item: Item, queue: InboxCursor) -> None:
        connection, client = self._connection, self._connection.client

        def send(answer: Answer) -> None:
            queue.pressed(item.id)
            if isinstance(answer, Feedback):
                panel.show_error("")
                panel.setEnabled(False)
                panel.show_receipt(labels.SENDING)
            call = partial(connection.drafts.answer, item.id, answer, panel.via)
            if not self.key_press:
                connection.call(call, sent, show_error)
                return
            try:  # not in a thread, because `clippy key` reports the result
                call(press=self.key_press)
            except ClippyError as error:
                show_error(error)

        def sent(outcome: str) -> None:
            if outcome == STILL_SENDING:
                self.sending.add(item.id)
                stay("")
                self._on_sending()

        def show_error(error: ClippyError) -> None:
            if not stay(str(error)):
                self._on_lost_error(ClippyError(f"{card_name(item.card)}: {error}"))

        def stay(problem: str) -> AnswerPanel | None:
            if shown := self._panel_of(item):
                queue.pressed("")  # the user no longer expects another card
                shown.show_receipt("")
                shown.show_error(problem)
            return shown

        panel.edited.connect(lambda: connection.drafts.changed(ITEM + item.id))
        panel.edited.connect(lambda: self.keep_holding(item))
        panel.terminal_wanted.connect(
            lambda: connection.call(partial(client.focus, item.session_id), failed=show_error)
        )
        panel.answered.connect(send)

    def keep_holding(self, item: Item) -> None:
        if item.deadline is not None and time.monotonic() - self._typed_at > TYPING_SIGNAL_SECS:
            self._typed_at = time.monotonic()
            self._connection.call(partial(self._connection.client.typing, item.id))
