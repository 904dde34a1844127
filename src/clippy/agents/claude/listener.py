"""Turns Claude Code's hook calls into events and requests, and polls its files for what no hook reports."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from clippy.agents.claude import LABEL, NAME
from clippy.agents.claude.channels import channels_to
from clippy.agents.claude.context import context_observations
from clippy.agents.claude.elicitations import form_card_of, form_reply, hold_limit
from clippy.agents.claude.observations import observations
from clippy.agents.claude.payload import Payload, event_of
from clippy.agents.claude.requests import card_of, proposal_of, reply_to
from clippy.agents.claude.sessions import resume_command, session_id_of
from clippy.agents.claude.status import asking_processes, read_status, status_path
from clippy.agents.claude.tasks import task_observations
from clippy.agents.claude.transcript import latest_replies, transcript_path
from clippy.agents.payloads import lenient
from clippy.agents.protocol import AgentHost, HookCall, ListsSessions, MessageChannels, PendingHook
from clippy.agents.remembered import remember
from clippy.describe.file_reader import THIS_DISK, FileReader
from clippy.hooks.installs import agent_folder, profile_folders
from clippy.model import ClippyError
from clippy.model.events import (
    ConversationEnd,
    Died,
    Event,
    Heartbeat,
    Hold,
    ModelReported,
    Observation,
    Request,
    SessionInfo,
    WentIdle,
)
from clippy.store.paths import Paths

REINSTALL = "To fill in such forms in Clippy, run `clippy hooks install`."
CURSOR_FIELDS = ("cursor_version", "workspace_roots")


class ClaudeListener:
    def __init__(self, host: AgentHost, disk: FileReader = THIS_DISK, paths: Paths | None = None) -> None:
        self.host = host
        self.disk = disk
        self._paths = paths
        self._live_sender = host.live_sender if isinstance(host, ListsSessions) else lambda _: None
        self._projects: dict[str, str] = {}  # by session

    async def hear(self, call: HookCall) -> PendingHook | None:
        payload = self._payload_of(call)
        if _is_from_another_agent(call):
            return None
        sender = SessionInfo(
            session_id_of(call.session_id, call.pid, self._live_sender),
            NAME,
            LABEL,
            folder=payload.project,
            pid=call.pid,
            transcript=payload.transcript_path,
            subagent=payload.agent_id,
            subagent_name=payload.agent_type or "",
            attended=_is_attended(call),
            takes_prompts=True,
            inner_pid=call.inner_pid,
        )
        if model := payload.to_model or payload.model:
            self.host.report(sender, ModelReported(model, payload.context_window.context_window_size))
        if call.event == "Elicitation" and (profile := call.headers.get("X-Clippy-Profile")):
            return await self._hold_form(call, payload, sender, Path(payload.project, profile))
        if call.event != "PermissionRequest":
            self.host.report(sender, await self._event_of(call.event, payload, sender))
            return None
        # A subagent's dialog opens only once its hook has returned.
        hold = Hold.BLOCKING if payload.agent_id else Hold.SHARED
        request = await asyncio.to_thread(self._request_of, payload, hold, call.door)
        return PendingHook(self.host.ask(sender, request), partial(reply_to, payload))

    async def _hold_form(
        self, call: HookCall, payload: Payload, sender: SessionInfo, profile: Path
    ) -> PendingHook | None:
        """Only a `hook.sh` that waits for the reply names the profile."""
        limit = None  # a session on another machine gets its entries and its script together
        if self.disk is THIS_DISK and not (limit := await asyncio.to_thread(self._form_limit, profile, call.pid)):
            self.host.report(
                sender, event_of(call.event, replace(payload, message=f"{payload.message}\n\n{REINSTALL}"))
            )
            return None
        card = await asyncio.to_thread(form_card_of, call.payload)
        request = Request(card, payload.elicitation, Hold.BLOCKING, call.door, limit)
        return PendingHook(self.host.ask(sender, request), partial(form_reply, card))

    def _form_limit(self, profile: Path, pid: int | None) -> float:
        known: Sequence[Path] = ()
        with suppress(ClippyError, OSError):  # the doctor reports a damaged list of installs
            known = profile_folders(self._paths, NAME) if self._paths else ()
        return hold_limit(profile, pid, known)

    async def _event_of(self, name: str, payload: Payload, sender: SessionInfo) -> Event:
        match event := event_of(name, payload):
            case Died():
                return (await asyncio.to_thread(self.conversation_end, sender)).death
            case WentIdle() if (status := await asyncio.to_thread(read_status, sender)) and not status.is_idle:
                return Heartbeat()  # its input box is idle, but a subagent is working or a dialog is open
        return event

    def _payload_of(self, call: HookCall) -> Payload:
        payload = lenient(call.payload, Payload)
        started_in = call.headers.get("X-Clippy-Project", "")
        if not (started_in.startswith("/") and started_in.isprintable()):
            started_in = self._projects.get(call.session_id, "")
        # An MCP tool marked `requiresUserInteraction` is the only one whose list of suggestions is there but empty.
        needs_terminal = payload.tool_name.startswith("mcp__") and call.payload.get("permission_suggestions") == []
        payload = replace(payload, started_in=started_in, needs_terminal=needs_terminal)
        remember(self._projects, call.session_id, payload.project)
        return payload

    def _request_of(self, payload: Payload, hold: Hold, door: str) -> Request:
        return Request(card_of(payload, self.disk), payload.call, hold, door, proposal=proposal_of(payload, self.disk))

    def look(self, sender: SessionInfo, dialogs: int) -> Sequence[Observation]:
        seen = observations(sender, dialogs) + context_observations(sender.transcript)
        transcript = sender.transcript
        if sender.driven and self._paths:
            profile = agent_folder(self._paths, NAME, "CLAUDE_CONFIG_DIR", "~/.claude")
            transcript = transcript_path(profile, sender.folder, sender.session_id)
        return seen + task_observations(transcript) if transcript else seen

    def files_of(self, sender: SessionInfo) -> Sequence[str]:
        """Subagents' transcripts are read only for a dialog, and a dialog changes the status."""
        return [path for path in (status_path(sender), sender.transcript) if path]

    def conversation_end(self, sender: SessionInfo) -> ConversationEnd:
        resume = resume_command(sender, is_local=self.disk is THIS_DISK)
        return ConversationEnd(latest_replies(sender.transcript), resume)

    def waiting_sessions(self) -> Sequence[SessionInfo]:
        senders: dict[str, SessionInfo] = {}
        with suppress(ClippyError, OSError):  # the doctor reports a damaged list of installs
            for profile in profile_folders(self._paths, NAME) if self._paths else ():
                for status, pid, own_pid in asking_processes(profile):
                    session_id = session_id_of(
                        status.session_id, pid, lambda each: self._live_sender(each) or senders.get(each)
                    )
                    senders[session_id] = SessionInfo(
                        session_id,
                        NAME,
                        LABEL,
                        folder=status.cwd or "",
                        pid=pid,
                        transcript=transcript_path(profile, status.cwd or "", status.session_id),
                        takes_prompts=True,
                        inner_pid=None if own_pid == pid else own_pid,
                    )
        return list(senders.values())

    def terminals(self, sender: SessionInfo) -> list[int]:
        return [sender.pid] if sender.pid else []

    def ways(self, sender: SessionInfo) -> MessageChannels:
        return channels_to(sender)


def _is_from_another_agent(call: HookCall) -> bool:
    """Cursor and Copilot run Claude Code's hooks too, and take no answer from them."""
    if any(field in call.payload for field in CURSOR_FIELDS):
        return True
    # A Claude Code that was started from Copilot's shell inherits the variable, but names its transcript.
    is_claudes = Path(str(call.payload.get("transcript_path"))).parent.parent.name == "projects"
    return bool(call.headers.get("X-Clippy-Copilot")) and not is_claudes


def _is_attended(call: HookCall) -> bool:
    if attended := call.headers.get("X-Clippy-Attended"):
        return attended != "0"
    return not call.headers.get("X-Clippy-Entrypoint", "").startswith("sdk-")
