"""Reads and writes whole files, and locks them."""

import fcntl
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, TypeVar

import msgspec

T = TypeVar("T")


def read_json(path: Path, shape: type[T]) -> T:
    """Accepts the byte-order mark that some editors add. Raises OSError, ValueError or RecursionError."""
    return msgspec.json.decode(path.read_text("utf-8-sig"), type=shape)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file, or the file that a link leads to, keeping its mode and owner. A new file is private."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            if target.exists():
                old = target.stat()
                with suppress(PermissionError):  # only root may change a file's owner
                    os.fchown(descriptor, old.st_uid, old.st_gid)
                os.fchmod(descriptor, old.st_mode)
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def try_lock(path: Path) -> IO[bytes] | None:
    """Take a lock that lasts until the result is closed or the process dies. None if someone else has it."""
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def is_free(path: Path) -> bool:
    """Whether no process holds the lock on `path`."""
    if lock := try_lock(path):
        lock.close()
    return lock is not None
