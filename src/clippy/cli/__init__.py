"""The command line. Each command's module is imported only when it runs, which keeps `clippy status` quick."""

import importlib
import os
import sys

from clippy.cli.arguments import parser
from clippy.cli.output import warn
from clippy.model import ClippyError


def main() -> None:
    arguments = vars(parser().parse_args())
    module, function = arguments.pop("run").split(":")
    try:
        getattr(importlib.import_module(f"clippy.cli.{module}"), function)(**arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `clippy inbox | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ClippyError, OSError) as error:
        warn(str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
