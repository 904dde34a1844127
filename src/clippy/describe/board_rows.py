"""The rows of the board, in their order, for every view."""

from collections.abc import Sequence
from typing import NamedTuple

from clippy.describe import labels
from clippy.describe.board import limit_line, subagents_line, tasks_line
from clippy.describe.changes import summary_line
from clippy.describe.cost import cost_text
from clippy.describe.markdown import first_paragraph
from clippy.describe.sessions import duration, plain_activity, who
from clippy.describe.text import one_line
from clippy.describe.usage import context_left
from clippy.model.board import BoardFigures, EndedSession
from clippy.model.cards import Review, risks_of
from clippy.model.snapshot import Item, Session, Snapshot, State
from clippy.model.usage import Cost


class BoardRow(NamedTuple):
    """Each text is one line, and is empty if there is nothing to say."""

    session: Session
    item: Item | None  # its most urgent one
    ended: EndedSession | None
    state: str
    age: str  # how long it has been in that state
    doing: str
    tasks: str
    subagents: str
    context: str
    changes: str
    cost: str

    @property
    def shows_item(self) -> bool:
        """Whether `doing` says what its item asks or reports."""
        return self.item is not None and _is_about(self.item, self.session)

    def matches(self, query: str) -> bool:
        session = self.session
        title = session.title or session.prompt
        text = " ".join((session.name, who(session), session.branch, title, self.state, self.doing)).casefold()
        return all(word in text for word in query.casefold().split())


class Board(NamedTuple):
    rows: list[BoardRow]
    ended: list[BoardRow]  # today's, the latest first


def board(snapshot: Snapshot, figures: BoardFigures, now: float, query: str = "") -> Board:
    """`now` is in seconds since the epoch. A session that has ended stays in `rows` while an item belongs to it."""
    items = {item.session_id: item for item in reversed(snapshot.items)}
    ended = {each.session.id: each for each in figures.ended}
    rows = [
        _row(each, items.get(each.id), ended.get(each.id) if each.ended else None, figures, now)
        for each in snapshot.sessions
    ]
    listed = {each.id for each in snapshot.sessions}
    past = [_row(each.session, None, each, figures, now) for each in figures.ended if each.session.id not in listed]
    return Board(
        sorted((row for row in rows if row.matches(query)), key=_rank), [row for row in past if row.matches(query)]
    )


def in_same_order(rows: Sequence[BoardRow], shown_ids: Sequence[str]) -> list[BoardRow]:
    """For a list that is under the pointer: its rows keep their order, and new ones go last."""
    places = {session_id: place for place, session_id in enumerate(shown_ids)}
    return sorted(rows, key=lambda row: places.get(row.session.id, len(places)))


def _rank(row: BoardRow) -> tuple[int, float, str, int]:
    session = row.session
    if row.item or session.urgent:
        return (0 if session.urgent else 1), session.since, session.project, session.seat
    return 2, 0, session.project.casefold(), session.seat


def _row(
    session: Session, item: Item | None, ended: EndedSession | None, figures: BoardFigures, now: float
) -> BoardRow:
    changes = figures.changes.get(session.id)
    cost = figures.usage.costs.sessions.get(session.id) if figures.usage.costs else None
    return BoardRow(
        session,
        item,
        ended,
        "Ended" if session.ended else labels.STATES[session.state],
        duration(max(0, now - session.since)) if session.since else "",
        one_line(_doing(session, item, now), 200),
        tasks_line(session),
        subagents_line(session),
        context_left(session.context),
        summary_line(changes) if changes else "",
        _cost(cost) if cost else "",
    )


def _cost(cost: Cost) -> str:
    """A row has no heading that would say what is unknown."""
    text = cost_text(cost)
    return text if "$" in text else f"cost {text}"


def _is_about(item: Item, session: Session) -> bool:
    return not session.limit_resets_at and (item.blocking or session.state is not State.WORKING)


def _doing(session: Session, item: Item | None, now: float) -> str:
    if session.limit_resets_at:
        return limit_line(session.limit_resets_at, now)
    if item is None or not _is_about(item, session):
        return session.prompt if session.ended else plain_activity(session)
    if isinstance(item.card, Review):
        return first_paragraph(item.card.detail[:400]) or item.card.title
    separator = " " if item.card.title.endswith("?") else ": "
    asks = separator.join(filter(None, (item.card.title, item.card.subject)))
    return f"⚠ {asks}" if risks_of(item.card) else asks
