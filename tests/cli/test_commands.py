import json
import signal
import uuid
from datetime import datetime

import pytest

from tests.kit.home import CLIPPY, decision_of, reply_of
from tests.kit.payloads import bash, captured
from tests.kit.waiting import until


def one_line_error(done, code=1):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1), done.stderr
    return done.stderr


@pytest.mark.parametrize(
    "args", [["status"], ["status", "--json"], ["inbox"], ["inbox", "--watch"], ["answer", "x", "deny"], ["quit"]]
)
def test_with_clippy_not_running(home, args):
    assert "not running" in one_line_error(home.run(*args))


@pytest.mark.parametrize(
    "args",
    [
        ["dance"],
        ["answer", "x"],
        ["answer", "x", "yes"],
        ["answer", "x", "allow", "--message", "m"],
        ["hooks", "status", "--agent", "x"],
    ],
)
def test_usage_errors_exit_2(home, args):
    one_line_error(home.run(*args), 2)


@pytest.mark.long
def test_a_daemon_that_cannot_start_says_why(home, daemon):
    assert "already running" in one_line_error(home.run("daemon"))
    assert "CLIPPY_PORT" in one_line_error(home.run(CLIPPY_HOME=home.root / "other", CLIPPY_PORT="http"))
    assert "too long" in one_line_error(home.run("daemon", CLIPPY_HOME=home.root / ("x" * 100)))


def test_the_json_contract(home, daemon):
    home.tell(captured("UserPromptSubmit", prompt="Tidy up\nplease"))
    _, item = home.ask(bash("echo '\x1b[2J\u202e'\nls"))
    session = {
        "id": "s1",
        "agent": "claude",
        "project": "my-app",
        "state": "waiting",
        "activity": "needs your permission",
        "branch": "",
        "folder": "/home/dev/my-app",
        "since": datetime.fromtimestamp(int(home.session().since)).astimezone().isoformat(),
    }
    assert json.loads(home.ok("status", "--json")) == {
        "sessions": [session | {"name": "Jelly", "prompt": "Tidy up", "host": "", "title": "", "muted": False}],
        "waiting": 1,
        "presenting": False,
    }
    assert json.loads(home.ok("inbox", "--json")) == [
        {
            "id": item.id,
            "kind": "approval",
            "session_id": "s1",
            "agent": "claude",
            "project": "my-app",
            "title": "Run this command?",
            "detail": "echo '\x1b[2J\u202e'\nls",
            "folder": "/home/dev/my-app",
            "risks": [],
            "form": None,
        }
    ]


def test_text_output_shows_control_characters(home, daemon):
    evil = "\x1b]0;x\x07\u202e"
    home.tell(captured("UserPromptSubmit", prompt=evil, cwd=f"/{evil}", session_id=evil))
    home.tell(bash(evil, "PreToolUse", session_id="s2"))
    home.ask(bash(evil, session_id=evil))
    for printed in (home.ok("status"), home.ok("inbox")):
        assert "‹U+001B›]0;x‹U+0007›‹U+202E›" in printed
        assert not set(printed) & set("\x1b\x07\u202e")


def test_watch_prints_a_line_at_once_and_at_each_change_until_clippy_quits(home, daemon):
    watcher = home.spawn([CLIPPY, "inbox", "--watch", "--json"])
    assert json.loads(watcher.stdout.readline()) == []
    home.tell(bash("ls", "PreToolUse"))
    home.tell(captured("Stop"))
    assert [item["kind"] for item in json.loads(watcher.stdout.readline())] == ["review"]
    home.ok("quit")
    assert (watcher.wait(), daemon.wait()) == (0, 0)


def test_watch_says_so_when_the_daemon_dies(home, daemon):
    watcher = home.watch()
    daemon.kill()
    assert "stopped unexpectedly" in watcher.communicate()[1]
    assert watcher.returncode == 1


@pytest.mark.parametrize(
    ("name", "args", "expected"),
    [
        ("Bash", ["allow"], {"behavior": "allow"}),
        (
            "Bash-rule",
            ["always"],
            {"updatedPermissions": captured("PermissionRequest-Bash-rule")["permission_suggestions"]},
        ),
        (
            "Bash",
            ["deny", "--message", "non, 'merci'\n$x", "--stop"],
            {"message": "non, 'merci'\n$x", "interrupt": True},
        ),
        ("ExitPlanMode", ["allow"], {"behavior": "allow", "updatedInput": {}}),
        ("ExitPlanMode", ["deny", "--message", "Shorter"], {"behavior": "deny", "message": "Shorter"}),
    ],
)
def test_answers(home, daemon, name, args, expected):
    hook, item = home.ask(captured(f"PermissionRequest-{name}"))
    home.ok("answer", item.id, *args)
    assert decision_of(hook).items() >= expected.items()
    assert "Too late" in one_line_error(home.run("answer", item.id, "allow"))


@pytest.mark.parametrize("verb", ["terminal", "dismiss"])
def test_handing_back_is_no_decision(home, daemon, verb):
    hook, item = home.ask(bash("ls"))
    home.ok("answer", item.id, verb)
    assert reply_of(hook) is None


def test_choose(home, daemon):
    payload = captured("PermissionRequest-AskUserQuestion")
    payload["tool_input"]["questions"][0]["question"] = "Is a=b?"
    hook, item = home.ask(payload)
    assert "“Is a=b?”" in one_line_error(home.run("answer", item.id, "--choose", "Nope=Redis"))
    assert "takes choices" in one_line_error(home.run("answer", item.id, "allow"))
    home.ok("answer", item.id, "--choose", "Is a=b?=only if c=d", "checks = lint", "--choose", "Which checks?=Tests")
    assert decision_of(hook)["updatedInput"]["answers"] == {"Is a=b?": "only if c=d", "Which checks?": "Lint, Tests"}


def test_an_agents_shell_cannot_answer_but_a_users_own_exports_do_not_matter(home, daemon):
    hook, item = home.ask(bash("ls"))
    assert "CLAUDECODE" in one_line_error(home.run("answer", item.id, "allow", CLAUDECODE="1"))
    home.ok("answer", item.id, "deny", CLAUDE_CODE_USE_BEDROCK="1", CODEX_API_BASE="x")
    assert decision_of(hook)["behavior"] == "deny"


@pytest.mark.parametrize(("display", "cause"), [(None, "no display"), ("/no/such/display:0", "cannot be opened")])
def test_without_a_display_it_names_the_cause_and_opens_the_inbox(home, display, cause):
    clippy = home.spawn([CLIPPY], {"DISPLAY": display})
    assert cause in clippy.stderr.readline()
    until(lambda: "Nothing is waiting" in clippy.stdout.readline())
    assert not home.settings_json.exists()
    clippy.send_signal(signal.SIGINT)
    assert clippy.wait() == 0
    assert not home.client.is_running()


@pytest.mark.parametrize("library", ["libxcb-icccm.so.4", "libEGL.so.1"])
def test_with_a_qt_library_missing_it_names_that_library_and_opens_the_inbox(home, screen, library):
    (home.bin / library).touch()  # found first, and cannot be loaded
    clippy = home.spawn([CLIPPY], {"LD_LIBRARY_PATH": home.bin})
    assert library in clippy.stderr.readline()
    until(lambda: "Nothing is waiting" in clippy.stdout.readline())
    home.ok("quit")
    assert clippy.wait() == 0


@pytest.mark.slow
def test_the_demo_checks_every_reply_and_leaves_the_home_alone(home, screen):
    printed = home.ok("demo", "--auto", "--fast")
    assert '"behavior": "deny", "message": "Just add the redis package"' in printed
    assert printed.endswith("Every reply was right.\n")
    assert not home.paths.data.exists()
    assert not home.settings_json.exists()


def test_the_demo_fails_on_a_wrong_reply(home):
    (home.bin / "curl").write_text("#!/bin/sh\necho '{}'\n")
    (home.bin / "curl").chmod(0o755)
    done = home.run("demo", "--auto", "--fast")
    assert (done.returncode, "Wrong reply" in done.stderr) == (1, True)


def test_sessions_that_began_in_the_same_minute_have_different_short_ids(home, daemon):
    ids = ["019b7a3c-1111-7000-8000-000000000001", "019b7a3c-2222-7000-8000-000000000002", str(uuid.uuid4())]
    for session_id in ids:
        home.tell(captured("UserPromptSubmit", session_id=session_id))
    shown = {line.split()[0] for line in home.ok("status").splitlines()[:-1] if not line.startswith(" ")}
    assert shown == {ids[0][:16], ids[1][:16], ids[2][:8]}
