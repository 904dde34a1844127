"""A small canvas for pixel art. An *ink* is a palette letter. A *picture* is rows of inks, separated by spaces."""

import math
from collections.abc import Iterable
from itertools import pairwise, product

from clippy.buddies.character import CLEAR, HEIGHT, WIDTH

Point = tuple[float, float]
Cell = tuple[int, int]


class Canvas:
    def __init__(self) -> None:
        self.cells: dict[Cell, str] = {}

    def fill(self, cells: Iterable[Cell], ink: str) -> None:
        self.cells.update(dict.fromkeys(cells, ink))

    def shape(self, cells: set[Cell], ink: str, shade: str = "") -> None:
        """An outlined shape, shaded along its underside."""
        self.fill(rim(cells), "o")
        self.fill(cells, ink)
        self.fill(((x, y) for x, y in cells if (x, y + 1) not in cells), shade or ink)

    def stamp(self, left: int, top: int, picture: str, outlined: bool = False) -> None:
        rows = enumerate(picture.split())
        cells = {(left + x, top + y): ink for y, row in rows for x, ink in enumerate(row) if ink != CLEAR}
        if outlined:
            self.fill(rim(cells), "o")
        self.cells.update(cells)

    def rows(self) -> tuple[str, ...]:
        return tuple("".join(self.cells.get((x, y), CLEAR) for x in range(WIDTH)) for y in range(HEIGHT))


def flipped(picture: str) -> str:
    return " ".join(row[::-1] for row in picture.split())


def doubled(left_half: str) -> str:
    return " ".join(row + row[::-1] for row in left_half.split())


def box(left: int, top: int, width: int, height: int) -> set[Cell]:
    return set(product(range(left, left + width), range(top, top + height)))


def oval(x: float, y: float, across: float, down: float) -> set[Cell]:
    near = box(int(x - across), int(y - down), int(2 * across) + 2, int(2 * down) + 2)
    return {(a, b) for a, b in near if math.hypot((a + 0.5 - x) / across, (b + 0.5 - y) / down) <= 1}


def arc(centre: Point, radius: float, start: float, end: float) -> list[Point]:
    """Points on a circle, between angles in degrees that run clockwise from three o'clock."""
    angles = (math.radians(start + (end - start) * step / 12) for step in range(13))
    return [(centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)) for angle in angles]


def stroke(points: list[Point], radius: float) -> set[Cell]:
    cells: set[Cell] = set()
    for start, end in pairwise(points):
        steps = math.ceil(math.dist(start, end) * 2) or 1
        for step in range(steps + 1):
            x, y = start[0] + (end[0] - start[0]) * step / steps, start[1] + (end[1] - start[1]) * step / steps
            for cell in product(range(int(x) - 1, int(x) + 2), range(int(y) - 1, int(y) + 2)):
                if cell not in cells and math.hypot(cell[0] + 0.5 - x, cell[1] + 0.5 - y) <= radius:
                    cells.add(cell)
    return cells


def rim(cells: Iterable[Cell]) -> set[Cell]:
    """The cells that touch a shape from outside."""
    shape = set(cells)
    return {(x + dx, y + dy) for x, y in shape for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))} - shape
