"""What the listeners share whose agents post through `plugin_link.js`."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from clippy.agents.conversation import ConversationReader, Message
from clippy.agents.payloads import lenient
from clippy.agents.protocol import AgentHost, HookCall, PendingHook
from clippy.agents.remembered import remember
from clippy.describe.activity import activity
from clippy.model import events
from clippy.model.actions import Action, Command, Proposal
from clippy.model.answers import Decision
from clippy.model.cards import RequestCard
from clippy.model.events import Event, Hold, Request, SessionInfo, ToolUse

SEARCHED_RECORDS = 200
REFUSED = "Your answer was not taken: answer in the terminal"
AT_WORK, PROMPT_OPEN = "it is at work, and may open a prompt", "a prompt is open in its terminal"


class Posted(msgspec.Struct, frozen=True):
    folder: str = ""
    transcript: str = ""
    attended: bool = True
    version: int = 0  # the agent's major version, where it matters
    model: str = ""
    window: int | None = None
    subagent: str = ""
    subagent_name: str = ""
    text: str = ""  # a prompt, or a turn's last reply
    error: str = ""
    aborted: bool = False
    call_id: str = ""
    tool: str = ""
    input: dict[str, Any] = msgspec.field(default={}, name="tool_input")
    failed: bool = False
    unfinished: bool = False  # the tool did not run to its end, as after a denial
    request_id: str = ""
    kind: str = ""
    request: dict[str, Any] = {}  # as the agent gave it
    refused: bool = False  # the agent did not take the answer, and its prompt is still open


class Asked(NamedTuple):
    card: RequestCard
    reply: Callable[[Decision], object] | None = None  # None if only the terminal can answer
    proposal: Proposal | None = None


async def open_request(
    host: AgentHost, sender: SessionInfo, call: ToolUse, posted: Posted, describe: Callable[[Posted], Asked]
) -> PendingHook | None:
    card, reply, proposal = await asyncio.to_thread(describe, posted)
    if reply is None or posted.refused:
        title = REFUSED if posted.refused else card.title
        host.report(sender, events.DialogOpened(title, card.detail, call, verbatim=True))
        return None
    return PendingHook(host.ask(sender, Request(card, call, Hold.SHARED, proposal=proposal)), partial(_reply, reply))


def _reply(result_of: Callable[[Decision], object], decision: Decision) -> object:
    """The plugin passes `result` to the agent. `answer` names it in words that are the same for every agent."""
    result = result_of(decision)
    return None if result is None else {"answer": decision.__struct_config__.tag, "result": result}


def tool_ended(call: ToolUse, action: Action, *, failed: bool) -> events.ToolEnded:
    command = action.text if isinstance(action, Command) else ""
    return events.ToolEnded(call, f"Failed: {activity(action).removeprefix('Running: ')}" if failed else "", command)


def latest_replies(reader: ConversationReader) -> tuple[str, ...]:
    replies: list[str] = []
    with suppress(OSError):
        for record in islice(reader.source.backwards(reader.source.end()), SEARCHED_RECORDS):
            with suppress(ValueError, RecursionError):
                messages = [entry for entry in reader.parse(record.data) if isinstance(entry, Message)]
                replies += [message.text for message in reversed(messages) if message.role == "agent"]
    return tuple(replies)


class PluginListener(ABC):
    name: str
    label: str

    def __init__(self, host: AgentHost) -> None:
        self.host = host
        self._working: dict[str, bool] = {}  # by session

    @abstractmethod
    def action_of(self, tool: str, arguments: dict[str, Any]) -> Action: ...

    @abstractmethod
    def describe(self, posted: Posted) -> Asked:
        """Runs in a thread."""

    async def hear(self, call: HookCall) -> PendingHook | None:
        posted = lenient(call.payload, Posted)
        sender = SessionInfo(
            call.session_id,
            self.name,
            self.label,
            folder=posted.folder,
            pid=call.pid,
            transcript=posted.transcript,
            subagent=posted.subagent,
            subagent_name=posted.subagent_name,
            attended=posted.attended,
            takes_prompts=True,
            inner_pid=call.inner_pid,
        )
        if call.event == "PermissionRequest":
            return await open_request(self.host, sender, _prompt_of(posted), posted, self.describe)
        if call.event in ("Prompt", "ToolStart", "TurnEnd", "SessionEnd") and not posted.subagent:
            remember(self._working, call.session_id, call.event in ("Prompt", "ToolStart"))
        if posted.model and call.event in ("SessionStart", "Prompt", "TurnEnd"):
            self.host.report(sender, events.ModelReported(posted.model, posted.window))
        self.host.report(sender, self._event_of(call.event, posted))
        return None

    def why_not_now(self, sender: SessionInfo) -> str:
        return AT_WORK if self._working.get(sender.session_id) else ""

    def _event_of(self, name: str, posted: Posted) -> Event:
        call = ToolUse(posted.call_id, posted.call_id)
        match name:
            case "SessionStart":
                return events.Started()
            case "Prompt":
                return events.Prompted(posted.text)
            case "ToolStart":
                return events.ToolStarted(call, activity(self.action_of(posted.tool, posted.input)))
            case "ToolEnd":
                action = self.action_of(posted.tool, posted.input)
                if posted.unfinished and isinstance(action, Command):
                    return events.ToolEnded(call)
                return tool_ended(call, action, failed=posted.failed)
            case "PromptClosed":
                return events.DialogClosed(_prompt_of(posted))
            case "TurnEnd":
                return _ending(posted)
            case "SessionEnd":
                return events.Ended()
        return events.Heartbeat()


def _prompt_of(posted: Posted) -> ToolUse:
    """One tool call can ask several times, so a prompt goes by its own id."""
    return ToolUse(posted.request_id, posted.request_id)


def _ending(posted: Posted) -> Event:
    if posted.subagent:
        return events.SubagentEnded()
    if posted.aborted:
        return events.Interrupted()
    return events.Failed(posted.error) if posted.error else events.Finished(posted.text)
