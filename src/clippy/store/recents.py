"""The folders in which Clippy has started agents, latest first."""

from contextlib import suppress
from typing import Literal

import msgspec

from clippy.model import Frozen
from clippy.model.launches import RecentFolder
from clippy.store.files import read_json, write_atomically
from clippy.store.paths import Paths

MAX_RECENTS = 30


class _File(Frozen, frozen=True):
    version: Literal[1]
    recents: list[RecentFolder]


def load_recents(paths: Paths) -> list[RecentFolder]:
    with suppress(OSError, ValueError, RecursionError):  # they are only suggestions
        return read_json(paths.recents, _File).recents
    return []


def remember_recent(paths: Paths, recent: RecentFolder) -> None:
    recents = list(dict.fromkeys([recent, *load_recents(paths)]))[:MAX_RECENTS]
    with suppress(OSError):
        write_atomically(paths.recents, msgspec.json.encode(_File(1, recents)))
