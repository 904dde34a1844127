"""Keeps a small file for each live session, so that a new daemon can list them again. It holds no prompt or reply."""

import hashlib
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
import psutil
from msgspec.structs import replace

from clippy.agents.registry import AGENTS
from clippy.core.ended import SavedEnding
from clippy.core.records import SavedSession
from clippy.model import Frozen
from clippy.store.files import read_json

CLOCK_SLACK_SECS = 2  # a process's start time is only as exact as the boot time


class _Saved(Frozen, frozen=True):
    version: Literal[1]
    at: float
    session: SavedSession = msgspec.field(name="trace")


class SessionStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.endings: list[SavedEnding] = []  # found by `load`: the sessions that ended while Clippy was not running

    def update(self, changed_sessions: Mapping[str, SavedSession | None]) -> None:
        for session_id, session in changed_sessions.items():
            file = self.folder / hashlib.sha256(session_id.encode()).hexdigest()[:32]
            with suppress(OSError):  # a session is listed at its next hook anyway
                if session is None:
                    file.unlink(missing_ok=True)
                else:
                    self.folder.mkdir(mode=0o700, exist_ok=True)
                    # A full disk must not empty the old file. `write_atomically` would wait for the disk each time.
                    new = self.folder.with_suffix(".new")
                    new.write_bytes(msgspec.json.encode(_Saved(1, time.time(), session)))
                    new.replace(file)

    def load(self) -> list[tuple[SavedSession, float]]:
        """Return each session with the seconds since it last changed, oldest first.

        A session whose process has ended is included only if it was saved as ended, or has an unread reply.
        """
        found = []
        for file in self.folder.glob("*"):
            with suppress(OSError):
                saved = _read(file)
                if saved and (session := _restorable(saved)):
                    found.append((session, max(0, time.time() - saved.at)))
                    continue
                file.unlink()
                if saved:
                    old = saved.session
                    self.endings.append(SavedEnding(old.sender, old.name, saved.at, "", old.slot, old.character_offset))
        return sorted(found, key=lambda each: -each[1])


def _read(file: Path) -> _Saved | None:
    try:
        saved = read_json(file, _Saved)
    except (ValueError, RecursionError) as error:
        logging.getLogger("clippy").warning(
            "%s cannot be read (%s): its session is listed at its next hook.", file, error
        )
        return None
    return saved if saved.session.sender.agent in AGENTS or saved.session.sender.driven else None


def _restorable(saved: _Saved) -> SavedSession | None:
    if saved.session.ended or _still_runs(saved):
        return saved.session
    return replace(saved.session, ended=True) if saved.session.unread else None


def _still_runs(saved: _Saved) -> bool:
    with suppress(ValueError, OverflowError, psutil.Error):
        pid = saved.session.sender.pid
        # A process that began after the file was written is another one, which reuses the pid.
        began = psutil.Process(pid).create_time() if pid else psutil.boot_time()
        return began <= saved.at + CLOCK_SLACK_SECS
    return False
