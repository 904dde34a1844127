"""The SQLite index: how far each transcript has been read, the responses in it, and their sums by the hour.

It holds numbers, model names and paths, never a transcript's text, and all of it can be rebuilt.
"""

import os
import sqlite3
from collections.abc import Container, Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec

from clippy.agents.usage_reader import Response, TranscriptSummary
from clippy.model.usage import Tokens

VERSION = 3  # raise it when the tables change, or the way in which any row is counted
HOUR = 3600
SUMS = "sum(input), sum(output), sum(cache_read), sum(cache_creation)"
# The `agent` columns hold a source's name, which tells one profile of an agent from another.
RESPONSES = """
CREATE TABLE files (
    id INTEGER PRIMARY KEY, agent TEXT, path BLOB, stamp TEXT DEFAULT '', offset INT DEFAULT 0, searched INT DEFAULT 0,
    checksum INT DEFAULT 0, memo BLOB DEFAULT x'', unreadable INT DEFAULT 0, summary BLOB DEFAULT x''
);
CREATE TABLE responses (
    file INT, key TEXT, at REAL, model TEXT, input INT, output INT, cache_read INT, cache_creation INT,
    fingerprint TEXT, began REAL, origin TEXT, hour_writes INT, mode TEXT, searches INT, usd REAL
);
CREATE UNIQUE INDEX by_file ON responses (file, key);
CREATE INDEX by_fingerprint ON responses (fingerprint);
CREATE INDEX by_time ON responses (at);
-- Of a response's copies, the most complete one counts, and of those the first. `Response` says what a copy is.
CREATE VIEW counted AS SELECT agent, r.* FROM responses r CROSS JOIN files ON files.id = file WHERE NOT EXISTS (
    SELECT 1 FROM responses other
    WHERE other.fingerprint = r.fingerprint AND other.rowid != r.rowid
        AND (r.output, other.at, other.file, other.rowid) < (other.output, r.at, r.file, r.rowid)
        AND CASE WHEN other.file = r.file
            THEN other.at = r.at OR max(other.began, r.began) BETWEEN 1 AND min(other.at, r.at) -- ANY_TIME is left out
            ELSE max(other.began, r.began) <= min(other.at, r.at) OR (other.origin = r.origin AND r.origin != '')
        END
);
"""
# `cost_sums.py` fills these.
COSTS = """
CREATE TABLE costs (
    at INT, file INT, model TEXT, mode TEXT, prompt_size INT, input INT, output INT, cache_read INT, cache_creation INT,
    hour_writes INT, searches INT, usd REAL
);
CREATE INDEX costs_by_time ON costs (at);
CREATE TABLE stale_costs (hour INTEGER PRIMARY KEY);
CREATE TABLE cost_rule (tier TEXT);
"""
SCHEMA = f"""
BEGIN;
{COSTS}
{RESPONSES}
CREATE TABLE hours (hour INT, agent TEXT, model TEXT, input INT, output INT, cache_read INT, cache_creation INT);
CREATE INDEX by_hour ON hours (hour);
CREATE TABLE stale_hours (hour INTEGER PRIMARY KEY);
PRAGMA user_version = {VERSION};
COMMIT;
"""
# Versions 1 and 2 lack what a price depends on. Their sums last until the next scan, which reads every file again.
UPGRADE = f"""
BEGIN;
INSERT OR IGNORE INTO stale_hours SELECT hour FROM hours;
DROP VIEW counted;
DROP TABLE files;
DROP TABLE responses;
{COSTS}
{RESPONSES}
PRAGMA user_version = {VERSION};
COMMIT;
"""
MARK_HOURS = f"INSERT OR IGNORE INTO stale_hours SELECT CAST(at / {HOUR} AS INT) FROM responses WHERE "
MARK_STALE = MARK_HOURS + "fingerprint IN "


class ReadPosition(NamedTuple):
    id: int
    stamp: str = ""  # the file's identity, size and times when it was last read to its end
    offset: int = 0
    searched: int = 0
    checksum: int = 0
    memo: bytes = b""
    unreadable: int = 0
    summary: bytes = b""  # a `TranscriptSummary`


class Index:
    """For one process at a time. Raises sqlite3.DatabaseError if the file is damaged or of a newer version."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version == 0:
            db.executescript(SCHEMA)
        elif version in (1, 2):
            db.executescript(UPGRADE)
        elif version != VERSION:
            raise sqlite3.DatabaseError(f"it has version {version}")

    @staticmethod
    def discard(path: Path) -> None:
        for ending in ("-wal", "-shm", ""):
            path.with_name(path.name + ending).unlink(missing_ok=True)

    def stamps(self, agent: str) -> dict[bytes, tuple[int, str]]:
        rows = self.db.execute("SELECT path, id, stamp FROM files WHERE agent = ?", [agent])
        return {path: (file, stamp) for path, file, stamp in rows}

    def read_position(self, file: int) -> ReadPosition:
        return ReadPosition(
            *self.db.execute(f"SELECT {', '.join(ReadPosition._fields)} FROM files WHERE id = ?", [file]).fetchone()
        )

    def add_file(self, agent: str, path: bytes) -> int:
        return self.db.execute("INSERT INTO files (agent, path) VALUES (?, ?)", [agent, path]).lastrowid or 0

    def empty_file(self, file: int) -> None:
        self.db.execute(MARK_STALE + "(SELECT fingerprint FROM responses WHERE file = ?)", [file])
        self.db.execute("DELETE FROM responses WHERE file = ?", [file])

    def drop_file(self, file: int) -> None:
        self.empty_file(file)
        self.db.execute("DELETE FROM files WHERE id = ?", [file])

    def keep_sources(self, names: Container[str]) -> None:
        """Drops the files of every other source, whose copies would hide the responses that are still wanted."""
        for (name,) in self.db.execute("SELECT DISTINCT agent FROM files").fetchall():
            if name not in names:
                for file, _ in self.stamps(name).values():
                    self.drop_file(file)

    def record(self, position: ReadPosition, responses: dict[str, Response]) -> None:
        if responses:
            # A row may take the place of one that was counted in another hour: its own earlier row, or a copy.
            if self.db.execute("SELECT 1 FROM responses WHERE file = ?", [position.id]).fetchone():
                replaced = f"(SELECT fingerprint FROM responses WHERE file = {position.id} AND key = ?)"
                self.db.executemany(MARK_STALE + replaced, ([key] for key in responses))
            (last_row,) = self.db.execute("SELECT coalesce(max(rowid), 0) FROM responses").fetchone()
            self.db.executemany(
                f"REPLACE INTO responses VALUES ({position.id}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                responses.values(),
            )
            if self.db.execute("SELECT 1 FROM hours").fetchone():
                self.db.execute(MARK_STALE + "(SELECT fingerprint FROM responses WHERE rowid > ?)", [last_row])
            else:  # nothing has been summed yet, so the hours of any copies are still marked
                self.db.execute(MARK_HOURS + "rowid > ?", [last_row])
        self.db.execute(
            f"UPDATE files SET ({', '.join(position._fields[1:])}) = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
            [*position[1:], position.id],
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
            self.db.execute("INSERT OR IGNORE INTO stale_costs SELECT hour FROM stale_hours")
            self.db.execute("DELETE FROM stale_hours")
        self.commit()

    def totals(self, agent: str, since: float, now: float) -> dict[str, Tokens]:
        """Return the totals as of the last `sum_up`, most used first.

        Rows from a clock that runs up to an hour fast are included.
        """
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

    def hourly(self, agent: str, families: Iterable[str], hours: int, now: float) -> dict[str, tuple[int, ...]]:
        """Return the tokens of each clock hour up to this one: by family, and under "" for all models."""
        first = int(now / HOUR) - hours + 1
        rows = self.db.execute(
            """SELECT hour - :first, lower(model), input + output + cache_read + cache_creation FROM hours
            WHERE agent = :agent AND hour >= :first AND hour < :first + :hours""",
            {"agent": agent, "first": first, "hours": hours},
        )
        sums = {family: [0] * hours for family in ("", *families)}
        for hour, model, tokens in rows:
            for family, series in sums.items():
                if family.lower() in model:
                    series[hour] += tokens
        return {family: tuple(series) for family, series in sums.items()}

    def summaries(self) -> dict[int, TranscriptSummary]:
        decode = msgspec.json.Decoder(TranscriptSummary).decode
        found = {}
        for file, path, stored in self.db.execute("SELECT id, path, summary FROM files"):
            summary = found[file] = decode(stored or b"{}")
            if not summary.session:
                summary.session = path.decode(errors="replace").rpartition(os.sep)[2].partition(".")[0]
        return found

    def unreadable_rows(self) -> int:
        return int(self.db.execute("SELECT total(unreadable) FROM files").fetchone()[0])
