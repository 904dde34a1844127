"""Finds a session's terminal, and takes the user there."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress

import psutil
from msgspec.structs import replace

from clippy.agents.protocol import Listener
from clippy.core.pet_names import project_name
from clippy.core.stopping import set_stop_route
from clippy.daemon.desktop_bridge import LISTING_TIMEOUT_SECS, DesktopBridge
from clippy.daemon.engine import Engine
from clippy.daemon.sessions.stop_routes import find_interrupt, stopping_owner
from clippy.daemon.update_throttle import ChangeKind
from clippy.describe.cards import questions
from clippy.model import ClippyError
from clippy.model.answers import Choose
from clippy.model.cards import Notice, Option, Question
from clippy.model.desktop_requests import GetPresence, RaiseWindow
from clippy.model.events import Hold, Request, SessionInfo, ToolUse
from clippy.model.places import Presence, TerminalLocation
from clippy.terminals.resolve import RunScript, locate, pane_title, select

WHICH_TERMINAL = "Which terminal is this session in?"
STOP_CHECK_DELAY_SECS = 0.05  # a card often comes at the same moment, and is more urgent


class TerminalLocator:
    def __init__(self, engine: Engine, listeners: Mapping[str, Listener], desktop: DesktopBridge) -> None:
        self.engine, self.listeners, self.desktop = engine, listeners, desktop
        self._chosen: dict[str, int] = {}
        self._asking: set[str] = set()

    async def terminals(self, sender: SessionInfo) -> list[int]:
        pids = await asyncio.to_thread(self.listeners[sender.agent].terminals, sender)
        if pids == [self._chosen.get(sender.session_id)]:
            return pids
        self._chosen = {key: pid for key, pid in self._chosen.items() if self.engine.core.live_sender(key)}
        # If only one terminal matches and no other session has it, remember it. Then a terminal that opens later does
        # not make the choice unclear.
        if len(pids) == 1 and pids[0] not in self._chosen.values():
            self._chosen[sender.session_id] = pids[0]
        chosen = self._chosen.get(sender.session_id, 0)
        return [chosen] if chosen in pids else pids

    async def relocate(self, sender: SessionInfo) -> None:
        if owner := self.engine.owners.without_terminal(sender):
            self._set_location(sender, TerminalLocation(owner.place))
            return
        pids = await self.terminals(sender)
        place = await asyncio.to_thread(_location_of, pids, self.desktop.listing_runner())
        self._set_location(sender, await self._with_front_window(sender, place))

    async def check_stop_route(self, sender: SessionInfo) -> None:
        """Work out whether the views may offer Stop for this session."""
        await asyncio.sleep(STOP_CHECK_DELAY_SECS)
        exists = stopping_owner(self.engine.owners.of(sender), sender) is not None
        if not (exists or sender.driven):
            listener, run_script = self.listeners[sender.agent], self.desktop.listing_runner()
            with suppress(ClippyError):
                exists = bool(
                    await asyncio.to_thread(lambda: find_interrupt(sender, listener.ways(sender), run_script))
                )
        record = self.engine.core.state.records.get(sender.session_id)
        if record and record.has_stop_route != exists:
            with self.engine.changing(ChangeKind.SESSION):
                set_stop_route(self.engine.core.state, sender.session_id, exists=exists)

    async def go_to(self, sender: SessionInfo, *, stay: bool) -> str:
        """Return a status for the user. A failure also stays in the inbox, until it is dismissed."""
        if owner := self.engine.owners.without_terminal(sender):
            await owner.show(sender)
            return "Opened its transcript."
        try:
            app, sure = await self.bring_forward(sender)
        except ClippyError as error:
            self.engine.alert(sender.session_id, Notice("I could not take you there", str(error)))
            raise
        with self.engine.changing() as now:
            self.engine.core.arrive(sender.session_id, now, stay=stay, sure=sure)
        return f"Went to {app}." if sure else f"Raised {app}, but I am not sure which tab or pane it is in."

    async def bring_forward(self, sender: SessionInfo) -> tuple[str, bool]:
        """Return the app's name, and whether both the pane and the window are certain to be the right ones."""
        if (owner := self.engine.owners.of(sender)) and await owner.show(sender):
            await self.relocate(sender)
            return "a new terminal", True
        pids = await self.terminals(sender)
        if not pids:
            raise ClippyError("No terminal is known for this session.")
        pid = pids[0] if len(pids) == 1 else await self._ask_which(sender, pids)
        place, exact = await asyncio.to_thread(select, pid, self.desktop.script_runner())
        place = self._set_location(sender, place)
        if not place.app:
            if place.label:
                raise ClippyError(f"It is in {place.label}, with no terminal attached.")
            raise ClippyError("No window is known for this session.")
        try:
            is_right_window = await self.desktop.run(RaiseWindow(place), bool)
        except ClippyError as error:
            done = "Its pane is selected, but " if exact and place.label else ""
            raise ClippyError(f"{done}{place.app} was not raised: {str(error).rstrip('.')}.") from error
        if place.in_front_window:
            self._set_location(sender, await self._with_front_window(sender, place))
        return place.app, is_right_window and exact

    async def _with_front_window(self, sender: SessionInfo, place: TerminalLocation) -> TerminalLocation:
        """Learn the window's id while it has the keyboard, for a terminal that only says which pane is in front."""
        if place.in_front_window:
            with suppress(ClippyError):
                asked = GetPresence({sender.session_id: place})
                presence = await self.desktop.run(asked, Presence, LISTING_TIMEOUT_SECS)
                if presence.active is not None and presence.windows.get(sender.session_id) == presence.active:
                    return replace(place, window_hint=presence.active)
        return place

    def _set_location(self, sender: SessionInfo, place: TerminalLocation) -> TerminalLocation:
        project = project_name(sender.folder)
        place = replace(place, title=place.title or project)
        if place.pids and place.in_front is None and not place.label and project != sender.agent:
            place = replace(place, title_words=(sender.agent, project))  # as in Konsole's "my-app : claude"
        record = self.engine.core.state.records.get(sender.session_id)
        if place.window_hint is None and record and record.place and record.place.pids == place.pids:
            place = replace(place, window_hint=record.place.window_hint)  # the same processes, so the same tab
        stored = replace(place, in_front_window=False)  # another window may be in front by the time that it is used
        if not self.engine.core.has_place(sender.session_id, stored):
            with self.engine.changing(ChangeKind.SESSION):
                self.engine.core.set_place(sender.session_id, stored)
        return place

    async def _ask_which(self, sender: SessionInfo, pids: list[int]) -> int:
        if sender.session_id in self._asking:
            raise ClippyError("Say which terminal it is first.")
        self._asking.add(sender.session_id)
        try:
            options = await asyncio.to_thread(lambda: {_option(pid): pid for pid in sorted(pids)})
            question = Question(WHICH_TERMINAL, tuple(options), "Terminal")
            card = replace(questions((question,), None), title="Several terminals fit. I will ask only once")
            answer = await self.engine.ask(sender, Request(card, ToolUse(WHICH_TERMINAL), Hold.ASIDE))
        finally:
            self._asking.remove(sender.session_id)
        for option, pid in options.items():
            if answer == Choose(((option.label,),)):
                self._chosen[sender.session_id] = pid
                return pid
        raise ClippyError("None of the terminals was chosen.")


def _location_of(pids: list[int], run_script: RunScript) -> TerminalLocation:
    if len(pids) == 1:
        return locate(pids[0], run_script)
    # With several terminals, the buddy perches on none. Naming an app keeps the button, which then asks which one.
    apps = {locate(pid).app for pid in pids} - {""}
    if len(apps) == 1:
        return TerminalLocation(apps.pop())
    return TerminalLocation("terminal" if apps else "")


def _option(pid: int) -> Option:
    place = locate(pid)
    started = ""
    with suppress(psutil.Error):
        started = time.strftime("opened at %H:%M:%S", time.localtime(psutil.Process(pid).create_time()))
    label = " · ".join(filter(None, (place.app, place.label, started, f"process {pid}")))
    return Option(label, pane_title(pid))
