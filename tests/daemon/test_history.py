import json
import sqlite3
import time
from contextlib import closing

import pytest

from clippy.hooks.script import hook_command
from clippy.model.history import ClosedRequest
from clippy.model.snapshot import State
from clippy.store.history import DAY_SECS, History, StateChange
from tests.kit.home import decision_of, reply_of
from tests.kit.payloads import bash, captured
from tests.kit.waiting import until


def log(home, count, *flags):
    return until(lambda: len(rows := json.loads(home.ok("log", "--json", *flags))) == count and rows)


def allow(home, command="ls", **changes):
    hook, item = home.ask(bash(command, **changes))
    home.ok("answer", item.id, "allow")
    assert decision_of(hook) == {"behavior": "allow"}


def ending(at, session_id="s1"):
    return ClosedRequest(session_id, "claude", "my-app", "approval", "Run?", "ls", "allowed", "card", at=at)


def test_each_request_is_logged_with_where_it_ended(home):
    home.start_daemon(CLIPPY_APPROVAL_HOLD_SECS="0.2")
    home.watch()
    allow(home, "npm test\nsecond line")
    home.ask(bash("make"))
    home.tell(bash("make", "PostToolUse"))
    assert reply_of(home.hook(captured("PermissionRequest-Bash-subagent"))) is None
    home.ask(captured("PermissionRequest-AskUserQuestion"))
    home.ok("quit")
    rows = log(home, 4)
    assert [(row["kind"], row["via"]) for row in rows] == [
        ("question", "clippy"), ("approval", "timeout"), ("approval", "terminal"), ("approval", "command line"),
    ]  # fmt: skip
    assert rows[3].items() >= {"session_id": "s1", "title": "Run this command?", "outcome": "allowed"}.items()
    assert "Run this command? npm test… · allowed (command line)" in home.ok("log")


def test_it_is_private_and_holds_no_content_prompt_or_reply(home, daemon):
    home.tell(captured("UserPromptSubmit", prompt="WORDS"))
    home.ask(captured("PermissionRequest-Write", tool_input={"file_path": "/tmp/notes", "content": "WORDS"}))
    home.ask(captured("PermissionRequest-ExitPlanMode", tool_input={"plan": "WORDS"}))
    home.tell(captured("Stop", last_assistant_message="WORDS"))
    log(home, 2)
    home.ok("quit")
    assert home.paths.history.stat().st_mode & 0o777 == 0o600
    assert not any(b"WORDS" in file.read_bytes() for file in home.paths.data.rglob("*") if file.is_file())


def test_filters_retention_and_clearing(home):
    now = time.time()
    rows = [ending(now - 40 * DAY_SECS), ending(now - 7200), ending(now - 60, "other\x1b[2J")]
    History(home.paths.history, 99).add(rows)
    assert log(home, 2)[0]["session_id"].startswith("other")
    assert log(home, 1, "--session", "s") != log(home, 1, "--since", "1H")
    assert log(home, 2, "--since", "2020-01-31") == log(home, 2, "--since", "all")
    assert "\x1b" not in home.ok("log", "--session", "My-App")
    assert (
        home.run("log", "--since", "yesterday").returncode
        == home.run("log", "--clear", "--since", "1d").returncode
        == 2
    )
    home.ok("log", "--clear")
    assert home.ok("log", "--json") == "[]\n"
    assert b"my-app" not in home.paths.history.read_bytes()


def test_switched_off_it_makes_no_database(home):
    home.configure("history = false")
    home.start_daemon()
    allow(home)
    assert home.client.day().problem == "History is switched off."
    home.ok("quit")
    assert not home.paths.history.exists()


def test_stretches_follow_the_session(home, daemon):
    def states(count):
        return until(lambda: len(found := home.client.day().stretches.get("s1", [])) == count and found)

    home.tell(captured("UserPromptSubmit"))
    states(1)
    allow(home)
    states(3)
    home.tell(captured("Stop"))
    stretches = states(4)
    assert [each.state for each in stretches] == ["working", "waiting", "working", "done"]
    assert home.client.day().waited_secs == pytest.approx(stretches[1].ended - stretches[1].began)


def test_waiting_counts_from_midnight_and_a_crash_ends_it(home):
    history, midnight = History(home.paths.history, 3650), time.mktime((*time.localtime()[:3], 0, 0, 0, 0, 0, -1))
    history.add([StateChange("a", State.WAITING, midnight - 500), StateChange("b", State.WAITING, midnight + 60)])
    assert history.day(midnight + 100).waited_secs == 140
    history.end_open_intervals()
    assert history.day(midnight + 9000).waited_secs == 60


def test_a_locked_database_delays_no_answer_and_loses_no_row(home, daemon):
    allow(home)
    log(home, 1)
    with closing(sqlite3.connect(home.paths.history)) as other:
        other.execute("BEGIN EXCLUSIVE")
        allow(home, "while locked")
        assert "locked" in home.client.day().problem
    home.tell(captured("Stop"))
    assert log(home, 2)[0]["subject"] == "while locked"


def test_a_database_that_cannot_be_written_blocks_no_answer(home):
    home.paths.history.mkdir(parents=True)
    home.start_daemon()
    allow(home)
    assert "cannot be used" in home.run("log").stderr


def test_a_damaged_database_is_set_aside(home, daemon):
    home.paths.history.write_bytes(junk := b"not a database" * 100)
    allow(home)
    assert until(lambda: next(home.paths.data.glob("history.damaged-*"), None)).read_bytes() == junk
    log(home, 1)


def test_a_newer_database_is_left_alone(home):
    History(home.paths.history, 30).add([ending(time.time())])
    with closing(sqlite3.connect(home.paths.history)) as database:
        database.execute("PRAGMA user_version = 99")
    before = home.paths.history.read_bytes()
    assert "newer Clippy" in home.run("log", "--clear").stderr
    assert home.paths.history.read_bytes() == before


def test_live_sessions_are_listed_again_after_a_crash(home, daemon):
    home.tell(captured("Stop", session_id="alive"))
    home.tell(captured("Stop", session_id="ended"))
    home.tell(captured("SessionEnd-other", session_id="ended", reason="prompt_input_exit"))
    (home.root / "stop.json").write_text(json.dumps(captured("Stop", session_id="dead")))
    hook = hook_command(home.paths, "claude", "Stop")
    agent = home.spawn(["sh", "-c", 'sh -c "$0" < stop.json; exec sleep 600', hook])
    until(lambda: "dead" in home.client.day().stretches)  # which is written after the roster
    for process in (daemon, agent):
        process.kill()
        process.wait()
    (home.paths.roster / "junk").write_text("{")
    home.start_daemon()
    snapshot = home.client.snapshot()
    assert [(session.id, session.state) for session in snapshot.live_sessions] == [("alive", "done")]
    assert {item.session_id for item in snapshot.items} == {"alive", "dead"}  # their replies are still unread


@pytest.mark.parametrize(
    ("settings", "added"),
    [
        ("history_days = 365\nsound = chime", 0),
        ("history_days = 99999", 1),
        ("history_days = 365\nHistory-Days = 5", 1),
    ],
)
def test_a_typo_in_the_settings_deletes_nothing(home, settings, added):
    kept = History(home.paths.history, 365)
    kept.add([ending(time.time() - 100 * DAY_SECS)])
    home.configure(settings)
    daemon = home.start_daemon()
    home.ok("answer", home.ask(bash("ls"))[1].id, "deny")
    home.ok("quit")
    daemon.wait()
    assert len(kept.endings()) == 1 + added


def test_a_typo_made_while_running_stops_the_history_until_it_is_mended(home, daemon):
    allow(home, "before")
    log(home, 1)
    home.configure(typo := "version = 1\nhistroy = false\n")
    until(lambda: home.client.snapshot().settings_problems)
    allow(home, "in doubt")
    assert "histroy is not a setting. To protect your privacy, history is off" in home.run("log").stderr
    home.client.configure({"perch": False})
    assert home.paths.settings.read_text() == typo + "perch = false\n"
    home.configure("perch = false")
    until(lambda: home.client.snapshot().settings.history)
    allow(home, "after")
    assert [row["subject"] for row in log(home, 2)] == ["after", "before"]
