"""Sets the part of a window that takes clicks, with X's SHAPE extension."""

import struct

from PySide6.QtGui import QRegion
from Xlib import X
from Xlib.display import Display
from Xlib.ext import shape
from Xlib.protocol import rq

RECTANGLE = struct.Struct("=hhHH")


class _PackedRectangles(rq.Request):
    """Like `shape.Rectangles`, which packs each rectangle so slowly that a buddy's outline delays its card."""

    _request = rq.Struct(*shape.Rectangles._request.fields[:-1], rq.Binary("rectangles"))  # type: ignore[attr-defined]


def set_input_shape(display: Display, window_id: int, region: QRegion, scale: float) -> None:
    boxes = [box.getRect() for box in region]  # type: ignore[attr-defined]
    _PackedRectangles(
        display=display.display,
        opcode=display.display.get_extension_major(shape.extname),
        operation=shape.SO.Set,
        destination_kind=shape.SK.Input,
        ordering=X.Unsorted,
        destination_window=window_id,
        x_offset=0,
        y_offset=0,
        rectangles=b"".join(RECTANGLE.pack(*[round(n * scale) for n in box]) for box in boxes),
    )
    display.flush()
