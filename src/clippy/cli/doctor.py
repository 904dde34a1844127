"""`clippy doctor`: a line for each check, with its cure. It changes nothing and prints nothing private."""

import os
import platform
import secrets
import shutil
import sys
from collections.abc import Iterator
from importlib.metadata import version
from json import dumps

import msgspec

from clippy.agents.protocol import Agent
from clippy.agents.readiness import findings_of, without_folders
from clippy.agents.registry import AGENTS
from clippy.cli.output import BOLD, GREEN, RED, YELLOW, styled
from clippy.client.calls import Client, NotRunning
from clippy.describe.text import one_line
from clippy.desktop.checks import desktop_findings
from clippy.model import ClippyError
from clippy.model.findings import Finding, Level
from clippy.store.paths import Paths
from clippy.store.settings import load_settings

STYLES = {Level.OK: GREEN, Level.NOTE: YELLOW, Level.BROKEN: RED}


def doctor(json: bool) -> None:
    report = []
    for subject, finding in _examine(Paths.find()):
        report.append({"subject": subject, **msgspec.to_builtins(finding)})
        if not json:
            level, name = styled(f"{finding.level:6}", STYLES[finding.level]), f"{subject} {finding.check}"
            print(f"{level} {styled(f'{name:20}', BOLD)} {one_line(finding.sentence)}", flush=True)
    broken = any(line["level"] == Level.BROKEN for line in report)
    if json:
        print(dumps({"ok": not broken, "checks": report}))
    if broken:
        sys.stdout.flush()
        sys.exit(1)


def _examine(paths: Paths) -> Iterator[tuple[str, Finding]]:
    ours = list(_clippy(paths))
    yield from (("clippy", finding) for finding in ours)
    yield from (("desktop", finding) for finding in desktop_findings())
    running = any(finding.check == "socket" and finding.level is Level.OK for finding in ours)
    found = False
    for agent in AGENTS.values():
        try:
            if not agent.setup(paths).found():
                yield agent.name, Finding(Level.OK, "version", "not on this machine")
                continue
            found = True
            yield from ((agent.name, finding) for finding in findings_of(agent, paths))
            if running:
                yield from ((agent.name, finding) for finding in _round_trip(agent, paths))
        except ClippyError as error:
            yield agent.name, Finding(Level.BROKEN, "hooks", without_folders(str(error)))
    if not found:
        yield (
            "clippy",
            Finding(Level.BROKEN, "agents", "no agent was found", "Install one, then run `clippy hooks install`."),
        )


def _clippy(paths: Paths) -> Iterator[Finding]:
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    yield Finding(Level.OK, "version", f"{version('clippy-buddy')} on {system}")
    if shutil.which("curl"):
        yield Finding(Level.OK, "curl", "found")
    else:
        yield Finding(Level.BROKEN, "curl", "not on the PATH, and hooks need it", "Install curl.")
    if problems := load_settings(paths.settings, os.environ)[1]:
        yield Finding(
            Level.NOTE,
            "settings",
            f"{len(problems)} ignored",
            "The settings window and the daemon's log name each one.",
        )
    try:
        port = Client(paths).port_finding()
    except NotRunning:
        yield Finding(
            Level.BROKEN, "socket", "Clippy is not running, so no round trip was tried", "Start it with `clippy`."
        )
    except ClippyError as error:
        yield Finding(Level.BROKEN, "socket", str(error))
    else:
        if Client(paths).is_another_build():
            yield Finding(Level.NOTE, "daemon", "it is another version than this one", "Run `clippy restart`.")
        if paths.hook_socket.is_socket():
            yield Finding(Level.OK, "socket", "the daemon answers")
        else:
            yield Finding(Level.BROKEN, "socket", "the hook socket has been deleted", "Quit Clippy and start it again.")
        yield port


def _round_trip(agent: Agent, paths: Paths) -> Iterator[Finding]:
    setup = agent.setup(paths)
    try:
        if not setup.status().installed:
            return
    except ClippyError:
        return  # its findings have said why
    if setup.round_trip(secrets.token_hex(8)):
        yield Finding(Level.OK, "round trip", "the installed hook reached the daemon, and the reply came back")
    else:
        yield Finding(
            Level.BROKEN, "round trip", "the installed hook did not reach the daemon", "Run `clippy hooks install`."
        )
