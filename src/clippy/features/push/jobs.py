"""The jobs of `worker.py`, and the daemon's side of running one."""

import asyncio
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

import msgspec

from clippy.model import ClippyError, Frozen
from clippy.model.phone import PushSubscription
from clippy.store.executable import module_command

TIMEOUT_SECS = 45
MAX_WORKERS = 3


class GetKey(Frozen, frozen=True, tag=True):
    """Returns the public VAPID key as text. The pair is made at its first use."""

    key_path: str


class Encrypt(Frozen, frozen=True, tag=True):
    """Returns the Authorization header as text, and the body as RFC 8291 wants it."""

    key_path: str
    subscription: PushSubscription
    payload: bytes


class Notify(Frozen, frozen=True, tag=True):
    """Sends through Apprise."""

    url: str
    text: str


Job = GetKey | Encrypt | Notify


class Result(Frozen, frozen=True):
    text: str = ""
    body: bytes = b""
    problem: str = ""


class Workers:
    def __init__(self) -> None:
        self._free = asyncio.Semaphore(MAX_WORKERS)

    async def run(self, job: Job) -> Result:
        try:
            async with self._free:
                result = msgspec.json.decode(await _output_of(job), type=Result)
        except TimeoutError:
            raise ClippyError(f"No answer came in {TIMEOUT_SECS} s.") from None
        except (OSError, msgspec.DecodeError):
            raise ClippyError("The process that sends it did not start, or crashed.") from None
        if result.problem:
            raise ClippyError(result.problem)
        return result


async def _output_of(job: Job) -> bytes:
    command = module_command("clippy.features.push.worker")
    child = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, process_group=0)
    try:
        async with asyncio.timeout(TIMEOUT_SECS):
            return (await child.communicate(msgspec.json.encode(job)))[0]
    finally:
        with suppress(ProcessLookupError):
            child.kill()
