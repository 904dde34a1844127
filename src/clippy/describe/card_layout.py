"""How the page and the terminal inbox order a card's buttons, and what every view says about a form."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from clippy.describe.card_actions import CardAction, is_risky, note_hint
from clippy.model import ClippyError
from clippy.model.cards import Card
from clippy.model.drafts import Draft
from clippy.model.forms import FormField

NOT_OPENED = "Clippy opens nothing. If you trust this address, open it yourself, then press Continue."
NOT_PLAIN = "The address has characters that are invisible or may imitate others. They are spelled out."
_NOT_PLAIN = re.compile("[^!-~]")


def primary_first(card: Card, actions: Sequence[CardAction]) -> list[CardAction]:
    """On a risky card, Deny is the primary button."""
    return sorted(actions, key=lambda action: not (is_risky(card) and action.key == "d"))


def needs_note(card: Card, actions: Sequence[CardAction]) -> bool:
    """Whether one of the buttons refuses to answer without a note."""
    try:
        for action in actions:
            action.answer(Draft())
    except ClippyError:
        return bool(note_hint(card))
    return False


def field_hint(field: FormField) -> str:
    return "; ".join(filter(None, ("required" if field.required else "optional", field.rule)))


def spelled_address(url: str) -> str:
    """Spells out all but printable ASCII, because a letter of another script can look like a Latin one."""
    return _NOT_PLAIN.sub(lambda match: f"‹U+{ord(match[0]):04X}›", url)


def address_remarks(url: str) -> list[str]:
    """The host gets a line of its own, because `https://bank.example@evil.example` hides it."""
    try:
        host = urlsplit(url.replace("\\", "/")).hostname  # a browser reads a backslash as a slash
    except ValueError:
        host = None
    site = f"The site is {spelled_address(host)}" if host else "This address names no site."
    return [site, NOT_PLAIN, NOT_OPENED] if _NOT_PLAIN.search(url) else [site, NOT_OPENED]
