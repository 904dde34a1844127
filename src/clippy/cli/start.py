"""`clippy`, `clippy daemon` and `clippy quit`."""

import gc
import os
import signal
from argparse import ArgumentParser

from clippy.cli.restart import check_build_at_start
from clippy.cli.signals import treat_as_ctrl_c
from clippy.client.control_socket import ControlSocket
from clippy.client.daemon_process import DaemonStart, stop_daemon
from clippy.store.executable import REVIVED
from clippy.store.paths import Paths


def add_daemon_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(run=daemon)


def add_quit_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(run=quit_clippy)


def start() -> None:
    if REVIVED not in os.environ:
        check_build_at_start()
    treat_as_ctrl_c(signal.SIGHUP, signal.SIGTERM)
    restarted_by_daemon = bool(os.environ.pop(REVIVED, ""))
    paths = Paths.find()
    starting = None if restarted_by_daemon or ControlSocket(paths).is_running() else DaemonStart(paths)

    # The rest is imported only now, so that the two processes load their code at the same time.
    gc.disable()  # what imports create lives as long as the process, so searching it would only delay the start
    try:
        from clippy.cli.interface import Interface
        from clippy.desktop.display import load_desktop

        load_desktop()
    except KeyboardInterrupt:
        if starting:
            starting.undo()
        raise
    gc.freeze()
    gc.enable()
    Interface(paths, starting, restarted_by_daemon=restarted_by_daemon).run()


def daemon() -> None:
    from clippy.app.daemon import serve

    serve(Paths.find())


def quit_clippy() -> None:
    from clippy.client.calls import Client

    stop_daemon(Client(Paths.find()))
    print("Clippy has quit.")
