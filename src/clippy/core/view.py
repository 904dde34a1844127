"""How a session appears in a snapshot: its state, its pose, and whether its buddy is on screen."""

from clippy.core.appearance import appearance_of
from clippy.core.inbox import InboxEntry
from clippy.core.pet_names import project_colour, project_of
from clippy.core.records import SessionRecord
from clippy.core.state import CoreState
from clippy.core.stopping import why_not_stoppable
from clippy.model.places import TerminalLocation
from clippy.model.snapshot import MUTED_PREFIX, Pose, Session, State

# For each state: the pose of its first moments, then the lasting one.
POSES = {
    State.WAITING: (Pose.EXCITED, Pose.EXCITED),
    State.WORKING: (Pose.THINK, Pose.THINK),
    State.FAILED: (Pose.STRESS, Pose.STRESS),
    State.DONE: (Pose.CHEER, Pose.SLEEP),
    State.IDLE: (Pose.WAVE, Pose.IDLE),
}
WAITING_FOR = {"approval": "needs your permission", "plan": "has a plan for you", "question": "has a question"}


def state_of(record: SessionRecord, entries: list[InboxEntry]) -> State:
    return State.WAITING if any(entry.blocks_agent for entry in entries) else record.state


def view(record: SessionRecord, core_state: CoreState, now: float) -> Session:
    entries = core_state.inbox.of(record.sender.session_id)
    blocking = sorted((entry for entry in entries if entry.blocks_agent), key=lambda entry: entry.urgency)
    state = state_of(record, entries)
    first, lasting = POSES[state]
    if (
        not blocking
        and (share := record.context.share) is not None
        and share >= core_state.settings.stress_percent / 100
    ):
        lasting = Pose.STRESS
    pose = first if now < record.brief_pose_until else lasting
    activity = WAITING_FOR.get(blocking[0].card.kind, "waiting in the terminal") if blocking else record.activity
    if now < record.unsure_until:
        activity = "not sure which pane"
    muted = record.muted and not record.ended
    project = project_of(record.sender)
    has_reason_to_show = record.pinned or any(entry.listed and not entry.hidden for entry in entries)
    return Session(
        id=record.sender.session_id,
        agent=record.sender.agent,
        agent_label=record.sender.agent_label,
        project=project,
        branch=record.branch,
        worktree=record.sender.worktree.name if record.sender.worktree else "",
        name=record.name,
        colour=project_colour(project),
        prompt=record.prompt,
        state=state,
        activity=MUTED_PREFIX + activity if muted else activity,
        pose=Pose.STRESS if state is State.WORKING and record.tool_failed else pose,
        visible=has_reason_to_show and not core_state.presenting,
        urgent=bool(blocking),
        nudges=record.nudges,
        place=record.place or TerminalLocation(),
        pointing=now < record.pointing_until and core_state.asleep_until is None,
        takes_prompts=record.sender.takes_prompts and not record.ended,
        context=record.context,
        transcript=record.sender.transcript,
        outfit=appearance_of(record, core_state.settings, core_state.cast),
        seat=record.slot,
        shown_at=record.shown_at,
        perches=record.perches,
        launch="" if record.ended else record.sender.launch,
        host=record.sender.host,
        driven=record.sender.driven,
        ended=record.ended,
        receipt=record.receipt,
        title=record.title,
        muted=muted,
        folder=record.sender.folder,
        since=record.since,
        tasks=record.tasks,
        subagents=record.running_subagents.listed(record.subagents),
        limit_resets_at=record.limit_resets_at,
        can_stop=record.has_stop_route and not why_not_stoppable(core_state, record.sender.session_id),
    )
