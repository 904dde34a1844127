"""`clippy status`: lists the sessions. Status bars run it often, so the daemon writes the text."""

from argparse import ArgumentParser
from json import dumps

from clippy.client.control_socket import ControlSocket, VersionMismatch
from clippy.routes.status import STATUS, Status
from clippy.store.paths import Paths
from clippy.tui.argument_types import add_json_flag
from clippy.tui.output import BOLD, DIM, GREEN, RED, YELLOW, styled

STYLES = {"waiting": YELLOW, "done": GREEN, "failed": RED}


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(run=status)
    add_json_flag(parser)


def status(json: bool) -> None:
    reply = _fetch(Paths.find())
    if json:
        print(dumps(reply["json"]))
        return
    width = max([8, *(len(session["short_id"]) for session in reply["sessions"])])
    for session in reply["sessions"]:
        state = styled(f"{session['state']:8}", STYLES.get(session["state"], ""))
        print(f"{session['short_id']:{width}}  {state} {styled(session['name'], BOLD)} · {session['details']}")
        if session["prompt"]:
            print(" " * (width + 11) + styled(f"“{session['prompt']}”", DIM))
    print(*reply["summary"], sep="\n")


def _fetch(paths: Paths) -> Status:
    try:
        return ControlSocket(paths).get(STATUS)
    except VersionMismatch:  # a daemon of release 0.1 lacks the route, and may still be running after an upgrade
        from clippy.client.calls import Client
        from clippy.client.status import status_of

        return status_of(Client(paths).snapshot())
