"""Draws the balloon. A risky request has cut corners and a striped band, so it differs without its colour too."""

from functools import lru_cache

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QRegion

from clippy.desktop.geometry import clamp, region_of
from clippy.desktop.theme import HAZARD, ON_SESSION_COLOUR, RADIUS, SHADOW, TAIL

BAND = 12  # the height of the stripes


def outline(window: QRect, buddy: QRect | None, *, is_risky: bool) -> QPainterPath:
    """With no `buddy`, it has no tail."""
    box = window.adjusted(SHADOW, SHADOW, -SHADOW, -SHADOW)
    balloon = QPainterPath()
    if is_risky:
        balloon.addPolygon(_with_cut_corners(QRectF(box)))
    else:
        balloon.addRoundedRect(QRectF(box), RADIUS, RADIUS)
    return balloon if buddy is None else balloon.united(_tail(box, buddy))


@lru_cache(maxsize=8)
def outline_and_region(window: QRect, buddy: QRect | None, *, is_risky: bool) -> tuple[QPainterPath, QRegion]:
    """Finding the pixels is slow, and most cards have one of a few sizes."""
    path = outline(window, buddy, is_risky=is_risky)
    return path, region_of(path)


def _with_cut_corners(box: QRectF) -> QPolygonF:
    left, top, right, bottom = box.left(), box.top(), box.right(), box.bottom()
    corners = [
        (left + BAND, top), (right - BAND, top), (right, top + BAND), (right, bottom - BAND),
        (right - BAND, bottom), (left + BAND, bottom), (left, bottom - BAND), (left, top + BAND), (left + BAND, top),
    ]  # fmt: skip
    return QPolygonF([QPointF(x, y) for x, y in corners])


def _tail(box: QRect, buddy: QRect) -> QPainterPath:
    reach = RADIUS + TAIL
    x = clamp(buddy.center().x(), box.left() + reach, box.right() - reach)
    y = clamp(buddy.center().y(), box.top() + reach, box.bottom() - reach)
    if buddy.top() > box.bottom():
        root, out = QPointF(x, box.bottom()), QPointF(0, 1)
    elif buddy.center().x() > box.center().x():
        root, out = QPointF(box.right(), y), QPointF(1, 0)
    else:
        root, out = QPointF(box.left() + 1, y), QPointF(-1, 0)
    across = QPointF(out.y(), out.x()) * TAIL
    # Where the buddy is not level with the tail, the tip leans towards it.
    lean = QPointF(0, clamp(buddy.center().y() - y, -TAIL, TAIL)) if out.x() else QPointF()
    tail = QPainterPath()
    tail.addPolygon(QPolygonF([root - across, root + out * (TAIL + 1) + lean, root + across, root - across]))
    return tail


def paint_shadow(painter: QPainter, window: QRect) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    box = QRectF(window).adjusted(SHADOW, SHADOW + 5, -SHADOW, -SHADOW + 1)
    for spread in range(SHADOW - 1):
        painter.setPen(QPen(QColor(10, 5, 30, round(60 * (1 - spread / SHADOW) ** 2.5)), 1))
        grown = spread - 0.5
        painter.drawRoundedRect(box.adjusted(-grown, -grown, grown, grown), RADIUS + grown, RADIUS + grown)


def paint_stripes(painter: QPainter, band: QRect) -> None:
    painter.save()
    painter.setClipRect(band, Qt.ClipOperation.IntersectClip)
    painter.fillRect(band, QColor(HAZARD))
    painter.setPen(QPen(QColor(ON_SESSION_COLOUR), BAND * 0.7))
    for x in range(band.left() - BAND, band.right() + 2 * BAND, 2 * BAND):
        painter.drawLine(x, band.bottom() + BAND // 2, x + 2 * BAND, band.top() - BAND // 2)
    painter.restore()
