"""Keeps a waiting card up to date when a file that it shows changes on disk."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from clippy.daemon.engine import Engine
from clippy.describe.file_reader import THIS_DISK, FileReader, Location, locate
from clippy.describe.proposals import remade
from clippy.model.events import SessionInfo

POLL_SECS = 1
REMOTE_POLL_SECS = 10  # each read there is a round trip over SSH


def _signature(path: str) -> object:
    """Return a value that changes when the file is written or replaced, or a link on its path changes."""
    with suppress(ValueError):  # a name that no file can have
        real = os.path.realpath(path)
        with suppress(OSError):
            status = os.stat(real)  # noqa: PTH116 - the path is a string already
            return real, status.st_ino, status.st_size, status.st_ctime_ns
        return real
    return None


@dataclass
class _RecordingDisk:
    """Reads local files, and records the signature of each, so that a change is found without reading it again."""

    signatures: dict[str, object] = field(default_factory=dict)

    def read(self, path: str) -> bytes | None:
        self._note(path)
        return THIS_DISK.read(path)

    def has(self, path: str) -> bool:
        self._note(path)
        return THIS_DISK.has(path)

    def resolve(self, folder: str, path: str) -> str:
        self._note(os.path.join(folder, os.path.expanduser(path)))  # noqa: PTH111, PTH118 - as `resolve` reads it
        return THIS_DISK.resolve(folder, path)

    def locate(self, path: str) -> Location:
        self._note(path)
        return locate(THIS_DISK, path)

    def has_changed(self) -> bool:
        return any(_signature(path) != before for path, before in self.signatures.items())

    def _note(self, path: str) -> None:
        self.signatures.setdefault(path, _signature(path))


class CardRefresher:
    def __init__(self, engine: Engine, remote_disk: Callable[[SessionInfo], FileReader | None]) -> None:
        self._engine, self._remote_disk = engine, remote_disk
        self._recordings: dict[str, _RecordingDisk] = {}  # by item

    async def run(self) -> None:
        """Poll while a card that shows a file is open. Otherwise there is no timer."""
        remote_at = time.monotonic()
        with self._engine.following() as changed:
            while await changed.wait():
                changed.clear()
                while self._engine.core.proposals():
                    await asyncio.sleep(POLL_SECS)
                    remote_too = time.monotonic() - remote_at >= REMOTE_POLL_SECS
                    if remote_too:
                        remote_at = time.monotonic()
                    await self._poll(remote_too)
                self._recordings.clear()

    async def _poll(self, remote_too: bool) -> None:
        waiting = self._engine.core.proposals()
        recordings = self._recordings = {key: each for key, each in self._recordings.items() if key in waiting}
        unchanged = await asyncio.to_thread(_unchanged, dict(recordings))
        for item_id, (sender, _) in waiting.items():
            if item_id not in unchanged and (remote_too or not sender.host):
                await self.refresh(item_id)

    async def refresh(self, item_id: str) -> None:
        """Replace the item if its card is out of date. An allow waits for this, as a poll may be a second old."""
        if not (found := self._engine.core.proposals().get(item_id)):
            return
        sender, request = found
        if item_id in self._recordings and not await asyncio.to_thread(self._recordings[item_id].has_changed):
            return
        disk = self._remote_disk(sender) if sender.host else _RecordingDisk()
        if disk is None or request.proposal is None:
            return
        if card := await asyncio.to_thread(remade, request.card, request.proposal, disk):
            with self._engine.changing():
                self._engine.core.replace_card(item_id, card)
        elif isinstance(disk, _RecordingDisk):
            self._recordings[item_id] = disk


def _unchanged(recordings: dict[str, _RecordingDisk]) -> set[str]:
    return {item_id for item_id, recording in recordings.items() if not recording.has_changed()}
