import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from clippy.agents.claude.observations import observations
from clippy.agents.claude.transcript import latest_replies
from clippy.model.events import SeenDialog, SeenFailure, SeenFinished, SeenIdle, SeenNoDialog, SeenWorking, SessionInfo
from tests.kit.claude import say, use


@pytest.fixture
def sender(tmp_path):
    (tmp_path / "sessions").mkdir()
    (tmp_path / "projects" / "app").mkdir(parents=True)
    return SessionInfo("s1", "claude", "", pid=7, transcript=str(tmp_path / "projects" / "app" / "s1.jsonl"))


@pytest.mark.parametrize(
    ("status", "seen"),
    [
        ({"status": "waiting"}, [SeenDialog]),
        ({"status": "waiting", "waitingFor": "dialog open"}, []),
        ({"status": "shell"}, [SeenNoDialog, SeenIdle]),
        ({"status": "busy"}, [SeenNoDialog, SeenWorking]),
        ({"status": "idle"}, [SeenNoDialog, SeenIdle]),
        ({"status": "something new"}, []),
        ({"status": "idle", "sessionId": "another"}, []),
        ({"status": None}, []),
    ],
)
def test_the_status_file(sender, tmp_path, status, seen):
    (tmp_path / "sessions" / "7.json").write_text(json.dumps({"sessionId": "s1", "statusUpdatedAt": 1000} | status))
    assert list(map(type, observations(sender))) == seen


def test_an_interrupt_in_the_transcript_counts_until_the_next_message(sender):
    def add(content):
        with open(sender.transcript, "a") as file:  # noqa: PTH123
            row = {"message": {"content": content}, "timestamp": datetime.now(UTC).isoformat()}
            file.write(json.dumps(row) + '\n{"type": "other"}\nnot json\n')

    add([{"type": "text", "text": "[Request interrupted by user]"}])
    assert list(map(type, observations(sender))) == [SeenIdle]
    add("go on")
    assert observations(sender) == []


def row(kind, *content, at=15, **fields):
    timestamp = datetime.fromtimestamp(at, UTC).isoformat()
    return {"type": kind, "timestamp": timestamp, **({"message": {"content": content}} if content else {}), **fields}


def call(call_id, tool, **arguments):
    return row("assistant", use(tool, **arguments) | {"id": call_id})


def result(call_id):
    return row("user", {"type": "tool_result", "tool_use_id": call_id})


def write(path, rows):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{json.dumps(each)}\n" for each in rows))


def seen_with(sender, status, *rows):
    """The turn was prompted at second 10, and its status changed at second 20."""
    fields = {"sessionId": "s1", "status": status, "promptedAt": 10_000, "statusUpdatedAt": 20_000}
    write(Path(sender.transcript).parents[2] / "sessions" / "7.json", [fields])
    write(sender.transcript, rows)
    return {type(each): each for each in observations(sender)}


@pytest.mark.parametrize(
    ("last", "kind"),
    [
        (row("assistant", say("Done.")), SeenFinished),
        (row("assistant", say("API Error"), isApiErrorMessage=True), SeenFailure),
        (row("system", content="UserPromptSubmit operation blocked by hook:\nno"), SeenFailure),
        (row("system", content="Operation stopped by hook: no"), SeenFailure),
        (row("assistant", say("From an earlier turn."), at=5), None),
        (row("assistant", say("From another process."), at=30), None),
        (call("a", "Bash", command="ls"), None),
    ],
)
def test_how_a_turn_ended(sender, last, kind):
    assert seen_with(sender, "idle", last).keys() - {SeenNoDialog, SeenIdle} == ({kind} if kind else set())


def test_an_interrupt_in_another_process_of_the_conversation_does_not_end_this_turn(sender):
    assert SeenIdle not in seen_with(sender, "waiting", row("user", say("[Request interrupted by user]")))


def test_a_request_that_arrives_just_after_its_dialog_closed_counts_as_answered(sender):
    seen = seen_with(sender, "busy")
    assert seen[SeenWorking].seconds - seen[SeenNoDialog].seconds == pytest.approx(2)


def test_a_dialog_lists_the_open_calls_that_it_can_be_about(sender):
    rows = [call("a", "Bash", command="ls"), result("a"), call("b", "Agent", prompt="Go")]
    write(Path(sender.transcript).with_suffix("") / "subagents/agent-1.jsonl", [call("c", "Bash", command="rm x")])
    dialog = seen_with(sender, "waiting", *rows)[SeenDialog]
    assert (dialog.detail, dialog.call.id) == ("rm x", "c")

    dialog = seen_with(sender, "waiting", *rows, call("d", "Bash", command="rm y"))[SeenDialog]
    assert (dialog.detail, dialog.call, "one of these" in dialog.title) == ("rm y\n\nrm x", None, True)


def test_a_dialog_about_a_write_reads_like_its_card(sender, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("old\n")
    write_notes = call("a", "Write", file_path=str(notes), content="new\n")
    dialog = seen_with(sender, "waiting", write_notes)[SeenDialog]
    assert dialog.title == "Waiting in the terminal: Write notes.txt?"
    assert dialog.detail.endswith("-old\n+new\n")

    dialog = seen_with(sender, "waiting", write_notes, call("b", "Bash", command="git reset --hard"))[SeenDialog]
    assert dialog.detail.startswith("Write notes.txt?\n") and dialog.detail.endswith("\n\ngit reset --hard")
    assert "discards git work: all uncommitted changes are lost" in dialog.risks


def test_replies_are_the_last_message_and_then_the_ends_of_turns(sender):
    prompt, aside = row("user", say("Go")), row("assistant", say("Looking."))
    turn = [prompt, aside, call("a", "Bash"), result("a"), row("assistant", say("One.")), row("assistant", say("Two."))]
    write(sender.transcript, [*turn, prompt, row("assistant", say("Last words.")), call("b", "Bash")])
    assert latest_replies(sender.transcript) == ("Last words.", "One.\nTwo.", "Two.")
