"""Runs `codex app-server` as a child process. Each line on its stdin and stdout is one JSON-RPC message."""

import asyncio
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import msgspec

from clippy.agents.codex.home import CodexHome
from clippy.agents.codex.rpc import MAX_MESSAGE_BYTES, Message, RpcClient, open_client
from clippy.model import ClippyError

GRACE_SECS = 2  # how long the server gets to exit after its stdin is closed


class StdioTransport:
    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout
        self._process = process
        self._input, self._output = process.stdin, process.stdout

    async def send(self, encoded: bytes) -> None:
        self._input.write(encoded + b"\n")

    async def receive(self) -> Message:
        async for line in self._output:
            with suppress(msgspec.DecodeError):  # a wrapper script may print lines of its own
                return msgspec.json.decode(line, type=Message)
        status = await self._process.wait()
        raise ClippyError(f"Codex stopped unexpectedly (exit status {status}): Clippy's daemon.log may say why.")

    async def close(self) -> None:
        self._input.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECS):
                await self._process.wait()


@asynccontextmanager
async def app_server(home: CodexHome, folder: str) -> AsyncIterator[RpcClient]:
    program = home.program() or "codex"
    process = await asyncio.create_subprocess_exec(
        program, "app-server", stdin=PIPE, stdout=PIPE, cwd=folder, env=home.environment, limit=MAX_MESSAGE_BYTES
    )
    transport = StdioTransport(process)
    try:
        async with open_client(transport) as client:
            yield client
    finally:
        await transport.close()
