"""Batches client updates, because a snapshot's cost grows with the number of sessions and items."""

import asyncio
import math
from collections.abc import Callable
from enum import Enum, auto

PAUSE_SECS_PER_ENTRY = 0.001
MAX_PAUSE_SECS = 0.5
REPLY_SECS = 0.005  # a minor change waits this long, so that the agent gets its hook's reply first


class ChangeKind(Enum):
    """Each kind is throttled separately, so that a flood of minor changes cannot delay a card."""

    REQUEST = auto()
    INBOX = auto()
    SESSION = auto()


class UpdateThrottle:
    def __init__(self, send: Callable[[], None], count_entries: Callable[[], int]) -> None:
        """`count_entries` returns the number of sessions and items."""
        self._send, self._count_entries = send, count_entries
        self._sent_at = dict.fromkeys(ChangeKind, -math.inf)
        self._unsent: set[ChangeKind] = set()
        self._timer: asyncio.TimerHandle | None = None

    def soon(self, kind: ChangeKind) -> None:
        """Send at once, unless the change is minor or its kind has only just been sent.

        The pause grows with the cost of an update, so the total cost stays the same.
        """
        loop = asyncio.get_running_loop()
        self._unsent.add(kind)
        due = self._sent_at[kind] + min(MAX_PAUSE_SECS, PAUSE_SECS_PER_ENTRY * self._count_entries())
        if kind is ChangeKind.SESSION:
            due = max(due, loop.time() + REPLY_SECS)
        if due <= loop.time():
            self.now()
        elif self._timer is None or due < self._timer.when():
            self._set_timer(loop.call_at(due, self.now))

    def now(self) -> None:
        self._set_timer(None)
        self._sent_at |= dict.fromkeys(self._unsent, asyncio.get_running_loop().time())
        self._unsent.clear()
        self._send()

    def _set_timer(self, timer: asyncio.TimerHandle | None) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = timer
