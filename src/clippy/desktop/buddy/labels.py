"""A buddy's name label, badge and activity line. All are opaque, so they are readable on any wallpaper."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPainterPath, QPen, QPixmap, QRegion

from clippy.describe.usage import level
from clippy.desktop.buddy.view import BuddyView
from clippy.desktop.geometry import region_of
from clippy.desktop.theme import LEVELS, ON_BADGE, ON_SESSION_COLOUR, URGENT, Theme, font

HEIGHT, NAME_LABEL_HEIGHT, BADGE = 24, 50, 22
PADDING = 10
DOT = QPoint(PADDING + 4, 13)  # the centre of the activity dot on the full name label
CENTRED = Qt.AlignmentFlag.AlignCenter


class Label(NamedTuple):
    picture: QPixmap
    shape: QRegion
    size: QSize


def project_tag(view: BuddyView, room: int, scale: float) -> Label:
    return _tag(view.project or view.name, font(12, bold=True), ON_SESSION_COLOUR, view.colour, room, scale)


@lru_cache(maxsize=16)
def activity_line(activity: str, theme: Theme, room: int, scale: float) -> Label:
    return _tag(activity, font(11), theme.ink, theme.paper, room, scale, theme.line)


def full_name_label(view: BuddyView, room: int, scale: float) -> Label:
    """Shows the pet name, project, agent and model, and a bar of the context that is left."""
    if not view.small_print:
        return project_tag(view, room, scale)
    inner = room - 2 * PADDING
    height = NAME_LABEL_HEIGHT - 9 if view.context_share is None else NAME_LABEL_HEIGHT
    label, painter = _rounded_label(QSize(room, height), view.colour, ON_SESSION_COLOUR, scale)
    painter.setPen(QColor(ON_SESSION_COLOUR))
    after_name = _write(painter, QRect(PADDING + 14, 4, inner - 14, 18), view.name, font(13, bold=True)) + 6
    _write(painter, QRect(after_name, 5, room - PADDING - after_name, 18), view.project, font(11))
    _write(painter, QRect(PADDING, 22, inner, 14), view.small_print, font(10))
    if view.context_share is not None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(ON_SESSION_COLOUR))
        painter.drawRoundedRect(QRectF(PADDING, 37, inner, 8), 4, 4)
        painter.setBrush(QColor(LEVELS[level(view.context_share)]))
        painter.drawRoundedRect(QRectF(PADDING + 2, 39, (inner - 4) * (1 - view.context_share), 4), 2, 2)
    painter.end()
    return label


def draw_dot(painter: QPainter, name_label: QPoint, lit: bool) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(ON_SESSION_COLOUR), 1.5))
    painter.setBrush(QColor(ON_BADGE if lit else ON_SESSION_COLOUR))
    radius = 4.5 if lit else 2.5
    painter.drawEllipse((name_label + DOT).toPointF(), radius, radius)


@lru_cache(maxsize=16)
def badge(count: int, scale: float) -> Label:
    label, painter = _rounded_label(QSize(BADGE, BADGE), URGENT, ON_BADGE, scale)
    draw_badge(painter, QRect(1, 1, BADGE - 2, BADGE - 2), count)
    painter.end()
    return label


def draw_badge(painter: QPainter, disc: QRect, count: int) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(URGENT))
    painter.drawEllipse(disc)
    painter.setPen(QColor(ON_BADGE))
    painter.setFont(font(disc.height() * (13 if count < 10 else 11) // 20, bold=True))
    painter.drawText(disc, CENTRED, str(min(count, 99)))


def _write(painter: QPainter, box: QRect, text: str, face: QFont) -> int:
    """Returns the x position where the text ends."""
    text = QFontMetrics(face).elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.setFont(face)
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextForceLeftToRight, text)
    return box.left() + QFontMetrics(face).horizontalAdvance(text)


def _tag(text: str, face: QFont, ink: str, fill: str, room: int, scale: float, edge: str = ON_SESSION_COLOUR) -> Label:
    width = min(QFontMetrics(face).horizontalAdvance(text) + 1, room - 2 * PADDING)
    label, painter = _rounded_label(QSize(width + 2 * PADDING, HEIGHT), fill, edge, scale)
    painter.setPen(QColor(ink))
    _write(painter, QRect(PADDING, 0, width, HEIGHT), text, face)
    painter.end()
    return label


def _rounded_label(size: QSize, fill: str, edge: str, scale: float) -> tuple[Label, QPainter]:
    picture = QPixmap(size * scale)
    picture.setDevicePixelRatio(scale)
    picture.fill(Qt.GlobalColor.transparent)
    path = QPainterPath()
    box = QRectF(QRect(QPoint(), size))
    radius = min(size.height(), HEIGHT) / 2
    path.addRoundedRect(box, radius, radius)
    painter = QPainter(picture)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(edge), 1))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), radius - 0.5, radius - 0.5)
    return Label(picture, region_of(path), size), painter
