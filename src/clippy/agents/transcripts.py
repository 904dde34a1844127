"""Reading a JSON Lines transcript from either end. It blocks, and gives nothing where the file is missing or odd."""

import heapq
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

Row = TypeVar("Row")
Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)]
TAIL_BYTES = 4 * 1024 * 1024
FIRST_BLOCK_BYTES = 16 * 1024


def latest_rows(path: str, shape: type[Row], containing: bytes = b"", tail: int = TAIL_BYTES) -> Iterator[Row]:
    """The rows in the last `tail` bytes that fit `shape`, newest first. Only as much is read as is asked for."""
    for line in _lines_backwards(path, tail):
        if containing in line:
            with suppress(ValueError, RecursionError):
                yield msgspec.json.decode(line, type=shape)


def first_row(path: str, shape: type[Row]) -> Row | None:
    with suppress(OSError, ValueError, RecursionError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return msgspec.json.decode(file.readline(TAIL_BYTES), type=shape)
    return None


def newest_files(files: Iterable[Path], limit: int) -> list[tuple[Path, float]]:
    """Each with the time of its last write, newest first."""
    dated = []
    for file in files:
        with suppress(OSError):
            dated.append((file, file.stat().st_mtime))
    return heapq.nlargest(limit, dated, key=lambda each: each[1])


def _lines_backwards(path: str, tail: int) -> Iterator[bytes]:
    with suppress(OSError, ValueError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                end = file.seek(0, os.SEEK_END)
                floor, block, unfinished = max(0, end - tail), FIRST_BLOCK_BYTES, b""
                while end > floor:
                    start = file.seek(max(floor, end - block))
                    unfinished, *lines = (file.read(end - start) + unfinished).split(b"\n")
                    yield from reversed(lines)
                    end, block = start, min(2 * block, TAIL_BYTES // 4)
                yield unfinished
