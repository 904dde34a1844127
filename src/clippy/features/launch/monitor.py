"""Follows one launch: reports its start-up prompts and its connection, and cleans up when it ends.

Until the first hook arrives, a placeholder stands for its session. The monitor reads the screen only while the agent is
starting. After that it has no timer.
"""

import asyncio
import re
import time
from contextlib import AsyncExitStack, suppress

from msgspec.structs import replace

from clippy.agents.protocol import MessageChannels
from clippy.agents.registry import agent_named, launcher_of
from clippy.daemon.engine import Engine
from clippy.features.launch import notices, tmux, worktrees
from clippy.features.launch.launches import ConnectionPhase, ConnectionState, Launch, ResumeInfo
from clippy.features.launch.prompts import StartupPrompt, agent_prompt, ssh_prompt
from clippy.features.launch.worktree_offer import offer_removal
from clippy.features.remote.listener import RemoteListener, own_id
from clippy.features.remote.origin import Origin
from clippy.features.remote.pane import RemotePane
from clippy.features.remote.runtime_dir import tmux_socket
from clippy.model import ClippyError, events
from clippy.model.events import Event, SessionInfo, ToolUse
from clippy.model.launches import Launched

QUICK_SECS, SLOW_SECS = 0.25, 2
STEADY_SECS = 1  # an input box can flash by before a dialog
STUCK_SECS = 10
CLEAN_UP_SECS = 20
FIRST_STATUS_SECS = 45
STARTING = "starting…"
PROMPT = ToolUse("a prompt of the launch")


class LaunchMonitor:
    def __init__(self, engine: Engine, launch: Launch, *, awaited: bool) -> None:
        """`awaited` is true for a new launch, whose client waits for the first status, and false after a restart."""
        self.engine, self.launch, self.spec = engine, launch, launch.spec()
        self.launcher, self.label = launcher_of(self.spec.agent), agent_named(self.spec.agent).label
        self.pid: int | None = None
        self.remote: RemoteListener | None = None
        self._origin: Origin | None = None
        self._down_notice = ""
        self._first_status: asyncio.Future[Launched] = asyncio.get_running_loop().create_future()
        self._connection = ConnectionState() if awaited else launch.connection_state()
        self._starting = True
        self._prompt = StartupPrompt("", ())
        self._screen = ""
        self._screen_since = self._monitored_since = time.monotonic()
        self._box_since = 0.0  # when the agent's input box appeared, or 0 while there is none
        self._conversation = launch.conversation()
        self._latest_session = ""  # the session that was last in its terminal
        self._closing = AsyncExitStack()
        self._wake = asyncio.Event()
        if not awaited:
            self._first_status.cancel()

    @property
    def placeholder(self) -> SessionInfo:
        spec, key = self.spec, self.launch.id
        folder = self._connection.folder or self.spec.folder
        return SessionInfo(
            key, spec.agent, self.label, folder, self.pid, takes_prompts=True, launch=key, host=spec.host
        )

    async def open(self) -> None:
        self.pid = await asyncio.to_thread(tmux.pane_pid, self.launch)
        if self.spec.host and self.pid:
            self.remote = RemoteListener(self.engine, self.launch, self.placeholder, self._senders())
            connection, listeners = self.remote.machine.connection, {self.spec.agent: self.remote}
            self._origin = Origin(self.engine, connection, listeners, lambda: self._connection.runtime_dir)
            await self._origin.listen(self._closing)
        if self.pid and not self._senders():
            self.engine.report(self.placeholder, events.Interrupted(STARTING))
        if self._connection.phase is ConnectionPhase.DOWN:
            self._report_disconnected()
        elif self._origin and self._connection.phase is ConnectionPhase.UP:
            self.engine.spawn(self._origin.catch_up())

    def _report_disconnected(self) -> None:
        if not self._connection.tmux:
            self._report(notices.disconnected(self.spec, self.label))
            return
        for sender in self._senders()[-1:]:  # its turn goes on, and so does any prompt in its terminal
            self._down_notice = self.engine.notify(
                sender, notices.out_of_reach(self.spec, self.label, self._connection)
            )

    async def run(self) -> None:
        async with self._closing:
            with self.engine.following() as self._wake:
                while self.pid and not self.engine.stopping.is_set():
                    self._wake.clear()
                    self._save_conversation()
                    if self._is_settled:
                        await self._wake.wait()
                    elif await self._check_screen():
                        await asyncio.sleep(QUICK_SECS if self._unchanged_secs < STUCK_SECS else SLOW_SECS)
                    else:
                        break
        if not self.engine.stopping.is_set():
            await self._end()

    async def first_status(self) -> Launched:
        await asyncio.wait([self._first_status], timeout=FIRST_STATUS_SECS)
        self._set_first_status("It is still starting")
        return self._first_status.result()

    def connection_changed(self) -> None:
        """The reconnector waits for this call, so the change is reported before the agent's next hook."""
        before, self._connection = self._connection, self.launch.connection_state()
        if self._connection.phase is ConnectionPhase.DOWN and before.phase is not ConnectionPhase.DOWN:
            self._report_disconnected()
        elif self.remote and self._origin and self._connection.connections > max(before.connections, 1):
            self.engine.clear(self._down_notice, "cleared when the link came back")
            if self._connection.reattached:
                self.engine.spawn(self._origin.catch_up())
            else:
                if not self._connection.resumed:
                    self.engine.report(self.placeholder, events.Heartbeat())
                    self.remote.end_sessions()
                self._report(notices.reconnected(self.spec, self.label, self._connection))
        self._starting = True
        self._box_since = 0
        self._wake.set()

    def ways(self, sender: SessionInfo) -> MessageChannels:
        if self.remote and self._connection.phase is not ConnectionPhase.UP:
            return MessageChannels(why_none=f"{self.spec.host} is not connected")
        own = self.remote.ways(sender) if self.remote and sender.session_id != self.launch.id else MessageChannels()
        in_terminal = sender.session_id == self._latest_session and not self._connection.tmux
        keyboard = self.launcher.keyboard if in_terminal else None
        return MessageChannels(own.queue, keyboard, why_none="its terminal has moved on", why_no_queue=own.why_no_queue)

    def remote_pane(self, sender: SessionInfo) -> RemotePane | None:
        """The agent's own pane on the host. The pane here only shows it, and may lag behind."""
        state = self._connection
        if not (self.remote and state.tmux and state.phase is ConnectionPhase.UP):
            return None
        if sender.session_id not in (self._latest_session, *(each.session_id for each in self._senders()[-1:])):
            return None
        socket = tmux_socket(state.runtime_dir)
        return RemotePane(self.remote.machine.connection, self.launcher.keyboard, socket, "%0", program=state.tmux)

    @property
    def _is_settled(self) -> bool:
        return not self._starting and bool(self._senders())

    @property
    def _unchanged_secs(self) -> float:
        return time.monotonic() - self._screen_since

    def _senders(self) -> list[SessionInfo]:
        return [sender for sender in self.engine.core.senders() if sender.launch == self.launch.id]

    def _report(self, event: Event) -> None:
        for sender in self._senders()[-1:]:
            self.engine.report(self.placeholder if sender.session_id == self.launch.id else sender, event)

    def _save_conversation(self) -> None:
        for sender in self._senders()[-1:]:
            self._latest_session = sender.session_id
            agent_session_id = own_id(sender)
            has_prompt = bool(self.engine.core.state.records[sender.session_id].prompts)
            # Only a conversation that has a prompt can be resumed, and its id must not look like an option.
            resumable = has_prompt and re.fullmatch(r"\w[\w-]{0,99}", agent_session_id)
            if agent_session_id not in (self._conversation, self.launch.id) and (resumable or self._conversation):
                self._conversation = agent_session_id if resumable else ""
                self.spec = replace(self.spec, prompt="")
                with suppress(OSError):
                    self.launch.write("conversation", ResumeInfo(id=self._conversation))
                    self.launch.write("plan", self.spec)

    async def _check_screen(self) -> bool:
        """Return False once the launch has ended."""
        screen = await asyncio.to_thread(tmux.screen, self.launch)
        if not screen and await asyncio.to_thread(tmux.has_ended, self.launch):
            return False
        if screen != self._screen:
            self._screen, self._screen_since = screen, time.monotonic()
        if not self._senders():  # the agent is exiting, or is between two conversations
            if self._unchanged_secs > STUCK_SECS:
                self._starting = True
                self.engine.report(self.placeholder, events.Interrupted(STARTING))
        elif self.remote and self._connection.phase is not ConnectionPhase.UP:
            self._show_prompt(None if self._connection.phase is ConnectionPhase.ENDED else ssh_prompt(screen))
        elif self._has_begun or not self.launcher.keyboard.why_not_on_screen(screen, True):
            self._show_prompt(None)
            self._box_since = self._box_since or time.monotonic()
            if (steady := time.monotonic() - self._box_since) >= STEADY_SECS:
                self._announce_ready()
                # Only a hook proves that the agent has started.
                self._starting = self._latest_session == self.launch.id and steady < STUCK_SECS
        else:
            self._box_since = 0
            stuck = self._unchanged_secs > STUCK_SECS and not self._is_wait_explained
            self._show_prompt(agent_prompt(self.launcher, screen, stuck=stuck))
        return True

    @property
    def _is_wait_explained(self) -> bool:
        """Whether an item already names the call that the agent waits on, as one can after a restart."""
        entries = self.engine.core.state.inbox.of(self._latest_session)
        return any(entry.blocks_agent and entry.call not in (None, PROMPT) for entry in entries)

    @property
    def _has_begun(self) -> bool:
        """Whether hooks have reported work or a request. From then on, hooks report any dialog too."""
        core = self.engine.core
        record = core.state.records.get(self._latest_session)
        is_fresh = record is not None and record.heard_at > self._monitored_since  # and not from before a restart
        return is_fresh and not self._prompt.title and not core.is_at_rest(self._latest_session)

    def _announce_ready(self) -> None:
        placeholder = self.engine.core.state.records.get(self.launch.id)
        if placeholder and placeholder.activity == STARTING:
            self._report(events.Interrupted("ready"))
        self._set_first_status("It is running")

    def _show_prompt(self, prompt: StartupPrompt | None) -> None:
        title = prompt.title if prompt else ""
        if title == self._prompt.title:
            return
        self._report(events.DialogClosed(PROMPT))
        self._prompt = prompt or StartupPrompt("", ())
        if prompt:
            self._report(events.DialogOpened(title, notices.attach_advice(self.launch, prompt), PROMPT))
            self._set_first_status(title, needs_terminal=True)

    def _set_first_status(self, text: str, *, needs_terminal: bool = False) -> None:
        if not self._first_status.done():
            self._first_status.set_result(Launched(self.launch.id, text, needs_terminal))

    async def _end(self) -> None:
        failure = await asyncio.to_thread(notices.failure_of, self.launch, self.label)
        awaited = not self._first_status.done()
        if failure and not awaited and not self._latest_session:  # it ended while Clippy was not running
            self._latest_session = self.launch.id
            self.engine.report(self.placeholder, events.Heartbeat())
        self.engine.clear(self._down_notice, "cleared when its launch ended")
        for sender in self._senders():
            self.engine.report(sender, events.Died() if failure else events.Ended())
        if failure and not awaited:
            self.engine.alert(self._latest_session, notices.ended(self.spec, failure))
        for _ in range(20):  # the tmux server exits after the agent, unless the user has opened other windows there
            if not self.launch.is_running():
                await self._wait_for_reconnector()
                self.launch.remove()
                break
            await asyncio.sleep(0.1)
        if self.spec.worktree and awaited:
            await asyncio.to_thread(worktrees.discard, self.spec.worktree)
        elif self.spec.worktree:
            self.engine.spawn(offer_removal(self.engine, self.spec.worktree))
        if awaited and not self._first_status.done():
            self._first_status.set_exception(ClippyError(failure.line if failure else f"{self.label} ended at once."))

    async def _wait_for_reconnector(self) -> None:
        """The reconnector needs the launch's sockets to clean up on the remote host."""
        deadline = time.monotonic() + CLEAN_UP_SECS
        while self.launch.has_reconnector() and time.monotonic() < deadline and not self.engine.stopping.is_set():
            await asyncio.sleep(0.1)
