"""Posts a short message to the person's ntfy topic or webhook, when something waits and they are away."""

import asyncio
import time
from contextlib import suppress

from clippy.core.tidings import Tidings
from clippy.daemon.errands import Errands
from clippy.daemon.hub import Hub
from clippy.daemon.journal import log
from clippy.model import ClippyError
from clippy.model.errands import Look
from clippy.model.places import Presence

LOOK_SECS = 2


class Herald:
    def __init__(self, hub: Hub, errands: Errands) -> None:
        self.hub, self.errands = hub, errands

    async def run(self) -> None:
        tidings, away_at = Tidings(self.hub.desk.board), 0.0
        with self.hub.following() as changed:
            while True:
                changed.clear()
                if not self.hub.settings.messages.on:
                    self.hub.set_phone(message_problem="")
                due = tidings.due_at() if self.hub.settings.messages.on else None
                wait = None if due is None else max(due, away_at) - time.monotonic()
                if wait is None or wait > 0:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(changed.wait(), wait)
                elif (left := await self._until_away()) > 0:
                    away_at = time.monotonic() + left
                elif not changed.is_set() and (projects := tidings.tell()):
                    self.hub.spawn(self.post(projects))

    async def post(self, projects: list[str]) -> None:
        """With no projects, it is a test."""
        from clippy.daemon.posts import post_message

        listening = self.hub.phone.listening
        try:
            await post_message(self.hub.settings.messages, projects, listening.url if listening else "")
        except ClippyError as error:
            log.warning(error)
            self.hub.set_phone(message_problem=f"{time.strftime('%a %H:%M')}: {error}")
            raise
        self.hub.set_phone(message_problem="")

    async def _until_away(self) -> float:
        """Where nothing can say that the person is at the desk, they count as away."""
        with suppress(ClippyError):
            if (idle := (await self.errands.run(Look({}), Presence, LOOK_SECS)).idle_secs) is not None:
                return self.hub.settings.idle_secs - idle
        return 0
