"""The real agents in tmux in a real xterm: perching, going there, and staying quiet."""

import pytest

from clippy.model.answers import Choose
from tests.kit.claude import use
from tests.kit.codex import escalate
from tests.kit.home import CLIPPY
from tests.kit.payloads import bash
from tests.kit.waiting import until

TOUCH = [use("Bash", command="touch x")]


def is_perched(screen, window):
    left, top, width, _ = screen.box_of(window)
    boxes = [buddy["box"] for buddy in screen.state["buddies"]]
    return any(0 <= left + width - x - w < 30 and 0 <= y - top < 30 for x, y, w, _ in boxes)


def is_cornered(screen):
    return [screen.size[1] - buddy["box"][1] - buddy["box"][3] < 30 for buddy in screen.state["buddies"]] == [True]


def active_window(screen):
    return int(screen.xdotool("getactivewindow"))


@pytest.fixture
def in_xterm(screen, claude, tmux):
    """Claude Code in an xterm, with the user in another window."""
    screen.start_clippy()
    pane = claude.open(tmux)
    window = screen.show_in_xterm(pane)
    return pane, window, screen.open_other_window()


def test_the_buddy_perches_follows_a_drag_and_leaves_a_hidden_window(home, screen, claude, in_xterm):
    pane, window, other = in_xterm
    pane.submit(claude.script(TOUCH))
    screen.find("Go to terminal")
    assert any(name.startswith("my-app · Claude Code · xterm · tmux") for name in screen.state["widgets"])
    until(lambda: is_perched(screen, window))

    left, top, _, _ = screen.box_of(window)
    screen.xdotool("mousemove", left + 100, top - 10, "mousedown", 1, "mousemove", left + 120, top - 10)

    def is_dragged_by(step):  # a busy openbox drops the moves that come before it has grabbed the pointer
        x, y = left + 100 + step, top - 10 + step // 3
        if not (is_there := screen.box_of(window)[0] > left + step - 30):
            screen.xdotool("mousemove", x - 1, y, "mousemove", x, y)
        return is_there and is_perched(screen, window)

    for step in (60, 120, 180):
        until(lambda: is_dragged_by(step))  # noqa: B023
    screen.xdotool("mouseup", 1, "windowsize", "--sync", window, 800, 500)
    until(lambda: is_perched(screen, window))
    x, y, width, height = screen.state["card"]["box"]
    assert min(x, y, screen.size[0] - x - width, screen.size[1] - y - height) >= 0

    screen.xdotool("windowminimize", "--sync", window, "windowactivate", "--sync", other)
    until(lambda: is_cornered(screen))
    screen.click("Go to terminal")
    until(lambda: active_window(screen) == window and is_perched(screen, window))

    screen.click("Allow")
    until(lambda: home.session().state == "done")
    screen.use_bar("Hide")  # after go to, only this sends the buddy away
    screen.wait(lambda state: not state["buddies"])


def test_focus_lands_in_the_exact_pane_from_another_workspace_and_tmux_session(home, screen, claude, tmux, in_xterm):
    pane, window, _ = in_xterm
    session = home.session().id
    hidden = claude.open(tmux)
    tmux.run("split-window", "-t", hidden.target, "cat")
    until(lambda: len(home.client.snapshot().sessions) == 2)
    wanted = next(each.id for each in home.client.snapshot().sessions if each.id != session)
    assert "fits 2 sessions" in home.run("focus", "my-app").stderr
    detached = home.run("focus", wanted[:8])
    screen.xdotool("set_desktop", 1)

    assert home.ok("focus", session[:8]) == "Went to xterm.\n"
    until(lambda: screen.xdotool("get_desktop") == "0" and active_window(screen) == window)
    assert detached.stdout == "Went to xterm.\n"
    assert tmux.run("list-clients", "-F", "#{pane_pid}").strip() == str(pane.process.pid)
    home.ok("focus", wanted)
    assert tmux.run("list-clients", "-F", "#{pane_pid}").strip() == str(hidden.process.pid)


@pytest.mark.long
def test_ask_me_in_terminal_goes_there_and_the_buddy_walks_down_to_point(screen, claude, in_xterm):
    pane, window, _ = in_xterm
    pane.submit(claude.script(TOUCH))
    screen.find("Go to terminal")
    screen.click("Answer in terminal")
    (buddy,) = screen.wait(lambda state: [each for each in state["buddies"] if each["says"].endswith("answer here ▼")])
    left, top, width, height = screen.box_of(window)
    assert (buddy["box"][1] > top + height / 2 - 90, active_window(screen)) == (True, window)
    assert left <= buddy["box"][0] < left + width
    screen.wait(lambda state: not state["buddies"])


@pytest.mark.long
def test_the_buddy_stays_quiet_in_that_pane_and_appears_when_the_user_looks_away(home, screen, claude, tmux, in_xterm):
    pane, window, other = in_xterm
    screen.xdotool("windowactivate", "--sync", window, "key", "shift")
    pane.submit(claude.script(TOUCH))
    home.item("approval")
    pane.sees("Do you want to proceed?")
    assert home.session().nudges == 0

    tmux.run("split-window", "-t", pane.target, "cat")  # the same window, but another pane
    screen.click("Allow")
    screen.find("Looks good")
    tmux.run("last-pane", "-t", pane.target)
    screen.wait(lambda state: not state["buddies"] and "0 waiting" in state["tray"])

    screen.xdotool("windowactivate", "--sync", other)
    pane.submit(claude.script())
    screen.find("Looks good")


@pytest.mark.long
def test_with_no_app_known_there_is_no_button_and_a_failed_jump_stays(home, screen):
    home.ok("hooks", "install")
    screen.start_clippy()
    home.ask(bash("ls"))
    screen.find("Allow")
    assert "Go to terminal" not in screen.state["widgets"] | screen.state["one_step_away"]
    assert home.run("focus", "s1").returncode == 1
    assert home.item("notice").card.title == "I could not take you there"


@pytest.mark.long
def test_perching_has_a_switch(home, screen, claude, tmux):
    home.configure("perch = false\nstay_quiet = false")
    screen.start_clippy()
    pane = claude.open(tmux)
    screen.show_in_xterm(pane)
    pane.submit(claude.script(TOUCH))
    screen.find("Go to terminal")
    assert is_cornered(screen)


@pytest.mark.parametrize("codex", [True], indirect=True)
@pytest.mark.long
def test_a_codex_on_the_server_is_found_by_its_terminal_and_when_two_fit_clippy_asks_once(home, screen, codex, tmux):
    home.configure("stay_quiet = false")
    screen.start_clippy()
    first = codex.open(tmux)
    windows = [screen.show_in_xterm(first, "90x30+0+30")]
    first.submit(codex.script(escalate("touch x")))
    until(lambda: is_perched(screen, windows[0]))

    second = codex.open(tmux)
    windows.append(screen.show_in_xterm(second, "90x30+600+30"))
    second.submit(codex.script())  # the scripted model gives both the same title
    session = home.item("review").session_id
    until(lambda: "Scripted" in tmux.run("display", "-p", "-t", second.target, "#{pane_title}"))
    screen.xdotool("windowactivate", "--sync", windows[0])
    going = home.spawn([CLIPPY, "focus", session])
    until(lambda: going.poll() is not None or "question" in [item.card.kind for item in home.items()])
    assert going.poll() is None, going.communicate()
    question = home.item("question")
    (label,) = [each.label for each in question.card.questions[0].options if str(second.process.pid) in each.label]
    home.client.answer(question.id, Choose(((label,),)))
    assert going.wait(30) == 0
    until(lambda: active_window(screen) == windows[1])
    assert home.ok("focus", session) == "Went to xterm.\n"
