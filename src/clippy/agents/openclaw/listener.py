"""Follows each conversation's runs, and hides those that the user did not ask for."""

import asyncio
from dataclasses import dataclass

from clippy.agents.openclaw import LABEL, NAME
from clippy.agents.openclaw.payload import Payload, outcome, tool_ended, tool_started
from clippy.agents.payloads import lenient
from clippy.agents.protocol import AgentHost, HookCall
from clippy.agents.remembered import remember
from clippy.model import events
from clippy.model.events import SessionInfo

RETRY_GRACE_SECS = 5  # each attempt ends like a run, and nothing says whether another will follow
REMEMBERED_RUNS = 256
# These run inside the user's conversation, and must not clear its unread reply.
BACKGROUND_TRIGGERS = ("heartbeat", "memory")
ROLLOVERS = ("compaction", "idle", "daily")  # a new transcript for the same conversation


@dataclass
class _Run:
    id: str
    prompt: str = ""
    hidden: bool = False
    failure: asyncio.TimerHandle | None = None


class OpenClawListener:
    """It names no terminal for a session, because the gateway's terminal shows a log and not the conversation."""

    def __init__(self, host: AgentHost) -> None:
        self.host = host
        self._runs: dict[str, _Run] = {}  # the latest of each session

    async def hear(self, call: HookCall) -> None:
        payload = lenient(call.payload, Payload)
        key = call.session_id
        sender = SessionInfo(
            key.partition(":run:")[0] if ":cron:" in key else key,  # one buddy for a job, not one for each run of it
            NAME,
            LABEL,
            folder=payload.folder,
            pid=call.pid,
            attended=":subagent:" not in key,  # a subagent answers to its parent
        )
        match call.event:
            case "before_agent_run":
                self._begin(sender, payload)
            case "tool_start" | "tool_end":
                if not self._run(sender, payload).hidden:
                    event = tool_started(payload) if call.event == "tool_start" else tool_ended(payload)
                    self.host.report(sender, event)
            case "agent_end":
                self._end(sender, payload)
            case "session_end":
                if payload.reason not in ROLLOVERS:
                    if (run := self._runs.pop(sender.session_id, None)) and run.failure:
                        run.failure.cancel()
                    self.host.report(sender, events.Ended())
            case _:
                self.host.report(sender, events.Heartbeat())

    def _begin(self, sender: SessionInfo, payload: Payload) -> None:
        run = self._run(sender, payload)
        run.prompt = run.prompt or payload.prompt  # a retry's prompt is OpenClaw's own wording
        if not run.hidden:
            if payload.model:
                self.host.report(sender, events.ModelReported(payload.model))
            self.host.report(sender, events.Prompted(run.prompt, by_person=payload.trigger != "cron"))

    def _end(self, sender: SessionInfo, payload: Payload) -> None:
        run = self._run(sender, payload)
        event = outcome(payload)
        is_heartbeat_reply = payload.trigger == "heartbeat" and isinstance(event, events.Finished)
        if payload.trigger in BACKGROUND_TRIGGERS and not is_heartbeat_reply:
            event = None
        if not sender.attended:
            self.host.report(sender, events.Ended())
        elif isinstance(event, events.Failed):
            run.failure = asyncio.get_running_loop().call_later(RETRY_GRACE_SECS, self.host.report, sender, event)
        elif event or not run.hidden:
            self.host.report(sender, event or events.Interrupted("ready"))  # an empty reply makes no card

    def _run(self, sender: SessionInfo, payload: Payload) -> _Run:
        """Return the event's run. More work in the session cancels a failure that is not yet reported."""
        hidden = payload.trigger in BACKGROUND_TRIGGERS
        run = self._runs.get(sender.session_id)
        failure = run.failure if run else None
        if failure and not hidden:
            failure.cancel()
        if not run or not payload.run or run.id != payload.run:
            run = _Run(payload.run, hidden=hidden, failure=failure)
        return remember(self._runs, sender.session_id, run, REMEMBERED_RUNS)
