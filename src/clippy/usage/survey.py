"""One refresh of the index, and the figures that follow. It blocks, and waits for any other process's refresh."""

import fcntl
import os
import sqlite3
import time
import zlib
from collections.abc import Callable
from contextlib import closing

from clippy.agents.registry import AGENTS
from clippy.model import ClippyError
from clippy.model.usage import Spend, Usage
from clippy.store.paths import Paths
from clippy.usage.index import HOUR, Index
from clippy.usage.places import heard_places
from clippy.usage.scan import Source, scan

FIVE_HOURS, WEEK = 5 * HOUR, 7 * 24 * HOUR
KEPT_SECS = WEEK + 24 * HOUR
COMMIT_SECS = 2


def survey(paths: Paths, on_progress: Callable[[float], None] = lambda _: None, now: float | None = None) -> Usage:
    heard, sources, folders = heard_places(paths), [], []
    for agent in AGENTS.values():
        if meter := agent.meter(paths):
            own = [str(folder) for folder in meter.folders()]
            sources.append(Source(agent.name, meter, [*heard.get(agent.name, []), *own]))
            folders += own
    # A shell and the daemon may name different folders, and must not undo each other's work.
    path = paths.usage / f"index-{zlib.crc32(os.fsencode(':'.join(folders))):08x}.sqlite"

    def refresh() -> Usage:
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path)) as db:
            index, committed = Index(db), time.monotonic()
            for share in scan(index, sources, (now or time.time()) - KEPT_SECS):
                on_progress(share)
                if time.monotonic() > committed + COMMIT_SECS:  # so that an interrupted scan goes on from here
                    index.commit()
                    committed = time.monotonic()
            index.sum_up()
            at = now or time.time()
            return Usage(at, tuple(_spend(paths, index, each.agent, at) for each in sources), index.unreadable_rows())

    paths.usage.mkdir(mode=0o700, parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            return refresh()
        except (sqlite3.DatabaseError, ValueError, TypeError):  # damage can also show as a value of the wrong kind
            Index.discard(path)
        try:
            return refresh()
        except sqlite3.DatabaseError as error:
            raise ClippyError(f"The usage index cannot be written ({error}): make room in {paths.usage}.") from error


def _spend(paths: Paths, index: Index, name: str, now: float) -> Spend:
    agent = AGENTS[name]
    five_hours, week = (index.totals(name, now - span, now) for span in (FIVE_HOURS, WEEK))
    return Spend(name, agent.label, five_hours, week, agent.allowances(paths), agent.families)
