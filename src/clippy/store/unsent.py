"""Stores drafts and other unsent text. Only the user can read the file, and it is deleted when it would be empty."""

import time
from pathlib import Path
from typing import Literal

import msgspec

from clippy.model import ClippyError, Frozen
from clippy.model.drafts import Unsent
from clippy.store.files import read_json, write_atomically


class _Saved(Frozen, frozen=True):
    version: Literal[1]
    unsent: Unsent


def load_unsent(path: Path) -> Unsent:
    """A file that cannot be understood is set aside, so that the next save does not overwrite the user's text."""
    try:
        return read_json(path, _Saved).unsent
    except FileNotFoundError:
        return Unsent()
    except (OSError, ValueError, RecursionError) as error:
        aside = path.rename(path.with_suffix(f".damaged-{int(time.time())}"))
        raise ClippyError(f"{path} cannot be read ({error}). It has been kept as {aside.name}.") from None


def save_unsent(path: Path, unsent: Unsent) -> None:
    if unsent == Unsent():
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, msgspec.json.encode(_Saved(1, unsent)))
