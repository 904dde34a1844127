"""Starting one of Clippy's two processes again after a crash."""

from collections.abc import Sequence

from clippy.model import Frozen

PAUSES_SECS = (0.5, 1, 2, 4, 8)  # before each try. After one more crash, it stays down
FORGIVEN_SECS = 120


class RestartCommand(Frozen, frozen=True):
    """How the desktop was started. In bytes, because it need not be valid text."""

    command: tuple[bytes, ...]
    environment: tuple[tuple[bytes, bytes], ...]
    folder: bytes


def with_crash(crashes: Sequence[float], now: float) -> list[float]:
    """The crashes that still count, with one at this time."""
    return [*(at for at in crashes if now - at < FORGIVEN_SECS), now]


def pause_after(crashes: Sequence[float]) -> float | None:
    """None when it is time to stop trying."""
    return PAUSES_SECS[len(crashes) - 1] if len(crashes) <= len(PAUSES_SECS) else None
