import os
import site
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from clippy.client.calls import Client, NotRunning
from clippy.client.daemon_process import start_daemon, wait_for_daemon_exit
from clippy.model.settings import HotkeySettings
from clippy.store.paths import Paths

# The variables needed to run and to draw. Any other variable might point to the user's real files.
KEPT = ("PATH", "LANG", "LC_", "TERM", "COLORTERM", "TZ", "TMPDIR", "DISPLAY", "WAYLAND_", "DBUS_", "QT_", "PYTHON")
KEPT_FOR_THE_LOADER = ("LD_LIBRARY_PATH",)
# These name the desktop, and lead to the sockets of its compositor and its terminals.
KEPT_FOR_THE_SESSION = ("XDG_RUNTIME_DIR", "XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE", "SWAYSOCK", "KDE_SESSION_VERSION")


def fence_off(folder: Path) -> None:
    """Make the folder an empty git repository, so that no program in it takes an outer one for its project.

    TMPDIR may be inside a repository. Clippy would show its branch, and Claude Code would save rules in it.
    """
    for name in ("objects", "refs"):
        (folder / ".git" / name).mkdir(parents=True, exist_ok=True)
    (folder / ".git" / "HEAD").write_text("ref: refs/scratch\n")  # not a branch, so cards show none


@contextmanager
def throwaway_home() -> Iterator[Paths]:
    """Moves this process into an empty home with a daemon of its own. Open the display first."""

    with tempfile.TemporaryDirectory(prefix="clippy-") as folder:
        fence_off(Path(folder))
        prefixes = KEPT + KEPT_FOR_THE_LOADER + KEPT_FOR_THE_SESSION
        kept = {name: value for name, value in os.environ.items() if name.startswith(prefixes)}
        kept["XAUTHORITY"] = os.environ.get("XAUTHORITY") or str(Path.home() / ".Xauthority")
        kept["PYTHONUSERBASE"] = site.getuserbase()
        os.environ.clear()
        os.environ.update(kept, HOME=folder, CLIPPY_HOME=folder, CLIPPY_PORT="0")
        client = Client(Paths.inside(Path(folder)))
        start_daemon(client)
        try:
            # The real Clippy may be running, and needs the notifications and hotkeys for itself.
            client.configure({"notifications": False, "hotkeys": dict.fromkeys(HotkeySettings.__struct_fields__, "")})
            yield client.paths
        finally:
            with suppress(NotRunning):
                client.quit()
            # A daemon that was told to quit earlier no longer answers, but it may still write in the folder.
            wait_for_daemon_exit(client.paths)
