"""`clippy`, while its daemon is still starting."""

import os

import pytest

from clippy.store.files import is_free
from tests.kit.waiting import until

HOLD_THE_DAEMON = """import sys
if "clippy.daemon" in sys.orig_argv:
    open({gate!r}).read()
"""


@pytest.fixture
def starting(home, screen):
    """Yields `clippy` with its buddy on screen, and a function that lets its daemon go on."""
    gate = home.root / "gate"
    os.mkfifo(gate)
    (home.bin / "sitecustomize.py").write_text(HOLD_THE_DAEMON.format(gate=str(gate)))
    clippy = home.spawn([home.clippy], {"PYTHONPATH": home.bin})
    until(lambda: screen.xdotool("search", "--onlyvisible", "--name", "Clippy buddy", check=False))
    assert not home.client.is_running()
    return clippy, lambda: gate.write_text("")


def test_the_buddy_waves_at_once_and_running_is_said_only_when_it_is_true(home, starting):
    clippy, let_go = starting
    let_go()
    assert clippy.stdout.readline().startswith("Clippy is running")
    home.ok("quit")
    assert clippy.wait(30) == 0


def test_ctrl_c_leaves_no_daemon_behind(home, starting):
    clippy, let_go = starting
    clippy.terminate()
    let_go()
    assert clippy.wait(30) == 0
    assert home.paths.log.exists() and is_free(home.paths.daemon_lock)
