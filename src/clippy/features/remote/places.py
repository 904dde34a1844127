"""Where each remote session is on its own machine. These pids and paths are only ever used there."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from clippy.model import Frozen
from clippy.store.files import read_json

# `remote-hook.sh` sends: pid.hook's pid, whether events were missed, $TMUX_PANE, $TMUX
_HEADER = re.compile(r"((\d{1,9})\.\d{1,10}),([01]),(?:(%\d{1,9}),(/.{1,200}),\d+,\d+$)?")


class HookOrigin(NamedTuple):
    call_id: str = ""
    pid: int = 0
    is_behind: bool = False  # the host has missed events, which came before this one
    pane: str = ""
    tmux_socket: str = ""


def hook_origin(headers: Mapping[str, str]) -> HookOrigin:
    header = headers.get("X-Clippy-Remote", "")
    if not (found := _HEADER.match(header)):
        return HookOrigin()
    pane, tmux_socket = (found[4] or "", found[5] or "") if header.isprintable() else ("", "")
    return HookOrigin(found[1], int(found[2]), found[3] == "1", pane, tmux_socket)


class RemotePlace(Frozen, frozen=True):
    transcript: str = ""
    pid: int = 0
    is_pid_lasting: bool = False  # two hooks have named it, so it is not a wrapper that ends with its hook
    pane: str = ""
    tmux_socket: str = ""


class _Saved(Frozen, frozen=True):
    version: Literal[1]
    sessions: dict[str, RemotePlace]


def load_places(file: Path) -> dict[str, RemotePlace]:
    with suppress(OSError, ValueError, RecursionError):  # the session's next hook says it all again
        return read_json(file, _Saved).sessions
    return {}


def save_places(file: Path, places: dict[str, RemotePlace]) -> None:
    with suppress(OSError, ValueError):
        file.write_bytes(msgspec.json.encode(_Saved(1, places)))
