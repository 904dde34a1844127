"""Turns a card into styled lines that fit the terminal."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.utils import get_cwidth

from clippy.describe.card_actions import Draft
from clippy.describe.card_content import EXTRA_LABEL, shown_reason, span_lines
from clippy.describe.card_layout import address_remarks, field_hint, spelled_address
from clippy.describe.changes import failed_command_lines, summary_line, summary_notes
from clippy.describe.diff_view import DiffSpan, DiffView, Row, plan_changes, totals
from clippy.describe.forms import sent_value
from clippy.describe.highlight import Span, too_long_start
from clippy.describe.labels import NO_TEXT
from clippy.describe.text import exact_line, one_line, prose, visible
from clippy.model.cards import Approval, Card, DetailBlock, Notice, Plan, Question, Questions, Review
from clippy.model.forms import Form, FormField
from clippy.tui.colours import AMBER

DIFF_STYLES = {"+": "ansigreen", "-": "ansired", "@": "ansicyan"}
TINTS = {
    "keyword": "ansimagenta",
    "string": "ansicyan",
    "comment": "ansibrightblack italic",
    "number": AMBER,
    "name": "ansibrightblue",
}
RISKY, CARETS = f"{AMBER} bold underline", f"{AMBER} bold"
OPTION_MARGIN = "  "
OTHER = -1  # the index of the option "Other", or of a form's box: there the user types an answer
NUMBERED_OPTIONS = 9
TAB_CELLS = 4


class Line(NamedTuple):
    text: str
    style: str = ""
    margin: str = ""
    choice: tuple[int, int] | None = None  # the indexes of the question and option that this line shows
    styles: tuple[str, ...] = ()  # one for each character, where they differ from `style`
    view: DiffView | None = None  # the diff that it belongs to. With no `row`, it is that diff's heading
    row: Row | None = None  # the line of the diff or plan that it shows
    start: int = 0  # in a wrapped row, where its text starts in the line; -1 in a row of carets

    @property
    def can_unfold(self) -> bool:
        return bool(self.view and self.row and self.row.hidden and self.view.can_unfold)


def fields_of(card: Card | None) -> tuple[FormField, ...]:
    return card.form.fields if isinstance(card, Questions) and card.form else ()


def choices_of(card: Card) -> list[tuple[int, int]]:
    if fields := fields_of(card):
        return [(index, option) for index, each in enumerate(fields) for option in range(len(each.choices)) or [OTHER]]
    questions = card.questions if isinstance(card, Questions) else ()
    return [(index, option) for index, each in enumerate(questions) for option in (*range(len(each.options)), OTHER)]


def diff_views(card: Card) -> dict[int, DiffView]:
    """The card's diffs, by their place in its evidence. A revised plan has one, of what changed."""
    if too_long_start(card):
        return {}
    if isinstance(card, Plan):
        return {0: DiffView(changes)} if (changes := plan_changes(card)) else {}
    blocks = card.evidence if isinstance(card, Approval) else ()
    return {index: DiffView(block) for index, block in enumerate(blocks) if block.syntax == "diff"}


def card_lines(
    card: Card,
    draft: Draft,
    views: Mapping[int, DiffView] | None = None,
    unfolded: Container[tuple[DiffView, Row]] = (),
) -> Iterator[Line]:
    """`views` are the card's `diff_views`. A plan that is given its view shows what changed, in place of its text."""
    if reason := shown_reason(card):
        # The margin stops the agent's text from looking like Clippy's own.
        yield from (Line(text, margin="> ") for text in reason.split("\n"))
    if isinstance(card, Review):
        yield from _review_facts(card)
    if start := too_long_start(card):
        yield from (Line(text, margin="│ ") for text in start.split("\n"))
        return
    match card:
        case Approval():
            views = views or diff_views(card)
            yield from _file_list(list(views.values()))
            for index, block in enumerate(card.evidence):
                yield from _diff_lines(views[index], unfolded) if index in views else _evidence_lines(block)
        case Questions(form=Form() as form):
            yield from _form_lines(form, draft)
            yield from _extra_lines(card)
        case Questions(questions=questions) if questions:
            for index, question in enumerate(questions):
                yield from _question_lines(index, question, draft)
            yield from _extra_lines(card)
        case Plan() if not card.detail.strip():
            yield Line(NO_TEXT)
        case Plan() if views:
            yield from _diff_lines(views[0], unfolded)
        case Plan():
            for text in prose(card.detail).split("\n"):
                row = Row("context", text) if text.strip() else None
                yield Line(text, "bold" if text.startswith("#") else "", "│ ", row=row)
        case _:
            verbatim = isinstance(card, Questions) or (isinstance(card, Notice) and card.verbatim)
            detail = visible(card.detail) if verbatim else prose(card.detail)
            yield from (Line(text, margin="│ ") for text in detail.split("\n"))


def _review_facts(card: Review) -> Iterator[Line]:
    if card.changes:
        yield Line(summary_line(card.changes), "bold")
        yield from (Line(note, AMBER) for note in summary_notes(card.changes))
    yield from (Line(line, "ansired") for line in failed_command_lines(card))


def _evidence_lines(block: DetailBlock) -> Iterator[Line]:
    if block.label:
        yield Line(exact_line(block.label), "bold")
    yield from map(_coloured, span_lines(block))


def _extra_lines(card: Questions) -> Iterator[Line]:
    if card.extra:
        yield from _evidence_lines(DetailBlock(card.extra, "json", EXTRA_LABEL))


def _coloured(spans: list[Span]) -> Line:
    if all(span.tint == "ink" and not span.risky for span in spans):
        return Line("".join(span.text for span in spans), "", "│ ")
    text, styles = _expanded((span.text, RISKY if span.risky else TINTS.get(span.tint, "")) for span in spans)
    return Line(text, "", "│ ", styles=tuple(styles))


def _expanded(parts: Iterable[tuple[str, str]]) -> tuple[str, list[str]]:
    """Returns the text and a style for each character. Tabs are expanded here, so that the two stay in step."""
    chars: list[str] = []
    styles: list[str] = []
    for part, style in parts:
        column = len(chars) % TAB_CELLS
        text = (" " * column + part).expandtabs(TAB_CELLS)[column:]
        chars += text
        styles += [style] * len(text)
    return "".join(chars), styles


def _file_list(views: list[DiffView]) -> Iterator[Line]:
    if len(views) > 1:
        yield Line(totals(views), "bold")
        yield from (Line(f"{view.path}  {view.counts}", margin="· ") for view in views)


def _diff_lines(view: DiffView, unfolded: Container[tuple[DiffView, Row]]) -> Iterator[Line]:
    outside = "outside the project" if view.is_outside else ""
    yield Line("  ".join(filter(None, (view.path, view.counts, outside, view.remarks))), "bold", view=view)
    for each in view.rows:
        for row in view.unfolded(each) if (view, each) in unfolded else [each]:
            numbers = (row.old, row.new) if row.is_code else (None, None)
            gutter = "".join(f"{number or '':>{view.digits}} " for number in numbers) if view.digits else ""
            if row.is_code:
                yield Line(view.shown(row), DIFF_STYLES.get(row.sign, ""), f"{gutter}│ {row.sign}", view=view, row=row)
            else:
                yield Line(view.shown(row), DIFF_STYLES["@"], f"{gutter}⋯ ", view=view, row=row)


def diff_styles(view: DiffView, row: Row) -> list[str]:
    """A style for each character of a diff's line. Changed words are in reverse video, which needs no colour."""
    plain = DIFF_STYLES.get(row.sign, "")

    def style(span: DiffSpan) -> str:
        if span.changed:
            return f"{plain} reverse"
        return CARETS if span.unseen else TINTS.get(span.colour, plain)

    return _expanded((span.text, style(span)) for span in view.spans(row))[1]


def _form_lines(form: Form, draft: Draft) -> Iterator[Line]:
    yield from (Line(text, margin="> ") for text in prose(form.message).split("\n"))
    if form.url:
        yield Line(spelled_address(form.url), margin="│ ")
        yield from map(Line, address_remarks(form.url))
    for index, field in enumerate(form.fields):
        yield Line(f"{_joined(field.label)} ({field_hint(field)})", "bold")
        if field.description:
            yield Line(_joined(field.description), margin="  > ")
        value = draft.value_of(field)
        for number, option in enumerate(field.choices):
            label = ": ".join(filter(None, (option.label, sent_value(field, option))))
            yield _option_line(index, number, label, option.value in value, multiple=field.type == "choices")
        if not field.choices:
            yield Line(f"[{exact_line(''.join(value)):_<12}]", margin=OPTION_MARGIN, choice=(index, OTHER))


def _question_lines(index: int, question: Question, draft: Draft) -> Iterator[Line]:
    asked = f"{question.text} (one or more)" if question.multiple else question.text
    yield Line(_joined(asked), "bold")
    for number, option in enumerate(question.options):
        label = ": ".join(filter(None, (option.label, option.description)))
        yield _option_line(index, number, label, number in draft.picked.get(index, ()), multiple=question.multiple)
        if option.preview:
            yield from (Line(text, "", "      │ ", (index, number)) for text in visible(option.preview).split("\n"))
    words = one_line(draft.other.get(index, ""))
    other = _option_line(index, len(question.options), f"Other: {words}", bool(words), multiple=question.multiple)
    yield other._replace(choice=(index, OTHER))


def _option_line(index: int, number: int, label: str, is_picked: bool, *, multiple: bool) -> Line:
    off, on = ("[ ]", "[x]") if multiple else ("( )", "(•)")
    digit = number + 1 if number < NUMBERED_OPTIONS else " "
    return Line(f"{digit} {on if is_picked else off} {_joined(label)}", margin=OPTION_MARGIN, choice=(index, number))


def _joined(text: str) -> str:
    return prose(text).replace("\n", " ")


def wrapped(line: Line, width: int) -> Iterator[Line]:
    """Wraps a line after a space, or else anywhere, and drops no character. A continuation gets a different margin.

    Carets under a risky part mark it on a terminal that has no colour.
    """
    text = line.text.expandtabs(TAB_CELLS)
    room = max(2, width - len(line.margin))
    margin = line.margin
    if len(text) <= room and text == line.text and text.isascii() and not line.styles:
        yield line
        return
    start = 0
    for end in _breaks(text, room):
        row = Line(text[start:end], line.style, margin, line.choice, line.styles[start:end], start=start)
        yield row
        if RISKY in row.styles:
            cells = zip(row.text, row.styles, strict=True)
            carets = "".join(("^" if style == RISKY else " ") * get_cwidth(char) for char, style in cells)
            yield Line(carets.rstrip(), CARETS, "! ", start=-1)
        start = end
        margin = re.sub(r"\d", " ", margin).replace("│", "┆")


def _breaks(text: str, room: int) -> Iterator[int]:
    """Yields the index at which each row ends."""
    start = used = 0
    for index, char in enumerate(text):
        cells = 1 if char.isascii() else get_cwidth(char)
        while used + cells > room:
            space = text.rfind(" ", start, index)
            start = index if space == -1 else space + 1
            yield start
            used = sum(map(get_cwidth, text[start:index]))
        used += cells
    yield len(text)


def fragments(line: Line, cursor: tuple[int, int] | None, end: str = "\n") -> StyleAndTextTuples:
    """Converts a row to prompt_toolkit's format. `cursor` is the option that the cursor is on."""
    is_chosen = line.choice is not None and line.choice == cursor and line.margin == OPTION_MARGIN
    style = f"{line.style} reverse" if is_chosen else line.style
    text = line.text.replace("\u00a0", " ")
    if line.styles and not is_chosen:
        runs = groupby(zip(line.styles, text, strict=True), key=itemgetter(0))
        return [(style, line.margin), *((each, "".join(char for _, char in run)) for each, run in runs), (style, end)]
    return [(style, f"{line.margin}{text}{end}")]
