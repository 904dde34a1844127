import contextlib
import subprocess

import psutil
import pytest

from clippy.terminals.resolve import locate, pane_of, select
from tests.kit.tools import require
from tests.kit.waiting import until
from tests.terminals.kit import Agent


class Zellij:
    def __init__(self, home, screen):
        self.home, self.screen, self.servers = home, screen, []
        home.env["ZELLIJ_SOCKET_DIR"] = str(home.root / "z")
        config = home.root / "config.kdl"
        config.write_text("show_startup_tips false\nshow_release_notes false\nsession_serialization false\n")
        self.command = [require("zellij"), "--config", str(config)]

    def open(self, *args):
        return self.screen.start(require("xterm"), "-e", *self.command, *args)

    def start(self, name, *agents):
        panes = ""
        for agent in agents:
            program, *arguments = (f'"{word}"' for word in agent.argv)
            panes += f"pane command={program} {{\n args {' '.join(arguments)}\n}}\n"
        layout = self.home.root / f"{name}.kdl"
        layout.write_text(f"layout {{\n{panes}}}\n")
        xterm = self.open("--session", name, "--new-session-with-layout", layout)
        self.servers.append(psutil.Process(agents[0].pid).parent())
        until(lambda: all(locate(agent.pid).app for agent in agents))
        return xterm

    def act(self, session, *action):
        subprocess.run([*self.command, "--session", session, "action", *action], env=self.home.env, check=True)


@pytest.fixture
def zellij(home, screen):
    zellij = Zellij(home, screen)
    yield zellij
    for server in zellij.servers:
        with contextlib.suppress(psutil.NoSuchProcess):
            server.kill()


def test_the_focused_pane_is_known_and_none_is_pasted_into_before_0_44(home, zellij):
    one, two = Agent(home, "one"), Agent(home, "two")
    xterm = zellij.start("work", one, two)
    until(lambda: locate(one.pid).in_front)
    place, exact = select(one.pid, None)
    assert (place.app, place.pids, place.label, exact) == ("xterm", (xterm.pid,), "Zellij work", True)
    assert select(two.pid, None)[1] is False
    assert pane_of(one.pid, None) is None

    zellij.act("work", "focus-next-pane")
    until(lambda: locate(two.pid).in_front)
    assert locate(one.pid).in_front is False


def test_each_session_is_found_in_the_terminal_attached_now(home, zellij):
    one, two = Agent(home, "one"), Agent(home, "two")
    first, second = zellij.start("a", one), zellij.start("b", two)
    assert (locate(one.pid).pids, locate(two.pid).pids) == ((first.pid,), (second.pid,))

    first.terminate()
    until(lambda: not locate(one.pid).app)
    assert locate(one.pid).in_front is False
    third = zellij.open("attach", "a")
    until(lambda: locate(one.pid).pids == (third.pid,))


def test_a_renamed_session_is_not_taken_for_the_one_with_its_old_name(home, zellij):
    one, two = Agent(home, "one"), Agent(home, "two")
    zellij.start("old", one)
    zellij.act("old", "rename-session", "new")
    until(lambda: locate(one.pid).label == "Zellij new")
    zellij.start("old", two)
    assert (locate(one.pid).label, locate(two.pid).label) == ("Zellij new", "Zellij old")
