"""What the installers share whose agents keep each profile in one config folder."""

from pathlib import Path
from typing import ClassVar, Self

from clippy.agents.programs import find_program
from clippy.hooks.installs import Layout, profile_folders
from clippy.store.paths import Paths


class FolderInstaller:
    name: ClassVar[str]  # of the agent and of its program
    layout: ClassVar[Layout]
    minor_entries: frozenset[str] = frozenset()

    def __init__(self, paths: Paths, folder: Path | None = None) -> None:
        self.paths, self.variable = paths, self.layout.variable
        self.folder = folder or profile_folders(paths, self.name)[0]

    def at(self, folder: Path) -> Self:
        return type(self)(self.paths, folder)

    def found(self) -> bool:
        return self.folder.is_dir() or find_program(self.name) is not None

    def is_trusted(self) -> bool:
        return False
