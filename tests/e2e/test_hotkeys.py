"""Global hotkeys and `clippy key`, with real key presses on a real X server."""

import json
import signal

import pytest
from Xlib import XK, X

from clippy.describe.highlight import MAX_SHOWN_CHARS
from clippy.model.answers import Deny
from tests.kit.home import decision_of
from tests.kit.payloads import bash
from tests.kit.waiting import until

ALLOW, DENY, NEXT, FOCUS = (f"ctrl+alt+super+{key}" for key in "adnc")


@pytest.fixture
def desktop(home, screen):
    home.configure('[hotkeys]\nallow = "Control + Alt + Meta + A"')
    home.ok("hooks", "install")
    screen.start_clippy()
    return screen


def refusal(home, action, **env):
    done = home.run("key", action, **env)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    return done.stderr


@pytest.mark.slow
def test_keys_answer_under_any_lock_and_leave_the_keyboard_where_it_was(home, desktop):
    other = desktop.open_other_window()
    (first, one), (second, two), (third, three) = (home.ask(bash(command)) for command in ("one", "two", "three"))
    desktop.listening(one)
    desktop.xdotool("key", NEXT)
    desktop.listening(two)
    desktop.xdotool("key", "Num_Lock", DENY)
    assert decision_of(second)["behavior"] == "deny"
    desktop.listening(one)
    desktop.xdotool("key", "Caps_Lock", ALLOW, "Caps_Lock")
    assert decision_of(first)["behavior"] == "allow"
    assert desktop.focus() == other

    desktop.listening(three)
    desktop.xdotool("key", FOCUS)
    desktop.wait(lambda state: desktop.focus() == state["card"]["id"])
    desktop.xdotool("key", "Tab", "Escape")
    until(lambda: desktop.focus() == other)
    desktop.write("Note", "no")
    desktop.xdotool("key", DENY)
    assert decision_of(third) == {"behavior": "deny", "message": "no"}
    until(lambda: desktop.focus() == other)
    desktop.xdotool("type", "x")
    assert until((home.root / "typed").read_text) == "x"
    until(lambda: [row["via"] for row in json.loads(home.ok("log", "--json"))] == ["hotkey"] * 3)


def test_a_held_key_answers_once(home, desktop):
    (first, one), (second, two), (_, three) = (home.ask(bash(command)) for command in ("one", "two", "three"))
    desktop.listening(one)
    desktop.xdotool("keydown", ALLOW)
    assert decision_of(first)["behavior"] == "allow"
    desktop.listening(two)
    desktop.wait(lambda state, seen=desktop.state["key_events"]: state["key_events"] > seen + 10)  # X repeats it
    desktop.xdotool("keyup", ALLOW, "key", DENY)
    assert decision_of(second)["behavior"] == "deny"
    assert home.items() == (three,)


@pytest.mark.slow
def test_allow_acts_only_through_a_button_that_is_on_screen(home, desktop):
    hook, item = home.ask(bash("ls"))
    desktop.listening(item)
    desktop.use_bar("Usage")
    desktop.wait(lambda state: "Allow" not in state["widgets"])
    with desktop.stopped_clock():
        desktop.xdotool("key", ALLOW, NEXT, ALLOW)  # behind the panel, then within the half second
    desktop.find("Allow")
    home.client.hide("s1")
    desktop.wait(lambda state: not state["card"])
    desktop.xdotool("key", ALLOW, NEXT)  # put away
    desktop.listening(item)
    home.client.answer(item.id, Deny("still open"))
    assert decision_of(hook)["message"] == "still open"

    hook, item = home.ask(bash("echo word\n" * (MAX_SHOWN_CHARS // 10 + 1)))
    desktop.listening(item)
    desktop.xdotool("key", ALLOW, DENY)
    assert decision_of(hook)["behavior"] == "deny"


@pytest.mark.long
def test_commands_have_the_same_guards(home, desktop):
    assert "Nothing is waiting" in refusal(home, "next")
    (first, one), (_, two) = home.ask(bash("one")), home.ask(bash("two"))
    desktop.listening(one)
    assert "Only a person" in refusal(home, "allow", CLAUDECODE=1)
    assert home.ok("key", "allow") == "Pressed Allow.\n"
    assert decision_of(first)["behavior"] == "allow"
    desktop.listening(two)
    assert home.ok("key", "focus") == "The card has the keyboard.\n"
    desktop.wait(lambda state: desktop.focus() == state["card"]["id"])


@pytest.mark.long
def test_a_command_that_failed_while_the_desktop_was_stopped_does_nothing_when_it_goes_on(home, desktop):
    hook, item = home.ask(bash("ls"))
    desktop.listening(item)
    desktop.process.send_signal(signal.SIGSTOP)
    assert "desktop does not answer" in refusal(home, "allow")
    desktop.process.send_signal(signal.SIGCONT)
    assert home.ok("key", "focus") == "The card has the keyboard.\n"  # the desktop takes presses in order
    assert ([each.id for each in home.items()], hook.poll()) == ([item.id], None)
    desktop.click("Deny")
    assert decision_of(hook)["behavior"] == "deny"


def test_a_command_with_no_desktop_says_so(home, daemon):
    assert "desktop is not running" in refusal(home, "deny")


def test_a_combination_that_is_taken_or_malformed_is_reported_and_the_others_work(home, screen):
    home.configure('[hotkeys]\nfocus = "ctrl+banana"\nallow = "ctrl+alt+super+d"')
    home.ok("hooks", "install")
    with screen.connect() as display:
        code, mask = display.keysym_to_keycode(XK.XK_n), X.ControlMask | X.Mod1Mask | X.Mod4Mask
        display.screen().root.grab_key(code, mask, False, X.GrabModeAsync, X.GrabModeAsync)
        display.sync()
        screen.start_clippy()
    hook, item = home.ask(bash("ls"))
    screen.listening(item)
    screen.xdotool("key", DENY)
    assert decision_of(hook)["behavior"] == "deny"
    home.client.quit()
    focus, taken, twice = (line for line in screen.process.communicate()[1].splitlines() if "hotkeys." in line)
    assert "“ctrl+banana” is not a combination" in focus
    assert "hotkeys.next" in taken and "taken by another program" in taken
    assert "hotkeys.allow" in twice and "taken by “Deny”" in twice
