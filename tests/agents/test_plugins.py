"""opencode, Copilot CLI and Pi, without their programs. `tests/real_agents/test_plugins.py` runs those."""

import json
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime

import pytest

from clippy.agents.common.file_outcomes import proposal_of
from clippy.agents.common.plugin_listener import REFUSED, Posted, latest_replies
from clippy.agents.common.screen import NO_BOX, UNSENT_WORDS, as_words
from clippy.agents.copilot import launcher as copilot_launcher
from clippy.agents.copilot import requests as copilot_requests
from clippy.agents.copilot.transcript import latest_turn
from clippy.agents.opencode import launcher as opencode_launcher
from clippy.agents.opencode import requests as opencode_requests
from clippy.agents.pi import launcher as pi_launcher
from clippy.agents.registry import AGENTS
from clippy.describe.proposals import approval_for, remade
from clippy.model import ClippyError
from clippy.model.actions import Reported, Written
from clippy.model.answers import Allow, Always, Choose, Deny
from clippy.model.events import SessionInfo
from clippy.model.findings import Severity
from tests.kit.patch_program import patched
from tests.kit.payloads import captured
from tests.kit.waiting import until

NAMES = ("opencode", "copilot", "pi")
RULE = "─" * 40


@pytest.mark.parametrize("name", NAMES)
def test_an_uninstall_removes_only_the_folders_that_the_install_made(paths, name):
    installer = AGENTS[name].installer(paths)
    installer.folder.mkdir(parents=True)
    installer.install().apply()
    assert installer.status().complete and installer.entries() and not installer.install().diff
    installer.uninstall().apply()
    assert list(installer.folder.iterdir()) == []


@pytest.mark.parametrize("name", NAMES)
def test_a_file_of_our_name_that_is_not_ours_is_left_alone(paths, name):
    installer = AGENTS[name].installer(paths)
    (file := installer.status().place).parent.mkdir(parents=True)
    file.write_text("{}")
    with pytest.raises(ClippyError, match="is not Clippy's"):
        installer.install()
    installer.uninstall().apply()
    assert file.read_text() == "{}"


def test_copilot_gets_the_extension_only_with_its_experimental_setting(paths):
    installer = AGENTS["copilot"].installer(paths)
    installer.install().apply()
    assert installer.entries() == ("hooks",)
    assert "permissionrequest" not in installer.status().place.read_text().lower()
    (installer.folder / "settings.json").write_text('\ufeff// mine\r\n{"experimental": true, "disableAllHooks": true}')
    assert installer.status().complete and installer.status().notes
    installer.install().apply()
    assert installer.entries() == ("hooks", "extension")
    assert [finding.level for finding in installer.switched_off()] == [Severity.BROKEN]


def test_the_doctor_names_copilots_settings_if_they_cannot_be_read(paths):
    installer = AGENTS["copilot"].installer(paths)
    installer.folder.mkdir()
    (installer.folder / "settings.json").write_text('{"experimental": true')
    assert any("settings.json cannot be read" in finding.message for finding in installer.doctor_notes(None))


def test_copilots_hook_prints_nothing_and_succeeds_without_its_script(paths):
    command = AGENTS["copilot"].installer(paths).command("preToolUse")
    done = subprocess.run(["sh", "-c", command], input=b'{"sessionId":"s1"}', capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_the_probe_the_test_card_and_a_refused_answer(home, paths, daemon):
    for name in NAMES:
        installer = AGENTS[name].installer(paths)
        installer.install().apply()
        assert installer.round_trip("probe")
    test = home.spawn([home.clippy, "hooks", "test", "--agent", "opencode"])
    home.client.answer(home.item("approval").id, Deny())
    assert "came back: deny" in test.communicate(timeout=30)[0]

    request = {"request_id": "p1", "kind": "permission", "tool": "bash", "tool_input": {"command": "ls"}}
    home.tell({"session_id": "s1", "refused": True} | request, agent="opencode", event="PermissionRequest")
    assert home.item("notice").card.title == REFUSED
    home.tell({"session_id": "s1"} | request, agent="opencode", event="PromptClosed")
    until(lambda: not home.items())

    home.ok("hooks", "test", "--agent", "pi")
    assert "only a test" in home.item("review").card.detail


def test_copilots_notification_that_arrives_after_the_answer_opens_nothing(home, daemon):
    hook, item = home.ask(captured("request", "copilot"), agent="copilot")
    home.client.answer(item.id, Allow())
    hook.communicate(timeout=30)
    late = {"session_id": "s1", "notification_type": "permission_prompt", "timestamp": 1}
    home.tell(late, agent="copilot", event="notification")
    assert home.items() == ()


def opencode_asks(folder, tool, arguments, version=1, **request):
    return opencode_requests.describe(
        Posted(str(folder), version=version, tool=tool, input=arguments, kind="permission", request=request)
    )


def test_opencode_1s_card_keeps_the_indentation_that_its_own_diff_drops(tmp_path):
    (file := tmp_path / "a.py").write_text("  one\n  two\n")
    metadata = {"filepath": str(file), "diff": "--- a\n+++ a\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n"}
    edit = {"filePath": str(file), "oldString": "two", "newString": "three"}
    card = opencode_asks(tmp_path, "edit", edit, permission="edit", metadata=metadata, always=["*"]).card
    assert patched(file.read_bytes(), card.detail) == b"  one\n  three\n"
    assert card.always == ("every edit to any file, in all sessions of this opencode until it quits",)
    assert "other open requests" in card.reason

    loose = opencode_asks(tmp_path, "edit", edit | {"oldString": "\ttwo"}, permission="edit", metadata=metadata).card
    assert "indentation" in loose.evidence[0].label


def test_an_edit_that_waits_for_access_to_its_folder_applies_to_the_file_as_it_is_by_then(tmp_path):
    (file := tmp_path / "a.py").write_text("one\n")
    edit = {"filePath": str(file), "oldString": "one", "newString": "two"}
    card, _, proposal = opencode_asks(tmp_path, "edit", edit, permission="external_directory", patterns=["/other/*"])
    file.write_text("one\nmine\n")
    assert "+two\n mine" in remade(card, proposal).detail


def test_opencode_2s_patch_shows_every_file(tmp_path):
    (tmp_path / "old").write_text("gone\n")
    (tmp_path / "kept").write_text("a\nb")
    files = [
        {"file": "old", "status": "deleted", "patch": ""},
        {"file": "kept", "patch": "--- k\n+++ k\n@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+c\n"},
    ]
    deleted, edited = opencode_asks(tmp_path, "patch", {}, 2, action="edit", metadata={"files": files}).card.evidence
    assert "-gone" in deleted.text and patched(b"a\nb", f"{edited.text}\n") == b"a\nc\n"


def test_a_request_for_a_folder_shows_the_command_that_needs_it(tmp_path):
    command = {"command": "rm notes", "workdir": "../other", "timeout": 5}
    card = opencode_asks(tmp_path, "bash", command, permission="external_directory", patterns=["/other/*"]).card
    assert card.folder == str(tmp_path.parent / "other")
    assert all(text in card.detail for text in ("/other/*", "rm notes", "timeout"))


@pytest.mark.parametrize("decision", [Always(), Allow("auto"), Deny(stop=True), Choose((("yes",),))])
def test_an_answer_that_a_request_did_not_offer_is_no_decision(tmp_path, decision):
    shell = {"permissionRequest": {"kind": "shell", "fullCommandText": "ls"}}
    assert copilot_requests.describe(Posted(kind="permission", request=shell)).reply(decision) is None
    assert opencode_asks(tmp_path, "bash", {"command": "ls"}, permission="bash").reply(decision) is None


def test_copilots_unknown_fields_and_its_sandbox_are_on_the_card():
    shell = {"kind": "shell", "fullCommandText": "ls", "requestSandboxBypass": True, "runAs": "root"}
    card = copilot_requests.describe(Posted("/app", kind="permission", request={"permissionRequest": shell})).card
    assert "runAs" in card.detail and any("sandbox" in risk for risk in card.risks)


def test_copilots_transcript_says_which_prompts_are_open(tmp_path):
    def turn_after(kind, **data):
        with (tmp_path / "events.jsonl").open("a") as file:
            file.write(json.dumps({"type": kind, "data": data, "timestamp": datetime.now(UTC).isoformat()}) + "\n")
        return latest_turn(file.name, "/app")

    turn_after("permission.requested", requestId="a")
    assert len(turn_after("permission.requested", requestId="b").prompts) == 2
    assert [posted.request_id for posted, _ in turn_after("permission.completed", requestId="a").prompts] == ["b"]
    turn = turn_after("abort")
    assert (turn.prompts, turn.ending.type) == ([], "abort")
    assert turn_after("user.message").ending is None


def test_opencodes_database_gives_replies_and_tokens_as_it_grows(home, paths):
    (file := home.root / ".local/share/opencode/opencode.db").parent.mkdir(parents=True)
    tokens = {"input": 100, "output": 7, "reasoning": 3, "cache": {"read": 20, "write": 5}}
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("CREATE TABLE session_message (session_id, type, seq, time_updated, data)")
        for seq, text in enumerate(("One", "Two"), 1):
            row = {"time": {"created": seq * 1000}, "content": [{"type": "text", "text": text}], "tokens": tokens}
            for data in (json.dumps(row), "not JSON"):
                database.execute("INSERT INTO session_message VALUES ('s1', 'assistant', ?, ?, ?)", (seq, seq, data))
            reader = AGENTS["opencode"].usage_reader(paths)
            (copy,) = reader.folders()[0].glob("*.jsonl")
            parser = reader.reading(str(copy), b"")
            read = [each for line in copy.read_bytes().splitlines() for each in parser.read(line) or ()]
            assert [each[3:7] for each in read] == [(100, 10, 20, 5)] * seq and text not in copy.read_text()
    assert latest_replies(AGENTS["opencode"].conversation(SessionInfo("s1", "opencode", ""), paths)) == ("Two", "One")


def opencode_box(text="", footer="Build · scripted test"):
    return f"  ┃  an earlier prompt\n\n  ┃\n  ┃  {text}\n  ┃\n  ┃  {footer}\n  ╹{'▀' * 60}\n"


@pytest.mark.parametrize(
    ("launcher", "screen", "why"),
    [
        (opencode_launcher, opencode_box(), ""),
        (opencode_launcher, opencode_box('Ask anything… "Fix broken tests"'), ""),
        (opencode_launcher, opencode_box("draft"), UNSENT_WORDS),
        (opencode_launcher, opencode_box(footer=""), NO_BOX),
        (opencode_launcher, opencode_box(footer="Shell"), NO_BOX),
        (opencode_launcher, f"   Commands            esc\n{opencode_box()}", NO_BOX),
        (opencode_launcher, "  ┃  Permission required\n  ┃  Allow once   Reject\n", NO_BOX),
        (copilot_launcher, f"{RULE}\n\x1b[0m❯\n{RULE}\n Interactive", ""),
        (copilot_launcher, f"{RULE}\n❯ draft\n{RULE}\n Interactive", UNSENT_WORDS),
        (copilot_launcher, f"╭{RULE}╮\n│ ❯ 1. Yes │\n╰{RULE}╯", NO_BOX),
        (pi_launcher, f"{RULE}\n\n{RULE}\n~/my-app", ""),
        (pi_launcher, f"{RULE}\ndraft\n{RULE}\n~/my-app", UNSENT_WORDS),
        (pi_launcher, f"{RULE}\n\n Really?\n → Yes\n   No\n{RULE}\n~/my-app", NO_BOX),
    ],
)
def test_a_paste_needs_an_empty_input_box(launcher, screen, why):
    assert launcher.why_not_on_screen(screen, False) == why


@pytest.mark.parametrize("text", ["/exit", "  !rm -rf .", "\u200b/new", "@secrets", "quit"])
def test_a_prompt_never_reads_as_a_command(text):
    assert as_words(text) == f"Message: {text} "


@pytest.mark.parametrize("others", [[], [Written("other", "text")]])
def test_a_card_says_when_it_cannot_show_the_bytes(tmp_path, others):
    reported = Reported("notes", "--- a\n+++ b\n@@ -1 +1 @@\n-old\n+new\n")
    assert "cannot tell exactly" in approval_for(proposal_of([reported, *others], str(tmp_path))).reason


CUT = "Cut \ud83d"
CUT_REPLIES = {
    "pi": {"type": "message", "message": {"role": "assistant", "content": [{"type": "text", "text": CUT}]}},
    "copilot": {"type": "assistant.message", "timestamp": "2026-01-01T00:00:00Z", "data": {"content": CUT}},
}


@pytest.mark.parametrize(("name", "row"), CUT_REPLIES.items())
def test_a_reply_that_javascript_cut_inside_an_emoji_is_still_read(tmp_path, paths, name, row):
    (file := tmp_path / "rows.jsonl").write_text(json.dumps(row) + "\n", "utf-8-sig")
    reader = AGENTS[name].conversation(SessionInfo("s1", name, "", transcript=str(file)), paths)
    assert latest_replies(reader) == ("Cut ?",)
