"""The lines of the board in a terminal."""

from collections.abc import Iterable, Iterator

from prompt_toolkit.utils import get_cwidth

from clippy.describe import keys, labels
from clippy.describe.board_list import (
    BoardList,
    agent_of,
    facts_of,
    has_terminal,
    key_of,
    place_of,
    spend_line,
    state_of,
    title_of,
)
from clippy.describe.board_rows import BoardRow
from clippy.describe.cost import LIST_PRICE, cost_lines, left_out
from clippy.model.board import BoardFigures
from clippy.model.snapshot import State
from clippy.tui.card_lines import Line
from clippy.tui.colours import AMBER, mid_tone

DIM = "ansibrightblack"
ROW_LINES = 3
STATE_STYLES = {State.WAITING: f"{AMBER} bold", State.DONE: "ansigreen", State.FAILED: "ansired bold"}


def cut(text: str, width: int) -> str:
    if get_cwidth(text) <= width:
        return text
    text = text[: max(0, width)]
    while text and get_cwidth(text) >= width:
        text = text[:-1]
    return f"{text}…"


def list_lines(board: BoardList, width: int, height: int) -> list[Line]:
    """The page of rows that has the selection, and a line that says how many there are on the others."""
    if not board.entries:
        return [Line(cut(board.empty_text, width), DIM)]
    count = max(1, (height - 1) // ROW_LINES)
    first = (board.index or 0) // count * count
    lines: list[Line] = []
    for entry in board.entries[first : first + count]:
        is_selected = key_of(entry) == board.selected
        if entry:
            lines += _row_lines(entry, is_selected, width - 2)
        else:
            lines.append(Line(board.heading, "reverse" if is_selected else DIM, "> " if is_selected else "  "))
    below = max(0, len(board.entries) - first - count)
    marks = (f"▲ {first} more" if first else "", f"▼ {below} more" if below else "")
    return [*lines, Line("  ".join(filter(None, marks)), DIM, "  ")]


def _row_lines(row: BoardRow, is_selected: bool, width: int) -> Iterator[Line]:
    def line(left: str, style: str, right: str, right_style: str, margin: str) -> Line:
        left = cut(left, width - get_cwidth(right) - 1)
        gap = " " * max(1, width - get_cwidth(left + right))
        styles = (style,) * len(left) + ("",) * len(gap) + (right_style,) * len(right)
        return Line(left + gap + right, mid_tone(row.session.colour), margin, styles=styles)

    session, bar = row.session, "│ " if is_selected else "  "
    name_style = f"{mid_tone(session.colour)} bold reverse" if is_selected else f"{mid_tone(session.colour)} bold"
    state_style = DIM if session.ended else STATE_STYLES.get(session.state, "")
    name = _joined((session.name, place_of(row), agent_of(row), title_of(row)))
    yield line(name, name_style, state_of(row), state_style, "> " if is_selected else "  ")
    yield line(row.doing, "", row.cost, "bold", bar)
    yield line(facts_of(row), DIM, row.changes, DIM, bar)


def hint_line(board: BoardList, *, is_writing: bool) -> Line:
    row = board.row
    stop = keys.STOP.hint if row and row.session.can_stop else ""
    if is_writing:
        hints = ["Enter sends", "Alt+Enter new line", stop, "Esc keeps the draft"]
    else:
        hints = [
            "↑↓ select",
            "Enter answer" if row and row.item else "",
            keys.PROMPT.hint if row and row.session.takes_prompts else "",
            keys.NEXT_VIEW.hint,
            "PgUp PgDn scroll",
            _go_to_hint(row) if row else "",
            stop,
            keys.ENDED_TODAY.hint if None in board.entries else "",
            "Esc back",
        ]
    return Line(" · ".join(hint.replace(" ", "\u00a0") for hint in hints if hint), DIM)


def _go_to_hint(row: BoardRow) -> str:
    if row.ended:
        return f"{keys.GO_TO.label} {labels.RESUME.lower()}"
    if row.session.driven:  # its conversation opens in this terminal, not in a window
        return f"{keys.GO_TO.label} drive here"
    return keys.GO_TO.hint if has_terminal(row) else ""


def cost_report(figures: BoardFigures, forecasts: Iterable[str]) -> Iterator[Line]:
    yield from (Line(text, AMBER) for text in forecasts)
    if (costs := figures.usage.costs) is None:
        yield Line(spend_line(figures), DIM)
        return
    for heading, rows in ("Day", costs.days), ("Project", costs.projects):
        for number, text in enumerate(cost_lines(heading, rows, costs.total, {})):
            yield Line(text, "" if number else "bold")
    yield Line(left_out(costs.total), DIM)
    yield Line(LIST_PRICE, DIM)


def _joined(parts: Iterable[str]) -> str:
    return " · ".join(filter(None, parts))
