"""The history database. Each call opens it anew, so that any process may clear it or set it aside."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec.structs import astuple

from clippy.model import ClippyError
from clippy.model.history import Day, Ending, Stretch
from clippy.model.snapshot import State

T = TypeVar("T")
DAY_SECS = 24 * 60 * 60
LOCK_WAIT_SECS = 2
MIGRATIONS = (  # `user_version` counts those that have run
    (
        "CREATE TABLE requests (session_id, agent, project, kind, title, subject, outcome, via, device, at REAL)",
        "CREATE INDEX requests_by_time ON requests (at)",
        "CREATE TABLE stretches (session_id, state, began REAL, ended REAL)",
        "CREATE INDEX stretches_by_end ON stretches (ended, session_id)",
    ),
)


class Move(NamedTuple):
    session_id: str
    state: State | None  # None when it has gone
    at: float


class History:
    def __init__(self, path: Path, days: float, *, prunes: bool = True) -> None:
        self.path, self.days, self.prunes = path, days, prunes

    def add(self, rows: Iterable[Ending | Move]) -> None:
        def write(database: sqlite3.Connection) -> None:
            for row in rows:
                if isinstance(row, Ending):
                    database.execute("INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(row))
                    continue
                ending = "UPDATE stretches SET ended = max(began, ?) WHERE ended IS NULL AND session_id = ?"
                database.execute(ending, (row.at, row.session_id))
                if row.state:
                    database.execute("INSERT INTO stretches VALUES (?, ?, ?, NULL)", row)
            self._prune(database)

        self._use(write)

    def end_open_stretches(self) -> None:
        """After a crash, nothing is known past the last thing that was written."""

        def write(database: sqlite3.Connection) -> None:
            last = "SELECT max(max(began), coalesce(max(ended), 0)) FROM stretches"
            database.execute(f"UPDATE stretches SET ended = ({last}) WHERE ended IS NULL")
            self._prune(database)

        if self.path.exists():
            self._use(write)

    def endings(self, since: float = 0) -> list[Ending]:
        """Newest first."""
        query = "SELECT * FROM requests WHERE at >= ? ORDER BY at DESC, rowid DESC"
        return [Ending(*row) for row in self._read(query, max(since, self._oldest))]

    def day(self, now: float) -> Day:
        midnight = time.mktime((*time.localtime(now)[:3], 0, 0, 0, 0, 0, -1))
        query = "SELECT * FROM stretches WHERE ended IS NULL OR ended > ? ORDER BY rowid"
        stretches: dict[str, list[Stretch]] = {}
        waited = 0.0
        for session_id, state, began, ended in self._read(query, min(midnight, now - DAY_SECS)):
            stretch = Stretch(State(state), max(began, now - DAY_SECS), now if ended is None else ended)
            stretches.setdefault(session_id, []).append(stretch)
            waited += max(0, stretch.ended - max(began, midnight)) if stretch.state is State.WAITING else 0
        return Day(now, stretches, waited)

    def clear(self) -> None:
        def write(database: sqlite3.Connection) -> None:
            database.execute("DELETE FROM requests")
            database.execute("DELETE FROM stretches WHERE ended IS NOT NULL")
            database.execute("UPDATE stretches SET began = ?", (time.time(),))

        if self.path.exists():
            self._use(write)

    @property
    def _oldest(self) -> float:
        return time.time() - self.days * DAY_SECS

    def _prune(self, database: sqlite3.Connection) -> None:
        if self.prunes:
            database.execute("DELETE FROM requests WHERE at < ?", (self._oldest,))
            database.execute("DELETE FROM stretches WHERE ended < ?", (self._oldest,))

    def _read(self, query: str, since: float) -> list[sqlite3.Row]:
        return self._use(lambda database: database.execute(query, (since,)).fetchall()) if self.path.exists() else []

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                os.close(os.open(self.path, os.O_CREAT, 0o600))
            with closing(sqlite3.connect(self.path, LOCK_WAIT_SECS)) as database, database:
                database.execute("PRAGMA secure_delete = ON")
                self._migrate(database)
                return work(database)
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise Damaged(f"The history was damaged, and is set aside as {self._set_aside()}.") from error
            raise ClippyError(f"{self.path} cannot be used: {error}.") from error
        except OSError as error:
            raise ClippyError(f"{self.path} cannot be used: {error.strerror}.") from error

    def _migrate(self, database: sqlite3.Connection) -> None:
        if _version(database) < len(MIGRATIONS):
            with database:
                database.execute("BEGIN IMMEDIATE")
                for statements in MIGRATIONS[_version(database) :]:
                    for statement in statements:
                        database.execute(statement)
                database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        if _version(database) > len(MIGRATIONS):
            raise ClippyError(f"{self.path} was written by a newer Clippy, and is left as it is: upgrade.")

    def _set_aside(self) -> Path:
        aside = self.path.with_suffix(f".damaged-{time.time_ns()}")
        try:
            return self.path.rename(aside)
        except OSError as error:
            raise ClippyError(f"{self.path} is damaged, and cannot be moved: {error.strerror}.") from error


class Damaged(ClippyError):
    """The next call starts a new database."""


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
