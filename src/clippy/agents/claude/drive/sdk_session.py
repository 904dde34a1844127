"""One driven session: sends the daemon's commands to the SDK client, and reports its messages and requests."""

import asyncio
from collections import deque
from pathlib import Path
from typing import Any

import claude_agent_sdk as sdk

from clippy.agents.claude.drive.forms import answer_forms
from clippy.agents.claude.drive.options import options_for
from clippy.agents.claude.drive.rows import RowBuilder
from clippy.agents.claude.payload import Payload
from clippy.agents.claude.requests import card_of, proposal_of, verdict
from clippy.agents.driving import (
    ContextMeasured,
    DriverChannel,
    PlanModeChanged,
    Prompt,
    SessionOpened,
    SubagentEnded,
    SubagentStarted,
    TurnBegan,
    TurnEnded,
    first_cause,
)
from clippy.agents.remembered import remember
from clippy.describe.text import one_line
from clippy.model import ClippyError
from clippy.model.cards import Questions
from clippy.model.snapshot import Subagent
from clippy.model.usage import ContextUsage

SIGNED_OUT = "Claude Code is not signed in: run `claude` in a terminal and use /login."
REMEMBERED_CALLS = 256
NOBODY_ANSWERED = {"behavior": "deny", "message": "Nobody answered.", "interrupt": True}
INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class SdkSession:
    def __init__(self, channel: DriverChannel, config_folder: Path) -> None:
        self.channel = channel
        self.rows = RowBuilder(channel.begin.folder)
        self._last_stderr_line: deque[str] = deque(maxlen=1)
        options = options_for(channel, config_folder)
        options.stderr = self._last_stderr_line.append
        options.can_use_tool = None if channel.begin.persona else self._can_use_tool
        if not channel.begin.persona:
            options.hooks = {"PreToolUse": [sdk.HookMatcher(hooks=[self._remember_folder])]}
        self._folders: dict[str | None, str] = {}  # by tool call
        self.client = sdk.ClaudeSDKClient(options)
        self._thread = options.resume or options.session_id or ""
        self._planning = self._stopping = False
        self._context = ContextUsage()
        self._turn_started = asyncio.Event()

    async def run(self) -> None:
        try:
            async with self.client, asyncio.TaskGroup() as tasks:
                answer_forms(self.client, self.channel)
                self.channel.tell(SessionOpened(self._thread))
                tasks.create_task(self._run_commands())
                async for message in self.client.receive_messages():
                    self._handle(message)
                raise sdk.ClaudeSDKError("its process ended")
        except Exception as errors:  # the SDK also raises plain `Exception`
            if isinstance(cause := first_cause(errors), ClippyError):
                raise cause from None
            why = one_line("".join(self._last_stderr_line) or str(cause).partition("\n")[0], 200)
            raise ClippyError(f"Claude Code stopped unexpectedly ({why}).") from errors

    async def _run_commands(self) -> None:
        while True:
            command = await self.channel.order()
            self._stopping = not isinstance(command, Prompt)
            if not isinstance(command, Prompt):
                await self.client.interrupt()
                continue
            if command.planning != self._planning:
                await self.client.set_permission_mode("plan" if command.planning else "default")
            self._turn_started.clear()
            await self.client.query(command.text)
            await self._turn_started.wait()  # an interrupt that comes sooner is lost

    def _handle(self, message: sdk.Message) -> None:
        for row in self.rows.of(message):
            self.channel.tell(row)
        match message:
            case sdk.SystemMessage(subtype="init", data={"session_id": str(thread)}):  # it opens every turn
                if thread != self._thread:  # after /clear
                    self._thread = thread
                    self.channel.tell(SessionOpened(thread))
                self._turn_started.set()
                self.channel.tell(TurnBegan())
            case sdk.SystemMessage(subtype="status", data={"permissionMode": mode}):
                self._planning = mode == "plan"
                self.channel.tell(PlanModeChanged(self._planning))
            case sdk.SystemMessage(subtype="task_started", data={"task_type": "local_agent", "task_id": task} as data):
                subagent = Subagent(data.get("subagent_type") or "subagent", data.get("description") or "")
                self.channel.tell(SubagentStarted(task, subagent))
            case sdk.SystemMessage(subtype="task_notification", data={"task_id": str(task)}):
                self.channel.tell(SubagentEnded(task))
            case sdk.SystemMessage(subtype="compact_boundary"):
                self.channel.note("The conversation was compacted.")
            case sdk.SystemMessage(subtype="api_retry", data={"attempt": 2}):
                self.channel.note("The model's API is failing, and Claude Code is trying again.")
            case sdk.AssistantMessage(error="authentication_failed"):
                raise ClippyError(SIGNED_OUT)
            case sdk.AssistantMessage(model=model, usage=dict(usage), parent_tool_use_id=None):
                if used := sum(usage.get(name) or 0 for name in INPUT_TOKENS):
                    self._context = ContextUsage(model, used)
            case sdk.ResultMessage():
                self._turn_started.set()
                self._end_turn(message)

    def _end_turn(self, result: sdk.ResultMessage) -> None:
        model, used = self._context.model, self._context.used
        if usage := (result.model_usage or {}).get(model):
            self.channel.tell(ContextMeasured(ContextUsage(model, used, usage.get("contextWindow"))))
        if not result.is_error:
            ended = TurnEnded("stopped" if self._stopping and not result.result else "finished", result.result or "")
        elif self._stopping:
            ended = TurnEnded("stopped")
        else:
            ended = TurnEnded("failed", result.result or "\n".join(result.errors or ()) or "The API gave an error.")
        self._stopping = False
        self.channel.tell(ended)

    async def _remember_folder(
        self, hook: sdk.HookInput, call_id: str | None, _: sdk.HookContext
    ) -> sdk.HookJSONOutput:
        """A permission request does not include the shell's current folder, but the hook before it does."""
        remember(self._folders, call_id, hook["cwd"], REMEMBERED_CALLS)
        return {}

    async def _can_use_tool(
        self, tool: str, arguments: dict[str, Any], context: sdk.ToolPermissionContext
    ) -> sdk.PermissionResultAllow | sdk.PermissionResultDeny:
        suggestions = [each.to_dict() for each in context.suggestions]
        payload = Payload(
            cwd=self._folders.get(context.tool_use_id, ""),
            tool_name=tool,
            tool_input=arguments,
            permission_suggestions=suggestions,
            started_in=self.channel.begin.folder,
        )
        card, proposal = await asyncio.to_thread(lambda: (card_of(payload), proposal_of(payload)))
        if isinstance(card, Questions) and not card.questions:
            return sdk.PermissionResultDeny(message="That question cannot be shown. Ask it in plain words.")
        decision = await self.channel.ask(card, context.agent_id or "", proposal)
        result: dict[str, Any] = NOBODY_ANSWERED
        if decision:
            result = verdict(payload, decision) or NOBODY_ANSWERED
        if result["behavior"] != "allow":
            stop = result.get("interrupt", False)
            self._stopping |= stop
            return sdk.PermissionResultDeny(message=result["message"], interrupt=stop)
        granted = [sdk.PermissionUpdate.from_dict(each) for each in result.get("updatedPermissions", ())]
        return sdk.PermissionResultAllow(updated_input=result.get("updatedInput"), updated_permissions=granted or None)
