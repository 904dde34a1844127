"""A character's poses as Qt images and regions."""

import operator
import re
from functools import lru_cache, reduce
from typing import NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QRegion

from clippy.buddies import paperclip
from clippy.buddies.pixels import CLEAR, HEIGHT, WIDTH, Frame
from clippy.model.snapshot import Pose

SCALES = {"xs": 1.5, "s": 2, "m": 3, "l": 4}


class Cel(NamedTuple):
    image: QImage
    outline: QRegion


class Reel(NamedTuple):
    """One pose, ready to draw. Sizes and regions are in Qt's units; the images have the screen's own pixels."""

    cels: tuple[Cel, ...]
    fps: float
    size: QSize  # at most `room`
    touchable: QRegion  # whatever any cel covers, so that he cannot dodge a click


def room(size: str) -> int:
    """The side of the square that any character fits in."""
    return round(HEIGHT * SCALES[size])


@lru_cache(maxsize=32)
def reel(character: str, pose: Pose, colour: str, size: str, ratio: float = 1, leftward: bool = False) -> Reel:
    box = QSize(WIDTH, HEIGHT) * SCALES[size]
    cels = tuple(_cel(frame, colour, box, ratio) for frame in paperclip.frames(pose))
    return Reel(cels, 6, box, reduce(operator.add, (cel.outline for cel in cels)))


def _cel(frame: Frame, colour: str, box: QSize, ratio: float) -> Cel:
    inks = {ink: bytes.fromhex(value[1:] + "ff") for ink, value in paperclip.palette(colour).items()}
    pixels = b"".join(inks.get(ink, bytes(4)) for row in frame for ink in row)
    image = QImage(pixels, WIDTH, HEIGHT, QImage.Format.Format_RGBA8888).scaled(box * ratio)
    image.setDevicePixelRatio(ratio)
    region, scale = QRegion(), box.width() // WIDTH
    for y, row in enumerate(frame):
        for run in re.finditer(f"[^{CLEAR}]+", row):
            region += QRegion(run.start() * scale, y * scale, len(run[0]) * scale, scale)
    return Cel(image, region)
