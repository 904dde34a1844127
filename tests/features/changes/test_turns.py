"""The changes of turns, through the hooks of a real daemon."""

import json
from datetime import datetime

import pytest

from clippy.client.daemon_process import stop_daemon
from clippy.model.changes import ChangesQuery, FailedCommand
from clippy.routes.board import ENDED
from clippy.routes.changes import CHANGES, SUMMARIES
from tests.kit.payloads import captured
from tests.kit.repository import Repository
from tests.kit.waiting import until


class Agent:
    def __init__(self, home, session_id, folder=None):
        self.home, self.id, self.folder = home, session_id, folder or home.project

    def tell(self, name, **fields):
        self.home.tell(captured(name, session_id=self.id, cwd=str(self.folder), transcript_path="", **fields))

    def begin(self, prompt="Go"):
        self.tell("UserPromptSubmit", prompt=prompt)
        self.changes()  # it waits for the baseline

    def finish(self, reply):
        self.tell("Stop", last_assistant_message=reply)
        return until(lambda: next((i for i in self.home.items() if i.card.detail == reply and i.card.changes), None))

    def changes(self, **query):
        return self.home.client.call(CHANGES, ChangesQuery(self.id, **query))

    def paths(self, **query):
        return [file.path for file in self.changes(**query).files]


@pytest.fixture
def repo(home):
    return Repository(home.project, {"app.py": "x = 1\n"})


def test_each_review_keeps_its_own_turn_across_a_restart(home, daemon, repo):
    agent = Agent(home, "one")
    agent.begin()
    repo.write({"first": "1\n"})
    agent.tell("PostToolUseFailure-Bash")
    review = agent.finish("First").card
    assert (review.changes.late, review.failed_commands) == (False, (FailedCommand("ls missing-dir"),))
    assert "1 file, +1 −0\n  Failed: ls missing-dir" in home.ok("inbox")
    repo.write({"by hand": "1\n"})
    agent.begin("<task-notification>done</task-notification>")
    repo.write({"second": "1\n2\n"})
    assert agent.finish("Second").card.failed_commands == ()
    since = home.session().since
    stop_daemon(home.client)
    (turns,) = home.paths.baselines.glob("*/turns.json")
    turns.write_text(turns.read_text(), "utf-8-sig")  # as some editors save it
    home.start_daemon()
    until(
        lambda: [item.card.changes and item.card.changes.added for item in home.items()] == [1, 2], explain=home.items
    )
    assert [agent.paths(item_id=item.id) for item in home.items()] == [["first"], ["second"]]
    assert until(lambda: home.client.call(SUMMARIES, None))["one"].files == 3
    (status,) = json.loads(home.ok("status", "--json"))["sessions"]
    assert (status["folder"], datetime.fromisoformat(status["since"]).timestamp()) == (str(home.project), int(since))


def test_a_baseline_is_private_and_goes_when_its_session_is_forgotten(home, daemon, repo):
    agent = Agent(home, "one")
    agent.begin()
    repo.write({"app.py": "x = 2\n"})
    agent.tell("SessionEnd-prompt_input_exit")
    assert json.loads(home.ok("changes", "my-app", "--all", "--json")) == [
        {"path": "app.py", "added": 1, "removed": 1, "diff": "--- app.py\n+++ app.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"}
    ]
    assert home.paths.baselines.stat().st_mode & 0o077 == 0
    home.ok("log", "--clear")
    assert home.client.call(ENDED, None) == []
    until(lambda: not list(home.paths.baselines.iterdir()))


def test_a_shared_folder_and_a_late_baseline_are_said(home, daemon, repo):
    repo.git("worktree", "add", home.root / "fix")
    first, second, apart = Agent(home, "one"), Agent(home, "two"), Agent(home, "three", home.root / "fix")
    first.begin()
    apart.begin()
    second.tell("PreToolUse-Bash")
    assert second.changes().summary.late
    repo.write({"shared.txt": "new\n"})
    names = {session.id: session.name for session in home.client.snapshot().sessions}
    shared = [each.finish(each.id).card.changes.shared_with for each in (first, second, apart)]
    assert shared == [(names["two"],), (names["one"],), ()]
    printed = home.ok("changes", "two")
    assert "may be missing" in printed
    assert "work of both" in printed


def test_outside_git_the_reported_edits_are_joined(home, daemon):
    agent, path = Agent(home, "one"), str(home.project / "app.py")
    agent.begin()
    agent.tell("PostToolUse-Write", tool_input={"file_path": path, "content": "x = 1\n"})
    agent.finish("First")
    agent.begin()
    agent.tell("PostToolUse-Edit", tool_input={"file_path": path, "old_string": "x = 1", "new_string": "x = 2"})
    assert agent.finish("Second").card.changes.from_hooks
    assert agent.changes().files[0].diff.endswith("-x = 1\n+x = 2\n")
    assert agent.changes(whole_session=True).files[0].diff == "--- /dev/null\n+++ app.py\n@@ -0,0 +1,1 @@\n+x = 2\n"


@pytest.mark.slow
def test_a_purge_deletes_the_baselines_and_the_ended_sessions(home, daemon, repo):
    agent = Agent(home, "one")
    agent.begin()
    agent.tell("SessionEnd-prompt_input_exit")
    until(home.paths.ended_sessions.exists)
    assert list(home.paths.baselines.iterdir())
    home.ok("uninstall", "--purge", "--yes")
    assert not home.paths.baselines.exists()
    assert not home.paths.ended_sessions.exists()
