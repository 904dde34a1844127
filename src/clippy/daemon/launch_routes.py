"""The control routes that start agents in tmux, and attach terminals to them."""

import asyncio

import msgspec
from aiohttp import web
from msgspec.structs import replace

from clippy.daemon.launcher import Launcher
from clippy.messaging.routes import cleaned
from clippy.model.launches import Order


def launch_routes(launcher: Launcher) -> list[web.RouteDef]:
    hub = launcher.hub

    async def offer(_: web.Request) -> web.Response:
        from clippy.launch.choices import choices

        folders = [sender.folder for sender in reversed(hub.desk.senders()) if not sender.host]
        return _json(await asyncio.to_thread(choices, launcher.paths, folders))

    async def start(request: web.Request) -> web.Response:
        order = msgspec.json.decode(await request.read(), type=Order)
        order = replace(order, prompt=cleaned(order.prompt) if order.prompt.strip() else "")
        return _json(await asyncio.shield(hub.spawn(launcher.start(order))))

    async def attach(request: web.Request) -> web.Response:
        await launcher.attach(hub.desk.sender(msgspec.json.decode(await request.read(), type=str)), again=True)
        return _json(None)

    async def notice(request: web.Request) -> web.Response:
        if minder := launcher.minders.get(msgspec.json.decode(await request.read(), type=str)):
            minder.notice_link()
        return _json(None)

    return [
        web.get("/launches/choices", offer),
        web.post("/launches", start),
        web.post("/launches/notice", notice),
        web.post("/attach", attach),
    ]


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
