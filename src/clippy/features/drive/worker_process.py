"""Starts a worker process, and talks to it from the daemon."""

import asyncio
import logging
import os
import signal
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import msgspec

from clippy.agents.driving import DriverCommand, DriverEvent, DriverFailed, StartSession
from clippy.model import ClippyError
from clippy.store.executable import module_command
from clippy.store.paths import Paths

MAX_EVENT_BYTES = 64 * 1024 * 1024
STDERR_TAIL_BYTES = 2000
GRACE_SECS = 6


class WorkerProcess:
    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._stderr_tail = b""
        self._stderr_reader = asyncio.create_task(self._read_stderr(process.stderr))
        self.pid, self._process, self._input, self._output = process.pid, process, process.stdin, process.stdout

    def send(self, command: DriverCommand) -> None:
        if not self._input.is_closing():
            self._input.write(msgspec.json.encode(command) + b"\n")

    async def next_event(self) -> DriverEvent:
        """Raises ClippyError when the worker has failed or exited."""
        try:
            event: DriverEvent = msgspec.json.decode(await self._output.readline(), type=DriverEvent)
        except ValueError:
            event = DriverFailed("The agent's process stopped unexpectedly: Clippy's daemon.log may say why.")
        if isinstance(event, DriverFailed):
            stderr = self._stderr_tail.decode(errors="replace")
            logging.getLogger("clippy").info("A driven agent has stopped. %s %s", event.why, stderr)
            raise ClippyError(event.why)
        return event

    async def end(self) -> None:
        self._input.close()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(GRACE_SECS):
                    await self._output.read()  # a full pipe would block it
        finally:
            with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
                os.killpg(self.pid, signal.SIGKILL)
            self._stderr_reader.cancel()
        with suppress(TimeoutError):  # a command that has detached itself may hold a pipe open
            async with asyncio.timeout(1):
                await self._process.wait()

    async def _read_stderr(self, errors: asyncio.StreamReader) -> None:
        while more := await errors.read(STDERR_TAIL_BYTES):
            self._stderr_tail = (self._stderr_tail + more)[-STDERR_TAIL_BYTES:]


@asynccontextmanager
async def start_worker(paths: Paths, start: StartSession) -> AsyncIterator[WorkerProcess]:
    argv = module_command("clippy.features.drive.worker", *paths)
    process = await asyncio.create_subprocess_exec(
        *argv, stdin=PIPE, stdout=PIPE, stderr=PIPE, limit=MAX_EVENT_BYTES, start_new_session=True
    )
    worker = WorkerProcess(process)
    worker.send(start)
    try:
        yield worker
    finally:
        await worker.end()
