"""The board's list as the user has filtered, folded and selected it, and the words that its views share."""

import math

from msgspec.structs import replace

from clippy.describe.board_rows import BoardRow, board, in_same_order
from clippy.describe.cost import cost_text
from clippy.describe.labels import CONVERSATION, THIS_TURN, WHOLE_SESSION
from clippy.describe.sessions import is_clippy, is_reachable, time_left
from clippy.describe.text import one_line
from clippy.describe.usage import bars, by_profile
from clippy.model.board import BoardFigures
from clippy.model.snapshot import Item, Snapshot, State

VIEWS = (CONVERSATION, THIS_TURN, WHOLE_SESSION)
FILTER_HINT = "Type to filter"
NO_SESSIONS = "No agent is running. Start one, and it appears here."
NO_MATCH = "No session matches. Esc clears the filter."
NO_PROMPTS = "Clippy cannot send this session a prompt. Type it in its terminal."
HEADING = "\0ended"  # in place of a session's id, for the heading of the ended group


def key_of(entry: BoardRow | None) -> str:
    return entry.session.id if entry else HEADING


def place_of(row: BoardRow) -> str:
    session = row.session
    parts = (session.project or session.name, f"on {session.host}" if session.host else "", session.branch)
    return " · ".join(one_line(part, 60) for part in parts if part)


def title_of(row: BoardRow) -> str:
    return one_line(row.session.title or row.session.prompt, 120)


def agent_of(row: BoardRow) -> str:
    return one_line(row.session.agent_label, 40)


def is_in_turn(row: BoardRow | None) -> bool:
    """When this changes, a view of the session's changes is out of date."""
    return row is not None and row.session.state in (State.WORKING, State.WAITING)


def state_of(row: BoardRow) -> str:
    return " · ".join(filter(None, (row.state, row.age)))


def facts_of(row: BoardRow) -> str:
    return " · ".join(filter(None, (row.tasks, row.subagents, row.context)))


def spoken(row: BoardRow) -> str:
    parts = (row.session.name, place_of(row), agent_of(row), title_of(row), state_of(row), row.doing, facts_of(row))
    return ", ".join(filter(None, (*parts, row.changes, row.cost)))


def has_terminal(row: BoardRow) -> bool:
    session = row.session
    return not session.ended and (is_reachable(session) or session.driven)


def has_history(row: BoardRow) -> bool:
    """Whether it can have a conversation and changes."""
    return not is_clippy(row.session)


def headline(snapshot: Snapshot) -> tuple[str, str]:
    """Who waits, and how many there are in all."""
    waiting, count = snapshot.waiting, len(snapshot.live_sessions)
    working = sum(session.state is State.WORKING for session in snapshot.live_sessions)
    first = f"{waiting} {'needs' if waiting == 1 else 'need'} you" if waiting else "Nothing is waiting"
    return first, f"{count} {'session' if count == 1 else 'sessions'}, {working} working"


def other_waits(snapshot: Snapshot, selected: str) -> list[Item]:
    """What waits in the other sessions, and every hold that counts down. The one with the least time left is first."""
    items = (item for item in snapshot.items if item.session_id != selected or item.deadline is not None)
    return sorted(items, key=lambda item: math.inf if item.deadline is None else item.deadline)


def waits_line(snapshot: Snapshot, waits: list[Item], age: float) -> str:
    """It is always in view, as the rows of `waits` may be filtered out or scrolled away. `age` is the snapshot's."""
    if not waits:
        return ""
    first, more = waits[0], len(waits) - 1
    left = "" if first.deadline is None else f", {time_left(snapshot, first.deadline, age)} left"
    return f"Next: {short_name(snapshot, first.session_id)}{left}" + (f" · {more} more" if more else "")


def short_name(snapshot: Snapshot, session_id: str) -> str:
    session = snapshot.session(session_id)
    return one_line(session.project or session.name, 24) if session else "An ended session"


def spend_line(figures: BoardFigures) -> str:
    if costs := figures.usage.costs:
        today = f"{cost_text(costs.days[-1])} today · " if costs.days else ""
        return f"{today}{cost_text(costs.total)} in 7 days"
    return "Adding up the cost…"


def forecasts(figures: BoardFigures, snapshot: Snapshot, now: float) -> list[str]:
    return [
        f"{spend.agent_label}, {bar.label}: {bar.forecast}"
        for spend in by_profile(figures.usage)
        for bar in bars(spend, snapshot.settings, now)
        if bar.forecast
    ]


class BoardList:
    """The selection moves only when the user moves it, so that no key reaches a session that it was not meant for."""

    def __init__(self) -> None:
        self.entries: list[BoardRow | None] = []  # None is the heading of the ended group
        self.selected = ""
        self.row: BoardRow | None = None  # the selected one, even if it has left the list
        self.query = ""
        self.is_unfolded = False
        self._ended_count = 0

    @property
    def heading(self) -> str:
        return f"{'▾' if self.shows_ended else '▸'} Ended today ({self._ended_count})"

    @property
    def shows_ended(self) -> bool:
        return self.is_unfolded or bool(self.query.strip())

    @property
    def index(self) -> int | None:
        return next((at for at, entry in enumerate(self.entries) if key_of(entry) == self.selected), None)

    @property
    def empty_text(self) -> str:
        return NO_MATCH if self.query.strip() else NO_SESSIONS

    def update(self, snapshot: Snapshot, figures: BoardFigures, now: float, pointed: int | None = None) -> None:
        """`pointed` is the place under the pointer. While there is one, every row keeps its own place."""
        everything = board(snapshot, figures, now)
        known = {row.session.id: row for row in (*everything.ended, *everything.rows)}
        rows, ended = ([row for row in group if row.matches(self.query)] for group in everything)
        self._ended_count = len(ended)
        group: list[BoardRow | None] = [None, *(ended if self.shows_ended else ())] if ended else []
        if pointed is not None and self.entries:
            kept = [entry and (known.get(entry.session.id) or _as_ended(entry)) for entry in self.entries]
            ids = [key_of(entry) for entry in kept]
            split = ids.index(HEADING) if HEADING in ids else len(ids)
            is_on_group = split <= pointed < len(ids)  # a new row would push that group down
            new = [] if is_on_group else [row for row in rows if row.session.id not in ids]
            rows = in_same_order([*filter(None, kept[:split]), *new], ids)
            group = kept[split:]
        self.entries = [*rows, *group]
        if self.row and self.selected not in known:  # a launch has its own id until its agent's first hook
            self.selected = next((s.id for s in snapshot.live_sessions if s.launch == self.selected), self.selected)
        if self.row:
            self.row = known.get(self.selected) or _as_ended(self.row)
        elif not self.selected and (rows or self.query.strip()):  # the ended ones may arrive after a filter is typed
            self._select_first_row()

    def set_query(self, query: str, snapshot: Snapshot, figures: BoardFigures, now: float) -> None:
        self.query = query
        self.update(snapshot, figures, now)
        if self.index is None or self.row is None:
            self.selected, self.row = "", None
            self._select_first_row()

    def _select_first_row(self) -> None:
        self.select(next((at for at, entry in enumerate(self.entries) if entry), 0))

    def go_to_wait(self, snapshot: Snapshot, figures: BoardFigures, now: float) -> None:
        """Clears the filter, and selects the session that `waits_line` names."""
        if waits := other_waits(snapshot, self.selected):
            self.query = ""
            self.update(snapshot, figures, now)
            self.select([key_of(entry) for entry in self.entries].index(waits[0].session_id))

    def select(self, index: int) -> None:
        if self.entries:
            self.row = self.entries[max(0, min(index, len(self.entries) - 1))]
            self.selected = key_of(self.row)

    def step(self, by: int) -> None:
        self.select(0 if self.index is None else self.index + by)


def _as_ended(row: BoardRow) -> BoardRow:
    session = replace(row.session, ended=True, urgent=False, can_stop=False, takes_prompts=False)
    return row._replace(session=session, item=None, state="Ended", age="", doing="", subagents="")
