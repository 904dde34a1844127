"""The daemon's events, put into words for one page.

A page counts as watching for as long as its stream is open, and a phone that has lost its network closes nothing. So
a stream is a lease: the page renews it as it reads, and one that stops reading is cut off.
"""

import asyncio
import secrets
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import suppress

import msgspec
from aiohttp import ClientError, ClientSession, ClientTimeout, UnixConnector, web

from clippy.model import ClippyError
from clippy.model.phone import Device
from clippy.model.snapshot import Item, Pose, Update
from clippy.store.paths import Paths
from clippy.web.art import OWN_COLOUR, Look
from clippy.web.card_view import card_view
from clippy.web.session_view import session_view

BEAT_SECS, LEASE_SECS = 4, 12
LONGEST_EVENT_BYTES = 1 << 29


class Streams:
    def __init__(self, paths: Paths) -> None:
        self.paths = paths
        self._leases: dict[str, asyncio.Timeout] = {}

    async def renew(self, stream_id: str, _: Device) -> None:
        if (lease := self._leases.get(stream_id)) and not lease.expired():
            lease.reschedule(asyncio.get_running_loop().time() + LEASE_SECS)

    def require(self, stream_id: str) -> None:
        """So that a tap which the network held back cannot land after the page has given it up."""
        if stream_id not in self._leases:
            raise ClippyError("The page was out of date, so nothing was sent: look again, then try again.")

    async def serve(self, request: web.Request, device: Device) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"})
        await response.prepare(request)
        stream_id = secrets.token_hex(8)
        beating = asyncio.create_task(_beat(response, stream_id))
        try:
            async with asyncio.timeout(LEASE_SECS) as self._leases[stream_id]:
                await self._relay(response, device)
        except (TimeoutError, ConnectionError, ClientError):
            if request.transport:
                request.transport.abort()  # what it has not read is dropped too
        finally:
            beating.cancel()
            del self._leases[stream_id]
        return response

    async def _relay(self, response: web.StreamResponse, device: Device) -> None:
        deadlines: dict[str, float | None] = {}
        connector = UnixConnector(str(self.paths.control_socket))
        async with (
            ClientSession(connector=connector, timeout=ClientTimeout(), read_bufsize=LONGEST_EVENT_BYTES) as daemon,
            daemon.get("http://localhost/events") as events,
        ):
            async for update in _updates(events.content):
                if all(each.id != device.id for each in update.snapshot.phone.devices):
                    await response.write(_event("revoked", None))
                    return
                # Only the deadline of an item ever changes, so its card travels once.
                fresh = [each for each in update.items if isinstance(each, Item) and each.id not in deadlines]
                deadlines = dict(
                    (each.id, each.deadline) if isinstance(each, Item) else (each, deadlines[each])
                    for each in update.items
                )
                cards = await asyncio.to_thread(list, map(card_view, fresh)) if fresh else []
                await response.write(_event("view", _view(update, deadlines, cards, device)))


async def _updates(lines: AsyncIterable[bytes]) -> AsyncIterator[Update]:
    async for line in lines:
        if line.startswith(b"data: ") and line.endswith(b"\n"):
            yield msgspec.json.decode(line[6:], type=Update)


def _view(update: Update, deadlines: dict[str, float | None], cards: list[object], device: Device) -> object:
    """Never the snapshot itself, whose settings hold secrets."""
    snapshot = update.snapshot
    return {
        "device": device.name,
        "mascot": Look(snapshot.settings.character, Pose.SLEEP, OWN_COLOUR, snapshot.cast_edition),
        "sessions": [session_view(session, snapshot.cast_edition) for session in snapshot.sessions],
        "items": [{"id": key, "left": None if at is None else at - snapshot.now} for key, at in deadlines.items()],
        "cards": cards,
    }


async def _beat(response: web.StreamResponse, stream_id: str) -> None:
    with suppress(ConnectionError):
        while True:
            await response.write(_event("beat", stream_id))
            await asyncio.sleep(BEAT_SECS)


def _event(name: str, data: object) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), msgspec.json.encode(data))
