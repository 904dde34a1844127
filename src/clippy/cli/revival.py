"""The desktop's half of coming back from a crash: the daemon restarts the desktop, and the desktop the daemon."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from clippy.cli.output import warn
from clippy.model import ClippyError
from clippy.model.revival import Revival, pause_after, with_crash

CRASHES = "CLIPPY_DAEMON_CRASHES"  # their times, handed on from one run of this process to the next


def how_this_began() -> Revival:
    folder = b"/"
    with suppress(OSError):  # it may have been deleted
        folder = bytes(Path.cwd())
    command = map(os.fsencode, (sys.executable, *sys.orig_argv[1:]))
    return Revival(tuple(command), tuple(os.environb.items()), folder)


def earlier_crashes() -> list[float]:
    with suppress(ValueError):
        return [float(at) for at in os.environ.pop(CRASHES, "").split()]
    return []


def begin_again(revival: Revival, crashes: list[float]) -> NoReturn:
    """Replace this process with a new start, which finds no daemon and so makes one."""
    crashes = with_crash(crashes, time.monotonic())
    if (pause := pause_after(crashes)) is None:
        raise ClippyError("Clippy's daemon keeps crashing: `clippy daemon` runs it where you can see why.")
    with suppress(OSError):  # the terminal may have closed
        warn("Clippy's daemon stopped unexpectedly, and is being started again.")
    time.sleep(pause)
    times = " ".join(map(str, crashes))
    os.execve(revival.command[0], revival.command, dict(revival.environment) | {CRASHES.encode(): times.encode()})
