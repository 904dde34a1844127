"""Makes untrusted text safe to display."""

import json
import re
import unicodedata
from typing import Any

_NOT_PLAIN_ASCII = re.compile(r"[^\n\t -~]")
_PLAIN_ASCII = b"\n\t" + bytes(range(ord(" "), ord("~") + 1))
_UNSEEN_CATEGORIES = {"Cc", "Cf", "Cs", "Co", "Zl", "Zp", "Zs"}
# Letters and marks that draw nothing (fillers, the blank Braille cell, selectors), and code points kept for more.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufffc\U000e0000-\U000e0fff]"
)
# Ordinary writing needs these: joiners, emoji presentation, and no-break and ideographic spaces.
_PROSE = frozenset("\u200c\u200d\ufe0e\ufe0f\u00a0\u202f\u3000")
_RANDOM_UUID = re.compile("[0-9a-f]{8}-[0-9a-f]{4}-4")
SPELLED = re.compile(r"‹U\+[0-9A-F]{4,6}›")


def short_id(session_id: str) -> str:
    """The start of an id, long enough to tell sessions apart. Some agents begin an id with the time."""
    return one_line(session_id)[: 8 if _RANDOM_UUID.match(session_id) else 16]


def visible(text: str, keep: frozenset[str] = frozenset()) -> str:
    """Spell out every character that would act on a terminal, reorder text, or not be seen."""

    def spell(match: re.Match[str]) -> str:
        char = match[0]
        unseen = unicodedata.category(char) in _UNSEEN_CATEGORIES or _BLANK.match(char)
        return f"‹U+{ord(char):04X}›" if unseen and char not in keep else char

    if text.isascii() and not text.encode().translate(None, _PLAIN_ASCII):  # for a long text, far quicker than `sub`
        return text
    return _NOT_PLAIN_ASCII.sub(spell, text)


def exact_line(text: str) -> str:
    """`visible` on one line, for a path or a rule."""
    return visible(text).replace("\n", "‹U+000A›")


def prose(text: str) -> str:
    """Like `visible`, for text that is only read and never run. Keeps the joiners and spaces that writing needs."""
    return visible(text.replace("\r\n", "\n"), _PROSE)


def one_line(text: str, limit: int = 1000) -> str:
    """`prose` on one line, with an ellipsis where it was cut."""
    line = re.sub(r"[ \t\n]+", " ", prose(text[: limit * 4])).strip()
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 1] + "…"


def as_json(arguments: Any) -> str:
    return json.dumps(arguments, indent=2, ensure_ascii=False)


def legible(text: str) -> str:
    """Only the letters, digits and signs: no spaces, accents or invisible characters. For comparing, not showing."""
    apart = unicodedata.normalize("NFKD", text)
    kept = (each for each in apart if unicodedata.category(each) not in ("Cc", "Cf", "Mn") and not each.isspace())
    return re.sub("[\u115f\u1160]", "", "".join(kept))  # Hangul's blank fillers count as letters
