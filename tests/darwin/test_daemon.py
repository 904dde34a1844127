"""The daemon and the command line under Darwin's rules for sockets, file watching, folders and the PATH."""

import asyncio
import os
import shutil
import signal
import socket
import sys
from contextlib import ExitStack, suppress

import pytest

from clippy.client import control_socket
from clippy.daemon.hooks.connection_limit import accept_connections
from clippy.model.answers import Allow
from clippy.store import login_shell
from clippy.store.files import try_lock
from tests.kit.darwin import FINDER_PATH
from tests.kit.home import decision_of
from tests.kit.installers import CHECKOUT
from tests.kit.payloads import bash
from tests.kit.waiting import until


def python(home, code, **env):
    output, errors = home.spawn([sys.executable, "-c", code], env).communicate(timeout=60)
    assert not errors
    return output.splitlines()


def program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_the_daemon_serves_logs_no_error_follows_its_files_and_ends_with_its_folder(home, daemon):
    daemon.send_signal(signal.SIGSTOP)  # so that each peer has gone before its connection is accepted
    for path in (home.paths.control_socket, home.paths.hook_socket):
        with socket.socket(socket.AF_UNIX) as probe:
            probe.connect(str(path))
    daemon.send_signal(signal.SIGCONT)
    hook, item = home.ask(bash("ls"))
    home.client.answer(item.id, Allow())
    assert decision_of(hook) == {"behavior": "allow"}
    assert " ERROR " not in home.paths.log.read_text()

    home.configure("perch = false")
    until(lambda: not home.client.snapshot().settings.perch)
    shutil.rmtree(home.paths.run)
    assert daemon.wait(30) == 0


def test_the_file_watch_passes_its_tests_on_fsevents(home):
    tests = CHECKOUT / "tests/daemon/test_file_watch.py"
    options = ["--noconftest", "-p", "no:cacheprovider", "-k", "followed or any_stands"]
    run = home.spawn([sys.executable, "-m", "pytest", *options, tests], {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1})
    output, _ = run.communicate(timeout=120)
    assert " 3 passed" in output, output


def test_a_shells_xdg_variables_move_no_folder(home):
    code = "from clippy.store.paths import Paths; print(*Paths.find(), sep='\\n')"
    moved = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), home.root / "xdg")
    support, logs = f"{home.root}/Library/Application Support/clippy", f"{home.root}/Library/Logs/clippy"
    assert python(home, code, CLIPPY_HOME=None, **moved) == [support, support, logs]


def test_after_a_finder_start_the_daemon_finds_an_agent_that_only_the_shells_profile_names(home):
    program(home.root / ".nvm/bin/codex", "true")
    (home.root / ".bash_profile").write_text("printf 'Welcome!'; case $- in *i*) PATH=~/.nvm/bin:$PATH ;; esac")
    code = """
from clippy.client.calls import Client
from clippy.client.daemon_process import start_daemon
from clippy.store.paths import Paths
start_daemon(Client(Paths.find()))
"""
    python(home, code, PATH=FINDER_PATH, TERM=None, SHELL="/bin/bash")
    assert [agent.found for agent in home.client.launch_choices().agents if agent.name == "codex"] == [True]


@pytest.mark.parametrize("shell", ["exec sleep 600", "exit 1", None])
def test_a_shell_that_hangs_fails_or_is_missing_still_leaves_homebrews_folders(tmp_path, monkeypatch, shell):
    monkeypatch.setattr(login_shell, "TIMEOUT_SECS", 0.05)
    monkeypatch.setattr(login_shell.sys, "platform", "darwin")
    monkeypatch.delenv("TERM", raising=False)
    monkeypatch.setenv("PATH", FINDER_PATH)
    monkeypatch.setenv("SHELL", str(program(tmp_path / "shell", shell) if shell else tmp_path / "gone"))
    login_shell.adopt_login_path()
    assert os.environ["PATH"] == f"{FINDER_PATH}:/opt/homebrew/bin:/usr/local/bin"


def test_a_start_from_a_terminal_keeps_its_path(monkeypatch):
    monkeypatch.setattr(login_shell.sys, "platform", "darwin")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PATH", "/chosen")
    login_shell.adopt_login_path()
    assert os.environ["PATH"] == "/chosen"


def test_the_environment_of_apples_shell_is_hidden_and_the_next_guests_is_read(home):
    code = """
import os
from clippy.terminals.backend import TerminalProcess
from clippy.terminals.processes import lineage
agent, shell, host, *_ = lineage(os.getpid())
print(shell.environment, TerminalProcess(host, [shell, agent]).variable("WEZTERM_PANE"))
"""
    copy = shutil.copy(os.path.realpath(sys.executable), home.bin / "python")  # the real one may be in /usr/bin
    path = os.pathsep.join([home.env["PYTHONPATH"], *filter(None, sys.path)])
    variables = {"WEZTERM_PANE": 7, "PYTHONPATH": path, "PYTHONHOME": sys.base_prefix}
    shell = home.spawn(["/bin/sh", "-c", '"$@"; true', "sh", copy, "-c", code], variables)
    assert shell.communicate(timeout=60) == ("{} 7\n", "")


@pytest.mark.parametrize("has_lock", [True, False])
def test_a_refused_client_tries_again_only_while_a_daemon_has_the_lock(home, monkeypatch, has_lock):
    home.paths.make_run_folder()
    with socket.socket(socket.AF_UNIX) as listener, ExitStack() as held:
        listener.bind(str(home.paths.control_socket))  # until it listens, it refuses as a full queue does on a Mac
        if has_lock:
            held.enter_context(try_lock(home.paths.daemon_lock))
        monkeypatch.setattr(control_socket, "BUSY_SECS", 3600)
        monkeypatch.setattr(control_socket.time, "sleep", lambda _: listener.listen())
        assert home.client.is_running() is has_lock


def test_one_turn_of_the_loop_empties_the_queue_of_hooks(home):
    path = str(home.root / "hook.sock")

    async def story(listener):
        accepting = asyncio.create_task(accept_connections(listener, asyncio.Protocol, holds=100))
        await asyncio.sleep(0)
        with pytest.raises(BlockingIOError):
            listener.accept()
        accepting.cancel()
        with suppress(asyncio.CancelledError):
            await accepting

    with socket.create_server(path, family=socket.AF_UNIX, backlog=128) as listener, ExitStack() as hooks:
        for _ in range(100):
            hooks.enter_context(socket.socket(socket.AF_UNIX)).connect(path)
        asyncio.run(story(listener))
