"""Reads `sessions/<pid>.json`, where each Claude Code process says what it is doing. Unexpected content is ignored."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from clippy.agents.pids import is_running, pid_from_namespace
from clippy.model.events import SessionInfo
from clippy.store.files import read_json

SECOND_PROCESS = "~"  # a second process on the same conversation gets the session id `<conversation>~<pid>`


class Status(msgspec.Struct, rename="camel"):
    """Times are in milliseconds."""

    session_id: str
    status: str
    status_updated_at: float | None = None
    messaging_socket_path: str | None = None
    parked_job_id: str | None = None
    waiting_for: str | None = None
    prompted_at: float | None = None
    started_at: float | None = None
    cwd: str | None = None
    pid_domain: str | None = None
    name: str | None = None
    name_source: str | None = None

    @property
    def title(self) -> str:
        """One that the user gave with /rename, or that a model wrote."""
        return (self.name or "") if self.name_source in ("user", "auto") else ""

    @property
    def is_idle(self) -> bool:
        return self.status in ("idle", "shell")  # "shell" is idle with a command in the background

    @property
    def is_asking(self) -> bool:
        return self.status == "waiting" and self.waiting_for != "dialog open"  # one that the user opened, like /model


def conversation_id(sender: SessionInfo) -> str:
    return sender.session_id.partition(SECOND_PROCESS)[0]


def status_path(sender: SessionInfo) -> str:
    """The transcript is `<profile>/projects/<project>/<id>.jsonl`. Empty if the path cannot be known."""
    profile, *rest = sender.transcript.rsplit("/", 3)
    return f"{profile}/sessions/{sender.inner_pid or sender.pid}.json" if len(rest) == 3 and sender.pid else ""


def read_status(sender: SessionInfo) -> Status | None:
    status = _decode(Path(status_path(sender)))
    return status if status and status.session_id == conversation_id(sender) else None


def asking_processes(profile: Path) -> list[tuple[Status, int, int]]:
    """The processes that wait for an answer: each one's status, its pid here, and its pid in its own namespace.

    A killed process leaves its file behind, so each pid is checked.
    """
    found = []
    for file in sorted(profile.glob("sessions/*.json")):
        if file.stem.isdecimal() and (status := _decode(file)) and status.is_asking:
            namespace = re.search(r"pid:\[\d+\]", status.pid_domain or "")
            pid = pid_from_namespace(namespace[0], int(file.stem)) if namespace else int(file.stem)
            if pid and is_running(pid, since=(status.status_updated_at or 0) / 1000):
                found.append((status, pid, int(file.stem)))
    return found


def _decode(file: Path) -> Status | None:
    with suppress(OSError, ValueError, RecursionError):
        if file.is_file():
            status = read_json(file, Status)
            status.status_updated_at = status.status_updated_at or 1000 * file.stat().st_mtime
            return status
    return None
