"""The name plate above a buddy and the activity line below. Both are opaque, so they read on any wallpaper."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPainterPath, QPen, QPixmap, QRegion

from clippy.desktop.geometry import region_of
from clippy.desktop.theme import CALM, ON_BADGE, ON_SESSION_COLOUR, URGENT, Theme, font

HEIGHT = 24
PADDING = 10
CENTRED = Qt.AlignmentFlag.AlignCenter


class Label(NamedTuple):
    picture: QPixmap
    shape: QRegion
    size: QSize


def name_plate(name: str, project: str, colour: str, mark: str, urgent: bool, room: int, scale: float) -> Label:
    badge = HEIGHT - 4 if mark else 0
    name_width = QFontMetrics(font(12, bold=True)).horizontalAdvance(name)
    project, project_width = _fitted(project and f"  {project}", room - name_width - badge - 2 * PADDING)
    label, painter = _pill(name_width + project_width + badge + 2 * PADDING, colour, ON_SESSION_COLOUR, scale)
    painter.setPen(QColor(ON_SESSION_COLOUR))
    painter.setFont(font(12, bold=True))
    painter.drawText(QRect(PADDING, 0, name_width + 1, HEIGHT), CENTRED, name)
    painter.setFont(font(11))
    painter.drawText(QRect(PADDING + name_width, 0, project_width + 1, HEIGHT), CENTRED, project)
    if mark:
        disc = QRect(label.size.width() - HEIGHT + 3, 3, HEIGHT - 6, HEIGHT - 6)
        draw_badge(painter, disc, mark, urgent)
    painter.end()
    return label


def activity_line(activity: str, theme: Theme, room: int, scale: float) -> Label:
    activity, width = _fitted(activity, room - 2 * PADDING)
    label, painter = _pill(width + 2 * PADDING, theme.paper, theme.line, scale)
    painter.setPen(QColor(theme.ink))
    painter.setFont(font(11))
    painter.drawText(QRect(QPoint(), label.size), CENTRED, activity)
    painter.end()
    return label


def draw_badge(painter: QPainter, disc: QRect, text: str, urgent: bool) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(URGENT if urgent else CALM))
    painter.drawEllipse(disc)
    painter.setPen(QColor(ON_BADGE))
    painter.setFont(font(disc.height() * 2 // 3, bold=True))
    painter.drawText(disc, CENTRED, text)


def _fitted(text: str, room: int) -> tuple[str, int]:
    metrics = QFontMetrics(font(11))
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
    return text, metrics.horizontalAdvance(text)


def _pill(width: int, fill: str, edge: str, scale: float) -> tuple[Label, QPainter]:
    size = QSize(width, HEIGHT)
    picture = QPixmap(size * scale)
    picture.setDevicePixelRatio(scale)
    picture.fill(Qt.GlobalColor.transparent)
    path = QPainterPath()
    path.addRoundedRect(QRectF(0, 0, width, HEIGHT), HEIGHT / 2, HEIGHT / 2)
    painter = QPainter(picture)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(edge), 1))
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(QRectF(0.5, 0.5, width - 1, HEIGHT - 1), HEIGHT / 2 - 0.5, HEIGHT / 2 - 0.5)
    return Label(picture, region_of(path), size), painter
