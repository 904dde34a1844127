"""What Claude Code's own files show. No hook fires when a person says Yes in the terminal, nor, before 2.1.349, Esc.

Both files are internal to Claude Code, so anything odd in them shows nothing.
"""

import time
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from clippy.agents.claude.tools import call_of
from clippy.agents.transcripts import latest_rows
from clippy.model.events import Call, SeenAtRest, SeenNoDialog, SeenResult, Sender, Sighting

SETTLED_SECS = 0.2  # between two dialogs the status is "busy" for a moment


class _Status(msgspec.Struct, rename="camel"):
    session_id: str
    status: str
    status_updated_at: float | None = None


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


def sightings(sender: Sender) -> list[Sighting]:
    seen: list[Sighting] = []
    with suppress(OSError, ValueError, IndexError):
        seen += _from_status(sender)
    with suppress(OSError, ValueError):
        interrupted_at, results = _read_transcript(sender.transcript, Path(sender.transcript).stat().st_size)
        seen += [SeenResult(call, time.time() - at) for call, at in results]
        if interrupted_at:
            seen.append(SeenAtRest(time.time() - interrupted_at))
    return seen


def _from_status(sender: Sender) -> list[Sighting]:
    file = Path(sender.transcript).parents[2] / "sessions" / f"{sender.pid}.json"
    if not file.is_file():
        return []
    status = msgspec.json.decode(file.read_bytes(), type=_Status)
    seconds = time.time() - (status.status_updated_at / 1000 if status.status_updated_at else file.stat().st_mtime)
    if (
        status.session_id != sender.session_id
        or status.status not in ("busy", "idle", "shell")
        or seconds < SETTLED_SECS
    ):
        return []
    return [SeenNoDialog(seconds), *[SeenAtRest(seconds)] * (status.status == "idle")]


@lru_cache(maxsize=256)
def _read_transcript(path: str, _size: int) -> tuple[float | None, list[tuple[Call, float]]]:
    """When the last turn was interrupted, if it was, and when each of the latest batch of calls ended.

    The status stays "waiting" until the last of several dialogs is answered, and read-only tools fire no hook.
    """
    ended: dict[str, float] = {}
    results: list[tuple[Call, float]] = []
    for index, row in zip(range(40), latest_rows(path, _Row), strict=False):
        content = row.message.content
        for block in [_Block("text", content)] if isinstance(content, str) else content:
            if index == 0 and block.text.startswith("[Request interrupted by user"):
                return row.timestamp.timestamp(), []
            if block.type == "tool_result":
                ended[block.tool_use_id] = row.timestamp.timestamp()
            elif block.type == "tool_use" and block.id in ended:
                results.append((call_of(block.name, block.input, block.id), ended[block.id]))
    return None, results
