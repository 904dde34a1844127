"""What kind of Codex process ran a hook."""

from contextlib import suppress
from enum import Enum, auto
from pathlib import PurePath

import psutil


class Runner(Enum):
    TERMINAL = auto()
    EXEC = auto()
    SERVER = auto()  # shared by many sessions, so its pid, tty and environment say nothing about any of them
    UNKNOWN = auto()


def runner_of(pid: int | None) -> Runner:
    with suppress(psutil.Error, ValueError):
        program, *arguments = psutil.Process(pid).cmdline() if pid else []
        if PurePath(program).name.startswith("codex"):
            if "app-server" in arguments:
                return Runner.SERVER
            return Runner.EXEC if {"exec", "e", "review"} & set(arguments) else Runner.TERMINAL
    return Runner.UNKNOWN
