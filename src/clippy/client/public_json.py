"""The JSON that programs rely on. Keys may be added, never renamed or removed."""

import time

import msgspec

from clippy.model.cards import Approval, Questions, risks_of
from clippy.model.snapshot import Snapshot


def status_json(snapshot: Snapshot) -> dict[str, object]:
    keys = (
        "id",
        "agent",
        "project",
        "state",
        "activity",
        "name",
        "prompt",
        "host",
        "title",
        "muted",
        "branch",
        "folder",
    )
    sessions = [
        {key: getattr(session, key) for key in keys} | {"since": _iso(session.since)}
        for session in snapshot.live_sessions
    ]
    return {"sessions": sessions, "waiting": snapshot.waiting, "presenting": snapshot.presenting}


def _iso(at: float) -> str | None:
    """Local time with its offset, or None from an older daemon. Importing `datetime` would slow `clippy status`."""
    text = time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(at))
    return f"{text[:-2]}:{text[-2:]}" if at else None


def inbox_json(snapshot: Snapshot) -> list[dict[str, object]]:
    sessions = {session.id: session for session in snapshot.sessions}
    return [
        {
            "id": item.id,
            "kind": item.card.kind,
            "session_id": item.session_id,
            "agent": sessions[item.session_id].agent,
            "project": sessions[item.session_id].project,
            "title": item.card.title,
            "detail": item.card.detail,
            "folder": item.card.folder if isinstance(item.card, Approval) else None,
            "risks": list(risks_of(item.card)),
            "form": msgspec.to_builtins(item.card.form) if isinstance(item.card, Questions) else None,
        }
        for item in snapshot.items
    ]
