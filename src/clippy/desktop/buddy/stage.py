"""Keeps a window for each buddy that should be seen. They tile from the bottom right, and stay where they are put."""

from collections.abc import Mapping
from itertools import count

from PySide6.QtCore import QObject, QPoint, QRect, Signal
from PySide6.QtGui import QGuiApplication

from clippy.desktop.buddy.window import SIZE, Buddy, Look
from clippy.desktop.geometry import inside, screen_around
from clippy.desktop.platform import Platform
from clippy.desktop.theme import Theme

MARGIN = 12


class Stage(QObject):
    clicked = Signal(str)
    dragged = Signal()

    def __init__(self, platform: Platform) -> None:
        super().__init__()
        self.platform = platform
        self.buddies: dict[str, Buddy] = {}
        self._leaving: list[Buddy] = []
        self._slots: dict[str, int] = {}
        self._dropped_at: dict[tuple[str, str], QPoint] = {}  # by name and project, which outlast a /clear

    def show(self, looks: Mapping[str, Look], theme: Theme, still: bool) -> None:
        for key in self.buddies.keys() - looks.keys():
            del self._slots[key]
            self._leaving.append(self.buddies.pop(key))
            self._leaving[-1].slip_away()
        for key, look in looks.items():
            if key in self.buddies:
                self.buddies[key].set_look(look, theme, still)
            else:
                self._bring_on(key, Buddy(self.platform, look, theme, still))

    def rearrange(self) -> None:
        """The screens or the compositor have changed."""
        for key, buddy in self.buddies.items():
            buddy.move(self._place(key))
            buddy.animate()

    def _bring_on(self, key: str, buddy: Buddy) -> None:
        def remember() -> None:
            self._dropped_at[buddy.look.name, buddy.look.project] = buddy.pos()
            self.dragged.emit()

        def forget() -> None:
            self._leaving.remove(buddy)
            buddy.deleteLater()

        self.buddies[key] = buddy
        self._slots[key] = next(slot for slot in count() if slot not in self._slots.values())
        buddy.clicked.connect(lambda: self.clicked.emit(key))
        buddy.dragged.connect(remember)
        buddy.gone.connect(forget)
        buddy.move(self._place(key))
        buddy.appear()

    def _place(self, key: str) -> QPoint:
        look = self.buddies[key].look
        if (dropped := self._dropped_at.get((look.name, look.project))) is not None:
            box = QRect(dropped, SIZE)
            return inside(box, screen_around(box.center())).topLeft()
        area = QGuiApplication.primaryScreen().availableGeometry()
        row, column = divmod(self._slots[key], max(1, (area.width() - MARGIN) // SIZE.width()))
        corner = area.bottomRight() - QPoint(MARGIN + (column + 1) * SIZE.width(), MARGIN + (row + 1) * SIZE.height())
        return inside(QRect(corner, SIZE), area).topLeft()
