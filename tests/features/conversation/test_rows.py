import json

import pytest

from clippy.agents.conversation import COMPACTED, INTERRUPTED
from clippy.agents.jsonl_records import JsonlRecords
from clippy.agents.registry import AGENTS
from clippy.features.conversation import rows as reading
from clippy.features.conversation.rows import Follower, all_rows, older_page
from clippy.model import ClippyError
from clippy.model.events import SessionInfo
from tests.kit.conversations import append, call, line, prompt, reply, result, turns
from tests.kit.payloads import FOLDER


@pytest.fixture
def file(tmp_path):
    return tmp_path / "transcript.jsonl"


def reader(file, agent="claude"):
    return AGENTS[agent].conversation(SessionInfo("s1", agent, "", transcript=str(file)), None)


def latest(file, last_read=""):
    return Follower(reader(file)).latest(last_read, is_live=True)


def paged(file, agent="claude"):
    page = Follower(reader(file, agent)).latest("", is_live=True)
    rows = list(page.rows)
    while page.older:
        page = older_page(reader(file, agent), page.older)
        rows[:0] = page.rows
    return rows


def streamed(file, agent="claude"):
    return [row for batch in all_rows(reader(file, agent), is_live=True) for row in batch]


def said(file, agent="claude"):
    rows = paged(file, agent)
    assert rows == streamed(file, agent)
    return [(row.role, row.text) for row in rows]


def test_a_captured_claude_code_transcript():
    assert said(FOLDER / "claude/transcript.jsonl") == [
        ("person", "please do it"),
        ("agent", "I will create the file."),
        ("tool", "Running: touch notes.txt"),
        ("tool", "Starting a subagent: Make a file"),
        ("agent", "Created notes.txt; a subagent is doing the rest."),
        ("note", 'Agent "Make a file" finished'),
        ("agent", "Done."),
        ("note", COMPACTED),
        ("person", "/compact"),
        ("person", "please do it"),
        ("tool", "Running: touch late.txt && sleep 3"),
        ("agent", "Done."),
    ]


def test_a_captured_codex_rollout():
    file = FOLDER / "codex/rollout.jsonl"
    assert [role for role, _ in said(file, "codex")] == ["person", "tool", "agent", "person", "agent"]
    command = paged(file, "codex")[1]
    assert [block.text for block in command.evidence] == ["echo '1 test failed'; exit 3", "1 test failed"]
    assert command.status == "failed"


def test_a_codex_command_shows_while_it_runs(file):
    lines = (FOLDER / "codex/rollout.jsonl").read_text().splitlines(keepends=True)
    begun = next(at for at, each in enumerate(lines) if json.loads(each)["payload"].get("name") == "exec") + 1
    file.write_text("".join(lines[:begun]))
    follower = Follower(reader(file, "codex"))
    running = follower.latest("", is_live=True).rows[-1]
    assert (running.text, running.status) == ("Running: echo '1 test failed'; exit 3", "running")
    append(file, "".join(lines[begun:]))
    assert [row.text for row in follower.more() if row.id == running.id] == [""]


def test_only_what_the_user_wrote_is_shown_as_theirs(file):
    reminder = "<system-reminder>be good</system-reminder>"
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and this"}}
    file.write_text(
        line("user", [{"type": "text", "text": reminder}, {"type": "text", "text": "hello"}, {"type": "image"}])
        + line("user", "a skill's text", isMeta=True)
        + line("user", "a subagent's task", isSidechain=True)
        + line("user", "hi", origin={"kind": "peer"})
        + prompt(reminder)
        + call("c", command="sleep 9")
        + json.dumps(queued)
        + "\n"
        + line("user", [{"type": "text", "text": "[Request interrupted by user]"}])
    )
    assert said(file) == [
        ("person", "hello\n[image]"),
        ("note", "Message from peer: hi"),
        ("person", reminder),
        ("tool", "Running: sleep 9"),
        ("person", "and this"),
        ("note", INTERRUPTED),
    ]
    assert paged(file)[3].status == "unfinished"


def test_no_page_parts_a_call_from_its_result(file, monkeypatch):
    monkeypatch.setattr(reading, "PAGE_ROWS", 6)
    file.write_text(turns(400))
    assert len(said(file)) == 1600
    assert {row.status for row in paged(file)} == {"done"}


def test_a_bom_crlf_and_damage_lose_no_other_row(file):
    text = prompt("one") + "\n{broken\n[1]\n" + line("user", 7) + reply("two \ud83d") + reply("three").rstrip()
    file.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert [text for role, text in said(file) if role != "note"] == ["one", "two ?", "three"]
    assert said(file).count(("note", reading.DAMAGED)) == 2


def test_it_follows_whole_lines_and_completes_a_call_that_was_open(file):
    file.write_text(prompt("go") + call("c", command="make") + result("c", "no", failed=True)[:30])
    follower = Follower(reader(file))
    running = follower.latest("", is_live=True).rows[-1]
    assert (running.status, follower.more()) == ("running", [])
    append(file, result("c", "no", failed=True)[30:] + call("d", command="ls"))
    assert [(row.id == running.id, row.status) for row in follower.more()] == [(True, "failed"), (False, "running")]
    assert [row.status for row in follower.more(is_live=False)] == ["unfinished"]


@pytest.mark.parametrize("count", [0, 300], ids=["truncated", "replaced"])
def test_a_rewritten_file_is_noticed(file, count):
    file.write_text(turns(100))
    follower = Follower(reader(file))
    page = follower.latest("", is_live=True)
    append(file, reply("more"))
    assert not follower.must_start_again()
    file.write_text(prompt("other") + turns(count))
    assert follower.must_start_again()
    with pytest.raises(ClippyError, match="rewritten"):
        older_page(reader(file), page.older)


def test_an_enormous_line_is_passed_in_steps(file):
    with file.open("wb") as opened:
        opened.write(prompt("before").encode())
        opened.seek(60 << 20)
        opened.write(b"\n" + reply("after").encode())
    assert [row.text for row in paged(file)] == ["before", reading.TOO_LONG, "after"]
    assert [row.text for row in streamed(file)] == ["before", reading.TOO_LONG, "after"]
    assert int(latest(file).older.partition(":")[0]) > 40 << 20


def test_a_long_line_within_the_limit_is_read_whole(file):
    file.write_text(turns(80) + reply("long " * 200_000) + turns(80))
    assert ("agent", "long " * 200_000) in said(file)


def test_the_latest_page_reaches_back_to_the_mark(file):
    file.write_text(turns(400) + prompt("last") + reply("on and on") * 150)
    rows = paged(file)
    assert (latest(file).mark, latest(file).rows[0].text) == (rows[-151].id, "last")
    near, far = latest(file, rows[-500].id), latest(file, rows[3].id)
    assert (near.mark, rows[-500] in near.rows) == (rows[-500].id, True)
    assert (far.mark, rows[3] in far.rows) == (rows[3].id, False)
    assert latest(file, f"{file.stat().st_size}-gone-0").mark == rows[-151].id


def test_a_missing_file_or_a_folder_has_no_rows(file):
    assert (said(file), said(file.parent), JsonlRecords("").files()) == ([], [], [])


def test_a_prompt_from_clippy_is_shown_without_what_claude_code_wraps_it_in(file):
    words = "app.py:3\n> x = 1\n\nWhy?"
    peer = f"Another Claude session sent a message:\n{words}\n\nThis came from another Claude session — not typed"
    file.write_text(
        prompt(f'\n\n<pasted_content id="b359">\n{words}\n</pasted_content id="b359">\n')
        + line("user", peer, origin={"kind": "peer"}, isMeta=True)
    )
    assert said(file) == [
        ("person", words),
        ("note", "Message from another session, or from Clippy: app.py:3 > x = 1 Why?"),
    ]


def test_a_run_of_empty_lines_is_read_as_one_record(tmp_path):
    (file := tmp_path / "s1.jsonl").write_bytes(b"{}\n" + b"\n" * 1000 + b"[]\n")
    source = JsonlRecords(str(file))
    assert [record[:2] for record in source.backwards(source.end())] == [(1003, 1006), (3, 1003), (0, 3)]
