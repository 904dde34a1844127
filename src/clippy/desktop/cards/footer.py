from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from clippy.describe import labels
from clippy.describe.keys import NOTE
from clippy.desktop.cards.widgets import Button, Kind, Text, elided, key_name, with_ctrl
from clippy.desktop.theme import CARD_WIDTH, Theme, font


class Footer(QWidget):
    """The queue, and what is one step away. Its height is fixed, so a new item moves no button under the pointer."""

    def __init__(self, theme: Theme, focus_hotkey: str = "", parent: QWidget | None = None) -> None:
        super().__init__(parent)

        def button(label: str, keys: str = "") -> Button:
            return Button(label, Kind.QUIET, theme, theme.ink, keys=keys)

        self.previous, self.next = button("←"), button("→")
        self.note = button(labels.NOTE, NOTE.letter.upper())
        self.reader, self.more = button("Open", "O"), button(labels.MORE, "M")
        self.later = button("Later", with_ctrl("L"))
        self.later.needs_ctrl = True
        self.previous.setAccessibleName("Previous")
        self.next.setAccessibleName("Next")
        self.note.setAccessibleName("Add a note")
        self.reader.setAccessibleName("Open in the reader")
        self.position = Text("", font(12, bold=True), theme.ink)
        self._hotkey = Text(elided(focus_hotkey.title(), font(11), 140), font(11), theme.faint)
        self._hotkey.setAccessibleName(f"{focus_hotkey} gives this card the keyboard")
        self._has_hotkey, self._has_several = bool(focus_hotkey), False
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for widget in (self.previous, self.position, self.next, self._hotkey):
            layout.addWidget(widget)
        layout.addStretch()
        for widget in (self.note, self.reader, self.more, self.later):
            layout.addWidget(widget)
        self.setFixedSize(CARD_WIDTH, self.later.sizeHint().height())
        self.show_queue("", several=False)

    def show_queue(self, position: str, several: bool) -> None:
        self._has_several = several
        self.position.show_text(position)
        for widget in (self.previous, self.position, self.next):
            widget.setVisible(several)
        self._show_hotkey()

    def handle_key(self, event: QKeyEvent, *, in_text_box: bool) -> bool:
        buttons = {"left": self.previous, "right": self.next, NOTE.letter: self.note, "o": self.reader, "m": self.more}
        button = self.later if key_name(event) == "ctrl+l" else None if in_text_box else buttons.get(key_name(event))
        if button is None or button.isHidden():
            return False
        if not event.isAutoRepeat() or button in (self.previous, self.next):
            button.click()
        return True

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.WindowActivate, QEvent.Type.WindowDeactivate, QEvent.Type.Show):
            self._show_hotkey()
        return super().event(event)

    def _show_hotkey(self) -> None:
        self._hotkey.setVisible(self._has_hotkey and not (self._has_several or self.isActiveWindow()))
