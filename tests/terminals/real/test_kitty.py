import pytest

from clippy.model import ClippyError
from clippy.terminals.resolve import locate, pane_of, pane_title, select
from tests.kit.tools import require
from tests.kit.waiting import until
from tests.terminals.kit import Agent


def start_kitty(home, screen, commands, listen_on=None):
    """Two panes in the first tab, and the rest in a second."""
    launches = [f"launch --cwd {home.project} {command}" for command in commands]
    session = home.root / "session"
    session.write_text("\n".join([*launches[:2], *(["new_tab", *launches[2:]] if launches[2:] else [])]))
    remote = ["-o", "allow_remote_control=socket-only", "--listen-on", listen_on] if listen_on else []
    return screen.start(require("kitty"), "--config", "NONE", "--session", session, *remote)


@pytest.fixture
def agents(home):
    return [Agent(home, name) for name in ("one", "two", "three")]


@pytest.fixture
def kitty(home, screen, agents):
    kitty = start_kitty(home, screen, [agent.command for agent in agents], f"unix:{home.root}/kitty")
    until(lambda: all(pane_of(agent.pid, None) for agent in agents))
    return kitty


def test_each_of_three_panes_in_one_folder_is_selected(screen, kitty, agents):
    for chosen in reversed(agents):
        place, exact = select(chosen.pid, None)
        assert (place.app, place.pids, exact) == ("kitty", (kitty.pid,), True)
        assert [locate(agent.pid).in_front for agent in agents] == [agent is chosen for agent in agents]
        screen.xdotool("windowactivate", "--sync", place.window_hint, "type", "x")
        until(lambda agent=chosen: agent.received == "x")


def test_text_reaches_a_pane_in_another_tab_and_the_focus_stays(kitty, agents):
    select(agents[0].pid, None)
    pane = agents[2].takes_awkward_text()
    assert "2mready three" in pane.read()
    assert pane_title(agents[2].pid) == "✳ three"
    assert locate(agents[0].pid).in_front
    assert (agents[0].received, agents[1].received) == ("", "")

    long = "żółć and more words\n" * 5000
    pane_of(agents[1].pid, None).paste(long)
    until(lambda: agents[1].received == f"\x1b[200~{long}\x1b[201~")


def test_a_closed_pane_refuses(home, kitty, agents):
    pane = pane_of(agents[1].pid, None)
    home.spawn(["kill", str(agents[1].pid)])
    assert "closed" in until(pane.obstacle)
    with pytest.raises(ClippyError, match="closed"):
        pane.enter()


def test_without_remote_control_only_the_window_is_known(home, screen, agents):
    start_kitty(home, screen, [agents[0].command])
    place, exact = select(agents[0].pid, None)
    assert (place.app, place.in_front, exact, pane_of(agents[0].pid, None)) == ("kitty", None, False, None)
    until(lambda: screen.xdotool("getactivewindow", check=False) == str(place.window_hint))


def test_tmux_started_in_xterm_is_followed_into_a_kitty_tab(home, screen, tmux, agents):
    screen.start(require("xterm"), "-e", *tmux.command, "new", agents[0].command)
    until(lambda: locate(agents[0].pid).app == "xterm")
    attach = " ".join([*tmux.command, "attach", "-d"])
    start_kitty(home, screen, [agents[1].command, agents[2].command, attach], f"unix:@{home.root}/kitty")
    until(lambda: locate(agents[0].pid).app == "kitty" and select(agents[1].pid, None)[1])
    assert locate(agents[0].pid).in_front is False
    place, exact = select(agents[0].pid, None)
    assert exact and place.in_front
    assert locate(agents[1].pid).in_front is False
