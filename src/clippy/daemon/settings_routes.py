"""The control routes behind the settings window."""

import asyncio

import msgspec
from aiohttp import web

from clippy.agents.offers import connections, disconnect
from clippy.daemon.errands import Errands
from clippy.daemon.historian import Historian
from clippy.daemon.steward import Steward
from clippy.model.errands import OpenSettings
from clippy.store.paths import Paths


def settings_routes(steward: Steward, historian: Historian, errands: Errands, paths: Paths) -> list[web.RouteDef]:
    async def configure(request: web.Request) -> web.Response:
        changes = msgspec.json.decode(await request.read(), type=dict[str, object])
        await asyncio.shield(steward.hub.spawn(steward.change(changes)))
        return web.json_response(None)

    async def open_window(_: web.Request) -> web.Response:
        return web.json_response(await errands.run(OpenSettings(), object, timeout=20))

    async def list_hooks(_: web.Request) -> web.Response:
        return web.json_response(msgspec.to_builtins(await asyncio.to_thread(connections, paths)))

    async def remove_hooks(request: web.Request) -> web.Response:
        agent = msgspec.json.decode(await request.read(), type=str)
        return web.json_response(await asyncio.to_thread(disconnect, paths, agent))

    async def clear_history(_: web.Request) -> web.Response:
        await asyncio.to_thread(historian.history.clear)
        return web.json_response(None)

    return [
        web.post("/settings", configure),
        web.post("/settings/open", open_window),
        web.get("/hooks", list_hooks),
        web.post("/hooks/remove", remove_hooks),
        web.post("/history/clear", clear_history),
    ]
