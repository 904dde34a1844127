"""Handles one agent's hooks from another machine, and keeps their content from affecting anything else on this one.

The agent's own listener gets no pid, and gets the path of a local copy in place of the transcript's. Every session id
that it reports gets the launch's or the link's id as a suffix, so no event can name a session from anywhere else.
"""

import asyncio
import dataclasses
import zlib
from asyncio import Future
from collections.abc import Collection, Coroutine, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from clippy.agents.protocol import AgentHost, HookCall, MessageChannels, PendingHook, StopRules
from clippy.agents.registry import agent_named, launcher_of
from clippy.agents.spec import HoldCheckingHost
from clippy.features.remote.local_side import LocalSide
from clippy.features.remote.machine import RemoteMachine, TranscriptCopy
from clippy.features.remote.pane import RemotePane
from clippy.features.remote.places import RemotePlace, hook_origin, load_places, save_places
from clippy.features.remote.ssh import SshConnection
from clippy.model.answers import Decision
from clippy.model.cards import Approval
from clippy.model.events import DialogOpened, Died, Ended, Event, Hold, Observation, Request, SessionInfo, Started
from clippy.model.settings import Settings

if TYPE_CHECKING:
    from clippy.agents.conversation import ConversationReader

MAX_SESSIONS = 32
MAX_COPIES = 32
MAX_PLACES = 128  # those of ended sessions are kept too, for their conversations
MAX_ID_CHARS = 200
ASKED_MEANWHILE = "It asks in its terminal on {host}: {title}"
FRESH_SECS = 0.7  # a hook gives up after 1.5 s
LAGS_SECS = (0.5, 3, 10, 20, 30, 60)  # a transcript lags behind the hooks, and a turn can end with no hook


def own_id(sender: SessionInfo) -> str:
    """Return the session's id as the agent knows it, without the launch's or the link's suffix."""
    return (sender.host and sender.session_id.rpartition("@")[0]) or sender.session_id


class RemoteListener:
    """A listener behind an origin's hook socket. It wraps the agent's own listener, and acts as its host."""

    def __init__(
        self,
        host: AgentHost,
        launch: LocalSide,
        placeholder: SessionInfo,
        restored: Sequence[SessionInfo],
        connection: SshConnection | None = None,
    ) -> None:
        """Its sessions start as copies of `placeholder`. If that names a launch, they all share one terminal."""
        self.host, self.launch, self.placeholder = host, launch, placeholder
        self._connection = connection or SshConnection(launch, placeholder.host)
        self.machine = RemoteMachine(self._connection)
        self.has_sessions = asyncio.Event()
        self._agent, self._launcher = agent_named(placeholder.agent), launcher_of(placeholder.agent)
        self._inner = self._launcher.remote_listener(HoldCheckingHost(self, self._agent), launch.paths, self.machine)
        self._names = self._agent.name_reader(launch.paths)
        self._copies: dict[str, TranscriptCopy] = {}
        # A slow or flooding connection must not take up all of the daemon's threads.
        self._fetch_lock, self._card_lock, self._save_lock = asyncio.Lock(), asyncio.Lock(), asyncio.Lock()
        self._fetches: dict[TranscriptCopy, asyncio.Task[None]] = {}
        self._refetches: dict[TranscriptCopy, asyncio.Task[None]] = {}
        self._places_file = launch.folder / f"{placeholder.agent}-sessions.json"
        self._places = load_places(self._places_file)
        self._is_late = False
        # The sessions as the agent's listener knows them, the latest last.
        self._senders: dict[str, SessionInfo] = {}
        for sender in restored:
            if sender.session_id != launch.id:
                path = self._place(own_id(sender)).transcript
                copy_path = str(self._copy_of(path).path) if path else ""
                self._senders[own_id(sender)] = replace(
                    sender, session_id=own_id(sender), pid=None, transcript=copy_path
                )
                self.has_sessions.set()

    async def hear(self, call: HookCall, *, late: bool = False) -> PendingHook | None:
        """A call that is `late` was missed, so its hook has returned, and a request of it can only be a notice."""
        copy_path = ""
        path = call.payload.get("transcript_path")
        if isinstance(path, str) and path.startswith("/") and len(path) < 4096 and "\0" not in path:
            copy = self._copy_of(path)
            copy_path = str(copy.path)
            if not (late and copy in self._refetches and not self._refetches[copy].done()):
                await asyncio.wait([self._fetch(copy)], timeout=FRESH_SECS)
            self._refetch_later(copy)
        self._note_place(call, str(path) if copy_path else "")
        payload = {**call.payload, "transcript_path": copy_path}
        async with self._card_lock:
            self._is_late = late
            try:
                return await self._inner.hear(dataclasses.replace(call, payload=payload, pid=None, inner_pid=None))
            finally:
                self._is_late = False

    def look(self, sender: SessionInfo, dialogs: int) -> Sequence[Observation]:
        if not (known := self._senders.get(own_id(sender))):
            return []
        copies = (copy for copy in list(self._copies.values()) if str(copy.path) == known.transcript)
        ahead = next((copy.clock_ahead_secs for copy in copies), 0)
        return [replace(seen, seconds=seen.seconds + ahead) for seen in self._inner.look(known, 0)]

    def title(self, sender: SessionInfo) -> str:
        """Only a title in the transcript is read. Any other file that a reader names would be this machine's."""
        known = self._senders.get(own_id(sender))
        return self._names.title(known) if known and self._names and not self._names.files_of(known) else ""

    def conversation(self, sender: SessionInfo) -> "ConversationReader | None":
        """The agent's own parser, on the whole transcript as the host has it."""
        from clippy.agents.jsonl_records import JsonlRecords
        from clippy.features.remote.records import RemoteRecords

        reader = self._agent.conversation(replace(sender, transcript=""), self.launch.paths)
        if not (reader and isinstance(reader.source, JsonlRecords)):
            return None
        session_id = own_id(sender)
        return reader._replace(source=RemoteRecords(self._connection, lambda: self._place(session_id).transcript))

    def pane_of(self, sender: SessionInfo) -> RemotePane | None:
        """The tmux pane that the session's hooks have named."""
        place = self._place(own_id(sender))
        if not (place.pane and place.pid):
            return None
        return RemotePane(self._connection, self._launcher.keyboard, place.tmux_socket, place.pane, place.pid)

    def stop_rules(self, sender: SessionInfo) -> StopRules | None:
        return self._inner.ways(replace(sender, session_id=own_id(sender), pid=None)).stop_key

    def sender_for(self, session_id: str) -> SessionInfo:
        return self._as_local(self._senders.get(session_id) or replace(self.placeholder, session_id=session_id))

    def lasting_pids(self) -> list[int]:
        return [place.pid for place in map(self._place, self._senders) if place.is_pid_lasting]

    def processes_ended(self, pids: Collection[int]) -> None:
        for session_id, sender in list(self._senders.items()):
            if (place := self._place(session_id)).is_pid_lasting and place.pid in pids:
                self.report(replace(sender, subagent=""), Died())

    def terminals(self, sender: SessionInfo) -> list[int]:
        return [sender.pid] if sender.pid else []

    def ways(self, sender: SessionInfo) -> MessageChannels:
        """Offer only the agent's queue, which runs on the remote host.

        Any other channel would use a remote path or pid on this machine.
        """
        known = self._senders.get(own_id(sender))
        transcript = known.transcript if known else ""
        ways = self._inner.ways(replace(sender, session_id=own_id(sender), pid=None, transcript=transcript))
        return MessageChannels(ways.queue, why_no_queue=ways.why_no_queue)

    def end_sessions(self, *, but: str = "", cleared: bool = False) -> None:
        for other in self._senders.keys() - {but}:
            self._end(other, cleared=cleared)

    def close(self) -> None:
        for refetch in self._refetches.values():
            refetch.cancel()

    # As the host of the agent's own listener

    @property
    def settings(self) -> Settings:
        return self.host.settings

    def report(self, sender: SessionInfo, event: Event) -> None:
        # One terminal shows one conversation, and not every end has a hook.
        if isinstance(event, Started) and self.placeholder.launch:
            self.end_sessions(but=sender.session_id, cleared=event.after_clear)
        elif isinstance(event, Started) and event.after_clear and (pid := self._place(sender.session_id).pid):
            in_process = [each for each in self._senders if each != sender.session_id and self._place(each).pid == pid]
            if len(in_process) == 1:  # with more, the process is a server, and nothing says which one was cleared
                self._end(in_process[0], cleared=True)
        self.host.report(self._track(sender), event)
        if isinstance(event, Ended | Died):
            self._untrack(sender.session_id)

    def ask(self, sender: SessionInfo, request: Request) -> Future[Decision | None]:
        if not self._is_late or request.hold is Hold.DETACHED:
            return self.host.ask(self._track(sender), request)
        card = request.card
        title = ASKED_MEANWHILE.format(host=self.placeholder.host, title=card.title)
        self.report(sender, DialogOpened(title, card.detail, request.call, verbatim=isinstance(card, Approval)))
        no_decision: Future[Decision | None] = asyncio.get_running_loop().create_future()
        no_decision.set_result(None)
        return no_decision

    def spawn(self, work: Coroutine[object, object, None]) -> object:
        return self.host.spawn(work)

    def _track(self, sender: SessionInfo) -> SessionInfo:
        known = self._senders.pop(sender.session_id, sender)
        sender = replace(sender, transcript=sender.transcript or known.transcript, folder=sender.folder or known.folder)
        self._senders[sender.session_id] = sender
        self.has_sessions.set()
        if len(self._senders) > MAX_SESSIONS:
            self._end(next(iter(self._senders)), cleared=False)
        return self._as_local(sender)

    def _untrack(self, session_id: str) -> SessionInfo:
        sender = self._senders.pop(session_id)
        if all(other.transcript != sender.transcript for other in self._senders.values()):
            for path in [path for path, copy in self._copies.items() if str(copy.path) == sender.transcript]:
                self._drop_copy(path)
        if not self._senders:
            self.has_sessions.clear()
        return sender

    def _as_local(self, sender: SessionInfo) -> SessionInfo:
        is_launch = bool(self.placeholder.launch)
        return replace(
            self.placeholder,
            session_id=f"{sender.session_id}@{self.launch.id}",
            folder=self.launch.connection_state().folder if is_launch else sender.folder,
            attended=is_launch or sender.attended,
            subagent=sender.subagent,
            subagent_name=sender.subagent_name,
        )

    def _end(self, session_id: str, *, cleared: bool) -> None:
        sender = self._as_local(replace(self._untrack(session_id), subagent=""))
        self.host.report(sender, Ended(cleared, keep_replies=not cleared))

    # Where its sessions are on the host

    def _place(self, session_id: str) -> RemotePlace:
        return self._places.get(session_id) or RemotePlace()

    def _note_place(self, call: HookCall, transcript: str) -> None:
        if len(call.session_id) > MAX_ID_CHARS:
            return
        origin, old = hook_origin(call.headers), self._places.pop(call.session_id, RemotePlace())
        if call.payload.get("agent_id") and old.transcript:  # a subagent can have a transcript of its own
            transcript = ""
        if call.event == "StopFailure" and old.is_pid_lasting:  # an agent may run this hook from a helper process
            origin = origin._replace(pid=old.pid)
        is_lasting = bool(origin.pid) and origin.pid == old.pid
        place = RemotePlace(transcript or old.transcript, origin.pid, is_lasting, origin.pane, origin.tmux_socket)
        self._places[call.session_id] = place
        if len(self._places) > MAX_PLACES:
            del self._places[next(each for each in self._places if each not in self._senders)]
        if place != old:
            self.host.spawn(self._save_places())

    async def _save_places(self) -> None:
        async with self._save_lock:
            await asyncio.to_thread(save_places, self._places_file, dict(self._places))

    # Transcripts

    def _copy_of(self, remote_path: str) -> TranscriptCopy:
        number = zlib.crc32(remote_path.encode())  # the same after a restart
        copy = self._copies.pop(remote_path, None) or TranscriptCopy(self._connection, remote_path, number)
        self._copies[remote_path] = copy
        if len(self._copies) > MAX_COPIES:
            self._drop_copy(next(iter(self._copies)))
        return copy

    def _drop_copy(self, remote_path: str) -> None:
        copy = self._copies.pop(remote_path)
        if refetch := self._refetches.pop(copy, None):
            refetch.cancel()
        self._fetches.pop(copy, None)
        with suppress(OSError):
            copy.path.unlink()

    def refresh_transcripts(self) -> None:
        for copy in self._copies.values():
            self._fetch(copy)

    def _fetch(self, copy: TranscriptCopy) -> asyncio.Task[None]:
        async def fetch() -> None:
            async with self._fetch_lock:
                await asyncio.to_thread(copy.refresh)

        if copy not in self._fetches or self._fetches[copy].done():
            self._fetches[copy] = asyncio.create_task(fetch())
        return self._fetches[copy]

    def _refetch_later(self, copy: TranscriptCopy) -> None:
        async def refetch() -> None:
            for lag in LAGS_SECS:
                await asyncio.sleep(lag)
                await asyncio.wait([self._fetch(copy)])

        if copy in self._refetches:
            self._refetches[copy].cancel()
        self._refetches[copy] = asyncio.create_task(refetch())
