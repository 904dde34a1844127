"""Stores where the user dragged each buddy, as the left and bottom coordinates of its window."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from clippy.model import Frozen
from clippy.store.files import read_json, write_atomically

Coordinate = Annotated[int, msgspec.Meta(ge=-1_000_000, le=1_000_000)]
Positions = dict[str, tuple[Coordinate, Coordinate]]


class _File(Frozen, frozen=True):
    version: Literal[1]
    spots: Positions


def load_positions(path: Path) -> Positions:
    with suppress(OSError, ValueError, RecursionError):  # the buddies then start in the default corner
        return read_json(path, _File).spots
    return {}


def save_positions(path: Path, positions: Positions) -> None:
    with suppress(OSError):  # the position is still kept in memory until Clippy quits
        write_atomically(path, msgspec.json.encode(_File(1, positions)))
