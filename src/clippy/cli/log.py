"""`clippy log`. It reads the database itself, and so works with no daemon."""

import os
import sys
import time
from datetime import datetime
from json import dumps

from msgspec.structs import asdict

from clippy.cli.output import DIM, GREEN, RED, styled, warn
from clippy.describe.text import one_line
from clippy.model.history import Ending
from clippy.store.history import History
from clippy.store.paths import Paths
from clippy.store.settings import load_settings

STYLES = {"allowed": GREEN, "always allowed": GREEN, "approved": GREEN, "denied": RED}


def log(json: bool, session: str | None, since: float | None, clear: bool) -> None:
    paths = Paths.find()
    settings, _ = load_settings(paths.settings, os.environ)
    history = History(paths.history, settings.history_days)
    if clear and (session or since):
        warn("--clear deletes the whole history, and takes no filter. See `clippy log --help`.")
        sys.exit(2)
    if clear:
        history.clear()
        print("The history is cleared.")
        return
    endings = [each for each in history.endings(time.time() - since if since else 0) if _is_of(each, session)]
    if not settings.history:
        warn(f"History is switched off in {paths.settings}, so nothing new is added.")
    if json:
        print(dumps([asdict(ending) | {"at": _moment(ending).isoformat(timespec="seconds")} for ending in endings]))
        return
    for ending in endings:
        outcome = styled(ending.outcome, STYLES.get(ending.outcome, ""))
        about = f"{one_line(ending.session_id)[:8]:8}  {one_line(ending.project, 40)}"
        via = styled(one_line(f"({ending.via}: {ending.device})" if ending.device else f"({ending.via})"), DIM)
        print(
            f"{_moment(ending):%b %d %H:%M}  {about} · {one_line(f'{ending.title} {ending.subject}')} · {outcome} {via}"
        )
    if not endings:
        print("No request fits." if session or since else "No requests yet.")


def _is_of(ending: Ending, name: str | None) -> bool:
    return name is None or ending.session_id.startswith(name) or ending.project.casefold() == name.casefold()


def _moment(ending: Ending) -> datetime:
    return datetime.fromtimestamp(ending.at).astimezone()
