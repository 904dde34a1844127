"""The control socket's HTTP application, and the routes about the daemon's own process."""

from collections.abc import Iterable

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from clippy.client.deduplication import RepeatGuard
from clippy.client.status import status_of
from clippy.daemon.control.handlers import handle
from clippy.daemon.engine import Engine
from clippy.daemon.hooks.connection_limit import HANDLER_ARGS
from clippy.daemon.hooks.decode import MAX_BYTES
from clippy.model import ClippyError
from clippy.model.findings import Finding
from clippy.routes import process, status
from clippy.store.executable import build


class ControlServer:
    def __init__(self, engine: Engine, port_finding: Finding, routes: Iterable[web.RouteDef]) -> None:
        self.engine, self.port_finding, self.routes = engine, port_finding, routes

    def app(self) -> web.Application:
        middlewares = [_errors_as_responses, _once_per_id()]
        app = web.Application(middlewares=middlewares, client_max_size=MAX_BYTES, handler_args=HANDLER_ARGS)
        app.add_routes(
            [
                handle(status.BUILD, lambda _: build()),
                handle(status.STATUS, lambda _: status_of(self.engine.snapshot())),
                handle(process.QUIT, lambda _: self.engine.stop()),
                handle(process.PORT, lambda _: self.port_finding),
                *self.routes,
            ]
        )
        return app


def _once_per_id() -> Middleware:
    """A request with the same `X-Clippy-Request-Id` as an earlier one gets that one's result."""
    guard = RepeatGuard[bytes]()

    @web.middleware
    async def once(request: web.Request, handler: Handler) -> web.StreamResponse:
        async def reply_body() -> bytes:
            response = await handler(request)
            return response.body if isinstance(response, web.Response) and isinstance(response.body, bytes) else b""

        if request.method != "POST" or not (request_id := request.headers.get("X-Clippy-Request-Id")):
            return await handler(request)
        body = await guard.run(request_id, (request.path, await request.read()), reply_body)
        return web.Response(body=body, content_type="application/json")

    return once


@web.middleware
async def _errors_as_responses(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except (ClippyError, OSError) as error:
        raise web.HTTPConflict(text=str(error)) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise web.HTTPBadRequest(text=f"The daemon cannot read that: {error}") from None
