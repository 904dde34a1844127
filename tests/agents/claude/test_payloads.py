"""Captured payloads in; events, cards and replies out."""

import json

import pytest

from clippy.agents.claude.payload import Payload, event_of
from clippy.agents.claude.requests import card_of, reply_to
from clippy.agents.payloads import lenient
from clippy.model import events as e
from clippy.model.answers import Allow, Always, Choose, Deny
from tests.kit.payloads import captured


def payload(name, **changes):
    return lenient(captured(name, **changes), Payload)


def decision(name, answer, **changes):
    return reply_to(payload(f"PermissionRequest-{name}", **changes), answer)["hookSpecificOutput"]["decision"]


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("SessionStart-startup", e.Started()),
        ("SessionStart-clear", e.Started(after_clear=True)),
        ("SessionStart-compact", e.Heard()),
        ("SessionEnd-clear", e.Ended(cleared=True)),
        ("UserPromptSubmit", e.Prompted("please do it")),
        ("Stop", e.Finished("Done.")),
        ("Stop-background-tasks", e.Paused(1)),
        ("StopFailure", e.Failed("API Error: 400 scripted failure")),
        ("Interrupt-user-stop", e.Interrupted()),
        ("SubagentStop-internal", e.SubagentEnded()),
        ("PostCompact", e.Compacted(mid_turn=False)),
        ("Notification-idle_prompt", e.WentIdle("Claude is waiting for your input")),
        ("Notification-elicitation_response", e.Heard()),
    ],
)
def test_events(name, event):
    assert event_of(name.split("-")[0], payload(name)) == event


def test_machine_prompts_and_failed_compactions_are_not_the_persons_turn():
    assert not event_of("UserPromptSubmit", payload("UserPromptSubmit-task-notification")).by_person
    assert event_of("StopFailure", payload("StopFailure", agent_id="a1")) == e.SubagentEnded()


def test_an_elicitation_is_ended_by_its_result():
    opened = event_of("Elicitation", payload("Elicitation"))
    assert (opened.detail, opened.call) == (
        "Deploy where?",
        event_of("ElicitationResult", payload("ElicitationResult")).call,
    )


def test_activity_lines():
    lines = [
        event_of("PreToolUse", payload(f"PreToolUse-{tool}")).activity for tool in ("Bash", "Edit", "mcp__stub__deploy")
    ]
    assert lines == ["Running: touch a.txt", "Editing app.py", "Calling stub: deploy"]
    assert event_of("PostToolUseFailure", payload("PostToolUseFailure-Bash")).failure == "Bash failed"


@pytest.mark.parametrize("tool", ["Bash", "Edit", "Write", "AskUserQuestion", "ExitPlanMode", "mcp__stub__deploy"])
def test_a_request_is_recognised_when_its_tool_ends(tool):
    assert payload(f"PermissionRequest-{tool}").call.fingerprint == payload(f"PostToolUse-{tool}").call.fingerprint


def test_the_project_is_the_folder_that_the_session_started_in():
    assert payload("Stop", cwd="/home/dev/my-app/src/deep").project == "/home/dev/my-app"


def test_cards_show_the_url_and_the_server_and_tool():
    assert card_of(payload("PermissionRequest-WebFetch")).detail == "http://127.0.0.1:43117/docs"
    mcp = card_of(payload("PermissionRequest-mcp__stub__deploy", tool_input={"to": "prod"}))
    assert (mcp.title, json.loads(mcp.detail)) == ("Call deploy on stub?", {"to": "prod"})


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("Bash", {"command": "ls", "dangerouslyDisableSandbox": True}),
        ("Bash", {"command": ["ls"], "dangerouslyDisableSandbox": True}),
        ("Write", {"file_path": "a", "content": "", "dangerouslyDisableSandbox": True}),
    ],
)
def test_no_argument_is_hidden(name, arguments):
    assert "dangerouslyDisableSandbox" in card_of(payload(f"PermissionRequest-{name}", tool_input=arguments)).detail


def test_always_allow_applies_exactly_what_its_label_says():
    known = captured("PermissionRequest-Bash")["permission_suggestions"]
    suggestions = [*known, {"type": "grantEverything", "destination": "session"}, known[1] | {"forever": True}]
    assert card_of(payload("PermissionRequest-Bash", permission_suggestions=suggestions)).always == (
        "access to /home/dev/my-app, for this session",
        "acceptEdits mode (file edits stop asking), for this session",
    )
    assert decision("Bash", Always(), permission_suggestions=suggestions)["updatedPermissions"] == known


def test_replies():
    assert decision("Bash", Allow()) == {"behavior": "allow"}
    assert decision("Bash", Deny("no", stop=True)) == {"behavior": "deny", "message": "no", "interrupt": True}
    assert decision("ExitPlanMode", Allow()) == {"behavior": "allow", "updatedInput": {}}
    answers = decision("AskUserQuestion", Choose(((), ("Lint", "Types, strict"))))["updatedInput"]["answers"]
    assert answers == {"Which checks?": 'Lint, "Types, strict"'}


ONE = {"question": "Which?", "options": [{"label": "A"}]}


@pytest.mark.parametrize("questions", ["Which?", [], [{"question": "Which?"}], [ONE, ONE], [ONE | {"options": ["A"]}]])
def test_a_malformed_question_is_read_only(questions):
    card = card_of(payload("PermissionRequest-AskUserQuestion", tool_input={"questions": questions}))
    assert (card.kind, card.questions, json.loads(card.detail)) == ("question", (), {"questions": questions})
