from functools import partial

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from clippy.buddies import cast
from clippy.describe.text import one_line
from clippy.desktop.cards.widgets import Button, Kind, elided
from clippy.desktop.settings.controls import ROW_WIDTH, Pressable, side_by_side
from clippy.desktop.settings.page import Page
from clippy.desktop.settings.portrait import Portrait
from clippy.desktop.theme import PAPERCLIP_COLOUR, Theme, font
from clippy.model.settings import Outfit
from clippy.model.snapshot import Pose, Snapshot

ACROSS, TILE = 5, 120
POSES = tuple(Pose)
SIZES = {"xs": "XS", "s": "S", "m": "M", "l": "L"}
WAYS = {
    False: ("One per session", "Each session has a buddy of its own, beside its terminal or in the corner."),
    True: ("One for all", "One buddy with one face speaks for every agent, and says for whom."),
}


class Tile(Pressable):
    def __init__(self, character: str, theme: Theme) -> None:
        super().__init__(cast.LABELS[character], theme)
        self.character, self.pose = character, Pose.IDLE
        self.setFixedSize(TILE, TILE + 42)
        self.portrait = Portrait("m", self)
        self.portrait.move(0, 8)

    def paintEvent(self, _: QPaintEvent) -> None:
        theme, chosen = self.theme, self.isChecked()
        painter = self.backdrop(theme.button if self.underMouse() else theme.well, PAPERCLIP_COLOUR if chosen else "")
        painter.setFont(face := font(13, bold=True))
        painter.setPen(QColor(theme.ink))
        name = elided("✓ " * chosen + self.accessibleName(), face, TILE - 8)
        painter.drawText(QRect(0, TILE + 10, TILE, 26), Qt.AlignmentFlag.AlignCenter, name)


class PlayButton(Pressable):
    """▶, and the name of the pose on show. The sign is drawn, as fonts turn it into an emoji."""

    def __init__(self, name: str, theme: Theme, label: str) -> None:
        super().__init__(name, theme)
        self.setFixedSize(TILE, 28)
        self.say(label)

    def say(self, label: str) -> None:
        self.setAccessibleDescription(label)
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        painter = self.backdrop(self.theme.hover if self.underMouse() else self.theme.button, radius=9)
        painter.setFont(font(12))
        left = (TILE - painter.fontMetrics().horizontalAdvance(label := self.accessibleDescription()) - 16) // 2
        painter.setPen(QColor(self.theme.ink))
        painter.setBrush(QColor(self.theme.ink))
        painter.drawPolygon([QPointF(left, 10), QPointF(left + 7, 14), QPointF(left, 18)])
        painter.drawText(self.rect().adjusted(left + 16, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, label)


class BuddiesPage(Page):
    about = "Who appears when an agent needs you."

    def build(self) -> None:
        self._tiles = [Tile(character, self.theme) for character in cast.ids()]
        self._playing = ""  # one moves at a time: the last one played, or else the chosen one
        self._listed: dict[str, Outfit] | None = None
        group = self.group("The cast")
        for first in range(0, len(self._tiles), ACROSS):
            group.add(side_by_side(*map(self._stall, self._tiles[first : first + ACROSS]), packed=True))
        self.add_choice(group, "size", "Size", "", SIZES)

        ways = []
        for value, (label, purpose) in WAYS.items():
            ways.append(way := Button(label, Kind.RADIO, self.theme, PAPERCLIP_COLOUR, purpose, ROW_WIDTH // 2 - 3))
            way.setFixedWidth(ROW_WIDTH // 2 - 3)
            self.stand_for(way, "one_for_all", value)
        self.group("Two ways to live").add(side_by_side(*ways))
        self._projects = self.group("Projects with a look of their own")

    def show_snapshot(self, snapshot: Snapshot) -> None:
        super().show_snapshot(snapshot)
        self._animate()
        projects = {name: outfit for name, outfit in snapshot.settings.projects.items() if outfit != Outfit()}
        if projects == self._listed:
            return
        self._listed = projects
        self._projects.clear()
        for name, outfit in projects.items():
            parts = (cast.LABELS.get(outfit.character, outfit.character), SIZES.get(outfit.size, ""))
            reset = self.button("Reset", partial(self.change, "projects", {name: None}), f"Reset {one_line(name, 80)}")
            self._projects.add_row(one_line(name, 80), one_line(" · ".join(filter(None, parts)), 80), reset)
        if not projects:
            self._projects.add_note("None yet. Right-click a buddy to choose a character or size for his project.")

    def _stall(self, tile: Tile) -> QWidget:
        def next_pose() -> None:
            tile.pose, self._playing = POSES[(POSES.index(tile.pose) + 1) % len(POSES)], tile.character
            play.say(tile.pose)
            self._animate()

        play = PlayButton(f"Next pose of {tile.accessibleName()}", self.theme, tile.pose)
        play.clicked.connect(next_pose)
        self.stand_for(tile, "character", tile.character)
        column = QVBoxLayout(stall := QWidget())
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(tile)
        column.addWidget(play)
        return stall

    def _animate(self) -> None:
        settings, platform = self.snapshot.settings, self.services.platform
        still = platform.prefers_reduced_motion() if settings.motion == "system" else settings.motion == "reduced"
        moving = self._playing or ("" if still else settings.character)
        for tile in self._tiles:
            tile.portrait.wear(tile.character, tile.pose, playing=tile.character == moving)
