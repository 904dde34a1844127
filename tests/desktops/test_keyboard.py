"""Where keys go, with real input and a terminal that is native to the desktop."""

import json

import pytest

from clippy.desktop.keyboard_hint import CLICK_TO_TYPE
from tests.kit.home import decision_of
from tests.kit.payloads import bash
from tests.kit.waiting import until

DENY, FOCUS = "ctrl+alt+super+d", "ctrl+alt+super+c"


def test_a_reason_goes_to_the_card_and_the_terminal_gets_the_keyboard_back(home, desktop):
    terminal = desktop.open_terminal()
    hook, item = home.ask(bash("ls"))
    desktop.listening(item)
    desktop.xdotool("type", "before")
    desktop.write("Note", "not")
    desktop.click_in(terminal)
    desktop.wait(lambda state: CLICK_TO_TYPE in state["boxes"]["Note"]["says"] and not state["typing_in"])
    desktop.write("Note", " now")
    desktop.click("Deny")
    assert decision_of(hook) == {"behavior": "deny", "message": "not now"}
    assert desktop.wait_for_keyboard_in(terminal) == "before"

    desktop.listening(home.ask(bash("pwd"))[1])
    assert home.ok("key", "focus") == "The card has the keyboard.\n"
    desktop.wait_for_caret("Run this command?")
    desktop.xdotool("key", "Escape")
    assert desktop.wait_for_keyboard_in(terminal) == "before"

    for close in (lambda: desktop.xdotool("key", "Escape"), lambda: desktop.click_in(terminal)):
        desktop.open_menu()
        until(lambda: desktop.highlight("Usage"))
        desktop.wait(lambda state: state["menu_has_keys"])
        close()
        desktop.wait(lambda state: not state["menu"])
        assert desktop.wait_for_keyboard_in(terminal) == "before"


def test_a_held_hotkey_answers_once_and_reaches_no_terminal(home, desktop):
    terminal = desktop.open_terminal()
    (first, one), (_, two) = home.ask(bash("one")), home.ask(bash("two"))
    desktop.listening(one)
    desktop.xdotool("keydown", DENY)
    assert decision_of(first)["behavior"] == "deny"
    desktop.listening(two)
    desktop.xdotool("sleep", 1, "keyup", DENY)  # long enough for the desktop to repeat the key
    desktop.xdotool("key", FOCUS)
    desktop.wait_for_caret("Run this command?")
    desktop.xdotool("key", "Escape")
    assert (desktop.wait_for_keyboard_in(terminal), home.items()) == ("", (two,))
    until(lambda: [row["via"] for row in json.loads(home.ok("log", "--json"))] == ["hotkey"])

    home.ok("quit")
    assert "Traceback" not in desktop.process.communicate()[1]
    desktop.xdotool("key", DENY)  # which is the terminal's again
    assert desktop.wait_for_keyboard_in(terminal) != ""


@pytest.mark.slow
def test_a_card_takes_keys_over_a_full_screen_terminal(home, desktop):
    terminal = desktop.open_terminal(full_screen=True)
    hook, _ = home.ask(bash("ls"))
    desktop.write("Note", "not here")
    desktop.click("Deny")
    assert decision_of(hook) == {"behavior": "deny", "message": "not here"}
    assert desktop.wait_for_keyboard_in(terminal) == ""


@pytest.mark.long
def test_a_menu_hands_the_keyboard_on_to_the_chat_and_to_settings(home, desktop):
    terminal = desktop.open_terminal()
    home.ask(bash("ls"))
    desktop.find("Allow")
    desktop.open_menu()
    desktop.choose("Chat")
    desktop.wait_for_caret("Prompt")
    desktop.xdotool("type", "wait")
    desktop.wait(lambda state: state["boxes"]["Prompt"]["text"] == "wait")
    desktop.xdotool("key", "Escape")
    assert desktop.wait_for_keyboard_in(terminal) == ""

    desktop.find("Allow")
    desktop.open_menu()
    desktop.choose("Settings")
    desktop.wait(lambda state: state["settings"] and state["settings"]["active"])
    second = desktop.open_terminal()
    desktop.wait_for_keyboard_in(second)
    home.ok("settings")
    desktop.wait(lambda state: state["settings"]["active"])


@pytest.mark.only_on("gnome")
def test_a_card_that_cannot_have_the_keyboard_shows_no_caret_and_the_command_fails(home, desktop):
    desktop.open_terminal()
    desktop.listening(home.ask(bash("ls"))[1])
    desktop.show_overview(True)
    refused = home.run("key", "focus")
    assert (refused.returncode, desktop.state["typing_in"]) == (1, None)
    assert "did not give the card the keyboard" in refused.stderr


@pytest.mark.long
@pytest.mark.only_on("sway")
def test_the_users_own_binding_stays_and_hotkeys_outlast_a_reload(home, open_desktop):
    desktop = open_desktop('[hotkeys]\nnext = "ctrl+alt+super+u"')
    desktop.start_clippy()
    hook, item = home.ask(bash("ls"))
    desktop.listening(item)
    desktop.run("swaymsg", "reload")
    until(lambda: desktop.xdotool("key", DENY) or hook.poll() is not None)
    assert decision_of(hook)["behavior"] == "deny"
    home.ok("quit")
    assert "hotkeys.next = ctrl+alt+super+u does not work. Already taken" in desktop.process.communicate()[1]


@pytest.mark.long
def test_the_keyboard_stays_through_the_queue_and_the_reader(home, desktop):
    terminal = desktop.open_terminal()
    (first, one), (second, two), (third, three) = (home.ask(bash(command)) for command in ("one", "two", "three"))
    desktop.listening(one)
    desktop.xdotool("key", FOCUS)
    desktop.wait_for_caret("Run this command?")
    desktop.xdotool("key", "n", "n", "o", "ctrl+d")
    desktop.listening(two)
    desktop.xdotool("key", "o")
    desktop.wait(lambda state: state["reader"] and state["reader"]["active"] and not state["reader"]["ignores_presses"])
    desktop.xdotool("key", "ctrl+y")
    desktop.listening(three)
    desktop.wait_for_caret("Run this command?")
    desktop.xdotool("key", "ctrl+y")
    assert [decision_of(hook).get("message") for hook in (first, second, third)] == ["no", None, None]
    assert desktop.wait_for_keyboard_in(terminal) == ""
