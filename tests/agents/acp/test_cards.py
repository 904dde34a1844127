"""Cards and replies, from what the real agents sent."""

import json
from pathlib import Path

import msgspec
import pytest

from clippy.agents.acp.calls import CallUpdate
from clippy.agents.acp.options import SessionOptions
from clippy.agents.acp.requests import CANCELLED, NO_ARGUMENTS, PermissionRequest, asking_for
from clippy.agents.acp.rows import RowBuilder
from clippy.agents.driving import SubagentEnded, SubagentStarted, TasksChanged
from clippy.describe.proposals import remade
from clippy.model.actions import Proposal
from clippy.model.answers import Allow, Always, Choose, Deny
from clippy.model.drive import TranscriptRow
from clippy.model.snapshot import Subagent, TaskProgress

AGENTS = ("copilot", "opencode", "opencode2", "gemini", "qwen", "kimi")
COMMAND = f"touch x\ntouch y # {'z' * 60}"
ONCE = {"optionId": "yes", "name": "Yes", "kind": "allow_once"}
REJECT = {"optionId": "no", "name": "No", "kind": "reject_once"}


def captured(agent, project):
    text = (Path(__file__).parent / "captured" / f"{agent}.jsonl").read_text()
    return [json.loads(line) for line in text.replace("/home/user/project", str(project)).splitlines()]


def replay(messages, project):
    """Returns the requests, and the driver's events."""
    (project / "a.txt").write_text("one\ntwo\nthree\n")
    asked, events = [], []
    rows = RowBuilder(events.append, str(project))
    for message in messages:
        match message.get("params"):
            case {"toolCall": _} as params:
                request = msgspec.convert(params, PermissionRequest)
                call = rows.requested_call("s", request.tool_call)
                asked.append(asking_for(request, call, str(project), "It"))
            case {"update": {"toolCallId": _, "sessionUpdate": kind} as update}:
                rows.update_call("s", msgspec.convert(update, CallUpdate), is_new=kind == "tool_call")
    return asked, events


def ask(project, options=(ONCE, REJECT), **call):
    params = {"sessionId": "s", "options": list(options), "toolCall": {"toolCallId": "c", **call}}
    return replay([{"params": params}], project)[0][0]


def picked(asking, decision):
    return asking.reply(decision).result["outcome"].get("optionId")


@pytest.mark.parametrize("agent", AGENTS)
def test_a_command_is_whole_with_its_folder_and_each_button_picks_its_own_kind(agent, tmp_path):
    asking = replay(captured(agent, tmp_path), tmp_path)[0][0]
    folder = tmp_path if agent == "copilot" else tmp_path / "sub"
    assert (asking.card.detail, asking.card.folder, asking.card.risks) == (COMMAND, str(folder), ())
    options = {each.option_id: each for each in asking.request.options}
    assert [options[picked(asking, each)].kind for each in (Allow(), Deny())] == ["allow_once", "reject_once"]
    assert asking.card.always
    for index, rule in enumerate(asking.card.always):
        assert options[picked(asking, Always(index))].name in rule
    for odd in (None, Always(9), Always(-1), Allow("yolo"), Choose((("Allow",),))):
        assert asking.reply(odd).result == CANCELLED


@pytest.mark.parametrize("agent", AGENTS)
def test_edits_are_diffs_against_the_disk(agent, tmp_path):
    asked, events = replay(captured(agent, tmp_path), tmp_path)
    rows = {row.id: row for row in events if isinstance(row, TranscriptRow)}.values()
    shown = {row.text: row.evidence[0].text for row in rows if row.status == "done" and row.evidence}
    assert " one\n-two\n+2\n three" in shown["Editing a.txt"]
    assert "+hi" in shown["Writing n.txt"]
    if agent != "kimi":  # it does not ask about edits in the project
        assert [each.card.detail.strip() for each in asked[1:3]] == [shown["Editing a.txt"], shown["Writing n.txt"]]
        assert "every later edit" in asked[1].card.always[0]


@pytest.mark.parametrize("agent", AGENTS)
def test_each_has_a_plan_mode_and_a_mode_that_asks(agent, tmp_path):
    options = SessionOptions()
    options.read_session(captured(agent, tmp_path)[0]["result"])
    assert options.mode_for(planning=True).endswith("plan")
    assert options.mode_for(planning=False).endswith(("default", "#agent", "build"))


def test_a_call_without_arguments_says_so_and_keeps_its_cues(tmp_path):
    assert replay(captured("gemini", tmp_path), tmp_path)[0][3].card.risks == (NO_ARGUMENTS,)
    card = ask(tmp_path, kind="execute", title="sudo rm -rf /").card
    whole = ask(tmp_path, kind="execute", rawInput={"command": ["sudo", "rm", "-rf", "/"]}).card
    assert whole.risks
    assert (card.detail, card.risks) == (whole.detail, (NO_ARGUMENTS, *whole.risks))


def test_no_argument_and_no_file_is_left_out(tmp_path):
    assert "LD_PRELOAD" in ask(tmp_path, kind="execute", rawInput={"command": "ls", "env": "LD_PRELOAD=x"}).card.detail
    diffs = [{"type": "diff", "path": name, "newText": name} for name in ("first", "second")]
    asking = ask(tmp_path, kind="edit", content=diffs, rawInput={"moveTo": "elsewhere"})
    assert all(text in asking.card.detail for text in ("+first", "+second", "elsewhere"))
    assert asking.card.title == "Change 2 files?"
    appending = ask(tmp_path, kind="edit", rawInput={"path": "a.txt", "content": "more", "mode": "append"})
    assert "-one" not in appending.card.detail


def test_a_card_for_several_files_follows_each_and_keeps_its_options(tmp_path):
    diffs = [{"type": "diff", "path": name, "newText": name} for name in ("first", "second")]
    asking = ask(tmp_path, kind="edit", content=diffs, rawInput={"moveTo": "elsewhere"})
    sent = msgspec.json.decode(msgspec.json.encode(asking.proposal), type=Proposal)
    assert remade(asking.card, sent) is None
    (tmp_path / "second").write_text("mine\n")
    assert all(text in remade(asking.card, sent).detail for text in ("+first", "-mine", "elsewhere"))


def test_a_button_never_grants_or_refuses_more_than_it_says(tmp_path):
    options = [ONCE | {"kind": "allow_always"}, REJECT | {"kind": "reject_always"}]
    asking = ask(tmp_path, options, kind="execute", rawInput={"command": "ls -l"})
    assert "ls -l" in asking.card.questions[0].text
    assert [picked(asking, each) for each in (Allow(), Deny(), Choose((("Yes",),)))] == [None, None, "yes"]


def test_questions_and_plans(tmp_path):
    *_, question, plan = replay(captured("qwen", tmp_path), tmp_path)[0]
    assert question.reply(Choose((("B",),))).result["answers"] == {"0": "B"}
    assert (plan.card.detail, picked(plan, Allow())) == ("# Plan", "proceed_once")
    assert picked(plan, Allow(plan.card.modes[0].id)) == "proceed_always"
    *_, question, plan = replay(captured("kimi", tmp_path), tmp_path)[0]
    assert picked(question, Choose((("B",),))) == "q0_opt_1"
    assert question.reply(Choose((("Neither",),)))[1:] == (False, "Neither")
    assert (plan.card.kind, picked(plan, Deny("More"))) == ("plan", "plan_revise")
    (tmp_path / "plan.md").write_text("# From its file")
    title = f"Requesting plan approval for: {tmp_path}/plan.md"
    assert ask(tmp_path, toolCallId="exit_plan_mode__1", title=title).card.detail == "# From its file"


def test_tasks_and_subagents(tmp_path):
    assert TasksChanged(TaskProgress(0, 1, "A")) in replay(captured("opencode", tmp_path), tmp_path)[1]
    arguments = {"subagent_type": "explore", "description": "Look", "prompt": "Look around"}
    begun = {"sessionUpdate": "tool_call", "toolCallId": "c", "title": "task", "rawInput": arguments}
    ended = {"sessionUpdate": "tool_call_update", "toolCallId": "c", "status": "completed"}
    row, started, _, last = replay([{"params": {"update": each}} for each in (begun, ended)], tmp_path)[1]
    assert (started, last) == (SubagentStarted(row.id, Subagent("explore", "Look")), SubagentEnded(row.id))
