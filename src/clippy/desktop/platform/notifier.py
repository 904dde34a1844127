from typing import NamedTuple

from PySide6.QtCore import QObject, Signal


class Notification(NamedTuple):
    item_id: str
    nudges: int  # so that a nudge makes it another one
    title: str
    body: str  # our own words only: servers read it as markup


class Notifier(QObject):
    """Where the card is the only notification. The other platforms improve on it."""

    clicked = Signal(str)  # an item's id

    def show(self, wanted: set[Notification]) -> None:
        """Post those that are new, and withdraw all others. Returns at once."""

    def close(self) -> None:
        """Withdraw everything, before the process ends."""
        self.show(set())
