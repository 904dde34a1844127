"""`clippy restart`, and the check for a running daemon of another version."""

import sys
from argparse import ArgumentParser

from clippy.client.control_socket import OTHER_BUILD, ControlSocket
from clippy.errors import ClippyError
from clippy.store.paths import Paths
from clippy.tui.output import confirm, is_interactive, warn

COST = "Open requests go back to their terminals, and a turn in Drive mode is interrupted."


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(run=restart)


def restart() -> None:
    from clippy.client.calls import Client
    from clippy.client.daemon_process import start_daemon, start_desktop, stop_everything
    from clippy.desktop.display import has_display

    client = Client(Paths.find())
    had_desktop = stop_everything(client)
    for warning in start_daemon(client):
        warn(warning.removeprefix("clippy: "))
    if had_desktop and not has_display():
        print("The daemon has restarted. There is no display here, so run `clippy` on the desktop for the buddies.")
        return
    if had_desktop:
        start_desktop()
    print("Clippy has restarted.")


def check_build(*, may_ask: bool) -> bool:
    """Warns if the daemon is another version, and returns whether it did.

    The command continues even without a restart, because most calls work across versions.
    """
    if not ControlSocket(Paths.find()).is_another_build():
        return False
    warn(OTHER_BUILD)
    if may_ask and is_interactive() and confirm(f"{COST} Restart it now?"):
        restart()
    return True


def check_build_at_start() -> None:
    """Offers to replace a daemon of another version when `clippy` starts.

    In a terminal it stops the old Clippy, and the caller starts the new one. When started from a menu, it asks on a
    card, starts the new Clippy in another process, and exits.
    """
    paths = Paths.find()
    if not ControlSocket(paths).is_another_build():
        return
    from clippy.client.calls import Client
    from clippy.client.daemon_process import start_desktop, stop_everything
    from clippy.desktop.display import NoDisplay, has_display, open_display

    client = Client(paths)
    warn(OTHER_BUILD)
    if is_interactive():
        if confirm(f"{COST} Restart it now?"):
            stop_everything(client)
    elif has_display():
        try:
            application = open_display()
        except NoDisplay as why:
            raise ClippyError(str(why)) from why
        from clippy.desktop.restart_card import wants_restart

        if wants_restart(application, client.paths, COST):
            stop_everything(client)
            start_desktop()
        sys.exit()
