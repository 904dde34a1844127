"""A card's buttons, defined once so that every client has the same buttons with the same labels."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from clippy.describe import labels
from clippy.describe.text import exact_line
from clippy.model import ClippyError
from clippy.model.answers import RETRY, Allow, Always, Answer, Choose, Deny, Dismiss, Feedback, HandBack
from clippy.model.cards import Approval, Card, Notice, Plan, Question, Questions, Review
from clippy.model.drafts import Draft as Draft
from clippy.model.forms import Form, form_content

GUARD_SECS = 0.5  # a new card ignores input for this long
REPLACED_SECS = 2  # or this long if it replaced another card by itself: a press may be meant for the old one
MAX_RULE_CHARS = 600  # a rule too long to show whole is not offered
GRANT_KEYS, MODE_KEYS = "ABCDEFGH", "MNO"
# People press Ctrl+A to select all and Ctrl+F to search, so neither may answer.
LETTERS = {"a": "y", "f": "s"}


@dataclass(frozen=True)
class CardAction:
    label: str
    key: str  # names it within its card, as labels may repeat. The terminal inbox takes it in place of `letter` too
    answer: Callable[[Draft], Answer]  # raises ClippyError when the draft lacks something
    small_print: tuple[str, ...] = ()
    approves: bool = False  # if so, it is available only when all the evidence can be shown
    letter: str = ""  # with Ctrl on the desktop, and followed by Enter in the terminal inbox


def offers(card: Card, *, driven: bool = False) -> list[CardAction]:
    """The primary button comes first. A driven session has no terminal, so it gets no terminal button."""
    actions = [offer for offer in _offers(card) if not (driven and offer.key == "t")]
    numbers = dict(zip((action.key for action in actions if action.small_print), "123456789", strict=False))
    return [dataclasses.replace(action, letter=(LETTERS | numbers).get(action.key, action.key)) for action in actions]


def is_risky(card: Card) -> bool:
    """Such a card looks different, its primary button is Deny, and one key does not approve it."""
    return isinstance(card, Approval) and bool(card.risks)


def _offers(card: Card) -> list[CardAction]:
    hand_back = CardAction(labels.ANSWER_IN_TERMINAL, "t", lambda _: HandBack())
    match card:
        case Approval():
            allow = CardAction("Allow", "a", lambda draft: Allow(note=draft.note.strip()), approves=True)
            deny = CardAction("Deny", "d", lambda draft: Deny(draft.note.strip()))
            stop = CardAction("Deny and stop", "s", lambda draft: Deny(draft.note.strip(), stop=True))
            stopping = [stop] if card.can_stop else []
            if not card.can_allow:
                return [hand_back, deny, *stopping]
            return [allow, deny, *_grants(card), *stopping, hand_back]
        case Plan() if not card.detail.strip():
            return [hand_back, CardAction("Revise", "r", _revise)]
        case Plan():
            return [
                CardAction("Approve", "a", lambda draft: Allow(draft.mode, draft.note.strip()), approves=True),
                CardAction("Revise", "r", _revise),
                hand_back,
            ]
        case Questions(form=Form() as form) if form.problem:
            return [hand_back, CardAction("Decline", "d", lambda _: Deny())]
        case Questions(form=Form() as form):
            label = "Continue" if form.url else "Submit" if form.fields else "Confirm"
            submit = CardAction(label, "s", lambda draft: _fill(form, draft), approves=not form.fields)
            return [submit, CardAction("Decline", "d", lambda _: Deny()), hand_back]
        case Questions(questions=asked) if asked:
            return [CardAction("Submit answer", "s", lambda draft: _submit(asked, draft)), hand_back]
        case Questions():
            return [hand_back]
        case Review(takes_feedback=True):
            return [CardAction("Looks good", "g", _looks_good), CardAction("Send feedback", "f", _feedback)]
        case Review():
            return [CardAction("Looks good", "g", lambda _: Dismiss())]
        case Notice(can_resend=True):
            resend = CardAction("Send as a prompt", "s", lambda _: Feedback(card.detail))
            return [CardAction("Got it", "g", lambda _: Dismiss()), resend]
        case Notice(can_retry=True):
            return [CardAction("Got it", "g", lambda _: Dismiss()), CardAction("Retry", "r", lambda _: RETRY)]
        case Notice():
            return [CardAction("Got it", "g", lambda _: Dismiss())]


def _grants(card: Approval) -> Iterator[CardAction]:
    """A button for each rule, folder and mode, so that one press never grants more than its own small print says."""

    def offer(label: str, key: str, answer: Allow | Always, effect: str) -> CardAction:
        def with_note(draft: Draft) -> Answer:
            return replace(answer, note=draft.note.strip())

        return CardAction(label, key, with_note, (exact_line(effect),), approves=True)

    for index, (key, rule) in enumerate(zip(GRANT_KEYS, card.always, strict=False)):
        if len(rule) <= MAX_RULE_CHARS:
            yield offer("Always allow", key, Always(index), rule)
    for key, mode in zip(MODE_KEYS, card.modes, strict=False):
        yield offer(f"Allow, and switch to {exact_line(mode.label)}", key, Allow(mode.id), mode.effect)


def note_hint(card: Card) -> str | None:
    """What the note box is for, on cards that have one."""
    match card:
        case Approval():
            return "A note, or a reason to deny it"
        case Plan():
            return "A note, or what should change"
        case Review(takes_feedback=True):
            return "Feedback, to send as its next prompt"
    return None


def note_route(card: Card) -> str:
    """Where each button sends a note. Views show this as soon as there is one."""
    match card:
        case Approval(can_allow=False):
            return "Deny sends this as the reason."
        case Approval():
            return "Allow sends this as the next prompt. Deny sends it as the reason."
        case Plan() if not card.detail.strip():
            return "Revise sends this as what should change."
        case Plan(takes_note=True):
            return "Approve adds this to the end of the plan. Revise sends it as what should change."
        case Plan():
            return "Approve sends this as the next prompt. Revise sends it as what should change."
        case Review(takes_feedback=True):
            return "Either button sends this as the next prompt."
        case Review():
            return "This session takes no more prompts. Looks good keeps this in a notice."
    return ""


def _looks_good(draft: Draft) -> Answer:
    return Feedback(draft.note) if draft.note.strip() else Dismiss()


def _feedback(draft: Draft) -> Feedback:
    if not draft.note.strip():
        raise ClippyError("Write your feedback, then press Send feedback.")
    return Feedback(draft.note)


def _revise(draft: Draft) -> Deny:
    if not draft.note.strip():
        raise ClippyError("Write what should change, then press Revise.")
    return Deny(draft.note.strip())


def _fill(form: Form, draft: Draft) -> Choose:
    values = tuple(map(draft.value_of, form.fields))
    form_content(form, values)
    return Choose(values)


def _submit(asked: tuple[Question, ...], draft: Draft) -> Choose:
    choices = tuple(draft.chosen(index, question) for index, question in enumerate(asked))
    for question, chosen in zip(asked, choices, strict=True):
        if not chosen:
            raise ClippyError(f"“{question.text}” has no answer yet.")
    return Choose(choices)
