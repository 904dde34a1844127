"""How much of a card is shown, and which parts of a command stand out."""

import re
from collections.abc import Iterator
from typing import Literal

from clippy.describe.text import visible
from clippy.model.cards import Card

MAX_SHOWN_CHARS = 300_000  # laying out more would freeze a client
TOO_LONG = f"Only the first {MAX_SHOWN_CHARS:,} characters are shown. `clippy inbox` has it whole."
HIGHLIGHTED_CHARS = 8000
MARKED_CHARS = 500  # the rest are still spelled out, without the colour
# Only tints, so a wrong guess hides nothing. What joins or nests commands stands out, inside double quotes too.
TOKENS = {
    "shell": re.compile(r"""(?P<strong>[|&;<>`]|\$\()|'[^'\n]*'|"[^"\n`$]*\""""),
    "json": re.compile(r"""(?P<strong>"(?:\\.|[^"\\])*"(?=:))|"(?:\\.|[^"\\])*\""""),
}


def too_long_start(card: Card) -> str:
    """All that is shown of a card too long to show whole, and nothing for any other."""
    start = visible(card.detail[: MAX_SHOWN_CHARS + 1])
    return start[:MAX_SHOWN_CHARS] if len(start) > MAX_SHOWN_CHARS else ""


def tinted(text: str, syntax: str) -> Iterator[tuple[Literal["ink", "keyword", "string"], str]]:
    """The whole text in parts, each with the name of its colour."""
    done, tokens = 0, TOKENS.get(syntax) if len(text) <= HIGHLIGHTED_CHARS else None
    for token in tokens.finditer(text) if tokens else ():
        yield "ink", text[done : token.start()]
        yield "keyword" if token["strong"] else "string", token[0]
        done = token.end()
    yield "ink", text[done:]
