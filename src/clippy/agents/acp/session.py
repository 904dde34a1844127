"""One driven session: sends the daemon's commands to an ACP agent, and reports its updates and requests."""

import asyncio
import re
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any

import msgspec
from acp import RequestError
from acp.connection import Connection

from clippy.agents.acp.calls import CallUpdate
from clippy.agents.acp.options import SessionOptions
from clippy.agents.acp.process import error_text, needs_sign_in, run_agent
from clippy.agents.acp.requests import CANCELLED, Asking, PermissionRequest, asking_for
from clippy.agents.acp.rows import RowBuilder
from clippy.agents.driving import (
    FORGOTTEN,
    ContextMeasured,
    DriverChannel,
    PlanModeChanged,
    Prompt,
    SessionOpened,
    TurnEnded,
    first_cause,
)
from clippy.describe.cards import plan
from clippy.describe.text import one_line
from clippy.model import ClippyError
from clippy.model.actions import Proposal
from clippy.model.answers import Allow, Choose, Decision, Deny
from clippy.model.cards import Approval, Plan, Questions, RequestCard
from clippy.model.usage import ContextUsage

PROTOCOL_VERSION = 1
REPLAY_QUIET_SECS = 0.3
CANCEL_AGAIN_SECS = 1
UNIQUE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{19,79}")  # long enough not to be a counter, and safe as a file name
GEMINI_MODE = re.compile(r"\[MODE_UPDATE\] (\w+)")
FAILURES = {
    "max_tokens": "The reply reached the model's token limit.",
    "max_turn_requests": "The turn reached the agent's limit on model requests.",
    "refusal": "The model refused to go on.",
}


class AcpSession:
    _connection: Connection

    def __init__(self, channel: DriverChannel, command: Sequence[str]) -> None:
        self.channel, self.command = channel, command
        self.folder, self.label = channel.begin.folder, channel.begin.label or channel.begin.agent
        self.rows, self.options = RowBuilder(channel.tell, self.folder), SessionOptions()
        self.id = ""  # empty until the session is open
        self._cards: set[asyncio.Task[Decision | None]] = set()
        self._notes: list[str] = []  # what the user wrote with a refusal, which goes with the next prompt
        self._updated, self._stop = asyncio.Event(), asyncio.Event()
        self._in_turn = self._was_refused = self._saw_plan = False

    async def run(self) -> None:
        await run_agent(self.command, self.folder, self.label, self._handle, self._talk)

    async def _talk(self, connection: Connection) -> None:
        self._connection = connection
        try:
            await self._open()
        except RequestError as error:
            raise ClippyError(f"{self.label} could not start a session ({error_text(error)}).") from None
        try:
            async with asyncio.TaskGroup() as tasks:
                while True:
                    if isinstance(command := await self.channel.order(), Prompt):
                        self._stop.clear()
                        self._in_turn = True
                        tasks.create_task(self._run_turn(command))
                    else:
                        self._interrupt()
        except ExceptionGroup as errors:
            raise first_cause(errors) from None

    async def _call(self, method: str, **params: object) -> dict[str, Any]:
        try:
            result = await self._connection.send_request(method, params)
        except RequestError as error:
            if needs_sign_in(error):
                program = PurePath(self.command[0]).name
                raise ClippyError(
                    f"{self.label} is not signed in ({one_line(error_text(error), 120)}): "
                    f"run `{program}` in a terminal and sign in there."
                ) from None
            raise
        return result if isinstance(result, dict) else {}

    async def _open(self) -> None:
        # Clippy offers no files and no terminal, so the agent uses its own tools, as it does anywhere else.
        agent = await self._call("initialize", protocolVersion=PROTOCOL_VERSION, clientCapabilities={})
        if (version := agent.get("protocolVersion")) != PROTOCOL_VERSION:
            raise ClippyError(f"{self.label} speaks version {version} of ACP, and Clippy only {PROTOCOL_VERSION}.")
        session = await self._resume(agent) if self.channel.begin.thread else None
        session = session or await self._call("session/new", cwd=self.folder, mcpServers=[])
        if not isinstance(session_id := session.get("sessionId"), str) or not session_id:
            raise ClippyError(f"{self.label} gave its session no id: check that its command speaks ACP.")
        self.options.read_session(session)
        if self.options.asking_mode not in ("", self.options.mode):
            await self._set_mode(session_id, self.options.asking_mode)
        self.id = session_id
        self.channel.tell(SessionOpened(self.id, "" if UNIQUE_ID.fullmatch(self.id) else str(uuid.uuid4())))

    async def _resume(self, agent: Mapping[str, Any]) -> dict[str, Any] | None:
        match agent.get("agentCapabilities"):
            case {"sessionCapabilities": {"resume": dict()}}:
                method = "session/resume"
            case {"loadSession": True}:
                method = "session/load"
            case _:
                self.channel.note(FORGOTTEN)
                return None
        thread = self.channel.begin.thread
        try:
            session = await self._call(method, sessionId=thread, cwd=self.folder, mcpServers=[])
        except RequestError as error:
            self.channel.note(f"{FORGOTTEN} It said: {error_text(error)}")
            return None
        # Loading replays the history, which the transcript already has. An agent may reply before it has finished.
        with suppress(TimeoutError):
            while method == "session/load":
                self._updated.clear()
                async with asyncio.timeout(REPLAY_QUIET_SECS):
                    await self._updated.wait()
        return session | {"sessionId": thread}

    async def _set_mode(self, session_id: str, mode: str) -> None:
        method, params = self.options.request_for(mode)
        await self._call(method, sessionId=session_id, **params)
        self.options.mode = mode

    # Turns

    async def _run_turn(self, prompt: Prompt) -> None:
        """To the user it is one turn, even if a note or a plan makes it several prompts."""
        step: Prompt | TurnEnded = prompt
        while isinstance(step, Prompt):
            try:
                step = await self._send_prompt(step)
            except RequestError as error:
                step = TurnEnded("stopped") if self._stop.is_set() else TurnEnded("failed", error_text(error))
        self._in_turn = False
        self._stop.clear()
        self.channel.tell(step)

    async def _send_prompt(self, prompt: Prompt) -> Prompt | TurnEnded:
        self.rows.end_turn()
        self._was_refused = self._saw_plan = False
        if prompt.planning != self.options.planning:
            if not (mode := self.options.mode_for(planning=prompt.planning)):
                cause = "has no plan mode" if prompt.planning else "cannot leave its plan mode"
                return TurnEnded("failed", f"{self.label} {cause}: switch Plan first, and send the prompt again.")
            await self._set_mode(self.id, mode)
        if self._stop.is_set():
            return TurnEnded("stopped")
        text = prompt.text
        if not text.startswith("/"):  # a slash command has to come first and alone
            text, self._notes = "\n\n".join(filter(None, [*self._notes, text])), []
        cancelling = asyncio.create_task(self._cancel_on_stop())
        try:
            result = await self._call("session/prompt", sessionId=self.id, prompt=[{"type": "text", "text": text}])
        finally:
            cancelling.cancel()
            self._withdraw_cards()
            reply = self.rows.end_turn()
        return await self._after_prompt(str(result.get("stopReason")), reply, prompt)

    async def _after_prompt(self, reason: str, reply: str, prompt: Prompt) -> Prompt | TurnEnded:
        if self._stop.is_set() or (reason == "cancelled" and not self._was_refused):
            return TurnEnded("stopped")
        if self._notes:
            return Prompt("", self.options.planning)
        if reason in FAILURES:
            return TurnEnded("failed", FAILURES[reason])
        if self._was_refused and not reply:
            reply = f"{self.label} ended its turn at your denial. Tell it what to do instead."
            self.channel.note(reply)
        elif prompt.planning and self.options.planning and reply and not self._saw_plan:
            return await self._offer_plan(reply)
        return TurnEnded("finished", reply)

    async def _offer_plan(self, text: str) -> Prompt | TurnEnded:
        """Copilot CLI and opencode end the turn with their plan, so the answer is the next prompt."""
        match await self._ask(plan(text, {})):
            case Allow(mode=""):
                self.channel.tell(PlanModeChanged(False))
                return Prompt("Implement the plan.")
            case Deny(changes, stop=False):
                return Prompt(f"Revise the plan. {changes}".strip(), planning=True)
        return TurnEnded("stopped")

    def _interrupt(self) -> None:
        if self._in_turn:
            self._stop.set()
        self._withdraw_cards()

    async def _cancel_on_stop(self) -> None:
        """An agent drops a cancel that comes before its turn has really begun, so this repeats it."""
        await self._stop.wait()
        with suppress(ConnectionError):
            while True:
                await self._connection.send_notification("session/cancel", {"sessionId": self.id})
                await asyncio.sleep(CANCEL_AGAIN_SECS)

    # What the agent sends

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Mapping[str, Any] | None:
        match method, params:
            case "session/request_permission", _ if not is_notification:
                return await self._request_permission(params)
            case "session/update", {"sessionId": str(session), "update": dict(update)}:
                self._updated.set()
                if self.id:
                    self._handle_update(session, update)
            case _ if not is_notification:
                raise RequestError.method_not_found(method)
        return None

    def _handle_update(self, session: str, update: dict[str, Any]) -> None:
        match update:
            case {"sessionUpdate": "tool_call" | "tool_call_update" as kind}:
                self.rows.update_call(session, msgspec.convert(update, CallUpdate), is_new=kind == "tool_call")
            case _ if session != self.id:
                pass
            case {"_meta": {"parentToolCallId": str()}}:  # from a subagent of Qwen Code
                pass
            case {"sessionUpdate": "agent_message_chunk", "content": {"text": ""}, "_meta": {"usage": dict(usage)}}:
                self._measure(usage.get("totalTokens"), self.options.window)  # Qwen Code sends no `usage_update`
            case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}}:
                if found := GEMINI_MODE.fullmatch(text):
                    self._mode_changed(found[1])
                else:
                    self.rows.add_text(text, update.get("messageId") or "")
            case {"sessionUpdate": "plan", "entries": entries}:
                self.rows.set_tasks(entries)
            case {"sessionUpdate": "usage_update", "used": used, "size": int(size)}:
                self._measure(used, size)
            case {"sessionUpdate": "current_mode_update", "currentModeId": str(mode)}:
                self._mode_changed(mode)
            case {"sessionUpdate": "config_option_update", "configOptions": options}:
                before = self.options.mode
                self.options.read_config(options)
                mode, self.options.mode = self.options.mode, before
                self._mode_changed(mode)

    def _measure(self, used: object, window: int | None) -> None:
        if isinstance(used, int) and used > 0:
            self.channel.tell(ContextMeasured(ContextUsage(self.options.model, used, window or None)))

    def _mode_changed(self, mode: str) -> None:
        was_planning, self.options.mode = self.options.planning, mode
        if self.options.planning != was_planning:
            self.channel.tell(PlanModeChanged(self.options.planning))

    async def _request_permission(self, params: object) -> Mapping[str, Any]:
        if self._stop.is_set() or not self.id:
            return CANCELLED
        try:
            request = msgspec.convert(params, PermissionRequest)
            call = self.rows.requested_call(request.session_id, request.tool_call)
            asking = asking_for(request, call, self.folder, self.label)
            if isinstance(asking.card, Questions) and not asking.card.questions:
                raise ValueError("its question is malformed")
        except ValueError as error:
            self.channel.note(f"{self.label} asked for something that no card can show ({error}), and did not get it.")
            return CANCELLED
        return self._reply(asking, await self._ask(asking.card, asking.proposal), call.title)

    def _reply(self, asking: Asking, decision: Decision | None, title: str) -> Mapping[str, Any]:
        card, request = asking.card, asking.request
        result, allowed, words = asking.reply(decision)
        self._saw_plan |= isinstance(card, Plan)
        if allowed and isinstance(card, Plan):  # Kimi Code does not report that it leaves plan mode
            self._mode_changed(self.options.mode_for(planning=False))
        if decision and not allowed:
            self._was_refused = True
            self.rows.deny_call(request.session_id, request.tool_call.tool_call_id)
        if isinstance(decision, Deny) and decision.stop:
            self._interrupt()
        if words:
            self._notes.append(f"{_about(card, title)} {words}")
            when = "once this turn ends" if self._in_turn and not self._stop.is_set() else "with your next prompt"
            quoted = f": {words}" if isinstance(decision, Choose) else "."  # a denial's note has a row already
            self.channel.note(f"{self.label} gets your words {when}{quoted}")
        return result

    async def _ask(self, card: RequestCard, proposal: Proposal | None = None) -> Decision | None:
        """Returns None if the card is withdrawn."""
        asking = asyncio.create_task(self.channel.ask(card, "", proposal))
        self._cards.add(asking)
        try:
            await asyncio.wait([asking])
            return None if asking.cancelled() else asking.result()
        finally:
            asking.cancel()
            self._cards.discard(asking)

    def _withdraw_cards(self) -> None:
        for card in self._cards:
            card.cancel()


def _about(card: RequestCard, title: str) -> str:
    """The start of a note, which tells the model what the note is about."""
    match card:
        case Approval():
            return f"I denied your request ({card.subject or one_line(title, 80)}). My reason:"
        case Plan():
            return "Revise the plan."
    return "My answer to your question:"
