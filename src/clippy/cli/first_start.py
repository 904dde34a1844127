"""Greets a new user in the terminal, when there is no display, and connects their agents."""

import time
from collections.abc import Sequence
from contextlib import suppress
from threading import Thread

from clippy.client.calls import Client
from clippy.describe.setup import connecting_line, heading, in_groups, name_of, remarks, verb, without_backticks
from clippy.model import ClippyError
from clippy.model.setup import SetupOffer
from clippy.tui.output import confirm, is_interactive, print_diff

UNDO = "to undo that, run: clippy hooks uninstall"
INBOX_OPENS_SECS = 1


def offer_setup(client: Client) -> list[str]:
    """Returns what the inbox must still say, because it covers these lines as soon as it opens."""
    offers = [offer for offer in client.setup_offers() if not offer.in_inbox]
    left = [without_backticks(f"{offer.title}: {offer.explanation}") for offer in offers if not offer.diff]
    for line in left:
        print(line, flush=True)
    connected = []
    for offer in (offer for group in in_groups(offers) for offer in _chosen(group)):
        try:
            verdict, *steps = map(without_backticks, client.accept(offer))
        except ClippyError as error:
            left.append(without_backticks(str(error)))
        else:
            print(verdict, *steps, sep="\n  ")
            left += [verdict, *steps]
            connected.append(offer.agent)
    if connected:
        Thread(target=_send_test_card, args=[client, connected[0]], daemon=True).start()
    return left


def _chosen(offers: Sequence[SetupOffer]) -> list[SetupOffer]:
    print(" ".join(heading(offers)), connecting_line(offers, UNDO), *remarks(offers), sep="\n", flush=True)
    if not is_interactive():
        print("To see the change, run: clippy hooks install --dry-run. Leave out --dry-run to make it.", flush=True)
        return []
    print("Type d to see the change first" + (", or c to choose among them." if len(offers) > 1 else "."))
    while True:
        try:
            answer = input(f"{verb(offers)} the hooks? [y/N] ").strip().lower()
        except EOFError:
            return []
        if answer == "c" and len(offers) > 1:
            return [offer for offer in offers if confirm(f"Connect {name_of(offer)}?")]
        if answer != "d":
            return list(offers) if answer in ("y", "yes") else []
        for offer in offers:
            print_diff(offer.diff)


def _send_test_card(client: Client, agent: str) -> None:
    time.sleep(INBOX_OPENS_SECS)  # a blocking request is held only while a client watches
    with suppress(ClippyError):
        client.send_test_card(agent)
