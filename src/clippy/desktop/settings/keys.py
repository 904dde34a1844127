"""The hotkey rows of the General page.

Each has a box that records a combination or, on a desktop without global hotkeys, the command to bind.
"""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QPaintEvent

from clippy.describe.text import one_line
from clippy.desktop.cards.widgets import Text, elided
from clippy.desktop.hotkeys import ACTIONS, combination_of, command_for
from clippy.desktop.platform import current_platform
from clippy.desktop.settings.controls import PaintedButton
from clippy.desktop.settings.page import Page
from clippy.desktop.theme import CONTROL_RADIUS, ON_SESSION_COLOUR, PAPERCLIP_COLOUR, Theme, font
from clippy.model import ClippyError
from clippy.model.settings import HotkeySettings, KeyAction

HOW = "Click a box and press the keys. Backspace clears it, and Escape leaves it as it was."
COMMANDS = "This desktop does not allow global hotkeys. Bind these commands in its keyboard settings."
PURPOSES = {"allow": "Only for a card that has been on screen for half a second."}


class KeyBox(PaintedButton):
    recording_changed = Signal(bool)
    recorded = Signal(str)
    refused = Signal(str)

    def __init__(self, name: str, theme: Theme) -> None:
        super().__init__(name, theme)
        self._combination, self._recording = "", False
        self._recorded_keys: str | None = None
        self.setFixedSize(220, 30)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.clicked.connect(lambda: self._record(not self._recording))

    def show_combination(self, combination: str) -> None:
        self._combination = one_line(combination, 60)
        text = " + ".join(word.strip().capitalize() for word in self._combination.split("+"))
        self.setAccessibleDescription("Press the keys…" if self._recording else text or "None")
        self.update()

    def _record(self, recording: bool) -> None:
        if recording != self._recording:
            self._recording, self._recorded_keys = recording, None
            self.show_combination(self._combination)
            self.recording_changed.emit(recording)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not self._recording:
            return super().event(event)
        event.accept()  # which also keeps it from the window's shortcuts
        if event.isAutoRepeat():
            return True
        if event.type() == QEvent.Type.KeyPress:
            self._on_key_press(event)
        elif event.type() == QEvent.Type.KeyRelease and (recorded_keys := self._recorded_keys) is not None:
            # Wait for the release, because a key that is still down would trigger its new action.
            self._record(False)
            self.recorded.emit(recorded_keys)
        return True

    def _on_key_press(self, event: QKeyEvent) -> None:
        bare = event.modifiers() == Qt.KeyboardModifier.NoModifier
        if bare and event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Tab):
            self._record(False)
        elif bare and event.key() in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
            self._recorded_keys = ""
        else:
            try:
                self._recorded_keys = combination_of(event) or self._recorded_keys
            except ClippyError as error:
                self.refused.emit(str(error))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._record(False)
        super().focusOutEvent(event)

    def paintEvent(self, _: QPaintEvent) -> None:
        theme = self.theme
        resting = theme.hover if self.underMouse() else theme.button
        fill = PAPERCLIP_COLOUR if self._recording else resting
        painter = self.backdrop(fill, radius=CONTROL_RADIUS)
        painter.setFont(face := font(12, bold=bool(self._combination)))
        painter.setPen(QColor(ON_SESSION_COLOUR if self._recording else theme.ink))
        text = elided(self.accessibleDescription(), face, self.width() - 12)
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)


class KeyRows(QObject):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.page = page
        self.hotkeys = page.context.hotkeys
        self.group = page.group("Hotkeys")
        self._boxes: dict[KeyAction, KeyBox] = {}
        self._notes: dict[KeyAction, Text] = {}
        page.follow("hotkeys", self._show)
        self.hotkeys.problems_changed.connect(self._follow_hotkeys)
        self._add_rows()

    def _follow_hotkeys(self) -> None:
        """On KDE, the user can allow hotkeys while this page exists."""
        if self.hotkeys.needs_commands == bool(self._boxes):
            self.group.clear()
            self._add_rows()
            self.page.order_tabs()
        self._show_problems()

    def _add_rows(self) -> None:
        self._boxes, self._notes = {}, {}
        if self.hotkeys.needs_commands:
            self._add_commands()
            return
        self._boxes = {action: KeyBox(f"Hotkey: {label}", self.page.theme) for action, label in ACTIONS.items()}
        self._notes = {action: self.group.add_row(ACTIONS[action], "", box) for action, box in self._boxes.items()}
        self.group.add_note(HOW)
        for action, box in self._boxes.items():
            box.recording_changed.connect(self.hotkeys.pause)
            box.recording_changed.connect(self._show_problems)
            box.recorded.connect(partial(self._change, action))
            box.refused.connect(partial(self._note, action))
        self._show(self.page.snapshot.settings.hotkeys)
        self._show_problems()

    def _add_commands(self) -> None:
        self.group.add_note(COMMANDS)
        if addon := self.page.context.platform.addon:
            self.group.add_note(f"Or add the {addon.name} on the Agents page.")
        for action, label in ACTIONS.items():
            command = command_for(action)
            copy = partial(current_platform().copy_text, command)
            self.group.add_row(label, command, self.page.button("Copy", copy, f"Copy the command: {label}"))

    def _change(self, action: KeyAction, combination: str) -> None:
        self.page.change("hotkeys", {action: combination})

    def _show(self, bindings: HotkeySettings) -> None:
        for action, box in self._boxes.items():
            box.show_combination(getattr(bindings, action))

    def _show_problems(self) -> None:
        for action in self._notes:
            self._note(action, self.hotkeys.problems.get(action, ""))

    def _note(self, action: KeyAction, problem: str) -> None:
        note, theme = self._notes[action], self.page.theme
        note.show_text(problem or PURPOSES.get(action, ""))
        note.setStyleSheet(f"color: {theme.warning if problem else theme.faint}")
        note.setVisible(bool(note.text()))
