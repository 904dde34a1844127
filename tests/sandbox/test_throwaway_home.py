import sys

QUIT_EARLY = """
from pathlib import Path
from clippy.client.calls import Client
from clippy.sandbox.home import throwaway_home
from clippy.store.files import is_free

with throwaway_home() as paths:
    Path("lock").hardlink_to(paths.daemon_lock)
    Client(paths).quit()
print(is_free(Path("lock")), paths.data.exists())
"""


def test_the_home_is_removed_only_after_a_daemon_that_was_already_quitting_has_ended(home):
    assert home.spawn([sys.executable, "-c", QUIT_EARLY]).communicate(timeout=60) == ("True False\n", "")
