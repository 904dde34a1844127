"""What the reader shows of each kind of card."""

from clippy.describe.card_content import is_too_long, shown_reason
from clippy.describe.highlight import MAX_SHOWN_CHARS, TOO_LONG, too_long_start
from clippy.describe.labels import NO_TEXT
from clippy.desktop.reader.listing import Prose
from clippy.model.cards import Approval, Card, DetailBlock, Notice, Plan, Questions, Review

REASON_LABEL = "The agent's words with this request"
LEADING_REASON_CHARS = 400  # a longer reason follows the evidence, which it would otherwise push out of view
LEADING_REASON_LINES = 4


def blocks_of(card: Card) -> list[DetailBlock | Prose]:
    """A plan or a review is given as it was written."""
    if start := too_long_start(card):
        return [DetailBlock(start, label=TOO_LONG)]
    match card:
        case Approval():
            reason = shown_reason(card)
            words = Prose(reason[:MAX_SHOWN_CHARS].strip(), TOO_LONG if len(reason) > MAX_SHOWN_CHARS else REASON_LABEL)
            if not words.text:
                return [*card.evidence] or [Prose(NO_TEXT)]
            is_short = len(words.text) <= LEADING_REASON_CHARS and words.text.count("\n") < LEADING_REASON_LINES
            return [words, *card.evidence] if is_short else [*card.evidence, words]
        case _ if not card.detail.strip():
            return [Prose(NO_TEXT)]
        case Plan() | Review() | Questions() | Notice(verbatim=True):
            return [DetailBlock(card.detail)]
        case _:
            return [Prose(card.detail.strip())]


def is_markdown(card: Card) -> bool:
    return isinstance(card, Plan | Review) and bool(card.detail.strip()) and not is_too_long(card)
