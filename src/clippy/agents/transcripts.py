"""Reading the end of a transcript. It blocks, and gives nothing where the file is missing or odd."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

Row = TypeVar("Row")
TAIL_BYTES = 512 * 1024


def latest_rows(path: str, shape: type[Row], tail: int = TAIL_BYTES) -> Iterator[Row]:
    """The rows near the end of a JSON Lines file that fit `shape`, newest first."""
    lines = []
    with suppress(OSError, ValueError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - tail))
                lines = file.read(tail).split(b"\n")
    for line in reversed(lines):
        with suppress(ValueError, RecursionError):
            yield msgspec.json.decode(line, type=shape)
