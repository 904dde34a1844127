"""Where the buddy stands whose card is open. Cards hold still, so the buddies come to the card."""

import math
import time

from PySide6.QtCore import QPoint, QRect

from clippy.desktop.buddy.layout import MARGIN
from clippy.desktop.buddy.window import below_name_label
from clippy.desktop.cards.balloon import SAME_PLACE_SECS
from clippy.desktop.cards.placement import ROOM, anchor_for, box_at
from clippy.desktop.geometry import inside, screen_around


class CardSpot:
    def __init__(self) -> None:
        self.window_in_use = QRect()
        self.has_room = True  # False if a card would cover that window wherever its buddy stood
        self.speaker: str | None = None
        self._last: QRect | None = None  # where the last card's buddy stood
        self._last_ended_at = -math.inf
        self._held: QRect | None = None

    def set_speaker(self, key: str | None) -> None:
        """`key` is the buddy whose request is shown, or None."""
        if key == self.speaker:
            return
        if key is None:
            self._last_ended_at = time.monotonic()
        elif self.speaker is not None or time.monotonic() - self._last_ended_at < SAME_PLACE_SECS:
            self._held = self._last
        else:
            self._held = None
        self.speaker = key

    def release(self) -> None:
        """The user has clicked, dragged or sent a buddy, so the card goes to where that buddy is."""
        self._held = self._last = None

    def apply(self, homes: dict[str, QRect]) -> dict[str, QRect]:
        """Returns the buddies' places. Whoever stands on the spot takes the speaker's own place meanwhile."""
        self.has_room = True
        if self.speaker not in homes:
            return homes
        assert self.speaker is not None
        own = homes[self.speaker]
        spot = _standing_at(self._held, own) if self._held else own
        if self._covers_window(spot):
            free = next((each for each in _corners(own) if not self._covers_window(each)), None)
            self.has_room = free is not None
            if free:
                spot = self._held = free
        self._last = spot
        if spot == own:
            return homes
        swapped = {key: _standing_at(own, home) for key, home in homes.items() if home.intersects(spot)}
        return homes | swapped | {self.speaker: spot}

    def _covers_window(self, spot: QRect) -> bool:
        card = box_at(anchor_for(below_name_label(spot), 0, screen_around(spot.center())), ROOM)
        return self.window_in_use.intersects(card)


def _standing_at(spot: QRect, buddy: QRect) -> QRect:
    moved = buddy.translated(spot.center().x() - buddy.center().x(), spot.bottom() - buddy.bottom())
    return inside(moved, screen_around(spot.center()))


def _corners(buddy: QRect) -> list[QRect]:
    area = screen_around(buddy.center())
    lefts = area.right() - MARGIN - buddy.width(), area.left() + MARGIN
    tops = area.bottom() - buddy.height(), area.top() + MARGIN
    return [QRect(QPoint(left, top), buddy.size()) for top in tops for left in lefts]
