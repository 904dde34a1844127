import sys
from json import dumps

from clippy.cli.output import BOLD, DIM, YELLOW, is_interactive, styled
from clippy.client.calls import Client
from clippy.client.contract import inbox_json
from clippy.describe.sessions import countdown, who
from clippy.describe.text import exact_line, one_line, visible
from clippy.model.cards import Approval, Plan
from clippy.model.snapshot import Item, Snapshot
from clippy.store.paths import Paths


def inbox(json: bool, watch: bool) -> None:
    client = Client(Paths.find())
    if not watch:
        _print(client.snapshot(), json)
    elif json:
        _follow(client, json)
    else:
        open_inbox(client)


def open_inbox(client: Client, reason: str = "") -> None:
    """The terminal inbox, or with no terminal a running printout. `reason` says why it stands in for the desktop."""
    if not is_interactive():
        _follow(client, json=False)
        return
    from clippy.cli.answer import refuse_agents_shell
    from clippy.inbox.screen import Screen

    refuse_agents_shell()
    Screen(client, reason).run()


def _follow(client: Client, json: bool) -> None:
    printed = None
    for snapshot in client.watch():
        if (listed := inbox_json(snapshot)) != printed:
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
    lines = [f"{styled(item.id, BOLD)}  {card.kind}  {session.name} · {who(session)}"]
    if session.prompt:
        lines.append(styled(f"“{one_line(session.prompt, 100)}”", DIM))
    lines.append(styled(one_line(card.title), BOLD))
    if item.deadline is not None:
        lines.append(styled(countdown(snapshot, item, 0), YELLOW))
    if isinstance(card, Approval):
        lines += [one_line(card.reason)] if card.reason else []
        lines += [styled(f"! {risk}", YELLOW) for risk in card.risks]
        for piece in card.evidence:
            lines += [styled(exact_line(piece.label), DIM)] * bool(piece.label) + _quoted(piece.text)
        lines += [f"always: {exact_line(rule)}" for rule in card.always]
    else:
        lines += _quoted(card.detail)
    if isinstance(card, Plan) and card.modes:
        lines.append(f"modes: {', '.join(mode.id for mode in card.modes)}")
    return "\n  ".join(lines)


def _quoted(text: str) -> list[str]:
    return [f"│ {line}" for line in visible(text).split("\n")]
