"""Running a terminal's own command-line tool."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from clippy.model import ClippyError

TIMEOUT_SECS = 3
# Clippy may have been started in a pane itself, and that pane's variables would aim the tools at it.
_OWN_PANE = ("TMUX", "KITTY_", "WEZTERM_", "ZELLIJ")


def run(argv: Sequence[str], stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    tool = Path(argv[0]).name
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_OWN_PANE)}
    try:
        done = subprocess.run(
            argv,
            input=stdin.encode(),
            env={**inherited, **(env or {})},
            capture_output=True,
            timeout=TIMEOUT_SECS,
            start_new_session=True,  # keeps it away from Clippy's own tty
        )
    except subprocess.TimeoutExpired:
        raise ClippyError(f"{tool} did not answer. Look at the terminal, then try again.") from None
    except OSError as error:
        raise ClippyError(f"{tool} could not be run: {error.strerror}.") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise ClippyError(f"{tool} failed: {reason or f'exit status {done.returncode}'}")
    return done.stdout.decode(errors="replace")
