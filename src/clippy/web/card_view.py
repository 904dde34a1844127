"""Builds the JSON from which the page draws a card, with the same text, evidence and buttons as the desktop."""

from clippy.describe.card_actions import GUARD_SECS, REPLACED_SECS, CardAction, is_risky, note_hint, note_route
from clippy.describe.card_content import AS_BEFORE, EXTRA_LABEL, ONLY_TERMINAL, card_name, is_too_long, shown_reason
from clippy.describe.card_content import shown_offers as shown_offers
from clippy.describe.card_layout import address_remarks, field_hint, needs_note, primary_first, spelled_address
from clippy.describe.changes import failed_command_lines, summary_line, summary_notes
from clippy.describe.diff_view import plan_changes
from clippy.describe.forms import sent_value
from clippy.describe.highlight import TOO_LONG, too_long_start
from clippy.describe.inbox_cursor import BUSY_SECS
from clippy.describe.labels import NO_TEXT
from clippy.describe.text import exact_line, one_line, prose, visible
from clippy.model.cards import Approval, Card, DetailBlock, Notice, Option, Plan, Question, Questions, Review, risks_of
from clippy.model.forms import Form, FormField
from clippy.model.snapshot import Item
from clippy.web.diff_elements import evidence_nodes
from clippy.web.elements import Element, Node, code_nodes, markdown_nodes, passage_nodes, plain_nodes

KEYBOARDS = {"email": "email", "uri": "url"}


def card_view(item: Item) -> object:
    card = item.card
    start = too_long_start(card)
    asked = card.questions if isinstance(card, Questions) else ()
    form = card.form if isinstance(card, Questions) and not start else None
    offered = primary_first(card, shown_offers(card, driven=item.driven))
    can_approve = any(offer.approves for offer in offered)
    modes = (AS_BEFORE, *card.modes) if isinstance(card, Plan) and card.modes and can_approve else ()
    body = code_nodes([DetailBlock(start)]) if start else _body(card)
    is_rendered = any(isinstance(node, Element) and node.kind.startswith("markdown") for node in body)
    changes = plan_changes(card) if isinstance(card, Plan) and not start else None
    return {
        "id": item.id,
        "session": item.session_id,
        "replaces": item.replaces,
        "title": one_line(card.title),
        "name": card_name(card),
        "reason": shown_reason(card),
        "risks": [exact_line(risk) for risk in risks_of(card)],
        "risky": is_risky(card),
        "body": body,
        "raw": _raw(card) if is_rendered else [],
        "changes": evidence_nodes([changes]) if changes else [],
        "work": _work(card) if isinstance(card, Review) else None,
        "caveat": _caveat(card),
        "questions": [] if start else [_question(each) for each in asked],
        "form": {"fields": [_field(each) for each in form.fields], "url": form.url} if form else None,
        "modes": [{"id": mode.id, "label": one_line(mode.label), "effect": exact_line(mode.effect)} for mode in modes],
        "hint": note_hint(card),
        "needs_note": needs_note(card, offered),
        "route": note_route(card),
        "copy": card.detail if isinstance(card, Notice) and card.verbatim else "",
        "can_wait": isinstance(card, Review | Notice) and not item.blocking,
        "blocking": item.blocking,
        "busy_secs": BUSY_SECS,
        "offers": [_offer(offer) for offer in offered],
        "deaf_secs": GUARD_SECS,
        "replaced_secs": REPLACED_SECS,
    }


def _work(review: Review) -> object:
    summary = review.changes
    failed = zip(failed_command_lines(review), review.failed_commands, strict=True)
    return {
        "summary": summary_line(summary) if summary else "",
        "has_diff": bool(summary and summary.files),
        "notes": summary_notes(summary) if summary else [],
        "failed": [{"line": line, "passed_later": each.passed_later} for line, each in failed],
    }


def _offer(offer: CardAction) -> object:
    return {"key": offer.key, "label": offer.label, "small_print": offer.small_print, "approves": offer.approves}


def _caveat(card: Card) -> str:
    if is_too_long(card):
        return TOO_LONG
    return ONLY_TERMINAL if isinstance(card, Approval) and not card.can_allow else ""


def _body(card: Card) -> list[Node]:
    match card:
        case Approval(evidence=evidence):
            return evidence_nodes(evidence)
        case Questions(form=Form() as form):
            return _form_nodes(form) + _extra_nodes(card)
        case Questions(questions=asked) if asked:
            return _extra_nodes(card)
        case Questions() | Notice(verbatim=True):
            return code_nodes([DetailBlock(card.detail)])
        case Plan() | Review() if card.detail.strip():
            return markdown_nodes(card.detail, passages=isinstance(card, Plan))
    return plain_nodes(card.detail.strip() or NO_TEXT)


def _raw(card: Card) -> list[Node]:
    return passage_nodes(card.detail, "code") if isinstance(card, Plan) else code_nodes([DetailBlock(card.detail)])


def _extra_nodes(card: Questions) -> list[Node]:
    return code_nodes([DetailBlock(card.extra, "json", EXTRA_LABEL)]) if card.extra else []


def _form_nodes(form: Form) -> list[Node]:
    nodes = plain_nodes(form.message) if form.message.strip() else []
    if form.url:
        nodes += code_nodes([DetailBlock(spelled_address(form.url))])
        nodes += (Element("p", "remark", [remark]) for remark in address_remarks(form.url))
    return nodes or plain_nodes("The server gave no message.")


def _field(field: FormField) -> object:
    return {
        "name": field.name,
        "label": prose(field.label),
        "description": prose(field.description),
        "hint": field_hint(field),
        "required": field.required,
        "multiple": field.type == "choices",
        "is_yes_no": field.type == "boolean",
        "options": [
            {"value": each.value, "label": prose(each.label), "description": sent_value(field, each)}
            for each in field.choices
        ],
        "default": field.default,
        "keyboard": _keyboard(field),
    }


def _keyboard(field: FormField) -> str:
    """A phone's number pad may have no minus sign, and may have a comma where a number needs a point."""
    if field.type == "integer" and field.minimum is not None and field.minimum >= 0:
        return "numeric"
    return KEYBOARDS.get(field.format, "")


def _question(question: Question) -> object:
    options = [_option(each) for each in question.options]
    return {"text": prose(question.text), "multiple": question.multiple, "options": options}


def _option(option: Option) -> object:
    return {"label": prose(option.label), "description": prose(option.description), "preview": visible(option.preview)}
