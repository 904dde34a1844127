import os
import shutil
import sys

import pytest


def require(program):
    """The path of a system program. Its absence fails the test in CI on Linux, and skips it elsewhere."""
    if not (path := shutil.which(program)):
        expected = os.environ.get("CI") and sys.platform == "linux"  # a Mac has no X server, D-Bus or strace
        (pytest.fail if expected else pytest.skip)(f"{program} is missing: run `make test`")
    return path
