"""The lines of a JSON Lines transcript, as the records of a conversation. Everything here blocks."""

import io
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from clippy.agents.conversation import Record
from clippy.agents.jsonl import LONGEST_LINE_BYTES, LineReader, is_json

BLOCK_BYTES = 64 * 1024
FINGERPRINT_BYTES = 2048
_LINE = re.compile(rb"[^\n]+\n?|\n+")  # a run of empty lines counts as one, so that millions of them cost little


class JsonlRecords:
    """A position is an offset in the file. All bytes come through `open`, which a subclass can replace."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._searched = 0, 0  # the start of a very long line that has no end yet, and how far it was searched

    def open(self) -> io.BufferedIOBase:
        file = Path(self.path)
        return file.open("rb") if self.path and file.is_file() else io.BytesIO()  # a pipe would never end

    def files(self) -> list[Path]:
        return [Path(self.path)] if self.path else []

    def end(self) -> int:
        with self.open() as file:
            size = file.seek(0, os.SEEK_END)
            if not size or _read(file, size - 1, size) == b"\n":
                return size
            records = _last_records(file, size)
        is_partial = records and records[-1].data and not is_json(records[-1].data)
        return records[-1].start if is_partial else size

    def backwards(self, before: int) -> Iterator[Record]:
        with self.open() as file:
            while before > 0 and (records := _last_records(file, before)):
                yield from reversed(records)
                before = records[0].start

    def forwards(self, start: int) -> Iterator[Record]:
        with self.open() as file:
            is_resumed = self._searched[0] == start and self._searched[1] <= file.seek(0, os.SEEK_END)
            lines = LineReader(file, start, self._searched[1] if is_resumed else 0)
            for line in lines:
                is_cut = lines.offset - start > LONGEST_LINE_BYTES
                yield Record(start if is_cut else lines.offset - len(line), lines.offset, line, is_cut)
                start = lines.offset
            self._searched = lines.offset, lines.searched

    def fingerprint(self, position: int) -> str:
        with self.open() as file:
            data = _read(file, max(0, position - FINGERPRINT_BYTES), position)
        return f"{zlib.crc32(data):x}"


def _read(file: io.BufferedIOBase, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(end - start)


def _last_records(file: io.BufferedIOBase, end: int) -> list[Record]:
    """The last few lines before `end`. A line that is too long is passed in steps, so that the caller can stop."""
    start = _start_of_a_line(file, end)
    if start is None:
        is_line_end = _read(file, end - 1, end + 1)[:1] == b"\n" or file.tell() == end
        return [Record(end - LONGEST_LINE_BYTES, end, b"", is_cut=is_line_end)]
    records = []
    for line in _LINE.findall(_read(file, start, end)):
        records.append(Record(start, start + len(line), line))
        start += len(line)
    return records


def _start_of_a_line(file: io.BufferedIOBase, end: int) -> int | None:
    """It searches in small blocks, because the memory for a large one would stay with the process."""
    for searched in range(0, LONGEST_LINE_BYTES, BLOCK_BYTES):
        stop = end - 1 - searched
        if stop < BLOCK_BYTES:
            return 0
        if (newline := _read(file, stop - BLOCK_BYTES, stop).find(b"\n")) >= 0:
            return stop - BLOCK_BYTES + newline + 1
    return None
