"""The part of the terminal inbox that scrolls: its rows, the search, the selected lines and the open folds."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from clippy.describe.comments import quotation
from clippy.describe.diff_view import DiffView, Row
from clippy.model.cards import Card, Plan
from clippy.model.drafts import Draft
from clippy.tui.card_lines import TAB_CELLS, Line, card_lines, diff_styles, diff_views, wrapped
from clippy.tui.colours import AMBER

MATCH, CURRENT_MATCH = f"{AMBER} reverse", f"{AMBER} reverse bold underline"


class Reader:
    """A line is what the card has, and a row is what fits the terminal. Only the rows in view are coloured."""

    def __init__(self) -> None:
        self.top = 0  # the first visible row
        self.room = 1  # how many rows fit on the screen
        self.lines: list[Line] = []
        self.rows: list[Line] = []
        self.files: list[int] = []  # the lines that are a diff's heading
        self.folds: list[int] = []  # those that can be unfolded
        self.quotable: list[int] = []  # those that a comment can quote
        self.shows_changes = False  # of a revised plan, in place of the plan
        self.is_searching = False  # the query is being typed
        self.query = ""
        self.cursor: int | None = None  # the line that a selection ends on
        self.anchor: int | None = None  # and the one that it starts on, if that is fixed
        self.card: Card | None = None
        self._views: dict[int, DiffView] = {}
        self._unfolded: set[tuple[DiffView, Row]] = set()
        self._line_of_row: list[int] = []
        self._first_rows: list[int] = []
        self._matches: list[tuple[int, int, int]] = []  # the line, start and end of each
        self._match = 0
        self._around: tuple[list[Line], list[Line]] = [], []
        self._draft = Draft()
        self._width = 80

    def open(self, card: Card | None) -> None:
        """A search that is being typed stays open, so that the rest of its word does not reach the new card."""
        self.card = card
        self._views = diff_views(card) if card else {}
        self._unfolded = set()
        self.shows_changes = False
        self.query = self.query if self.is_searching else ""
        self.stop_selecting()
        self._around = [], []
        self._set_lines([])

    def lay_out(self, before: Iterable[Line], draft: Draft, after: Iterable[Line], width: int) -> None:
        """Makes the rows of the card, between two runs of other lines."""
        self._around, self._draft, self._width = (list(before), list(after)), draft, width
        self._rebuild()

    def visible_rows(self) -> list[Line]:
        self.top = max(0, min(self.top, len(self.rows) - self.room))
        return [self._painted(number) for number in range(self.top, min(self.top + self.room, len(self.rows)))]

    def scroll(self, pages: int) -> None:
        self.top += pages * self.room

    def jump(self, top: int) -> None:
        self.top = top

    @property
    def has_changes(self) -> bool:
        return isinstance(self.card, Plan) and bool(self._views)

    def toggle_changes(self) -> None:
        if self.has_changes:
            self.shows_changes = not self.shows_changes
            self.top = 0
            self._rebuild()

    def unfold(self) -> None:
        """Opens the first fold from the top of the screen on, or else the last one above it."""
        if self.folds:
            index = self._nearest(self.folds)
            view, row = self.lines[index].view, self.lines[index].row
            if view and row:
                self._unfolded.add((view, row))
            self._reveal(index)
            self._rebuild()

    def step_file(self, by: int) -> None:
        starts = [self._first_rows[index] for index in self.files]
        ahead = [row for row in starts[::by] if (row - self.top) * by > 0]
        if ahead:
            self.top = ahead[0]

    def search(self, query: str) -> None:
        self.query = query
        self._find_matches()
        if self._matches:
            lines = [line for line, _, _ in self._matches]
            self._match = next((n for n, line in enumerate(lines) if line >= self._top_line()), 0)
            self.step_match(0)

    def step_match(self, by: int) -> None:
        if self._matches:
            self._match = (self._match + by) % len(self._matches)
            line, start, _ = self._matches[self._match]
            self._reveal(line, start)

    def stop_searching(self, *, keep: bool) -> None:
        self.is_searching = False
        if not keep:
            self.search("")

    @property
    def search_status(self) -> str:
        if self._matches:
            return f"Match {self._match + 1} of {len(self._matches)}"
        return "No match" if self.query else "Search"

    def start_selecting(self) -> None:
        """Starts on the current match, or else on the first line in view."""
        if self.quotable:
            found = self._matches[self._match][0] if self._matches else -1
            is_in_view = found in self._line_of_row[self.top : self.top + self.room]
            self.cursor = found if is_in_view and found in self.quotable else self._nearest(self.quotable)
            self._reveal(self.cursor)

    def stop_selecting(self) -> None:
        self.cursor = self.anchor = None

    def toggle_anchor(self) -> None:
        self.anchor = self.cursor if self.anchor is None else None

    def move_cursor(self, by: int, *, extend: bool = False) -> None:
        """A selection stays within one file."""
        if self.cursor is None:
            return
        if extend and self.anchor is None:
            self.anchor = self.cursor
        view = self.lines[self.cursor].view
        reachable = [each for each in self.quotable if self.anchor is None or self.lines[each].view is view]
        self.cursor = reachable[max(0, min(reachable.index(self.cursor) + by, len(reachable) - 1))]
        self._reveal(self.cursor)

    def quotation(self) -> str:
        lines = [self.lines[index] for index in self._selected()]
        if view := lines[0].view:
            return view.quote(line.row for line in lines if line.row)
        return quotation("\n".join(line.text for line in lines))

    def _selected(self) -> range:
        if self.cursor is None:
            return range(0)
        first, last = sorted((self.cursor, self.cursor if self.anchor is None else self.anchor))
        return range(first, last + 1)

    def _rebuild(self) -> None:
        before, after = self._around
        views = {} if self.has_changes and not self.shows_changes else self._views
        own = card_lines(self.card, self._draft, views, self._unfolded) if self.card else ()
        self._set_lines([line for line in (*before, *own, *after) if line.text or line.margin])

    def _set_lines(self, lines: list[Line]) -> None:
        if len(lines) != len(self.lines):
            self.stop_selecting()
        self.lines, self.rows, self._line_of_row, self._first_rows = lines, [], [], []
        for index, line in enumerate(lines):
            self._first_rows.append(len(self.rows))
            self.rows += wrapped(line, self._width)
            self._line_of_row += [index] * (len(self.rows) - len(self._line_of_row))
        self.files = [index for index, line in enumerate(lines) if line.view and line.row is None]
        self.folds = [index for index, line in enumerate(lines) if line.can_unfold]
        self.quotable = [index for index, line in enumerate(lines) if line.row and line.row.is_code]
        self._find_matches()

    def _find_matches(self) -> None:
        pattern = re.compile(re.escape(self.query), re.IGNORECASE)
        texts = (line.text.expandtabs(TAB_CELLS) for line in self.lines) if self.query else ()
        self._matches = [(index, *found.span()) for index, text in enumerate(texts) for found in pattern.finditer(text)]
        self._match = min(self._match, max(0, len(self._matches) - 1))

    def _top_line(self) -> int:
        return self._line_of_row[max(0, min(self.top, len(self.rows) - self.room))]

    def _nearest(self, lines: list[int]) -> int:
        top = self._top_line()
        return next((index for index in lines if index >= top), lines[-1])

    def _reveal(self, line: int, character: int = 0) -> None:
        row = self._first_rows[line]
        for later in range(row + 1, len(self.rows)):
            if self._line_of_row[later] != line or self.rows[later].start > character:
                break
            if self.rows[later].start >= 0:
                row = later
        if not self.top <= row < self.top + self.room:
            self.top = max(0, row - self.room // 2)

    def _painted(self, number: int) -> Line:
        row, index = self.rows[number], self._line_of_row[number]
        line, end = self.lines[index], row.start + len(row.text)
        if row.start < 0:
            return row
        styles = list(row.styles or [row.style] * len(row.text))
        if line.view and line.row and line.row.is_code:
            styles = diff_styles(line.view, line.row)[row.start : end]
        first = bisect_left(self._matches, (index, 0, 0))
        for order in range(first, bisect_left(self._matches, (index, end, 0))):
            _, start, stop = self._matches[order]
            for at in range(max(start, row.start), min(stop, end)):
                styles[at - row.start] = CURRENT_MATCH if order == self._match else MATCH
        if index in self._selected():
            margin = row.margin.replace("│", "▶").replace("┆", "▶")
            row = row._replace(margin=margin, style=f"{row.style} reverse")
        return row._replace(styles=tuple(styles))
