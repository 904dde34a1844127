"""The control routes that say when and how buddies appear. None of them answers anything."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from aiohttp import web

from clippy.daemon.hub import Hub

Nap = Annotated[float, msgspec.Meta(ge=0, le=86_400)]


def buddy_routes(hub: Hub) -> list[web.RouteDef]:
    def route(path: str, shape: object, change: Callable[[Any, float], object]) -> web.RouteDef:
        async def handle(request: web.Request) -> web.Response:
            body = msgspec.json.decode(await request.read(), type=shape)
            with hub.changing() as now:
                return web.json_response(change(body, now))

        return web.post(path, handle)

    attention = hub.desk.attention
    return [
        route("/later", str, attention.later),
        route("/hide", str, attention.hide),
        route("/show/once", str, attention.show),
        route("/show/keep", str, lambda session_id, now: attention.show(session_id, now, keep=True)),
        route("/show/perch", str, lambda session_id, now: attention.show(session_id, now, keep=True, perch=True)),
        route("/sleep", Nap, attention.sleep),
        route("/put-first", str, lambda session_id, _: hub.desk.put_first(session_id)),
    ]
