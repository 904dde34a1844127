"""The shared hold: Clippy joins a thread in the background server, which then sends it each prompt too.

The terminal and the card show the same prompt, and the first answer wins.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from clippy.agents.codex.payload import Payload
from clippy.agents.codex.rpc import Message, ProtocolError, RpcClient, RpcError, unknown_fields
from clippy.agents.codex.server import connect
from clippy.agents.codex.server_requests import FILE_CHANGE, ServerRequest, prompt_of, reason_items
from clippy.agents.protocol import AgentHost
from clippy.describe.text import as_json
from clippy.model import events
from clippy.model.answers import Decision, Deny
from clippy.model.events import Hold, Request, SessionInfo, ToolUse

LINGER_SECS = 3  # how long Clippy stays in a thread after a hook, waiting for the server's request
IN_TERMINAL = "Waiting in the terminal"
UNKNOWN_PROMPT = "Codex is asking something there."
AUTOMATIC_REQUESTS = ("item/tool/call", "currentTime/read")  # the terminal answers these without its user
log = logging.getLogger("clippy")


@dataclass
class _OpenRequest:
    call: ToolUse
    prompt: ServerRequest | None = None
    decision: asyncio.Future[Decision | None] | None = None  # None once the decision has been handled


class ThreadSubscription:
    """A connection to one thread. It is kept short, as the server keeps a thread alive while it has a client."""

    def __init__(
        self, host: AgentHost, sender: SessionInfo, socket: Path, hook_for: Callable[[str], Payload | None]
    ) -> None:
        self.host = host
        self.sender = sender
        self._hook_for = hook_for
        self.thread_id = sender.subagent or sender.session_id
        self.joined: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self.has_failed = self.leaving = self._prompting = False
        self._reason_after_stop = self._transcript = ""
        self._patches: dict[object, dict[str, Any]] = {}  # the `fileChange` items in progress, by id
        self._expected: list[ToolUse] = []
        self._open: dict[object, _OpenRequest] = {}
        self._leave_at = time.monotonic() + LINGER_SECS
        self.task = asyncio.create_task(self._run(socket))

    def expect(self, call: ToolUse) -> None:
        """Call this when a hook has returned with no decision: the server should now send its request."""
        self._expected.append(call)
        self.linger()

    def linger(self) -> None:
        """Keeps the connection open for LINGER_SECS from now."""
        self._leave_at = time.monotonic() + LINGER_SECS

    def give_up(self) -> None:
        self.has_failed = self.leaving = True
        self.task.cancel()

    async def _run(self, socket: Path) -> None:
        try:
            async with connect(socket) as server:
                # Resuming a thread that lives in another process would start a second copy of it here.
                match await server.call("thread/loaded/list"):
                    case {"data": [*loaded]} if self.thread_id in loaded and await self._resume(server):
                        self.joined.set_result(True)
                        await self._serve(server)
        except Exception:  # after any error, the open cards have no connection to send their answers on
            self.has_failed = True
            log.warning("Codex's background server behaved unexpectedly, so hooks take over for now.", exc_info=True)
            self._hand_back()
        finally:
            self.leaving = True
            if not self.joined.done():
                self.joined.set_result(False)

    async def _resume(self, server: RpcClient) -> bool:
        """False if the server refuses this one thread, for example because it has no rollout."""
        with suppress(RpcError):
            match await server.call("thread/resume", threadId=self.thread_id, excludeTurns=True):
                case {"thread": {"path": str(path)}}:
                    self._transcript = path
            return True
        return False

    async def _serve(self, server: RpcClient) -> None:
        while self._open or time.monotonic() < self._leave_at:
            reading = asyncio.ensure_future(server.receive())
            awaited: list[asyncio.Future[Any]] = [each.decision for each in self._open.values() if each.decision]
            timeout = None if self._open else self._leave_at - time.monotonic()
            await asyncio.wait([reading, *awaited], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            reading.cancel()
            await asyncio.wait([reading])
            if not reading.cancelled():
                await self._handle(server, reading.result())
            for request_id, each in list(self._open.items()):
                if each.prompt and each.decision and each.decision.done():
                    decision = each.decision.result()
                    each.decision = None
                    if decision is not None:
                        await self._reply(server, request_id, each.call, each.prompt, decision)
        self.leaving = True
        if self._prompting and self._expected:
            raise ProtocolError("a prompt opened without a request")

    async def _handle(self, server: RpcClient, message: Message) -> None:
        match message.method, message.params:
            case "thread/status/changed", {"threadId": self.thread_id, "status": {**status}}:
                self._prompting = bool(status.get("activeFlags"))
            case "serverRequest/resolved", {"requestId": int(request_id) | str(request_id)}:
                if resolved := self._open.pop(request_id, None):
                    self.host.report(self.sender, events.DialogClosed(resolved.call))
            case "turn/completed", {"threadId": self.thread_id} if self._reason_after_stop:
                reason = self._reason_after_stop
                self._reason_after_stop = ""
                await self._send_reason(server, reason)
            case "item/started", {"threadId": self.thread_id, "item": {"type": "fileChange", "id": str(key)} as item}:
                self._patches[key] = item
            case "item/completed", {"threadId": self.thread_id, "item": {"id": str(key)}}:
                self._patches.pop(key, None)
            case method, _ if method in AUTOMATIC_REQUESTS:
                pass
            case _, {"threadId": self.thread_id} if message.id is not None and message.id not in self._open:
                await self._ask(server, message)

    async def _fetch_patches(self, server: RpcClient) -> None:
        """An item starts before its hook runs, so before Clippy joins. Only resuming lists the unfinished ones.

        The server then sends each open request again.
        """
        page = {"limit": 1, "itemsView": "full"}
        with suppress(ProtocolError, TimeoutError):  # the card is then made from the hook's text
            match await server.call("thread/resume", threadId=self.thread_id, excludeTurns=True, initialTurnsPage=page):
                case {"initialTurnsPage": {"data": [{"items": [*items]}]}}:
                    self._patches |= {item["id"]: item for item in items if item["type"] == "fileChange"}

    async def _ask(self, server: RpcClient, message: Message) -> None:
        params = message.params or {}
        item_id = str(params.get("itemId") or f"request-{message.id}")
        hook = self._hook_for(item_id)
        call = ToolUse(hook.call.fingerprint if hook else item_id, item_id)
        if own_id := params.get("approvalId"):  # one of several requests about the same item
            call = ToolUse(str(own_id), str(own_id))
        del self._expected[:1]
        opened = self._open[message.id] = _OpenRequest(call)
        if message.method == FILE_CHANGE and item_id not in self._patches:
            await self._fetch_patches(server)
        item = self._patches.get(item_id)
        try:
            opened.prompt = await asyncio.to_thread(
                prompt_of, message.method, params, hook, self.sender.folder, item, self._transcript
            )
        except (msgspec.ValidationError, ProtocolError):  # the server's other requests may still be as expected
            log.warning("A %s request from Codex has an unknown shape.", message.method[:80])
        if prompt := opened.prompt:
            request = Request(prompt.card, call, Hold.SHARED, proposal=prompt.proposal)
            opened.decision = self.host.ask(self.sender, request)
        else:
            detail = f"{UNKNOWN_PROMPT}\n{as_json(unknown_fields(params, ()))}"
            self.host.report(self.sender, events.DialogOpened(IN_TERMINAL, detail, call, verbatim=True))

    async def _reply(
        self, server: RpcClient, request_id: object, call: ToolUse, prompt: ServerRequest, decision: Decision
    ) -> None:
        if (result := prompt.result(decision)) is None:
            self.host.report(self.sender, events.DialogOpened(IN_TERMINAL, prompt.card.detail, call, verbatim=True))
            return
        match decision:
            case Deny(reason, stop=True):  # stopping throws away whatever was added during the turn
                self._reason_after_stop = reason
                self.linger()
            case Deny(reason) if reason:
                await self._send_reason(server, reason)
        await server.send(id=request_id, result=result)

    async def _send_reason(self, server: RpcClient, reason: str) -> None:
        try:
            await server.call("thread/inject_items", threadId=self.thread_id, items=reason_items(reason))
        except (ProtocolError, TimeoutError):
            self.host.report(self.sender, events.Undelivered("Codex took the denial only", reason))

    def _hand_back(self) -> None:
        """Replaces each card with a notice, since the terminal still shows every prompt."""
        for each in self._open.values():
            self.host.report(self.sender, events.DialogClosed(each.call))
            detail = each.prompt.card.detail if each.prompt else UNKNOWN_PROMPT
            self.host.report(
                self.sender, events.DialogOpened(IN_TERMINAL, detail, each.call, verbatim=bool(each.prompt))
            )
        for call in self._expected:
            self.host.report(self.sender, events.DialogOpened(IN_TERMINAL, UNKNOWN_PROMPT, call))
