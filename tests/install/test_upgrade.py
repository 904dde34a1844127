"""A new client beside an old daemon, and the hook entries that no release may change."""

import json
import shutil
import socket
import sys
import threading
from pathlib import Path

import pytest

import clippy
from clippy.client.calls import OTHER_BUILD
from clippy.store.files import try_lock
from tests.kit.home import reply_of
from tests.kit.payloads import captured
from tests.kit.waiting import until

WARNING = f"clippy: {OTHER_BUILD}\n"
NOT_FOUND = b"HTTP/1.0 404 Not Found\r\n\r\n"


@pytest.fixture
def start_old(home):
    """Starts a Clippy that differs from this one by a line in each of its scripts."""
    package = shutil.copytree(Path(clippy.__file__).parent, home.root / "old/clippy")
    for script in package.glob("hooks/*.sh"):
        script.write_text(script.read_text() + "# old\n")

    def start(*arguments):
        old = home.spawn([sys.executable, "-P", "-m", "clippy", *arguments], {"PYTHONPATH": package.parent})
        until(home.client.is_running)
        return old

    return start


@pytest.fixture
def old_desktop(home, screen, start_old):
    home.ok("hooks", "install")
    old = start_old()
    assert old.stdout.readline().startswith("Clippy is running")
    until(lambda: screen.xdotool("search", "--onlyvisible", "--name", "Clippy buddy", check=False))
    yield old
    home.run("quit")


def has_desktop(home):
    if lock := try_lock(home.paths.desktop_lock):
        lock.close()
    return lock is None


def test_a_new_client_says_so_and_a_restart_decides_nothing(home, start_old):
    home.ok("hooks", "install", "--status-line")
    settings = home.settings_json.read_bytes()
    old = start_old("daemon")
    assert home.paths.status_line_script.read_text().endswith("# old\n")
    hook, _ = home.ask(captured("PermissionRequest-Bash"))

    status = home.run("status", "--json")
    assert (status.stderr, json.loads(status.stdout)["waiting"]) == (WARNING, 1)
    assert "another version" in home.run("doctor").stdout

    assert home.ok("restart") == "Clippy has restarted.\n"

    assert (old.wait(30), reply_of(hook), home.run("status").stderr) == (0, None, "")
    assert "# old" not in home.paths.hook_script.read_text() + home.paths.status_line_script.read_text()
    assert home.settings_json.read_bytes() == settings


def test_on_a_terminal_it_offers_the_restart(home, start_old, tmux):
    old = start_old("daemon")
    pane = tmux.open(["sh", "-c", '"$0" status; "$0" status; exec cat', home.clippy], home.env, home.root, (200, 30))
    pane.sees("Restart it now?")
    pane.press("n", "Enter")
    until(lambda: pane.screen().count("Restart it now?") == 2)
    assert old.poll() is None

    pane.press("y", "Enter")

    until(lambda: pane.screen().count("0 sessions") == 2, explain=pane.screen)
    assert (old.wait(30), home.client.is_another_build()) == (0, False)


@pytest.mark.long
def test_a_restart_brings_the_desktop_back(home, old_desktop):
    home.ok("restart")
    assert (old_desktop.wait(30), has_desktop(home), home.client.is_another_build()) == (0, True, False)


@pytest.mark.long
def test_a_start_from_the_menu_asks_on_a_card(home, screen, old_desktop):
    new = home.spawn([home.clippy])
    card = int(screen.xdotool("search", "--sync", "--onlyvisible", "--name", "Clippy card"))
    left, top, width, height = screen.box_of(card)

    def press_restart():  # a new card ignores presses for a moment
        screen.xdotool("mousemove", left + width // 3, top + height - 50, "click", 1)
        return old_desktop.poll() is not None

    until(press_restart)
    assert (new.wait(30), has_desktop(home), home.client.is_another_build()) == (0, True, False)


@pytest.mark.parametrize("reply", [NOT_FOUND, b'HTTP/1.0 200 OK\r\n\r\n{"sessions": 3}'])
def test_a_daemon_too_different_to_talk_to_gets_the_same_line(home, reply):
    def serve():
        for _ in range(3):
            with server.accept()[0] as link:
                link.sendall(NOT_FOUND if link.recv(4096).startswith(b"GET /status ") else reply)

    home.paths.make_run_folder()
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(home.paths.control_socket))
        server.listen()
        threading.Thread(target=serve, daemon=True).start()
        status = home.run("status")
    assert (status.returncode, status.stderr) == (1, WARNING)


def test_codexs_entries_are_the_ones_that_people_have_trusted(home):
    """Codex trusts a hash of each entry. Events may be added, but a change to these sends everyone back to review."""
    home.ok("hooks", "install", "--agent", "codex")
    installed = json.loads((home.root / ".codex/hooks.json").read_text())["hooks"]
    timeouts = {"PermissionRequest": 60, "PreToolUse": 60, "SessionEnd": 3, "Interrupt": 3}
    passive = "SessionStart UserPromptSubmit PostToolUse Stop SubagentStop PreCompact PostCompact"
    for event, timeout in (timeouts | dict.fromkeys(passive.split(), 5)).items():
        command = f'sh "$HOME"/\'clippy/hook.sh\' codex {event} "$PPID" 2>/dev/null || true'
        entry = {"type": "command", "command": command, "timeout": timeout}
        if event == "PermissionRequest":
            entry["statusMessage"] = "Waiting for your answer in Clippy"
        assert installed[event] == [{"hooks": [entry]}]
