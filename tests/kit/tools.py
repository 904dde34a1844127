import os
import shutil

import pytest


def require(program):
    """The path of a system program. Its absence fails the test in CI and skips it elsewhere."""
    if not (path := shutil.which(program)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is missing: run `make test`")
    return path
