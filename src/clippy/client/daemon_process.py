"""Starts and stops the daemon's and the desktop's processes."""

import os
import re
import select
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from clippy.client.control_socket import ControlSocket
from clippy.errors import ClippyError
from clippy.store.executable import module_command
from clippy.store.files import is_free
from clippy.store.login_shell import adopt_login_path
from clippy.store.paths import Paths

if TYPE_CHECKING:
    from clippy.client.calls import Client

WAIT_SECS = 20
FRAME_SECS = 0.02


class DaemonStart:
    """Starts a daemon that outlives this process. The caller can do other work before it calls `wait`."""

    def __init__(self, paths: Paths, variables: Mapping[str, str] = {}) -> None:
        self._paths = paths
        paths.make_run_folder()
        adopt_login_path()
        reading, writing = os.pipe()
        with os.fdopen(writing, "wb") as output:
            subprocess.Popen(
                module_command("clippy.daemon"),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=output,
                env={**os.environ, **variables},
                start_new_session=True,
            )
        self._stderr = os.fdopen(reading, "rb", buffering=0)  # the daemon closes it once it is ready

    def wait(self, draw: Callable[[], object] = lambda: None) -> list[str]:
        """Waits until the daemon is ready, and returns its warnings. Until then, it calls `draw` for every frame."""
        stderr, deadline = b"", time.monotonic() + WAIT_SECS
        while not self._stderr.closed and time.monotonic() < deadline:
            draw()
            if select.select([self._stderr], [], [], FRAME_SECS)[0]:
                if more := self._stderr.read(65536):
                    stderr += more
                else:
                    self._stderr.close()
        lines = stderr.decode(errors="replace").splitlines()
        if not ControlSocket(self._paths).is_running():  # one that another process started at the same time is fine too
            crashed = f"The daemon did not start: see {self._paths.log}."
            raise ClippyError(lines[-1] if lines and b"The daemon crashed." not in stderr else crashed)
        return [line for line in lines if line.startswith("clippy: ")]

    def undo(self) -> None:
        """Stops the daemon again. It can be told to quit only once it is ready."""
        from clippy.client.calls import Client

        with suppress(ClippyError):
            self.wait()
            stop_daemon(Client(self._paths))


def start_daemon(
    client: ControlSocket, variables: Mapping[str, str] = {}, meanwhile: Callable[[], object] = lambda: None
) -> list[str]:
    """Starts a daemon that outlives this process, waits until it is ready, and returns its warnings."""
    starting = DaemonStart(client.paths, variables)
    meanwhile()
    return starting.wait()


def stop_daemon(client: "Client") -> None:
    client.quit()
    wait_for_daemon_exit(client.paths)


def wait_for_daemon_exit(paths: Paths) -> None:
    if not _wait(lambda: is_free(paths.daemon_lock)):
        raise ClippyError(f"Clippy's daemon is still running after {WAIT_SECS} s: end its process, `clippy.daemon`.")


def stop_everything(client: "Client") -> bool:
    """Stops the daemon, and waits for the desktop to exit too. Returns whether a desktop was running."""
    had_desktop = client.is_running() and not is_free(client.paths.desktop_lock)
    stop_daemon(client)
    _wait(lambda: is_free(client.paths.desktop_lock))
    return had_desktop


def start_desktop() -> None:
    """Starts a `clippy` that outlives this process, and waits until it has opened the display."""
    with tempfile.TemporaryFile() as output:  # not a pipe, because the desktop may write after this process exits
        desktop = subprocess.Popen(
            module_command("clippy"), stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )

        def is_up() -> bool:
            return re.search(rb"^Clippy is (already )?running", os.pread(output.fileno(), 2**16, 0), re.M) is not None

        _wait(lambda: is_up() or desktop.poll() is not None)
        if not is_up():
            desktop.terminate()
            raise ClippyError("The desktop did not start: run `clippy` in a terminal to see why.")


def _wait(done: Callable[[], bool]) -> bool:
    """Returns False if the time ran out."""
    deadline = time.monotonic() + WAIT_SECS
    while not (is_done := done()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return is_done
