"""The small buttons that appear under a buddy while the pointer is on it."""

from functools import partial

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QHBoxLayout, QWidget

from clippy.describe import labels
from clippy.desktop.cards.widgets import Button, Kind
from clippy.desktop.geometry import region_of
from clippy.desktop.theme import LEVELS, Theme

HEIGHT = 30
RADIUS = 12
STATS, OPEN, HIDE = labels.USAGE, labels.GO_TO_TERMINAL, "Hide"


class HoverButtons(QWidget):
    chosen = Signal(str)  # a button's name

    def __init__(self, buddy: QWidget, theme: Theme, can_open: bool, room: QSize, *, driven: bool = False) -> None:
        super().__init__(buddy)
        self._theme = theme
        layout = QHBoxLayout(self)
        layout.setContentsMargins(3, 2, 3, 2)
        layout.setSpacing(0)
        buttons: dict[str, Button] = {STATS: _Chart(theme)}
        if can_open:
            buttons[OPEN] = Button(labels.go_to(driven=driven), Kind.QUIET, theme, theme.ink)
        buttons[HIDE] = Button(HIDE, Kind.QUIET, theme, theme.ink)
        for name, button in buttons.items():
            button.clicked.connect(partial(self.chosen.emit, name))
            layout.addWidget(button)
        self.setFixedSize(min(layout.sizeHint().width(), room.width()), HEIGHT)
        self.box = QRect(QPoint((room.width() - self.width()) // 2, room.height() - HEIGHT), self.size())
        path = QPainterPath()
        path.addRoundedRect(QRectF(self.box), RADIUS, RADIUS)
        self.shape: QRegion = region_of(path)

    def paintEvent(self, _: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(self._theme.line), 1))
        painter.setBrush(QColor(self._theme.paper))
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), RADIUS, RADIUS)


class _Chart(Button):
    """A drawn 📊, because not every system has a font for it."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(" ", Kind.QUIET, theme, theme.ink)
        self.setAccessibleName(STATS)

    def sizeHint(self) -> QSize:
        return QSize(30, super().sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for index, (colour, height) in enumerate(zip(LEVELS.values(), (9, 14, 6), strict=True)):
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(QRectF(8 + 5 * index, self.height() / 2 + 7 - height, 4, height), 1, 1)
