"""Many sessions, holds and events of every agent, with every view in use, under macOS's limit of 256 descriptors."""

import random
import resource
import subprocess
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import psutil

from clippy.core.state import MAX_ENDED
from clippy.routes.board import ENDED
from scripts.scratch import scratch_desktop
from scripts.soak import payloads, views
from scripts.soak.crowd import PATIENCE_SECS, Crowd, Visitors, texts_shown
from scripts.soak.payloads import Step
from scripts.soak.verdicts import check
from tests.kit import wire
from tests.kit.faults import with_limit
from tests.kit.home import CLIPPY, Home
from tests.kit.screen import Screen
from tests.kit.waiting import until

SESSIONS, HOLDS, FEW = 100, 500, 10
HOLDS_AT_256 = 152
TURN: tuple[Step, ...] = ("prompt", *["tool"] * 8, "stop")
SHARED_HOLDS = ("claude", "opencode", "copilot")  # only these stay open for as long as the load lasts
ROUNDS_PER_VISIT, ROUNDS_PER_LOOK, ROUNDS_PER_WINDOWS = 2, 10, 20
ROUNDS_PER_REPORT = 50
MAX_GROWTH_MIB, MAX_SLOWDOWN = 4, 1.2
Sizes = tuple[float, int, int]


class Load:
    """Half of the sessions wait, with all the holds. The others work, and one of each agent does so in a repository."""

    def __init__(self, home: Home, screen: Screen, chance: random.Random) -> None:
        self.home, self.screen, self.chance, half = home, screen, chance, SESSIONS // 2
        desktop = psutil.Process(home.spawn(with_limit("-Sn 256", [CLIPPY]), stdout=subprocess.DEVNULL).pid)
        self.crowd = Crowd(home, [*islice(cycle(payloads.FILES), half), *islice(cycle(SHARED_HOLDS), half)])
        self.working, self.waiting = list(self.crowd.members)[:half], list(self.crowd.members)[half:]
        for session in self.working[: len(payloads.FILES)]:
            self.crowd.give_files(session)
        self.visitors, self.phone = Visitors(self.crowd, chance), views.Phone(self.crowd)
        (daemon,) = desktop.children()
        (server,) = (child for child in daemon.children() if "clippy.web" in child.cmdline())
        self.processes = {"daemon": daemon, "desktop": desktop, "page's server": server}
        self.lost = self.misdirected = self.answers = self.looks = self.wrong_looks = self.windows = 0
        for session in islice(cycle(self.waiting), HOLDS):
            self.crowd.ask(session)
        self.requests = self._all_requests()

    def _all_requests(self) -> dict[str, str]:
        return until(lambda: len(found := self.crowd.open_requests()) == HOLDS and found, 120)

    def play_round(self, number: int) -> None:
        self._send_events(number)
        self.answer(self.chance.choice(list(self.crowd.holds)))
        self.crowd.ask(self.chance.choice(self.waiting))
        if number % ROUNDS_PER_VISIT == 0:
            self.visitors.visit()
        self.requests = self._all_requests()
        if (number + 1) % ROUNDS_PER_LOOK == 0:
            session = self.working[0]  # its turn has just ended
            self.looks += 1
            self.wrong_looks += not (views.look_as_a_client(self.crowd, session) and self.phone.look_at(session))
        if (number + 1) % ROUNDS_PER_WINDOWS == 0:
            self.windows += 1
            views.use_windows(self.crowd, self.screen)

    def _send_events(self, number: int) -> None:
        """Sends one event to every session at once, and then finds every one of them in a snapshot."""
        steps = {session: TURN[(number + place) % len(TURN)] for place, session in enumerate(self.working)}
        # A waiting session shows no activity, and the end of its turn would end its holds, so it only sends prompts.
        steps |= dict.fromkeys(self.waiting, "prompt")
        sent = {session: self.crowd.post(step, session) for session, step in steps.items()}
        self.misdirected += sum(wire.reply_on(connection) is not None for _, connection in sent.values())
        snapshot = self.home.client.snapshot()
        shown, reviewed = texts_shown(snapshot), {i.session_id for i in snapshot.items if i.card.kind == "review"}
        for session, (text, _) in sent.items():
            has_no_text = steps[session] == "stop" and self.crowd.members[session].agent in payloads.WITHOUT_REPLY
            if not (session in reviewed if has_no_text else (session, text) in shown):
                self.lost += 1
                print(f"       Round {number} lost {steps[session]} of {self.crowd.members[session].agent}", flush=True)

    def answer(self, text: str) -> None:
        self.answers += 1
        self.misdirected += not self.crowd.answer(text, self.requests[text], self.chance.random() < 0.5)


def _sizes(process: psutil.Process) -> Sizes:
    return process.memory_full_info().uss / 2**20, process.num_fds(), process.num_threads()


def _check_flat(name: str, samples: list[Sizes]) -> None:
    part = max(1, len(samples) // 5)
    then, now = ([*map(median, zip(*some, strict=True))] for some in (samples[:part], samples[-part:]))
    flat = now[0] - then[0] <= MAX_GROWTH_MIB and now[1] - then[1] <= 4 and now[2] - then[2] <= 2
    figures = "{:.1f} to {:.1f} MiB, {:.0f} to {:.0f} descriptors, {:.0f} to {:.0f} threads"
    pairs = (figure for pair in zip(then, now, strict=True) for figure in pair)
    check(f"The {name} stays flat, from halfway to the end", flat, figures.format(*pairs))


def _mib_in(folder: Path) -> float:
    return int(subprocess.check_output(["du", "-sk", folder]).split()[0]) / 1024


def _check_stored(load: Load) -> None:
    home, visits = load.home, load.visitors.visits
    ended, baselines = len(home.client.call(ENDED, None)), len(list(home.paths.baselines.iterdir()))
    bounded = ended == MAX_ENDED and baselines <= ended + len(payloads.FILES)
    figures = f"{ended} listed and {baselines} baselines ({_mib_in(home.paths.baselines):.0f} MiB), after {visits:,}"
    check("Ended sessions and their baselines are bounded", bounded, figures)
    log = "".join(file.read_text() for file in home.paths.logs.glob("daemon.log*"))
    check("The log has no traceback", 'File "' not in log, log[-3000:] if 'File "' in log else "")


def crowd(events: int, chance: random.Random) -> None:
    with scratch_desktop() as (home, screen), closing((load := Load(home, screen, chance)).phone):
        rounds, samples = events // SESSIONS, {name: list[Sizes]() for name in load.processes}
        for number in range(rounds):
            load.play_round(number)
            if (number + 1) % ROUNDS_PER_REPORT == 0:
                sizes = (f"{name} {_sizes(process)[0]:.1f}" for name, process in load.processes.items())
                print(f"       After {(number + 1) * SESSIONS:,} events, in MiB: {', '.join(sizes)}", flush=True)
            if number >= rounds // 2 and number % max(1, rounds // 100) == 0:  # caches fill in the first half
                for name, process in load.processes.items():
                    samples[name].append(_sizes(process))
        until(lambda: texts_shown(load.crowd.watched) == texts_shown(home.client.snapshot()), PATIENCE_SECS)
        for text in chance.sample(list(load.crowd.holds), HOLDS):
            load.answer(text)
        while load.visitors.visits <= MAX_ENDED:  # so that a short load passes that limit too
            load.visitors.visit()

        visitors, lost = load.visitors, f"{load.lost} of {rounds * SESSIONS:,}"
        astray, answers = load.misdirected + visitors.misdirected, load.answers + visitors.answers
        check(f"No event lost, at {SESSIONS} sessions and {HOLDS} holds", not load.lost, lost)
        check("Every answer at its own request", not astray, f"{astray} astray of {answers:,}")
        check("No draft lost", not visitors.lost_drafts, f"{visitors.lost_drafts} of {visitors.drafts:,}")
        figures = f"{load.wrong_looks} wrong of {load.looks}"
        check("The board, conversation and changes are current", not load.wrong_looks, figures)
        print(f"       The phone got {load.phone.events[b'view']:,} views, in {load.phone.streams} streams.")
        print(f"       The desktop opened and closed its board and its reader {load.windows} times.")
        for name in load.processes:
            _check_flat(name, samples[name])
        _check_stored(load)


@contextmanager
def _daemon_with(size: int, limit: str = "-Sn 256") -> Iterator[tuple[Crowd, psutil.Process]]:
    with tempfile.TemporaryDirectory(prefix="clippy-") as root, closing(Home(Path(root))) as home:
        daemon = psutil.Process(home.spawn(with_limit(limit, [CLIPPY, "daemon"])).pid)
        yield Crowd(home, ["claude"] * size), daemon


def time_per_event(events: int) -> None:
    """Two daemons take turns, so that they share any noise. Events come one after another, as fast as they go."""
    block = SESSIONS * len(TURN)
    with _daemon_with(FEW) as few, _daemon_with(SESSIONS) as many:
        cpu, waits, cards = ([], []), ([], []), ([], [])
        for _ in range(max(3, events // 10 // block)):
            for side, (crowd, daemon) in enumerate((few, many)):
                sessions, before = list(crowd.members), sum(daemon.cpu_times()[:2])
                for number in range(block):
                    lap, place = divmod(number, len(sessions))
                    began = time.perf_counter()
                    wire.decision_on(crowd.post(TURN[(lap + place) % len(TURN)], sessions[place])[1])
                    waits[side].append(1000 * (time.perf_counter() - began))
                cpu[side].append(1000 * (sum(daemon.cpu_times()[:2]) - before) / block)
                began, command = time.perf_counter(), crowd.ask(sessions[0])
                cards[side].append(1000 * (until(lambda c=crowd, w=command: c.first_seen.get(w)) - began))
                crowd.holds.pop(command)[1].close()
    for what, (at_few, at_many), slack in (
        ("The daemon's CPU time per event", map(median, cpu), 0),
        ("An event's round trip", map(median, waits), 0),
        ("A request to a watcher, straight after a flood", map(median, cards), 15),
    ):
        figures = f"{at_few:.2f} ms at {FEW} sessions, {at_many:.2f} ms at {SESSIONS}"
        check(what, at_many <= at_few * MAX_SLOWDOWN + slack, figures)


def past_the_limit() -> None:
    """With a hard limit, which the daemon cannot raise."""
    with _daemon_with(SESSIONS, "-n 256") as (crowd, _):
        for number in range(HOLDS):
            crowd.ask(f"s{number % SESSIONS}")
        until(lambda: len(crowd.open_requests()) == HOLDS_AT_256, 60)
        held = crowd.open_requests()
        refused = [wire.decision_on(crowd.holds.pop(command)[1]) for command in crowd.holds.keys() - held.keys()]
        began = time.perf_counter()
        refused.append(wire.decision_on(crowd.post("request", "s0")[1]))
        took = time.perf_counter() - began
        crowd.home.client.configure({"nudge_secs": 80})
        right = all(crowd.answer(command, item_id, False) for command, item_id in held.items())
        figures = f"{len(held)} held, {len(refused)} turned away, the last in {1000 * took:.0f} ms"
        check(
            "Past the limit, no decision at once, and all else works", right and not any(refused) and took < 1, figures
        )


def run(options: Namespace) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    crowd(options.events, random.Random(options.seed))
    time_per_event(options.events)
    past_the_limit()
