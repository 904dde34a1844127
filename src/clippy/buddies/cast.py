"""Who is in the cast. The daemon reads only the names, so art is imported when it is first drawn."""

from importlib import import_module
from typing import TYPE_CHECKING

from clippy.model.settings import DEFAULT_CHARACTER

if TYPE_CHECKING:
    from clippy.buddies.character import Character

# Each id names a module of this package that defines CHARACTER.
LABELS = {
    "paperclip": "Clippy",
    "cat": "Cat",
    "clod": "Clod",
    "orbit": "Orbit",
    "loopy": "Loopy",
}


def ids() -> tuple[str, ...]:
    return tuple(LABELS)


def load(character: str) -> "Character":
    """An id that is not in the cast gets the paperclip."""
    module = import_module(f"clippy.buddies.{character if character in LABELS else DEFAULT_CHARACTER}")
    found: Character = module.CHARACTER
    return found
