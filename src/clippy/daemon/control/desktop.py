"""The routes that carry requests to the desktop, and its results back."""

from contextlib import suppress

from aiohttp import web

from clippy.daemon.control.handlers import (
    event_stream,
    handle,
    handle_request,
    handle_stream,
    refuse_if_expired,
    seconds_left,
    send_event,
)
from clippy.daemon.desktop_bridge import DesktopBridge
from clippy.daemon.engine import Engine
from clippy.model import ClippyError
from clippy.model.desktop_requests import DesktopResult, OpenSettings, PressHotkey
from clippy.model.settings import KeyAction
from clippy.routes import desktop

KEY_SECS = 3
OPEN_SETTINGS_SECS = 20


def desktop_routes(engine: Engine, bridge: DesktopBridge) -> list[web.RouteDef]:
    async def stream_requests(request: web.Request) -> web.StreamResponse:
        response = event_stream()
        try:
            with bridge.desktop() as queue, suppress(ConnectionError):
                engine.core.state.sees_windows = True
                await response.prepare(request)
                while desktop_request := await queue.get():
                    await send_event(response, desktop_request)
        finally:
            engine.core.state.sees_windows = bridge.has_desktop
            engine.publish()  # a message to a phone may have been waiting for the user to leave
        return response

    def finish(result: DesktopResult, request: web.Request) -> None:
        bridge.finish(request.match_info["id"], result)

    def refuse_if_presenting() -> None:
        if engine.core.state.presenting:
            raise ClippyError("Presenting is on, so Clippy shows no window: `clippy presenting off` ends it.")

    async def open_settings(_: None) -> object:
        refuse_if_presenting()
        return await bridge.run(OpenSettings(), object, timeout=OPEN_SETTINGS_SECS)

    async def press_key(action: KeyAction, request: web.Request) -> str:
        refuse_if_expired(request)
        refuse_if_presenting()
        press = PressHotkey("focus", opens_board=True) if action == "board" else PressHotkey(action)
        return await bridge.run(press, str, timeout=min(KEY_SECS, seconds_left(request)))

    return [
        handle_stream(desktop.REQUESTS, stream_requests),
        handle_request(desktop.FINISH_REQUEST, finish),
        handle_request(desktop.PRESS_KEY, press_key),
        handle(desktop.OPEN_SETTINGS, open_settings),
    ]
