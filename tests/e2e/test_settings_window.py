"""The settings window, with real X input."""

import json

import pytest
from Xlib import XK, X

from clippy.desktop.sounds import wav_of
from tests.kit.home import decision_of
from tests.kit.payloads import bash
from tests.kit.settings import SettingsWindow
from tests.kit.waiting import until


@pytest.fixture
def window(home, screen):
    home.ok("hooks", "install")
    screen.start_clippy()
    return SettingsWindow(screen)


def test_it_opens_from_the_tray_and_the_keyboard_alone_works_it(home, screen):
    home.ok("hooks", "install")
    screen.start_tray()
    screen.start_clippy()
    screen.xdotool("mousemove", 20, 20, "click", 3)
    screen.choose("Settings")
    screen.wait(lambda state: state["settings"] and state["settings"]["active"])
    screen.xdotool("key", "ctrl+2", "Tab", "Tab", "Tab", "space")
    screen.wait(lambda state: state["settings"]["page"] == "Sounds")
    screen.xdotool("key", "shift+Tab", "shift+Tab", "shift+Tab", "space")
    until(lambda: not home.client.snapshot().settings.notifications)
    screen.xdotool("key", "Escape")
    screen.wait(lambda state: not state["settings"])
    assert home.client.is_running()


def test_with_no_desktop_the_command_names_the_file(home, daemon):
    done = home.run("settings")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert str(home.paths.settings) in done.stderr


@pytest.mark.slow
def test_the_agents_page_says_who_is_out_and_hooks_come_and_go(home, screen, window):
    home.tell(bash("npm test", "PreToolUse", cwd="/code/<b>site"))
    home.client.show(home.session().id, "keep")
    window.read("Speaking for <b>site")

    window.click("Remove hooks from Claude Code")
    window.click("Install hooks in Claude Code")
    assert not home.settings_json.exists()
    window.click("Install hooks")
    window.read("✓ Hooks installed")
    assert "PermissionRequest" in json.loads(home.settings_json.read_text())["hooks"]


def test_characters_and_sounds_apply_at_once_and_keep_comments(home, screen, window):
    heard = home.root / "heard"
    (home.bin / "afplay").write_text(f'#!/bin/sh\ncat "$1" > {heard}\n')
    (home.bin / "afplay").chmod(0o755)
    home.configure('version = 1\nsize = "s"  # small screen\n')
    home.tell(bash("ls", "PreToolUse"))
    home.client.show("s1", "keep")
    window.turn_to("Buddies")
    for name in ("Next pose of Cat", "Cat", "Size: XS", "One for all"):
        window.click(name)
    window.wait(lambda shown: shown["says"]["Next pose of Cat"] != "idle")
    screen.buddy(character="cat", size="xs")
    window.turn_to("Sounds")
    window.click("Boing")
    until(lambda: heard.exists() and heard.read_bytes() == wav_of("boing"))
    until(
        lambda: window.file == {"version": 1, "size": "xs", "character": "cat", "one_for_all": True, "sound": "boing"}
    )
    assert 'size = "xs"  # small screen' in home.paths.settings.read_text()


@pytest.mark.long
def test_general_takes_numbers_names_bad_ones_and_follows_the_file(home, screen, window):
    def enter(text):
        window.click("Nudge interval, in seconds")
        screen.xdotool("key", "ctrl+a", "type", text)
        screen.xdotool("key", "Return")

    window.turn_to("General")
    window.click("Start at login")
    until((home.root / ".config/autostart/clippy-buddy.desktop").exists)
    enter("45")
    until(lambda: window.file.get("nudge_secs") == 45)
    enter("soon")
    window.read("nudge_secs = 'soon'")

    home.configure(text := "theme = dark")
    window.read("cannot be read")
    window.click("Theme: Light")
    window.read("Nothing was changed")
    assert home.paths.settings.read_text() == text
    home.configure('theme = "dark"')
    window.wait(lambda shown: "Theme: Dark" in shown["checked"] and "Theme: Light" not in shown["checked"])


@pytest.mark.long
def test_a_hotkey_is_recorded_without_firing_and_a_taken_one_is_reported(home, screen, window):
    def record(name, *keys):
        window.click(box := f"Hotkey: {name}")
        window.wait(lambda shown: shown["says"][box] == "Press the keys…")
        screen.xdotool(*keys)

    window.turn_to("General")
    screen.xdotool("getactivewindow", "windowmove", 0, 0)  # from under the card
    hook, item = home.ask(bash("ls"))
    screen.buddy(speaking=True)
    assert not screen.state["card"]  # it would cover the window in use in every corner, so it waits to be asked for
    home.ok("key", "next")
    screen.find("Allow")
    record("Allow", "key", "y")
    window.read("would fire as you type")
    screen.xdotool("key", "ctrl+alt+super+d")  # Deny's, which must not fire
    window.read("Already taken by “Deny”")
    record("Deny", "key", "BackSpace")
    until(lambda: window.file["hotkeys"].get("deny") == "")
    with screen.connect() as display:
        display.screen().root.grab_key(display.keysym_to_keycode(XK.XK_F6), 0, False, X.GrabModeAsync, X.GrabModeAsync)
        display.sync()
        home.client.configure({"hotkeys": {"next": "f6"}})
        window.read("taken by another program")
    record("Next request", "key", "Escape")  # which leaves the window open
    record("Allow", "keydown", "ctrl+alt+y", "sleep", 1, "keyup", "ctrl+alt+y")  # long enough to repeat
    window.wait(lambda shown: shown["says"]["Hotkey: Allow"] == "Ctrl + Alt + Y")
    assert [each.id for each in home.items()] == [item.id]
    screen.xdotool("key", "ctrl+alt+y")
    assert decision_of(hook)["behavior"] == "allow"
