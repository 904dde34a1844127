"""The speech balloon: the window of a card, its guard against accidental presses, and who has the keyboard."""

import math
import time

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QColor, QKeyEvent, QKeySequence, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QTextEdit, QWidget

from clippy.describe.card_actions import GUARD_SECS
from clippy.desktop.cards.balloon_content import BalloonContent
from clippy.desktop.cards.footer import Footer
from clippy.desktop.cards.outline import BAND, outline_and_region, paint_shadow, paint_stripes
from clippy.desktop.cards.placement import TAIL_INSET as TAIL_INSET
from clippy.desktop.cards.placement import WIDTH as WIDTH
from clippy.desktop.cards.placement import anchor_for, box_at
from clippy.desktop.cards.widgets import TEXT_BOXES
from clippy.desktop.geometry import inside, screen_around
from clippy.desktop.overlay_window import OverlayWindow
from clippy.desktop.platform import Platform
from clippy.desktop.platform.keys import HELD_SECS
from clippy.desktop.theme import CARD_PADDING, GAP, SHADOW, URGENT

PRESSES = {QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick, QEvent.Type.KeyPress}
USES = PRESSES | {QEvent.Type.Wheel}
MARGIN = SHADOW + CARD_PADDING
REPEAT_GAP_SECS = 0.2  # on a busy machine, Qt can report the gap between two repeats of a held key as its release
SAME_PLACE_SECS = 10  # a card that comes this soon after the last one stands where that one did


class Balloon(OverlayWindow):
    escaped = Signal()
    closed = Signal()
    used = Signal()  # a key, a click or the wheel

    def __init__(self, platform: Platform) -> None:
        super().__init__(platform, "Clippy card")
        self.content: BalloonContent | None = None
        self.window_in_use = QRect()  # another window of Clippy's, which a tall card must not grow over
        self._key_down_until = -math.inf
        self._repeated_key: int | None = None
        self._footer: Footer | None = None
        self._buddy = QRect()
        self._anchor: QPoint | None = None
        self._dismissed_at = -math.inf
        self._outline = QPainterPath()
        self._accepts_presses_from = math.inf
        self._guard_secs = GUARD_SECS  # counted from the next paint
        self._guard_ends = 0.0  # a move must not shorten the content's initial delay
        self._is_unexpected = False  # the content took the place of another by itself
        self._ignored_click = False
        self._is_led_by_keys = False  # the last input was a key, and not a click
        self._came_by_click = False  # the keyboard came with a click in a text box
        self._guard_timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._guard_timer.timeout.connect(lambda: self._show_accepts_presses(True))

    @property
    def ignores_presses(self) -> bool:
        return time.monotonic() < self._accepts_presses_from

    @property
    def is_typing(self) -> bool:
        """Whether one of its text boxes has the keyboard."""
        return self.isActiveWindow() and isinstance(self.focusWidget(), TEXT_BOXES)

    @property
    def is_key_down(self) -> bool:
        """A held key repeats. The release alone would not do, because a hotkey's grab takes it away."""
        return time.monotonic() < self._key_down_until

    @property
    def is_used_by_keys(self) -> bool:
        return self._is_led_by_keys and self.isVisible() and self.platform.has_keyboard(self)

    def present(
        self,
        content: BalloonContent,
        footer: Footer | None,
        buddy: QRect,
        *,
        guard_secs: float = GUARD_SECS,
        keep_keyboard: bool = False,
    ) -> None:
        """Shows `content`, and ignores presses for `guard_secs`.

        It never takes the keyboard, but can keep it from the previous content.
        """
        if keep_keyboard:
            self.setFocus()  # or Qt would pass the focus on to a button
        else:
            self.platform.return_keyboard(self)
        self._empty()
        if not self.isVisible() and time.monotonic() - self._dismissed_at > SAME_PLACE_SECS:
            self._anchor = None
        self.content, self._footer = content, footer
        self._guard_secs = guard_secs
        self._guard_ends = 0.0
        self._guard_timer.stop()
        self._is_unexpected = guard_secs > GUARD_SECS
        if self._is_unexpected:  # dimming for the usual half second would only flicker
            self._show_accepts_presses(False)
        content.setParent(self)
        content.apply_style()
        content.reshaped.connect(lambda: self.point_at(self._buddy))
        content.reshaped_by_typing.connect(self._refit)
        content.keyboard_wanted.connect(self._take_keyboard_for_typing)
        if footer:
            footer.setParent(self)
            footer.show()
        self._accepts_presses_from = math.inf  # until it has been painted
        self.point_at(buddy)
        if content.body and content.body.is_cramped and self.window_in_use.isEmpty():
            self._anchor = None  # the last card's place is too near the top of the screen for this one
            self.point_at(buddy)
        content.show()
        self.setAccessibleName(content.accessibleName())
        self.appear()
        # Last, so that the filter is spared the events of showing. No input can arrive before this method returns.
        content.filter_input(self)
        for widget in footer.findChildren(QWidget) if footer else ():
            widget.installEventFilter(self)

    def redraw(self, content: BalloonContent, footer: Footer | None, buddy: QRect) -> None:
        """Shows the same item with a new title or buttons, and keeps the focus, the cursor and the scroll position."""
        old = self.content
        was_typing = self.is_typing
        cursor = old.text_box.textCursor().position() if old and old.text_box else 0
        scrolled = old.body.view.verticalScrollBar().value() if old and old.body else 0
        content.add_hidden_parts()
        self.present(content, footer, buddy, keep_keyboard=self.isActiveWindow())
        if content.body:
            content.body.view.verticalScrollBar().setValue(scrolled)
        if was_typing and content.text_box:
            content.focus_text_box()
            place = content.text_box.textCursor()
            place.setPosition(cursor)
            content.text_box.setTextCursor(place)

    def closeEvent(self, event: QCloseEvent) -> None:
        """On a platform where the balloon is an ordinary window, closing it means Later."""
        if event.spontaneous():
            event.ignore()
            if self._footer:
                self._footer.later.click()
            else:
                self.closed.emit()

    def stay_on_top(self) -> None:
        """Raises the balloon, because a buddy must never cover text that the user is approving."""
        if self.isVisible():
            self.platform.keep_on_top(self)

    def dismiss(self) -> None:
        if self.isVisible():
            self._dismissed_at = time.monotonic()
        self.platform.return_keyboard(self)
        self._empty()
        self.disappear()

    def follow(self, buddy: QRect) -> None:
        if buddy != self._buddy:
            self.point_at(buddy)

    def point_at(self, buddy: QRect) -> None:
        """An empty `buddy` means that it has left. The balloon then stays where it is, with no tail."""
        if (content := self.content) is None:
            return
        area = screen_around(self._anchor if buddy.isEmpty() and self._anchor else buddy.center())
        band = BAND - GAP // 2 if content.is_risky else 0
        frame = 2 * MARGIN + band + (self._footer.height() - GAP // 2 if self._footer else 0)
        has_moved = not buddy.isEmpty() and _feet(buddy) != _feet(self._buddy)
        if self._anchor is None or has_moved or not area.contains(self._anchor):
            content.fit(area.height() - frame)
            self._anchor = anchor_for(buddy, content.height() + frame, area)
        if not buddy.isEmpty():
            self._buddy = buddy
        content.fit(self._room_above(self._anchor, area) - frame)
        if content.height() + frame > area.height():
            content.fit(area.height() - frame)
        box = inside(box_at(self._anchor, content.height() + frame), area)
        if box != self.box:
            self._accepts_presses_from = math.inf  # a button may have slid under the pointer
        whole = QRect(QPoint(), box.size())
        has_tail = self.platform.places_windows and not buddy.isEmpty()
        self._outline, shape = outline_and_region(
            whole, buddy.translated(-box.topLeft()) if has_tail else None, is_risky=content.is_risky
        )
        self.place(box, self._outline.boundingRect().toAlignedRect().adjusted(-3, -3, 3, 3) & whole)
        content.move(QPoint(MARGIN, MARGIN + band) - self.crop.topLeft())
        if self._footer:
            self._footer.move(content.x(), content.geometry().bottom() + GAP // 2)
        self.set_shape(shape, shape)

    def _room_above(self, anchor: QPoint, area: QRect) -> int:
        column = box_at(anchor, anchor.y() - area.top() + 1)
        is_below_window = column.intersects(self.window_in_use) and self.window_in_use.bottom() < anchor.y()
        return anchor.y() - self.window_in_use.bottom() if is_below_window else column.height()

    def _refit(self) -> None:
        accepts_presses_from = self._accepts_presses_from
        self.point_at(self._buddy)
        self._accepts_presses_from = accepts_presses_from

    def _show_accepts_presses(self, accepts: bool) -> None:
        if self.content:
            self.content.show_accepts_presses(accepts)
        if self._footer:
            self._footer.later.show_accepts_presses(accepts)

    def _empty(self) -> None:
        for part in filter(None, (self.content, self._footer)):
            part.hide()
            part.deleteLater()
        self.content = self._footer = None

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.WindowActivate, QEvent.Type.WindowDeactivate):
            self._key_down_until = -math.inf
            self.update()
        elif event.type() == QEvent.Type.KeyRelease and isinstance(event, QKeyEvent):
            self._note_release(event)
        return super().event(event)

    def _note_release(self, event: QKeyEvent) -> None:
        if event.isAutoRepeat():
            self._repeated_key = event.key()
        elif event.key() == self._repeated_key or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._key_down_until = time.monotonic() + REPEAT_GAP_SECS
        else:  # steady typing must not count as one long press, or it would never get back to the terminal
            self._key_down_until, self._repeated_key = -math.inf, None

    def eventFilter(self, target: QObject, event: QEvent) -> bool:
        if (kind := event.type()) not in USES:
            return False
        self.used.emit()
        if kind not in PRESSES:
            return False
        if isinstance(event, QKeyEvent):
            return self._filter_key(event, in_text_box=isinstance(target, TEXT_BOXES))
        self._is_led_by_keys = False
        box = target if isinstance(target, TEXT_BOXES) else target.parent()
        is_selectable = isinstance(box, QTextEdit) and box.focusPolicy() == Qt.FocusPolicy.StrongFocus
        # A click in text decides nothing, and the next keys are meant for that text.
        if isinstance(box, TEXT_BOXES) or is_selectable:
            self._take_keyboard_for_typing()
            return False
        if self._footer and target is not self._footer.later and target.parent() is self._footer:
            return False  # these answer nothing, so they can be clicked quickly
        continues_ignored_click = self._ignored_click and event.type() == QEvent.Type.MouseButtonDblClick
        self._ignored_click = self.ignores_presses
        return self.ignores_presses or continues_ignored_click

    def _filter_key(self, event: QKeyEvent, *, in_text_box: bool) -> bool:
        """Returns whether the key was used or ignored here. Otherwise the focused widget gets it."""
        self._is_led_by_keys, self._key_down_until = True, time.monotonic() + HELD_SECS
        if self.content is None or event.key() == Qt.Key.Key_Escape or event.matches(QKeySequence.StandardKey.Copy):
            return False
        # After an unexpected change, even plain letters may be the rest of a sentence for the card before.
        may_answer = event.modifiers() & Qt.KeyboardModifier.ControlModifier or event.key() == Qt.Key.Key_Space
        if self.ignores_presses and (may_answer or self._is_unexpected):
            return not in_text_box  # text typed into a box must not be lost
        if self.content.handle_key(event, in_text_box=in_text_box):
            return True
        return self._footer is not None and self._footer.handle_key(event, in_text_box=in_text_box)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            if self.focusWidget() in (self, None):  # otherwise the filter has seen this key already
                self.used.emit()
                self._filter_key(event, in_text_box=False)
        elif self._footer and self.is_typing and not self._came_by_click:
            self.setFocus()  # back to the card's own keys
        elif not event.isAutoRepeat():
            self.setFocus()
            self.platform.return_keyboard(self)
            self.appear()
            self.escaped.emit()

    def take_keyboard(self) -> None:
        """Focuses the balloon itself, so that a stray Space presses no button."""
        self._is_led_by_keys, self._came_by_click = True, False
        self.platform.take_keyboard(self)
        self.setFocus()

    def _take_keyboard_for_typing(self) -> None:
        if not self.platform.has_keyboard(self):
            self._came_by_click = True
        self.platform.take_keyboard(self)

    def focus_text_box(self) -> None:
        if self.content:
            self.content.focus_text_box()

    def draw(self, painter: QPainter) -> None:
        if (content := self.content) is None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        whole = QRect(QPoint(), self.box.size())
        if self.platform.composited and self.platform.clicks_pass_through:
            paint_shadow(painter, whole)
        painter.fillPath(self._outline, QColor(content.theme.paper))
        if content.is_risky:
            painter.setClipPath(self._outline)
            paint_stripes(painter, QRect(SHADOW, SHADOW, whole.width() - 2 * SHADOW, BAND))
            painter.setClipping(False)
        width = 4.5 if self.isActiveWindow() else 2.5  # a thick edge shows that keys come here
        edge = QColor(URGENT if content.is_risky else content.colour)
        # A mask cuts off the outer half of the edge.
        painter.strokePath(self._outline, QPen(edge, width if self.platform.composited else 2 * width))
        if self._accepts_presses_from == math.inf:
            now = time.monotonic()
            self._accepts_presses_from = self._guard_ends = max(now + self._guard_secs, self._guard_ends)
            self._guard_secs = GUARD_SECS
            self._guard_timer.start(math.ceil(1000 * (self._accepts_presses_from - now)))
            QTimer.singleShot(0, content, content.add_hidden_parts)


def _feet(buddy: QRect) -> QPoint:
    """Buddies of different sizes stand in the same place if this point is the same."""
    return QPoint(buddy.center().x(), buddy.bottom())
