"""Turns Codex's hook calls into events and requests, and polls for what no hook reports."""

import asyncio
import dataclasses
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from clippy.agents.codex import rollout
from clippy.agents.codex.calls import RecentCalls
from clippy.agents.codex.context_and_limits import context_observations
from clippy.agents.codex.dialogs import DialogCheck, last_call
from clippy.agents.codex.helper_threads import is_helper, is_helpers_reply
from clippy.agents.codex.home import LABEL, NAME, CodexHome
from clippy.agents.codex.hook_events import event_of
from clippy.agents.codex.interrupt import interrupt_in_server, why_not_escape
from clippy.agents.codex.payload import ASYNC_QUESTION, PERMISSIONS, QUESTION, Payload
from clippy.agents.codex.process import ProcessKind, codex_behind, open_rollouts, process_kind_of
from clippy.agents.codex.questions import async_card, async_message
from clippy.agents.codex.queue import PAUSED, queue_arguments, queue_message, start_queue
from clippy.agents.codex.requests import hook_prompt
from clippy.agents.codex.servers import Servers
from clippy.agents.codex.sessions import Allowed, Session
from clippy.agents.codex.statuses import ServerThread
from clippy.agents.codex.subscription import IN_TERMINAL
from clippy.agents.codex.terminal import terminals_of
from clippy.agents.codex.turns import current_turn
from clippy.agents.launching import RemoteShell
from clippy.agents.payloads import lenient
from clippy.agents.protocol import AgentHost, HookCall, MessageChannels, PendingHook, StopRules
from clippy.agents.remembered import remember
from clippy.hooks.installs import profile_folders
from clippy.model import ClippyError, events
from clippy.model.answers import Allow, Choose, Decision
from clippy.model.events import ConversationEnd, Hold, Observation, Request, SeenDialog, SeenNoDialog, SessionInfo
from clippy.store.paths import Paths

REMEMBERED = 64
MAX_SESSIONS = 2000
CARD_SECS = 1.5  # if a waiting thread has no card after this long, it gets a notice instead


class _HookSource(NamedTuple):
    process_kind: ProcessKind
    attended: bool
    pid: int | None = None  # of the Codex that ran the hook
    helper: str = ""  # the thread's own id, if its rollout shows that Codex runs it for itself


class CodexListener:
    def __init__(self, host: AgentHost, paths: Paths, remote: RemoteShell | None = None) -> None:
        self.host = host
        self.paths = paths
        self.remote = remote
        self._calls = RecentCalls()
        self._servers = Servers(host, self._calls, self._on_waiting)
        self._sessions: dict[str, Session] = {}
        self._projects: dict[str, str] = {}
        self._terminals: deque[SessionInfo] = deque(maxlen=REMEMBERED)
        self._turns: dict[object, _HookSource] = {}
        self._asking_helpers: deque[tuple[str, str]] = deque(maxlen=REMEMBERED)  # (session id, thread id)
        self._loop: asyncio.AbstractEventLoop | None = None
        with suppress(RuntimeError):
            self._loop = asyncio.get_running_loop()

    async def hear(self, call: HookCall) -> PendingHook | None:
        payload = lenient(call.payload, Payload)
        process_kind, attended, pid, helper = await self._hook_source(call.pid, payload)
        sender = SessionInfo(
            call.session_id,
            NAME,
            LABEL,
            folder=await self._project(call, payload),
            pid=pid if process_kind in (ProcessKind.TERMINAL, ProcessKind.EXEC) else None,
            transcript="" if payload.agent_id else payload.transcript_path,  # a subagent has one of its own
            subagent=payload.agent_id,
            subagent_name="subagent" if payload.agent_type == "default" else payload.agent_type,
            attended=attended,
            takes_prompts=True,
        )
        session = self._session(call.session_id)
        if call.event == "SessionStart":
            session.is_fork = payload.source == "fork"
        # A side conversation has no rollout either, but it starts as a fork.
        has_no_rollout = call.payload.get("transcript_path", "") is None and not session.is_fork
        if not payload.agent_id and (helper or (has_no_rollout and process_kind is not ProcessKind.EXEC)):
            if call.event == "UserPromptSubmit" and helper and not self.remote:
                await self._begin_code_review(sender, payload, session)
            sender = self._as_helper(sender, session, helper)
            self._follow_helper(call.event, sender, payload)
        else:
            session.sender = sender
            if not payload.agent_id:
                session.server = (pid, time.time()) if pid and process_kind is ProcessKind.SERVER else None
            if process_kind is ProcessKind.SERVER and call.event in ("UserPromptSubmit", "PreToolUse"):
                self._servers.watch(self._home(payload).server_socket)
            await self._report(call.event, sender, payload, session)
        if call.event == "PreToolUse":
            self._calls.start(_thread_of(sender), payload)
        elif call.event == "PostToolUse":
            self._calls.end(_thread_of(sender), payload)

        match call.event, payload.tool_name:
            case "PreToolUse", name if name == ASYNC_QUESTION:
                self._ask_detached(sender, payload)
            case "PreToolUse", name if name == QUESTION:
                return await self._hold(sender, payload, process_kind, call.door)
            case "PreToolUse", name if name == PERMISSIONS:  # no PermissionRequest follows, so only the server has it
                if await self._is_for_the_user(payload):
                    session.may_ask(payload)
                    await self._try_shared_hold(sender, payload, process_kind)
            case "PermissionRequest", _:
                calls = self._calls.request(_thread_of(sender), payload)
                if await self._is_for_the_user(payload):
                    session.may_ask(payload)
                    return await self._hold(sender, payload, process_kind, call.door, calls)
        return None

    def look(self, sender: SessionInfo, dialogs: int) -> Sequence[Observation]:
        path = sender.transcript
        session = self._session(sender.session_id)
        seen = rollout.observations(path) + context_observations(path)
        if self.remote or sender.driven:
            return seen
        session.is_mid_turn = rollout.is_mid_turn(path)
        if not (session.is_mid_turn or session.open_calls or dialogs):
            return seen
        home = CodexHome.find(self.paths, path)
        if session.is_mid_turn and not sender.pid and session.has_lost_its_server(home, sender):
            self._call_on_loop(partial(self._report_death, sender, session.server, self.conversation_end(sender).death))
            return seen
        if sender.attended:
            seen += self._dialog_observations(home, sender, session, dialogs)
        return seen

    def files_of(self, sender: SessionInfo) -> Sequence[str]:
        """During a turn, `look` also reads what is in no file: the server's status, and the terminal's title."""
        session = self._sessions.get(sender.session_id)
        return () if session and (session.is_mid_turn or session.open_calls) else (sender.transcript,)

    def conversation_end(self, sender: SessionInfo) -> ConversationEnd:
        resume = CodexHome.find(self.paths, sender.transcript).resume_command(sender.session_id, sender.folder)
        return ConversationEnd(rollout.latest_replies(sender.transcript), resume if sender.transcript else "")

    def waiting_sessions(self) -> Sequence[SessionInfo]:
        """Finds those that run in a terminal's own process. A background server lists its own once Clippy connects."""
        waiting = []
        for home in map(CodexHome, profile_folders(self.paths, NAME)):
            if not home.has_our_hooks():
                continue
            self._call_on_loop(partial(self._servers.watch, home.server_socket))
            for path, pid in open_rollouts(home.folder).items():
                thread = rollout.thread_of(path)
                if (
                    thread
                    and thread.is_main
                    and process_kind_of(pid) is ProcessKind.TERMINAL
                    and rollout.is_mid_turn(path)
                ):
                    sender = SessionInfo(thread.id, NAME, LABEL, thread.cwd, pid, path, takes_prompts=True)
                    seen = DialogCheck().observations(home, path, partial(self.terminals, sender), None, 0)
                    if any(isinstance(each, SeenDialog) for each in seen):
                        waiting.append(sender)
        return waiting

    def terminals(self, sender: SessionInfo) -> list[int]:
        if sender.pid:
            return [sender.pid]
        taken = {each.pid for each in list(self._terminals)}
        return terminals_of(sender, CodexHome.find(self.paths, sender.transcript), taken) if sender.attended else []

    def ways(self, sender: SessionInfo) -> MessageChannels:
        queue = partial(self._queue, sender.transcript, sender.session_id)
        if self.remote and sender.attended and self._was_interrupted_on_host(sender):
            return MessageChannels(why_no_queue=PAUSED)
        if self.remote or not sender.attended:
            return MessageChannels(queue)
        if sender.pid and rollout.was_interrupted(sender.transcript):  # nothing outside can start its paused queue
            from clippy.agents.codex.launcher import CodexLauncher  # that module imports this one

            keyboard = dataclasses.replace(CodexLauncher.keyboard, agent=NAME)
            return MessageChannels(keyboard=keyboard, stop_key=StopRules(why_not_escape), why_no_queue=PAUSED)
        if sender.pid:
            return MessageChannels(queue, stop_key=StopRules(why_not_escape))
        socket = CodexHome.find(self.paths, sender.transcript).server_socket
        interrupt = partial(interrupt_in_server, socket, sender.session_id, sender.transcript)
        return MessageChannels(queue, interrupt=interrupt if socket.exists() else None)

    def _was_interrupted_on_host(self, sender: SessionInfo) -> bool:
        """The copy of the rollout lags behind the hooks, so it counts only until a hook has told."""
        session = self._sessions.get(sender.session_id)
        if session and session.was_interrupted is not None:
            return session.was_interrupted
        return rollout.was_interrupted(sender.transcript)

    def _queue(self, transcript: str, session_id: str, message: str) -> None:
        if self.remote:
            self.remote.run([NAME, *queue_arguments(session_id, message)])
        else:
            home = CodexHome.find(self.paths, transcript)
            queue_message(home, session_id, message)
            if rollout.was_interrupted(transcript) and home.server_socket.exists():
                asyncio.run(start_queue(home.server_socket, session_id))

    def _session(self, session_id: str) -> Session:
        if len(self._sessions) > MAX_SESSIONS:
            self._sessions.pop(next(iter(self._sessions.copy())), None)
        return self._sessions.get(session_id) or self._sessions.setdefault(session_id, Session())

    def _call_on_loop(self, action: Callable[[], None]) -> None:
        """Runs `action` on the event loop. Safe to call from a worker thread."""
        if self._loop:
            self._loop.call_soon_threadsafe(action)

    async def _report(self, name: str, sender: SessionInfo, payload: Payload, session: Session) -> None:
        session.follow(name, payload)
        await self._check_allow(name, sender, payload, session)
        if name == "SessionStart":
            self._end_cleared_session(sender, payload)
        event = await event_of(name, payload, session.stopped_turn)
        if isinstance(event, events.Finished):
            session.stopped_turn = payload.turn_id
            if not self.remote and await asyncio.to_thread(is_helpers_reply, event.reply, payload.transcript_path):
                event = events.Ended()
        if payload.model:
            self.host.report(sender, events.ModelReported(payload.model))
        self.host.report(sender, event)
        if isinstance(event, events.Ended):
            self._sessions.pop(sender.session_id, None)

    async def _check_allow(self, name: str, sender: SessionInfo, payload: Payload, session: Session) -> None:
        """At a thread's next hook, checks whether Clippy's allow was overruled. A deny from any other hook wins."""
        if (allowed := session.allowed) and allowed.request.agent_id == payload.agent_id:
            session.allowed = None
            has_run = name == "PostToolUse" and payload.tool_use_id in allowed.call_ids
            path = allowed.request.transcript_path
            if not has_run and await asyncio.to_thread(rollout.was_refused, path, allowed.call_ids, allowed.at):
                self.host.report(sender, events.Overruled(allowed.card))

    async def _begin_code_review(self, sender: SessionInfo, payload: Payload, session: Session) -> None:
        """The user's `/review` runs in a helper thread, whose prompt is the only hook of that turn."""
        thread = await asyncio.to_thread(rollout.thread_of, payload.transcript_path)
        is_review = thread is not None and thread.source == {"subagent": "review"}
        if is_review and (path := await asyncio.to_thread(self._home(payload).rollout_of, sender.session_id)):
            session.sender = replace(sender, transcript=path)
            self.host.report(session.sender, events.Prompted(f"/review {payload.prompt}"))

    def _as_helper(self, sender: SessionInfo, session: Session, thread_id: str) -> SessionInfo:
        """A helper that uses the id of the user's session counts as its subagent. No helper owns the process."""
        is_inside = thread_id not in ("", sender.session_id) or session.sender is not None
        subagent = (thread_id or "helper") if is_inside else ""
        return replace(sender, pid=None, transcript="", subagent=subagent, takes_prompts=is_inside)

    def _follow_helper(self, name: str, sender: SessionInfo, payload: Payload) -> None:
        """A helper thread is listed only from its first request until the end of that turn."""
        key = sender.session_id, sender.subagent
        if name == "PermissionRequest" or payload.tool_name in (QUESTION, ASYNC_QUESTION):
            if key not in self._asking_helpers:
                self._asking_helpers.append(key)
        elif key in self._asking_helpers and name == "PostToolUse":
            self.host.report(sender, events.ToolEnded(payload.call))
        elif key in self._asking_helpers and name in ("Stop", "Interrupt", "SessionEnd"):
            self._asking_helpers.remove(key)
            self.host.report(sender, events.SubagentEnded() if sender.subagent else events.Ended())

    def _dialog_observations(
        self, home: CodexHome, sender: SessionInfo, session: Session, dialogs: int
    ) -> list[Observation]:
        watch = self._servers.watches.get(home.server_socket)
        if watch and (wait := watch.waits.get(sender.session_id)):
            seconds = time.monotonic() - wait.since
            if not wait.is_waiting:
                return [SeenNoDialog(seconds)]
            needs_notice = seconds > CARD_SECS and (not dialogs or session.sender is None)
            return [SeenDialog(IN_TERMINAL, last_call(sender.transcript), seconds)] if needs_notice else []
        if watch and not sender.pid:
            if watch.is_connecting:
                return []
            if watch.has_failed and not dialogs:
                self._call_on_loop(partial(self._servers.watch, home.server_socket))
        calls = session.open_calls if session.sender else None
        if calls == () and not dialogs:
            return []
        return session.dialog_check.observations(
            home, sender.transcript, partial(self.terminals, sender), calls, dialogs
        )

    def _on_waiting(self, socket: Path, thread: ServerThread) -> None:
        """Joins the thread, so that the server sends its request again. If that fails, polling shows a notice."""
        is_main = thread.id == thread.session_id
        known = self._session(thread.session_id).sender
        sender = known or SessionInfo(thread.session_id, NAME, LABEL, thread.cwd, takes_prompts=bool(thread.path))
        path = (thread.path or "") if is_main else ""
        sender = replace(sender, transcript=path, subagent="" if is_main else thread.id)

        async def join() -> None:
            await self._servers.join(socket, sender)

        if sender.attended:
            self.host.report(sender, events.Heartbeat())
            self.host.spawn(join())

    def _report_death(self, sender: SessionInfo, server: tuple[int, float] | None, death: events.Died) -> None:
        session = self._sessions.get(sender.session_id)
        if session and session.server == server:  # otherwise a new server has sent a hook since the poll
            del self._sessions[sender.session_id]
            self.host.report(sender, death)

    async def _hook_source(self, pid: int | None, payload: Payload) -> _HookSource:
        key = pid, payload.transcript_path, payload.turn_id
        if key not in self._turns:
            if len(self._turns) > 4 * REMEMBERED:
                self._turns.clear()
            self._turns[key] = await asyncio.to_thread(_hook_source, pid, payload.transcript_path)
        return self._turns[key]

    async def _project(self, call: HookCall, payload: Payload) -> str:
        """The session's folder. It is remembered, as the `cwd` in a command's hooks can be the command's folder."""
        project = self._projects.get(call.session_id, "")
        if not project or (call.event == "SessionStart" and not payload.agent_id):
            turn = None
            if payload.tool_name:
                turn = await asyncio.to_thread(current_turn, payload.transcript_path, payload.turn_id)
            project = turn.folder if turn else payload.cwd
        return remember(self._projects, call.session_id, project)

    async def _is_for_the_user(self, payload: Payload) -> bool:
        return self.host.settings.hold_unattended or not await asyncio.to_thread(self._is_auto_reviewed, payload)

    async def _hold(
        self, sender: SessionInfo, payload: Payload, process_kind: ProcessKind, door: str, calls: Sequence[Payload] = ()
    ) -> PendingHook | None:
        if await self._try_shared_hold(sender, payload, process_kind):
            return None
        prompt = await asyncio.to_thread(hook_prompt, payload, sender.folder, calls, self.remote)
        request = Request(prompt.card, payload.call, Hold.BLOCKING, door, proposal=prompt.proposal)
        session = self._session(sender.session_id)
        candidates = calls or [call for call in session.calls if call.call.fingerprint == payload.call.fingerprint]
        call_ids = frozenset(call.tool_use_id for call in candidates if call.tool_use_id)

        def reply(decision: Decision) -> object:
            allowed = Allowed(payload, prompt.card, call_ids, time.time())
            session.allowed = allowed if isinstance(decision, Allow) else None
            return prompt.result(decision)

        return PendingHook(self.host.ask(sender, request), reply)

    async def _try_shared_hold(self, sender: SessionInfo, payload: Payload, process_kind: ProcessKind) -> bool:
        """Tries to join the thread. True if the server will send the request, so the hook need not be held."""
        wants_server = process_kind is ProcessKind.SERVER and sender.attended and self.host.settings.server_holds
        if not wants_server:
            return False
        subscription = await self._servers.join(self._home(payload).server_socket, sender)
        if subscription is None:
            return False
        if not subscription.joined.done():
            subscription.give_up()
        if not subscription.leaving:
            subscription.expect(payload.call)
        return not subscription.leaving

    def _ask_detached(self, sender: SessionInfo, payload: Payload) -> None:
        card = async_card(payload.tool_input)
        decision = self.host.ask(sender, Request(card, payload.call, Hold.DETACHED))

        async def deliver() -> None:
            if isinstance(answer := await decision, Choose):
                message = async_message(card, answer)
                try:
                    await asyncio.to_thread(self._queue, payload.transcript_path, sender.session_id, message)
                except ClippyError as why:
                    self.host.report(sender, events.Undelivered(str(why), message))

        self.host.spawn(deliver())

    def _end_cleared_session(self, sender: SessionInfo, payload: Payload) -> None:
        """`/clear` sends no SessionEnd. The old session is known only if both ran in one terminal process."""
        if sender.pid is not None:
            old = next((each for each in reversed(self._terminals) if each.pid == sender.pid), None)
            if old and old.session_id != sender.session_id and payload.source == "clear":
                self.host.report(old, events.Ended(cleared=True))
            self._terminals.append(sender)

    def _is_auto_reviewed(self, payload: Payload) -> bool:
        reviewer = rollout.reviewer(payload.transcript_path)
        with suppress(ValueError):
            reviewer = reviewer or (None if self.remote else self._home(payload).config().approvals_reviewer)
        return reviewer not in (None, "user")

    def _home(self, payload: Payload) -> CodexHome:
        return CodexHome.find(self.paths, payload.transcript_path)


def _thread_of(sender: SessionInfo) -> str:
    return sender.subagent or sender.session_id


def _hook_source(hooks_parent: int | None, transcript: str) -> _HookSource:
    """Which process ran the hook, and whether a user attends the session. Blocks."""
    pid = codex_behind(hooks_parent)
    thread = rollout.thread_of(transcript)
    process_kind = process_kind_of(pid)
    attended = process_kind is ProcessKind.TERMINAL or (
        process_kind is not ProcessKind.EXEC and not rollout.began_as_exec(transcript)
    )
    return _HookSource(process_kind, attended, pid, thread.id if thread and is_helper(thread) else "")
