"""Binds the listener, and serves the page's own files."""

import errno
import json
import logging
import socket
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from clippy.client.phone import PhoneClient
from clippy.describe import labels
from clippy.model import ClippyError
from clippy.model.phone import WebAddress
from clippy.model.settings import WebSettings
from clippy.store.paths import Paths
from clippy.web.addresses import LOOPBACK, ListenAddress, origin
from clippy.web.api import Api
from clippy.web.art import ICON_SIZES, icon
from clippy.web.middleware import add_headers, explain, own_site_only

MAX_BODY_BYTES = 1 << 20
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".json": "application/manifest+json"}


async def listen(settings: WebSettings, paths: Paths) -> WebAddress:
    site = ListenAddress.of(settings)
    listener = _bind(site.bind, settings.port)
    tls = None
    if site.tls:
        from clippy.web.certificates import tls_for

        tls = tls_for(settings, site, paths)
    app = web.Application(middlewares=[explain, own_site_only(site)], client_max_size=MAX_BODY_BYTES)
    app.on_response_prepare.append(add_headers)
    app.add_routes([*_files(), *Api(PhoneClient(paths)).routes()])
    # aiohttp would log a malformed request's headers, which may hold a token. `explain` logs Clippy's own errors.
    silent = logging.Logger("silent", logging.CRITICAL)
    # On macOS, setting keep-alive fails if the peer has already gone. A page renews its stream anyway.
    runner = web.AppRunner(app, handler_cancellation=True, access_log=None, logger=silent, tcp_keepalive=False)
    await runner.setup()
    await web.SockSite(runner, listener, ssl_context=tls.context if tls else None).start()
    url = site.public or origin("https" if tls else "http", site.host, listener.getsockname()[1])
    return WebAddress(f"{url}/", tls.fingerprint if tls else "", bool(tls) and not settings.certificate)


def _bind(address: str, port: int) -> socket.socket:
    try:
        family, *_, place = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(place[:4], family=family, dualstack_ipv6=address == "::")
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None)
        if number in (errno.EADDRINUSE, errno.EACCES):
            why = "is taken" if number == errno.EADDRINUSE else "is closed to your user"
            raise ClippyError(f"Port {port} {why}: choose another, as in `clippy web --port 8443`.") from None
        fix = "give one of its own, or 0.0.0.0 for all" if address != LOOPBACK else "bring up its loopback interface"
        raise ClippyError(f"{address} is not an address of this computer: {fix}.") from None


def labels_module() -> str:
    """The shared labels as a JavaScript module, so that the page has no copy of them."""
    texts = {name: text for name, text in vars(labels).items() if name.isupper() and isinstance(text, str)}
    return "".join(f"export const {name} = {json.dumps(text)};\n" for name, text in texts.items())


def _files() -> list[web.RouteDef]:
    """Reads each file once and gives it its own route, so that a request can never name a path on disk."""

    def fixed(body: bytes, content_type: str) -> Handler:
        async def handle(_: web.Request) -> web.Response:
            response = web.Response(body=body, content_type=content_type)
            response.enable_compression()
            return response

        return handle

    files = [file for file in Path(__file__).with_name("page").iterdir() if file.suffix in TYPES]
    bodies = {file.name: file.read_bytes() for file in files} | {"labels.js": labels_module().encode()}
    # Otherwise a browser learns of each level of imports one round trip later, which a slow link makes long.
    modules = sorted(name for name in bodies if name.endswith(".js") and name != "service-worker.js")
    preloads = "".join(f'<link rel="modulepreload" href="{name}">' for name in modules)
    bodies["index.html"] = bodies["index.html"].replace(b"</head>", f"{preloads}</head>".encode())
    return [
        *(
            web.get(f"/{name}".removesuffix("index.html"), fixed(body, TYPES[Path(name).suffix]))
            for name, body in bodies.items()
        ),
        *(web.get(f"/icon-{size}.png", fixed(icon(size), "image/png")) for size in ICON_SIZES),
    ]
