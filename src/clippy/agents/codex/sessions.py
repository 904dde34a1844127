"""What the listener remembers of a session between its hooks."""

import os
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from clippy.agents.codex.dialogs import DialogCheck
from clippy.agents.codex.home import CodexHome
from clippy.agents.codex.payload import PERMISSIONS, QUESTION, Payload
from clippy.agents.codex.process import open_rollouts
from clippy.agents.pids import is_running
from clippy.model.cards import RequestCard
from clippy.model.events import SessionInfo

MAX_CALLS = 16


class Allowed(NamedTuple):
    """An allow that was given through a hook, which another tool's hook can still overrule."""

    request: Payload
    card: RequestCard
    call_ids: frozenset[str]
    at: float


@dataclass
class Session:
    sender: SessionInfo | None = None  # as of its latest hook; None if none has come since Clippy started
    server: tuple[int, float] | None = None  # the pid of the app-server that runs it, and a time when it was alive
    is_mid_turn: bool = False
    is_fork: bool = False
    stopped_turn: str = ""
    was_interrupted: bool | None = None  # its latest turn; None if no hook has told since Clippy started
    allowed: Allowed | None = None
    calls: tuple[Payload, ...] = ()  # unfinished, and able to open a prompt
    dialog_check: DialogCheck = field(default_factory=DialogCheck)

    @property
    def open_calls(self) -> tuple[Payload, ...]:
        """`calls`, without those of a failed turn. No hook reports that failure."""
        return tuple(call for call in self.calls if self.is_mid_turn or call.agent_id or not call.transcript_path)

    def follow(self, event: str, payload: Payload) -> None:
        if event in ("UserPromptSubmit", "Stop", "Interrupt") and not payload.agent_id:
            self.was_interrupted = event == "Interrupt"
        own = [call for call in self.calls if call.agent_id == payload.agent_id]
        match event:
            case "PreToolUse":  # a `request_permissions` that fails has no PostToolUse
                self._forget([call for call in own if call.tool_name == PERMISSIONS])
                if payload.tool_name.startswith("mcp__") or payload.tool_name == QUESTION:
                    self.may_ask(payload)
            case "PostToolUse" if own:
                self._forget([call for call in own if call.call.fingerprint == payload.call.fingerprint])
            case "UserPromptSubmit":
                self._forget([call for call in own if call.turn_id != payload.turn_id])
            case "Stop" | "Interrupt" | "SubagentStop":
                self._forget(own)

    def may_ask(self, call: Payload) -> None:
        """Remembers a call that can open a prompt."""
        self.calls = (*self.calls, call)[-MAX_CALLS:]

    def has_lost_its_server(self, home: CodexHome, sender: SessionInfo) -> bool:
        """Blocks. After Clippy restarts, it takes the process that has the rollout open to be the server."""
        if self.server is None and self.sender is None and home.has_writer_lock(sender.session_id):
            if not (pid := open_rollouts(home.folder).get(os.path.realpath(sender.transcript))):
                return True
            self.server = pid, time.time()
        return self.server is not None and not is_running(*self.server)

    def _forget(self, calls: list[Payload]) -> None:
        self.calls = tuple(call for call in self.calls if call not in calls)
