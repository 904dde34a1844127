"""One row of a transcript, laid out and ready to paint."""

import math
from itertools import islice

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

from clippy.describe.text import one_line
from clippy.describe.transcript import LEFT_OFF, MARKS, call_title, remark
from clippy.desktop.cards.code import code_pages
from clippy.desktop.cards.markdown import plain_pages, rendered_document
from clippy.desktop.cards.pages import PagedDocument
from clippy.desktop.cards.widgets import elided, wrap_mode
from clippy.desktop.theme import CONTROL_RADIUS, ON_SESSION_COLOUR, Theme, code_font, font
from clippy.model.cards import DetailBlock
from clippy.model.drive import TranscriptRow

MARGIN, SPACING, PAD_X, PAD_Y = 18, 8, 13, 9
HEADING, REMARK = 30, 16  # the heights of a tool's line, and of the remark under a message
PAGER = 28  # the height of the line under a row that has several pages
MARK = 30  # the height of "You left off here"
BUBBLE_RADIUS = 14


def guess_height(row: TranscriptRow) -> int:
    """Estimates the height for the scroll bar, until the row has been laid out."""
    lines = row.text.count("\n") + len(row.text) // 90 + 1
    return SPACING + (HEADING if row.role == "tool" else 2 * PAD_Y + 17 * lines)


class RowLayout:
    def __init__(
        self,
        row: TranscriptRow,
        width: int,
        theme: Theme,
        colour: str,
        *,
        unfolded: bool,
        raw: bool = False,
        page: int = 0,
        marked: bool = False,
    ) -> None:
        self.page = page
        self.has_next_page = False
        self._raw = raw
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
        self.height = round(self.box.bottom() + SPACING / 2) + (REMARK if remark(row) else 0)
        self._pager = QRectF()
        if document and (self.page or self.has_next_page):
            self._pager = QRectF(MARGIN, self.height, room, PAGER)
            self.height += PAGER
        self._mark = QRectF(MARGIN, self.height, room, MARK) if marked else QRectF()
        self.height += MARK if marked else 0

    def _document(self) -> QTextDocument | None:
        row = self.row
        if row.role == "tool" and not self.unfolded:
            return None
        is_markdown = row.role == "agent" and not self._raw
        document = (rendered_document(row.text, self.theme) if is_markdown else None) or self._page_document()
        option = QTextOption()
        option.setWrapMode(wrap_mode(document.toRawText()))
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        option.setTabStopDistance(32)
        if row.role == "note":
            option.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            document.setDefaultFont(font(12))
        document.setDefaultTextOption(option)
        document.setDocumentMargin(0)
        return document

    def _page_document(self) -> QTextDocument:
        row = self.row
        if row.role == "tool" or (row.role == "agent" and self._raw):
            evidence = row.evidence if row.role == "tool" else [DetailBlock(row.text)]
            pages, face = code_pages(evidence, self.theme), code_font()
        else:
            pages, face = plain_pages(row.text), font()
        document = PagedDocument(islice(pages, self.page, None), face)
        self.has_next_page = bool(document.next_page)
        return document

    def page_step_at(self, point: QPointF) -> int:
        """Returns -1 or 1 if a click at `point` turns to the previous or next page, and otherwise 0."""
        if not self._pager.contains(point):
            return 0
        return 1 if point.x() > self._pager.center().x() else -1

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
        resting_edge = theme.line if row.role == "tool" else paper
        edge = theme.ink if focused else resting_edge
        radius = CONTROL_RADIUS if row.role == "tool" else BUBBLE_RADIUS
        painter.setPen(QPen(QColor(edge), 2 if focused else 1))
        painter.setBrush(QColor(paper))
        painter.drawRoundedRect(self.box.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
        if row.role == "tool":
            self._paint_heading(painter)
        if text := remark(row):
            side = Qt.AlignmentFlag.AlignRight if row.role == "person" else Qt.AlignmentFlag.AlignLeft
            painter.setFont(font(11))
            painter.setPen(QColor(theme.faint))
            under = QRectF(self.box.left() + 6, self.box.bottom() + 2, self.box.width() - 12, REMARK)
            painter.drawText(under, side | Qt.TextFlag.TextDontClip, text)
        if not self._pager.isNull():
            self._paint_pager(painter)
        if not self._mark.isNull():
            self._paint_mark(painter)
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

    def _paint_mark(self, painter: QPainter) -> None:
        painter.setFont(font(11, bold=True))
        painter.setPen(QColor(self.theme.ink))
        painter.drawText(self._mark, Qt.AlignmentFlag.AlignCenter, LEFT_OFF)
        middle, gap = self._mark.center(), painter.fontMetrics().horizontalAdvance(LEFT_OFF) / 2 + 10
        painter.setPen(QPen(QColor(self.colour), 2, c=Qt.PenCapStyle.RoundCap))
        for start, end in ((self._mark.left(), middle.x() - gap), (middle.x() + gap, self._mark.right())):
            painter.drawLine(QPointF(start, middle.y()), QPointF(end, middle.y()))

    def _paint_pager(self, painter: QPainter) -> None:
        painter.setFont(font(12, bold=True))
        painter.setPen(QColor(self.theme.ink))
        sides = Qt.AlignmentFlag
        for side, text in (
            (sides.AlignLeft, "← Previous part" if self.page else ""),
            (sides.AlignHCenter, f"Part {self.page + 1}"),
            (sides.AlignRight, "Next part →" if self.has_next_page else ""),
        ):
            painter.drawText(self._pager, side | sides.AlignVCenter, text)

    def _paint_heading(self, painter: QPainter) -> None:
        theme, status = self.theme, self.row.status
        line = QRectF(self.box.left() + 30, self.box.top(), self.box.width() - 42, HEADING)
        middle = QPointF(self.box.left() + 16, line.center().y())
        arrow = ((-4, -2), (0, 2), (4, -2)) if self.unfolded else ((-2, -4), (2, 0), (-2, 4))
        painter.setPen(QPen(QColor(theme.faint), 1.6, c=Qt.PenCapStyle.RoundCap))
        painter.drawPolyline([middle + QPointF(x, y) for x, y in arrow])
        painter.setFont(font(12))
        painter.setPen(QColor(theme.ink if self.unfolded or status == "running" else theme.faint))
        title = elided(one_line(call_title(self.row)), font(12), int(line.width()) - 20)
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextForceLeftToRight, title)
        painter.setFont(font(13, bold=True))
        painter.setPen(QColor({"done": theme.added, "failed": theme.danger}.get(status, theme.faint)))
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, MARKS.get(status, ""))
