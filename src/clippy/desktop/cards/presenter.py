"""Which card is in the balloon, and what its buttons send."""

import time

from PySide6.QtCore import QObject, QRect, QTimer, Signal
from shiboken6 import isValid

from clippy.describe.queue import Queue
from clippy.describe.sessions import countdown
from clippy.desktop.cards.balloon import Balloon
from clippy.desktop.cards.card import ItemCard
from clippy.desktop.cards.chat import Chat
from clippy.desktop.cards.footer import Footer
from clippy.desktop.cards.setup import Setup
from clippy.desktop.link import Link
from clippy.desktop.platform import Platform
from clippy.desktop.theme import Theme
from clippy.model import ClippyError
from clippy.model.answers import Answer, Feedback
from clippy.model.cards import Review
from clippy.model.history import Via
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
        self.chat = Chat(link)
        self.chat.changed.connect(self.changed)
        self.balloon = Balloon(platform)
        self._snapshot, self._received_at = Snapshot(), 0.0
        self._showing: tuple[object, Theme] | None = None
        self._footer: Footer | None = None
        self._typed_at = 0.0
        self._next_second = QTimer(self, singleShot=True, interval=500)
        self._next_second.timeout.connect(self._refresh_footer)

    def update(self, snapshot: Snapshot) -> None:
        self._snapshot, self._received_at = snapshot, time.monotonic()
        self.queue.update(snapshot.items, [item for item in snapshot.items if not item.tucked])

    @property
    def speaker(self) -> str | None:
        """The session whose buddy the balloon points at. The empty one is no session's."""
        if self.chat.speaker is not None:
            return self.chat.speaker
        return self.queue.current.session_id if self.queue.current else "" if self.setup.steps else None

    def open_session(self, session_id: str) -> None:
        """A click on a buddy opens his card, or if that is open or he has none, his chat."""
        item = next((item for item in self.queue.items if item.session_id == session_id), None)
        if item and self.speaker != session_id:
            self.queue.current = item
            self.chat.open(None)
        else:
            self.chat.open(None if self.chat.speaker == session_id else session_id)

    def show(self, buddy: QRect, theme: Theme) -> None:
        """Set-up steps aside for the inbox, and the chat says what waits, so that no hold goes unseen."""
        chatting = self.chat.speaker is not None
        item = None if chatting else self.queue.current
        subject = (self.chat.speaker, self.chat.target) if chatting else item.id if item else self.setup.steps[:1]
        if (subject, theme) != self._showing:
            self._showing = subject, theme
            self._footer = self._make_footer(item, theme) if item else None
            if chatting:
                self.balloon.present(self.chat.sheet(self._snapshot, theme), None, buddy)
            elif item:
                self.balloon.present(self._item_card(item, theme), self._footer, buddy)
            elif self.setup.steps:
                self.balloon.present(self.setup.sheet(theme), None, buddy)
            else:
                self.balloon.dismiss()
        else:
            if item and isinstance(self.balloon.sheet, ItemCard):
                self.balloon.sheet.set_session(self._snapshot.session_of(item))
            self.balloon.follow(buddy)
        self._refresh_footer()

    def _item_card(self, item: Item, theme: Theme) -> ItemCard:
        def send(answer: Answer) -> None:
            self.link.call(lambda: self.link.client.answer(item.id, answer, Via.CARD), lambda _: sent(answer), complain)

        def sent(answer: Answer) -> None:
            if isinstance(answer, Feedback):
                draft.note = ""  # if it does not arrive, a notice keeps the words

        def complain(error: ClippyError) -> None:
            if isValid(card):
                card.complain(str(error))

        draft = self.chat.drafts[item.session_id] if isinstance(item.card, Review) else self.queue.drafts[item.id]
        card = ItemCard(item.card, self._snapshot.session_of(item), draft, theme)
        card.going.connect(lambda: self.link.call(lambda: self.link.client.focus(item.session_id), failed=complain))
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
        item, age = self.queue.current, time.monotonic() - self._received_at
        left = countdown(self._snapshot, item, age) if item else ""
        if self._footer:
            self._footer.show_queue(self.queue.position, len(self.queue.items) > 1, left)
        self.chat.show_waiting(f"{len(self.queue.items)} waiting behind this chat. {left}".strip() if item else "")
        if left:
            self._next_second.start()
