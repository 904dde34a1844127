"""Memory after every window has been used. Exits 1 if it misses its target.

The desktop runs with the tests' probe, which says where to click and adds a little memory of its own.
"""

import sys
import time
from contextlib import closing

import psutil

from scripts.bench import AFTER_USE_MIB, missed, pss, report
from scripts.scratch import scratch_desktop
from tests.kit.claude import BINARY, Claude
from tests.kit.conversations import prompt, reply
from tests.kit.home import Home
from tests.kit.payloads import bash, captured
from tests.kit.repository import Repository
from tests.kit.screen import Screen
from tests.kit.settings import SettingsWindow
from tests.kit.waiting import until

SETTLE_SECS = 2  # for the desktop to release the memory of the last window


def close_window(screen: Screen, title: str) -> None:
    """Wait for the window, and close it as its title bar would."""

    def is_open(state: dict) -> bool:
        return any(title.lower() in name.lower() for name in state["windows"])

    screen.wait(is_open)
    screen.xdotool("search", "--sync", "--onlyvisible", "--name", title, "windowactivate", "--sync")
    screen.settle()
    screen.xdotool("key", "alt+F4")
    screen.wait(lambda state: not is_open(state))


def use_cards(home: Home, screen: Screen) -> None:
    for payload in (captured("PermissionRequest-ExitPlanMode"), captured("PermissionRequest-AskUserQuestion")):
        _, item = home.ask(payload)
        screen.listening(item)
        home.ok("answer", item.id, "terminal")
        screen.wait(lambda state, answered=item.id: state["item"] != answered)
    home.tell(captured("UserPromptSubmit"))
    home.ask(bash("npm test"))
    screen.click("Open in the reader")
    close_window(screen, "Run this command")
    screen.find("Allow")
    screen.use_bar("Usage")
    screen.wait(lambda state: "Allow" not in state["widgets"])
    screen.open_menu()
    screen.choose("Chat")
    screen.click("Close")
    screen.click("Allow")


def use_board(home: Home, screen: Screen) -> None:
    """Shows a session's conversation, and then the changes of its turn."""
    repository, transcript = Repository(home.project, {"app.py": "retries = 3\n"}), home.root / "board.jsonl"
    transcript.write_text(prompt("Retry more") + reply("It retries **30** times now."))
    where = {"session_id": "board", "cwd": str(home.project), "transcript_path": str(transcript)}
    home.tell(captured("SessionEnd-clear"))
    home.tell(captured("UserPromptSubmit", **where))
    home.ok("changes", "board")  # it waits for the turn's baseline
    repository.write({"app.py": "retries = 30\n"})
    home.tell(captured("Stop", **where))
    until(lambda: home.item("review").card.changes)
    home.ok("board")
    screen.wait(lambda state: state["board"] and state["board"]["active"] and state["board"]["listening"])
    screen.wait(lambda state: state["board"]["conversation_rows"])
    screen.xdotool("key", "ctrl+n")
    screen.wait(lambda state: any(name.startswith("This turn: 1 file") for name in state["board"]["widgets"]))
    close_window(screen, "Clippy board")
    home.tell(captured("SessionEnd-clear", **where))


def use_windows(home: Home, screen: Screen) -> None:
    for form in ("New agent", "New driven session"):
        screen.choose_in_tray(form)
        close_window(screen, form)
    settings = SettingsWindow(screen)
    for name in settings.wait(lambda window: window["widgets"]):
        if name.endswith(" page") and name in screen.state["settings"]["in_view"]:
            settings.turn_to(name.removesuffix(" page"))
    close_window(screen, "settings")
    home.ok("drive", "claude", "my-app")
    close_window(screen, "my-app")


def main() -> None:
    with scratch_desktop() as (home, screen):
        (home.bin / "claude").symlink_to(BINARY)
        claude = Claude(home.env, home.project)
        with closing(claude.model):
            home.ok("hooks", "install", "--agent", "claude")  # `Claude` has replaced the settings file
            daemon = home.start_daemon(**claude.env)
            screen.start_tray()
            screen.start_clippy(**claude.env)
            use_cards(home, screen)
            use_board(home, screen)
            use_windows(home, screen)
            time.sleep(SETTLE_SECS)
            processes = [psutil.Process(each.pid) for each in (screen.process, daemon)]
            report("PSS, after every window has been used", pss(processes), "MiB", AFTER_USE_MIB)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
