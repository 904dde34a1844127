"""The daemon's part in the two rules: no wait goes unseen, and no text is lost or sent twice."""

import json
import shlex
import stat

import pytest

from clippy.daemon.sessions.channels import is_receipt
from clippy.hooks.script import hook_command
from clippy.model import ClippyError
from clippy.model.answers import Allow, Deny, Feedback
from clippy.model.drafts import CHAT, ITEM, Draft, SavedDraft
from tests.kit.home import decision_of, reply_of
from tests.kit.payloads import bash, captured
from tests.kit.waiting import until

STUCK_CARD = """
import threading, clippy.agents.claude.listener as listener, clippy.daemon.hooks.server as hooks
listener.card_of, hooks.CARD_SECS = lambda *_: threading.Event().wait(4), 2.5
"""
LOSSY_ROUTE = """
import clippy.daemon.sessions.message_sender as module
import clippy.daemon.sessions.channels as channels
channels.send, module.RECEIPT_SECS, module.BUSY_RECEIPT_SECS = lambda *_: channels.Sent("somehow"), 0, 0
"""


def details(home):
    return [item.card.detail for item in home.items()]


def test_events_behind_a_slow_card_still_count_after_their_hooks_gave_up(home):
    home.start_daemon(patch=STUCK_CARD, CLIPPY_DEBUG="1")
    request = home.hook(bash("make"))
    until(lambda: "Hook PermissionRequest" in home.paths.log.read_text())
    home.tell(captured("Stop", last_assistant_message="All done."))
    assert reply_of(request) is None
    assert home.item("review").card.detail == "All done."


def test_a_card_that_cannot_be_made_leaves_a_notice_with_the_command(home):
    home.start_daemon(patch="import clippy.agents.claude.listener as listener; listener.card_of = None")
    assert reply_of(home.hook(bash("make deploy"))) is None
    assert "make deploy" in home.item("notice").card.detail
    assert home.session().state == "waiting"
    home.tell(bash("make deploy", "PostToolUse"))
    assert home.items() == ()


def test_the_notice_for_a_plugins_failed_card_names_its_project_and_ends_with_its_prompt(home):
    home.start_daemon(patch="import clippy.agents.opencode.listener as listener; listener.describe = None")
    home.tell(captured("request", "opencode"), agent="opencode")
    assert home.item("notice").card.detail.startswith('shell {\n  "command": "touch first')
    assert home.session().project == "my-app"
    home.tell(captured("closed", "opencode"), agent="opencode")
    assert home.items() == ()


def test_a_notification_of_a_prompt_that_cannot_be_handled_still_leaves_a_notice(home):
    home.start_daemon(patch="import clippy.agents.gemini.listener as listener; listener.notice_of = None")
    home.tell(captured("notification-shell", "gemini"), agent="gemini")
    assert "touch m_none" in home.item("notice").card.detail
    assert home.session().state == "waiting"


def test_an_allow_for_an_agent_that_has_just_died_is_too_late(home, daemon):
    (payload := home.root / "request.json").write_text(json.dumps(bash("make")))
    hook = shlex.quote(hook_command(home.paths, "claude", "PermissionRequest"))
    agent = home.spawn(["python3", "-c", f"import os; os.system({f'exec sh -c {hook} < {payload}'!r})"])
    request = home.item("approval")
    agent.kill()  # its hook lives on, with the connection open
    agent.wait()
    with pytest.raises(ClippyError, match="Too late: it was ended with its session"):
        home.client.answer(request.id, Allow())
    assert "died in the middle of a turn" in home.item("notice").card.title
    assert json.loads(home.ok("status", "--json"))["sessions"] == []
    assert until(lambda: home.phone.endings("s1"))[0].outcome == "ended with its session"


def test_a_repeated_answer_gets_the_first_ones_result(home, daemon):
    hook, item = home.ask(bash("make"))
    assert [home.client.answer(item.id, Allow(), request_id="tap 1") for _ in range(2)] == ["allowed"] * 2
    assert decision_of(hook) == {"behavior": "allow"}
    with pytest.raises(ClippyError, match="another request"):
        home.client.answer(item.id, Deny(), request_id="tap 1")
    with pytest.raises(ClippyError, match="Too late"):
        home.client.answer(item.id, Allow())


def test_a_repeated_send_is_tried_once(home, daemon):
    home.tell(captured("UserPromptSubmit"))
    for _ in range(2):
        with pytest.raises(ClippyError, match="Not sent"):
            home.client.send("s1", "hello", afar=True, request_id="send 1")
    assert details(home) == ["hello"]
    assert home.session().receipt.startswith("“hello”: Not sent")


def test_feedback_with_no_route_is_not_called_answered_and_its_review_stays(home, daemon):
    home.tell(captured("Stop", last_assistant_message="All done."))
    with pytest.raises(ClippyError, match="Not sent"):
        home.client.answer(home.item("review").id, Feedback("Add tests"))
    assert details(home) == ["All done."]


def test_a_note_that_cannot_follow_its_allow_is_kept(home, daemon):
    hook, item = home.ask(bash("make"))
    assert home.ok("answer", item.id, "allow", "--note", "then lint") == "Allowed.\n"
    assert decision_of(hook) == {"behavior": "allow"}
    until(lambda: home.session().receipt == "“then lint”: It will be sent when this turn ends.")
    home.tell(captured("Stop"))
    assert home.item("notice").card.detail == "then lint"


def test_a_clean_quit_does_not_forget_an_open_prompt(home, daemon):
    home.ask(bash("make"))
    home.ok("quit")
    daemon.wait()
    home.start_daemon()
    assert "cannot tell" in home.item("notice").card.detail


def test_the_receipt_for_text_that_was_sent_again_goes_to_the_second_send(home):
    home.start_daemon(patch=LOSSY_ROUTE)
    home.tell(captured("Stop"))
    with pytest.raises(ClippyError, match="unconfirmed"):
        home.client.send("s1", "deploy")
    home.tell(captured("UserPromptSubmit", prompt="look"))
    assert "unconfirmed" in home.client.send("s1", "deploy")
    home.tell(captured("UserPromptSubmit", prompt="deploy"))
    until(lambda: home.session().receipt == "“deploy”: Delivered somehow.")


@pytest.mark.parametrize(
    ("prompt", "fits"),
    [
        ("ok", True),
        (" o\u200bk \n", True),
        ("Message: ok", True),
        ('<cross-session-message from="x">\nok\n</cross-session-message>', True),
        ("look at the file", False),
        ("ok, now deploy", False),
        ("first\nok", False),
    ],
)
def test_only_exactly_the_same_text_is_a_receipt(prompt, fits):
    assert is_receipt(prompt, "ok") is fits


def type_two_drafts(home):
    _, item = home.ask(bash("make"))
    home.client.save_draft(SavedDraft("desktop", ITEM + item.id, Draft("a note")))
    home.client.save_draft(chat := SavedDraft("desktop", CHAT + "s1", Draft("a prompt")))
    return chat


def test_drafts_outlast_a_crash_of_the_daemon(home, daemon):
    chat = type_two_drafts(home)
    until(lambda: home.paths.drafts.exists() and "a prompt" in home.paths.drafts.read_text())
    assert stat.S_IMODE(home.paths.drafts.stat().st_mode) == 0o600
    daemon.kill()
    daemon.wait()
    home.start_daemon()
    assert "a note" in details(home) and home.client.drafts("desktop") == [chat]


def test_with_history_off_drafts_are_only_in_memory(home, daemon):
    type_two_drafts(home)
    until(home.paths.drafts.exists)
    home.client.configure({"history": False})
    until(lambda: not home.paths.drafts.exists())
    assert len(home.client.drafts("desktop")) == 2


def test_a_damaged_file_of_drafts_is_kept_and_named(home):
    home.paths.data.mkdir()
    home.paths.drafts.write_text('{"version": 1, "unsent": {"texts": [{"text": "half')
    home.start_daemon()
    (kept,) = home.paths.data.glob("drafts.damaged-*")
    assert kept.name in home.item("notice").card.detail and "half" in kept.read_text()
