"""A launch, and the files that let it outlive the daemon."""

import shutil
import socket
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import msgspec

from clippy.model import ClippyError, Frozen
from clippy.store.files import is_free, read_json, write_atomically
from clippy.store.paths import Paths

T = TypeVar("T")


class LaunchWorktree(Frozen, frozen=True):
    name: str  # also its branch
    folder: str
    main_folder: str  # the repository's main checkout
    base: str  # the full name of the branch that it began from, if any
    base_commit: str


class LaunchSpec(Frozen, frozen=True):
    version: Literal[1]
    agent: str
    folder: str
    host: str = ""
    prompt: str = ""  # cleared once the agent has received it
    worktree: LaunchWorktree | None = None
    asked_folder: str = ""  # set if `folder` is in that worktree


class ConnectionPhase(StrEnum):
    CONNECTING = "connecting"
    UP = "up"
    DOWN = "down"  # it was up before, and is being tried again
    ENDED = "ended"


class ConnectionState(Frozen, frozen=True):
    version: Literal[1] = 1
    phase: ConnectionPhase = ConnectionPhase.CONNECTING
    connections: int = 0
    folder: str = ""  # as the other machine resolved it
    home: str = ""
    resumed: bool = False
    problem: str = ""
    runtime_dir: str = ""  # on the other machine
    tmux: str = ""  # its path there, if the agent runs in it and so outlives a connection
    reattached: bool = False  # the same agent was still there


class ResumeInfo(Frozen, frozen=True):
    version: Literal[1] = 1
    id: str = ""


class Launch(NamedTuple):
    paths: Paths
    id: str

    @property
    def folder(self) -> Path:
        return self.paths.launches / self.id

    def socket(self, kind: Literal["tmux", "ssh", "hook"]) -> Path:
        """This path is no longer than the control socket's, which is known to be within the system's limit."""
        return self.paths.run / f"{self.id}.{kind}"

    def spec(self) -> LaunchSpec:
        if (spec := self._read("plan", LaunchSpec)) is None:
            raise ClippyError(f"{self.folder} is damaged, or from another version of Clippy.")
        return spec

    def connection_state(self) -> ConnectionState:
        return self._read("link", ConnectionState) or ConnectionState()

    def conversation(self) -> str:
        """Return the id of the conversation that the agent could resume, if any."""
        return (self._read("conversation", ResumeInfo) or ResumeInfo()).id

    def write(self, name: Literal["plan", "link", "conversation"], value: object) -> None:
        write_atomically(self.folder / f"{name}.json", msgspec.json.encode(value))

    def is_running(self) -> bool:
        """This tests the tmux server's socket, since a pid can be reused."""
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            try:
                probe.connect(str(self.socket("tmux")))
            except OSError as error:
                return not isinstance(error, FileNotFoundError | ConnectionRefusedError)
        return True

    @property
    def reconnector_lock(self) -> Path:
        """The process that keeps up the SSH connection holds this lock."""
        return self.folder / "link.lock"

    def has_reconnector(self) -> bool:
        with suppress(OSError):
            return not is_free(self.reconnector_lock)
        return False

    def remove(self) -> None:
        for path in (self.socket("tmux"), self.socket("ssh"), self.socket("hook")):
            path.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _read(self, name: str, shape: type[T]) -> T | None:
        with suppress(OSError, ValueError, RecursionError):
            return read_json(self.folder / f"{name}.json", shape)
        return None


def launches(paths: Paths) -> list[Launch]:
    return [Launch(paths, folder.name) for folder in sorted(paths.launches.glob("*/"))]
