from types import SimpleNamespace

import pytest

from clippy.client import daemon_process
from clippy.model import ClippyError
from clippy.store.files import try_lock


def test_a_daemon_that_does_not_end_is_not_reported_as_stopped(home, monkeypatch):
    monkeypatch.setattr(daemon_process, "WAIT_SECS", 0)
    home.paths.make_run_folder()
    stuck = SimpleNamespace(paths=home.paths, quit=lambda: None)
    with try_lock(home.paths.daemon_lock), pytest.raises(ClippyError, match="still running"):
        daemon_process.stop_daemon(stuck)
