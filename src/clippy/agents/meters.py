"""What the usage index needs of an agent: where its transcripts are, and what each row of one spent."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Protocol

import msgspec

Count = Annotated[int, msgspec.Meta(ge=0, le=10**12)]  # of tokens; more is a damaged row, and could overflow a sum
UNKNOWN_MODEL = "unknown"

# One response of a model: a key that its copies share, the time, the model, then the four figures of `Tokens`.
Spent = tuple[str, float, str, int, int, int, int]


class Reading(Protocol):
    """One pass over a transcript's rows, in order."""

    def read(self, line: bytes) -> Spent | None:
        """Raises ValueError or RecursionError for an unreadable row. A later row replaces one with the same key."""

    def memo(self) -> bytes:
        """What a later pass needs in order to go on from here."""


class Meter(Protocol):
    suffixes: tuple[str, ...]  # of its transcripts' names

    def folders(self) -> Sequence[Path]:
        """Where the agent keeps transcripts, at any depth."""

    def places_of(self, transcript: Path) -> Sequence[Path]:
        """The folders or files to count, given a path from a hook. Does no I/O."""

    def reading(self, path: str, memo: bytes) -> Reading:
        """`memo` is empty at the start of a file."""
