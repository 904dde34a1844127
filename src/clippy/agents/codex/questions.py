"""Both of Codex's question tools."""

from typing import Any

import msgspec

from clippy.agents.payloads import fitting
from clippy.describe import cards
from clippy.model.answers import Choose
from clippy.model.cards import Option, Question, Questions

ANSWER_OPENING = "My answer, given in Clippy:"


class _Blocking(msgspec.Struct, rename="camel"):
    id: str
    question: str
    header: str = ""
    options: tuple[Option, ...] | None = None
    is_secret: bool = False


class _Async(msgspec.Struct):
    title: str
    options: tuple[str, ...] | None = None


def _listed(arguments: Any) -> object:
    return arguments.get("questions") if isinstance(arguments, dict) else None


def blocking_card(arguments: Any) -> Questions:
    asked = fitting(_listed(arguments), list[_Blocking]) or []
    if any(each.is_secret for each in asked) or len({each.id for each in asked}) < len(asked):
        asked = []  # a card would show a secret as it is typed
    return cards.questions(tuple(Question(each.question, each.options or (), each.header) for each in asked), arguments)


def blocking_answers(arguments: Any, answer: Choose) -> dict[str, object]:
    asked = zip(msgspec.convert(_listed(arguments), list[_Blocking]), answer.choices, strict=True)
    return {"answers": {question.id: {"answers": list(chosen)} for question, chosen in asked if chosen}}


def async_card(arguments: Any) -> Questions:
    asked = fitting(_listed(arguments), list[_Async]) or []
    return cards.questions(
        tuple(Question(each.title, tuple(map(Option, each.options or ()))) for each in asked), arguments
    )


def async_message(card: Questions, answer: Choose) -> str:
    asked = zip(card.questions, answer.choices, strict=True)
    return "\n".join(
        [ANSWER_OPENING, *(f"{question.text} → {', '.join(chosen)}" for question, chosen in asked if chosen)]
    )
