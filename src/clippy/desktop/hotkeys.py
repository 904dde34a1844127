"""Global hotkeys: binds each combination to its action, and records why a binding failed."""

import shlex
import shutil
import sys
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence

from clippy.describe import labels
from clippy.desktop.platform.keys import Combination, Keys
from clippy.desktop.warn import warn_once
from clippy.model import ClippyError
from clippy.model.settings import HotkeySettings, KeyAction

ACTIONS: dict[KeyAction, str] = {
    "focus": "Give the card the keyboard",
    "next": "Next request",
    "allow": "Allow",
    "deny": "Deny",
    "terminal": labels.GO_TO_TERMINAL,
    "board": "Open the board",
}


def command_for(action: KeyAction) -> str:
    """Returns the command to bind in the desktop's own settings, where Clippy cannot catch keys.

    The path is absolute, because a compositor's PATH is short.
    """
    script = shutil.which("clippy", path=Path(sys.executable).parent) or shutil.which("clippy") or "clippy"
    return shlex.join([script, "key", action])


def combination_of(event: QKeyEvent) -> str:
    """Returns the key press as the settings write it, or "" if only modifiers are down. Raises ClippyError."""
    if event.key() in (Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Shift, Qt.Key.Key_Meta, Qt.Key.Key_Super_L):
        return ""
    names = QKeySequence(event.keyCombination()).toString().split("+")
    swapped = {"Ctrl": "super", "Meta": "ctrl"} if sys.platform == "darwin" else {}  # Qt calls Command Ctrl
    return str(Combination.parse("+".join(swapped.get(name, name) for name in names)))


class Hotkeys(QObject):
    pressed = Signal(str)  # a KeyAction
    problems_changed = Signal()

    def __init__(self, keys: Keys) -> None:
        super().__init__()
        self.problems: dict[KeyAction, str] = {}
        self._keys = keys
        self._bindings: HotkeySettings | None = None
        self._actions: dict[Combination, KeyAction] = {}
        self._paused = False
        keys.pressed.connect(self._on_pressed)
        keys.refused.connect(self._on_refused)
        keys.layout_changed.connect(self._grab)

    @property
    def needs_commands(self) -> bool:
        return not self._keys.everywhere

    def bind(self, bindings: HotkeySettings) -> None:
        if bindings != self._bindings:
            self._bindings = bindings
            self._grab()

    def pause(self, paused: bool) -> None:
        """Releases the hotkeys while the user records one, so that the keys reach the settings window."""
        self._paused = paused
        self._grab()

    def _grab(self) -> None:
        self._keys.release_all()
        self._actions = {}
        if self._paused or self._bindings is None:
            return
        self.problems = {}
        # Allow comes last, so that a combination given twice never approves.
        for action in sorted(ACTIONS, key=lambda action: action == "allow"):
            if text := getattr(self._bindings, action).strip():
                try:
                    self._bind_one(Combination.parse(text), action)
                except ClippyError as error:
                    self._add_problem(action, str(error))
        self.problems_changed.emit()

    def _add_problem(self, action: KeyAction, problem: str) -> None:
        self.problems[action] = problem
        if self._keys.everywhere:
            warn_once(f"hotkeys.{action} = {getattr(self._bindings, action).strip()} does not work. {problem}")

    def _on_refused(self, combination: Combination, problem: str) -> None:
        if action := self._actions.pop(combination, None):
            self._add_problem(action, problem)
            self.problems_changed.emit()

    def _bind_one(self, combination: Combination, action: KeyAction) -> None:
        if other := self._actions.get(combination):
            raise ClippyError(f"Already taken by “{ACTIONS[other]}”: pick another combination.")
        self._keys.grab(combination)
        self._actions[combination] = action

    def _on_pressed(self, combination: Combination) -> None:
        if action := self._actions.get(combination):
            self.pressed.emit(action)
