"""`clippy answer`: answers one card in the inbox."""

import sys
from argparse import ArgumentParser

from clippy.agents.shell_guard import refuse_agents_shell
from clippy.cli.form_values import filled
from clippy.client.calls import Client
from clippy.describe.card_content import named_outcome
from clippy.model import ClippyError
from clippy.model.answers import RETRY, Allow, Always, Answer, Choose, Deny, Dismiss, HandBack
from clippy.model.cards import Card, Question, Questions
from clippy.store.paths import Paths
from clippy.tui.argument_types import exit_with_usage_error, nonempty_text, positive_int, utf8_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(run=answer)
    parser.add_argument("item_id", type=nonempty_text, metavar="ID", help="the card's ID, from `clippy inbox`")
    one_of = parser.add_mutually_exclusive_group(required=True)
    one_of.add_argument(
        "verb",
        nargs="?",
        choices=["allow", "always", "deny", "terminal", "dismiss", "retry"],
        help="`always` also allows such requests in future; `terminal` hands the request back to the agent's terminal; "
        "`retry` continues a turn that failed",
    )
    one_of.add_argument(
        "--choose",
        type=utf8_text,
        action="extend",
        nargs="+",
        metavar="QUESTION=LABEL",
        help="answer a question, or fill in a form with FIELD=VALUE",
    )
    parser.add_argument(
        "--message", type=utf8_text, default="", metavar="TEXT", help="with deny: the reason, or how to revise a plan"
    )
    parser.add_argument("--stop", action="store_true", help="with deny: also end the agent's turn")
    parser.add_argument(
        "--mode", type=utf8_text, default="", help="with allow or always: switch to a mode that `clippy inbox` lists"
    )
    parser.add_argument(
        "--grant",
        type=positive_int,
        metavar="N",
        help="with always: add only rule N of those that `clippy inbox` lists",
    )
    parser.add_argument(
        "--note", type=utf8_text, default="", metavar="TEXT", help="with allow or always: a note for the agent"
    )


def answer(
    item_id: str,
    verb: str | None,
    choose: list[str] | None,
    message: str,
    stop: bool,
    mode: str,
    grant: int | None = None,
    note: str = "",
) -> None:
    for flag, given, needs in (
        ("--message", message, ["deny"]),
        ("--stop", stop, ["deny"]),
        ("--mode", mode, ["allow", "always"]),
        ("--grant", grant, ["always"]),
        ("--note", note, ["allow", "always"]),
    ):
        if given and verb not in needs:
            exit_with_usage_error("answer", f"{flag} goes with {' or '.join(needs)} only")
    refuse_agents_shell()
    client = Client(Paths.find())
    verbs: dict[str, Answer] = {
        "allow": Allow(mode, note),
        "always": Always(None if grant is None else grant - 1, mode, note),
        "deny": Deny(message, stop),
        "terminal": HandBack(),
        "dismiss": Dismiss(),
        "retry": RETRY,
    }
    card = _card(client, item_id) if sys.stdout.isatty() else None  # a script gets only the outcome
    chosen = verbs[verb] if verb else _choices(client, item_id, choose or [])
    outcome = client.answer(item_id, chosen)
    print(named_outcome(card, outcome) if card else f"{outcome.capitalize()}.")


def _card(client: Client, item_id: str) -> Card | None:
    return next((item.card for item in client.snapshot().items if item.id == item_id), None)


def _choices(client: Client, item_id: str, pairs: list[str]) -> Choose:
    card = _card(client, item_id)
    if isinstance(card, Questions) and card.form:
        return filled(card.form, pairs)
    if not isinstance(card, Questions) or not card.questions:
        return Choose(())  # the daemon refuses this, and explains why
    chosen: dict[Question, list[str]] = {question: [] for question in card.questions}
    for pair in pairs:
        question, text = _split(pair, card.questions)
        labels = [option.label for option in question.options]
        if text not in labels:
            text = next((label for label in labels if _same(label, text)), text.strip())
        if text not in chosen[question]:
            chosen[question].append(text)
    return Choose(tuple(map(tuple, chosen.values())))


def _split(pair: str, questions: tuple[Question, ...]) -> tuple[Question, str]:
    """Splits QUESTION=LABEL. Either side may contain an equals sign, so this tries each one, from the right."""
    for at in reversed([index for index, char in enumerate(pair) if char == "="]):
        matches = _questions_named(pair[:at], questions)
        if len(matches) == 1:
            return matches[0], pair[at + 1 :]
    known = ", ".join(f"“{question.text}”" for question in questions)
    raise ClippyError(f"“{pair}” is not QUESTION=LABEL for any of the questions: {known}.")


def _questions_named(name: str, questions: tuple[Question, ...]) -> list[Question]:
    """Prefers the exact text, then the text in any case, then the header."""
    if exact := [each for each in questions if each.text == name]:
        return exact
    if similar := [each for each in questions if _same(each.text, name)]:
        return similar
    return [each for each in questions if each.header and _same(each.header, name)]


def _same(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()
