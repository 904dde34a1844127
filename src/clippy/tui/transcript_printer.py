"""Turns a transcript into lines for a terminal. A printed line cannot change, so unfinished lines are held back."""

from collections.abc import Iterable, Iterator

from clippy.describe.card_content import diff_lines
from clippy.describe.text import exact_line, one_line, prose, visible
from clippy.describe.transcript import LEFT_OFF, MARKS, call_title, remark
from clippy.model.drive import TranscriptRow
from clippy.tui.card_lines import DIFF_STYLES, Line
from clippy.tui.colours import AMBER
from clippy.tui.output import BOLD, GREEN, RED, YELLOW, styled

DIM = "ansibrightblack"
STYLES = {"person": "bold", "agent": "", "note": DIM, "problem": f"{AMBER} bold"}
MARK_LINES = (Line(""), Line(f"──── {LEFT_OFF} ────", AMBER))
_ESCAPE_CODES = {
    "bold": BOLD,
    DIM: "2",
    "ansired": RED,
    "ansigreen": GREEN,
    AMBER: YELLOW,
    f"{AMBER} bold": f"{YELLOW};{BOLD}",
}


class TranscriptPrinter:
    def __init__(self) -> None:
        self.last_call: TranscriptRow | None = None
        self._unfinished: dict[str, TranscriptRow] = {}
        self._printed: dict[str, int] = {}  # row id -> how many of its lines are printed

    def take(self, rows: Iterable[TranscriptRow]) -> list[Line]:
        """Takes new or changed rows, and returns the new lines that will not change again."""
        finished = []
        for row in rows:
            self._unfinished.pop(row.id, None)
            lines = row_lines(row) if row.text else []
            if row.role == "tool":
                self.last_call = row
            if row.status in ("queued", "running"):
                self._unfinished[row.id] = row
                lines = lines[:-1] if row.role == "agent" else []
            done = self._printed.get(row.id, 0)
            finished += lines[done:]
            self._printed[row.id] = max(done, len(lines))
        return finished

    def pending(self) -> list[Line]:
        return [row_lines(row)[-1] for row in self._unfinished.values()]


def print_rows(rows: Iterable[TranscriptRow], mark: str = "", *, unfolded: bool) -> None:
    """Prints each row as it arrives. "You left off here" follows the row `mark`, unless that is the last."""
    is_after_mark = False
    for row in rows:
        if row.text:
            lines = [
                *(MARK_LINES if is_after_mark else ()),
                *row_lines(row),
                *evidence_lines(row if unfolded else None),
            ]
            print("\n".join(styled(line.margin + line.text, _ESCAPE_CODES.get(line.style, "")) for line in lines))
            is_after_mark = row.id == mark


def row_lines(row: TranscriptRow) -> list[Line]:
    if row.role == "tool":
        return [
            Line(
                one_line(call_title(row)),
                "ansired" if row.status == "failed" else DIM,
                f"  {MARKS.get(row.status, '')} ",
            )
        ]
    # The margins stop an agent's text from looking like the user's or Clippy's.
    margin = {"person": "❯ ", "agent": "│ "}.get(row.role, "· ")
    lines = [Line(""), *(Line(text, STYLES[row.role], margin) for text in prose(row.text).expandtabs(4).split("\n"))]
    if row.status == "queued":
        return [Line(f"{one_line(row.text, 60)} (queued)", DIM, margin)]
    if note := remark(row):
        lines.append(Line(f"({note})", DIM, "  "))
    return lines


def evidence_lines(row: TranscriptRow | None) -> Iterator[Line]:
    for block in row.evidence if row else ():
        if block.label:
            yield Line(exact_line(block.label), "bold", "    ")
        for text in diff_lines(block) if block.syntax == "diff" else visible(block.text).split("\n"):
            yield Line(text, DIFF_STYLES.get(text[:1], "") if block.syntax == "diff" else "", "    ┆ ")
