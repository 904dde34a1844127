"""Keeps a window for each buddy that should be seen, and each in its place."""

import time
from collections.abc import Mapping
from itertools import count

from PySide6.QtCore import QObject, QPoint, QRect, QTimer, Signal

from clippy.desktop.buddy import layout
from clippy.desktop.buddy.perches import Perch
from clippy.desktop.buddy.window import SIZE, Buddy, Look
from clippy.desktop.geometry import inside, screen_around
from clippy.desktop.platform import Platform
from clippy.desktop.theme import Theme

STEP_MS = 25


class Stage(QObject):
    clicked = Signal(str)
    sent_away = Signal(str)
    dragged = Signal()

    def __init__(self, platform: Platform) -> None:
        super().__init__()
        self.platform = platform
        self.buddies: dict[str, Buddy] = {}
        self.homes: dict[str, QRect] = {}  # where each stands when he is not on a trip
        self._perches: Mapping[str, Perch] = {}
        self._leaving: list[Buddy] = []
        self._slots: dict[str, int] = {}
        self._held: set[str] = set()  # dragged off his perch, until he leaves
        self._dropped_at: dict[tuple[str, str], QPoint] = {}  # by name and project, which outlast a /clear
        self._trips: dict[str, float] = {}
        self._still = False
        self._next_step = QTimer(self, singleShot=True, interval=STEP_MS)
        self._next_step.timeout.connect(self._move_all)

    def show(self, looks: Mapping[str, Look], perches: Mapping[str, Perch], theme: Theme, still: bool) -> None:
        for key in self.buddies.keys() - looks.keys():
            self._held.discard(key)
            self._leaving.append(self.buddies.pop(key))
            self._leaving[-1].slip_away()
        newcomers = [key for key in looks if key not in self.buddies]
        for key, look in looks.items():
            if key in newcomers:
                self._bring_on(key, Buddy(self.platform, look, theme, still))
            else:
                self.buddies[key].set_look(look, theme, still)
        self._still = still
        self._trips = {key: self._trips.get(key, time.monotonic()) for key, look in looks.items() if look.pointing}
        self.arrange(perches)
        for key in newcomers:
            self.buddies[key].appear()

    def arrange(self, perches: Mapping[str, Perch]) -> None:
        self._perches = {key: perch for key, perch in perches.items() if key not in self._held}
        homes: dict[str, QRect] = {}
        for key in self.buddies:
            if key in self._perches and (spot := layout.on_window(self._perches[key].window, list(homes.values()))):
                homes[key] = spot
        self._slots = {key: slot for key, slot in self._slots.items() if key in self.buddies and key not in homes}
        self.homes = homes | {key: self._off_perch(key) for key in self.buddies if key not in homes}
        self._move_all()

    def _off_perch(self, key: str) -> QRect:
        look = self.buddies[key].look
        if (dropped := self._dropped_at.get((look.name, look.project))) is not None:
            box = QRect(dropped, SIZE)
            return inside(box, screen_around(box.center()))
        if key not in self._slots:
            self._slots[key] = next(slot for slot in count() if slot not in self._slots.values())
        return layout.corner(self._slots[key])

    def _move_all(self) -> None:
        for key, buddy in self.buddies.items():
            position, pose = self.homes[key].topLeft(), None
            seconds = time.monotonic() - self._trips.get(key, -layout.TRIP_SECS)
            if key in self._trips and key in self._perches and seconds < layout.TRIP_SECS:
                position, pose = layout.on_trip(self.homes[key], self._perches[key], seconds, self._still)
                self._next_step.start()
            buddy.act(pose)
            buddy.move(position)

    def _bring_on(self, key: str, buddy: Buddy) -> None:
        def remember() -> None:
            self._dropped_at[buddy.look.name, buddy.look.project] = buddy.pos()
            self._held.add(key)
            self.dragged.emit()

        def forget() -> None:
            self._leaving.remove(buddy)
            buddy.deleteLater()

        self.buddies[key] = buddy
        buddy.clicked.connect(lambda: self.clicked.emit(key))
        buddy.right_clicked.connect(lambda: self.sent_away.emit(key))
        buddy.dragged.connect(remember)
        buddy.gone.connect(forget)
