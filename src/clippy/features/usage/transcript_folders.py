"""Stores the transcript folders that hooks have reported, by agent.

An agent may run with another config folder than the one in which Clippy installed its hooks.
"""

from contextlib import suppress

import msgspec

from clippy.store.files import read_json, write_atomically
from clippy.store.paths import Paths

VERSION = 1
MAX_PLACES = 1000


class _Stored(msgspec.Struct):
    version: int
    places: dict[str, list[str]]


def load_places(paths: Paths) -> dict[str, list[str]]:
    with suppress(OSError, ValueError, RecursionError):  # the next hooks report them again
        stored = read_json(paths.usage_places, _Stored)
        if stored.version == VERSION:
            return stored.places
    return {}


def remember_places(paths: Paths, agent: str, places: list[str]) -> None:
    stored = load_places(paths)
    known = stored.get(agent, [])
    if new := [place for place in places if place not in known]:
        stored[agent] = (known + new)[-MAX_PLACES:]
        write_atomically(paths.usage_places, msgspec.json.encode(_Stored(VERSION, stored)))
