"""A build hook: records in the wheel which commit it was built from, for the Updates page."""

import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StampCommit(BuildHookInterface):
    def initialize(self, version, build_data):
        self.scratch = tempfile.TemporaryDirectory()
        with suppress(OSError, subprocess.CalledProcessError):  # a source archive has no commit
            stamp = Path(self.scratch.name, "commit")
            stamp.write_bytes(subprocess.check_output(["git", "--git-dir=.git", "rev-parse", "HEAD"], cwd=self.root))
            build_data["extra_metadata"][str(stamp)] = "commit"

    def finalize(self, version, build_data, artifact_path):
        self.scratch.cleanup()
