"""HTTP over the daemon's control socket.

`Client` adds the typed calls. Importing their types would double the time of `clippy status`, so it uses only this.
"""

import json
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import BinaryIO
from urllib.parse import quote

from clippy.errors import ClippyError
from clippy.routes import TIMEOUT_SECS, Reply, Route
from clippy.routes.status import BUILD
from clippy.store.executable import build
from clippy.store.paths import Paths

REPLY_SECS = 0.5  # the daemon starts nothing this close to a call's timeout, so that its reply still arrives
BUSY_SECS, RETRY_SECS = 2, 0.02  # for a daemon whose queue of connections is full
OTHER_BUILD = "The running Clippy is another version than this one: `clippy restart` replaces it."


class NotRunning(ClippyError):
    """The daemon is not running, or it stopped during the call."""


class VersionMismatch(ClippyError):
    """The daemon is another version: it lacks the route, or its reply cannot be decoded."""


class ControlSocket:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths

    def is_running(self) -> bool:
        try:
            self._connect(TIMEOUT_SECS).close()
        except NotRunning:
            return False
        return True

    def is_another_build(self) -> bool:
        """Returns False if the daemon is not running or does not answer. The next call will report that."""
        try:
            return self.get(BUILD) != build()
        except ClippyError as error:
            return isinstance(error, VersionMismatch)

    def get(self, route: Route[None, Reply]) -> Reply:
        """Calls a route of `clippy.routes.status`, whose reply is plain JSON."""
        with self._open(route.method, route.path, b"", route.timeout) as response:
            reply: Reply = json.loads(response.read())
            return reply

    def _connect(self, timeout: float | None) -> socket.socket:
        deadline = time.monotonic() + BUSY_SECS
        while True:
            connection = socket.socket(socket.AF_UNIX)
            connection.settimeout(timeout)
            try:
                connection.connect(str(self.paths.control_socket))
            except OSError as error:
                connection.close()
                if time.monotonic() >= deadline or not self._is_only_busy(error):
                    raise NotRunning("Clippy is not running: start it with `clippy`.") from error
                time.sleep(RETRY_SECS)
            else:
                return connection

    def _is_only_busy(self, error: OSError) -> bool:
        """macOS refuses a connection to a full queue as it does one to a dead daemon. A live daemon has the lock."""
        if not isinstance(error, ConnectionRefusedError | BlockingIOError):
            return False
        from clippy.store.files import is_free  # its own imports would slow down every command

        try:
            return not is_free(self.paths.daemon_lock)
        except OSError:
            return False

    @contextmanager
    def _open(
        self, method: str, target: str, content: bytes, timeout: float | None, request_id: str = ""
    ) -> Iterator[BinaryIO]:
        """Uses HTTP/1.0, where a reply ends when the socket closes. `http.client` would add 25 ms and 5 MiB."""
        headers = f"Content-Length: {len(content)}\r\n"
        if request_id:
            headers += f"X-Clippy-Request-Id: {quote(request_id)}\r\n"
        if timeout:
            headers += f"X-Clippy-Expires: {time.monotonic() + timeout - REPLY_SECS}\r\n"
        try:
            with self._connect(timeout) as connection, connection.makefile("rb") as response:
                connection.sendall(f"{method} {target} HTTP/1.0\r\n{headers}\r\n".encode() + content)
                head = list(takewhile(bytes.strip, response))  # the lines up to the first blank one
                if not head:
                    raise ConnectionError
                status = head[0].split()[1]
                if status == b"404":
                    raise VersionMismatch(OTHER_BUILD)
                if status != b"200":
                    raise ClippyError(response.read().decode())
                yield response
        except TimeoutError as error:
            raise ClippyError("Clippy's daemon does not answer: end its process, then start `clippy`.") from error
        except OSError as error:
            raise NotRunning("Clippy's daemon stopped unexpectedly: start it again with `clippy`.") from error
