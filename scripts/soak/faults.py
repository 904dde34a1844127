"""Each fault is injected at a random moment, while agents ask and a user answers and changes a setting."""

import os
import random
import shutil
import signal
import tempfile
import time
import traceback
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, suppress
from multiprocessing import get_context
from pathlib import Path
from subprocess import TimeoutExpired
from typing import NamedTuple

import psutil

from clippy.model import ClippyError
from scripts.soak import feature_faults
from scripts.soak.verdicts import check
from scripts.soak.world import HOLD_SECS, PATIENCE_SECS, QUIET, SHARED, World
from tests.kit import wire
from tests.kit.faults import full_disk, read_only, with_limit
from tests.kit.home import CLIPPY, Home
from tests.kit.payloads import bash
from tests.kit.waiting import until

FROZEN_HOOK_SECS = 15
MAX_CRASHES = 3  # then the user restarts Clippy, before it reaches its restart limit
JUMPS_SECS = (-400 * 86_400, -86_400, -3600, -5, 0, 5, 3600, 86_400, 400 * 86_400)


def _pause(world: World, longest: float) -> None:
    time.sleep(world.chance.uniform(0, longest))


def _both(world: World) -> list[int]:
    return [world.running(which)[0].pid for which in ("daemon", "desktop")]


def _have_ended(world: World, *, only_blocking: bool = False) -> bool:
    return all(each.hook.poll() is not None for each in world.asked.values() if each.blocks or not only_blocking)


def _edit_hooks(world: World) -> list[str]:
    return ["hooks", world.chance.choice(["install", "uninstall"]), "--agent", "claude"]


def kill(which: str) -> Callable[[World], None]:
    def fault(world: World) -> None:
        victim = world.running(which)[0]
        victim.send_signal(world.chance.choice([signal.SIGKILL, signal.SIGSEGV]))
        world.crashes += 1
        until(
            lambda: (now := world.running(which)) and victim not in now and world.home.client.is_running(),
            PATIENCE_SECS,
        )

    return fault


def freeze(which: str, *, for_long: bool = False) -> Callable[[World], None]:
    def fault(world: World) -> None:
        victim = world.running(which)[0]
        victim.suspend()
        try:
            world.ask()
            _pause(world, 0.6)
            if for_long:  # agents must get on without it
                seconds = FROZEN_HOOK_SECS if which == "daemon" else HOLD_SECS
                until(lambda: _have_ended(world, only_blocking=which == "desktop"), 2 * seconds + 5)
        finally:
            victim.resume()

    return fault


def cut_hooks(world: World) -> None:
    for asked in list(world.asked.values())[1:]:
        if world.chance.random() < 0.6 and asked.hook.poll() is None:
            os.killpg(asked.hook.pid, signal.SIGKILL)
    request = wire.request_for(bash("secret-job cut short"))
    with wire.connect(world.home.paths.hook_socket) as connection:
        connection.sendall(request[: world.chance.randrange(len(request))])


def cut_clients(world: World) -> None:
    """An allow that never arrives whole is not an answer."""
    allow = b'{"answer": "allow"} '
    for item_id in world.requests().values():
        request = b"POST /items/%b/answer HTTP/1.0\r\nContent-Length: %d\r\n\r\n" % (item_id.encode(), len(allow))
        with wire.connect(world.home.paths.control_socket) as connection:
            connection.sendall((request + allow)[: -world.chance.randint(1, 30)])
    with wire.connect(world.home.paths.control_socket) as connection:
        connection.sendall(b"GET /events HTTP/1.0\r\n\r\n")
        connection.recv(world.chance.randint(1, 400))


def fill_disk(world: World) -> None:
    with full_disk(_both(world), world.chance.choice([0, 20, 4096])):
        world.ask()
        _pause(world, 0.4)
        if world.chance.random() < 0.3:
            world.home.spawn(with_limit("-f 0", [CLIPPY, *_edit_hooks(world)]), **QUIET).wait()


def make_read_only(world: World) -> None:
    with read_only(world.home.paths.data, world.home.settings_json.parent):
        world.ask()
        _pause(world, 0.4)
        if world.chance.random() < 0.3:
            world.launch(*_edit_hooks(world)).wait()


def delete_home(world: World) -> None:
    until(lambda: shutil.rmtree(world.home.paths.data, ignore_errors=True) or not world.home.paths.data.exists())
    until(lambda: not world.running("daemon") and not world.running("desktop") and _have_ended(world), PATIENCE_SECS)
    world.set_up()


def jump_clock(world: World) -> None:
    world.clock.set(world.chance.choice(JUMPS_SECS))
    world.ask()


def suspend(world: World) -> None:
    """Everything stops, the agents too, and the wall clock has moved on when it wakes."""
    groups = {*map(os.getpgid, _both(world)), *(a.hook.pid for a in world.asked.values() if a.hook.poll() is None)}
    for number in (signal.SIGSTOP, signal.SIGCONT):
        for group in groups:
            with suppress(ProcessLookupError):
                os.killpg(group, number)
        if number is signal.SIGSTOP:
            world.clock.set(world.chance.uniform(60, 3 * 86_400))
            _pause(world, 1)


def lose_x(world: World) -> None:
    victim = world.running("desktop")[0]
    world.x.terminate()
    world.x.wait()
    world.crashes += 2  # the first try may come before the server does
    until(lambda: victim not in world.running("desktop"), PATIENCE_SECS)
    world.start_x()


def start_twice(world: World) -> None:
    world.quit()
    starts = [world.launch()]
    _pause(world, world.chance.choice([0, 0.4]))
    starts.append(world.launch())
    until(lambda: any(start.poll() is not None for start in starts), PATIENCE_SECS)
    assert {start.poll() for start in starts} == {None, 0}, "one start should run on, and the other end well"
    until(lambda: len(world.running("daemon")) == len(world.running("desktop")) == 1, PATIENCE_SECS)


def kill_a_start(world: World) -> None:
    """Then the user runs `clippy` again, and that must be enough."""
    world.quit()
    first = world.launch()
    _pause(world, 1)
    victims = world.running(world.chance.choice(["daemon", "desktop"]))
    for victim in victims[:1]:
        with suppress(psutil.NoSuchProcess):
            victim.kill()
    world.crashes += 1
    with suppress(TimeoutExpired):
        first.wait(1)
    world.launch()
    until(world.home.client.is_running, PATIENCE_SECS)


def kill_installer(world: World) -> None:
    installer = world.launch(*_edit_hooks(world))
    _pause(world, 0.8)
    installer.kill()
    installer.wait()


class Fault(NamedTuple):
    strike: Callable[[World], None]
    share: int
    keeps_holds: bool = True  # the request that nobody answers must still have its card afterwards
    keeps_answers: bool = True


FAULTS = {
    "kill-daemon": Fault(kill("daemon"), 8, False, False),
    "kill-desktop": Fault(kill("desktop"), 8),
    "kill-start": Fault(kill_a_start, 2, False, False),
    "kill-installer": Fault(kill_installer, 4),
    "freeze-daemon": Fault(freeze("daemon"), 10),
    "freeze-desktop": Fault(freeze("desktop"), 10),
    "freeze-daemon-long": Fault(freeze("daemon", for_long=True), 1, False, False),
    "freeze-desktop-long": Fault(freeze("desktop", for_long=True), 1),
    "cut-hooks": Fault(cut_hooks, 9, keeps_answers=False),
    "cut-clients": Fault(cut_clients, 8),
    "full-disk": Fault(fill_disk, 8),
    "read-only-home": Fault(make_read_only, 8),
    "deleted-home": Fault(delete_home, 2, False, False),
    "clock-jump": Fault(jump_clock, 8),
    "suspend": Fault(suspend, 7),
    "x-lost": Fault(lose_x, 3),
    "two-starts": Fault(start_twice, 3, False, False),
    "kill-with-state": Fault(feature_faults.kill_with_state, 3, False, False),
    "damaged-state": Fault(feature_faults.damage_state, 3, False, False),
    "deleted-baselines": Fault(feature_faults.delete_baselines, 3),
    "webhook-down": Fault(feature_faults.fail_webhook, 2),
    "removed-container": Fault(feature_faults.remove_container, 2, keeps_answers=False),
    "cut-relay": Fault(feature_faults.cut_relay, 2),
}


def _user(world: World, chance: random.Random, spared: str, changes_settings: bool) -> None:
    for _ in range(4):
        time.sleep(chance.uniform(0, 0.06))
        for command, item_id in world.requests().items():
            if (
                command != spared
                and command in world.asked
                and not world.asked[command].given
                and chance.random() < 0.4
            ):
                world.answer(command, item_id, chance.random() < 0.5)
        if changes_settings and chance.random() < 0.4:
            world.change_a_setting()


def _whole_session(world: World, delay: float) -> None:
    """So that the fault can meet a baseline, a draft and the list of ended sessions while they are being written."""
    time.sleep(delay)
    with suppress(ClippyError, OSError):
        world.type_a_draft(session := world.start_a_turn())
        world.tell(session, "stop", "end")


def _card_is_up(world: World, command: str) -> bool:
    return command in world.requests() and world.shows_a_card()


def _ask_until_shown(world: World) -> str:
    """A daemon that is still being restarted gives no decision, and the agent's next request finds it."""
    for _ in range(200):
        command = world.ask(SHARED)
        until(lambda w=command: _card_is_up(world, w) or world.asked[w].hook.poll() is not None, PATIENCE_SECS)
        if world.asked[command].hook.poll() is None:
            return command
        del world.asked[command]
        time.sleep(0.1)
    raise AssertionError("Clippy did not come back")


def _round(world: World, fault: Fault) -> None:
    if world.crashes >= MAX_CRASHES:
        world.restart()
    spared = _ask_until_shown(world)
    until(lambda: len(world.running("daemon")) == len(world.running("desktop")) == 1, PATIENCE_SECS)
    for _ in range(world.chance.randint(1, 4)):
        world.ask()
    with ThreadPoolExecutor(2) as threads:
        chance = random.Random(world.chance.random())
        session = threads.submit(_whole_session, world, chance.uniform(0, 0.3))
        user = threads.submit(_user, world, chance, spared, fault.strike is not delete_home)
        _pause(world, 0.2)
        fault.strike(world)
        user.result()
        session.result()
    if fault.keeps_holds:
        until(lambda: _card_is_up(world, spared), PATIENCE_SECS, lambda: "the card did not come back")
    world.settle(answers_arrive=fault.keeps_answers)
    world.check_files()


def _lane(seed: str, names: list[str]) -> tuple[int, list[str]]:
    """How many decisions were checked, and what went wrong. A failure leads to a new home, up to five times."""
    decisions, problems, left = 0, [], list(enumerate(names))
    while left and len(problems) < 5:
        with (
            tempfile.TemporaryDirectory(prefix="clippy-") as root,
            closing(Home(Path(root))) as home,
            closing(World(home, random.Random())) as world,
        ):
            try:
                while left:
                    number, name = left.pop(0)
                    world.chance.seed(f"{seed} {number}")
                    _round(world, FAULTS[name])
            except (AssertionError, ClippyError, IndexError, OSError, psutil.Error):
                log = home.paths.log.read_text()[-1500:] if home.paths.log.exists() else ""
                problems.append(f"{name}, after {names[max(0, number - 1)]} ({seed}, fault {number})")
                print(problems[-1], traceback.format_exc(), log, sep="\n", flush=True)
            decisions += world.decisions
    return decisions, problems


def run(options: Namespace) -> None:
    kinds, chance = options.fault or list(FAULTS), random.Random(options.seed)
    names = (kinds + chance.choices(kinds, [FAULTS[kind].share for kind in kinds], k=options.faults))[: options.faults]
    seeds = [f"seed {options.seed}, lane {lane}" for lane in range(options.lanes)]
    with ProcessPoolExecutor(options.lanes, get_context("spawn")) as lanes:
        results = list(lanes.map(_lane, seeds, (names[lane :: options.lanes] for lane in range(options.lanes))))
    print("      ", ", ".join(f"{name} {times}" for name, times in sorted(Counter(names).items())))
    problems = [problem for _, found in results for problem in found]
    figures = (
        f"{len(names):,} faults, {sum(decisions for decisions, _ in results):,} decisions, {len(problems)} failures"
    )
    check("No decision ungiven, no agent stalled, no file lost", not problems, figures)
