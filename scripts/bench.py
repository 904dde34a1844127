"""`make bench`: the figures of docs/performance.md. Exits 1 if one misses its target."""

import ctypes
import json
import shlex
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

import psutil
from Xlib import X
from Xlib.display import Display

from clippy.hooks.script import hook_command
from clippy.model.answers import Dismiss
from scripts.scratch import scratch_desktop
from tests.kit.home import CLIPPY, Home
from tests.kit.payloads import bash, captured
from tests.kit.screen import Screen
from tests.kit.waiting import until

HOOK_RUNS, CARD_RUNS, STATUS_RUNS, LAUNCH_RUNS = 300, 20, 30, 7
HIDDEN_SECS, ANIMATING_SECS = 30, 15
SESSIONS = 3
BEFORE_ANY_CARD_MIB, AFTER_USE_MIB = 110, 140  # the memory targets, for the desktop and the daemon together
CARD_PAPER = "fffdf7"  # not imported: with Qt loaded here too, shared pages would lower the PSS
missed = []


def report(what: str, figure: float, unit: str, target: float, remark: str = "") -> None:
    if figure > target:
        missed.append(what)
    print(f"{what:44} {figure:7.2f} {unit:4} target {target:<5} {'ok' if figure <= target else 'MISSED'}  {remark}")


def timed(argv: list[str], home: Home, payload: bytes = b"") -> float:
    began = time.perf_counter()
    subprocess.run(argv, env=home.env, input=payload, stdout=subprocess.DEVNULL, check=True)
    return 1000 * (time.perf_counter() - began)


def serve_nothing(listener: socket.socket) -> None:
    while True:
        with listener.accept()[0] as connection:
            request = b""
            while not request.endswith(b"}"):
                request += connection.recv(65536)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")


def hook_ratio(home: Home, what: str, target: float, agent: str = "claude") -> None:
    """Both run as an agent runs a hook, through `sh -c`, and take turns so that they share any noise."""
    path = home.root / f"{agent}{target}.sock"
    listener = socket.create_server(str(path), family=socket.AF_UNIX)
    threading.Thread(target=serve_nothing, args=[listener], daemon=True).start()
    bare = f"curl -s --unix-socket {path} --data-binary @- http://localhost/hook || true"
    commands = (hook_command(home.paths, agent, "PreToolUse"), bare)
    runs = []
    for number in range(HOOK_RUNS):
        payload = json.dumps(bash(f"make {number}", "PreToolUse", session_id=agent, tool_use_id=str(number))).encode()
        runs.append([timed(["sh", "-c", command], home, payload) for command in commands])
    ours, theirs = map(median, zip(*runs, strict=True))
    report(what, ours / theirs, "x", target, f"{ours:.1f} ms against {theirs:.1f} ms")


def open_request(home: Home, command: str, session: str = "s0") -> HTTPConnection:
    connection = HTTPConnection("localhost")
    connection.sock = socket.socket(socket.AF_UNIX)
    connection.sock.connect(str(home.paths.hook_socket))
    connection.request("POST", "/hook/PermissionRequest", json.dumps(bash(command, session_id=session)))
    return connection


def shows(display: Display, colour: str, left: int, top: int, width: int = 50) -> bool:
    row = display.screen().root.get_image(left, top, width, 1, X.ZPixmap, 2**32 - 1)
    return bytes.fromhex(colour)[::-1] in row.data


def shows_card(display: Display, screen: Screen) -> bool:
    """Looks at the bottom row of a card in the corner."""
    return shows(display, CARD_PAPER, screen.size[0] - 480, screen.size[1] - 214)


def card_latency(home: Home, screen: Screen) -> float:
    """From sending the request until the X server's own pixels show the card."""
    times = []
    with screen.connect() as display:
        is_painted = partial(shows_card, display, screen)
        for number in range(CARD_RUNS):
            began = time.perf_counter()
            with closing(open_request(home, f"npm test -- --shard {number} | tee 'log {number}'")):
                while not is_painted():
                    time.sleep(0.001)
                times.append(1000 * (time.perf_counter() - began))
            until(lambda: not is_painted())
            time.sleep(0.4)  # for the buddy to leave
    report("Request to card painted, median", median(times), "ms", 100, f"the first took {times[0]:.0f} ms")
    return median(times)


def perch_lag(home: Home, screen: Screen) -> None:
    """From moving a terminal's window until the X server has the buddy at its new place."""
    payload = shlex.quote(json.dumps(bash("npm test", session_id="perched")))
    hook = shlex.quote(hook_command(home.paths, "claude", "PermissionRequest"))
    terminal = screen.start(
        "xterm", "-geometry", "100x40+20+20", "-e", "sh", "-c", f"sleep 2; printf %s {payload} | sh -c {hook}; :"
    )
    window_id = screen.window_of(terminal)
    screen.open_other_window()
    buddy_id, times = int(screen.xdotool("search", "--sync", "--onlyvisible", "--name", "Clippy buddy")), []
    time.sleep(2)
    with screen.connect() as display:
        window, buddy = (display.create_resource_object("window", each) for each in (window_id, buddy_id))
        for number in range(CARD_RUNS):
            before, began = buddy.get_geometry().x, time.perf_counter()
            window.configure(x=60 + 10 * number)
            while buddy.get_geometry().x == before:
                time.sleep(0.001)
            times.append(1000 * (time.perf_counter() - began))
            time.sleep(0.1)
    report("Perch follows a move, median", median(times), "ms", 50, f"the slowest took {max(times):.0f} ms")
    terminal.terminate()


def wake_ups(process: psutil.Process) -> int:
    statuses = (Path(f"/proc/{process.pid}/task/{thread.id}/status").read_text() for thread in process.threads())
    return sum(int(status.split("\nvoluntary_ctxt_switches:")[1].split()[0]) for status in statuses)


def pss(processes: list[psutil.Process]) -> float:
    return sum(process.memory_full_info().pss for process in processes) / 2**20


def cpu_secs(processes: list[psutil.Process]) -> float:
    """Reads each process's CPU clock, which counts nanoseconds and includes the threads that have ended."""
    clock, total = ctypes.c_int(), 0.0
    for process in processes:
        if ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock)):
            raise psutil.NoSuchProcess(process.pid)
        total += time.clock_gettime(clock.value)
    return total


def cpu(processes: list[psutil.Process], seconds: float) -> float:
    before = cpu_secs(processes)
    time.sleep(seconds)
    return 100 * (cpu_secs(processes) - before) / seconds


def launch(home: Home, screen: Screen, **env: object) -> tuple[subprocess.Popen, float]:
    """Start `clippy`, and return the milliseconds until the X server has the greeting buddy's window."""
    with screen.connect() as display:
        display.screen().root.change_attributes(event_mask=X.SubstructureNotifyMask)
        display.sync()
        began, clippy = time.perf_counter(), home.spawn([home.clippy], env, stdout=subprocess.DEVNULL)
        while display.next_event().type != X.MapNotify:
            pass
        return clippy, 1000 * (time.perf_counter() - began)


def launch_time(home: Home, screen: Screen) -> None:
    times = []
    for _ in range(LAUNCH_RUNS):
        clippy, took = launch(home, screen)
        times.append(took)
        until(home.client.is_running)
        home.ok("quit")
        clippy.wait()
    print(f"{'Launch to the buddy on screen, median':44} {median(times):7.2f} ms   aim 500")


def main() -> None:
    with scratch_desktop() as (home, screen):
        hook_ratio(home, "Passive hook, Clippy not running", 0.3)
        launch_time(home, screen)
        desktop = psutil.Process(home.spawn([CLIPPY]).pid)
        until(home.client.is_running)
        for number in range(SESSIONS):
            home.tell(captured("UserPromptSubmit", session_id=f"s{number}"))
        time.sleep(5)  # for the greeting to end, and the work that new sessions cause
        processes = [desktop, *desktop.children(recursive=True)]
        report("PSS, before any card", pss(processes), "MiB", BEFORE_ANY_CARD_MIB)
        report(f"CPU, hidden, {SESSIONS} sessions", cpu(processes, HIDDEN_SECS), "%", 0.1)
        for agent in ("claude", "codex"):
            hook_ratio(home, f"Passive hook, Clippy running, {agent}", 1.25, agent)
        commands = ([CLIPPY, "status"], [sys.executable, "-c", "import argparse, msgspec, pathlib, socket"])
        runs = [[timed(command, home) for command in commands] for _ in range(STATUS_RUNS)]
        status, floor = map(median, zip(*runs, strict=True))
        report("clippy status, median", status, "ms", 150, f"Python and the libraries alone take {floor:.0f} ms")
        card_latency(home, screen)
        home.ask(captured("PermissionRequest-ExitPlanMode", session_id="s0"))
        time.sleep(1)
        home.tell(captured("Interrupt-user-stop", session_id="s0"))
        with closing(open_request(home, "npm test")):
            time.sleep(2)
            report("PSS, with a card", pss(processes), "MiB", AFTER_USE_MIB)
            report("CPU, animating, no compositor", cpu(processes, ANIMATING_SECS), "%", 2)
            screen.start_compositor()
            report("CPU, animating, with a compositor", cpu(processes, ANIMATING_SECS), "%", 2)
        time.sleep(3)
        report("PSS, hidden again after cards", pss(processes), "MiB", AFTER_USE_MIB)
        time.sleep(10)  # a card that came sooner would stand where the last one did, and not on its terminal
        perch_lag(home, screen)
        time.sleep(12)  # for that session to go
        for item in home.items():  # the notice that it died while it waited
            home.client.answer(item.id, Dismiss())
        time.sleep(2)
        before = wake_ups(desktop)
        time.sleep(ANIMATING_SECS)
        report("Desktop's wake-ups, hidden after perching", wake_ups(desktop) - before, "", 0)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
