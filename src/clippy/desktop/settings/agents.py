from clippy.desktop.settings.page import Page
from clippy.desktop.settings.setup_row import SetupRow
from clippy.model.snapshot import Snapshot


class AgentsPage(Page):
    about = "Every agent that Clippy can connect to. Their sessions are on the board."

    def build(self) -> None:
        self._setup_row = SetupRow(self)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        self._setup_row.introduce()

    def undo(self) -> None:
        self._setup_row.abandon()
