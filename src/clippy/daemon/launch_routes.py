"""The control routes that start agents."""

import asyncio

import msgspec
from aiohttp import web

from clippy.daemon.hub import Hub
from clippy.store.paths import Paths


def launch_routes(hub: Hub, paths: Paths) -> list[web.RouteDef]:
    async def offer(_: web.Request) -> web.Response:
        from clippy.launch.choices import choices

        folders = [sender.folder for sender in reversed(hub.desk.senders()) if not sender.host]
        return _json(await asyncio.to_thread(choices, paths, folders))

    return [web.get("/launches/choices", offer)]


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
