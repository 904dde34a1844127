"""The command line. `commands.py` lists the commands, and each one's module holds its arguments and its code."""

import os
import sys

from clippy.cli.arguments import parse, parser
from clippy.errors import ClippyError

# These commands skip the check for a daemon of another version: they do not use it, stop it, or check it themselves.
ANY_BUILD = {
    "art",
    "autostart",
    "completion",
    "daemon",
    "demo",
    "doctor",
    "launcher",
    "quit",
    "restart",
    "run",
    "sandbox",
    "uninstall",
}
# These commands never offer to restart that daemon, because a restart would close the request that they answer.
ANSWERING_COMMANDS = {"answer", "key"}


def main() -> None:
    if "_ARGCOMPLETE" in os.environ:
        from clippy.cli.completion import complete, typed_words

        complete(parser(typed_words()))
    arguments = parse(sys.argv[1:])

    command, run = arguments.pop("command"), arguments.pop("run")
    warned = False
    try:
        if command is not None and command not in ANY_BUILD:
            from clippy.cli.restart import check_build

            warned = check_build(may_ask=command not in ANSWERING_COMMANDS and not arguments.get("json"))
        run(**arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `clippy inbox | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ClippyError, OSError) as error:
        from clippy.client.control_socket import VersionMismatch
        from clippy.tui.output import warn

        if not (warned and isinstance(error, VersionMismatch)):
            warn(str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
