"""The daemon and its worker, with a scripted ACP agent."""

import json
import sys
from pathlib import Path

import pytest

from clippy.client.drives import DriveClient
from clippy.features.drive.routes import INSTALLED_AGENTS
from clippy.model import ClippyError
from clippy.model.answers import Allow, Choose, Deny, Dismiss
from clippy.model.snapshot import Subagent, TaskProgress
from tests.agents.acp.test_cards import COMMAND, ONCE, REJECT, captured
from tests.kit.drives import Driven
from tests.kit.waiting import until

HELLO = {"result": {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}}
END, CANCELLED = ({"result": {"stopReason": reason}} for reason in ("end_turn", "cancelled"))


def update(kind, **fields):
    return {"method": "session/update", "params": {"sessionId": "1", "update": {"sessionUpdate": kind, **fields}}}


def say(text):
    return update("agent_message_chunk", content={"type": "text", "text": text})


def ask(command):
    call = {"toolCallId": command, "kind": "execute", "rawInput": {"command": command}}
    params = {"sessionId": "1", "toolCall": call, "options": [ONCE, REJECT]}
    return {"id": command, "method": "session/request_permission", "params": params}


def script(home, *turns, name="kimi", **methods):
    replies = {"initialize": [[HELLO]], "session/new": [[{"result": {"sessionId": "1"}}]], "session/prompt": turns}
    file = home.root / "script.json"
    file.write_text(json.dumps(replies | {f"session/{method}": [reply] for method, reply in methods.items()}))
    command = [sys.executable, str(Path(__file__).with_name("scripted_agent.py")), str(file)]
    home.configure(f"[acp_agents]\n{name} = {json.dumps(command)}\n")


def received(home):
    return [json.loads(line) for line in (home.root / "script.log").read_text().splitlines()]


def outcomes(home):
    return [each["result"]["outcome"].get("optionId", "cancelled") for each in received(home) if "result" in each]


def prompts(home):
    return [each["params"]["prompt"][0]["text"] for each in received(home) if each.get("method") == "session/prompt"]


def test_an_agent_whose_name_cannot_name_a_file_gets_its_first_prompt(home, daemon):
    script(home, [say("Hello."), END], name='"My agent 1.2"')
    driven = Driven(home, "my agent 1.2", "Go")
    assert driven.answer("review", Dismiss()).detail == "Hello."


def test_a_captured_session_with_a_command_a_question_and_a_plan(home, daemon):
    opened, *messages = captured("kimi", home.project)
    end = next(index for index, each in enumerate(messages) if "result" in each) + 1
    script(home, messages[:end], messages[end:], new=[opened])
    driven = Driven(home, "kimi", "Go")
    assert driven.answer("approval", Allow()).detail == COMMAND
    driven.answer("question", Choose((("B",),)))
    assert driven.answer("review", Dismiss()).detail == "All done."
    driven.client.plan(driven.id, True)
    driven.prompt("Plan it")
    assert driven.answer("plan", Allow()).detail.endswith("# Plan")
    driven.answer("review", Dismiss())
    assert outcomes(home) == ["approve_once", "q0_opt_1", "plan_approve"]
    assert not driven.now().drive.planning
    session = home.session()
    assert (session.id, session.tasks) == (opened["result"]["sessionId"], TaskProgress(0, 1, "A"))
    assert (session.context.used, session.context.window) == (110, 262_144)
    assert {row.status for row in driven.rows("tool")} == {"done"}


def test_a_note_reaches_the_agent_and_nothing_but_a_person_approves(home, daemon):
    malformed = ask("odd") | {"params": {"options": [ONCE]}}
    delegate = update("tool_call", toolCallId="t", title="Task", rawInput={"subagent_type": "explore", "prompt": "Go"})
    script(
        home,
        [malformed, ask("grep"), END],
        [say("Fine."), END],
        [ask("make"), {"wait": "session/cancel"}, CANCELLED],
        [delegate, ask("stopped"), ask("too late"), CANCELLED],
        [ask("unexplained"), END],
        [ask("quit"), END],
    )
    driven = Driven(home, "kimi", "One")
    driven.answer("approval", Deny("use rg"))
    assert driven.answer("review", Dismiss()).detail == "Fine."
    assert any("no card can show" in note for note in driven.said("note"))
    driven.prompt("Two")
    driven.answer("approval", Deny("not now", stop=True))
    driven.rest()
    driven.prompt("Three")
    home.item("approval")
    assert home.session().subagents == (Subagent("explore"),)
    driven.client.stop(driven.id)
    driven.rest()
    assert (driven.said("note")[-1], home.items(), home.session().subagents) == ("Stopped.", (), ())
    driven.prompt("Four")
    driven.answer("approval", Deny())
    assert "ended its turn at your denial" in driven.answer("review", Dismiss()).detail
    driven.prompt("Five")
    home.item("approval")
    driven.client.end(driven.id)
    assert outcomes(home)[:6] == ["cancelled", "no", "no", "cancelled", "cancelled", "no"]
    assert "yes" not in outcomes(home)
    assert prompts(home)[1:4] == [
        "I denied your request (grep). My reason: use rg",
        "Two",
        "I denied your request (make). My reason: not now\n\nThree",
    ]


def test_a_crash_is_explained_and_the_session_resumes_without_its_replay(home, daemon):
    script(home, [say("Before."), {"exit": "out of memory"}])
    driven = Driven(home, "kimi", "Go")
    assert "stopped unexpectedly (exit status 1: out of memory)" in driven.answer("notice", Dismiss()).detail
    until(lambda: not driven.now().drive.running)
    error = {"error": {"code": -32603, "message": "Internal error", "data": {"details": "overloaded"}}}
    script(home, [say("After."), END], [error], load=[say("Before."), {"result": None}])
    driven.prompt("Again")
    driven.answer("review", Dismiss())
    assert driven.said("agent") == ["Before.", "After."]
    assert driven.id != driven.now().drive.thread == "1"
    driven.prompt("Fail")
    driven.rest()
    driven.client.plan(driven.id, True)
    driven.prompt("Plan")
    driven.rest()
    assert driven.said("problem")[1] == "Internal error: overloaded"
    assert "has no plan mode" in driven.said("problem")[2]
    assert "Plan" not in prompts(home)


def test_what_cannot_start_says_why_and_only_installed_agents_are_offered(home, daemon):
    script(home, name="Goose", new=[{"error": {"code": -32000, "message": "Authentication required"}}])
    for agent, cause in (("goose", "Goose is not signed in"), ("qwen", "`qwen` is not on"), ("x", "acp_agents")):
        with pytest.raises(ClippyError, match=cause):
            Driven(home, agent)
    assert [each.name for each in DriveClient(home.paths).call(INSTALLED_AGENTS, ())] == ["claude", "goose"]
    words = home.root / "words"
    home.ok(_ARGCOMPLETE=1, COMP_LINE="clippy drive g", COMP_POINT=14, _ARGCOMPLETE_STDOUT_FILENAME=words)
    assert words.read_text().split() == ["goose"]


def test_an_agent_that_only_the_settings_name(home, daemon):
    script(home, [ask("ls"), say("Done."), END], name="Goose")
    driven = Driven(home, "goose", "Go")
    driven.answer("approval", Allow())
    home.item("review")
    assert (home.session().agent, home.session().agent_label) == ("goose", "Goose")
    daemon.terminate()
    assert "KeyError" not in "".join(daemon.communicate())
    home.start_daemon()
    assert [item.card.kind for item in home.items()] == ["review"]
