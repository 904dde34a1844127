"""Starts and stops the web server, a child process, as the settings say. While it is off there is no timer."""

import asyncio
import secrets
import socket
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping
from contextlib import suppress

import msgspec
import psutil
from msgspec.structs import asdict, replace

from clippy.daemon.engine import Engine
from clippy.daemon.log import MAX_ENTRY_CHARS, log
from clippy.daemon.settings_sync import SettingsSync
from clippy.features.phone.devices import PairedDevices
from clippy.features.phone.pairing import PairingCodes
from clippy.features.phone.status import SharedStatus
from clippy.model import ClippyError
from clippy.model.phone import PairingLink, WebAddress
from clippy.model.settings import WebSettings
from clippy.store.executable import module_command
from clippy.store.paths import Paths

START_SECS = 30
FIRST_RETRY_SECS, MAX_RETRY_SECS = 1, 300  # at login, the address to listen on may not be up yet


class WebServerProcess:
    def __init__(self, engine: Engine, settings_sync: SettingsSync, paths: Paths) -> None:
        self.engine, self.settings_sync, self.paths = engine, settings_sync, paths
        self.status = SharedStatus(engine)
        self.devices = PairedDevices(self.status, paths.devices)
        self._child: Process | None = None
        self._serving = WebSettings()
        self._addresses: set[str] = set()
        self._lock = asyncio.Lock()

    async def change(self, changes: Mapping[str, object]) -> None:
        """If the server cannot start with the new settings, they are not saved, and it goes on with the old ones."""
        async with self._lock:
            before = self.engine.settings.web
            wanted = msgspec.convert(asdict(before) | dict(changes), WebSettings)
            try:
                await self._serve(wanted)
                changed = dict(asdict(wanted).items() - asdict(before).items())
                if self.engine.settings_problems and "on" in changes:
                    # An error in the settings turns the page off, though the file may still say on.
                    changed["on"] = wanted.on
                if changed:
                    await self.settings_sync.change({"web": dict(sorted(changed.items()))})
            except ClippyError as error:
                if not wanted.on:  # the page must turn off even if the file cannot be written
                    self.engine.configure(replace(self.engine.settings, web=wanted))
                    raise ClippyError(f"The page is off, but may come back, as that is not saved. {error}") from None
                with suppress(ClippyError):
                    await self._serve(before)
                raise

    async def invite(self) -> PairingLink:
        async with self._lock:
            if self._child and self._serving.listens_everywhere and self._addresses != _own_addresses():
                await self._stop()  # its link and certificate name an address from another network
                await self._serve(self._serving)
        if not (listening := self.status.value.listening):
            raise ClippyError(self.status.value.problem or "The page is off: `clippy web` turns it on.")
        code = secrets.token_urlsafe(16)
        # The code is in the URL's fragment, so it reaches no proxy's log, and a link preview cannot use it up.
        return PairingLink(listening, f"{listening.url}#pair={code}", self.devices.codes.issue(code, time.time()))

    async def run(self) -> None:
        if self.paths.devices.exists():
            with suppress(ClippyError):  # it is reported when the page is turned on
                await self.devices.load()
        tried = WebSettings()
        retry_at, retry_secs = 0.0, FIRST_RETRY_SECS
        try:
            with self.engine.following() as changed:
                while True:
                    changed.clear()
                    async with self._lock:
                        wanted = self.engine.settings.web
                        if wanted != tried or self._child:
                            tried = wanted
                            retry_at, retry_secs = 0, FIRST_RETRY_SECS
                        if time.monotonic() >= retry_at and not await self._try_to_serve(wanted):
                            retry_at = time.monotonic() + retry_secs
                            retry_secs = min(2 * retry_secs, MAX_RETRY_SECS)
                    with suppress(TimeoutError):
                        async with asyncio.timeout(retry_at - time.monotonic() if self.status.value.problem else None):
                            await changed.wait()
        finally:
            await self._stop()

    async def _try_to_serve(self, wanted: WebSettings) -> bool:
        try:
            await self._serve(wanted)
        except ClippyError as error:
            if str(error) != self.status.value.problem:
                log.warning(error)
            self.status.update(problem=str(error))
            return False
        return True

    async def _serve(self, wanted: WebSettings) -> None:
        if not wanted.on:
            await self._stop()
            self.status.update(problem="")
        elif wanted != self._serving or not self._child:
            await self._stop()
            await self.devices.load()
            self.status.update(listening=await self._start(wanted), problem="")
            self._serving, self._addresses = wanted, _own_addresses()

    async def _start(self, wanted: WebSettings) -> WebAddress:
        command = module_command("clippy.web", msgspec.json.encode(wanted).decode(), *self.paths)
        # The server exits when its stdin closes, so it cannot outlive the daemon.
        child = self._child = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=PIPE, process_group=0
        )
        self.engine.spawn(self._wait_for_exit(child))
        line = b""
        with suppress(TimeoutError):
            async with asyncio.timeout(START_SECS):
                line = await child.stdout.readline() if child.stdout else b""
        reply: WebAddress | str = msgspec.json.decode(line or b'""', type=WebAddress | str)
        if isinstance(reply, str):
            await self._stop()
            raise ClippyError(reply or "The page's server did not start: set debug = true, and the log says why.")
        return reply

    async def _wait_for_exit(self, child: Process) -> None:
        while child.stderr and (output := await child.stderr.read(MAX_ENTRY_CHARS)):
            log.debug("The page's server said: %s", output.decode(errors="replace").rstrip())
        status = await child.wait()
        if self._child is child:
            log.warning("The page's server ended with status %d.", status)
            self._child = None
            self.status.update(listening=None)

    async def _stop(self) -> None:
        if child := self._child:
            self._child = None
            self.devices.codes = PairingCodes()
            self.status.update(listening=None)
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()


def _own_addresses() -> set[str]:
    return {each.address for some in psutil.net_if_addrs().values() for each in some if each.family == socket.AF_INET}
