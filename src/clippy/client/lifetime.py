"""Starting and stopping the daemon's process."""

import os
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
    log = client.paths.log
    client.paths.make_run_folder()
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        daemon = subprocess.Popen(
            [sys.executable, "-P", "-m", "clippy.daemon"],  # -P: a folder named clippy in the cwd is not us
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env={**os.environ, **variables},
            start_new_session=True,
        )
    # If ours ends while the lock is held, another start has won the race, and that daemon will do.
    _wait(lambda: client.is_running() or (daemon.poll() is not None and _has_ended(client)))
    lines = log.read_text(errors="replace").splitlines()
    if not client.is_running():
        raise ClippyError(lines[-1] if lines else f"The daemon did not start: see {log}.")
    return lines if daemon.poll() is None else []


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
