"""What `clippy` alone shows: the desktop, or the terminal inbox if there is no display."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from clippy.cli.daemon_restart import current_command, earlier_crashes, earlier_drafts, restart_process
from clippy.client.calls import Client, NotRunning
from clippy.client.daemon_process import DaemonStart
from clippy.client.drafts import save_again
from clippy.describe.sessions import PRESENTING_LINE
from clippy.desktop.display import NoDisplay, open_display
from clippy.model import ClippyError
from clippy.store.files import try_lock
from clippy.store.paths import Paths
from clippy.store.settings import load_settings
from clippy.tui.output import warn

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication


class Interface:
    """`starting` is the daemon that this process has started. Only such a daemon stops when the user closes this."""

    def __init__(self, paths: Paths, starting: DaemonStart | None, *, restarted_by_daemon: bool) -> None:
        self._client, self._starting = Client(paths), starting
        self._restarted_by_daemon = restarted_by_daemon
        self._crashes, self._drafts = earlier_crashes(), earlier_drafts()
        self._restart_command = current_command()
        self._is_restart = restarted_by_daemon or bool(self._crashes)

    def run(self) -> None:
        try:
            try:
                user_quit = self._show()
            except NotRunning:
                # A clean exit removes the socket, and a crash leaves it.
                if not self._client.paths.control_socket.exists():
                    raise
                self._starting = None
                restart_process(self._restart_command, self._crashes, self._drafts)
        except KeyboardInterrupt:
            user_quit = True
        except (ClippyError, OSError):
            self._stop_own_daemon()
            raise
        if user_quit:
            self._stop_own_daemon()

    def _show(self) -> bool:
        """Returns True if the user closed the desktop or the inbox while the daemon was running."""
        lock = try_lock(self._client.paths.desktop_lock)
        if lock is None:
            self._wait_for_daemon()
            if not self._is_restart:
                self._summon()
            return False
        with lock:
            try:
                application = open_display()
            except NoDisplay as why:
                lock.close()
                self._wait_for_daemon()
                if self._is_restart:
                    raise ClippyError(str(why)) from why
                self._use_terminal_inbox(str(why))
                return True
            user_quit = self._run_desktop(application)
        if user_quit:
            with suppress(ClippyError):
                self._client.keep_desktop(None)
        return user_quit

    def _run_desktop(self, application: "QApplication") -> bool:
        from clippy.app.desktop import make_desktop

        desktop = make_desktop(application, self._client)
        if self._starting and not self._is_presenting():
            desktop.greet(load_settings(self._client.paths.settings, os.environ)[0])
        self._wait_for_daemon(desktop.animate)
        if not self._is_restart:
            print("Clippy is running, hidden until an agent needs you. `clippy quit` stops it.", flush=True)
            if self._is_presenting():
                print(PRESENTING_LINE, flush=True)
        if not self._restarted_by_daemon:
            self._client.keep_desktop(self._restart_command)
        try:
            desktop.run(offer_setup=not self._is_restart)
        finally:
            self._drafts = list(desktop.connection.drafts.typed())
        return not desktop.has_outlived_daemon

    def _wait_for_daemon(self, draw: Callable[[], object] = lambda: None) -> None:
        if self._starting:
            warnings = self._starting.wait(draw)
            if not self._crashes:  # after a crash, the user has already seen them
                for warning in warnings:
                    warn(warning.removeprefix("clippy: "))
        save_again(self._client, self._drafts)

    def _stop_own_daemon(self) -> None:
        if self._starting:
            self._starting.undo()

    def _summon(self) -> None:
        self._client.summon()
        if self._is_presenting():
            print(f"Clippy is already running. {PRESENTING_LINE}")
        else:
            print("Clippy is already running, and is waving at you.")

    def _is_presenting(self) -> bool:
        """It reads the file, because the running daemon may be a version whose snapshot this one cannot read."""
        return self._client.paths.presenting.exists()

    def _use_terminal_inbox(self, reason: str) -> None:
        from clippy.cli.first_start import offer_setup
        from clippy.cli.inbox import open_inbox

        warn(f"{reason} Opening the terminal inbox instead.")
        try:
            open_inbox(self._client, " ".join([reason, *offer_setup(self._client)]))
        except NotRunning as error:  # no automatic restart: the user is at this terminal
            raise ClippyError(str(error)) from error
