"""`clippy`, `clippy daemon` and `clippy quit`."""

import signal
import time
from contextlib import suppress
from threading import Thread

from clippy.cli.output import confirm, is_interactive, print_diff, warn
from clippy.cli.signals import treat_as_ctrl_c
from clippy.client.calls import Client, NotRunning
from clippy.client.lifetime import start_daemon, stop_daemon
from clippy.desktop.display import NoDisplay, open_display
from clippy.model import ClippyError
from clippy.store.files import try_lock
from clippy.store.paths import Paths


def start() -> None:
    treat_as_ctrl_c(signal.SIGHUP)
    client = Client(Paths.find())
    ours = not client.is_running()
    warnings = start_daemon(client) if ours else []
    for warning in warnings:
        warn(warning.removeprefix("clippy: "))
    leaving = True
    try:
        with suppress(KeyboardInterrupt):
            leaving = _show(client)
    finally:
        if leaving and ours:
            with suppress(NotRunning):
                stop_daemon(client)


def _show(client: Client) -> bool:
    """Run the desktop or the terminal inbox until it ends. False if another desktop does the showing."""
    lock = try_lock(client.paths.desktop_lock)
    if lock is None:
        client.summon()
        print("Clippy is already running, and is waving at you.")
        return False
    try:
        application = open_display()
    except NoDisplay as why:
        lock.close()
        _stand_in(client, str(why))
    else:
        from clippy.desktop.app import Desktop

        print("Clippy is running, hidden until an agent needs you. `clippy quit` stops it.", flush=True)
        with lock:
            Desktop(application, client).run()
    return True


def _stand_in(client: Client, reason: str) -> None:
    from clippy.cli.inbox import open_inbox

    warn(f"{reason} Opening the terminal inbox instead.")
    for offer in client.setup_offers():
        print(f"{offer.title} {offer.explanation}", flush=True)
        if offer.diff and not is_interactive():
            print("`clippy hooks install --dry-run` shows it, and `clippy hooks install` does it.", flush=True)
        elif offer.diff:
            print_diff(offer.diff)
            try:
                if confirm("Install the hooks?"):
                    print("\n  ".join(client.accept(offer)))
                    if confirm("Send a test card to the inbox?"):
                        Thread(target=_send_test_card, args=[client, offer.agent], daemon=True).start()
            except ClippyError as error:
                reason = str(error)
        else:
            reason += f" {offer.explanation}"
    open_inbox(client, reason)


def _send_test_card(client: Client, agent: str) -> None:
    time.sleep(1)  # for the inbox to open: a blocking request is held only while someone watches
    with suppress(ClippyError):
        client.send_test_card(agent)


def daemon() -> None:
    from clippy.daemon import run

    run(Paths.find())


def quit_clippy() -> None:
    stop_daemon(Client(Paths.find()))
    print("Clippy has quit.")
