"""The daemon's service for linked hosts and containers. Most of its code loads with the first of them."""

import asyncio
import dataclasses
import re
from typing import TYPE_CHECKING

from aiohttp import web
from msgspec.structs import replace

from clippy.agents.protocol import HookCall, MessageChannels
from clippy.daemon.control.handlers import handle
from clippy.daemon.engine import Engine
from clippy.features.remote.links import Link, LinkRecord, stored_links
from clippy.features.remote.listener import RemoteListener
from clippy.features.remote.pane import RemotePane
from clippy.features.remote.ssh_config import checked_host
from clippy.features.remote.stopping import can_stop, stop_turn
from clippy.model import ClippyError
from clippy.model.cards import Notice
from clippy.model.events import CLIPPY, SessionInfo
from clippy.model.links import ContainerSetup, LinkPlan, LinkRequest, LinkStatus, UnlinkRequest
from clippy.routes import links as routes
from clippy.store.paths import Paths

if TYPE_CHECKING:
    from clippy.features.remote.installing import Install
    from clippy.features.remote.link_monitor import LinkMonitor

MAX_LINKS = 32
MAX_PLANS = 8
CONTAINER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,62}")


class LinkService:
    place = ""

    def __init__(self, engine: Engine, paths: Paths) -> None:
        self.engine, self.paths = engine, paths
        self._monitors: dict[str, LinkMonitor] = {}  # by the link's id
        self._plans: dict[str, Install] = {}
        self._changing = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        shielded = self.engine.run_shielded
        return [
            handle(routes.LINKS, lambda _: self._statuses()),
            handle(routes.PLAN, self._plan),
            handle(routes.CONNECT, lambda plan_id: shielded(self._connect(plan_id))),
            handle(routes.DISCONNECT, lambda request: shielded(self._disconnect(request))),
            handle(routes.ADD_CONTAINER, lambda name: shielded(self._add_container(name))),
            handle(routes.REMOVE_CONTAINER, lambda name: shielded(self._remove_container(name))),
        ]

    async def restore(self) -> None:
        problems: list[str] = []
        for link in await asyncio.to_thread(stored_links, self.paths, problems):
            try:
                await self._open(link)
            except (ClippyError, OSError) as error:
                problems.append(f"{link.record.host}: {error}")
        for problem in problems:
            self.engine.notify(CLIPPY, Notice("I cannot hear another machine", problem))

    async def close(self) -> None:
        await asyncio.gather(*(monitor.close() for monitor in self._monitors.values()))

    def listener_of(self, sender: SessionInfo) -> RemoteListener | None:
        monitor = self._monitor_of(sender)
        return monitor.origin.listeners.get(sender.agent) if monitor else None

    def ways(self, sender: SessionInfo) -> MessageChannels:
        listener = self.listener_of(sender)
        if (why := self.why_unreachable(sender)) or not listener:
            return MessageChannels(why_none=why)
        return dataclasses.replace(listener.ways(sender), why_none=f"it does not run in tmux on {sender.host}")

    def why_unreachable(self, sender: SessionInfo) -> str:
        monitor = self._monitor_of(sender)
        if monitor and monitor.link.record.is_container:
            return "it runs in a container, which only sends events"
        return "" if monitor and monitor.status.state == "connected" else f"{sender.host} is not connected"

    def _monitor_of(self, sender: SessionInfo) -> "LinkMonitor | None":
        return self._monitors.get(sender.session_id.rpartition("@")[2]) if self.owns(sender) else None

    def _statuses(self) -> list[LinkStatus]:
        hosts = (each.status for each in self._monitors.values() if not each.link.record.is_container)
        return sorted(hosts, key=lambda status: status.host)

    def _link(self, record: LinkRecord) -> Link:
        """The link that has this name, or else a new one."""
        link = Link.of(self.paths, record)
        if monitor := self._monitors.get(link.id):
            if monitor.link.record.host != record.host:
                raise ClippyError(f"That name gets the same id as {monitor.link.record.host}: use another.")
            return monitor.link
        if len(self._monitors) >= MAX_LINKS:
            raise ClippyError(f"Clippy hears at most {MAX_LINKS} hosts and containers: remove one first.")
        return link

    async def _open(self, link: Link) -> "LinkMonitor":
        from clippy.features.remote.link_monitor import LinkMonitor

        if old := self._monitors.get(link.id):
            await old.close()
        monitor = self._monitors[link.id] = LinkMonitor(self.engine, link)
        await monitor.open()
        return monitor

    async def _plan(self, request: LinkRequest) -> LinkPlan:
        from clippy.features.remote.installing import plan_install

        link = self._link(LinkRecord(1, checked_host(request.host)))
        link = link._replace(record=replace(link.record, agent_socket=request.agent_socket))
        planned = await asyncio.to_thread(plan_install, link, is_connected=link.id in self._monitors)
        self._plans[planned.shown.id] = planned
        if len(self._plans) > MAX_PLANS:
            del self._plans[next(iter(self._plans))]
        return planned.shown

    async def _connect(self, plan_id: str) -> LinkStatus:
        from clippy.features.remote.installing import install

        if not (planned := self._plans.pop(plan_id, None)):
            raise ClippyError("That plan is out of date: connect again.")
        link = planned.link
        async with self._changing:
            known = self._monitors.get(link.id)
            if known and known.status.state == "connected" and not planned.changes:
                return known.status  # opening it again would cut its holds
            try:
                await asyncio.to_thread(install, planned)
            except ClippyError:
                if not known and link.folder.exists():  # it is half done, and `clippy disconnect` must find it
                    await self._open(link)
                raise
            monitor = await self._open(link)
            status = await monitor.first_status()
            if status.state != "connected" and not known:
                await self._unlink(monitor, purge=False)
                raise ClippyError(f"{status.problem} Its hooks were taken out again.")
            return status

    async def _disconnect(self, request: UnlinkRequest) -> str:
        async with self._changing:
            host = request.host.strip()
            if not (monitor := self._monitors.get(Link.of(self.paths, LinkRecord(1, host)).id)):
                raise ClippyError(f"{host} is not linked: `clippy connect --list` shows the hosts that are.")
            return await self._unlink(monitor, purge=request.purge)

    async def _unlink(self, monitor: "LinkMonitor", *, purge: bool) -> str:
        from clippy.features.remote.installing import delete_backups, uninstall

        link, record = monitor.link, monitor.link.record
        await monitor.close()  # first, or a reconnection could put the scripts back
        try:
            notes = await asyncio.to_thread(uninstall, link)
            outcome = " ".join([f"Disconnected {record.host}, and removed Clippy's hooks and folder there.", *notes])
        except ClippyError as error:
            if not purge:
                await self._open(link)
                raise ClippyError(f"{error} It stays linked: try again, or forget it with --purge.") from error
            outcome = f"{error} Clippy has forgotten it. To silence its hooks, delete {record.hook_folder} there."
        self._forget(monitor)
        if purge:
            await asyncio.to_thread(delete_backups, link)
        return outcome

    def _forget(self, monitor: "LinkMonitor") -> None:
        for listener in monitor.origin.listeners.values():
            listener.end_sessions()
        del self._monitors[monitor.link.id]
        monitor.link.remove()

    async def _add_container(self, name: str) -> ContainerSetup:
        from clippy.features.remote.containers import prepare

        if not CONTAINER_NAME.fullmatch(name):
            raise ClippyError(f"“{name}” cannot name a container: use up to 63 letters, digits, dots and dashes.")
        async with self._changing:
            link = self._link(LinkRecord(1, name, is_container=True))
            setup = await asyncio.to_thread(prepare, link)
            if link.id not in self._monitors:
                await self._open(link)
            return setup

    async def _remove_container(self, name: str) -> None:
        async with self._changing:
            if not (monitor := self._monitors.get(Link.of(self.paths, LinkRecord(1, name, is_container=True)).id)):
                raise ClippyError(f"There is no container named {name}: `clippy container --list` shows them.")
            await monitor.close()
            self._forget(monitor)

    # As the owner of its sessions

    def owns(self, session: SessionInfo) -> bool:
        return bool(session.host) and not session.launch

    def claim(self, session: SessionInfo) -> SessionInfo:
        return session

    def already_reported(self, call: HookCall) -> bool:
        return False

    async def show(self, session: SessionInfo) -> bool:
        raise ClippyError(f"It runs on {session.host}, and Clippy does not know which of your windows shows it.")

    async def send(self, session: SessionInfo, text: str) -> str:
        raise ClippyError("An agent on another machine takes its prompts through its terminal.")

    def remote_pane(self, session: SessionInfo) -> RemotePane | None:
        listener = self.listener_of(session)
        return listener.pane_of(session) if listener and not self.why_unreachable(session) else None

    def can_stop(self, session: SessionInfo) -> bool:
        listener = self.listener_of(session)
        return can_stop(session, listener, listener.pane_of(session) if listener else None)

    async def stop(self, session: SessionInfo) -> str:
        if why := self.why_unreachable(session):
            raise ClippyError(why)
        return await stop_turn(self.engine, session, self.listener_of(session), self.remote_pane(session))
