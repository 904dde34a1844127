"""The SQLite file: how far each transcript has been read, the responses in it, and their sums by the hour.

It holds figures, model names and paths, never a transcript's words, and all of it can be made again.
"""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from clippy.agents.meters import Spent
from clippy.model.usage import Tokens

VERSION = 1  # raise it when the tables change, or the way in which any row is counted
HOUR = 3600
SUMS = "sum(input), sum(output), sum(cache_read), sum(cache_creation)"
SCHEMA = f"""
BEGIN;
CREATE TABLE files (
    id INTEGER PRIMARY KEY, agent TEXT, path BLOB, stamp TEXT DEFAULT '', offset INT DEFAULT 0, searched INT DEFAULT 0,
    checksum INT DEFAULT 0, memo BLOB DEFAULT x'', unreadable INT DEFAULT 0
);
CREATE TABLE responses (
    file INT, key TEXT, at REAL, model TEXT, input INT, output INT, cache_read INT, cache_creation INT
);
CREATE UNIQUE INDEX by_key ON responses (key, file);
CREATE INDEX by_file ON responses (file);
CREATE INDEX by_time ON responses (at);
-- Of a response's copies, the most complete one counts, and of those the first.
CREATE VIEW counted AS SELECT agent, r.* FROM responses r CROSS JOIN files ON files.id = file WHERE NOT EXISTS (
    SELECT 1 FROM responses other
    WHERE other.key = r.key AND other.file != r.file
        AND (r.output, other.at, other.file) < (other.output, r.at, r.file)
);
CREATE TABLE hours (hour INT, agent TEXT, model TEXT, input INT, output INT, cache_read INT, cache_creation INT);
CREATE INDEX by_hour ON hours (hour);
CREATE TABLE stale_hours (hour INTEGER PRIMARY KEY);
PRAGMA user_version = {VERSION};
COMMIT;
"""
MARK_STALE = f"INSERT OR IGNORE INTO stale_hours SELECT CAST(at / {HOUR} AS INT) FROM responses WHERE key IN "


class Bookmark(NamedTuple):
    id: int
    stamp: str = ""  # the file's identity, size and times when it was last read to its end
    offset: int = 0
    searched: int = 0
    checksum: int = 0
    memo: bytes = b""
    unreadable: int = 0


class Index:
    """For one process at a time. Raises sqlite3.DatabaseError if the file is damaged or of another version."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version == 0:
            db.executescript(SCHEMA)
        elif version != VERSION:
            raise sqlite3.DatabaseError(f"it has version {version}")

    @staticmethod
    def discard(path: Path) -> None:
        for ending in ("-wal", "-shm", ""):
            path.with_name(path.name + ending).unlink(missing_ok=True)

    def stamps(self, agent: str) -> dict[bytes, tuple[int, str]]:
        rows = self.db.execute("SELECT path, id, stamp FROM files WHERE agent = ?", [agent])
        return {path: (file, stamp) for path, file, stamp in rows}

    def bookmark(self, file: int) -> Bookmark:
        return Bookmark(
            *self.db.execute(f"SELECT {', '.join(Bookmark._fields)} FROM files WHERE id = ?", [file]).fetchone()
        )

    def add_file(self, agent: str, path: bytes) -> int:
        return self.db.execute("INSERT INTO files (agent, path) VALUES (?, ?)", [agent, path]).lastrowid or 0

    def empty_file(self, file: int) -> None:
        self.db.execute(MARK_STALE + "(SELECT key FROM responses WHERE file = ?)", [file])
        self.db.execute("DELETE FROM responses WHERE file = ?", [file])

    def drop_file(self, file: int) -> None:
        self.empty_file(file)
        self.db.execute("DELETE FROM files WHERE id = ?", [file])

    def record(self, mark: Bookmark, responses: dict[str, Spent]) -> None:
        """Takes at most 900 responses, which any SQLite allows as parameters."""
        if responses:
            # Any of these may take the place of a copy that was counted in another hour.
            self.db.execute(MARK_STALE + f"({','.join('?' * len(responses))})", list(responses))
            hours = {(int(spent[1] / HOUR),) for spent in responses.values()}
            self.db.executemany("INSERT OR IGNORE INTO stale_hours VALUES (?)", hours)
            self.db.executemany(f"REPLACE INTO responses VALUES ({mark.id}, ?, ?, ?, ?, ?, ?, ?)", responses.values())
        self.db.execute(
            f"UPDATE files SET ({', '.join(mark._fields[1:])}) = (?, ?, ?, ?, ?, ?) WHERE id = ?", [*mark[1:], mark.id]
        )

    def commit(self) -> None:
        self.db.commit()

    def sum_up(self) -> None:
        if self.db.execute("SELECT 1 FROM stale_hours").fetchone():
            self.db.execute("DELETE FROM hours WHERE hour IN stale_hours")
            self.db.execute(f"""
                INSERT INTO hours SELECT hour, agent, model, {SUMS}
                FROM stale_hours CROSS JOIN counted ON at >= hour * {HOUR} AND at < (hour + 1) * {HOUR}
                GROUP BY hour, agent, model""")
            self.db.execute("DELETE FROM stale_hours")
        self.commit()

    def totals(self, agent: str, since: float, now: float) -> dict[str, Tokens]:
        """As of the last `sum_up`, most used first. Rows from a clock that runs up to an hour fast are included."""
        columns = "model, input, output, cache_read, cache_creation"
        rows: Iterable[tuple[str, int, int, int, int]] = self.db.execute(
            f"""SELECT model, {SUMS} FROM (
                SELECT {columns} FROM hours WHERE agent = :agent AND hour BETWEEN :first AND :last
                UNION ALL SELECT {columns} FROM counted WHERE agent = :agent AND at >= :since AND at < :first * {HOUR}
            ) GROUP BY model""",
            {"agent": agent, "since": since, "first": int(since / HOUR) + 1, "last": int(now / HOUR) + 1},
        )
        by_model = [(row[0], Tokens(*row[1:])) for row in rows if any(row[1:])]
        return dict(sorted(by_model, key=lambda pair: -pair[1].total))

    def unreadable_rows(self) -> int:
        return int(self.db.execute("SELECT total(unreadable) FROM files").fetchone()[0])
