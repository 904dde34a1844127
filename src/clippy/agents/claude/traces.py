"""What Claude Code's own files show. No hook fires when a person says Yes in the terminal, nor, before 2.1.349, Esc.

Both files are internal to Claude Code, so anything odd in them shows nothing.
"""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import psutil

from clippy.agents.claude.tools import call_of
from clippy.agents.transcripts import latest_rows
from clippy.model.events import Call, SeenAtRest, SeenAtWork, SeenNoDialog, SeenPastDialog, Sender, Sighting

SETTLED_SECS = 0.2  # between two dialogs the status is "busy" for a moment


class Status(msgspec.Struct, rename="camel"):
    session_id: str
    status: str
    status_updated_at: float | None = None
    messaging_socket_path: str | None = None
    parked_job_id: str | None = None


class _Block(msgspec.Struct):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Block]


class _Row(msgspec.Struct):
    message: _Message
    timestamp: datetime


class _Transcript(NamedTuple):
    interrupted_at: float | None = None
    ended: tuple[tuple[Call, float], ...] = ()
    pending: tuple[tuple[Call, str], ...] = ()  # commands with no result yet


def sightings(sender: Sender, dialogs: int = 0) -> list[Sighting]:
    seen = _from_status(sender)
    with suppress(OSError, ValueError):
        transcript = _read_transcript(sender.transcript, Path(sender.transcript).stat().st_size)
        # The status stays "waiting" until the last of several dialogs is answered.
        seen += [SeenPastDialog(call, time.time() - at) for call, at in transcript.ended]
        if dialogs > 1 and sender.pid and transcript.pending:
            seen += _running(sender.pid, transcript.pending)
        if transcript.interrupted_at:
            seen.append(SeenAtRest(time.time() - transcript.interrupted_at))
    return seen


def _running(pid: int, pending: tuple[tuple[Call, str], ...]) -> Iterator[Sighting]:
    """A command runs in a child shell, as a quoted argument of `eval`."""

    def unquoted(text: str) -> str:
        return re.sub(r"""['"\\]""", "", text)

    with suppress(psutil.Error):
        for child in psutil.Process(pid).children():
            line, age = unquoted(" ".join(child.cmdline())), time.time() - child.create_time()
            # A start time can read up to a second early.
            yield from (
                SeenPastDialog(call, max(0, age - 1)) for call, text in pending if f"eval {unquoted(text)} " in line
            )


def read_status(sender: Sender) -> Status | None:
    with suppress(OSError, ValueError, IndexError):
        file = Path(sender.transcript).parents[2] / "sessions" / f"{sender.pid}.json"
        if (
            file.is_file()
            and (status := msgspec.json.decode(file.read_bytes(), type=Status)).session_id == sender.session_id
        ):
            status.status_updated_at = status.status_updated_at or 1000 * file.stat().st_mtime
            return status
    return None


def _from_status(sender: Sender) -> list[Sighting]:
    status = read_status(sender)
    if not status or not status.status_updated_at or status.status not in ("busy", "idle", "shell"):
        return []
    if (seconds := time.time() - status.status_updated_at / 1000) < SETTLED_SECS:
        return []
    activity: dict[str, list[Sighting]] = {"idle": [SeenAtRest(seconds)], "busy": [SeenAtWork(seconds)]}
    return [SeenNoDialog(seconds), *activity.get(status.status, ())]


@lru_cache(maxsize=256)
def _read_transcript(path: str, _size: int) -> _Transcript:
    results: dict[str, float] = {}
    ended, pending = [], []
    for index, row in enumerate(islice(latest_rows(path, _Row), 40)):
        content = row.message.content
        for block in [_Block("text", content)] if isinstance(content, str) else content:
            match block:
                case _Block(text=text) if index == 0 and text.startswith("[Request interrupted by user"):
                    return _Transcript(interrupted_at=row.timestamp.timestamp())
                case _Block(type="tool_result"):
                    results[block.tool_use_id] = row.timestamp.timestamp()
                case _Block(type="tool_use") if block.id in results:
                    ended.append((call_of(block.name, block.input, block.id), results[block.id]))
                case _Block(type="tool_use", name="Bash", input={"command": str(command)}):
                    pending.append((call_of(block.name, block.input, block.id), command))
    return _Transcript(None, tuple(ended), tuple(pending))
