"""Keeps one window for each visible buddy, and positions the windows."""

import time
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, QRect, QTimer, Signal

from clippy.desktop.buddy import layout, sprite
from clippy.desktop.buddy.card_spot import CardSpot
from clippy.desktop.buddy.perches import Perch
from clippy.desktop.buddy.view import BuddyView
from clippy.desktop.buddy.window import Buddy
from clippy.desktop.geometry import inside, screen_around
from clippy.desktop.platform import Platform
from clippy.desktop.theme import Theme
from clippy.store.buddy_positions import load_positions, save_positions

STEP_MS = 25
# A buddy that brings a card appears this much later, so that the card is drawn first. With reduced motion, both
# appear at once.
AFTER_CARD_MS = 40


class BuddyWindows(QObject):
    clicked = Signal(str)
    right_clicked = Signal(str, QPoint)
    chosen = Signal(str, str)  # the buddy's key, and the name of a hover button
    dragged = Signal()
    raised = Signal()  # a buddy has come above all other windows

    def __init__(self, platform: Platform, positions_file: Path) -> None:
        super().__init__()
        self.platform = platform
        self.buddies: dict[str, Buddy] = {}
        self.homes: dict[str, QRect] = {}  # where each buddy stands when it is not walking to the input line
        self.card_spot = CardSpot()
        self._perches: Mapping[str, Perch] = {}
        self._leaving: list[Buddy] = []
        self._slots: dict[str, int] = {}
        self._positions_file = positions_file
        self._positions = load_positions(positions_file)
        self._trips: dict[str, float] = {}
        self._reduced_motion = False
        self._next_step = QTimer(self, singleShot=True, interval=STEP_MS)
        self._next_step.timeout.connect(self._move_all)
        self.arriving: str | None = None  # the buddy that waits for its card to be drawn
        self._is_arriving_nudged = False
        self._arrival = QTimer(self, singleShot=True, interval=AFTER_CARD_MS)
        self._arrival.timeout.connect(self._arrive)
        platform.releasing_memory.connect(sprite.forget_frames)

    def show(
        self, views: Mapping[str, BuddyView], perches: Mapping[str, Perch], theme: Theme, reduced_motion: bool
    ) -> None:
        for key in self.buddies.keys() - views.keys():
            self._leaving.append(self.buddies.pop(key))
            self._leaving[-1].slip_away()
        newcomers = [key for key in views if key not in self.buddies]
        if self.card_spot.speaker in newcomers and self.arriving is None and not reduced_motion:
            self.arriving, self._is_arriving_nudged = self.card_spot.speaker, False
            self._arrival.start()
        for key, view in views.items():
            if key in newcomers:
                buddy = Buddy(self.platform, view, theme, reduced_motion, appears_later=key == self.arriving)
                self._add_buddy(key, buddy)
            else:
                self.buddies[key].set_view(view, theme, reduced_motion)
        self._reduced_motion = reduced_motion
        self._trips = {key: self._trips.get(key, time.monotonic()) for key, view in views.items() if view.pointing}
        self.arrange(perches)
        for key in newcomers:
            if key != self.arriving:
                self._raise(key)

    def _arrive(self) -> None:
        key, self.arriving = self.arriving, None
        if key is not None and key in self.buddies:
            (self.nudge if self._is_arriving_nudged else self._raise)(key)

    def _raise(self, key: str) -> None:
        self.buddies[key].appear()
        self.raised.emit()

    def nudge(self, key: str) -> None:
        if key == self.arriving:
            self._is_arriving_nudged = True
        elif buddy := self.buddies.get(key):
            buddy.appear()
            buddy.nudge()
            self.raised.emit()

    def forget_position(self, position_key: str) -> None:
        """Forgets where the user dropped the buddy, so that it can perch again."""
        self.card_spot.release()
        if self._positions.pop(position_key, None):
            save_positions(self._positions_file, self._positions)

    def arrange(self, perches: Mapping[str, Perch]) -> None:
        """Positions each buddy: where the user dropped it, else on its terminal's window, else in the corner."""
        homes = {key: spot for key, buddy in self.buddies.items() if (spot := self._dropped(buddy))}
        self._perches = {key: perch for key, perch in perches.items() if key not in homes}
        for key, buddy in self.buddies.items():
            perch = self._perches.get(key)
            if perch and (spot := layout.on_window(perch.window, buddy.box.size(), list(homes.values()))):
                homes[key] = spot
        self._slots = {key: slot for key, slot in self._slots.items() if key in self.buddies and key not in homes}
        row_height = max((buddy.box.height() for buddy in self.buddies.values()), default=0)
        for key, buddy in self.buddies.items():
            if key not in homes:
                self._slots.setdefault(key, next(slot for slot in count() if slot not in self._slots.values()))
                homes[key] = layout.corner(self._slots[key], buddy.box.size(), row_height)
        self.homes = self.card_spot.apply(homes)
        self._move_all()

    def _dropped(self, buddy: Buddy) -> QRect | None:
        if buddy.view.position_key not in self._positions:
            return None
        box = QRect(QPoint(), buddy.box.size())
        box.moveBottomLeft(QPoint(*self._positions[buddy.view.position_key]))
        return inside(box, screen_around(box.center()))

    def _move_all(self) -> None:
        for key, buddy in self.buddies.items():
            position = self.homes[key].topLeft()
            pose = None
            seconds = time.monotonic() - self._trips.get(key, -layout.TRIP_SECS)
            if key in self._trips and key in self._perches and seconds < layout.TRIP_SECS:
                position, pose = layout.on_trip(self.homes[key], self._perches[key], seconds, self._reduced_motion)
                self._next_step.start()
            buddy.act(pose)
            buddy.move_box(position)

    def _add_buddy(self, key: str, buddy: Buddy) -> None:
        def remember() -> None:
            self._positions[buddy.view.position_key] = buddy.box.left(), buddy.box.bottom()
            self.card_spot.release()
            self.dragged.emit()

        def forget() -> None:
            self._leaving.remove(buddy)
            buddy.deleteLater()

        self.buddies[key] = buddy
        buddy.pointer_handler.clicked.connect(self.card_spot.release)
        buddy.pointer_handler.clicked.connect(lambda: self.clicked.emit(key))
        buddy.pointer_handler.right_clicked.connect(lambda pointer: self.right_clicked.emit(key, pointer))
        buddy.pointer_handler.dragged.connect(remember)
        buddy.pointer_handler.dropped.connect(lambda: save_positions(self._positions_file, self._positions))
        buddy.chosen.connect(lambda name: self.chosen.emit(key, name))
        buddy.gone.connect(forget)
