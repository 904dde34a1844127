"""Blocking calls to the daemon. A call that fails raises ClippyError with a message for the user."""

import os
from collections.abc import Generator, Iterator, Mapping
from types import NoneType
from typing import Any, Literal
from urllib.parse import quote, urlencode

import msgspec
from msgspec.structs import replace

from clippy.client.control_socket import OTHER_BUILD as OTHER_BUILD
from clippy.client.control_socket import ControlSocket
from clippy.client.control_socket import NotRunning as NotRunning
from clippy.client.control_socket import VersionMismatch as VersionMismatch
from clippy.model.answers import Answer
from clippy.model.desktop_requests import DesktopRequest, DesktopResult
from clippy.model.drafts import SavedDraft
from clippy.model.findings import Finding
from clippy.model.history import ClosedBy, DayTimeline
from clippy.model.launches import Launched, LaunchFormOptions, LaunchRequest
from clippy.model.restart import RestartCommand
from clippy.model.settings import KeyAction
from clippy.model.setup import InstallStatus, SetupOffer
from clippy.model.snapshot import Item, Session, Snapshot
from clippy.model.usage import Usage
from clippy.routes import LONG_TIMEOUT_SECS as LONG_TIMEOUT_SECS
from clippy.routes import TIMEOUT_SECS as TIMEOUT_SECS
from clippy.routes import (
    Body,
    Event,
    Reply,
    Route,
    Stream,
    desktop,
    history,
    inbox,
    launch,
    process,
    settings,
    usage,
    visibility,
)


def new_request_id() -> str:
    return os.urandom(12).hex()


def _target(path: str, id: str, query: Mapping[str, str] | None) -> str:
    path = path.format(id=quote(id, safe=""))
    return f"{path}?{urlencode(query)}" if query else path


def _decode(content: bytes, expected: Any) -> Any:
    try:
        return msgspec.json.decode(content, type=expected)
    except msgspec.ValidationError as error:
        raise VersionMismatch(OTHER_BUILD) from error


class Client(ControlSocket):
    def snapshot(self) -> Snapshot:
        return self.call(inbox.SNAPSHOT, None)

    def watch(self) -> Iterator[Snapshot]:
        """Yields a snapshot now and after every change, until Clippy quits.

        While this runs, the daemon assumes that someone can answer, and holds the requests that block an agent.
        """
        items: dict[str, Item] = {}
        sessions: dict[str, Session] = {}
        for update in self.events(inbox.EVENTS, query={"sessions_by_id": ""}, ends_with_quit=True):
            # An item or session that has not changed arrives as its id.
            listed = tuple(items[item] if isinstance(item, str) else item for item in update.items)
            items = {item.id: item for item in listed}
            given = update.snapshot.sessions if update.sessions is None else update.sessions
            whole = tuple(sessions[each] if isinstance(each, str) else each for each in given)
            sessions = {session.id: session for session in whole}
            yield replace(update.snapshot, items=listed, sessions=whole)

    def answer(
        self,
        item_id: str,
        answer: Answer,
        via: ClosedBy = ClosedBy.COMMAND_LINE,
        device: str = "",
        *,
        press: str = "",
        view: str = "",
        request_id: str = "",
    ) -> str:
        """Answers an item, and returns the outcome. A repeated `request_id` returns the first call's result.

        `press` is the id of the desktop request, if `clippy key` caused this answer. `view` names the view whose saved
        draft the answer uses.
        """
        query = {"via": via, "device": device, "press": press, "view": view}
        return self.call(inbox.ANSWER, answer, id=item_id, query=query, request_id=request_id or new_request_id())

    def save_draft(self, saved: SavedDraft) -> None:
        """The daemon keeps the draft until the same view sends it with an answer, or saves an empty one."""
        self.call(inbox.SAVE_DRAFT, saved)

    def drafts(self, view: str) -> list[SavedDraft]:
        return self.call(inbox.DRAFTS, view)

    def typing(self, item_id: str) -> None:
        self.call(inbox.TYPING, None, id=item_id)

    def later(self, session_id: str) -> None:
        self.call(visibility.LATER, session_id)

    def hide(self, session_id: str) -> None:
        self.call(visibility.HIDE, session_id)

    def show(self, session_id: str, how: Literal["once", "keep", "perch"] = "once") -> None:
        self.call(visibility.SHOW[how], session_id)

    def sleep(self, seconds: float) -> None:
        """Puts the buddies to sleep for this long. 0 wakes them, and also ends presenting."""
        self.call(visibility.SLEEP, seconds)

    def set_presenting(self, on: bool) -> None:
        """While it is on, Clippy shows no window and makes no sound. It outlasts a restart."""
        self.call(visibility.PRESENTING, on)

    def mute(self, session_id: str, muted: bool = True) -> None:
        """Stops a session's reviews and nudges, or brings them back."""
        self.call(visibility.MUTE, (session_id, muted))

    def put_first(self, session_id: str) -> str:
        """Makes this session's buddy use its project's character, and returns the project's name."""
        return self.call(visibility.PUT_FIRST, session_id)

    def configure(self, changes: Mapping[str, object]) -> None:
        """Merges nested changes into the settings and their file: all of them, or none. None removes a key."""
        self.call(settings.CHANGE, changes)

    def open_settings(self) -> None:
        self.call(desktop.OPEN_SETTINGS, None)

    def focus(self, session_id: str) -> str:
        return self.call(inbox.FOCUS, session_id)

    def send(self, session_id: str, text: str, *, afar: bool = False, request_id: str = "", view: str = "") -> str:
        """Sends a prompt, and returns its delivery status. A repeated `request_id` returns the first call's result.

        `afar` means that the text comes from a phone. With a `view`, the text is that view's saved draft: after an
        error it stays a draft, and does not become a notice.
        """
        query = {"view": view, "afar": ""} if afar else {"view": view}
        return self.call(inbox.SEND, (session_id, text), query=query, request_id=request_id or new_request_id())

    def stop_turn(self, session_id: str) -> str:
        """Interrupts a running turn, and returns what happened. It never answers an open prompt."""
        return self.call(inbox.STOP, session_id)

    def press(self, action: KeyAction) -> str:
        return self.call(desktop.PRESS_KEY, action)

    def errands(self) -> Iterator[DesktopRequest]:
        """Yields the daemon's requests to the desktop. Only the desktop calls this."""
        yield from self.events(desktop.REQUESTS)

    def finish(self, errand_id: str, outcome: DesktopResult) -> None:
        self.call(desktop.FINISH_REQUEST, outcome, id=errand_id)

    def keep_desktop(self, revival: RestartCommand | None) -> None:
        """Tells the daemon how to restart the desktop if it crashes. None cancels that, before a normal exit."""
        self.call(desktop.SET_RESTART_COMMAND, revival)

    def summon(self) -> None:
        self.call(visibility.SUMMON, None)

    def setup_offers(self) -> list[SetupOffer]:
        return self.call(settings.SETUP_OFFERS, None)

    def accept(self, offer: SetupOffer) -> list[str]:
        """Installs the hooks, and returns lines about the agent's readiness: a summary, then the steps and notes."""
        return self.call(settings.ACCEPT_OFFER, offer)

    def connections(self) -> list[InstallStatus]:
        return self.call(settings.HOOKS, None)

    def remove_hooks(self, agent: str) -> list[str]:
        return self.call(settings.REMOVE_HOOKS, agent)

    def clear_history(self) -> None:
        self.call(history.CLEAR, None)

    def send_test_card(self, agent: str) -> str:
        return self.call(settings.TEST_CARD, agent)

    def launch(self, order: LaunchRequest) -> Launched:
        return self.call(launch.START, order)

    def attach(self, session_id: str) -> None:
        """Opens a launched session in a new window of the user's terminal."""
        self.call(launch.ATTACH, session_id)

    def notice_launch(self, launch_id: str) -> None:
        """The SSH reconnector calls this after it writes a new connection state."""
        self.call(launch.CONNECTION_CHANGED, launch_id)

    def launch_choices(self) -> LaunchFormOptions:
        return self.call(launch.FORM_OPTIONS, None)

    def usage(self) -> Usage:
        return self.call(usage.USAGE, None)

    def day(self) -> DayTimeline:
        return self.call(history.DAY, None)

    def service_findings(self) -> list[Finding]:
        """Returns a finding for each background service that stays down, or one finding that all are running."""
        return self.call(process.SERVICES, None)

    def port_finding(self) -> Finding:
        return self.call(process.PORT, None)

    def quit(self) -> None:
        self.call(process.QUIT, None)

    def call(
        self,
        route: Route[Body, Reply],
        body: Body,
        *,
        id: str = "",
        query: Mapping[str, str] | None = None,
        request_id: str = "",
        timeout: float | None = None,
    ) -> Reply:
        """Calls any route of `clippy.routes`. `id` fills in the `{id}` of its path."""
        target = _target(route.path, id, query)
        content = b"" if route.body_type is NoneType else msgspec.json.encode(body)
        with self._open(route.method, target, content, timeout or route.timeout, request_id) as response:
            reply: Reply = _decode(response.read(), route.reply_type)
            return reply

    def events(
        self,
        stream: Stream[Event],
        *,
        id: str = "",
        query: Mapping[str, str] | None = None,
        ends_with_quit: bool = False,
    ) -> Generator[Event]:
        """Yields the events of a stream. With `ends_with_quit`, an end that the daemon did not announce is an error."""
        with self._open("GET", _target(stream.path, id, query), b"", None) as response:
            for line in response:
                if line == b"event: quit\n":
                    return
                if line.startswith(b"data: ") and line.endswith(b"\n"):
                    yield _decode(line.removeprefix(b"data: "), stream.event_type)
            if ends_with_quit:
                raise ConnectionError
