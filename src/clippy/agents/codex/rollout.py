"""Reads what no hook reports from a session's rollout, which is Codex's transcript file. Everything here blocks."""

import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from clippy.agents.jsonl_ends import TAIL_BYTES, first_row, latest_rows
from clippy.model.events import Observation, SeenFailure, SeenFinished, SeenIdle, SeenWorking

LONGEST_TURN_BYTES = 128 * 1024 * 1024
QUEUED_SECS = 0.3  # the terminal starts a queued prompt's turn about 0.02 s after the last one has ended
MAX_REPLIES = 40
_REJECTED = re.compile(r"(?:Script error:\n)?exec_command failed[^\n]{0,80}Rejected\(")
_TURN_BOUNDARIES = ("task_started", "task_complete", "turn_aborted")


class _Item(msgspec.Struct):
    type: str = ""
    id: str = ""
    status: str = ""
    exit_code: int | None = None
    text: str = ""
    content: Any = None
    error: Any = None
    duration: Any = None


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
    last_agent_message: str | None = None
    started_at: float | None = None
    output: Any = None


class Thread(msgspec.Struct):
    """A rollout's first row."""

    id: str = ""
    cwd: str = ""
    source: Any = None
    thread_source: Any = None

    @property
    def is_main(self) -> bool:
        return bool(self.id) and not isinstance(self.source, dict)


class _MetaRow(msgspec.Struct):
    type: str
    payload: Thread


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


def _code_review(path: str) -> str:
    """What `/review` found, if it was the latest turn. Such a turn has no Stop hook and no final reply."""
    items = [each.item for each in _this_turn(path, b"event_msg") if each.item]
    match items:
        case [_Item(type="AgentMessage", content=[{"text": str(text)}, *_]), _Item(type="ExitedReviewMode"), *_]:
            return text
    return ""


def reviewer(path: str) -> str | None:
    """Who answers this session's approvals: "user", or the name of an automatic review."""
    for row in latest_rows(path, _Row, b"approvals_reviewer", LONGEST_TURN_BYTES):
        if found := row.payload.approvals_reviewer or row.payload.thread_settings.get("approvals_reviewer"):
            return str(found)
    return None


def began_as_exec(path: str) -> bool:
    """Checks the turn's trigger before the session's source, as `codex exec` sessions can be resumed in a terminal."""
    for row in latest_rows(path, _Row, b"task_started"):
        if row.payload.type == "task_started" and (trigger := (row.payload.turn_attribution or {}).get("turn_trigger")):
            return bool(trigger == "exec")
        break
    meta = first_row(path, _Row)
    return meta is not None and meta.payload.source == "exec"


def began_at_once(path: str) -> bool:
    """Whether the newest turn followed the one before too soon for anyone to have read its reply."""
    boundaries = (row for row in latest_rows(path, _Row, b"event_msg") if row.payload.type in _TURN_BOUNDARIES)
    match list(islice(boundaries, 2)):
        case [
            _Row(payload=_Payload(type="task_started"), timestamp=datetime() as began),
            _Row(payload=_Payload(type="task_complete"), timestamp=datetime() as ended),
        ]:
            return (began - ended).total_seconds() < QUEUED_SECS
    return False


def was_refused(path: str, call_ids: Collection[str], since: float) -> bool:
    """Whether one of these calls was denied after `since`. A command gets no item then, only an error."""
    for row in latest_rows(path, _Row):
        if row.timestamp is None or row.timestamp.timestamp() < since:
            break
        if (item := row.payload.item) and item.id in call_ids:
            never_ran = item.status == "failed" and item.error and item.duration == {"secs": 0, "nanos": 0}
            return item.status == "declined" or bool(never_ran)
        match row.payload.output:
            case str(text) | [*_, {"text": str(text)}] if _REJECTED.match(text):
                return True
    return False


def thread_of(path: str) -> Thread | None:
    row = first_row(path, _MetaRow)
    return row.payload if row and row.type == "session_meta" else None


def latest_replies(path: str) -> tuple[str, ...]:
    """Newest first: the last message of an unfinished turn, then each turn's reply as its review card showed it."""
    replies: list[str] = []
    for row in latest_rows(path, _Row, b"event_msg", LONGEST_TURN_BYTES):
        match row.payload:
            case _Payload(type="task_complete", last_agent_message=message):
                replies.append(message or "")
            case _Payload(item=_Item(type="Plan", text=plan)) if replies:
                replies[-1] = with_plan(replies[-1], plan)
            case _Payload(item=_Item(type="AgentMessage", content=[{"text": str(text)}, *_])) if not replies:
                replies.append(text)
            case _Payload(item=_Item(type="AgentMessage", content=[{"text": str(text)}, *_])) if not replies[-1]:
                replies[-1] = text  # as after `/review`, or a turn that failed
            case _Payload(type="task_started") if len(replies) >= MAX_REPLIES:
                break
    return tuple(filter(None, replies))


def with_plan(reply: str, plan: str) -> str:
    return f"{reply}\n\n{plan}".strip() if plan else reply


def is_mid_turn(path: str) -> bool:
    return _turn_state(path).is_open


def was_interrupted(path: str) -> bool:
    """Whether the latest turn ended with an interrupt. Codex then pauses its queue until another turn has run."""
    return _turn_state(path).was_interrupted


def observations(path: str) -> list[Observation]:
    state = _turn_state(path)
    now = time.time()
    if state.at is None:
        return []
    seconds = now - state.at
    if state.is_open:
        return [SeenWorking(seconds)]
    if state.error:
        return [SeenFailure(state.error, seconds)]
    if state.reply:
        return [SeenFinished(state.reply, seconds, now - state.began_at if state.began_at else None)]
    return [SeenIdle(seconds)]  # it was interrupted, or a hook blocked its prompt


class _TurnState(NamedTuple):
    is_open: bool = False
    at: float | None = None  # when it ended; for an open one, when a Stop hook last made it go on
    error: str = ""
    reply: str = ""
    began_at: float | None = None
    was_interrupted: bool = False


def _turn_state(path: str) -> _TurnState:
    with suppress(OSError, ValueError, OverflowError):
        return _read_turn_state(path, Path(path).stat().st_size)
    return _TurnState()


@lru_cache(maxsize=256)
def _read_turn_state(path: str, _size: int) -> _TurnState:
    """The end of a turn is among its last rows, so this reads only a short tail."""
    has_items = False
    for row in latest_rows(path, _Row, b"event_msg", TAIL_BYTES // 16):
        payload = row.payload
        at = row.timestamp.timestamp() if row.timestamp else None
        match payload:
            case _Payload(type="task_started"):
                return _TurnState(is_open=True)
            case _Payload(item=_Item(type="HookPrompt")):
                return _TurnState(is_open=True, at=at)
            case _Payload(type="turn_aborted"):
                return _TurnState(at=at, was_interrupted=True)
            case _Payload(type="task_complete", error=error):
                why = (error.message or "It gave no reason.") if isinstance(error, _Error) else error
                reply = with_plan(payload.last_agent_message or _code_review(path), proposed_plan(path))
                return _TurnState(False, at, why or "", reply, payload.started_at)
        has_items = True
    return _TurnState(is_open=has_items)
