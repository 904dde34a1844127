"""One buddy's window. It draws and animates the sprite, the labels and the hover buttons.

A buddy moves for a few seconds after it appears, changes, nudges or is touched. Then it rests, with no timer running.
"""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QMoveEvent, QPainter, QRegion

from clippy.desktop.buddy import hover_buttons, labels, sprite
from clippy.desktop.buddy.pointer import PointerHandler
from clippy.desktop.buddy.view import BuddyView
from clippy.desktop.geometry import screen_around
from clippy.desktop.overlay_window import OverlayWindow
from clippy.desktop.platform import Platform
from clippy.desktop.theme import Theme
from clippy.model.snapshot import Pose

WIDTH = 196
HEADROOM = labels.NAME_LABEL_HEIGHT + 8
FOOTROOM = 2 + labels.HEIGHT + 2 + hover_buttons.HEIGHT
MOTION_FRAME_SECS = 1 / 40
AWAKE_SECS = 3  # longer than any motion or gesture
GESTURE_SECS = 1.2
PULSE_SECS = 0.5
MAX_LIFT = 20
SIGNALS = {Pose.EXCITED, Pose.STRESS}


class Motion(NamedTuple):
    seconds: float
    lift: Callable[[float], float]  # in pixels, for progress from 0 to 1


BOUNCE = Motion(1.4, lambda progress: MAX_LIFT * abs(math.sin(4 * math.pi * progress)) * (1 - progress / 2))
HOP = Motion(0.4, lambda progress: 8 * math.sin(math.pi * progress))
SLIP_AWAY = Motion(0.25, lambda progress: -240 * progress**2)


def window_size(size: str) -> QSize:
    """The size leaves room for every label and button, so that showing one never moves the buddy."""
    return QSize(WIDTH, HEADROOM + sprite.room(size) + FOOTROOM)


def below_name_label(buddy: QRect) -> QRect:
    """A buddy with a card shows no name label, so the card can stand in that room."""
    return buddy.adjusted(0, labels.NAME_LABEL_HEIGHT - 6, 0, 0)


class Buddy(OverlayWindow):
    chosen = Signal(str)  # the name of a hover button
    gone = Signal()

    def __init__(
        self, platform: Platform, view: BuddyView, theme: Theme, reduced_motion: bool, *, appears_later: bool = False
    ) -> None:
        """With `appears_later`, it only has a size and a place until `appear` is called."""
        super().__init__(platform, "Clippy buddy", Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.view, self._theme, self._reduced_motion = view, theme, reduced_motion
        self.pointer_handler = PointerHandler(self)
        self.pointer_handler.changed.connect(self._update_labels)
        self.pointer_handler.tapped.connect(lambda: self._greet(Pose.WAVE))
        self.pointer_handler.double_clicked.connect(lambda: self._greet(Pose.CHEER))
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.animate)
        self._motion: Motion | None = None
        self._motion_began = 0.0
        self._rests_at = 0.0
        self._gesture = Pose.WAVE
        self._gesture_ends = 0.0
        self._acting: Pose | None = None
        self._moving_left = False
        self._hover_buttons: hover_buttons.HoverButtons | None = None
        self._hover_buttons_key: object = None
        self._appears_later = appears_later
        self._update_labels()

    @property
    def pose(self) -> Pose:
        if self.pointer_handler.dragging:
            return Pose.WALK
        has_signal = self.view.pose in SIGNALS or self.view.badge
        greeting = time.monotonic() < self._gesture_ends and not has_signal
        return self._acting or (self._gesture if greeting else self.view.pose)

    @property
    def leftward(self) -> bool:
        if self.pose is Pose.WALK:
            return self._moving_left
        centre = self.box.center()
        return self.pose is Pose.POINT or centre.x() > screen_around(centre).center().x()

    def set_view(self, view: BuddyView, theme: Theme, reduced_motion: bool) -> None:
        if (view, theme, reduced_motion) != (self.view, self._theme, self._reduced_motion):
            self.view, self._theme, self._reduced_motion = view, theme, reduced_motion
            self._update_labels()

    def appear(self) -> None:
        if self._appears_later:
            self._appears_later = False
            self._update_labels()
        if self.platform.places_windows:
            super().appear()

    def act(self, pose: Pose | None) -> None:
        """Sets the pose for a trip to the input line. None returns to the session's own pose."""
        if pose != self._acting:
            self._acting = pose
            self._update_labels()

    def nudge(self) -> None:
        self._play(BOUNCE if self.view.urgent else HOP)

    def slip_away(self) -> None:
        if not self._appears_later:
            self._play(SLIP_AWAY)
        if self._motion is not SLIP_AWAY:
            self._vanish()

    def moveEvent(self, event: QMoveEvent) -> None:
        if step := event.pos().x() - event.oldPos().x():
            self._moving_left = step < 0
        if self.pose is Pose.WALK and self._is_resting:  # a long drag
            self._wake()
            self.animate()
        elif self._drawn_as != (self.pose, self.leftward):
            self.animate()

    def animate(self) -> None:
        """Picks the frame by the clock, so frames missed while the computer slept are skipped."""
        if self._appears_later:
            return
        now = time.monotonic()
        view, is_resting = self.view, self._is_resting
        lift = 0
        if self._motion and not is_resting and (progress := (now - self._motion_began) / self._motion.seconds) < 1:
            lift = round(self._motion.lift(progress))
        elif self._motion is SLIP_AWAY:
            self._vanish()
            return
        else:
            self._motion = None
        pose, leftward = self._drawn_as = self.pose, self.leftward
        animation = sprite.pose_animation(view.character, pose, view.colour, view.size, self._ratio, leftward)
        self._frame = animation.frames[0 if is_resting else int(now * animation.fps) % len(animation.frames)]
        ground = QPoint((WIDTH - animation.size.width()) // 2, self.box.height() - FOOTROOM - animation.size.height())
        self._sprite_at = ground - QPoint(0, lift)
        self._sink = QPoint(0, max(0, -lift))
        self._dot_lit = view.working and (is_resting or int(now / PULSE_SECS) % 2 == 0)
        drawn = self._decorations.translated(self._sink) + self._frame.outline.translated(self._sprite_at)
        if lift < 0:
            clickable = QRegion(-1, -1, 1, 1)
        elif self.pointer_handler.dragging:  # sway stops sending moves once the pointer is outside this region
            clickable = QRegion(self.crop)
        else:
            clickable = self._decorations + animation.clickable.translated(ground)
        self.set_shape(drawn, clickable)
        if not is_resting:
            wait = MOTION_FRAME_SECS if self._motion else min(PULSE_SECS, 1 / animation.fps - now % (1 / animation.fps))
            self._timer.start(1 + round(1000 * wait))
        elif now < self._gesture_ends:
            self._timer.start(1 + round(1000 * (self._gesture_ends - now)))
        else:
            self._timer.stop()

    def draw(self, painter: QPainter) -> None:
        painter.drawImage(self._sprite_at, self._frame.image)
        for corner, label in self._labels:
            painter.drawPixmap(corner + self._sink, label.picture)
        if self._shows_name and self.view.small_print:
            labels.draw_dot(painter, self._labels[-1][0] + self._sink, self._dot_lit)

    def _update_labels(self) -> None:
        def centred(label: labels.Label, bottom: int) -> tuple[QPoint, labels.Label]:
            return QPoint((WIDTH - label.size.width()) // 2, bottom - label.size.height()), label

        view = self.view
        hovered = self.pointer_handler.hovered and not self.pointer_handler.dragging
        size = window_size(view.size)
        if self._appears_later:
            self.place(QRect(self.box.topLeft(), size), QRect(QPoint(), size))
            return
        # Render for the densest screen, because the user can drag the buddy to any screen.
        ratio = self._ratio = max(screen.devicePixelRatio() for screen in QGuiApplication.screens())
        pointing = self._acting is Pose.POINT
        activity = "answer here ▼" if pointing else view.activity
        line = labels.activity_line(activity, self._theme, WIDTH, ratio)
        self._labels = [
            centred(line, labels.NAME_LABEL_HEIGHT if pointing else size.height() - hover_buttons.HEIGHT - 2)
        ]
        if view.badge:
            beside = WIDTH // 2 - sprite.room(view.size) * 2 // 5 - labels.BADGE
            self._labels.append((QPoint(beside, HEADROOM - 4), labels.badge(view.badge, ratio)))
        self._shows_name = hovered and not (view.speaking or pointing)
        if self._shows_name:
            self._labels.append(centred(labels.full_name_label(view, WIDTH, ratio), labels.NAME_LABEL_HEIGHT))
        self._update_hover_buttons(hovered)
        self._decorations = QRegion(self._hover_buttons.shape) if self._hover_buttons else QRegion()
        for corner, label in self._labels:
            self._decorations += label.shape.translated(corner)
        self._fit_window(size)
        self.setAccessibleName(f"{view.name}, {view.project}: {activity}")
        self.setAccessibleDescription(view.small_print)
        self._wake()
        self.animate()

    def _fit_window(self, size: QSize) -> None:
        if self.pointer_handler.dragging and size == self.box.size():
            return  # the drag holds the window by a point that must not shift
        view = self.view
        figure = sprite.pose_animation(view.character, self.pose, view.colour, view.size, self._ratio, False).size
        standing = QRect(QPoint((WIDTH - figure.width()) // 2, size.height() - FOOTROOM - figure.height()), figure)
        in_use = standing.adjusted(0, -MAX_LIFT, 0, 0) | self._decorations.boundingRect()
        self.place(QRect(self.box.topLeft(), size), in_use & QRect(QPoint(), size))
        if self._hover_buttons:
            self._hover_buttons.move(self._hover_buttons.box.topLeft() - self.crop.topLeft())

    def move_box(self, corner: QPoint) -> None:
        self.move(corner + self.crop.topLeft())

    def _update_hover_buttons(self, wanted: bool) -> None:
        needs = (self._theme, self.view.can_open, self.view.driven, self.view.size) if wanted else None
        if needs == self._hover_buttons_key:
            return
        if self._hover_buttons:
            self._hover_buttons.hide()
            self._hover_buttons.deleteLater()
        self._hover_buttons = (
            hover_buttons.HoverButtons(
                self, self._theme, self.view.can_open, window_size(self.view.size), driven=self.view.driven
            )
            if wanted
            else None
        )
        self._hover_buttons_key = needs
        if self._hover_buttons:
            self._hover_buttons.chosen.connect(self.chosen)
            self._hover_buttons.show()

    def _greet(self, gesture: Pose) -> None:
        self._gesture, self._gesture_ends = gesture, time.monotonic() + GESTURE_SECS
        self._wake()
        self.animate()

    @property
    def _is_resting(self) -> bool:
        return time.monotonic() >= self._rests_at

    def _wake(self) -> None:
        stays_still = self._reduced_motion or self.platform.is_screen_off()
        self._rests_at = 0.0 if stays_still else time.monotonic() + AWAKE_SECS

    def _play(self, motion: Motion) -> None:
        self._wake()
        if not self._is_resting:
            self._motion, self._motion_began = motion, time.monotonic()
            if motion is SLIP_AWAY:
                self._update_hover_buttons(False)
            self.animate()

    def _vanish(self) -> None:
        self._timer.stop()
        self.hide()
        self.gone.emit()
