"""Which answers a card can take, and what each is called afterwards."""

from clippy.model import ClippyError
from clippy.model.answers import Allow, Always, Answer, Choose, Deny, Dismiss, Feedback, Terminal
from clippy.model.cards import Approval, Card, Notice, Plan, Questions, Review


def outcome_of(answer: Answer, card: Card) -> str:
    """What becomes of `card`, to follow "It was". Raises if the card cannot take that answer."""
    match card, answer:
        case Review() | Notice(), Dismiss():
            return "dismissed"
        case Review(takes_feedback=True), Feedback():
            return "answered with feedback"
        case Review() | Notice(), _:
            raise ClippyError(f"A {card.kind} decides nothing: dismiss it.")
        case _, Terminal() | Dismiss():
            return "handed back to the terminal"
        case Approval(), Allow(mode=""):
            return "allowed"
        case Approval(always=rules), Always() if rules:
            return "always allowed"
        case Approval(), Always():
            raise ClippyError("The agent offers no rule to save for this request: allow it once.")
        case Approval(can_stop=False), Deny(stop=True):
            raise ClippyError("The agent cannot be stopped from this request: deny it.")
        case Approval(), Deny():
            return "denied"
        case Approval(), _:
            raise ClippyError("An approval takes allow, always, deny or terminal.")
        case Plan(modes=modes), Allow(mode):
            if mode and mode not in (known := [each.id for each in modes]):
                raise ClippyError(f"This plan cannot go on in that mode: choose from {', '.join(known)}.")
            return "approved"
        case Plan(), Deny(stop=False):
            return "sent back for revision"
        case Plan(), _:
            raise ClippyError("A plan takes allow, deny with a message, or terminal.")
        case Questions(questions=()), _:
            raise ClippyError("This question is malformed, so it is read-only: answer it in the terminal.")
        case Questions() as asked, Choose(choices):
            _check_choices(asked, choices)
            return "answered"
    raise ClippyError("A question takes choices, or terminal.")


def _check_choices(card: Questions, choices: tuple[tuple[str, ...], ...]) -> None:
    if len(choices) != len(card.questions) or not any(choices):
        raise ClippyError("The choices do not match the questions: answer at least one.")
    for question, chosen in zip(card.questions, choices, strict=True):
        if not all(label.strip() for label in chosen):
            raise ClippyError(f"The answer to “{question.text}” is empty: give a label or your own words.")
        if len(chosen) > 1 and not question.multiple:
            raise ClippyError(f"“{question.text}” takes one answer: choose one.")
