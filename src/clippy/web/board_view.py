"""Builds the JSON from which the page draws the board."""

import time

from clippy.describe.board_rows import BoardRow, board
from clippy.describe.sessions import is_clippy, who
from clippy.describe.text import one_line
from clippy.describe.usage import format_tokens
from clippy.describe.usage_rows import cost_parts
from clippy.model.board import BoardFigures
from clippy.model.snapshot import Snapshot
from clippy.model.usage import Usage
from clippy.web.art import SpriteRequest
from clippy.web.session_view import usage_part_view


class BoardUpdates:
    """One page's board. Each update has the order of all rows, and only the rows that have changed."""

    def __init__(self) -> None:
        self._sent: dict[str, object] = {}

    def next(self, snapshot: Snapshot, figures: BoardFigures) -> object:
        rows, ended = board(snapshot, figures, time.time())
        views = {row.session.id: _row_view(row, figures, snapshot.cast_edition) for row in (*rows, *ended)}
        changed = [view for session_id, view in views.items() if view != self._sent.get(session_id)]
        self._sent = views
        return {
            "order": [row.session.id for row in rows],
            "ended": [row.session.id for row in ended],
            "rows": changed,
        }


def matching_ids(snapshot: Snapshot, figures: BoardFigures, query: str) -> list[str]:
    return [row.session.id for rows in board(snapshot, figures, time.time(), query) for row in rows]


def cost_view(usage: Usage) -> list[object]:
    if usage.costs is None:
        return [usage_part_view("Counting the cost…")]
    return [usage_part_view(part) for part in cost_parts(usage.costs)] if usage.costs.total.tokens else []


def _row_view(row: BoardRow, figures: BoardFigures, cast_edition: int) -> object:
    session, costs = row.session, figures.usage.costs
    cost = costs.sessions.get(session.id) if costs else None
    return {
        "id": session.id,
        "name": session.name,
        "who": "" if is_clippy(session) else who(session),
        "title": one_line(session.title, 120),
        "colour": session.colour,
        "look": SpriteRequest(session.outfit.character, session.pose, session.colour, cast_edition),
        "tone": "idle" if session.ended else session.state,
        "state": row.state,
        "age": row.age,
        "doing": "" if row.shows_item else row.doing,  # each item has a button under the row
        "tasks": row.tasks,
        "subagents": row.subagents,
        "context": row.context,
        "changes": row.changes,
        "tokens": f"{format_tokens(cost.tokens)} tokens" if cost else "",
        "cost": row.cost,
        "is_agent": not is_clippy(session),
        "can_stop": session.can_stop,
        "resume": row.ended and {"why_not": one_line(row.ended.why_not_resumable), "needs_prompt": session.driven},
    }
