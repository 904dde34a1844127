"""A strip of a session's last 24 hours."""

import time
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from clippy.describe import labels
from clippy.describe.sessions import duration
from clippy.describe.text import one_line
from clippy.desktop.cards.widgets import elided
from clippy.desktop.theme import LEVELS, PAPERCLIP_COLOUR, Theme, font
from clippy.model.history import StateInterval
from clippy.model.snapshot import Session, State

DAY_SECS = 24 * 60 * 60
HEIGHT, THICKNESS = 32, 12
THINNEST, REACH = 2, 5
# The later ones are drawn on top, so that a short wait is not lost beside hours of work.
KINDS = {
    State.DONE: (labels.STATES[State.DONE], LEVELS["calm"]),
    State.WORKING: (labels.STATES[State.WORKING], PAPERCLIP_COLOUR),
    State.FAILED: (labels.STATES[State.FAILED], LEVELS["red"]),
    State.WAITING: (labels.STATES[State.WAITING], LEVELS["amber"]),
}


class DayStrip(QWidget):
    """The pointer, or the Left and Right keys, pick an interval to describe."""

    def __init__(self, session: Session | None, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._intervals: list[StateInterval] = []
        self._now = 0.0
        self._picked: int | None = None
        self._problem = ""
        self.setFixedHeight(HEIGHT)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if session:
            self.show_session(session)

    def show_session(self, session: Session) -> None:
        self.setAccessibleName(f"The last 24 hours of {session.name}")
        self._pick(None)

    def show_day(self, intervals: Sequence[StateInterval], now: float, problem: str = "") -> None:
        self._intervals = [each for each in intervals if each.state in KINDS and each.ended > now - DAY_SECS]
        self._now, self._problem = now, one_line(problem, 300)
        self._pick(self._picked if self._picked in range(len(self._intervals)) else None)

    @property
    def _track(self) -> QRectF:
        return QRectF(2, 3, self.width() - 4, THICKNESS)  # the margin is for the ring around an interval

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        def distance(index: int) -> tuple[float, float]:
            box, x = self._box(self._intervals[index]), event.position().x()
            return max(box.left() - x, x - box.right(), 0), box.width()

        nearest = min(range(len(self._intervals)), key=distance, default=None)
        on_strip = self._track.adjusted(-REACH, -REACH, REACH, REACH).contains(event.position())
        self._pick(nearest if on_strip and nearest is not None and distance(nearest)[0] <= REACH else None)
        super().mouseMoveEvent(event)

    def leaveEvent(self, _: QEvent) -> None:
        self._pick(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)
        elif count := len(self._intervals):
            step = -1 if event.key() == Qt.Key.Key_Left else 1
            self._pick(count - 1 if self._picked is None else (self._picked + step) % count)

    def _pick(self, index: int | None) -> None:
        self._picked = index
        caption = self._problem
        if index is not None:
            interval = self._intervals[index]
            began, ended = (time.strftime("%H:%M", time.localtime(at)) for at in (interval.began, interval.ended))
            until = "now" if interval.ended >= self._now else ended
            caption = f"{KINDS[interval.state][0]} · {began} to {until} · {duration(interval.ended - interval.began)}"
        self.setAccessibleDescription(caption)
        self.update()

    def _box(self, interval: StateInterval) -> QRectF:
        track = self._track
        left, right = (
            track.right() - (self._now - at) / DAY_SECS * track.width() for at in (interval.began, interval.ended)
        )
        width = max(right - left, THINNEST)
        return QRectF(right - width, track.top(), width, track.height())

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_caption(painter)
            self._paint_strip(painter)

    def _paint_caption(self, painter: QPainter) -> None:
        theme, align, face = self._theme, Qt.AlignmentFlag, font(11)
        line = QRect(2, HEIGHT - 15, self.width() - 4, 15)
        painter.setFont(face)
        if caption := self.accessibleDescription():
            painter.setPen(QColor(theme.warning if caption == self._problem else theme.ink))
            painter.drawText(line, align.AlignLeft | align.AlignAbsolute, elided(caption, face, line.width()))
        else:
            painter.setPen(QColor(theme.faint))
            painter.drawText(line, align.AlignLeft | align.AlignAbsolute, "24 hours ago")
            painter.drawText(line, align.AlignRight | align.AlignAbsolute, "now")

    def _paint_strip(self, painter: QPainter) -> None:
        track = QPainterPath()
        track.addRoundedRect(self._track, 3, 3)
        if self.hasFocus():
            painter.strokePath(track, QPen(QColor(self._theme.ink), 4))
        painter.fillPath(track, QColor(self._theme.hover))
        painter.setClipPath(track)
        for interval in sorted(self._intervals, key=lambda each: list(KINDS).index(each.state)):
            painter.fillRect(self._box(interval), QColor(KINDS[interval.state][1]))
        if self._picked is not None:
            painter.setClipping(False)
            painter.setPen(QColor(self._theme.ink))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(self._box(self._intervals[self._picked]).adjusted(-1, -2, 1, 2), 2, 2)
