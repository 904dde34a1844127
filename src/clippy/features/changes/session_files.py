"""What is kept of one session's turns, and its folder on disk. This blocks."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from clippy.daemon.log import log
from clippy.features.changes.store import Checkout, Tree
from clippy.model.changes import FileEdit
from clippy.store.files import read_json
from clippy.store.paths import Paths


class TurnRecord(msgspec.Struct):
    id: int
    baseline: Tree | None = None
    end: Tree | None = None
    is_open: bool = True
    late: bool = False
    problem: str = ""  # why a tree is missing
    shared_with: list[str] = []
    edits: list[FileEdit] = []  # kept only if there is no baseline


class SessionTurns(msgspec.Struct):
    version: Literal[1]
    session_id: str
    folder: str
    checkout: Checkout | None = None
    turns: list[TurnRecord] = []  # the first, and the latest ones
    shared_with: list[str] = []


def session_folder(paths: Paths, session_id: str) -> Path:
    return paths.baselines / hashlib.sha256(session_id.encode()).hexdigest()[:32]


def make_folder(folder: Path) -> None:
    """Raises if the user has deleted Clippy's folder, which must not come back."""
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)


def save(folder: Path, content: bytes) -> None:
    with suppress(OSError):  # they are still in memory until Clippy quits
        make_folder(folder)
        (draft := folder / "turns.new").write_bytes(content)
        draft.replace(folder / "turns.json")


def delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def load_all(paths: Paths, session_ids: set[str]) -> list[SessionTurns]:
    """Returns the turns of these sessions, and deletes every other folder."""
    wanted, found = {session_folder(paths, each) for each in session_ids}, []
    for folder in paths.baselines.glob("*"):
        if folder in wanted:
            try:
                found.append(read_json(folder / "turns.json", SessionTurns))
                continue
            except (OSError, ValueError, RecursionError) as error:
                log.warning("The turns in %s cannot be read, so its earlier changes are not shown: %s", folder, error)
        delete(folder)
    return found
