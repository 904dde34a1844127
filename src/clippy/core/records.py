"""What is known of one session, and how events move it from state to state."""

import math
import re
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from clippy.core.subagents import RunningSubagents
from clippy.core.turns import Turn
from clippy.model import Frozen, events
from clippy.model.answers import RETRY
from clippy.model.events import CLIPPY, TEST_CARD_FOLDER, Event, SessionInfo, Subagent, ToolUse
from clippy.model.places import TerminalLocation
from clippy.model.snapshot import State, TaskProgress
from clippy.model.usage import ContextUsage

PROMPT_CHARS = NAME_CHARS = 200
REMEMBERED_SUBAGENTS = 256
REMEMBERED_CALLS = 256  # a refused call never ends, so they must not pile up
_OPENING_QUOTATION = re.compile(r"\A(.*:\d+(-\d+)?\n)?(>.*\n)+")

# An event that is not listed leaves the state alone. WAITING is derived from the inbox, never stored.
NEXT_STATE: dict[type[Event], State] = {
    events.Started: State.IDLE,
    events.Prompted: State.WORKING,
    events.ActivityChanged: State.WORKING,
    events.ToolStarted: State.WORKING,
    events.Paused: State.WORKING,
    events.Finished: State.DONE,
    events.Failed: State.FAILED,
    events.Interrupted: State.IDLE,
    events.WentIdle: State.IDLE,
}


def activity_of(event: Event) -> str | None:
    match event:
        case events.Started() | events.Compacted(mid_turn=False):
            return "ready"
        case events.Prompted() | events.Compacted():
            return "thinking…"
        case events.ActivityChanged(activity) | events.ToolStarted(_, activity) | events.Interrupted(activity):
            return activity
        case events.ToolEnded(_, failure):
            return failure or None
        case events.Paused(tasks):
            return "waiting on 1 background task" if tasks == 1 else f"waiting on {tasks} background tasks"
        case events.Finished():
            return "done, your turn"
        case events.Failed():
            return "stopped by an error"
        case events.ConnectionChanged(up):
            return "reconnected" if up else "disconnected"
        case events.WentIdle():
            return "waiting for your input"
    return None


def first_own_line(prompt: str) -> str:
    """A comment on a diff or a plan starts with a quotation, perhaps under its file and lines. This skips those."""
    own = _OPENING_QUOTATION.sub("", prompt.strip()).strip() or prompt.strip()
    return own.partition("\n")[0].strip()


class SavedSession(Frozen, frozen=True):
    """What is needed to list a session again after a restart."""

    sender: SessionInfo
    name: str
    state: State
    context: ContextUsage = ContextUsage()  # without the tokens used, which the agent's files still have
    slot: int = msgspec.field(default=0, name="seat")
    character_offset: int = msgspec.field(default=0, name="turn")
    unread: tuple[int, ...] = ()  # the `reply_id` of each unread review. Their text is only in the agent's files
    ended: bool = False
    died: bool = False  # the user has not dismissed the notice of its death
    failure_unread: bool = False  # the user has not dismissed the error that ended its turn
    turn_state: State = State.WORKING  # while it waits: a subagent can ask after its parent's turn is done
    waiting_subagent: str = ""
    muted: bool = False
    since: float = 0  # when `state` began, in seconds since the epoch
    turn_id: int = 0
    unread_turns: tuple[int, ...] = ()  # the turn of each of `unread`
    limit_resets_at: float | None = None
    reset_announced: bool = False
    can_retry: bool = False  # the notice of its failure offers that
    turn_ended_at: float | None = None


@dataclass
class SessionRecord:
    sender: SessionInfo
    name: str
    heard_at: float
    state: State = State.IDLE
    activity: str = "ready"
    prompt: str = ""
    branch: str = ""
    title: str = ""
    subagents: dict[str, Subagent] = field(default_factory=dict)  # by id
    unapproved_plan: str = ""
    plan_call: ToolUse | None = None  # the call that presented it
    place: TerminalLocation | None = None
    prompts: int = 0
    has_queued_prompt: bool = False  # it came during the turn, and the agent has not taken it up yet
    unexplained_since: float | None = None  # the agent's files have shown a dialog that has no item
    receipt: str = ""
    was_away: bool = False
    pinned: bool = False
    muted: bool = False
    shown_at: float = 0
    perches: int = 0
    slot: int = 0  # its position among its project's sessions
    character_offset: int = 0  # from the project's character, so that its sessions look different
    unsure_until: float = 0
    pointing_until: float = 0
    tool_failed: bool = False
    paused: bool = False
    ended: bool = False
    last_saved: SavedSession | None = None
    nudges: int = 0
    brief_pose_until: float = 0  # it waves at a start, and cheers at a finish
    context: ContextUsage = field(default_factory=ContextUsage)
    model_since: float = -math.inf
    running: dict[str, ToolUse] = field(default_factory=dict)
    asked_about: set[str] = field(default_factory=set)
    shown_state: State | None = None  # unlike `state`, it can be WAITING
    since: float = 0  # when `shown_state` began or the session ended, in seconds since the epoch
    turn_ended_at: float | None = None  # when Clippy last knew it to be between turns, in seconds since the epoch
    _state_before: tuple[State | None, float, float] = (None, 0, 0)  # with its `since`, and when it was left
    turn: Turn = field(default_factory=Turn)
    tasks: TaskProgress = field(default_factory=TaskProgress)
    running_subagents: RunningSubagents = field(default_factory=RunningSubagents)
    limit_resets_at: float | None = None
    reset_announced: bool = False
    has_stop_route: bool = False

    @property
    def is_test(self) -> bool:
        """A test card seems to come from the terminal that asked for it, where the user usually is."""
        return self.sender.folder == TEST_CARD_FOLDER

    def update(self, sender: SessionInfo, now: float) -> None:
        known = replace(self.sender, pid=None, inner_pid=None) if self.ended else self.sender  # its process has gone
        self.heard_at = now
        self.ended = sender == CLIPPY
        self.sender = replace(
            sender,
            subagent="",
            subagent_name="",
            # The project stays the same after a `cd`. A remote one is known only once SSH has connected.
            folder=sender.folder if sender.host else known.folder or sender.folder,
            pid=sender.pid or known.pid,
            inner_pid=sender.inner_pid if sender.pid else known.inner_pid,
            transcript=sender.transcript or known.transcript,
            worktree=known.worktree,
        )
        if sender.subagent and sender.subagent_name and sender.subagent not in self.subagents:
            self.name_subagent(sender.subagent, Subagent(sender.subagent_name))

    def name_subagent(self, subagent_id: str, found: Subagent) -> None:
        known = self.subagents.get(subagent_id, Subagent())
        self.subagents[subagent_id] = Subagent(found.name[:NAME_CHARS] or known.name, found.task[:NAME_CHARS])
        if len(self.subagents) > REMEMBERED_SUBAGENTS:
            del self.subagents[next(iter(self.subagents))]

    def show_state(self, state: State, now: float, epoch_secs: float) -> None:
        """A state that is left and entered again in one step, as when a notice replaces a request, keeps its time."""
        if state is not self.shown_state:
            before, before_since, left_at = self._state_before
            self._state_before = self.shown_state, self.since, now
            self.shown_state, self.since = state, before_since if (before, left_at) == (state, now) else epoch_secs

    def apply(self, event: Event, *, by_subagent: bool) -> None:
        if not by_subagent:
            self._follow_queue(event)
        # A subagent that works on after its parent's turn has ended does not reopen that turn.
        if not (by_subagent and self.state in (State.DONE, State.FAILED)):
            self.state = NEXT_STATE.get(type(event), self.state)
            if (activity := activity_of(event)) is not None:
                self.activity = activity
                self.tool_failed = isinstance(event, events.ToolEnded)
        if self.state is not State.FAILED:
            self.limit_resets_at, self.reset_announced = None, False
        match event:
            case events.Prompted(text, by_person):
                self.paused = False
                self.prompts += 1
                if by_person and text.strip() != RETRY.text:
                    self.prompt = first_own_line(text)[:PROMPT_CHARS]
            case events.ConnectionChanged(up):
                self.state = State.IDLE if up else State.FAILED
            case events.Paused():
                self.paused = True
            case events.Finished() | events.Failed() | events.Interrupted():
                self.paused = False
            case events.ModelReported(model, window) if not by_subagent:
                if model != self.context.model:  # the old window says nothing of the new model's
                    self.context, self.model_since = ContextUsage(model, self.context.used), self.heard_at
                self.context = replace(self.context, window=window or self.context.window)
            case events.Compacted(mid_turn=False):
                self.state = State.IDLE
            case events.ToolStarted(call) if call.id:
                self.running[call.id] = call
                if len(self.running) > REMEMBERED_CALLS:
                    self.forget(next(iter(self.running)))
            case events.ToolEnded(call, failure):
                self.forget(call.id)
                if event.tasks and not by_subagent:
                    self.tasks = event.tasks
                plan = self.plan_call
                if plan and not failure and (call.id == plan.id if plan.id else call.fingerprint == plan.fingerprint):
                    self.unapproved_plan = ""  # it was approved in the terminal

    def _follow_queue(self, event: Event) -> None:
        match event:
            case events.Prompted():
                self.has_queued_prompt = self.state is State.WORKING and not self.paused
            case events.ToolEnded() | events.Interrupted():
                self.has_queued_prompt = False  # agents read queued prompts along with a tool's result
            case events.ToolStarted() | events.ActivityChanged() | events.Finished() if self.state is State.DONE:
                self.has_queued_prompt = False  # it has started the next turn

    def measure(self, seen: ContextUsage, then: float) -> None:
        """The files lag behind a change of model, and may spell its name differently from the hooks."""
        model, window = self.context.model, self.context.window
        if seen.model in ("", model):
            window = seen.window or window
        elif then > self.model_since and (seen.window or not window):
            model, window = seen.model, seen.window
        self.context = ContextUsage(model, seen.used, window)

    def end(self) -> None:
        self.ended, self.pinned = True, False
        self.state, self.activity = State.IDLE, "ended"
        self.place = self.unexplained_since = self.shown_state = None
        self.running_subagents.clear()

    def claim(self, call: ToolUse) -> ToolUse:
        """The running call that a request is about. Identical calls are claimed in the order that they began."""
        for running in self.running.values():
            if call in (running, ToolUse(running.fingerprint)) and running.id not in self.asked_about:
                self.asked_about.add(running.id)
                return running
        return call

    def forget(self, call_id: str) -> None:
        self.running.pop(call_id, None)
        self.asked_about.discard(call_id)
