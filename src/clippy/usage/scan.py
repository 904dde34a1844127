"""Brings the index up to date with the transcripts, reading only what is new."""

import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BufferedIOBase
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

from clippy.agents.lines import COMPRESSED, Lines, open_transcript, read_errors
from clippy.agents.meters import Meter, Spent
from clippy.usage.index import Bookmark, Index

BATCH_RESPONSES = 900
BATCH_BYTES = 16 * 1024 * 1024
CHECKED_BYTES = 4096


class Source(NamedTuple):
    agent: str
    meter: Meter
    places: list[str]


class _Change(NamedTuple):
    meter: Meter
    path: str
    stat: os.stat_result
    mark: Bookmark

    @property
    def new_bytes(self) -> int:
        return self.stat.st_size - self.mark.offset if self.stat.st_size > self.mark.offset else self.stat.st_size


def scan(index: Index, sources: Iterable[Source], since: float) -> Iterator[float]:
    """Yields the share that is done, each time that the index may be committed. Files older than `since` are left."""
    changes = [change for source in sources for change in _changes(index, source, since)]
    changes.sort(key=lambda change: -change.stat.st_mtime)  # the last five hours come right first
    done, total = 0, sum(change.new_bytes for change in changes) or 1
    for change in changes:
        for read in _take_in(index, change):
            yield (done + min(read, change.new_bytes)) / total
        done += change.new_bytes


def _changes(index: Index, source: Source, since: float) -> Iterator[_Change]:
    known = index.stamps(source.agent)
    for path, stat in _transcripts(source):
        if max(stat.st_mtime, stat.st_ctime) >= since:
            name = os.fsencode(path)
            file, stamp = known.pop(name) if name in known else (index.add_file(source.agent, name), "")
            if stamp != _stamp(stat):
                yield _Change(source.meter, path, stat, index.bookmark(file))
    for file, _ in known.values():
        index.drop_file(file)


def _transcripts(source: Source) -> Iterator[tuple[str, os.stat_result]]:
    """Each file once, however many links lead to it. With plain strings, since pathlib would triple a refresh."""
    waiting, seen, suffixes = list(source.places), set(), source.meter.suffixes
    while waiting:
        path = waiting.pop()
        try:
            stat = os.stat(path)  # noqa: PTH116
            if (identity := (stat.st_dev, stat.st_ino)) in seen:
                continue
            if S_ISDIR(stat.st_mode):
                seen.add(identity)
                with os.scandir(path) as entries:
                    waiting += [entry.path for entry in entries if entry.name.endswith(suffixes) or not entry.is_file()]
            elif S_ISREG(stat.st_mode) and path.endswith(suffixes):
                seen.add(identity)
                yield path, stat
        except (OSError, ValueError):
            continue


def _stamp(stat: os.stat_result) -> str:
    return f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def _checksum(file: BufferedIOBase, end: int) -> int:
    """Of the start of what has been read, and of its end."""
    size = min(end, CHECKED_BYTES)
    return zlib.crc32(os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, end - size))


def _has_only_grown(change: _Change, file: BufferedIOBase) -> bool:
    mark, stat = change.mark, change.stat
    inode, size = map(int, mark.stamp.split()[:2])
    return (
        not change.path.endswith(COMPRESSED)
        and stat.st_ino == inode
        and stat.st_size > size
        and _checksum(file, max(mark.offset, mark.searched)) == mark.checksum
    )


def _take_in(index: Index, change: _Change) -> Iterator[int]:
    """Yields how many bytes have been read."""
    mark = change.mark
    with suppress(*read_errors()) if change.path.endswith(COMPRESSED) else suppress(OSError):
        with open_transcript(change.path) as file:
            if mark.stamp and not _has_only_grown(change, file):
                index.empty_file(mark.id)
                mark = Bookmark(mark.id)
            start = mark.offset
            for mark, responses in _batches(change, file, mark):  # noqa: B020
                index.record(mark, responses)
                yield mark.offset - start
        return
    # What could not be read counts as one row. The checksum fits nothing, so the next change starts the file afresh.
    index.record(mark._replace(stamp=_stamp(change.stat), checksum=-1, unreadable=mark.unreadable + 1), {})


def _batches(change: _Change, file: BufferedIOBase, mark: Bookmark) -> Iterator[tuple[Bookmark, dict[str, Spent]]]:
    lines, reading = Lines(file, mark.offset, mark.searched), change.meter.reading(change.path, mark.memo)
    responses: dict[str, Spent] = {}
    unreadable, read, batch_end = mark.unreadable, reading.read, mark.offset + BATCH_BYTES

    def bookmark(stamp: str) -> Bookmark:
        checksum = _checksum(file, max(lines.offset, lines.searched))
        return Bookmark(mark.id, stamp, lines.offset, lines.searched, checksum, reading.memo(), unreadable)

    unfinished = f"{change.stat.st_ino} 0"
    try:
        for line in lines:
            try:
                if spent := read(line):
                    responses[spent[0]] = spent
            except (ValueError, RecursionError, OverflowError):
                unreadable += 1
            if lines.offset > batch_end or len(responses) == BATCH_RESPONSES:
                yield bookmark(unfinished), responses
                responses, batch_end = {}, lines.offset + BATCH_BYTES
    except read_errors():
        yield bookmark(unfinished), responses  # the rows before the damage still count
        raise
    yield bookmark(_stamp(change.stat)), responses
