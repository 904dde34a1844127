"""The desktop on a real X server, with real input."""

import json
import signal
from contextlib import closing

import pytest

from clippy.desktop.theme import DARK, LIGHT, URGENT
from tests.kit.home import decision_of, reply_of
from tests.kit.payloads import bash, captured
from tests.kit.screen import WALLPAPER, Screen
from tests.kit.tools import require
from tests.kit.waiting import until

KEYS = "the quick brown fox jumps over the lazy dog"


@pytest.fixture
def desktop(home, screen):
    home.ok("hooks", "install")
    screen.start_clippy()
    return screen


def open_terminal(screen, *options):
    """A focused xterm whose input goes to the file `typed`."""
    terminal = screen.start(require("xterm"), *options, "-e", "sh", "-c", "stty -icanon; exec cat > typed")
    window = int(screen.xdotool("search", "--sync", "--onlyvisible", "--pid", terminal.pid))
    screen.xdotool("windowactivate", "--sync", window)
    until((screen.home.root / "typed").exists)
    return window


def shows_paper(screen, theme=LIGHT, scale=1):
    left, top, _, _ = screen.wait(lambda state: state["widgets"].get("Details"))
    return screen.pixel(left - 4 * scale, top) == int(theme.paper[1:], 16)


@pytest.mark.slow
def test_the_buddy_waves_at_the_bottom_right_at_every_start_and_a_second_start_shows_the_first(home, desktop):
    (buddy,) = desktop.state["buddies"]
    left, top, width, height = buddy["box"]
    assert buddy["pose"] == "wave"
    assert max(desktop.size[0] - left - width, desktop.size[1] - top - height) < 20
    desktop.wait(lambda state: not state["buddies"])
    assert "already running" in home.ok()
    desktop.buddy(pose="wave")


def test_outdated_hooks_get_an_offer_to_repair_and_no_greeting(home, screen):
    home.ok("hooks", "install")
    settings = json.loads(home.settings_json.read_text())
    settings["hooks"]["PermissionRequest"][0]["hooks"][0]["timeout"] = 7
    home.settings_json.write_text(json.dumps(settings))
    screen.start_clippy()
    screen.find("Repair my hooks in Claude Code?")
    assert "Hi, I'm Clippy!" not in screen.state["widgets"]
    screen.click("Repair hooks")
    screen.find("Allow")  # the test card
    assert home.client.setup_offers() == []


def test_a_first_start_offers_the_install_and_edits_only_when_asked(home, screen):
    screen.start_clippy()
    screen.find("Hi, I'm Clippy!")
    assert "What would change" not in screen.state["widgets"]
    screen.click("Show the change")
    screen.find("What would change")
    assert not any("`" in name for name in screen.state["widgets"])
    hook, _ = home.ask(bash("ls"))
    screen.click("Allow")  # the offer steps aside for a request
    assert decision_of(hook)
    screen.find("Install hooks")
    assert not home.settings_json.exists()
    screen.click("Install hooks")
    screen.click("Allow")  # the test card
    screen.find("Claude Code: ready.")
    assert [session.id for session in home.client.snapshot().sessions] == ["s1"]
    screen.click("Got it")
    screen.wait(lambda state: not state["card"])
    assert "Claude Code: installed" in home.ok("hooks", "status")


def test_hooks_that_were_wiped_before_a_start_are_asked_about_once(home, screen):
    home.ok("hooks", "install")
    home.settings_json.write_text("{}")
    screen.start_clippy()
    screen.wait(lambda state: any("hooks are gone" in name for name in state["widgets"]))
    screen.click("Deny")
    screen.wait(lambda state: not state["card"])
    assert home.settings_json.read_text() == "{}"


def test_a_broken_config_is_named_on_a_card(home, screen):
    home.settings_json.parent.mkdir()
    home.settings_json.write_text("[]")
    screen.start_clippy()
    screen.wait(lambda state: any("line 1, column 1" in name for name in state["widgets"]))
    screen.click("Got it")
    screen.wait(lambda state: not state["card"])
    assert home.settings_json.read_text() == "[]"


def test_the_keyboard_stays_where_it_was_until_the_text_box_is_clicked(home, desktop):
    terminal, typed = open_terminal(desktop), home.root / "typed"
    typing = home.spawn(["xdotool", "type", "--delay", "40", KEYS])
    first, _ = home.ask(bash("first"))
    second, _ = home.ask(bash("second"))
    typing.wait()
    desktop.click("Allow")
    assert (decision_of(first)["behavior"], desktop.focus()) == ("allow", terminal)

    desktop.wait(lambda state: "1 of 2" not in state["widgets"])
    desktop.write("Note", "no")
    desktop.xdotool("key", "Return", "ctrl+d")
    assert decision_of(second) == {"behavior": "deny", "message": "no"}

    until(lambda: desktop.focus() == terminal)
    desktop.xdotool("type", "!")
    until(lambda: typed.read_text() == KEYS + "!", explain=typed.read_text)


@pytest.mark.slow
def test_dead_keys_compose_in_the_note(home, desktop):
    hook, _ = home.ask(bash("ls"))
    desktop.write("Note", "caf")
    desktop.xdotool("key", "--delay", "150", "dead_acute", "e")
    desktop.click("Deny")
    assert decision_of(hook)["message"] == "café"


def test_a_double_click_answers_one_request(home, desktop):
    first, _ = home.ask(bash("first"))
    _, second = home.ask(bash("second"))
    desktop.point_at("Allow")
    with desktop.stopped_clock():
        desktop.click_quickly(2, gap_ms=150)
    assert decision_of(first)
    desktop.listening(second)
    assert home.items() == (second,)


def test_the_queue_keeps_the_card_being_read_and_each_draft(home, desktop):
    first, read = home.ask(bash("first"))
    desktop.write("Note", "mine")
    urgent, countdown = home.ask(captured("PermissionRequest-Bash-subagent", session_id="s2"))
    desktop.wait(lambda state: any(name.startswith("Another request has") for name in state["widgets"]))
    desktop.wait(lambda state: len(state["buddies"]) == 2)
    assert desktop.state["item"] == read.id
    assert "2 of 2" in desktop.state["widgets"]

    desktop.click("Next")
    desktop.wait(lambda state: state["item"] == countdown.id)
    desktop.write("Note", "theirs")
    desktop.click("Deny")
    assert decision_of(urgent)["message"] == "theirs"
    desktop.wait(lambda state: state["item"] == read.id)
    desktop.click("Deny")
    assert decision_of(first)["message"] == "mine"


def test_typing_extends_a_countdown(home, screen):
    home.ok("hooks", "install")
    screen.start_clippy(CLIPPY_APPROVAL_HOLD_SECS=20)
    _, item = home.ask(captured("PermissionRequest-Bash-subagent"))
    screen.write("Note", "wait")
    until(lambda: home.items()[0].deadline > item.deadline)


@pytest.mark.long
def test_activity_never_shows_the_buddy_later_hides_it_and_a_nudge_brings_it_back(home, screen):
    home.ok("hooks", "install")
    home.configure("nudge_secs = 4")
    screen.start_clippy()
    home.tell(bash("ls", "PreToolUse"))
    screen.wait(lambda state: not state["buddies"] and "1 session" in state["tray"])
    home.tell(captured("Stop"))
    screen.click("Later")
    screen.wait(lambda state: not state["buddies"] and not state["card"])
    screen.find("Looks good")
    home.tell(captured("UserPromptSubmit"))
    screen.wait(lambda state: not state["buddies"] and "0 waiting" in state["tray"])


def test_the_buddy_can_be_dragged_and_its_card_follows(home, desktop):
    home.ask(bash("ls"))
    desktop.find("Allow")
    left, top, _, _ = desktop.state["buddies"][0]["box"]
    x, y = desktop.buddy(in_motion=False)["solid"]
    desktop.touch("mousedown", 1, "mousemove", 500, 300, "mousemove", 200 + x - left, 20 + y - top, "mouseup", 1)
    desktop.wait(lambda state: max(state["buddies"][0]["box"][:2]) < 300 and state["card"]["box"][1] < 300)
    assert 0 <= desktop.state["card"]["box"][0] < 450


@pytest.mark.long
def test_cards_stay_over_full_screen_and_on_every_workspace(home, desktop):
    home.ask(bash("ls"))
    desktop.find("Allow")
    open_terminal(desktop, "-fullscreen", "-bg", "red")
    until(lambda: desktop.pixel(640, 100) == 0xFF0000)
    assert shows_paper(desktop)
    desktop.xdotool("set_desktop", 1)
    until(lambda: desktop.pixel(640, 100) == WALLPAPER)
    assert shows_paper(desktop)


@pytest.mark.parametrize(("scale", "name", "theme"), [(1, "light", LIGHT), (2, "dark", DARK)])
@pytest.mark.long
def test_no_black_corners_as_a_compositor_comes_and_goes(home, scale, name, theme):
    home.configure(f'theme = "{name}"')
    home.ok("hooks", "install")
    with closing(Screen(home, (1000 * scale, 800 * scale))) as screen:
        screen.start_clippy(QT_SCALE_FACTOR=scale)
        home.ask(bash("ls"))

        def looks_right(composited):
            state = screen.wait(lambda state: state["card"] and state["composited"] == composited and state)
            boxes = [part["box"] for part in (state["card"], *state["buddies"])]
            corners = [screen.pixel(left + 1, top + height - 2) for left, top, _, height in boxes]
            return set(corners) == {WALLPAPER} and shows_paper(screen, theme, scale)

        until(lambda: looks_right(False))
        compositor = screen.start_compositor()
        until(lambda: looks_right(True))
        compositor.terminate()
        until(lambda: looks_right(False))


@pytest.mark.slow
def test_the_tray_counts_and_quits(home, screen):
    home.ok("hooks", "install")
    screen.start_tray()
    screen.start_clippy()
    hook, _ = home.ask(bash("ls"))
    screen.wait(lambda state: "1 waiting" in state["tray"])
    until(lambda: bytes.fromhex(URGENT[1:])[::-1] in screen.pixels(0, 0, 60, 40))
    screen.xdotool("mousemove", 20, 20, "click", 3)
    screen.wait(lambda state: state["menu"])
    screen.xdotool("key", "Up", "Return")
    assert (screen.process.wait(30), reply_of(hook)) == (0, None)


def test_a_desktop_that_dies_comes_back_with_its_cards(home, desktop):
    hook, _ = home.ask(bash("ls"))
    desktop.process.kill()
    desktop.process.wait()
    (home.root / "probe.json").unlink()
    until((home.root / "probe.json").exists, 60)
    desktop.click("Allow")
    assert decision_of(hook) == {"behavior": "allow"}


@pytest.mark.parametrize(
    "number", [signal.SIGINT, *(pytest.param(each, marks=pytest.mark.slow) for each in (signal.SIGHUP, signal.SIGTERM))]
)
def test_ctrl_c_or_closing_the_terminal_quits_both_processes(home, desktop, number):
    desktop.process.send_signal(number)
    assert desktop.process.wait(30) == 0
    assert not home.client.is_running()
