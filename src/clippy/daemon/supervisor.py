"""Keeps the daemon's background services running, so that an error in one costs no open request."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from aiohttp import web

from clippy.daemon.control.handlers import handle
from clippy.daemon.engine import Engine
from clippy.model.cards import Notice
from clippy.model.events import CLIPPY
from clippy.model.findings import Finding, Severity
from clippy.routes.process import SERVICES

FIRST_PAUSE_SECS, MAX_PAUSE_SECS = 0.25, 60
FAILURES_BEFORE_NOTICE = 4
STABLE_SECS = 30  # a service that has run for this long has recovered
log = logging.getLogger("clippy")


class Service(NamedTuple):
    name: str
    run: Callable[[], Awaitable[None]]
    consequence: str  # what the user loses while it is down, as a sentence


class Supervisor:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.down: dict[Service, str] = {}  # the services that keep failing, each with the id of its notice
        self._failures: dict[Service, int] = {}

    def routes(self) -> list[web.RouteDef]:
        return [handle(SERVICES, lambda _: self.findings())]

    def findings(self) -> list[Finding]:
        fix = "The daemon's log has the error, and `clippy restart` may help."
        return [
            Finding(Severity.BROKEN, "services", f"the {service.name} keeps failing. {service.consequence}", fix)
            for service in self.down
        ] or [Finding(Severity.OK, "services", "all are running")]

    async def run(self, service: Service) -> None:
        """Restart the service after each error, until it returns or is cancelled."""
        while True:
            recovery = asyncio.get_running_loop().call_later(STABLE_SECS, self._recover, service)
            if service not in self._failures:
                recovery.cancel()  # an idle daemon must have no timer
            try:
                await service.run()
                return
            except Exception:
                log.exception("The %s failed, and is being started again.", service.name)
            finally:
                recovery.cancel()
            if self.engine.stopping.is_set():
                return
            failures = self._failures[service] = self._failures.get(service, 0) + 1
            if failures == FAILURES_BEFORE_NOTICE:
                advice = "Clippy keeps trying to start it. Its log has the error, and `clippy restart` may help."
                card = Notice(f"Clippy's {service.name} keeps failing", f"{service.consequence} {advice}")
                self.down[service] = self.engine.notify(CLIPPY, card)
            await self._pause(min(MAX_PAUSE_SECS, FIRST_PAUSE_SECS * 2 ** min(failures - 1, 10)))

    async def _pause(self, seconds: float) -> None:
        """A quit ends the pause early, so that the service gets one last try at saving its work."""
        try:
            async with asyncio.timeout(seconds):
                await self.engine.stopping.wait()
        except TimeoutError:
            return

    def _recover(self, service: Service) -> None:
        del self._failures[service]
        if item_id := self.down.pop(service, None):
            self.engine.clear(item_id, "cleared when the service ran again")
