"""Keeps each paired device's Web Push subscription."""

import asyncio
import re
from pathlib import Path

import msgspec
from yarl import URL

from clippy.daemon.log import log
from clippy.model import ClippyError, Frozen
from clippy.model.phone import PushSubscription
from clippy.store.files import read_json, write_atomically

VERSION = 1
MAX_ENDPOINT_CHARS = 4096
# In base64url: an uncompressed P-256 point of 65 bytes, and a secret of 16 bytes.
P256DH, AUTH = re.compile(r"B[\w-]{86}=?", re.ASCII), re.compile(r"[\w-]{22}(==)?", re.ASCII)


class _File(Frozen, frozen=True):
    version: int
    subscriptions: dict[str, PushSubscription] = {}  # by the device's id


def check_subscription(subscription: PushSubscription) -> None:
    endpoint = subscription.endpoint
    try:
        url = URL(endpoint) if len(endpoint) <= MAX_ENDPOINT_CHARS and endpoint.isprintable() else URL()
    except ValueError:
        url = URL()
    if url.scheme != "https" or not url.host or url.user or url.password:
        raise ClippyError("This browser's push service has no https address, so Clippy will not post to it.")
    if not (P256DH.fullmatch(subscription.keys.p256dh) and AUTH.fullmatch(subscription.keys.auth)):
        raise ClippyError("This browser's keys for notifications are not valid.")


class Subscriptions:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.by_device: dict[str, PushSubscription] = {}
        self._lock = asyncio.Lock()

    async def load(self) -> None:
        async with self._lock:
            self.by_device = await asyncio.to_thread(self._read)

    def _read(self) -> dict[str, PushSubscription]:
        """A file that cannot be used is replaced at the next save, since each browser still has its subscription."""
        cure = "Open the page on each phone to get its notifications back."
        try:
            file = read_json(self.path, _File)
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, RecursionError) as error:
            raise ClippyError(f"{self.path} cannot be read ({error}). {cure}") from None
        if file.version != VERSION:
            raise ClippyError(f"{self.path} has version {file.version}, and this Clippy knows {VERSION}. {cure}")
        return file.subscriptions

    async def save(self) -> None:
        async with self._lock:
            content = msgspec.json.format(msgspec.json.encode(_File(VERSION, self.by_device)))
            try:
                await asyncio.to_thread(write_atomically, self.path, content)
            except OSError as error:
                log.warning(problem := f"{self.path} cannot be written ({error.strerror}).")
                raise ClippyError(f"{problem} The change holds only until Clippy restarts.") from None
