"""Runs the desk on the event loop: gives it the time, carries out its replies, and wakes whoever follows it."""

import asyncio
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from clippy.core.desk import Desk
from clippy.model.answers import Decision
from clippy.model.events import Event, Request, Sender
from clippy.model.settings import Settings
from clippy.model.snapshot import Snapshot


class Hub:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.desk = Desk(settings, lambda: secrets.token_hex(6))
        self.stopping = asyncio.Event()
        self._holds: dict[str, asyncio.Future[Decision | None]] = {}
        self._followers: set[asyncio.Event] = set()
        self._watchers = 0
        self._summons = 0
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def changing(self) -> Iterator[float]:
        """Gives the time for a change to the desk, and settles afterwards."""
        now = time.monotonic()
        try:
            yield now
        finally:
            self.settle(now)

    def report(self, sender: Sender, event: Event) -> None:
        with self.changing() as now:
            self.desk.report(sender, event, now)

    def ask(self, sender: Sender, request: Request) -> asyncio.Future[Decision | None]:
        def withdraw_if_cancelled(decision: asyncio.Future[Decision | None]) -> None:
            if decision.cancelled():
                with self.changing():
                    self.desk.withdraw(request_id)

        with self.changing() as now:
            request_id = self.desk.ask(sender, request, now)
            decision = self._holds[request_id] = asyncio.get_running_loop().create_future()
        decision.add_done_callback(withdraw_if_cancelled)
        return decision

    def summon(self) -> None:
        with self.changing() as now:
            self._summons += 1
            self.desk.recall(now)

    def stop(self) -> None:
        """End every hold with no decision."""
        self.stopping.set()
        with self.changing():
            for request_id in self._holds:
                self.desk.withdraw(request_id)

    def snapshot(self) -> Snapshot:
        return replace(self.desk.snapshot(time.monotonic()), summons=self._summons)

    @contextmanager
    def following(self) -> Iterator[asyncio.Event]:
        """An event that is set now, and again at every change."""
        changed = asyncio.Event()
        changed.set()
        self._followers.add(changed)
        try:
            yield changed
        finally:
            self._followers.remove(changed)

    @contextmanager
    def watched(self) -> Iterator[None]:
        """While in here, a person can see the inbox, so blocking requests are worth holding."""
        self._count_watchers(+1)
        try:
            yield
        finally:
            self._count_watchers(-1)

    def _count_watchers(self, change: int) -> None:
        self._watchers += change
        with self.changing() as now:
            self.desk.set_watched(self._watchers > 0, now)

    def settle(self, now: float) -> None:
        for request_id, decision in self.desk.take_replies():
            if not (hold := self._holds.pop(request_id)).done():
                hold.set_result(decision)
        if self._timer:
            self._timer.cancel()
        if (due := self.desk.next_tick(now)) is not None:
            self._timer = asyncio.get_running_loop().call_later(due - now, self._tick)
        for changed in self._followers:
            changed.set()

    def _tick(self) -> None:
        with self.changing() as now:
            self.desk.tick(now)
