"""A session's conversation. opencode changes its rows in place, so the finished ones are rendered as lines of JSON."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from clippy.agents.conversation import (
    COMPACTED,
    INTERRUPTED,
    ConversationReader,
    Entry,
    Message,
    Result,
    TurnBoundary,
    past_call,
    text_of,
)
from clippy.agents.jsonl import decode_row
from clippy.agents.jsonl_records import JsonlRecords
from clippy.agents.opencode.database import database_of, files_of, rows, stamp_of
from clippy.agents.opencode.tools import action_of
from clippy.model.events import SessionInfo

MAX_OUTPUT_CHARS = 20_000
VERSION_2 = "SELECT type, data FROM session_message WHERE session_id = ? ORDER BY seq"
# A prompt's row also holds the diffs of its whole turn, so only two of its fields are read.
VERSION_1 = """
SELECT json_extract(m.data, '$.role'), p.data, m.time_created, m.id, 0, p.id
FROM message m JOIN part p ON p.message_id = m.id WHERE m.session_id = ?1
UNION ALL
SELECT 'error', json_extract(data, '$.error') AS error, time_created, id, 1, ''
FROM message WHERE session_id = ?1 AND error IS NOT NULL
ORDER BY 3, 4, 5, 6
"""

Line = tuple[str, str, str, dict[str, Any]]  # its kind, a call's id, its text or tool, and a call's arguments


def reader_of(session: SessionInfo) -> ConversationReader:
    return ConversationReader(SessionRecords(database_of(session.pid), session.session_id), parse)


class SessionRecords(JsonlRecords):
    def __init__(self, database: Path, session_id: str) -> None:
        super().__init__(str(database))
        self._database, self._session_id = database, session_id
        self._rendered = "", b""

    def files(self) -> list[Path]:
        return files_of(self._database)

    def open(self) -> io.BufferedIOBase:
        if (stamp := stamp_of(self._database)) != self._rendered[0]:
            self._rendered = stamp, self._render(VERSION_2) or self._render(VERSION_1)
        return io.BytesIO(self._rendered[1])

    def _render(self, query: str) -> bytes:
        lines: list[Line] = []
        for role, data, *_ in rows(self._database, query, self._session_id):
            with suppress(ValueError, TypeError, RecursionError):
                row = decode_row(data, dict[str, Any])
                lines += _version_2(role, row) if query is VERSION_2 else _version_1(role, row)
        return msgspec.json.Encoder().encode_lines(lines)


def _version_1(role: str, row: object) -> Iterator[Line]:
    match role, row:
        case "error", {"name": "MessageAbortedError"}:
            yield "note", "", INTERRUPTED, {}
        case "error", {"data": {"message": str(text)}} | {"name": str(text)}:
            yield "problem", "", text, {}
        case _, {"synthetic": True}:
            pass
        case _, {"type": "compaction"}:
            yield "note", "", COMPACTED, {}
        case "user", {"type": "text", "text": str(text)}:
            yield "person", "", text, {}
        case _, {"type": "text", "text": str(text), "time": {"end": _}} if text:
            yield "agent", "", text, {}
        case _, {"type": "tool", "callID": str(call_id), "tool": str(tool), "state": dict(state)}:
            yield from _tool(call_id, tool, state)


def _version_2(kind: str, row: object) -> Iterator[Line]:
    match kind, row:
        case "user", {"text": str(text)}:
            yield "person", "", text, {}
        case "assistant", {"content": list(parts)}:
            for part in parts:
                match part:
                    case {"type": "text", "text": str(text)} if text:
                        yield "agent", "", text, {}
                    case {"type": "tool", "id": str(call_id), "name": str(tool), "state": dict(state)}:
                        yield from _tool(call_id, tool, state)
        case "compaction", _:
            yield "note", "", COMPACTED, {}
        case "idle", {"outcome": "interrupted"}:
            yield "note", "", INTERRUPTED, {}
        case "idle", {"error": {"message": str(text)}}:
            yield "problem", "", text, {}


def _tool(call_id: str, tool: str, state: dict[str, Any]) -> Iterator[Line]:
    if state.get("status") not in ("running", "completed", "error") or not isinstance(state.get("input"), dict):
        return  # its arguments are still coming
    yield "call", call_id, tool, state["input"]
    match state:
        case {"status": "error", "error": {"message": str(text)} | str(text)}:
            yield "failure", call_id, text[:MAX_OUTPUT_CHARS], {}
        case {"status": "completed"}:
            failed = isinstance(metadata := state.get("metadata"), dict) and metadata.get("exit")
            text = text_of(state.get("output") or state.get("content"))
            if len(text) > MAX_OUTPUT_CHARS:
                text = f"{text[:MAX_OUTPUT_CHARS]}\n… and {len(text) - MAX_OUTPUT_CHARS:,} more characters"
            yield "failure" if failed else "result", call_id, text, {}


def parse(record: bytes) -> Iterable[Entry]:
    kind, call_id, text, arguments = msgspec.json.decode(record, type=Line)
    match kind:
        case "call":
            return [past_call(call_id, action_of(text, arguments))]
        case "result" | "failure":
            return [Result(call_id, text, kind == "failure")]
        case "person":
            return [Message("person", text)]
        case "agent":
            return [Message("agent", text)]
    return [TurnBoundary(), Message("note" if kind == "note" else "problem", text)]
