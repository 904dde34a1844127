"""A small canvas for pixel art."""

import math
from collections.abc import Iterable
from itertools import pairwise

WIDTH, HEIGHT = 32, 40
CLEAR = "."

Point = tuple[float, float]
Cell = tuple[int, int]
Frame = tuple[str, ...]


class Canvas:
    def __init__(self) -> None:
        self.cells: dict[Cell, str] = {}

    def fill(self, cells: Iterable[Cell], ink: str) -> None:
        self.cells.update(dict.fromkeys(cells, ink))

    def stamp(self, left: int, top: int, rows: str) -> None:
        """Draw a little picture whose rows are separated by spaces."""
        for y, row in enumerate(rows.split()):
            self.cells.update({(left + x, top + y): ink for x, ink in enumerate(row) if ink != CLEAR})

    def frame(self) -> Frame:
        return tuple("".join(self.cells.get((x, y), CLEAR) for x in range(WIDTH)) for y in range(HEIGHT))


def arc(centre: Point, radius: float, start: float, end: float) -> list[Point]:
    """Points on a circle, between angles in degrees that run clockwise from three o'clock."""
    angles = (math.radians(start + (end - start) * step / 12) for step in range(13))
    return [(centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)) for angle in angles]


def stroke(points: list[Point], radius: float) -> set[Cell]:
    cells = set()
    for start, end in pairwise(points):
        steps = math.ceil(math.dist(start, end) * 2) or 1
        for step in range(steps + 1):
            x, y = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
            near = ((int(x) + dx, int(y) + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
            cells |= {cell for cell in near if math.hypot(cell[0] + 0.5 - x, cell[1] + 0.5 - y) <= radius}
    return cells


def rim(cells: Iterable[Cell]) -> set[Cell]:
    """The cells that touch a shape from outside."""
    shape = set(cells)
    return {(x + dx, y + dy) for x, y in shape for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))} - shape


def blend(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()
