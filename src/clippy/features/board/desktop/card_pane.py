"""The selected session's card, with the balloon's guards against a wrong press."""

import copy
import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from clippy.describe.card_actions import GUARD_SECS
from clippy.describe.inbox_cursor import InboxCursor
from clippy.describe.review import is_same_card
from clippy.describe.sessions import countdown
from clippy.desktop.cards.card import ItemCard
from clippy.desktop.cards.footer import Footer
from clippy.desktop.cards.outline import BAND, outline, paint_stripes
from clippy.desktop.cards.sender import AnswerSender
from clippy.desktop.cards.widgets import TEXT_BOXES, Button, key_name
from clippy.desktop.connection import DaemonConnection
from clippy.desktop.theme import CARD_PADDING, CARD_WIDTH, GAP, SHADOW, URGENT, Theme
from clippy.model import ClippyError
from clippy.model.drafts import ITEM, Draft
from clippy.model.snapshot import Item, Snapshot

EDGE = 2


class CardPane(QWidget):
    """The card stands on the pane's bottom edge, so whatever opens in it moves no answer.

    Its keys work only while the focus is inside it.
    """

    changes_wanted = Signal()
    reader_wanted = Signal(object)  # an Item
    left = Signal()  # the focus needs another place

    def __init__(self, connection: DaemonConnection, theme: Theme, on_failed: Callable[[ClippyError], None]) -> None:
        """`on_failed` gets the error of an answer whose card, or whole window, has gone."""
        super().__init__()
        self.item: Item | None = None
        self.card: ItemCard | None = None
        self._connection, self._theme = connection, theme
        self._footer: Footer | None = None
        self._queue = InboxCursor()
        self._snapshot, self._received_at, self._session_id = Snapshot(), 0.0, ""
        self._sender = AnswerSender(connection, self._card_of, on_failed, self._refresh)
        self._draft_when_left: Draft | None = None
        self._box = QRect()
        self._unpainted_guard_secs = 0.0  # a guard counts from the next paint
        self._ignored_click = False
        self._guard = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._guard.timeout.connect(self._end_guard)
        self._next_second = QTimer(self, singleShot=True, interval=500)
        self._next_second.timeout.connect(self._refresh)
        self.setAccessibleName("Card")
        self.setFixedWidth(CARD_WIDTH + 2 * (CARD_PADDING + EDGE))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.hide()
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._show_keys)

    @property
    def ignores_presses(self) -> bool:
        return not self.isActiveWindow() or bool(self._unpainted_guard_secs) or self._guard.isActive()

    def show_session(self, snapshot: Snapshot, received_at: float, session_id: str) -> None:
        if session_id != self._session_id:
            self._session_id, self._queue = session_id, InboxCursor()
        self._snapshot, self._received_at = snapshot, received_at
        if self._has_focus():
            self._queue.touch()
        self._queue.update([item for item in snapshot.items if item.session_id == session_id])
        self._show_current()

    def set_in_use(self, in_use: bool) -> None:
        """The balloon may edit the draft while the board is in the background."""
        draft = self._connection.drafts[ITEM + self.item.id] if self.item else None
        if not in_use:
            self._draft_when_left = copy.deepcopy(draft)
        elif draft is not None and draft != (self._draft_when_left or Draft()):
            self._rebuild()
        else:
            self._start_guard(GUARD_SECS)  # the click that raises the window must not answer a card that was covered

    def _show_current(self) -> None:
        before, item = self.item, self._queue.current
        self.item = item
        if not (before and item and before.id == item.id and is_same_card(before.card, item.card)) and (before or item):
            was_typing = self.card and self.card.text_box and self.card.text_box.hasFocus()
            self._rebuild()
            if was_typing and self.card and before and item and before.id in (item.id, item.replaces):
                self.card.focus_text_box()  # the same request, so the rest of the sentence belongs in its note
        self._refresh()

    def _rebuild(self) -> None:
        item, had_focus = self.item, self._has_focus()
        if had_focus and item and self.card and self._queue.items:
            self.setFocus()  # or Qt would pass the focus on to a button
        elif had_focus:
            self.left.emit()
        for part in filter(None, (self.card, self._footer)):
            part.hide()
            part.deleteLater()
        self.card = self._footer = None
        self._guard.stop()
        self.setVisible(item is not None)
        if item is None:
            return
        draft, session = self._connection.drafts[ITEM + item.id], self._snapshot.session_of(item)
        card = self.card = ItemCard(item.card, session, draft, self._theme, replaced=self._queue.replaced, item=item)
        self._draft_when_left = copy.deepcopy(draft)
        footer = self._footer = Footer(self._theme)
        card.apply_style()
        card.connect_footer(footer)
        self._sender.connect(card, item, self._queue)
        card.changes_wanted.connect(self.changes_wanted)
        card.reshaped.connect(self._fit_and_guard)
        card.reshaped_by_typing.connect(self._fit)
        footer.later.hide()  # the board lists a card whether it is put off or not
        footer.previous.clicked.connect(lambda: self._step(-1))
        footer.next.clicked.connect(lambda: self._step(+1))
        footer.reader.clicked.connect(lambda: self.reader_wanted.emit(self.item))
        for part in (card, footer):
            part.setParent(self)
            for widget in part.findChildren(QWidget):
                widget.installEventFilter(self)
        self._fit()
        card.show()
        footer.show()
        self._show_keys()
        self._start_guard(self._queue.guard_secs)
        if self._queue.replaced:
            card.show_accepts_presses(False)

    def _refresh(self) -> None:
        if not (isValid(self) and self.item and self.card and self._footer):
            return
        session = self._snapshot.session_of(self.item)
        left = countdown(self._snapshot, self.item, time.monotonic() - self._received_at)
        self.card.set_session(session)
        self.card.show_facts(self.item.card)
        self.card.show_countdown(left)
        if self.item.id in self._sender.sending:
            self.card.show_receipt(session.receipt)
        self._footer.show_queue(self._queue.position, len(self._queue.items) > 1)
        self._footer.reader.setHidden(self.item.tucked)
        if left:
            self._next_second.start()

    def _step(self, by: int) -> None:
        self._queue.step(by)
        self._show_current()

    def _card_of(self, item: Item) -> ItemCard | None:
        return self.card if isValid(self) and self.item and self.item.id == item.id else None

    def _has_focus(self) -> bool:
        focused = self.window().focusWidget()
        # A card that has been pressed passes the focus to the window.
        return focused is not None and (focused is self.window() or self.isAncestorOf(focused))

    def _show_keys(self) -> None:
        for button in self.findChildren(Button):
            button.show_keys(self._has_focus())
        self.update()

    def _fit(self) -> None:
        if self.card and self._footer:
            inset, band = CARD_PADDING + EDGE, BAND if self.card.is_risky else 0
            self._footer.move(inset, self.height() - EDGE - GAP - self._footer.height())
            bottom = self._footer.y() - GAP // 2
            self.card.tallest_body = self.height()
            self.card.fit(bottom - inset - band)
            self.card.move(inset, bottom - self.card.height())
            self._box = self.rect().adjusted(0, self.card.y() - inset - band, 0, 0)
            # A card that is cut off must not be answered, so the window grows for it.
            self.setMinimumHeight(self._box.height() if self._box.top() < 0 else 0)
            self.update()

    def _fit_and_guard(self) -> None:
        before = self._box
        self._fit()
        if self._box != before:
            self._start_guard(GUARD_SECS)

    def _start_guard(self, seconds: float) -> None:
        self._unpainted_guard_secs = max(seconds, self._unpainted_guard_secs, self._guard.remainingTime() / 1000)
        self.update()

    def _end_guard(self) -> None:
        if self.card:
            self.card.show_accepts_presses(True)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._fit_and_guard()

    def eventFilter(self, target: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return self._handle_key(event, in_text_box=isinstance(target, TEXT_BOXES))
        if event.type() not in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            return False
        self._queue.touch()
        if isinstance(target, TEXT_BOXES) or isinstance(target.parent(), (*TEXT_BOXES, Footer)):
            return False  # these answer nothing
        continues_ignored_click = self._ignored_click and event.type() == QEvent.Type.MouseButtonDblClick
        self._ignored_click = self.ignores_presses
        return self.ignores_presses or continues_ignored_click

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if key_name(event) == "esc" and not self.hasFocus():
            self.setFocus()
        elif not (self.hasFocus() and self._handle_key(event, in_text_box=False)):
            event.ignore()

    def _handle_key(self, event: QKeyEvent, *, in_text_box: bool) -> bool:
        key = key_name(event)
        if not (self.card and self._footer) or key == "esc":
            return False
        if self.ignores_presses and (key.startswith("ctrl+") or key == "space" or self._queue.replaced):
            return not in_text_box  # text typed into a box must not be lost
        return any(part.handle_key(event, in_text_box=in_text_box) for part in (self.card, self._footer))

    def paintEvent(self, _: QPaintEvent) -> None:
        if not self.card:
            return
        margin = SHADOW - EDGE  # `outline` leaves room for a shadow, and this card has none
        shape = outline(self._box.adjusted(-margin, -margin, margin, margin), None, is_risky=self.card.is_risky)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(shape, QColor(self._theme.paper))
            if self.card.is_risky:
                painter.setClipPath(shape)
                paint_stripes(painter, QRect(0, self._box.top() + EDGE, self.width(), BAND))
                painter.setClipping(False)
            edge = QColor(URGENT if self.card.is_risky else self.card.colour)
            painter.strokePath(shape, QPen(edge, 4 if self._has_focus() else 2))  # thick while keys come here
        if self._unpainted_guard_secs:
            self._guard.start(round(1000 * self._unpainted_guard_secs))
            self._unpainted_guard_secs = 0
