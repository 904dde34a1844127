"""Makes what `clippy status` prints from a snapshot."""

from clippy.client.public_json import status_json
from clippy.describe.sessions import PRESENTING_LINE, count_line, plain_activity, who
from clippy.describe.text import one_line, short_id
from clippy.model.snapshot import Snapshot
from clippy.routes.status import SessionLine, Status


def status_of(snapshot: Snapshot) -> Status:
    sessions = [
        SessionLine(
            short_id=short_id(session.id),
            state=session.state,
            name=session.name,
            details=f"{who(session)} · {plain_activity(session)}",
            prompt=one_line(session.prompt, 100),
        )
        for session in snapshot.live_sessions
    ]
    summary = [count_line(snapshot), PRESENTING_LINE] if snapshot.presenting else [count_line(snapshot)]
    return Status(sessions=sessions, summary=summary, json=status_json(snapshot))
