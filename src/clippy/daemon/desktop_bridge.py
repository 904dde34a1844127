"""Sends a request to the desktop process, and waits for its result."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import msgspec

from clippy.model import ClippyError
from clippy.model.desktop_requests import NO_DESKTOP, DesktopRequest, DesktopResult, RunScript, Task
from clippy.model.places import IF_ALLOWED, NoAccess

T = TypeVar("T")
DEFAULT_TIMEOUT_SECS = 140  # macOS may be asking the user for a permission
LISTING_TIMEOUT_SECS = 2


class DesktopBridge:
    def __init__(self) -> None:
        self._desktop: asyncio.Queue[DesktopRequest | None] | None = None
        self._results: dict[str, asyncio.Future[DesktopResult]] = {}
        self._early_results: dict[str, DesktopResult] = {}
        self._listings: dict[RunScript, asyncio.Task[str]] = {}
        self.desktop_left = asyncio.Event()

    @property
    def has_desktop(self) -> bool:
        return self._desktop is not None

    @contextmanager
    def desktop(self) -> Iterator[asyncio.Queue[DesktopRequest | None]]:
        queue = self._desktop = asyncio.Queue[DesktopRequest | None]()
        try:
            yield queue
        finally:
            if self._desktop is queue:
                self._desktop = None
                self.desktop_left.set()
                for request_id in self._results:
                    self.finish(request_id, DesktopResult(error=NO_DESKTOP))

    def stop(self) -> None:
        if self._desktop:
            self._desktop.put_nowait(None)

    async def run(self, task: Task, result: type[T], timeout: float = DEFAULT_TIMEOUT_SECS) -> T:
        if self._desktop is None:
            raise ClippyError(NO_DESKTOP)
        request = DesktopRequest(secrets.token_hex(6), task, time.monotonic() + timeout)
        waiting = self._results[request.id] = asyncio.get_running_loop().create_future()
        self._desktop.put_nowait(request)
        try:
            async with asyncio.timeout(timeout):
                outcome = await waiting
        except TimeoutError:
            outcome = DesktopResult(error="Clippy's desktop does not answer")
        finally:
            del self._results[request.id]
            early_result = self._early_results.pop(request.id, None)
        if outcome.error and early_result:
            outcome = early_result
        if outcome.error:
            raise (NoAccess if outcome.refused else ClippyError)(outcome.error)
        return msgspec.convert(outcome.value, result)

    def is_awaited(self, request_id: str) -> bool:
        return request_id in self._results and not self._results[request_id].done()

    def took_effect(self, request_id: str, result: object) -> None:
        """Record that the request has taken effect. It then succeeds even if the desktop stops before it replies."""
        self._early_results[request_id] = DesktopResult(result)

    def finish(self, request_id: str, outcome: DesktopResult) -> None:
        if (waiting := self._results.get(request_id)) and not waiting.done():
            waiting.set_result(outcome)

    def script_runner(self) -> Callable[[str, Sequence[str]], str]:
        """Return a blocking function for terminal backends, which call it from a thread."""
        loop = asyncio.get_running_loop()

        def run_script(source: str, arguments: Sequence[str]) -> str:
            return asyncio.run_coroutine_threadsafe(self.run(RunScript(source, tuple(arguments)), str), loop).result()

        return run_script

    def listing_runner(self) -> Callable[[str, Sequence[str]], str]:
        """Like `script_runner`, for scripts that only look. It fails where macOS would ask for a permission."""
        loop = asyncio.get_running_loop()

        def run_script(source: str, arguments: Sequence[str]) -> str:
            script = RunScript(IF_ALLOWED + source, tuple(arguments))
            return asyncio.run_coroutine_threadsafe(self._list(script), loop).result()

        return run_script

    async def _list(self, script: RunScript) -> str:
        """The sessions of one terminal are located together, and share one run of its script."""
        if script not in self._listings:
            task = self._listings[script] = asyncio.create_task(self.run(script, str, LISTING_TIMEOUT_SECS))
            task.add_done_callback(lambda _: self._listings.pop(script))
        return await self._listings[script]
