from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QGuiApplication


def screen_around(point: QPoint) -> QRect:
    return (QGuiApplication.screenAt(point) or QGuiApplication.primaryScreen()).availableGeometry()


def clamp(value: int, low: int, high: int) -> int:
    return max(low, min(value, high))


def inside(box: QRect, area: QRect) -> QRect:
    left = clamp(box.x(), area.x(), area.x() + area.width() - box.width())
    top = clamp(box.y(), area.y(), area.y() + area.height() - box.height())
    return QRect(QPoint(left, top), box.size())
