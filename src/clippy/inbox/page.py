"""One card as styled lines that fit the terminal."""

from collections.abc import Iterator
from typing import NamedTuple

from prompt_toolkit.utils import get_cwidth

from clippy.describe.offers import Draft
from clippy.describe.text import exact_line, one_line, prose, visible
from clippy.model.cards import Approval, Card, Notice, Plan, Questions

DIFF_STYLES = {"+": "ansigreen", "-": "ansired", "@": "ansicyan"}
OTHER = -1


class Line(NamedTuple):
    text: str
    style: str = ""
    margin: str = ""
    choice: tuple[int, int] | None = None  # the question and option that it stands for


def choices_of(card: Card) -> list[tuple[int, int]]:
    questions = card.questions if isinstance(card, Questions) else ()
    return [(index, option) for index, each in enumerate(questions) for option in (*range(len(each.options)), OTHER)]


def card_lines(card: Card, draft: Draft) -> Iterator[Line]:
    match card:
        case Approval():
            if card.reason:
                yield Line(one_line(card.reason))
            for piece in card.evidence:
                if piece.label:
                    yield Line(exact_line(piece.label), "bold")
                for text in visible(piece.text).split("\n"):
                    yield Line(text, DIFF_STYLES.get(text[:1], "") if piece.syntax == "diff" else "", "│ ")
        case Questions(questions=questions) if questions:
            for index, question in enumerate(questions):
                yield Line(one_line(question.text, 10_000) + " (one or more)" * question.multiple, "bold")
                off, on = ("[ ]", "[x]") if question.multiple else ("( )", "(•)")
                for number, option in enumerate(question.options):
                    mark = on if number in draft.picked.get(index, ()) else off
                    words = one_line(": ".join(filter(None, (option.label, option.description))), 10_000)
                    yield Line(f"{mark} {words}", margin="  ", choice=(index, number))
                words = one_line(draft.other.get(index, ""))
                yield Line(f"{on if words else off} Other: {words}", margin="  ", choice=(index, OTHER))
        case _:
            verbatim = isinstance(card, Questions) or (isinstance(card, Notice) and card.verbatim)
            for text in (visible if verbatim else prose)(card.detail).split("\n"):
                yield Line(text, "bold" if isinstance(card, Plan) and text.startswith("#") else "", "│ ")


def wrapped(line: Line, width: int) -> Iterator[Line]:
    """Break after a space, or else anywhere, and drop nothing. A continued line has a margin of its own."""
    text, room, margin = line.text.expandtabs(4), max(2, width - len(line.margin)), line.margin
    start = used = 0
    for index, char in enumerate(text):
        cells = 1 if char.isascii() else get_cwidth(char)
        while used + cells > room:
            end = text.rfind(" ", start, index) + 1 or index
            yield line._replace(text=text[start:end], margin=margin)
            start, used, margin = end, sum(map(get_cwidth, text[end:index])), margin.replace("│", "┆")
        used += cells
    yield line._replace(text=text[start:], margin=margin)
