"""Reading a JSON Lines transcript from either end. This blocks. A missing or invalid file has no rows."""

import heapq
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, BinaryIO, TypeVar

import msgspec

from clippy.agents.jsonl import decode_row

Row = TypeVar("Row")
Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)]
TAIL_BYTES = 4 * 1024 * 1024
MAX_LINE_BYTES = 4 * 1024 * 1024
FIRST_BLOCK_BYTES = 16 * 1024
SCAN_BYTES = 1024 * 1024
OPENING_BYTES = 1024
MAX_LONG_LINES = 32

# The file (path and inode), the start of a line, and a later position that is in the same line.
_long_lines: deque[tuple[tuple[str, int], int, int]] = deque(maxlen=256)


def latest_rows(
    path: str,
    shape: type[Row],
    containing: bytes = b"",
    tail: int = TAIL_BYTES,
    from_opening: Callable[[bytes], Row | None] = lambda _: None,
) -> Iterator[Row]:
    """Yield the rows that fit `shape` from about the last `tail` bytes, newest first. The file is read lazily.

    A line over `MAX_LINE_BYTES` is never loaded, and does not count towards `tail`. `from_opening` gets its first
    bytes, and may make a row of them.
    """
    for line, is_whole in _lines_backwards(path, tail):
        if not is_whole:
            if (row := from_opening(line)) is not None:
                yield row
        elif line and containing in line:
            with suppress(ValueError, RecursionError):
                yield decode_row(line, shape)


def first_row(path: str, shape: type[Row]) -> Row | None:
    with suppress(OSError, ValueError, RecursionError):
        if Path(path).is_file():
            with Path(path).open("rb") as file:
                return decode_row(file.readline(MAX_LINE_BYTES), shape)
    return None


def newest_files(files: Iterable[Path], limit: int) -> list[tuple[Path, float]]:
    """Return the newest files first, each with the time of its last write."""
    dated = []
    for file in files:
        with suppress(OSError):
            dated.append((file, file.stat().st_mtime))
    return heapq.nlargest(limit, dated, key=lambda each: each[1])


def _lines_backwards(path: str, tail: int) -> Iterator[tuple[bytes, bool]]:
    """Yield each line, and whether it is whole. For a line that is too long, yield only its start."""
    with suppress(OSError, ValueError):
        if not Path(path).is_file():
            return
        with Path(path).open("rb") as file:
            end = file.seek(0, os.SEEK_END)
            block = FIRST_BLOCK_BYTES
            skipped = 0
            while end > 0 and tail > 0 and skipped < MAX_LONG_LINES:
                start = file.seek(max(0, end - block))
                lines = file.read(end - start).split(b"\n")
                if start == 0 or len(lines) > 1:
                    rest = start + len(lines.pop(0)) if start else 0  # the first one may begin before this block
                    yield from ((line, True) for line in reversed(lines))
                    tail -= end - rest
                    end = rest
                    block = min(2 * block, SCAN_BYTES)
                elif block < MAX_LINE_BYTES:
                    block = min(4 * block, MAX_LINE_BYTES)
                else:
                    start = file.seek(_start_of_long_line(path, file, start))
                    yield file.read(OPENING_BYTES), False
                    end = start - 1
                    block = FIRST_BLOCK_BYTES
                    skipped += 1


def _start_of_long_line(path: str, file: BinaryIO, inside: int) -> int:
    """Transcripts only grow, so no part of a long line has to be searched twice."""
    identity = path, os.fstat(file.fileno()).st_ino
    searched = [(start, end) for owner, start, end in _long_lines.copy() if owner == identity]
    position = inside
    while position > 0:
        position = next((start for start, end in searched if start < position <= end), position)
        start = file.seek(max(0, position - SCAN_BYTES))
        if (newline := file.read(position - start).rfind(b"\n")) >= 0:
            position = start + newline + 1
            break
        position = start
    if (identity, position, inside) not in _long_lines.copy():
        _long_lines.append((identity, position, inside))
    return position
