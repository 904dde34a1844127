"""The transcript: painting, folding, selecting and copying."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextCursor,
)

from clippy.describe import labels
from clippy.describe.text import one_line, prose
from clippy.describe.transcript import LEFT_OFF
from clippy.desktop.platform import current_platform
from clippy.desktop.theme import Theme, font
from clippy.desktop.transcript.row_layout import MARGIN, RowLayout
from clippy.desktop.transcript.virtual_list import VirtualList
from clippy.model.drive import TranscriptRow


class TranscriptView(VirtualList):
    def __init__(self, theme: Theme, colour: str, radius: int = 0) -> None:
        super().__init__(theme, colour, radius)
        self.placeholder = "What shall we do?"  # shown while there are no rows
        self.current: int | None = None
        self._selected = 0, 0  # within the current row
        self._by_keyboard = False
        self.setAccessibleName(labels.CONVERSATION)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setMouseTracking(True)

    def replace_rows(self, rows: Sequence[TranscriptRow], mark: str = "") -> None:
        self.current = None
        super().replace_rows(rows, mark)

    def prepend_rows(self, rows: Sequence[TranscriptRow]) -> None:
        if self.current is not None:
            self.current += len(rows)
        super().prepend_rows(rows)

    def paintEvent(self, _: QPaintEvent) -> None:
        painter, area = QPainter(self.viewport()), self.viewport().rect()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not self.rows:
            painter.setFont(font())
            painter.setPen(QColor(self.theme.faint))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(area.adjusted(MARGIN, 0, -MARGIN, 0), flags, self.placeholder)
        for at, top, layout in self.visible_rows():
            is_current = at == self.current and self.hasFocus()
            painter.resetTransform()
            painter.translate(0, top)
            shown = QRectF(area.translated(0, -top))
            selection = self._selection() if is_current else None
            layout.paint(painter, shown, focused=is_current and self._by_keyboard, selection=selection)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (found := self._under(event.position())):
            at, point, layout = found
            self._choose(at, by_keyboard=False)
            self._selected = (layout.position_at(point),) * 2
            if layout.is_on_heading(point):
                self.fold(at)
            elif step := layout.page_step_at(point):
                self.turn_page(at, step)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        is_clickable = False
        if found := self._under(event.position()):
            _, point, layout = found
            is_clickable = layout.is_on_heading(point) or layout.page_step_at(point) != 0
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.IBeamCursor)
        if event.buttons() & Qt.MouseButton.LeftButton:
            for at, top, layout in self.visible_rows():
                if at == self.current:
                    self._selected = self._selected[0], layout.position_at(event.position() - QPointF(0, top))
                    self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        last = len(self.rows) - 1
        in_view = max((at for at, _, _ in self.visible_rows()), default=last)
        at = in_view if self.current is None else min(self.current, last)
        moves = {Qt.Key.Key_Up: at - 1, Qt.Key.Key_Down: at + 1, Qt.Key.Key_Home: 0, Qt.Key.Key_End: last}
        if not self.rows:
            super().keyPressEvent(event)
        elif event.matches(QKeySequence.StandardKey.Copy):
            selection, row = self._selection(), self.rows[at]
            whole = "\n".join(piece.text for piece in row.evidence) or row.text
            current_platform().copy_text(selection.selection().toPlainText() if selection else prose(whole))
        elif event.key() in moves:
            at = max(0, min(moves[Qt.Key(event.key())], last))
            self._choose(at, by_keyboard=True)
            self.reveal(at)
            if event.key() == Qt.Key.Key_End:
                self.go_to_end()
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.turn_page(at, 1 if event.key() == Qt.Key.Key_Right else -1)
            self._choose(at, by_keyboard=True)
        elif event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return) and self.rows[at].role == "tool":
            self.fold(at)
            self._choose(at, by_keyboard=True)
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        tabbed = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        if tabbed and (shown := list(self.visible_rows())):
            self._choose(shown[-1][0], by_keyboard=True)
        self.viewport().update()

    def focusOutEvent(self, _: QFocusEvent) -> None:
        self.viewport().update()

    def _choose(self, at: int, *, by_keyboard: bool) -> None:
        self.current, self._selected, self._by_keyboard = at, (0, 0), by_keyboard
        row = self.rows[at]
        inside = [piece.text for piece in row.evidence if row.id in self.unfolded]
        layout = self.row_layout(at)
        part = f", part {layout.page + 1} (Left and Right change it)" if layout.page or layout.has_next_page else ""
        marked = f" ({LEFT_OFF.lower()})" if row.id == self.mark else ""
        heading = f"{row.role}, {row.status}{part}{marked}:"
        self.setAccessibleDescription(one_line(" ".join([heading, row.text, *inside]), 4000))
        self.viewport().update()

    def _selection(self) -> QTextCursor | None:
        if self.current is None or self.current >= len(self.rows):
            return None
        return self.row_layout(self.current).cursor(*self._selected)

    def _under(self, point: QPointF) -> tuple[int, QPointF, RowLayout] | None:
        """Returns the index of the row under `point`, the point relative to that row, and the row's layout."""
        for at, top, layout in self.visible_rows():
            if 0 <= point.y() - top < layout.height:
                return at, point - QPointF(0, top), layout
        return None
