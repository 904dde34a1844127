from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent

from clippy.desktop.composer import Composer


def test_an_enter_that_is_still_held_from_opening_the_box_sends_no_draft(qtbot):
    box, sent = Composer(), []
    qtbot.addWidget(box)
    box.setPlainText("half a thought")
    box.submitted.connect(lambda: sent.append(box.toPlainText()))
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, Qt.KeyboardModifier.NoModifier, "\r", True)
    QGuiApplication.sendEvent(box, held)
    assert sent == []
    qtbot.keyClick(box, Qt.Key.Key_Return)
    assert sent == ["half a thought"]
