"""Brings the index up to date with the transcripts, reading only what is new."""

import os
import threading
import zlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from io import BufferedIOBase
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

import msgspec

from clippy.agents.jsonl import COMPRESSED, LineReader, open_transcript, read_errors
from clippy.agents.usage_reader import Response, SummarisingParser, UsageReader, as_response
from clippy.features.usage.index import Index, ReadPosition

BATCH_RESPONSES = 900
BATCH_BYTES = 16 * 1024 * 1024
CHECKED_BYTES = 4096
SHARED_FROM_BYTES = 32 * 1024 * 1024
READERS, FILES_AHEAD = 2, 8
Batch = tuple[ReadPosition, dict[str, Response]]


class TranscriptSource(NamedTuple):
    name: str  # of the agent, and of its profile
    reader: UsageReader
    places: list[str]


class _Change(NamedTuple):
    reader: UsageReader
    path: str
    stat: os.stat_result
    position: ReadPosition

    @property
    def new_bytes(self) -> int:
        return (
            self.stat.st_size - self.position.offset if self.stat.st_size > self.position.offset else self.stat.st_size
        )


def scan(index: Index, sources: Sequence[TranscriptSource], since: float) -> Iterator[float]:
    """Yield the fraction that is done, whenever the index may be committed. Add no file older than `since`."""
    index.keep_sources({source.name for source in sources})
    seen: set[tuple[int, int]] = set()
    changes = [change for source in sources for change in _changes(index, source, since, seen)]
    # Newest first, so that the totals of the last five hours are right first.
    changes.sort(key=lambda change: -change.stat.st_mtime)
    total = sum(change.new_bytes for change in changes) or 1
    done = 0
    done_by_file: dict[int, int] = {}
    with closing(_read_all(changes, total)) as batches:
        for change, batch in batches:
            file = change.position.id
            if batch is None:
                index.empty_file(file)
                continue
            index.record(*batch)
            left = max(change.stat.st_size - batch[0].offset, 0)
            done -= done_by_file.get(file, 0)
            done_by_file[file] = max(change.new_bytes - left, 0)
            done += done_by_file[file]
            yield done / total


def _changes(index: Index, source: TranscriptSource, since: float, seen: set[tuple[int, int]]) -> Iterator[_Change]:
    known = index.stamps(source.name)
    for path, stat in _transcripts(source, seen):
        name = os.fsencode(path)
        if name in known or max(stat.st_mtime, stat.st_ctime) >= since:
            file, stamp = known.pop(name) if name in known else (index.add_file(source.name, name), "")
            if stamp != _stamp(stat):
                yield _Change(source.reader, path, stat, index.read_position(file))
    for file, _ in known.values():
        index.drop_file(file)


def _transcripts(source: TranscriptSource, seen: set[tuple[int, int]]) -> Iterator[tuple[str, os.stat_result]]:
    """Yield each file once, however many links lead to it. It uses strings, as pathlib would triple the time."""
    waiting, suffixes = list(source.places), source.reader.suffixes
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
    """Return a checksum of the first and the last bytes that have been read."""
    size = min(end, CHECKED_BYTES)
    return zlib.crc32(os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, end - size))


def _has_only_grown(change: _Change, file: BufferedIOBase) -> bool:
    position, stat = change.position, change.stat
    inode, size = map(int, position.stamp.split()[:2])
    return (
        not change.path.endswith(COMPRESSED)
        and stat.st_ino == inode
        and stat.st_size > size
        and _checksum(file, max(position.offset, position.searched)) == position.checksum
    )


def _read(change: _Change) -> Iterator[Batch | None]:
    """Yield batches. None means that what was read from this file before is no longer valid."""
    position = change.position
    expected_errors = read_errors() if change.path.endswith(COMPRESSED) else (OSError,)
    with suppress(*expected_errors):
        with open_transcript(change.path) as file:
            if position.stamp and not _has_only_grown(change, file):
                yield None
                position = ReadPosition(position.id)
            for batch in _batches(change, file, position):
                position = batch[0]
                yield batch
        return
    # What could not be read counts as one row. The checksum matches nothing, so the next change rereads the file.
    yield position._replace(stamp=_stamp(change.stat), checksum=-1, unreadable=position.unreadable + 1), {}


def _read_all(changes: list[_Change], total: int) -> Generator[tuple[_Change, Batch | None], None, None]:
    """A long scan reads in several processes. Forking is unsafe beside threads, so the daemon's worker does not."""
    if total < SHARED_FROM_BYTES or threading.active_count() > 1:
        yield from ((change, batch) for change in changes for batch in _read(change))
        return
    from clippy.features.usage.parallel import in_processes  # late, so that a short `clippy usage` starts faster

    yield from in_processes(_read, changes, READERS, FILES_AHEAD)


def _batches(change: _Change, file: BufferedIOBase, position: ReadPosition) -> Iterator[Batch]:
    lines, parser = (
        LineReader(file, position.offset, position.searched),
        change.reader.reading(change.path, position.memo),
    )
    responses: dict[str, Response] = {}
    unreadable = position.unreadable
    batch_end = position.offset + BATCH_BYTES
    read = parser.read  # looked up once, as it is called for every line

    def read_position(stamp: str) -> ReadPosition:
        checksum = _checksum(file, max(lines.offset, lines.searched))
        summary = msgspec.json.encode(parser.summary()) if isinstance(parser, SummarisingParser) else b""
        memo = parser.memo()
        return ReadPosition(position.id, stamp, lines.offset, lines.searched, checksum, memo, unreadable, summary)

    unfinished = f"{change.stat.st_ino} 0"
    try:
        for line in lines:
            try:
                if isinstance(parsed := read(line), list):
                    for response in parsed:
                        responses[response[0]] = response
                elif parsed:
                    responses[parsed[0]] = as_response(parsed)
            except (ValueError, RecursionError, OverflowError):
                unreadable += 1
            if lines.offset > batch_end or len(responses) >= BATCH_RESPONSES:
                yield read_position(unfinished), responses
                responses, batch_end = {}, lines.offset + BATCH_BYTES
    except read_errors():
        yield read_position(unfinished), responses  # the rows before the damage still count
        raise
    yield read_position(_stamp(change.stat)), responses
