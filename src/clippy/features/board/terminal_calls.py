"""Calls the daemon for the terminal board, without blocking its screen."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from clippy.model import ClippyError

T = TypeVar("T")


class BackgroundCalls:
    def __init__(self, refresh: Callable[[], None]) -> None:
        self._refresh = refresh

    def start(self, work: Callable[[], T], then: Callable[[T | ClippyError], object]) -> None:
        """Runs `work` in a thread. On the loop, gives its result or its error to `then`, and refreshes the screen."""
        loop = asyncio.get_running_loop()

        def finish(result: T | ClippyError) -> None:
            then(result)
            self._refresh()

        def run() -> None:
            try:
                result: T | ClippyError = work()
            except ClippyError as error:
                result = error
            with suppress(RuntimeError):  # the user has left, and the loop has closed
                loop.call_soon_threadsafe(finish, result)

        threading.Thread(target=run, daemon=True).start()
