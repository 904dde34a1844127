"""The control routes that run the page for phones, and those that its server needs."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any

import msgspec
from aiohttp import web

from clippy.daemon.herald import Herald
from clippy.daemon.historian import Historian
from clippy.daemon.porter import Porter
from clippy.model.cards import Card
from clippy.model.history import Ending
from clippy.model.phone import Invitation
from clippy.store.history import DAY_SECS


def phone_routes(porter: Porter, herald: Herald, historian: Historian) -> list[web.RouteDef]:
    hub, devices = porter.hub, porter.devices

    def route(path: str, shape: object, work: Callable[[Any], Coroutine[object, object, object]]) -> web.RouteDef:
        async def handle(request: web.Request) -> web.Response:
            body = msgspec.json.decode(await request.read() or b"null", type=shape)
            result = await asyncio.shield(hub.spawn(work(body)))
            return web.Response(body=msgspec.json.encode(result), content_type="application/json")

        return web.post(path, handle)

    async def invite(_: None) -> Invitation:
        return await porter.invite()

    async def card_or_outcome(item_id: str) -> Card | str:
        return hub.desk.card_or_outcome(item_id)

    async def endings(session_id: str) -> list[Ending]:
        recent = await asyncio.to_thread(historian.history.endings, time.time() - DAY_SECS)
        return [ending for ending in recent if ending.session_id == session_id]

    return [
        route("/web", dict[str, object], porter.change),
        route("/web/invite", None, invite),
        route("/web/pair", tuple[str, str, str], lambda body: devices.pair(*body)),
        route("/web/admit", str, devices.admit),
        route("/web/revoke", str, devices.revoke),
        route("/web/test-message", None, lambda _: herald.post([])),
        route("/item", str, card_or_outcome),
        route("/endings", str, endings),
    ]
