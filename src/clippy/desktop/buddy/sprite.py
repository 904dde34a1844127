"""Frames as Qt images and regions."""

import re
from functools import lru_cache

from PySide6.QtGui import QImage, QRegion

from clippy.buddies import paperclip
from clippy.buddies.pixels import CLEAR, HEIGHT, WIDTH, Frame

SCALE = 3


@lru_cache(maxsize=256)
def image(frame: Frame, colour: str) -> QImage:
    """One pixel for each cell: it is scaled as it is drawn, which keeps it crisp on any screen."""
    inks = {ink: bytes.fromhex(value[1:] + "ff") for ink, value in paperclip.palette(colour).items()}
    pixels = b"".join(inks.get(ink, bytes(4)) for row in frame for ink in row)
    return QImage(pixels, WIDTH, HEIGHT, QImage.Format.Format_RGBA8888).convertToFormat(
        QImage.Format.Format_ARGB32_Premultiplied
    )


@lru_cache(maxsize=64)
def outline(frame: Frame) -> QRegion:
    region = QRegion()
    for y, row in enumerate(frame):
        for run in re.finditer(f"[^{CLEAR}]+", row):
            region += QRegion(run.start() * SCALE, y * SCALE, len(run[0]) * SCALE, SCALE)
    return region
