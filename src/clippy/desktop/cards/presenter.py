"""Which card is in the balloon, and what its buttons send."""

import time

from PySide6.QtCore import QObject, QRect, QTimer, Signal
from shiboken6 import isValid

from clippy.describe.queue import Queue
from clippy.describe.sessions import countdown
from clippy.desktop.cards.balloon import Balloon
from clippy.desktop.cards.card import ItemCard
from clippy.desktop.cards.footer import Footer
from clippy.desktop.cards.setup import Setup
from clippy.desktop.link import Link
from clippy.desktop.platform import Platform
from clippy.desktop.theme import Theme
from clippy.model import ClippyError
from clippy.model.answers import Answer
from clippy.model.snapshot import Item, Snapshot

TYPING_SIGNAL_SECS = 1


class Presenter(QObject):
    changed = Signal()  # the place in the queue or in the set-up

    def __init__(self, platform: Platform, link: Link) -> None:
        super().__init__()
        self.platform, self.link = platform, link
        self.queue = Queue()
        self.setup = Setup(link)
        self.setup.changed.connect(self.changed)
        self.balloon = Balloon(platform)
        self._snapshot, self._received_at = Snapshot(), 0.0
        self._showing: tuple[object, Theme] | None = None
        self._footer: Footer | None = None
        self._typed_at = 0.0
        self._next_second = QTimer(self, singleShot=True, interval=500)
        self._next_second.timeout.connect(self._refresh_footer)

    def update(self, snapshot: Snapshot) -> None:
        self._snapshot, self._received_at = snapshot, time.monotonic()
        on_screen = {session.id for session in snapshot.sessions if session.visible}
        self.queue.update(snapshot.items, [item for item in snapshot.items if item.session_id in on_screen])

    def open_session(self, session_id: str) -> None:
        if self.queue.current and self.queue.current.session_id != session_id:
            self.queue.current = next((i for i in self.queue.items if i.session_id == session_id), self.queue.current)
            self.changed.emit()

    def show(self, buddy: QRect, theme: Theme) -> None:
        """Set-up steps aside for the inbox, so that no hold is ever without its card."""
        item = self.queue.current
        subject = item.id if item else self.setup.steps[:1]
        if (subject, theme) != self._showing:
            self._showing = subject, theme
            self._footer = self._make_footer(item, theme) if item else None
            if item:
                self.balloon.present(self._item_card(item, theme), self._footer, buddy)
            elif self.setup.steps:
                self.balloon.present(self.setup.sheet(theme), None, buddy)
            else:
                self.balloon.dismiss()
        elif item and isinstance(self.balloon.sheet, ItemCard):
            self.balloon.sheet.set_session(self._snapshot.session_of(item))
        self._refresh_footer()

    def _item_card(self, item: Item, theme: Theme) -> ItemCard:
        def send(answer: Answer) -> None:
            self.link.call(lambda: self.link.client.answer(item.id, answer), failed=complain)

        def complain(error: ClippyError) -> None:
            if isValid(card):
                card.complain(str(error))

        card = ItemCard(item.card, self._snapshot.session_of(item), self.queue.drafts[item.id], theme)
        card.answered.connect(send)
        card.edited.connect(lambda: self._keep_holding(item))
        return card

    def _keep_holding(self, item: Item) -> None:
        if item.deadline is not None and time.monotonic() - self._typed_at > TYPING_SIGNAL_SECS:
            self._typed_at = time.monotonic()
            self.link.call(lambda: self.link.client.typing(item.id))

    def _make_footer(self, item: Item, theme: Theme) -> Footer:
        def step(by: int) -> None:
            self.queue.step(by)
            self.changed.emit()

        footer = Footer(theme)
        footer.previous.clicked.connect(lambda: step(-1))
        footer.next.clicked.connect(lambda: step(+1))
        footer.later.clicked.connect(lambda: self.link.call(lambda: self.link.client.later(item.session_id)))
        return footer

    def _refresh_footer(self) -> None:
        if self._footer and self.queue.current:
            left = countdown(self._snapshot, self.queue.current, time.monotonic() - self._received_at)
            self._footer.show_queue(self.queue.position, len(self.queue.items) > 1, left)
            if left:
                self._next_second.start()
