"""A card as the page draws it: the desktop's words, evidence and buttons."""

from clippy.describe.code import TOO_LONG, too_long_start
from clippy.describe.offers import DEAF_SECS, Offer, note_hint, offers
from clippy.describe.text import one_line, prose
from clippy.model.cards import Approval, Card, Evidence, Mode, Notice, Plan, Question, Questions, Review
from clippy.model.snapshot import Item
from clippy.web.nodes import Node, code_nodes, markdown_nodes, plain_nodes


def shown_offers(card: Card, *, driven: bool = False) -> list[Offer]:
    """What cannot be shown whole cannot be approved."""
    cut = bool(too_long_start(card))
    return [offer for offer in offers(card, driven=driven) if not (cut and offer.approves)]


def card_view(item: Item) -> object:
    card = item.card
    start = too_long_start(card)
    asked = card.questions if isinstance(card, Questions) else ()
    modes = (Mode("", "As before"), *card.modes) if isinstance(card, Plan) and card.modes else ()
    offered = shown_offers(card, driven=item.driven)
    return {
        "id": item.id,
        "session": item.session_id,
        "title": one_line(card.title, 400),
        "reason": one_line(card.reason, 300) if isinstance(card, Approval) else "",
        "risks": card.risks if isinstance(card, Approval) else (),
        "body": code_nodes([Evidence(start)]) if start else [] if asked else _body(card),
        "caveat": TOO_LONG if start else "",
        "questions": [] if start else [_question(each) for each in asked],
        "modes": [{"id": mode.id, "label": one_line(mode.label)} for mode in modes],
        "hint": note_hint(card),
        "offers": [{"label": offer.label, "small_print": offer.small_print} for offer in offered],
        "deaf_secs": DEAF_SECS,
    }


def _body(card: Card) -> list[Node]:
    match card:
        case Approval(evidence=evidence):
            return code_nodes(evidence)
        case Questions() | Notice(verbatim=True):
            return code_nodes([Evidence(card.detail)])
        case Plan() | Review() if card.detail.strip():
            return markdown_nodes(card.detail)
    return plain_nodes(card.detail.strip() or "The agent gave no text. See its terminal.")


def _question(question: Question) -> object:
    options = [{"label": prose(each.label), "description": prose(each.description)} for each in question.options]
    return {"text": prose(question.text), "multiple": question.multiple, "options": options}
