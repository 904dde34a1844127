"""Starting and stopping the daemon's process."""

import os
import select
import subprocess
import sys
import time
from collections.abc import Callable, Mapping

from clippy.client.calls import Client
from clippy.model import ClippyError
from clippy.store.files import try_lock

WAIT_SECS = 20


def start_daemon(client: Client, variables: Mapping[str, str] = {}) -> list[str]:
    """Start a daemon that outlives this process, wait until it is ready, and give its warnings."""
    client.paths.make_run_folder()
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as output:
        subprocess.Popen(
            [sys.executable, "-P", "-m", "clippy.daemon"],  # -P: a folder named clippy in the cwd is not us
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=output,
            env={**os.environ, **variables},
            start_new_session=True,
        )
    said = b""
    with os.fdopen(reading, "rb", buffering=0) as pipe:  # the daemon closes it once it is ready
        while select.select([pipe], [], [], WAIT_SECS)[0] and (more := pipe.read(65536)):
            said += more
    lines = said.decode(errors="replace").splitlines()
    if not client.is_running():  # if another start has won the race, that daemon will do
        crashed = f"The daemon did not start: see {client.paths.log}."
        raise ClippyError(lines[-1] if lines and b"The daemon crashed." not in said else crashed)
    return [line for line in lines if line.startswith("clippy: ")]


def stop_daemon(client: Client) -> None:
    client.quit()
    _wait(lambda: _has_ended(client))


def _has_ended(client: Client) -> bool:
    if lock := try_lock(client.paths.daemon_lock):
        lock.close()
    return lock is not None


def _wait(done: Callable[[], bool]) -> None:
    deadline = time.monotonic() + WAIT_SECS
    while not done() and time.monotonic() < deadline:
        time.sleep(0.01)
