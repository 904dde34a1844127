"""Restarts the desktop after a crash. The daemon does this, because a separate supervisor would be a third process."""

import asyncio
import os
import time
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

from aiohttp import web

from clippy.daemon.control.handlers import handle
from clippy.daemon.desktop_bridge import DesktopBridge
from clippy.daemon.log import MAX_ENTRY_CHARS, log
from clippy.model.restart import RestartCommand, pause_after, with_crash
from clippy.routes.desktop import SET_RESTART_COMMAND
from clippy.store.executable import REVIVED

QUIT_WAIT_SECS = 2


class DesktopRestarter:
    def __init__(self, bridge: DesktopBridge) -> None:
        self.bridge = bridge
        self._command: RestartCommand | None = None
        self._crashes: list[float] = []

    def routes(self) -> list[web.RouteDef]:
        return [handle(SET_RESTART_COMMAND, self._set_command)]

    def _set_command(self, command: RestartCommand | None) -> None:
        self._command = command
        self._crashes = []

    async def run(self) -> None:
        while await self.bridge.desktop_left.wait():
            while self._needs_restart():
                self._crashes = with_crash(self._crashes, time.monotonic())
                if (pause := pause_after(self._crashes)) is None:
                    log.warning("The desktop keeps crashing, and stays down: run `clippy` in a terminal to see why.")
                    self._command = None
                    break
                await asyncio.sleep(pause)
                if self._command and self._needs_restart():
                    log.warning("The desktop stopped unexpectedly, and is being started again.")
                    await self._run_desktop(self._command)
            self.bridge.desktop_left.clear()

    def _needs_restart(self) -> bool:
        return self._command is not None and not self.bridge.has_desktop

    async def _run_desktop(self, restart: RestartCommand) -> None:
        try:
            desktop = await asyncio.create_subprocess_exec(
                *restart.command,
                env=dict(restart.environment) | {REVIVED.encode(): b"1"},
                cwd=restart.folder if os.path.isdir(restart.folder) else "/",  # noqa: PTH112 - it is in bytes
                stdin=DEVNULL,
                stdout=DEVNULL,
                stderr=PIPE,
                process_group=0,
            )
        except (OSError, ValueError):
            log.exception("The desktop could not be started.")
            return
        try:
            while desktop.stderr and (output := await desktop.stderr.read(MAX_ENTRY_CHARS)):
                log.debug("The desktop said: %s", output.decode(errors="replace").rstrip())
            log.info("The desktop ended with status %d.", await desktop.wait())
        except asyncio.CancelledError:
            # It has been told to quit. Before Python 3.11.3, `asyncio.timeout` here would raise CancelledError.
            await asyncio.wait([asyncio.create_task(desktop.wait())], timeout=QUIT_WAIT_SECS)
            with suppress(ProcessLookupError):
                desktop.kill()
            raise
