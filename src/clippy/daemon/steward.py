"""Keeps the running settings and their file in step, whichever of the two changes."""

import asyncio
import logging
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec
from aiohttp import web

from clippy.daemon.hub import Hub
from clippy.model import ClippyError
from clippy.store.settings import VARIABLES, load_settings, plain


class Steward:
    def __init__(self, hub: Hub, path: Path) -> None:
        self.hub, self.path = hub, path
        self._turn = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        async def configure(request: web.Request) -> web.Response:
            changes = msgspec.json.decode(await request.read(), type=dict[str, object])
            await asyncio.shield(self.hub.spawn(self.change(changes)))
            return web.json_response(None)

        return [web.post("/settings", configure)]

    async def change(self, changes: Mapping[str, object]) -> None:
        for name, key in VARIABLES.items():
            if key in map(plain, changes) and os.environ.get(name, "").strip():
                raise ClippyError(f"{name} overrides {key}: start Clippy without it to change this here.")
        async with self._turn:
            await asyncio.to_thread(self._write, changes)
            await self._load()

    def _write(self, changes: Mapping[str, object]) -> None:
        from clippy.store.settings_edit import change_settings

        change_settings(self.path, changes)

    async def _load(self) -> None:
        settings, problems = await asyncio.to_thread(load_settings, self.path, os.environ, self.hub.settings)
        for problem in problems:
            logging.getLogger("clippy").warning(problem)
        self.hub.configure(settings)
