"""Keeps the sessions that ended today across a restart. This blocks."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from clippy.core.ended import SavedEnding
from clippy.daemon.log import log
from clippy.model import Frozen
from clippy.store.files import read_json, write_atomically


class _Content(Frozen, frozen=True):
    version: Literal[1]
    sessions: list[SavedEnding]


class EndedFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stored: list[SavedEnding] = []

    def load(self) -> list[SavedEnding]:
        try:
            self._stored = read_json(self.path, _Content).sessions
        except FileNotFoundError:
            pass
        except (OSError, ValueError, RecursionError) as error:
            log.warning("%s cannot be read, so the sessions that ended today are not listed: %s", self.path, error)
        return self._stored

    def save(self, endings: list[SavedEnding]) -> None:
        with suppress(OSError):  # they are still listed until Clippy quits
            if not endings:
                self.path.unlink(missing_ok=True)
            elif self.path.parent.is_dir():  # the user may have deleted Clippy's folder
                write_atomically(self.path, msgspec.json.encode(_Content(1, endings)))
            else:
                return
            self._stored = endings

    def take_cleared(self) -> list[SavedEnding]:
        """Returns what the file held, if it has been deleted along with the history."""
        if not self._stored or self.path.exists():
            return []
        cleared, self._stored = self._stored, []
        return cleared
