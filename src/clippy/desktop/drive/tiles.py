"""One row of a transcript, laid out and ready to paint."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QPainter,
    QPalette,
    QPen,
    QTextCursor,
    QTextDocument,
    QTextOption,
)

from clippy.describe.drives import MARKS, remark
from clippy.describe.text import one_line
from clippy.desktop.cards.body import LONG_WORD
from clippy.desktop.cards.code import code_document
from clippy.desktop.cards.markdown import markdown_document, plain_document
from clippy.desktop.cards.widgets import elided
from clippy.desktop.theme import CONTROL_RADIUS, ON_SESSION_COLOUR, Theme, font
from clippy.model.drive import Row

MARGIN, SPACING, PAD_X, PAD_Y = 18, 8, 13, 9
HEADING, REMARK = 30, 16  # the heights of a tool's line, and of the words under a message
BUBBLE_RADIUS = 14


def guess_height(row: Row) -> int:
    """For the scroll bar, until the row has been laid out."""
    lines = row.text.count("\n") + len(row.text) // 90 + 1
    return SPACING + (HEADING if row.role == "tool" else 2 * PAD_Y + 17 * lines)


class Tile:
    def __init__(self, row: Row, width: int, theme: Theme, colour: str, *, unfolded: bool) -> None:
        self.row, self.theme, self.colour, self.unfolded = row, theme, colour, unfolded
        room = width - 2 * MARGIN
        self.document = document = self._document()
        self.box = QRectF(MARGIN, SPACING / 2, room, HEADING if row.role == "tool" else 0)
        self.origin = QPointF()
        if document:
            document.setTextWidth((room * 0.8 if row.role == "person" else room) - 2 * PAD_X)
            if row.role in ("person", "agent"):
                self.box.setWidth(math.ceil(min(document.idealWidth(), document.textWidth())) + 2 * PAD_X)
            if row.role == "person":
                self.box.moveRight(width - MARGIN)
            self.origin = QPointF(self.box.left() + PAD_X, self.box.bottom() + (2 if row.role == "tool" else PAD_Y))
            self.box.setBottom(self.origin.y() + math.ceil(document.size().height()) + PAD_Y)
        self.height = round(self.box.bottom() + SPACING / 2) + REMARK * bool(remark(row))

    def _document(self) -> QTextDocument | None:
        row = self.row
        if row.role == "tool" and not self.unfolded:
            return None
        if row.role == "tool":
            document = code_document(row.evidence, self.theme)
        else:
            document = markdown_document(row.text, self.theme) if row.role == "agent" else plain_document(row.text)
        option, modes = QTextOption(), QTextOption.WrapMode
        has_long_word = max(map(len, document.toRawText().split()), default=0) > LONG_WORD
        option.setWrapMode(modes.WrapAnywhere if has_long_word else modes.WrapAtWordBoundaryOrAnywhere)
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        option.setTabStopDistance(32)
        if row.role == "note":
            option.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            document.setDefaultFont(font(12))
        document.setDefaultTextOption(option)
        document.setDocumentMargin(0)
        return document

    def is_on_heading(self, point: QPointF) -> bool:
        return self.row.role == "tool" and self.box.contains(point) and point.y() < self.box.top() + HEADING

    def position_at(self, point: QPointF) -> int:
        layout = self.document and self.document.documentLayout()
        return max(0, layout.hitTest(point - self.origin, Qt.HitTestAccuracy.FuzzyHit)) if layout else 0

    def cursor(self, start: int, end: int) -> QTextCursor | None:
        if not self.document or start == end:
            return None
        cursor, last = QTextCursor(self.document), self.document.characterCount() - 1
        cursor.setPosition(min(start, last))
        cursor.setPosition(min(end, last), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def paint(self, painter: QPainter, shown: QRectF, *, focused: bool, selection: QTextCursor | None) -> None:
        theme, row = self.theme, self.row
        paper, ink = {
            "person": (self.colour, ON_SESSION_COLOUR) if row.status == "done" else (theme.button, theme.ink),
            "agent": (theme.paper, theme.ink),
            "tool": (theme.paper if self.unfolded else theme.well, theme.ink),
            "note": (theme.well, theme.faint),
            "problem": (theme.warning_paper, theme.warning),
        }[row.role]
        edge = theme.ink if focused else theme.line if row.role == "tool" else paper
        radius = CONTROL_RADIUS if row.role == "tool" else BUBBLE_RADIUS
        painter.setPen(QPen(QColor(edge), 2 if focused else 1))
        painter.setBrush(QColor(paper))
        painter.drawRoundedRect(self.box.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
        if row.role == "tool":
            self._paint_heading(painter)
        if words := remark(row):
            side = Qt.AlignmentFlag.AlignRight if row.role == "person" else Qt.AlignmentFlag.AlignLeft
            painter.setFont(font(11))
            painter.setPen(QColor(theme.faint))
            under = QRectF(self.box.left() + 6, self.box.bottom() + 2, self.box.width() - 12, REMARK)
            painter.drawText(under, side | Qt.TextFlag.TextDontClip, words)
        if self.document:
            context = QAbstractTextDocumentLayout.PaintContext()
            context.palette.setColor(QPalette.ColorRole.Text, QColor(ink))
            context.clip = shown.translated(-self.origin)
            if selection:
                marked = QAbstractTextDocumentLayout.Selection()
                marked.cursor = selection
                marked.format.setBackground(QColor(ink))
                marked.format.setForeground(QColor(paper))
                context.selections = [marked]
            painter.translate(self.origin)
            self.document.documentLayout().draw(painter, context)

    def _paint_heading(self, painter: QPainter) -> None:
        theme, status = self.theme, self.row.status
        line = QRectF(self.box.left() + 30, self.box.top(), self.box.width() - 42, HEADING)
        middle = QPointF(self.box.left() + 16, line.center().y())
        arrow = ((-4, -2), (0, 2), (4, -2)) if self.unfolded else ((-2, -4), (2, 0), (-2, 4))
        painter.setPen(QPen(QColor(theme.faint), 1.6, c=Qt.PenCapStyle.RoundCap))
        painter.drawPolyline([middle + QPointF(x, y) for x, y in arrow])
        painter.setFont(font(12))
        painter.setPen(QColor(theme.ink if self.unfolded or status == "running" else theme.faint))
        title = elided(one_line(self.row.text), font(12), int(line.width()) - 20)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextForceLeftToRight, title)
        painter.setFont(font(13, bold=True))
        painter.setPen(QColor({"done": theme.added, "failed": theme.danger}.get(status, theme.faint)))
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, MARKS.get(status, ""))
