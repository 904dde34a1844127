"""What Clippy remembers of its installs: each agent's folder, and what an uninstall must put back."""

import fcntl
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from clippy.model import ClippyError
from clippy.store.files import read_json, write_atomically
from clippy.store.paths import Paths, absolute

VERSION = 1


class Layout(NamedTuple):
    """Where an agent keeps its config."""

    variable: str  # the environment variable that moves the folder
    default: str
    hook_file: str = ""  # only for an agent whose installs release 0.1 remembered by this file
    inside: str = ""  # set if the variable names the folder's parent, as HOME does

    def chosen(self, environment: Mapping[str, str]) -> str:
        """Return the folder that the variable names, or "" if it is not set."""
        value = environment.get(self.variable, "")
        return str(Path(value, self.inside)) if value and self.inside else value


_layouts: dict[str, Layout] = {}


def declare_layout(agent: str, layout: Layout) -> None:
    """Each `AgentSpec` calls this as it is made, since this package may not import the agents."""
    _layouts[agent] = layout


class OriginalFileState(msgspec.Struct):
    """The facts about a hook file before our install that an uninstall cannot read from the file itself."""

    existed: bool = True
    empty: dict[str, str] = {}  # the text of each container that was there but empty, by its path
    fixed_commands: bool = True  # the last install wrote the script's full path, and no uninstall has followed


class Expected(msgspec.Struct, frozen=True):
    """What a profile had when its hooks last worked. If any of it is missing, hooks were lost."""

    entries: tuple[str, ...]
    declined: str = ""  # the loss that the user chose to leave as it is


class Installs(msgspec.Struct):
    version: int = VERSION
    folders: dict[str, str] = {}
    files: dict[str, OriginalFileState] = {}
    profiles: dict[str, dict[str, Expected]] = {}  # by agent, then by folder

    def expected(self, agent: str, folder: Path) -> Expected | None:
        profiles = self.profiles.get(agent, {})
        return next((expected for name, expected in profiles.items() if is_same(name, folder)), None)

    def expect(self, agent: str, folder: Path, expected: Expected) -> None:
        profiles = self.profiles.setdefault(agent, {})
        profiles[next((name for name in profiles if is_same(name, folder)), str(folder))] = expected

    def forget(self, agent: str, folder: Path) -> None:
        """If another profile still has hooks, it becomes the default profile."""
        others = {name: each for name, each in self.profiles.pop(agent, {}).items() if not is_same(name, folder)}
        if others:
            self.profiles[agent] = others
            if agent in self.folders and is_same(self.folders[agent], folder):
                self.folders[agent] = next(iter(others))


def load_installs(paths: Paths) -> Installs:
    try:
        installs = read_json(paths.installs, Installs)
    except FileNotFoundError:
        return Installs()
    except (ValueError, RecursionError) as error:
        raise ClippyError(f"{paths.installs} is damaged ({error}): delete it, then install the hooks again.") from error
    if installs.version != VERSION:
        raise ClippyError(f"{paths.installs} was written by a newer Clippy: upgrade this one.")
    return installs


def save_installs(paths: Paths, installs: Installs) -> None:
    write_atomically(paths.installs, msgspec.json.format(msgspec.json.encode(installs)) + b"\n")


@contextmanager
def editing_installs(paths: Paths) -> Iterator[Installs]:
    """Saves what was changed. The daemon and the command line both write the file, so they take turns."""
    paths.data.mkdir(parents=True, exist_ok=True)
    folder = os.open(paths.data, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems cannot lock a folder
            fcntl.flock(folder, fcntl.LOCK_EX)
        installs = load_installs(paths)
        yield installs
        if installs != load_installs(paths):
            save_installs(paths, installs)
    finally:
        os.close(folder)


def expect_hooks(paths: Paths, agent: str, folder: Path, entries: Iterable[str]) -> None:
    """Call this after an install. From then on, the daemon tells the user if these hooks disappear."""
    with editing_installs(paths) as installs:
        installs.expect(agent, folder, Expected(tuple(sorted(entries))))


@contextmanager
def removing_hooks(paths: Paths, agent: str, folder: Path) -> Iterator[None]:
    """Keeps the daemon from reporting an uninstall as a loss."""

    def forget() -> None:
        if load_installs(paths).expected(agent, folder):
            with editing_installs(paths) as installs:
                installs.forget(agent, folder)

    forget()
    yield
    forget()  # the daemon may have seen the hooks for the first time meanwhile


def is_same(one: Path | str, other: Path | str) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def agent_folder(paths: Paths, agent: str, variable: str, default: str) -> Path:
    """A start from the desktop lacks the shell's variables, so the last install's folder is the fallback."""
    return absolute(os.environ.get(variable) or load_installs(paths).folders.get(agent) or default)


def profile_folders(paths: Paths, agent: str) -> list[Path]:
    """Return each known config folder of the agent once: the variable's, the remembered ones, and the default.

    The first is the one that `agent_folder` returns. Any of them may be missing.
    """
    layout = _layouts.get(agent, Layout("", ""))
    folders: dict[str, Path] = {}
    for name in filter(None, (layout.chosen(os.environ), *remembered_folders(paths, agent), layout.default)):
        folders.setdefault(os.path.realpath(absolute(name)), absolute(name))
    return list(folders.values())


def remembered_folders(paths: Paths, agent: str) -> list[str]:
    """Return the folders that ever had our hooks, the latest first. Older versions saved only the hook files."""
    installs = load_installs(paths)
    layout = _layouts.get(agent)
    of_files = [str(file.parent) for file in map(Path, installs.files) if layout and file.name == layout.hook_file]
    return [name for name in (installs.folders.get(agent), *installs.profiles.get(agent, {}), *of_files) if name]
