"""Lines about sessions and countdowns that every client shows."""

import math

from clippy.describe.text import one_line
from clippy.model.events import CLIPPY
from clippy.model.snapshot import MUTED_PREFIX, Item, Session, Snapshot

PRESENTING_LINE = "Presenting is on: Clippy shows nothing until `clippy presenting off`."


def is_clippy(session: Session) -> bool:
    """Whether this is the placeholder session that holds the items about Clippy itself."""
    return session.id == CLIPPY.session_id


def is_reachable(session: Session) -> bool:
    """Whether Clippy knows its terminal, or can open one for it."""
    return bool(session.place.app or session.launch)


def name_and_who(session: Session) -> str:
    return session.name if is_clippy(session) else f"{session.name} · {who(session)}"


def who(session: Session) -> str:
    place = session.place
    host = f"on {session.host}" if session.host else ""
    pane = "" if session.launch else place.label  # its tmux server holds nothing else
    worktree, branch = _checkout(session)
    parts = (session.project, worktree, host, session.agent_label, place.app, pane, branch, _remark(session))
    return " · ".join(one_line(part, 40) for part in parts if part)


def plain_activity(session: Session) -> str:
    """For a place that shows `who` too, which already says that the session is muted."""
    return session.activity.removeprefix(MUTED_PREFIX)


def who_asks(session: Session, item: Item) -> str:
    """The one line at the top of a card. The agent's name comes last, as it is the first thing that may be cut off."""
    subagent = ": ".join(filter(None, (one_line(item.subagent, 30), one_line(item.subagent_task, 80))))
    host = f"on {session.host}" if session.host else ""
    where = (one_line(part, 40) for part in (session.project, host, *_checkout(session), _remark(session)))
    return " · ".join(filter(None, (*where, one_line(session.title, 60), subagent, session.agent_label)))


def _remark(session: Session) -> str:
    if session.ended:
        return "" if is_clippy(session) else "ended"
    return "muted" if session.muted else ""


def _checkout(session: Session) -> tuple[str, str]:
    """The worktree and the branch, either of which may be empty."""
    repeats_worktree = session.branch in (session.worktree, f"worktree-{session.worktree}")
    return f"worktree {session.worktree}" if session.worktree else "", "" if repeats_worktree else session.branch


def named_receipt(prompt: str, status: str) -> str:
    """A receipt quotes its prompt, so that it cannot be mistaken for another prompt's receipt."""
    return f"“{one_line(prompt, 60)}”: {status}"


def count_line(snapshot: Snapshot) -> str:
    count = len(snapshot.live_sessions)
    noun = "session" if count == 1 else "sessions"
    return f"{count} {noun}, {snapshot.waiting} waiting for you"


def time_left(snapshot: Snapshot, deadline: float, age: float) -> str:
    return f"{max(0, math.ceil(deadline - snapshot.now - age))} s"


def countdown(snapshot: Snapshot, shown: Item, age: float) -> str:
    """Returns the time left on the holds, for the card of `shown`. `age` is the snapshot's age in seconds."""

    def left(deadline: float) -> str:
        return time_left(snapshot, deadline, age)

    others = [item.deadline for item in snapshot.items if item.deadline is not None and item.id != shown.id]
    if shown.deadline is None:
        return f"Another request has {left(min(others))} left" if others else ""
    if others:
        return f"{left(shown.deadline)} left · another has {left(min(others))}"
    return f"Back to the terminal in {left(shown.deadline)}"


def duration(seconds: float) -> str:
    hours, minutes = divmod(int(seconds // 60), 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min" if minutes else f"{seconds:.0f} s"
