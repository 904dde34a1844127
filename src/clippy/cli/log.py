"""`clippy log`: lists past requests. It reads the database directly, so it works without the daemon."""

import os
import sys
import time
from argparse import ArgumentParser
from datetime import datetime
from itertools import chain
from json import dumps

from msgspec.structs import asdict

from clippy.describe.text import one_line, short_id
from clippy.model.history import ClosedRequest
from clippy.store.history import Damaged, History
from clippy.store.paths import Paths
from clippy.store.settings import load_settings
from clippy.tui.argument_types import add_json_flag, exit_with_usage_error, nonempty_text
from clippy.tui.output import DIM, GREEN, RED, styled, warn
from clippy.tui.since import WHEN, start_time

STYLES = {"allowed": GREEN, "always allowed": GREEN, "approved": GREEN, "denied": RED}


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(run=log)
    parser.add_argument(
        "--session", type=nonempty_text, help="only this session: its id or the start of it, or its project"
    )
    parser.add_argument("--since", type=_age, metavar="WHEN", help=f"only requests since then: {WHEN}")
    add_json_flag(parser)
    parser.add_argument("--clear", action="store_true", help="delete the whole history")
    parser.add_argument(
        "--scrub", action="store_true", help="permanently remove passwords, tokens and keys from the history and logs"
    )


def _age(value: str) -> float:
    return time.time() - start_time(value)


def log(json: bool, session: str | None, since: float | None, clear: bool, scrub: bool = False) -> None:
    paths = Paths.find()
    settings, problems = load_settings(paths.settings, os.environ)
    history = History(paths.history, settings.history_days)
    if scrub and clear:
        exit_with_usage_error("log", "--scrub keeps the history and --clear deletes it: give only one")
    if (scrub or clear) and (session or since):
        does = "--scrub masks the secrets in" if scrub else "--clear deletes"
        exit_with_usage_error("log", f"{does} the whole history, and takes no filter")
    if scrub:
        _scrub(history, paths, json)
        return
    if clear:
        history.clear()
        print("The history is cleared.")
        return
    for problem in problems:
        warn(problem)
    if not settings.history and not problems:
        warn(f"History is switched off in {paths.settings}, so nothing new is added.")
    elif not settings.history:
        warn("History is switched off, so nothing new is added.")
    requests = history.stream(time.time() - since if since else 0, lambda request: _matches_session(request, session))
    first = next(requests, None)
    if first is None and json:
        print("[]")
    elif first is None:
        print("No request fits." if session or since else "No requests yet.")
    elif json:
        sys.stdout.write(f"[{_as_json(first)}")
        sys.stdout.writelines(f", {_as_json(request)}" for request in requests)
        print("]")
    else:
        sys.stdout.writelines(f"{_as_line(request)}\n" for request in chain([first], requests))


def _scrub(history: History, paths: Paths, json: bool) -> None:
    from clippy.store.scrub import scrub_files

    try:
        rows = history.scrub()
    except Damaged as error:  # the damaged database was set aside, and `scrub_files` covers it
        warn(str(error))
        rows = 0
    files = scrub_files(paths)
    if json:
        print(dumps({"rows": rows, "files": list(map(str, files))}))
        return
    print(f"Removed secrets from {rows:,} {'row' if rows == 1 else 'rows'} of the history.")
    for file in files:
        print(f"Removed secrets from {one_line(str(file))}.")


def _as_json(request: ClosedRequest) -> str:
    return dumps(asdict(request) | {"at": _closed_at(request).isoformat(timespec="seconds")})


def _as_line(request: ClosedRequest) -> str:
    outcome = styled(request.outcome, STYLES.get(request.outcome, ""))
    about = f"{short_id(request.session_id):8}  {one_line(request.project, 40)}"
    via = one_line(f"{request.via}: {request.device}" if request.device else request.via)
    where = "" if request.outcome.endswith(f" the {via}") else " " + styled(f"({via})", DIM)
    separator = " " if request.title.endswith(("?", ".")) or not request.subject else ": "
    title = one_line(f"{request.title}{separator}{request.subject}")
    return f"{_closed_at(request):%b %d %H:%M}  {about} · {title} · {outcome}{where}"


def _matches_session(request: ClosedRequest, name: str | None) -> bool:
    return name is None or request.session_id.startswith(name) or request.project.casefold() == name.casefold()


def _closed_at(request: ClosedRequest) -> datetime:
    return datetime.fromtimestamp(request.at).astimezone()
