from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QWidget

from clippy.desktop.platform import Platform


class OverlayWindow(QWidget):
    """A shaped window that stays on top and takes no focus by appearing.

    It draws in the coordinates of its `box`. Where transparent pixels catch clicks, the real window is only the part
    of that box which is in use.
    """

    def __init__(self, platform: Platform, title: str, flags: Qt.WindowType = Qt.WindowType.Widget) -> None:
        super().__init__(None, platform.flags | flags)
        self.platform = platform
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self._clickable = self._clickable_applied = QRegion()
        self._box = QRect()
        self.crop = QRect()  # the part of the box that the real window covers

    @property
    def box(self) -> QRect:
        return QRect(self.pos() - self.crop.topLeft(), self._box.size())

    def place(self, box: QRect, in_use: QRect) -> None:
        """`box` is in screen coordinates, and `in_use` is relative to it."""
        self._box = box
        self.crop = QRect(QPoint(), box.size()) if self.platform.clicks_pass_through else in_use
        self.setFixedSize(self.crop.size())
        self.move(box.topLeft() + self.crop.topLeft())

    def appear(self) -> None:
        self.show()
        self.platform.keep_on_top(self)

    def disappear(self) -> None:
        """Hides the window and frees its pixel buffer."""
        self.hide()
        self.destroy()
        self._clickable_applied = QRegion()

    def set_shape(self, drawn: QRegion, clickable: QRegion) -> None:
        if self.platform.composited:
            if not self.mask().isEmpty():
                self.clearMask()
        else:
            self.setMask(drawn.translated(-self.crop.topLeft()) or QRegion(-1, -1, 1, 1))  # an empty mask means no mask
        self._clickable = clickable.translated(-self.crop.topLeft())
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        # Only now is the window sure to exist on the display server.
        if self._clickable != self._clickable_applied:
            self._clickable_applied = self._clickable
            self.platform.set_input_region(self, self._clickable)
        with QPainter(self) as painter:
            painter.translate(-self.crop.topLeft())
            self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError
