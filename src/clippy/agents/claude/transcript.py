"""The end of a Claude Code transcript: its open tool calls, how its last turn ended, and its latest replies."""

import glob
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from clippy.agents.claude.tools import call_of
from clippy.agents.jsonl_ends import latest_rows
from clippy.model.events import ToolUse

RECENT_ROWS = 40
MAX_REPLIES = 100  # for 20 unread reviews, with turns between them that left none
REPLIES_TAIL_BYTES = 32 * 1024 * 1024
STOPPED_BY_HOOK = ("UserPromptSubmit operation blocked by hook", "Operation stopped by hook")


class _Block(msgspec.Struct):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Block]
    stop_reason: str | None = None


class _Attachment(msgspec.Struct):
    type: str = ""
    call_id: str = msgspec.field(default="", name="toolUseID")


class _Row(msgspec.Struct, rename="camel"):
    timestamp: datetime
    type: str = ""
    message: _Message | None = None
    attachment: _Attachment | None = None
    content: Any = None  # of a system row
    cwd: str = ""
    is_sidechain: bool = False
    is_api_error_message: bool = False

    @property
    def blocks(self) -> list[_Block]:
        content = self.message.content if self.message else []
        return [_Block("text", content)] if isinstance(content, str) else content

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks if block.type == "text")

    @property
    def calls_tool(self) -> bool:
        is_call = any(block.type == "tool_use" for block in self.blocks)
        return is_call or (self.message is not None and self.message.stop_reason == "tool_use")

    @property
    def is_stop_by_hook(self) -> bool:
        return isinstance(self.content, str) and self.content.startswith(STOPPED_BY_HOOK)

    @property
    def decided_call(self) -> str:
        """The id of the call that a PermissionRequest hook has answered, if this row says so."""
        return self.attachment.call_id if self.attachment and self.attachment.type == "hook_permission_decision" else ""


class Outcome(Enum):
    REPLIED = auto()
    FAILED = auto()
    INTERRUPTED = auto()
    BLOCKED = auto()  # a hook refused the prompt, or stopped the turn
    CONTINUED = auto()  # a Stop hook sent the agent back to work


class TurnEnd(NamedTuple):
    outcome: Outcome
    at: float
    text: str


class OpenCall(NamedTuple):
    call: ToolUse
    tool: str
    arguments: Any
    folder: str = ""  # the shell's, when the call was made


class Recent(NamedTuple):
    end: TurnEnd | None = None  # None in the middle of a turn
    ended: tuple[tuple[ToolUse, float], ...] = ()
    decided: tuple[tuple[ToolUse, float], ...] = ()  # by a hook, ours or another tool's
    pending: tuple[OpenCall, ...] = ()  # with no result yet, newest first


def transcript_path(profile: Path, folder: str, conversation: str) -> str:
    """Where the transcript is, or where it will be once the session has had a prompt."""
    expected = profile / "projects" / re.sub(r"[^A-Za-z0-9]", "-", folder) / f"{conversation}.jsonl"
    return str(next(profile.glob(f"projects/*/{glob.escape(conversation)}.jsonl"), expected))


def recent(path: str) -> Recent:
    with suppress(OSError, ValueError):
        return _recent(path, Path(path).stat().st_size)
    return Recent()


def latest_replies(path: str) -> tuple[str, ...]:
    """The agent's last message, then the replies that ended its turns, newest first."""
    return tuple(islice(_replies(path), MAX_REPLIES))


def _replies(path: str) -> Iterator[str]:
    rows = (row for row in latest_rows(path, _Row, tail=REPLIES_TAIL_BYTES) if row.message and not row.is_sidechain)
    is_first = True
    for kind, group in groupby(rows, lambda row: row.type):
        message = list(group)  # one row for each block
        texts = [row.text for row in message if kind == "assistant" and row.text.strip()]
        if texts and (is_first or not message[0].calls_tool):
            is_first = False
            # A Stop hook may give the whole message, or only its last block.
            yield from dict.fromkeys(("\n".join(reversed(texts)), texts[0]))


@lru_cache(maxsize=256)
def _recent(path: str, _size: int) -> Recent:
    relevant = (row for row in latest_rows(path, _Row) if row.message or row.is_stop_by_hook or row.decided_call)
    rows = list(islice(relevant, RECENT_ROWS))
    results: dict[str, float] = {}
    decisions: dict[str, float] = {}
    ended, decided, pending = [], [], []
    for row in rows:
        if row.decided_call:
            decisions[row.decided_call] = row.timestamp.timestamp()
        for block in row.blocks:
            if block.type == "tool_result":
                results[block.tool_use_id] = row.timestamp.timestamp()
            elif block.type == "tool_use":
                call = call_of(block.name, block.input, block.id)
                if block.id in decisions:
                    decided.append((call, decisions.pop(block.id)))
                if block.id in results:
                    ended.append((call, results.pop(block.id)))
                else:
                    pending.append(OpenCall(call, block.name, block.input, row.cwd))
    return Recent(_end_of(rows[0]) if rows else None, tuple(ended), tuple(decided), tuple(pending))


def _end_of(row: _Row) -> TurnEnd | None:
    at = row.timestamp.timestamp()
    text = row.text
    if row.is_stop_by_hook:
        return TurnEnd(Outcome.BLOCKED, at, row.content)
    if row.type == "assistant":
        outcome = Outcome.FAILED if row.is_api_error_message else Outcome.REPLIED
        return None if row.calls_tool else TurnEnd(outcome, at, text)
    if text.startswith("[Request interrupted by user"):
        return TurnEnd(Outcome.INTERRUPTED, at, text)
    return TurnEnd(Outcome.CONTINUED, at, text) if text.startswith("Stop hook feedback:") else None
