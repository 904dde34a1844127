"""Prints for the user. Control characters in messages are made visible, and only a terminal gets colour."""

import os
import sys

from clippy.describe.text import one_line, visible

BOLD, DIM, RED, GREEN = "1", "2", "31", "32"
YELLOW = "38;5;130"  # amber, as a terminal's own yellow is invisible on white
DIFF_STYLES = {"+": GREEN, "-": RED, "@": DIM}


def styled(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if style and sys.stdout.isatty() and not os.environ.get("NO_COLOR") else text


def warn(message: str) -> None:
    print(f"clippy: {one_line(message)}", file=sys.stderr)


def print_diff(diff: str) -> None:
    for line in diff.split("\n"):
        print(styled(visible(line.removesuffix("\r")), DIFF_STYLES.get(line[:1], "")))


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def confirm(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False
