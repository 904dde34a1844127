"""How to run this copy of Clippy again, and how to tell it from another."""

import os
import sys
import zlib
from functools import cache
from io import FileIO
from pathlib import Path

# -P stops Python from importing a folder called clippy in the working directory instead of this package.
RUN_MODULE = ("-P", "-m")
REVIVED = "CLIPPY_REVIVED"  # this variable is set for a desktop that the daemon starts after a crash


def module_command(module: str, *arguments: object) -> list[str]:
    """Returns the command that runs one of our modules. A bundled app's executable accepts the same arguments."""
    return [sys.executable, *RUN_MODULE, module, *map(str, arguments)]


@cache
def build() -> str:
    """Returns a checksum of the package. The version number is not enough: an upgrade from git may not change it."""
    return f"{_checksum(str(Path(__file__).parents[1]), 0):08x}"


def _checksum(folder: str, so_far: int) -> int:
    """Uses `os.scandir`, because every command runs this and `pathlib` would take three times as long."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith((".", "__pycache__")):
            continue
        if entry.is_dir():
            so_far = _checksum(entry.path, so_far)
        elif entry.name.endswith((".py", ".sh", ".js")):
            with FileIO(entry.path) as file:
                so_far = zlib.crc32(file.readall(), so_far)
    return so_far
