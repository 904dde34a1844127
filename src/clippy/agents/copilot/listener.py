"""Turns Copilot's hooks, and the posts of our extension, into events and requests."""

import asyncio
import math
import re
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import msgspec

from clippy.agents.common.plugin_listener import (
    AT_WORK,
    PROMPT_OPEN,
    Posted,
    latest_replies,
    open_request,
    tool_ended,
)
from clippy.agents.common.print_mode import is_in_print_mode
from clippy.agents.copilot import LABEL, NAME
from clippy.agents.copilot.conversation import reader_of
from clippy.agents.copilot.launcher import CopilotLauncher
from clippy.agents.copilot.requests import action_of, describe
from clippy.agents.copilot.transcript import awaited_reply, latest_turn, prompt_of, transcript_of
from clippy.agents.payloads import fingerprint, lenient
from clippy.agents.protocol import AgentHost, HookCall, MessageChannels, PendingHook
from clippy.agents.remembered import remember
from clippy.describe.activity import activity
from clippy.model import events
from clippy.model.events import ConversationEnd, Event, Observation, SessionInfo, ToolUse
from clippy.model.usage import ContextUsage
from clippy.store.paths import Paths

DIALOGS = ("permission_prompt", "elicitation_dialog")
UNKNOWN_PROMPT = ToolUse("notification")  # one that a hook announced, and the transcript does not show
_FAILED = re.compile(r"completed with exit code [1-9]\d*>\s*$")


class _Hook(msgspec.Struct, rename="camel"):
    cwd: str = ""
    timestamp: float = math.inf  # in milliseconds
    prompt: str = ""
    tool_name: str = ""
    tool_args: dict[str, Any] = {}
    tool_result: dict[str, Any] = {}
    transcript_path: str = ""
    title: str = ""
    message: str = ""
    notification_type: str = msgspec.field(default="", name="notification_type")


class CopilotListener:
    def __init__(self, host: AgentHost, paths: Paths) -> None:
        self.host, self._paths = host, paths
        self._working: dict[str, float] = {}  # when each running turn began, by session, oldest first
        self._extension_prompts: dict[str, str] = {}  # the session of each prompt that the extension has open
        self._closed_at: dict[str, float] = {}  # by session, when the latest of those prompts was closed

    async def hear(self, call: HookCall) -> PendingHook | None:
        hook, posted = lenient(call.payload, _Hook), lenient(call.payload, Posted)
        sender = await asyncio.to_thread(self._sender, call, hook, posted)
        if call.event == "PermissionRequest":
            if not posted.request_id:  # Copilot's own hook of this name must never be held
                return None
            remember(self._extension_prompts, posted.request_id, sender.session_id)
            self.host.report(sender, events.DialogClosed(UNKNOWN_PROMPT))
            pending = await open_request(self.host, sender, prompt_of(posted), posted, describe)
            if pending:
                pending.decision.add_done_callback(lambda _: self._close(posted.request_id))
            return pending
        if call.event == "PromptClosed":
            self._close(posted.request_id)
            self.host.report(sender, events.DialogClosed(prompt_of(posted)))
        elif call.event == "notification" and hook.notification_type in DIALOGS:
            # This hook runs beside the prompt, so it can arrive after the answer.
            is_late = hook.timestamp / 1000 <= self._closed_at.get(sender.session_id, 0)
            if not is_late and sender.session_id not in self._extension_prompts.values():
                for dialog in await asyncio.to_thread(_dialogs, sender, hook):
                    self.host.report(sender, dialog)
        else:
            if call.event.startswith("postToolUse"):
                self.host.report(sender, events.DialogClosed(UNKNOWN_PROMPT))
            self.host.report(sender, await self._event_of(call.event, hook, sender))
        return None

    def _close(self, request_id: str) -> None:
        if session_id := self._extension_prompts.pop(request_id, None):
            remember(self._closed_at, session_id, time.time())

    async def _event_of(self, name: str, hook: _Hook, sender: SessionInfo) -> Event:
        call, action = ToolUse(fingerprint(hook.tool_name, hook.tool_args)), action_of(hook.tool_name, hook.tool_args)
        match name:
            case "sessionStart":
                return events.Started()
            case "userPromptSubmitted":
                remember(self._working, sender.session_id, min(hook.timestamp / 1000, time.time()))
                return events.Prompted(hook.prompt)
            case "preToolUse":
                return events.ToolStarted(call, activity(action))
            case "postToolUse" | "postToolUseFailure":
                output = str(hook.tool_result.get("textResultForLlm", ""))[-100:]
                return tool_ended(call, action, failed=name != "postToolUse" or bool(_FAILED.search(output)))
            case "agentStop":
                began = self._working.pop(sender.session_id, 0)
                return events.Finished(await asyncio.to_thread(awaited_reply, sender.transcript, sender.folder, began))
            case "sessionEnd" | "SessionEnd":
                self._working.pop(sender.session_id, None)
                return events.Ended()
        return events.Heartbeat()

    def _sender(self, call: HookCall, hook: _Hook, posted: Posted) -> SessionInfo:
        return SessionInfo(
            call.session_id,
            NAME,
            LABEL,
            folder=hook.cwd or posted.folder,
            pid=call.pid,
            transcript=hook.transcript_path or transcript_of(self._paths, call.session_id),
            subagent=posted.subagent,
            attended=not is_in_print_mode(call.pid, NAME),
            takes_prompts=True,
            inner_pid=call.inner_pid,
        )

    def look(self, sender: SessionInfo, dialogs: int) -> Sequence[Observation]:
        turn = latest_turn(sender.transcript, sender.folder)
        seen: list[Observation] = []
        if dialogs:
            seen += [events.SeenCallProgress(ToolUse(key, key), 0) for key in turn.closed]
            seen.append(events.SeenCallProgress(UNKNOWN_PROMPT, time.time() - turn.answered_at))
        for posted, age in turn.prompts[-1:]:
            card = describe(posted).card
            seen.append(events.SeenDialog(card.title, card.detail, age, prompt_of(posted)))
        if ending := turn.ending:
            # A hook of the same turn can arrive just after this row was written, so its own time is not used.
            age = min(ending.age, 1)
            seen.append(events.SeenNoDialog(ending.age))
            seen.append(
                events.SeenIdle(age) if ending.type == "abort" else events.SeenFailure(ending.text("message"), age)
            )
        match turn.usage:
            case {"model": str(model), "inputTokens": int(used), **rest}:
                window = limit if isinstance(limit := rest.get("maxPromptTokens"), int) else None
                seen.append(events.SeenContext(ContextUsage(model, used, window), turn.usage_age))
        return seen

    def files_of(self, sender: SessionInfo) -> Sequence[str]:
        return [sender.transcript] if sender.transcript else []

    def conversation_end(self, sender: SessionInfo) -> ConversationEnd:
        return ConversationEnd(latest_replies(reader_of(sender, self._paths)), CopilotLauncher().resume_command(sender))

    def terminals(self, sender: SessionInfo) -> list[int]:
        return [sender.pid] if sender.pid else []

    def ways(self, sender: SessionInfo) -> MessageChannels:
        return CopilotLauncher().channels(sender, partial(self._why_not_now, sender))

    def _why_not_now(self, sender: SessionInfo) -> str:
        turn = latest_turn(sender.transcript, sender.folder)
        if turn.prompts:
            return PROMPT_OPEN
        return AT_WORK if sender.session_id in self._working and not turn.ending else ""


def _dialogs(sender: SessionInfo, hook: _Hook) -> list[events.DialogOpened]:
    turn = latest_turn(sender.transcript, sender.folder)
    prompts = [posted for posted, _ in reversed(turn.prompts)]
    if not prompts and hook.timestamp / 1000 <= turn.answered_at:
        return []
    cards = [(describe(posted).card, prompt_of(posted)) for posted in prompts]
    found = [events.DialogOpened(card.title, card.detail, call, verbatim=True) for card, call in cards]
    return found or [events.DialogOpened(hook.title or "Copilot asks", hook.message, UNKNOWN_PROMPT, verbatim=True)]
