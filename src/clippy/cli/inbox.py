"""`clippy inbox`: prints the inbox as text or JSON, or opens the terminal inbox."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import groupby
from json import dumps

from clippy.client.calls import Client
from clippy.client.public_json import inbox_json
from clippy.describe.card_content import ONLY_TERMINAL, diff_lines, span_lines
from clippy.describe.changes import failed_command_lines, summary_line, summary_notes
from clippy.describe.sessions import countdown, name_and_who
from clippy.describe.text import exact_line, one_line, prose
from clippy.model.cards import Approval, DetailBlock, Notice, Plan, Questions, Review, risks_of
from clippy.model.forms import Form
from clippy.model.snapshot import Item, Snapshot
from clippy.store.paths import Paths
from clippy.tui.argument_types import add_json_flag
from clippy.tui.output import BOLD, DIFF_STYLES, DIM, RED, YELLOW, is_interactive, styled

TINTS = {"keyword": "35", "string": "36"}
RISKY = f"1;4;{YELLOW}"  # bold and underlined


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(run=inbox)
    add_json_flag(parser)
    parser.add_argument(
        "--watch", action="store_true", help="keep running and show each change; in a terminal, you can also answer"
    )


def inbox(json: bool, watch: bool) -> None:
    client = Client(Paths.find())
    if not watch:
        _print(client.snapshot(), json)
    elif json:
        _follow(client, json)
    else:
        open_inbox(client)


def open_inbox(client: Client, reason: str = "") -> None:
    """Opens the terminal inbox, or without a terminal prints each change. `reason` says why there is no desktop."""
    if not is_interactive():
        _follow(client, json=False)
        return
    from clippy.agents.shell_guard import refuse_agents_shell
    from clippy.tui.screen import Screen

    refuse_agents_shell()
    Screen(client, reason).run()


def _follow(client: Client, json: bool) -> None:
    printed = None
    for snapshot in client.watch():
        listed = inbox_json(snapshot)
        if listed != printed:
            printed = listed
            _print(snapshot, json)
            sys.stdout.flush()


def _print(snapshot: Snapshot, json: bool) -> None:
    if json:
        print(dumps(inbox_json(snapshot)))
    else:
        print("\n\n".join(_describe(snapshot, item) for item in snapshot.items) or "Nothing is waiting for you.")


def _describe(snapshot: Snapshot, item: Item) -> str:
    session, card = snapshot.session_of(item), item.card
    lines = [f"{styled(item.id, BOLD)}  {card.kind}  {name_and_who(session)}"]
    if session.prompt:
        lines.append(styled(f"“{one_line(session.prompt, 100)}”", DIM))
    lines.append(styled(one_line(card.title), BOLD))
    if item.deadline is not None:
        lines.append(styled(countdown(snapshot, item, 0), YELLOW))
    if isinstance(card, Approval):
        lines += _approval(item, card)
    else:
        lines += (styled(f"! {exact_line(risk)}", YELLOW) for risk in risks_of(card))
        lines += _quoted(DetailBlock(card.detail))
    if isinstance(card, Review):
        lines += _turn_facts(card)
    elif isinstance(card, Notice) and card.can_retry:
        lines.append(styled(f"clippy answer {item.id} retry", DIM))
    elif isinstance(card, Questions) and card.form:
        lines += _form_commands(item, card.form)
    elif isinstance(card, Plan) and not card.detail.strip():
        lines.append(styled("The plan is empty, so it cannot be approved here.", YELLOW))
    elif isinstance(card, Plan):
        lines += _modes(item, card)
    return "\n  ".join(lines)


def _approval(item: Item, card: Approval) -> Iterator[str]:
    if card.reason:
        # The margin stops the agent's text from looking like a risk or a rule.
        yield from (f"> {line}" for line in prose(card.reason).split("\n"))
    yield from (styled(f"! {exact_line(risk)}", YELLOW) for risk in card.risks)
    for block in card.evidence:
        if block.label:
            yield styled(exact_line(block.label), DIM)
        yield from _quoted(block)
    if not card.can_allow:
        yield styled(ONLY_TERMINAL, YELLOW)
        return
    for number, rule in enumerate(card.always, 1):
        yield f"always: {exact_line(rule)}"
        yield styled(f"  clippy answer {item.id} always --grant {number}", DIM)
    yield from _modes(item, card)


def _turn_facts(card: Review) -> Iterator[str]:
    if card.changes:
        yield styled(summary_line(card.changes), BOLD)
        yield from (styled(note, YELLOW) for note in summary_notes(card.changes))
    yield from (styled(line, RED) for line in failed_command_lines(card))


def _form_commands(item: Item, form: Form) -> Iterator[str]:
    if form.url:
        yield styled("Clippy opens nothing. Open the address yourself, then tell the server to continue.", YELLOW)
    if not form.problem:
        accept = "--choose 'FIELD=VALUE' …" if form.fields else "allow"
        yield styled(f"clippy answer {item.id} {accept}", DIM)
    yield styled(f"clippy answer {item.id} deny", DIM)


def _modes(item: Item, card: Approval | Plan) -> Iterator[str]:
    for mode in card.modes:
        yield exact_line(f"mode: {mode.label}: {mode.effect}" if mode.effect else f"mode: {mode.label}")
        yield styled(f"  clippy answer {item.id} allow --mode {exact_line(mode.id)}", DIM)


def _quoted(block: DetailBlock) -> Iterator[str]:
    if block.syntax == "diff":
        yield from (f"│ {styled(line, DIFF_STYLES.get(line[:1], ''))}" for line in diff_lines(block))
        return
    for line in span_lines(block):
        yield "│ " + "".join(styled(span.text, RISKY if span.risky else TINTS.get(span.tint, "")) for span in line)
        # The risky part is repeated below, because a pipe has no colour and a terminal wraps a long line anywhere.
        for risky, run in groupby(line, key=lambda span: span.risky):
            marked = "".join(span.text for span in run).strip()
            if risky and marked:
                yield styled(f"^ risky: {marked}", YELLOW)
