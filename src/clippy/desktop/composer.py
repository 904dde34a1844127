from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit

from clippy.describe import labels
from clippy.desktop.keyboard_hint import KeyboardHint
from clippy.desktop.theme import font


class Composer(QPlainTextEdit):
    """A text box that grows with its text. Enter sends the text, and Shift+Enter starts a new line."""

    submitted = Signal()

    def __init__(self, hint: str = labels.PROMPT_HINT) -> None:
        super().__init__()
        self.setAccessibleName("Prompt")
        self.setPlaceholderText(hint)
        self.setTabChangesFocus(True)
        self.setFont(font())
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()
        KeyboardHint(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.textCursor().insertBlock()
        elif not event.isAutoRepeat():  # on the board, Enter also opens this box, which may hold a draft
            self.submitted.emit()

    def _fit(self) -> None:
        lines = min(max(2, int(self.document().size().height())), 8)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 20)
