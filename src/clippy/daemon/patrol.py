"""Notices what no hook reports: a process that died, a dialog answered in the terminal, a change of branch."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

from clippy.agents.protocol import Listener
from clippy.daemon.git import git_branch
from clippy.daemon.hub import Hub
from clippy.model.events import Sender, Sighting

SLOW_SECS = 5
QUICK_SECS = 0.25  # only while a card could be made stale from the terminal


class _Finding(NamedTuple):
    sender: Sender
    at: float
    alive: bool
    branch: str
    sightings: Sequence[Sighting]


class Patrol:
    def __init__(self, hub: Hub, listeners: Mapping[str, Listener]) -> None:
        self.hub, self.listeners = hub, listeners
        self._processes: dict[tuple[str, int], psutil.Process] = {}
        self._visited: dict[str, float] = {}

    async def run(self) -> None:
        with self.hub.following() as changed:
            while True:
                due, wait = self._schedule()
                if due:
                    dialogs = self.hub.desk.dialogs()
                    self._apply(await asyncio.to_thread(list, (self._visit(s, dialogs[s.session_id]) for s in due)))
                    continue
                changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await changed.wait()

    def _schedule(self) -> tuple[list[Sender], float | None]:
        """The sessions to visit now, and the time until the next one is due. With no sessions, there is no timer."""
        now = time.monotonic()
        senders, quick = self.hub.desk.senders(), self.hub.desk.sessions_to_watch(now)
        self._visited = {s.session_id: self._visited.get(s.session_id, now - SLOW_SECS) for s in senders}
        self._processes = {key: process for key, process in self._processes.items() if key[0] in self._visited}
        waits = {}
        for sender in senders:
            # Rounds fall on the same beat for all sessions, so that many cost one wake-up.
            beat = QUICK_SECS if sender.session_id in quick else SLOW_SECS
            waits[sender] = (self._visited[sender.session_id] // beat + 1) * beat - now
        return [sender for sender, wait in waits.items() if wait <= 0], min(waits.values(), default=None)

    def _visit(self, sender: Sender, dialogs: int) -> _Finding:
        sightings: Sequence[Sighting] = ()
        try:
            sightings = self.listeners[sender.agent].look(sender, dialogs)
        except Exception:  # one session's odd files must not end every other's holds
            logging.getLogger("clippy").debug("A session's files could not be read.", exc_info=True)
        branch = "" if sender.host else git_branch(sender.folder)
        return _Finding(sender, time.monotonic(), self._is_alive(sender), branch, sightings)

    def _is_alive(self, sender: Sender) -> bool:
        if sender.pid is None:
            return True
        key = sender.session_id, sender.pid
        try:
            # A Process remembers when it began, and so is not fooled by a reused pid.
            process = self._processes[key] = self._processes.get(key) or psutil.Process(sender.pid)
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error as error:
            return isinstance(error, psutil.AccessDenied)

    def _apply(self, findings: list[_Finding]) -> None:
        desk = self.hub.desk
        with self.hub.changing_maybe([finding.sender.session_id for finding in findings]):
            for sender, at, alive, branch, sightings in findings:
                self._visited[sender.session_id] = at
                desk.set_branch(sender.session_id, branch)
                for sighting in sightings:
                    desk.observe(sender.session_id, sighting, at)
                if not alive:
                    desk.process_died(sender, at)
