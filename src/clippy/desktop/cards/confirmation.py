"""The Enter that a risky request needs after the key that approves it."""

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent

from clippy.desktop.cards.widgets import Button

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
MODIFIERS = (Qt.Key.Key_Control, Qt.Key.Key_Shift)


class Confirmation(QObject):
    """Any other key, a click or a change of window cancels it.

    It watches the whole application meanwhile, because a card never gets the keys that its window or the reader uses.
    """

    ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._button: Button | None = None

    def ask(self, button: Button) -> None:
        self._button = button
        QCoreApplication.instance().installEventFilter(self)  # type: ignore[union-attr]

    def handle_key(self, event: QKeyEvent) -> bool:
        """Returns whether the key has pressed the button."""
        if not (button := self._button) or event.key() not in ENTER or event.isAutoRepeat():
            return False
        self._end()
        button.click()
        return True

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if not (event.key() in (*ENTER, *MODIFIERS) or event.isAutoRepeat()):
                self._end()
        elif event.type() == QEvent.Type.WindowDeactivate:
            self._end()
        elif event.type() == QEvent.Type.MouseButtonRelease:
            QTimer.singleShot(0, self, self._end)  # after the click, because the card then shrinks under the pointer
        return False

    def _end(self) -> None:
        self._button = None
        QCoreApplication.instance().removeEventFilter(self)  # type: ignore[union-attr]
        self.ended.emit()
