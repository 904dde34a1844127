"""The daemon's log. It rotates, and unless debugging is on it holds nothing that an agent or a person wrote."""

import io
import logging
import os
import re
import sys
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

MOST_BYTES = 1 << 20
OLDER_FILES = 2
LONGEST_ENTRY = 16_000
log = logging.getLogger("clippy")


def start_journal(path: Path) -> None:
    logging.raiseExceptions = False  # a full disk loses log lines, and nothing else
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    file = _PrivateFile(path, maxBytes=MOST_BYTES, backupCount=OLDER_FILES, delay=True)
    file.setFormatter(_Discreet("%(asctime)s %(levelname)s %(message)s"))
    terminal = logging.StreamHandler()
    terminal.setFormatter(_Discreet("clippy: %(message)s"))
    terminal.setLevel(logging.WARNING)
    logging.basicConfig(handlers=[file, terminal], level=logging.WARNING)
    sys.excepthook = lambda kind, error, trace: log.critical("The daemon crashed.", exc_info=(kind, error, trace))


def set_debugging(on: bool) -> None:
    log.setLevel(logging.DEBUG if on else logging.INFO)


def is_debugging() -> bool:
    return log.isEnabledFor(logging.DEBUG)


def leave_terminal() -> None:
    """Whoever started the daemon reads its warnings only until it is ready."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stderr.fileno())


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> io.TextIOWrapper:
        descriptor = os.open(self.baseFilename, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        return os.fdopen(descriptor, "a", encoding="utf-8", errors="backslashreplace")


class _Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message, error = record.getMessage(), record.exc_info[1] if record.exc_info else None
        if not is_debugging() and not record.name.startswith("clippy"):
            message = re.split(r"""[\n(<%:'"]""", str(record.msg))[0]  # libraries go on to quote what they were given
        lines = [message[:LONGEST_ENTRY], *(_story(error) if error else ())]
        text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], "\n".join(lines))
        return super().format(logging.makeLogRecord(vars(record) | _bare(text)))


def _bare(text: str) -> dict[str, object]:
    return {"msg": text, "args": None, "exc_info": None, "exc_text": None}


def _story(error: BaseException) -> list[str]:
    """Where it happened, and its kind. An error's own words often quote the value that caused it."""
    if is_debugging():
        return ["".join(traceback.format_exception(error)).rstrip()[-LONGEST_ENTRY:]]
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else filter(None, [error.__cause__])
    cause = f": {os.strerror(error.errno)}" if isinstance(error, OSError) and error.errno else ""
    frames = (frame.rstrip() for frame in traceback.format_tb(error.__traceback__))
    return [*frames, type(error).__name__ + cause, *(line for each in inner for line in _story(each))]
