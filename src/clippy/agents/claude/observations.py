"""What Claude Code's own files show: an answer in the terminal, another hook's decision, or a hook that was missed.

The files are internal to Claude Code, so unexpected content is ignored. Two processes can share a transcript,
so what it says about a turn counts only if the process's own status agrees.
"""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from clippy.agents.claude.notices import notice_about
from clippy.agents.claude.status import Status, read_status
from clippy.agents.claude.transcript import OpenCall, Outcome, TurnEnd, recent
from clippy.agents.jsonl_ends import newest_files
from clippy.model.events import (
    Observation,
    SeenCallProgress,
    SeenDialog,
    SeenFailure,
    SeenFinished,
    SeenIdle,
    SeenNoDialog,
    SeenWorking,
    SessionInfo,
)

SETTLED_SECS = 0.2  # between two dialogs the status is "busy" for a moment
HOOK_LAG_SECS = 2  # another tool's hook can block a prompt or answer a request before ours has reported it
MAX_SUBAGENTS = 32


def observations(sender: SessionInfo, dialogs: int = 0) -> list[Observation]:
    status = read_status(sender)
    transcript = recent(sender.transcript)
    now = time.time()
    is_busy = status is not None and status.status == "busy"
    # The status stays "waiting" until the last of several dialogs is answered.
    seen: list[Observation] = [SeenCallProgress(call, now - at) for call, at in transcript.ended]
    if is_busy:
        seen += [SeenCallProgress(call, max(0, now - at - HOOK_LAG_SECS)) for call, at in transcript.decided]
    if sender.pid and transcript.pending and (dialogs > 1 or (dialogs and is_busy)):
        seen += _running(sender.pid, transcript.pending)
    if status is None:
        if transcript.end and transcript.end.outcome is Outcome.INTERRUPTED:
            seen.append(SeenIdle(now - transcript.end.at))
    elif (seconds := now - (status.status_updated_at or 0) / 1000) >= SETTLED_SECS:
        if status.is_asking:
            seen.append(_dialog(sender, status, transcript.pending, seconds))
        elif status.is_idle:
            seen += [SeenNoDialog(seconds), *_turn_end(status, transcript.end, now), SeenIdle(seconds)]
        elif is_busy:
            # A request that came just after the status changed, and still has no dialog, was answered by another hook.
            no_dialog_secs = seconds - HOOK_LAG_SECS if seconds >= 2 * HOOK_LAG_SECS else seconds
            seen += [SeenNoDialog(no_dialog_secs), SeenWorking(seconds)]
            if transcript.end and transcript.end.outcome is Outcome.CONTINUED:
                seen.append(SeenWorking(now - transcript.end.at))
    return seen


def _turn_end(status: Status, end: TurnEnd | None, now: float) -> Iterator[Observation]:
    began = (status.prompted_at or 0) / 1000
    idle_at = (status.status_updated_at or 0) / 1000
    if end and began <= end.at <= idle_at + SETTLED_SECS:
        if end.outcome is Outcome.REPLIED:
            yield SeenFinished(end.text, now - idle_at, began_secs=now - began)
        elif end.outcome is Outcome.FAILED:
            yield SeenFailure(end.text, now - idle_at)
        elif end.outcome is Outcome.BLOCKED:
            yield SeenFailure(end.text, max(0, now - idle_at - HOOK_LAG_SECS), can_retry=False)


def _dialog(sender: SessionInfo, status: Status, pending: Sequence[OpenCall], seconds: float) -> SeenDialog:
    """The files do not say which open call the dialog is about, so this lists every candidate."""
    calls = list(reversed(pending))
    with suppress(OSError, ValueError):
        files = (Path(sender.transcript).with_suffix("") / "subagents").rglob("agent-*.jsonl")
        for file, written_at in newest_files(files, MAX_SUBAGENTS):
            if written_at >= (status.started_at or 0) / 1000:
                calls += reversed(recent(str(file)).pending)
    running = {each.call for each in _running(sender.pid, calls)} if sender.pid and calls else set()
    calls = [each for each in calls if each.call not in running]
    calls = [each for each in calls if each.tool not in ("Agent", "Task")] or calls  # open while its subagent works
    notice = notice_about(calls, sender.folder)
    call = calls[0].call if len(calls) == 1 else None
    return SeenDialog(notice.title, notice.detail or status.waiting_for or "", seconds, call, notice.risks)


def _command_of(call: OpenCall) -> str:
    match call.tool, call.arguments:
        case "Bash" | "Monitor", {"command": str(command)}:
            return command
    return ""


def _running(pid: int, pending: Sequence[OpenCall]) -> Iterator[SeenCallProgress]:
    """Finds the pending commands that have started. Each runs in a child shell, as a quoted argument of `eval`."""

    def unquoted(text: str) -> str:
        return re.sub(r"""['"\\]""", "", text)

    commands = [(each.call, unquoted(command)) for each in pending if (command := _command_of(each))]
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children() if commands else ():
            line = unquoted(" ".join(child.cmdline()))
            age = time.time() - child.create_time()
            # A start time can read up to a second early.
            yield from (SeenCallProgress(call, max(0, age - 1)) for call, text in commands if f"eval {text} " in line)
