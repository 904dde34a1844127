import time

from PySide6.QtCore import QTimer

from clippy.describe import keys
from clippy.describe.board_list import other_waits, waits_line
from clippy.desktop.cards.widgets import Button, Kind, with_ctrl
from clippy.desktop.theme import Theme
from clippy.model.snapshot import Snapshot


class WaitsButton(Button):
    """Names the next session that waits, and counts its hold down. It keeps its room when hidden, so no row moves."""

    def __init__(self, theme: Theme) -> None:
        super().__init__("", Kind.WARNING, theme, theme.warning, keys=with_ctrl(keys.NEXT_WAITING.letter))
        self._snapshot, self._received_at, self._selected = Snapshot(), 0.0, ""
        self._next_second = QTimer(self, singleShot=True, interval=500)
        self._next_second.timeout.connect(self._refresh)
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)

    def show_waits(self, snapshot: Snapshot, received_at: float, selected: str) -> None:
        self._snapshot, self._received_at, self._selected = snapshot, received_at, selected
        self._refresh()

    def _refresh(self) -> None:
        waits = other_waits(self._snapshot, self._selected)
        self.set_label(waits_line(self._snapshot, waits, time.monotonic() - self._received_at))
        self.setVisible(bool(waits))
        if waits and waits[0].deadline is not None:
            self._next_second.start()
