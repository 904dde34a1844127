"""What kind of Codex process ran a hook."""

from contextlib import suppress
from enum import Enum, auto
from itertools import pairwise
from pathlib import PurePath

import psutil


class Runner(Enum):
    TERMINAL = auto()
    EXEC = auto()
    SERVER = auto()  # shared by many sessions, so its pid, tty and environment say nothing about any of them
    UNKNOWN = auto()


_COMMANDS = {
    "app-server": Runner.SERVER,
    "exec": Runner.EXEC,
    "e": Runner.EXEC,
    "review": Runner.EXEC,
    "resume": Runner.TERMINAL,
    "fork": Runner.TERMINAL,
}
# A profile or a folder may well be called "review".
_TAKE_A_VALUE = ("-p", "--profile", "-C", "--cd", "--add-dir", "-m", "--model")


def runner_of(pid: int | None) -> Runner:
    with suppress(psutil.Error, ValueError):
        program, *arguments = psutil.Process(pid).cmdline() if pid else []
        if PurePath(program).name.startswith("codex"):
            words = (word for before, word in pairwise([program, *arguments]) if before not in _TAKE_A_VALUE)
            return next((_COMMANDS[word] for word in words if word in _COMMANDS), Runner.TERMINAL)
    return Runner.UNKNOWN
