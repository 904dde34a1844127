"""Sends a message to a session with `codex queue`. The message waits for a running turn or an open prompt to end."""

import logging
import subprocess
from pathlib import Path

from clippy.agents.codex.home import CodexHome
from clippy.agents.codex.rpc import ProtocolError
from clippy.agents.codex.server import connect
from clippy.describe.text import one_line
from clippy.model import ClippyError

PAUSED = "Codex has paused its queue after an interrupt"
log = logging.getLogger("clippy")


def queue_arguments(session_id: str, message: str) -> list[str]:
    return ["queue", f"--thread={session_id}", f"--message={message}"]


def queue_message(home: CodexHome, session_id: str, message: str) -> None:
    if not (program := home.program()):
        raise ClippyError("`codex` is not on Clippy's PATH")
    argv = [program, *queue_arguments(session_id, message)]
    try:
        done = subprocess.run(argv, env=home.environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise ClippyError(f"`codex queue` could not be run ({type(error).__name__})") from error
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ClippyError(f"`codex queue` failed ({one_line(last_line, 100)})")


async def start_queue(socket: Path, session_id: str) -> None:
    """Starts a queue that an interrupt has paused. If that fails, the message is still queued and gets no receipt."""
    from aiohttp import ClientError

    try:
        async with connect(socket) as server:
            await server.call("thread/queue/start", threadId=session_id)
    except (ClientError, OSError, ProtocolError, ValueError) as error:
        log.warning("Codex did not start its queue: %s", error)
