"""One buddy's window: plate, sprite and activity line, with their motion and dragging."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QMouseEvent, QPainter, QRegion

from clippy.buddies import paperclip, pixels
from clippy.desktop.buddy import labels, sprite
from clippy.desktop.floating import Floating
from clippy.desktop.geometry import inside, screen_around
from clippy.desktop.platform import Platform
from clippy.desktop.theme import Theme
from clippy.model.snapshot import Pose

SIZE = QSize(176, 180)
SPRITE = QRect(40, 34, pixels.WIDTH * sprite.SCALE, pixels.HEIGHT * sprite.SCALE)
FRAME_SECS = 1 / 6
MOTION_FRAME_SECS = 1 / 40


class Look(NamedTuple):
    name: str
    project: str
    colour: str
    activity: str
    pose: Pose
    mark: str = ""  # on the badge
    urgent: bool = False
    pointing: bool = False


class Motion(NamedTuple):
    seconds: float
    lift: Callable[[float], float]  # in pixels, for progress from 0 to 1


BOUNCE = Motion(1.4, lambda progress: 20 * abs(math.sin(4 * math.pi * progress)) * (1 - progress / 2))
HOP = Motion(0.4, lambda progress: 8 * math.sin(math.pi * progress))
SLIP_AWAY = Motion(0.25, lambda progress: -SIZE.height() * progress**2)


class Buddy(Floating):
    clicked = Signal()
    right_clicked = Signal()
    dragged = Signal()
    gone = Signal()

    def __init__(self, platform: Platform, look: Look, theme: Theme, still: bool) -> None:
        super().__init__(platform, "Clippy buddy")
        self.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setFixedSize(SIZE)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.animate)
        self._motion: Motion | None = None
        self._motion_began = 0.0
        self._grip: QPoint | None = None
        self._carried = False
        self._acting: Pose | None = None
        self._dress(look, theme, still)

    def set_look(self, look: Look, theme: Theme, still: bool) -> None:
        if (look, theme, still) != (self.look, self._theme, self._still):
            self._dress(look, theme, still)

    def appear(self) -> None:
        if self.platform.places_windows:
            super().appear()

    def act(self, pose: Pose | None) -> None:
        """A pose for a trip to the input line, or None to be himself again."""
        if pose != self._acting:
            self._acting = pose
            self._dress(self.look, self._theme, self._still)

    def nudge(self) -> None:
        self._play(BOUNCE if self.look.urgent else HOP)

    def slip_away(self) -> None:
        if self._still:
            self._vanish()
        else:
            self._play(SLIP_AWAY)

    def animate(self) -> None:
        """Frames follow the clock, so those missed in a sleep are dropped."""
        now, lift = time.monotonic(), 0
        if self._motion and (progress := (now - self._motion_began) / self._motion.seconds) < 1:
            lift = round(self._motion.lift(progress))
        elif self._motion is SLIP_AWAY:
            self._vanish()
            return
        else:
            self._motion = None
        frames = paperclip.frames(Pose.WALK if self._carried else self._acting or self.look.pose)
        self._frame = frames[0 if self._still else int(now / FRAME_SECS) % len(frames)]
        self._sprite_at = SPRITE.translated(0, -lift)
        sink = max(0, -lift)
        self._placed = [(QPoint((SIZE.width() - each.size.width()) // 2, y + sink), each) for y, each in self._labels]
        pills = QRegion()
        for corner, label in self._placed:
            pills += label.shape.translated(corner)
        drawn = pills + sprite.outline(self._frame).translated(self._sprite_at.topLeft())
        self.set_shape(drawn, QRegion(-1, -1, 1, 1) if sink else pills + SPRITE)
        if not self._still:
            self._timer.start(1 + round(1000 * (MOTION_FRAME_SECS if self._motion else FRAME_SECS - now % FRAME_SECS)))

    def _dress(self, look: Look, theme: Theme, still: bool) -> None:
        self.look, self._theme, self._still = look, theme, still
        # The sharpest screen decides, as he can be dragged to any.
        room, scale = SIZE.width(), max(screen.devicePixelRatio() for screen in QGuiApplication.screens())
        activity = "answer here ▼" if self._acting is Pose.POINT else look.activity
        self._labels = [
            (0, labels.name_plate(look.name, look.project, look.colour, look.mark, look.urgent, room, scale)),
            (SIZE.height() - labels.HEIGHT, labels.activity_line(activity, theme, room, scale)),
        ]
        self.setAccessibleName(f"{look.name}, {look.project}: {activity}")
        self.animate()

    def _play(self, motion: Motion) -> None:
        if not self._still:
            self._motion, self._motion_began = motion, time.monotonic()
            self.animate()

    def _vanish(self) -> None:
        self._timer.stop()
        self.hide()
        self.gone.emit()

    def draw(self, painter: QPainter) -> None:
        painter.drawImage(self._sprite_at, sprite.image(self._frame, self.look.colour))
        for corner, label in self._placed:
            painter.drawPixmap(corner, label.picture)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip = event.position().toPoint()
        elif event.button() == Qt.MouseButton.RightButton:
            self.right_clicked.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            return
        pointer = event.globalPosition().toPoint()
        if self._carried or (pointer - self._grip - self.pos()).manhattanLength() > 4:
            self._carried = True
            self.move(inside(QRect(pointer - self._grip, SIZE), screen_around(pointer)).topLeft())
            self.dragged.emit()

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        was_click = self._grip is not None and not self._carried
        self._grip, self._carried = None, False
        self.animate()
        if was_click:
            self.clicked.emit()
