"""Tells whether an agent was started with `-p`. It then answers one prompt and exits, and nobody sits at it."""

from contextlib import suppress
from pathlib import PurePath

import psutil


def is_in_print_mode(pid: int | None, program: str) -> bool:
    """This blocks."""
    with suppress(psutil.Error, ValueError):
        first, *arguments = psutil.Process(pid).cmdline() if pid else [""]
        is_agent = PurePath(first).name.startswith(("node", "bun", program))
        return is_agent and any(each.partition("=")[0] in ("-p", "--prompt") for each in arguments)
    return False
