"""What a session's rollout shows and no hook reports. Everything here blocks."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from clippy.agents.transcripts import TAIL_BYTES, first_row, latest_rows
from clippy.model.events import SeenAtRest, SeenFailure, Sighting

LONGEST_TURN_BYTES = 128 * 1024 * 1024
_TURN_EDGES = ("task_started", "task_complete", "turn_aborted")


class _Item(msgspec.Struct):
    type: str = ""
    id: str = ""
    status: str = ""
    exit_code: int | None = None
    text: str = ""


class _Error(msgspec.Struct):
    message: str = ""


class _Payload(msgspec.Struct):
    type: str = ""
    turn_id: str | None = None
    item: _Item | None = None
    error: _Error | str | None = None
    approvals_reviewer: str | None = None
    thread_settings: dict[str, Any] = {}
    turn_attribution: dict[str, Any] | None = None
    source: Any = None


class _Row(msgspec.Struct):
    type: str
    payload: _Payload
    timestamp: datetime | None = None


def _this_turn(path: str, containing: bytes) -> Iterator[_Payload]:
    for row in latest_rows(path, _Row, containing):
        if row.payload.type == "task_started":
            return
        yield row.payload


def call_failed(path: str, call_id: str) -> bool:
    for payload in _this_turn(path, b"event_msg"):
        if payload.item and payload.item.id == call_id:
            return payload.item.status == "failed" or bool(payload.item.exit_code)
    return False


def proposed_plan(path: str) -> str:
    return next(
        (each.item.text for each in _this_turn(path, b"event_msg") if each.item and each.item.type == "Plan"), ""
    )


def reviewer(path: str) -> str | None:
    """Who answers this session's approvals: "user", or the name of an automatic review."""
    for row in latest_rows(path, _Row, b"approvals_reviewer", LONGEST_TURN_BYTES):
        if found := row.payload.approvals_reviewer or row.payload.thread_settings.get("approvals_reviewer"):
            return str(found)
    return None


def began_as_exec(path: str) -> bool:
    """The turn's own word counts first, since a scripted session can be resumed in a terminal."""
    for row in latest_rows(path, _Row, b"task_started"):
        if row.payload.type == "task_started" and (trigger := (row.payload.turn_attribution or {}).get("turn_trigger")):
            return bool(trigger == "exec")
        break
    meta = first_row(path, _Row)
    return meta is not None and meta.payload.source == "exec"


def sightings(path: str) -> list[Sighting]:
    with suppress(OSError, ValueError):
        row = _last_edge(path, Path(path).stat().st_size)
        if row and row.timestamp and row.payload.type != "task_started":
            seconds, error = time.time() - row.timestamp.timestamp(), row.payload.error
            if error:
                return [SeenFailure(error if isinstance(error, str) else error.message, seconds)]
            return [SeenAtRest(seconds)]
    return []


@lru_cache(maxsize=256)
def _last_edge(path: str, _size: int) -> _Row | None:
    """The end of a turn is among its last rows, so a short tail will do."""
    rows = latest_rows(path, _Row, b"event_msg", TAIL_BYTES // 16)
    return next((row for row in rows if row.payload.type in _TURN_EDGES), None)
