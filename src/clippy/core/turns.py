"""Where a session's turns begin and end, and which of a turn's commands failed."""

from dataclasses import dataclass, field
from typing import NamedTuple

from clippy.model import events
from clippy.model.cards import Approval
from clippy.model.changes import FailedCommand
from clippy.model.events import Event, SessionInfo

MAX_FAILED_COMMANDS = 20
COMMAND_CHARS = 500


class TurnEvent(NamedTuple):
    """An event that the state machine has applied, for the services that follow turns."""

    sender: SessionInfo
    event: Event
    turn: int  # 0 before the session's first turn


@dataclass
class Turn:
    id: int = 0  # when it began, in milliseconds since the epoch, so that a resumed session repeats no id
    is_over: bool = True
    may_miss_prompt: bool = True  # the next prompt may have come while Clippy was not running
    _failed: dict[str, bool] = field(default_factory=dict)  # by command: whether it has passed since
    _denied: set[str] = field(default_factory=set)  # the commands that were denied since the last tool started

    @property
    def failed_commands(self) -> tuple[FailedCommand, ...]:
        return tuple(FailedCommand(*each) for each in self._failed.items())

    def follow(self, event: Event, epoch_secs: float, *, is_working: bool, has_queued_prompt: bool) -> None:
        """Takes the main thread's events. A prompt that is typed during a turn belongs to that turn."""
        match event:
            case events.Prompted() if self.is_over or not is_working:
                self._begin(epoch_secs)
            case events.ActivityChanged() if self.is_over and has_queued_prompt:
                self._begin(epoch_secs)
            case events.ToolStarted() | events.ToolEnded() | events.Finished() if self.is_over:
                if has_queued_prompt or self.may_miss_prompt:
                    self._begin(epoch_secs)
                elif isinstance(event, events.ToolStarted):
                    self.is_over = False  # another tool's Stop hook made the turn go on
        if isinstance(event, events.ToolStarted):
            self._denied.clear()
        if isinstance(event, events.Finished | events.Failed | events.Interrupted):
            self.is_over = True

    def note_denial(self, card: Approval) -> None:
        self._denied |= {block.text.strip() for block in card.evidence if block.syntax == "shell"}

    def note_command(self, ended: events.ToolEnded) -> None:
        command = ended.command.strip()
        if command in self._denied:  # an agent may report a denied command as one that failed, though it never ran
            return
        if len(command) > COMMAND_CHARS:
            command = f"{command[:COMMAND_CHARS]}…"
        if command and (ended.failure or command in self._failed):
            self._failed[command] = not ended.failure
            if len(self._failed) > MAX_FAILED_COMMANDS:
                del self._failed[next(iter(self._failed))]

    def _begin(self, epoch_secs: float) -> None:
        self.id = max(int(epoch_secs * 1000), self.id + 1)
        self.is_over = self.may_miss_prompt = False
        self._failed, self._denied = {}, set()
