"""Where typed text goes while a terminal has the focus. Real X input."""

import pytest

from clippy.describe.labels import DIFFERENT_REQUEST, PRESSES_IGNORED
from clippy.desktop.cards.read_guard import AT_THE_END, SHOW_THE_REST
from clippy.desktop.keyboard_hint import CLICK_TO_TYPE
from tests.kit.home import decision_of
from tests.kit.payloads import bash
from tests.kit.waiting import until


@pytest.fixture
def desktop(home, screen):
    home.ok("hooks", "install")
    screen.start_tray()
    screen.start_clippy()
    screen.terminal = screen.open_other_window()
    until((home.root / "typed").exists)
    return screen


def type_into(desktop, box, text):
    """Type into a box without clicking it."""
    before = desktop.wait(lambda state: state["typing_in"] == box and state["boxes"][box])
    assert CLICK_TO_TYPE not in before["says"]
    desktop.xdotool("type", text)
    desktop.wait(lambda state: state["boxes"][box]["text"] == before["text"] + text)


def leave(desktop, box):
    """A click in the terminal takes the keyboard, and the box says so."""
    left, top, _, _ = desktop.box_of(desktop.terminal)
    desktop.xdotool("mousemove", left + 5, top + 5, "click", 1)
    desktop.wait(lambda state: CLICK_TO_TYPE in state["boxes"][box]["says"])


def test_the_chat_opens_with_the_keyboard_and_says_when_it_has_lost_it(home, desktop):
    home.ask(bash("rm -rf build"))
    desktop.find("Allow")
    assert (desktop.focus(), desktop.state["boxes"]) == (desktop.terminal, {})
    desktop.write("Note", "hm")
    desktop.open_menu()
    desktop.choose("Chat")
    type_into(desktop, "Prompt", "wait, do not")
    leave(desktop, "Prompt")
    desktop.click("Clippy")
    desktop.wait(lambda state: desktop.focus() == state["card"]["id"])
    desktop.xdotool("key", "Escape")
    until(lambda: desktop.focus() == desktop.terminal)
    assert (home.root / "typed").read_text() == ""


@pytest.mark.long
def test_the_chat_from_the_tray_has_the_keyboard(home, desktop):
    desktop.choose_in_tray("Chat")
    desktop.click("Agree and chat")
    type_into(desktop, "Message", "one")
    desktop.click("Close")
    until(lambda: desktop.focus() == desktop.terminal)
    desktop.choose_in_tray("Chat")
    type_into(desktop, "Message", " two")
    assert (home.root / "typed").read_text() == ""


@pytest.mark.long
@pytest.mark.parametrize("form", ["New agent", "New driven session"])
def test_a_form_opens_with_the_keyboard(home, desktop, form):
    desktop.choose_in_tray(form)
    type_into(desktop, "Folder", "zz")
    leave(desktop, "Folder")
    assert (home.root / "typed").read_text() == ""


@pytest.mark.long
def test_a_drive_window_opens_with_the_keyboard(home, screen, claude):
    screen.start_clippy(**claude.env)
    screen.terminal = screen.open_other_window()
    home.ok("drive", "claude", "my-app")
    type_into(screen, "Prompt", "wait")
    leave(screen, "Prompt")
    assert (home.root / "typed").read_text() == ""


@pytest.mark.slow
def test_settings_open_with_the_keyboard_and_their_boxes_ask_for_a_click(home, desktop):
    desktop.choose_in_tray("Settings")
    widgets = desktop.wait(lambda state: state["settings"] and state["settings"]["active"] and state["settings"])[
        "widgets"
    ]
    desktop.xdotool("key", f"ctrl+{[name for name in widgets if name.endswith(' page')].index('Feedback page') + 1}")
    desktop.wait(lambda state: CLICK_TO_TYPE in state["boxes"].get("Your words", {}).get("says", ""))
    assert (home.root / "typed").read_text() == ""


def test_a_card_that_replaces_another_takes_no_late_click_and_lets_no_typing_reach_the_terminal(home, desktop):
    (_, first), (hook, second) = home.ask(bash("git status")), home.ask(bash("git push\n" * 40))
    desktop.write("Note", "wait")
    with desktop.stopped_clock():
        home.ok("answer", first.id, "deny")
        desktop.wait(
            lambda state: state["item"] == second.id and {PRESSES_IGNORED, DIFFERENT_REQUEST} & state["widgets"].keys()
        )
        desktop.xdotool("key", "n", "o", "Return")
    desktop.find(DIFFERENT_REQUEST)
    desktop.point_at(SHOW_THE_REST)
    desktop.click_quickly(12, gap_ms=60)
    desktop.settle()
    desktop.wait(lambda state: {AT_THE_END, "Allow"} & state["widgets"].keys())
    still_open, kept = home.items()
    assert (still_open.id, kept.card.detail, (home.root / "typed").read_text()) == (second.id, "wait", "")
    desktop.click("Allow")
    assert decision_of(hook) == {"behavior": "allow"}
    until(lambda: desktop.focus() == desktop.terminal)
