"""Several config folders of one agent, each with its own account."""

import json
import os
import subprocess
import time
from importlib.resources import files

import msgspec
import pytest

from clippy.describe.usage import by_profile
from clippy.describe.usage_rows import Heading, UsageRow, spend_parts
from clippy.features.usage.transcript_folders import remember_places
from clippy.model.settings import Settings
from clippy.model.usage import Usage
from tests.kit.payloads import captured
from tests.kit.transcripts import claude_row, codex_meta, codex_record, line, write
from tests.kit.waiting import until

AT = time.time() - 600


def claude_session(home, folder, name, tokens, percent):
    transcript = write(folder / f"projects/app/{name}.jsonl", claude_row(name, AT, (tokens, 0, 0, 0)))
    given = {"transcript_path": str(transcript), "rate_limits": {"five_hour": {"used_percentage": percent}}}
    write(home.paths.status_lines / f"{name}.json", json.dumps(given).encode())
    return transcript


def codex_session(folder, name, tokens, percent):
    limits = {"type": "token_count", "rate_limits": {"primary": {"used_percent": percent, "window_minutes": 300}}}
    rows = codex_meta(AT, name) + codex_record(name, AT, (tokens, 0, 0, 0)) + line(AT, type="event_msg", payload=limits)
    write(folder / f"sessions/2026/01/01/rollout-{name}.jsonl", rows)


def figures(usage, agent="claude"):
    return {
        spend.agent_label: (sum(each.total for each in spend.week.values()), [a.used_percent for a in spend.allowances])
        for spend in by_profile(usage)
        if spend.agent == agent
    }


@pytest.fixture
def work(home):
    """A second profile of Claude Code, which a hook has named."""
    remember_places(home.paths, "claude", [str(home.root / "work/projects")])
    return home.root / "work"


@pytest.mark.long
def test_installed_profiles_are_apart_in_the_command_and_in_a_sessions_panel(home):
    claude_session(home, home.root / ".claude", "a", 100, 10)
    transcript = claude_session(home, home.root / "work", "b", 50, 90)
    for folder in ("work", ".claude"):
        home.ok("hooks", "install", "--agent", "claude", CLAUDE_CONFIG_DIR=home.root / folder)

    found = json.loads(home.ok("usage", "--json", CLAUDE_CONFIG_DIR=None))["claude"]
    assert found["7d"]["opus"]["input_tokens"] == 150
    each = {folder: windows["5h"]["opus"]["input_tokens"] for folder, windows in found["profiles"].items()}
    assert each == {str(home.root / ".claude"): 100, str(home.root / "work"): 50}
    first, second = home.ok("usage", CLAUDE_CONFIG_DIR=None).split("Claude Code (~/work)")
    assert ("10% of the plan limit" in first, "90%" in first, "90% of the plan limit" in second) == (True, False, True)

    home.start_daemon(CLAUDE_CONFIG_DIR=None)
    home.tell(captured("UserPromptSubmit", transcript_path=str(transcript)))
    (session,) = until(lambda: home.client.snapshot().live_sessions)
    usage = until(lambda: (found := home.client.usage()).progress is None and found, 30)
    parts = list(spend_parts(session, usage, Settings()))
    headings = [part.text for part in parts if isinstance(part, Heading)]
    assert headings == ["Claude Code (~/work), this profile", "Claude Code (~/.claude), all sessions"]
    assert [part.share for part in parts if isinstance(part, UsageRow) and "plan limit" in part.caption] == [0.9, 0.1]


def test_a_folder_reached_twice_is_one_profile(home, refresh, work):
    claude_session(home, home.root / ".claude", "a", 100, 10)
    work.symlink_to(home.root / ".claude")
    claude_session(home, work, "b", 50, 10)
    assert figures(refresh()) == {"Claude Code": (150, [10])}


def test_shared_transcripts_count_once_and_each_account_keeps_its_allowance(home, refresh, work):
    claude_session(home, work, "b", 50, 90)
    (home.root / ".claude").mkdir(exist_ok=True)
    (home.root / ".claude/projects").symlink_to(work / "projects")
    claude_session(home, home.root / ".claude", "a", 100, 10)
    assert figures(refresh()) == {"Claude Code (~/work)": (150, [90]), "Claude Code (~/.claude)": (0, [10])}


def test_a_busy_profile_does_not_crowd_out_another_ones_reading(home, refresh, work):
    claude_session(home, work, "b", 50, 90)
    os.utime(home.paths.status_lines / "b.json", (AT, AT))
    for number in range(20):
        claude_session(home, home.root / ".claude", f"a{number}", 1, 10)
    unplaced = {"rate_limits": {"seven_day": {"used_percentage": 55}}}
    write(home.paths.status_lines / "unplaced.json", json.dumps(unplaced).encode())
    assert figures(refresh()) == {"Claude Code (~/.claude)": (20, [10]), "Claude Code (~/work)": (50, [90])}


def test_the_reading_of_an_unknown_profile_is_not_taken_for_the_known_ones(home, refresh):
    write(home.root / ".claude/projects/app/a.jsonl", claude_row("a", AT, (100, 0, 0, 0)))
    claude_session(home, home.root / "unknown", "b", 50, 90)
    assert figures(refresh()) == {"Claude Code": (100, [])}


def test_a_reading_with_no_transcript_goes_by_the_folder_that_the_wrapper_ran_with(home, refresh, work):
    claude_session(home, home.root / ".claude", "a", 100, 10)
    script = write(home.paths.status_line_script, (files("clippy.hooks") / "status-line.sh").read_bytes())
    given = json.dumps({"session_id": "b", "rate_limits": {"five_hour": {"used_percentage": 90}}}).encode()
    work.mkdir()
    environment = home.env | {"CLAUDE_CONFIG_DIR": str(work)}
    subprocess.run(["sh", script], input=given, env=environment, capture_output=True, check=True)
    assert figures(refresh()) == {"Claude Code (~/.claude)": (100, [10]), "Claude Code (~/work)": (0, [90])}
    work.rmdir()
    assert figures(refresh()) == {"Claude Code": (100, [10])}


def test_a_session_copied_to_another_profile_counts_once_and_outlasts_either(home, refresh, work):
    claude_session(home, work, "a", 100, 10)
    refresh()
    claude_session(home, home.root / ".claude", "a", 100, 10)
    assert refresh().spend[0].week["opus"].total == 100
    work.rename(home.root / "gone")
    assert figures(refresh()) == {"Claude Code": (100, [10])}


def test_codexs_profiles_are_apart_and_shared_rollouts_give_no_allowance(home, refresh):
    codex_session(home.root / ".codex", "a", 100, 10)
    codex_session(home.root / "work", "b", 50, 90)
    remember_places(home.paths, "codex", [str(home.root / name / "sessions") for name in ("work", "linked")])
    usage = refresh()
    assert figures(usage, "codex") == {"Codex (~/.codex)": (100, [10]), "Codex (~/work)": (50, [90])}
    assert [spend.allowances for spend in usage.spend if spend.agent == "codex"] == [()]
    assert msgspec.json.decode(msgspec.json.encode(usage), type=Usage) == usage

    (home.root / "linked").mkdir()
    (home.root / "linked/sessions").symlink_to(home.root / "work/sessions")
    expected = {"Codex (~/.codex)": (100, [10]), "Codex (~/work)": (50, []), "Codex (~/linked)": (0, [])}
    assert figures(refresh(), "codex") == expected
