"""`make bench AGAINST=COMMIT`: this tree against another commit, in turns. Exits 1 if a ratio misses its target.

The other commit runs on this tree's packages, so the ratios show only what has changed in Clippy's own code.
"""

import json
import site
import subprocess
import sys
import sysconfig
import time
import venv
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil
from Xlib.display import Display

from clippy.hooks.script import hook_command
from scripts.bench import (
    AFTER_USE_MIB,
    BEFORE_ANY_CARD_MIB,
    CARD_PAPER,
    cpu_secs,
    launch,
    missed,
    open_request,
    pss,
    report,
    shows,
    timed,
)
from scripts.scratch import scratch_desktop
from tests.kit.home import Home
from tests.kit.payloads import captured
from tests.kit.screen import Screen
from tests.kit.waiting import until

ROOT = Path(__file__).parents[1]
BUILD = ROOT / "build" / "against"
LAUNCH_RUNS, STATUS_RUNS, HOOK_RUNS, CARD_RUNS = 7, 30, 100, 20
GREETING_SECS, SETTLE_SECS, WATCH_SECS = 5, 4, 10
# The payload of a tool call, for each agent whose hook is a command. The others load a plugin, and start no process.
TOOL_CALLS = {
    "claude": "PreToolUse-Bash",
    "codex": "pre-tool-use-shell",
    "copilot": "tool",
    "gemini": "before-tool-shell",
    "kimi": "pre-tool-shell",
    "qwen": "pre-tool-shell",
}
HOOK_NOISE = 1.05  # the target is "no worse", and two runs of the same code differ by this much


class Side(NamedTuple):
    home: Home
    screen: Screen


def check_out(commit: str) -> Path:
    git = ["git", "-C", str(ROOT)]
    found = subprocess.run(
        [*git, "rev-parse", "-q", "--verify", f"{commit}^{{commit}}"], capture_output=True, text=True
    )
    if found.returncode:
        sys.exit(f"This repository has no commit {commit!r}.")
    folder = BUILD / (full_name := found.stdout.strip())
    folder.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run([*git, "archive", full_name, "src"], stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def install(checkout: Path, environment: Path) -> str:
    """Makes a virtual environment that borrows this one's packages, and returns its `clippy` command."""
    venv.create(environment, clear=True, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    (packages / "clippy.pth").write_text("\n".join([str(checkout / "src"), *site.getsitepackages()]))
    python, command = environment / "bin" / "python", environment / "bin" / "clippy"
    subprocess.run([python, "-m", "compileall", "-q", checkout / "src"], check=True)
    command.write_text(f"#!{python}\nfrom clippy.cli import main\nmain()\n")
    command.chmod(0o755)
    return str(command)


def compare(what: str, ours: float, theirs: float, unit: str, target: float) -> None:
    report(what, ours / theirs, "x", target, f"{ours:.4g} {unit} against {theirs:.4g} {unit}")


def in_turns(runs: int, *measures: Callable[[int], float]) -> list[float]:
    """Returns the median of each measure. They take turns, so that they share any noise."""
    rounds = [[measure(number) for measure in measures] for number in range(runs)]
    return [median(figures) for figures in zip(*rounds, strict=True)]


def launch_ms(side: Side, _: int) -> float:
    clippy, took = launch(*side)
    until(side.home.client.is_running)
    side.home.ok("quit")
    clippy.wait()
    return took


def ready_ms(side: Side, _: int) -> float:
    """The buddy waves before the daemon is ready, so this is timed too."""
    began = time.perf_counter()
    clippy = side.home.spawn([side.home.clippy], stdout=subprocess.DEVNULL)
    while not side.home.paths.control_socket.exists():
        time.sleep(0.002)
    took = 1000 * (time.perf_counter() - began)
    side.screen.xdotool("search", "--sync", "--onlyvisible", "--name", "Clippy buddy")
    side.home.ok("quit")
    clippy.wait()
    return took


def status_ms(side: Side, _: int) -> float:
    return timed([side.home.clippy, "status"], side.home)


def hook_ms(side: Side, agent: str, number: int) -> float:
    payload = captured(TOOL_CALLS[agent], agent, session_id=agent, tool_use_id=str(number))
    command = hook_command(side.home.paths, agent, payload["hook_event_name"])
    return timed(["sh", "-c", command], side.home, json.dumps(payload).encode())


def card_row(side: Side, display: Display) -> tuple[int, int]:
    """Opens a card to see where this commit puts it, and returns a point near its bottom left corner."""
    with closing(open_request(side.home, "npm test")):
        window = side.screen.xdotool("search", "--sync", "--onlyvisible", "--name", "Clippy card")
        time.sleep(1)
        left, top, _, height = side.screen.box_of(int(window))
        bottom = next(y for y in reversed(range(top, top + height)) if shows(display, CARD_PAPER, left + 30, y))
    time.sleep(1)
    return left + 30, bottom - 2


def card_ms(side: Side, is_painted: Callable[[], bool], number: int) -> float:
    """From sending a request that earns a risk cue until the X server's own pixels show the card."""
    began = time.perf_counter()
    with closing(open_request(side.home, f"rm -rf ~/cache/{number} && npm test | tee 'log {number}'")):
        while not is_painted():
            if time.perf_counter() - began > 10:
                sys.exit("No card came within 10 s.")
            time.sleep(0.001)
        took = 1000 * (time.perf_counter() - began)
    until(lambda: not is_painted())
    time.sleep(0.4)  # for the buddy to leave
    return took


def compare_cards(sides: list[Side]) -> None:
    with ExitStack() as stack:
        measures = []
        for side in sides:
            display = stack.enter_context(side.screen.connect())
            measures.append(partial(card_ms, side, partial(shows, display, CARD_PAPER, *card_row(side, display))))
        compare("Request to card painted", *in_turns(CARD_RUNS, *measures), "ms", 0.6)


def waiting_cpu(side: Side, processes: list[psutil.Process], buddies: int) -> float:
    with ExitStack() as requests:
        for number in range(buddies):
            requests.enter_context(closing(open_request(side.home, "npm test", f"s{number}")))
        time.sleep(SETTLE_SECS)
        before = cpu_secs(processes)
        time.sleep(WATCH_SECS)
        used = cpu_secs(processes) - before
    time.sleep(1)  # for the buddies to leave
    return 100 * used / WATCH_SECS


@contextmanager
def running(side: Side) -> Iterator[list[psutil.Process]]:
    """Starts Clippy with three sessions, and yields its processes once it is hidden."""
    clippy, _ = launch(*side)
    until(side.home.client.is_running)
    for number in range(3):
        side.home.tell(captured("UserPromptSubmit", session_id=f"s{number}"))
    time.sleep(GREETING_SECS)
    desktop = psutil.Process(clippy.pid)
    yield [desktop, *desktop.children(recursive=True)]
    side.home.ok("quit")
    clippy.wait()


def hidden_mib(side: Side) -> tuple[float, float]:
    """Each side runs alone for this, because PSS divides a library's pages among the processes that use it."""
    with running(side) as processes:
        before = pss(processes)
        with closing(open_request(side.home, "npm test")):
            time.sleep(1.5)
        time.sleep(1)
        return before, pss(processes)


def main(commit: str) -> None:
    other = check_out(commit)
    commands = install(ROOT, BUILD / "venv"), install(other, other / "venv")
    with ExitStack() as stack:
        sides = [Side(*stack.enter_context(scratch_desktop((1920, 1080), command))) for command in commands]
        ours, theirs = sides
        print(f"This tree against {commit}")
        launches = in_turns(LAUNCH_RUNS, *(partial(launch_ms, side) for side in sides))
        compare("Launch to the buddy on screen", *launches, "ms", 0.7)
        ready, their_ready = in_turns(LAUNCH_RUNS, *(partial(ready_ms, side) for side in sides))
        both = f"{ready:.4g} ms against {their_ready:.4g} ms"
        print(f"{'Launch until hooks are heard':44} {ready / their_ready:7.2f} x    no target  {both}")

        (before, after), (their_before, their_after) = map(hidden_mib, sides)
        report("PSS, before any card", before, "MiB", BEFORE_ANY_CARD_MIB, f"against {their_before:.1f} MiB")
        report("PSS, hidden again after a card", after, "MiB", AFTER_USE_MIB, f"against {their_after:.1f} MiB")

        processes = [stack.enter_context(running(side)) for side in sides]
        compare("clippy status", *in_turns(STATUS_RUNS, *(partial(status_ms, side) for side in sides)), "ms", 0.75)
        compare_cards(sides)
        for what, buddies, target in (("one buddy", 1, 0.6), ("ten buddies", 10, 0.4)):
            shares = [waiting_cpu(side, each, buddies) for side, each in zip(sides, processes, strict=True)]
            compare(f"CPU, {what} waiting", *shares, "%", target)
        for agent in TOOL_CALLS:
            known = agent if agent == "codex" else "claude"  # the other commit may not have the newer agents
            hooks = in_turns(HOOK_RUNS, partial(hook_ms, ours, agent), partial(hook_ms, theirs, known))
            compare(f"A hook, {agent} against {known}", *hooks, "ms", HOOK_NOISE)
    sys.exit(bool(missed))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Name one commit, as in `make bench AGAINST=2872ed2`.")
    main(sys.argv[1])
