"""opencode's tokens. The usage index reads lines, so each session's counts are copied from the database to a file."""

import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from clippy.agents.opencode import NAME
from clippy.agents.opencode.database import database_of, rows, session_row, stamp_of
from clippy.agents.usage_reader import UNKNOWN_MODEL, Count, Dollars, Response, TranscriptSummary, as_response
from clippy.store.files import read_json, write_atomically
from clippy.store.paths import Paths

TABLES = ("message", "session_message")  # of versions 1 and 2
CHANGES = "SELECT session_id, count(*), max(time_updated) FROM {} GROUP BY session_id"
COUNTS = """
SELECT json_extract(data, '$.time.created', '$.modelID', '$.model.id', '$.tokens', '$.cost') FROM {}
WHERE session_id = ? AND json_valid(data) AND json_extract(data, '$.tokens') IS NOT NULL
"""


class _Cache(msgspec.Struct):
    read: Count = 0
    write: Count = 0


class _Tokens(msgspec.Struct):
    input: Count = 0  # without the cached ones
    output: Count = 0
    reasoning: Count = 0
    cache: _Cache = msgspec.field(default_factory=_Cache)


_Row = tuple[float, str | None, str | None, _Tokens, Dollars | None]


class OpencodeUsageReader:
    suffixes: tuple[str, ...] = (".jsonl",)

    def __init__(self, paths: Paths) -> None:
        self._copies = paths.usage / f"{NAME}-v1"

    def folders(self) -> Sequence[Path]:
        """Brings the copies up to date first. They hold counts and folders, and no text of a conversation."""
        with suppress(OSError):  # the earlier copies still count
            self._copy(database_of())
        return [self._copies]

    def places_of(self, transcript: Path) -> Sequence[Path]:
        return []

    def reading(self, path: str, memo: bytes) -> "_Parser":
        return _Parser(memo)

    def _copy(self, database: Path) -> None:
        state_file, stamps = self._copies / "stamps", {}
        with suppress(OSError, ValueError):
            stamps = read_json(state_file, dict[str, str])
        if (stamp := stamp_of(database)) == stamps.get("", ""):
            return
        for table in TABLES:
            for session, count, updated in list(rows(database, CHANGES.format(table))):
                name = f"{table}-{session}.jsonl"
                if re.fullmatch(r"[\w-]+", str(session)) and stamps.get(name) != f"{count} {updated}":
                    _, folder, parent = session_row(database, session)
                    summary = msgspec.json.encode(TranscriptSummary(session, folder, parent))
                    counts = (line.encode() for (line,) in rows(database, COUNTS.format(table), session))
                    write_atomically(self._copies / name, b"\n".join([summary, *counts, b""]))
                    stamps[name] = f"{count} {updated}"
        write_atomically(state_file, msgspec.json.encode(stamps | {"": stamp}))


class _Parser:
    def __init__(self, memo: bytes) -> None:
        self._summary = msgspec.json.decode(memo or b"{}", type=TranscriptSummary)

    def read(self, line: bytes) -> list[Response] | None:
        if line.startswith(b"{"):
            self._summary = msgspec.json.decode(line, type=TranscriptSummary)
            return None
        created, model_1, model_2, tokens, cost = msgspec.json.decode(line, type=_Row)
        figures = tokens.input, tokens.output + tokens.reasoning, tokens.cache.read, tokens.cache.write
        # A fork copies messages under new ids, but with the same time and counts.
        key = f"{NAME} {created} {zlib.crc32(repr(figures).encode())}"
        spent = key, created / 1000, model_1 or model_2 or UNKNOWN_MODEL, *figures
        return [as_response(spent, usd=cost or None)] if any(figures) else None

    def memo(self) -> bytes:
        return msgspec.json.encode(self._summary)

    def summary(self) -> TranscriptSummary:
        return self._summary
