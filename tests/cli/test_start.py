"""`clippy`, while its daemon is still starting."""

import os
import subprocess
import sys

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


# Ctrl-C comes while the desktop's code loads, and the daemon is ready by then.
INTERRUPTED_START = """
import time
from clippy.cli import main
from clippy.client.control_socket import ControlSocket
from clippy.desktop import display
from clippy.store.paths import Paths

def interrupt():
    while not ControlSocket(Paths.find()).is_running():
        time.sleep(0.01)
    raise KeyboardInterrupt

display.load_desktop = interrupt
main()
"""


def test_ctrl_c_during_the_start_leaves_no_daemon_behind(home):
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_START], env=home.env, capture_output=True, timeout=120)
    assert (done.stderr, home.client.is_running()) == (b"", False)
