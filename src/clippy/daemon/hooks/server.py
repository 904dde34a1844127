"""Serves `POST /hook/<Event>`, which the agents' hooks call. No request can be answered through this server."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import msgspec
from aiohttp import web

from clippy.agents.pids import local_pid
from clippy.agents.protocol import PROBE, HookCall, HookListener, PendingHook
from clippy.agents.registry import DEFAULT
from clippy.daemon.hooks.connection_limit import HANDLER_ARGS
from clippy.daemon.hooks.decode import MAX_BYTES, decode_body
from clippy.daemon.log import log
from clippy.model.answers import Choose

HEARTBEAT_SECS = 2
HEARTBEAT = b"    "  # agents skip whitespace, and hook.sh gives up below a byte a second
THREADED_BYTES = 256 * 1024
CARD_SECS = 7  # after this, a notice replaces the card, so that no agent waits unseen for 10 s
T = TypeVar("T")


class HookServer:
    def __init__(
        self,
        listeners: Mapping[str, HookListener],
        is_duplicate: Callable[[HookCall], bool] = lambda _: False,
        on_failure: Callable[[str, HookCall, Exception], None] = lambda *_: None,
    ) -> None:
        self._on_failure = on_failure
        self._tasks: set[asyncio.Task[PendingHook | None]] = set()
        self.listeners, self._is_duplicate = listeners, is_duplicate
        self._session_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def app(self, entry_point: str) -> web.Application:
        """`entry_point` names the socket or the port that this application serves."""

        async def post(request: web.Request) -> web.StreamResponse:
            return await self._post(request, entry_point)

        app = web.Application(client_max_size=MAX_BYTES + 1, handler_args=HANDLER_ARGS)
        app.router.add_post("/hook/{event}", post)
        return app

    async def _post(self, request: web.Request, entry_point: str) -> web.StreamResponse:
        if (agent := request.query.get("source", DEFAULT.name)) not in self.listeners:
            raise web.HTTPBadRequest(reason=f"source must be one of {', '.join(self.listeners)}", text="")
        payload = await _read_payload(request)
        if payload.keys() == {PROBE}:
            return web.Response(body=msgspec.json.encode(payload), content_type="application/json")
        call = _call_of(request, payload, entry_point)
        log.debug("Hook %s by the %s: %s", call.event, entry_point, _without_form_values(call))
        if self._is_duplicate(call):
            return web.Response()
        # The event counts even if its hook gives up first, so it is handled in a task of its own.
        handling = asyncio.create_task(self._handle_in_order(agent, call))
        self._tasks.add(handling)
        handling.add_done_callback(self._tasks.discard)
        try:
            await asyncio.wait([handling], timeout=HEARTBEAT_SECS)
            if handling.done() and handling.result() is None:
                return web.Response()
            return await _hold(request, handling)
        finally:
            handling.add_done_callback(_withdraw)  # a closed connection withdraws the request

    async def _handle_in_order(self, agent: str, call: HookCall) -> PendingHook | None:
        """Making a card can take a while, and a later event of that session must not overtake it."""
        async with self._session_locks.setdefault(call.session_id, asyncio.Lock()):
            try:
                async with asyncio.timeout(CARD_SECS):
                    return await self.listeners[agent].hear(call)
            except Exception as error:  # the agent then asks in its own terminal, and the user must be told
                log.exception("A %s hook could not be handled.", call.event[:40])
                self._on_failure(agent, call, error)
                return None


async def _read_payload(request: web.Request) -> dict[str, Any]:
    """Errors have no body: the original app's hooks would print it, and the model would read it."""
    try:
        if (request.content_length or 0) > MAX_BYTES:
            raise web.HTTPRequestEntityTooLarge(MAX_BYTES, 0)
        body = await request.read()
        return decode_body(body) if len(body) < THREADED_BYTES else await asyncio.to_thread(decode_body, body)
    except web.HTTPRequestEntityTooLarge:
        raise web.HTTPRequestEntityTooLarge(MAX_BYTES, 0, reason=f"body over {MAX_BYTES >> 20} MiB", text="") from None
    except ValueError as error:
        raise web.HTTPBadRequest(reason=f"malformed body: {str(error)!a}", text="") from None


def _call_of(request: web.Request, payload: dict[str, Any], entry_point: str) -> HookCall:
    session_id = payload.get("session_id", payload.get("sessionId"))  # the second is Copilot's spelling
    if not isinstance(session_id, str) or not session_id:
        raise web.HTTPBadRequest(reason="the body has no session_id", text="")
    pid = request.headers.get("X-Clippy-Pid", "")
    claimed = int(pid) if pid.isdecimal() and len(pid) < 10 and int(pid) > 0 else None
    known_pid = local_pid(claimed, request.get_extra_info("socket"))
    inner_pid = claimed if known_pid not in (None, claimed) else None
    return HookCall(
        request.match_info["event"], session_id, payload, request.headers, known_pid, entry_point, inner_pid
    )


def _without_form_values(call: HookCall) -> dict[str, Any]:
    """The payload, for the log. A form's values are in its result, and an MCP tool may repeat them in its own."""
    hidden: tuple[str, ...] = ()
    if call.event == "ElicitationResult":
        hidden = ("content",)
    elif "toolResult" in call.payload:  # it may hold a form's values, and its tool's name does not tell
        hidden = ("toolResult",)
    elif str(call.payload.get("tool_name")).startswith("mcp__"):
        hidden = ("tool_response", "error")
    return {key: "(not logged)" if key in hidden else value for key, value in call.payload.items()}


async def _hold(request: web.Request, handling: asyncio.Task[PendingHook | None]) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "application/json"})

    async def wait_for(result: asyncio.Future[T]) -> T:
        while not result.done():
            await asyncio.wait([result], timeout=HEARTBEAT_SECS)
            if not result.done():
                await response.write(HEARTBEAT)
        return result.result()

    with suppress(ConnectionError):
        await response.prepare(request)
        if pending := await wait_for(handling):
            decision = await wait_for(pending.decision)
            reply = None if decision is None else pending.reply(decision)
            if reply is not None:
                await response.write(msgspec.json.encode(reply))
            # The choices may be a form's values, which are never stored.
            log.debug("A hold ended with %s.", "choices" if isinstance(decision, Choose) else decision or "no decision")
    return response


def _withdraw(handling: asyncio.Task[PendingHook | None]) -> None:
    if not handling.cancelled() and (pending := handling.result()):
        pending.decision.cancel()
