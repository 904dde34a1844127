"""Spend in Codex's rollouts.

There is a usage *record* for each response. Older rollouts have only running *totals*, which repeat, start again on
a resume, and in a fork may be replayed from the parent, go on from the parent's, or start at zero.
"""

import glob
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

import msgspec

from clippy.agents.codex.home import Home
from clippy.agents.lines import COMPRESSED, Lines, Rows, open_transcript, read_errors
from clippy.agents.meters import UNKNOWN_MODEL, Count, Reading, Spent
from clippy.store.paths import Paths

FOLDERS = ("sessions", "archived_sessions")
REPLAY_SECS = 1  # a fork writes its replay at once, sooner than any model answers
Figures = tuple[int, int, int, int]


class _Usage(msgspec.Struct):
    input_tokens: Count = 0
    output_tokens: Count = 0  # with reasoning
    cached_input_tokens: Count | None = None
    cache_write_input_tokens: Count | None = None

    @property
    def figures(self) -> Figures:
        """Codex counts cached tokens as input too."""
        read, written = self.cached_input_tokens or 0, self.cache_write_input_tokens or 0
        return max(0, self.input_tokens - read - written), self.output_tokens, read, written


class _Info(msgspec.Struct):
    total_token_usage: _Usage | None = None
    last_token_usage: _Usage | None = None


class _Payload(msgspec.Struct):
    type: str = ""
    id: str | None = None
    forked_from_id: str | None = None
    turn_id: str | None = None
    response_id: str | None = None
    model: str | None = None
    usage: _Usage | None = None
    info: _Info | None = None


class _Row(msgspec.Struct):
    type: str = ""
    payload: _Payload | None = None
    timestamp: datetime | None = None

    @property
    def at(self) -> float:
        if self.timestamp is None:
            raise ValueError("a row with no time")
        return self.timestamp.timestamp()


class _Memo(msgspec.Struct):
    thread: str = ""
    began: float = 0
    parent: str = ""  # until the first total that is the fork's own
    model: str = UNKNOWN_MODEL
    total: Figures | None = None
    has_records: bool = False


_ROWS = Rows(_Row, {"session_meta", "turn_context", "token_usage_record", "event_msg"})


class _Reading:
    def __init__(self, path: str, memo: bytes) -> None:
        self.path = Path(path)
        self.known = msgspec.json.decode(memo, type=_Memo) if memo else _Memo()

    def read(self, line: bytes) -> Spent | None:
        row, known = _ROWS.decode(line), self.known
        if row is None or (payload := row.payload) is None:
            return None
        match row.type:
            case "session_meta" if not known.thread:
                known.thread, known.parent = payload.id or "", payload.forked_from_id or ""
                known.began = row.at
            case "session_meta" if payload.id != known.thread and not known.parent and not known.total:
                known.parent = payload.id or ""  # a replay opens with the parent's own first row
            case "turn_context":
                known.model = payload.model or known.model
            case "token_usage_record" if payload.usage:
                known.has_records = True
                key = f"{payload.turn_id} {payload.response_id or (known.thread, row.at)}"
                return key, row.at, payload.model or known.model, *payload.usage.figures
            case "event_msg" if payload.type == "token_count" and payload.info and not known.has_records:
                return self._step(payload.info, row.at)
        return None

    def memo(self) -> bytes:
        return msgspec.json.encode(self.known)

    def _step(self, info: _Info, at: float) -> Spent | None:
        known, before = self.known, self.known.total
        if info.total_token_usage is None:
            return None
        known.total = total = info.total_token_usage.figures
        if total == before or not any(total) or (known.parent and self._is_parents(total, at)):
            return None
        known.parent = ""
        step = info.last_token_usage.figures if info.last_token_usage else None
        if before and step != total and all(now >= then for now, then in zip(total, before, strict=True)):
            step = total[0] - before[0], total[1] - before[1], total[2] - before[2], total[3] - before[3]
        return f"{known.thread or self.path.name} {at} {total}", at, known.model, *(step or total)

    def _is_parents(self, total: Figures, at: float) -> bool:
        if self._parents_totals is None:
            return at < self.known.began + REPLAY_SECS
        return total in self._parents_totals and self._parents_totals[total] <= at

    @cached_property
    def _parents_totals(self) -> dict[Figures, float] | None:
        """When the parent first reached each total. None if its rollout has gone."""
        root = next((folder for folder in self.path.parents if folder.name in FOLDERS), None)
        folders = [root.with_name(name) for name in FOLDERS] if root else [self.path.parent]
        pattern = f"{'**/' if root else ''}*{glob.escape(Path(self.known.parent).name)}.jsonl*"
        for path in (path for folder in folders for path in folder.glob(pattern) if path.is_file()):
            totals: dict[Figures, float] = {}
            with suppress(*read_errors()), open_transcript(str(path)) as file:
                for line in Lines(file):
                    with suppress(ValueError, RecursionError):
                        row = _ROWS.decode(line) if b"token_count" in line else None
                        if row and row.payload and row.payload.info and row.payload.info.total_token_usage:
                            totals.setdefault(row.payload.info.total_token_usage.figures, row.at)
                return totals
        return None


class CodexMeter:
    suffixes: tuple[str, ...] = (".jsonl", ".jsonl" + COMPRESSED)

    def __init__(self, paths: Paths) -> None:
        self.paths = paths

    def folders(self) -> Sequence[Path]:
        return [Home.find(self.paths).folder / name for name in FOLDERS]

    def places_of(self, transcript: Path) -> Sequence[Path]:
        if transcript.parts[-5:-4] == ("sessions",):
            return [transcript.parents[4] / name for name in FOLDERS]
        return [transcript]

    def reading(self, path: str, memo: bytes) -> Reading:
        return _Reading(path, memo)
