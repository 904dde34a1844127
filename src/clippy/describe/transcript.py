"""The labels of a transcript's rows, for the desktop and the terminal."""

from collections.abc import Sequence

from clippy.describe.activity import RUNNING
from clippy.model.drive import TranscriptRow

MARKS = {"running": "…", "done": "✓", "failed": "✕", "unfinished": "–"}
LEFT_OFF = "You left off here"
LOADING, EMPTY = "Reading the conversation…", "Nothing has been said yet."


def call_title(row: TranscriptRow) -> str:
    """A command is not said to be running: it may have ended, been denied, or be waiting for permission."""
    return f"$ {row.text.removeprefix(RUNNING)}" if row.text.startswith(RUNNING) else row.text


def remark(row: TranscriptRow) -> str:
    """Returns the label of a message that is queued or incomplete, or an empty string."""
    remarks = {("person", "queued"): "queued", ("person", "unfinished"): "not sent", ("agent", "unfinished"): "cut off"}
    return remarks.get((row.role, row.status), "")


def mark_among(rows: Sequence[TranscriptRow], last_read: str) -> str:
    """Returns the row after which the mark goes: the one that was read last, or else the latest prompt."""
    if any(row.id == last_read for row in rows):
        return last_read
    return next((row.id for row in reversed(rows) if row.role == "person" and row.status == "done"), "")


def last_settled(rows: Sequence[TranscriptRow], up_to: int) -> int | None:
    """Returns the index of the last row up to `up_to` that is complete. Any other may still change, or be removed."""
    return next((at for at in range(up_to, -1, -1) if rows[at].status not in ("queued", "running")), None)
