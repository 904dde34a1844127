"""The words of the offers to install or repair hooks, on the desktop and in the terminal."""

from collections.abc import Sequence

from clippy.model.setup import SetupOffer

HELLO = "Hi, I'm Clippy!"


def without_backticks(text: str) -> str:
    """For a message that was written for a terminal, and is shown as plain text."""
    first, *rest = text.split("`")
    return first + "".join(("“" if number % 2 == 0 else "”") + part for number, part in enumerate(rest))


def in_groups(offers: Sequence[SetupOffer]) -> list[tuple[SetupOffer, ...]]:
    """The offers that can be accepted: first the repairs, then the new installs. Each group is one question."""
    repairs = tuple(offer for offer in offers if offer.diff and offer.is_repair)
    installs = tuple(offer for offer in offers if offer.diff and not offer.is_repair)
    return [group for group in (repairs, installs) if group]


def heading(offers: Sequence[SetupOffer]) -> tuple[str, str]:
    """A group's title and the line under it."""
    if offers[0].is_repair:
        return f"Repair my hooks in {_names(offers)}?", "Without this, I may miss some of what a session asks."
    return HELLO, _found_line(offers)


def verb(offers: Sequence[SetupOffer]) -> str:
    return "Repair" if offers[0].is_repair else "Install"


def _found_line(offers: Sequence[SetupOffer]) -> str:
    if not any(offer.found for offer in offers):
        return f"I found no coding agent yet, but I can get ready for {_names(offers)}."
    return f"I appear when a coding agent needs you, and I found {_names(offers)}."


def connecting_line(offers: Sequence[SetupOffer], undo: str) -> str:
    """One sentence: what connecting changes, and how to undo it."""
    if offers[0].is_repair:
        return "I bring my own hooks up to date and change nothing else."
    whose = "its" if len(offers) == 1 else "their"
    return f"To connect, I add my hooks to {whose} settings and change nothing else; {undo}."


def remarks(offers: Sequence[SetupOffer]) -> list[str]:
    """What the user should know before they agree, such as that other hooks would be replaced."""
    return [without_backticks(f"{name_of(offer)}: {remark}") for offer in offers for remark in offer.remarks]


def name_of(offer: SetupOffer) -> str:
    return offer.label or offer.agent


def _names(offers: Sequence[SetupOffer]) -> str:
    *others, last = map(name_of, offers)
    return f"{', '.join(others)} and {last}" if others else last
