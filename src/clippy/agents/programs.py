"""Finding an agent's command line program and asking its version."""

import os
import re
import shutil
import subprocess
from pathlib import Path

Version = tuple[int, ...]
# A start from the desktop has a shorter PATH than a shell.
USUAL_FOLDERS = ("~/.local/bin", "~/.claude/local", "/opt/homebrew/bin")


def find_program(name: str) -> str | None:
    folders = [*os.get_exec_path(), *(str(Path(folder).expanduser()) for folder in USUAL_FOLDERS)]
    return shutil.which(name, path=os.pathsep.join(folders))


def program_version(name: str) -> Version | None:
    """`name` may be a path."""
    if not (program := find_program(name)):
        return None
    try:
        done = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=15)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"(\d+)\.(\d+)\.(\d+)", done.stdout)
    return tuple(map(int, found.groups())) if found and done.returncode == 0 else None
