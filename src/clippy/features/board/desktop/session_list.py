"""The board's rows. Only those in view are painted."""

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QCursor, QFont, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from clippy.describe.board_list import BoardList, agent_of, facts_of, place_of, spoken, state_of, title_of
from clippy.describe.board_rows import BoardRow
from clippy.desktop.buddy.sprite import pose_animation, room
from clippy.desktop.cards.widgets import elided
from clippy.desktop.theme import GAP, Theme, font
from clippy.model.snapshot import Pose, State

ROW_HEIGHT, HEADING_HEIGHT, LINE = 90, 34, 18
SPOKEN = Qt.ItemDataRole.AccessibleTextRole


class SessionList(QListWidget):
    pointer_left = Signal()

    def __init__(self, board: BoardList, theme: Theme) -> None:
        super().__init__()
        self._board = board
        self.setAccessibleName("Sessions")
        self.setItemDelegate(_RowPainter(self, board, theme))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the filter has the keyboard, and passes the arrows on
        self.setMouseTracking(True)
        self.setAutoScroll(False)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("QListWidget { background: transparent; border: none; }")

    @property
    def pointed(self) -> int | None:
        """The place of the row under the pointer, or one past the last if the pointer is below them."""
        if not self.underMouse():
            return None
        index = self.indexAt(self.viewport().mapFromGlobal(QCursor.pos()))
        return index.row() if index.isValid() else self.count()

    def refresh(self) -> None:
        entries = self._board.entries
        while self.count() > len(entries):
            self.takeItem(self.count() - 1)
        while self.count() < len(entries):
            self.addItem(QListWidgetItem())
        for at, entry in enumerate(entries):
            item = self.item(at)
            item.setData(SPOKEN, spoken(entry) if entry else self._board.heading)
            item.setSizeHint(QSize(0, ROW_HEIGHT if entry else HEADING_HEIGHT))
        self.setCurrentRow(-1 if (index := self._board.index) is None else index)
        self.viewport().update()

    def reveal_selection(self) -> None:
        self.scrollTo(self.currentIndex())

    def leaveEvent(self, _: QEvent) -> None:
        self.pointer_left.emit()


class _RowPainter(QStyledItemDelegate):
    def __init__(self, view: QListWidget, board: BoardList, theme: Theme) -> None:
        super().__init__(view)
        self._view, self._board, self._theme = view, board, theme

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        if index.row() >= len(self._board.entries):
            return
        theme, row, box = self._theme, self._board.entries[index.row()], option.rect.adjusted(1, 2, -3, -2)
        is_selected = index.row() == self._view.currentRow()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if is_selected or option.state & QStyle.StateFlag.State_MouseOver:
            colour = QColor(row.session.colour if row else theme.faint)
            painter.setPen(QPen(colour, 2) if is_selected else QPen(Qt.PenStyle.NoPen))
            colour.setAlphaF(0.16 if is_selected else 0.08)
            painter.setBrush(colour)
            painter.drawRoundedRect(QRectF(box), 12, 12)
        if row:
            self._paint_row(painter, box, row)
        else:
            _write(painter, box.adjusted(12, 0, 0, 0), self._board.heading, font(12, bold=True), theme.faint)
        painter.restore()

    def _paint_row(self, painter: QPainter, box: QRect, row: BoardRow) -> None:
        theme, session, side = self._theme, row.session, room("xs")
        pose = Pose.SLEEP if session.ended else session.pose
        buddy = pose_animation(session.outfit.character, pose, session.colour, "xs", self._view.devicePixelRatioF())
        left, top = box.left() + (side - buddy.size.width()) // 2 + 4, box.center().y() - buddy.size.height() // 2
        painter.drawImage(left, top, buddy.frames[0].image)
        line = QRect(box.left() + side + GAP, box.top() + 7, box.width() - side - 2 * GAP - 2, LINE)
        taken = self._paint_state(painter, line, row)
        _write(painter, line.adjusted(0, 0, -taken, 0), place_of(row), font(14, bold=True), theme.ink)
        title = " · ".join(filter(None, (session.name, agent_of(row), title_of(row))))
        doing = "" if row.doing == title_of(row) else row.doing
        lines = (
            (title, font(12), theme.faint, row.cost, font(12, bold=True), theme.ink),
            (doing, font(12), theme.warning if session.urgent else theme.ink, "", font(12), theme.ink),
            (facts_of(row), font(11), theme.faint, row.changes, font(11), theme.faint),
        )
        line.translate(0, 2)
        for text, face, ink, figure, figure_face, figure_ink in lines:
            line.translate(0, LINE)
            taken = QFontMetrics(figure_face).horizontalAdvance(figure) + 4 if figure else 0
            _write(painter, line.adjusted(line.width() - taken, 0, 0, 0), figure, figure_face, figure_ink)
            _write(painter, line.adjusted(0, 0, -taken - 4, 0), text, face, ink)

    def _paint_state(self, painter: QPainter, line: QRect, row: BoardRow) -> int:
        """Returns the width that it took."""
        theme, text, face = self._theme, state_of(row), font(11, bold=True)
        colours = {
            State.WAITING: (theme.warning_paper, theme.warning),
            State.WORKING: (theme.fold_paper, theme.name),
            State.DONE: (theme.added_paper, theme.added),
            State.FAILED: (theme.removed_paper, theme.removed),
        }
        paper, ink = colours.get(State.IDLE if row.session.ended else row.session.state, (theme.button, theme.faint))
        width = QFontMetrics(face).horizontalAdvance(text) + 18
        pill = line.adjusted(line.width() - width, 0, 0, 0)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(paper))
        painter.drawRoundedRect(pill, LINE / 2, LINE / 2)
        _write(painter, pill.adjusted(9, 0, 0, 0), text, face, ink)
        return width + GAP


def _write(painter: QPainter, box: QRect, text: str, face: QFont, ink: str) -> None:
    painter.setFont(face)
    painter.setPen(QColor(ink))
    flags = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute | Qt.TextFlag.TextForceLeftToRight
    painter.drawText(box, flags, elided(text, face, box.width()))
