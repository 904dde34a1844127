"""opencode, Copilot CLI and Pi: what `test_every_agent.py` leaves out."""

import json
import random
import subprocess
from contextlib import closing, suppress

import psutil
import pytest

from clippy.agents.registry import AGENTS
from clippy.features.launch.launches import launches
from clippy.model.answers import Allow, Always, Choose, Deny
from clippy.model.changes import FailedCommand
from tests.kit.agents.chat_model import INPUT_TOKENS, call
from tests.kit.agents.copilot import Copilot, CopilotWithExtension
from tests.kit.agents.opencode import Opencode, Opencode2
from tests.kit.agents.pi import Pi
from tests.kit.differential.cases import Generator
from tests.kit.differential.comparison import compare, snapshot
from tests.kit.waiting import until
from tests.real_agents.test_every_agent import is_clear, press, waiting

CASES = 12
SEED = "plugins"
CONFIRM = """export default (pi) => pi.on("tool_call", async (_, { ui }) => { await ui.confirm("Really?", "Sure?") })"""


@pytest.fixture
def agent(request, home):
    with closing(request.param(home)) as agent:
        home.ok("hooks", "install", "--agent", agent.name)
        yield agent


def running(*programs):
    return pytest.mark.parametrize("agent", programs, indirect=True, ids=lambda each: each.__name__.lower())


def shown(home, kind, text):
    def find():
        return next((item for item in home.items() if item.card.kind == kind and text in item.card.detail), None)

    return until(find, 60, home.client.snapshot)


def generated_cases(agent, home, outside):
    """Claude Code's cases, as calls of this agent's tools."""
    generator = Generator(random.Random(SEED), home.project, outside)
    for index in range(CASES):
        case = [generator.edit, generator.write, generator.edit, generator.claude_command][index % 4]()
        match case.request[0]["input"]:
            case {"file_path": path, "old_string": old, "new_string": new, "replace_all": everywhere}:
                case.request = agent.edit(path, old, new, everywhere)
            case {"file_path": path, "content": content}:
                case.request = agent.create(path, content)
            case _:
                case.request = agent.shell(case.command)
                if agent.name == "opencode":
                    case.request["args"]["workdir"] = generator._spelled(generator._folder(), home.project)
        case.denied = index % 11 == 5
        yield case


def compare_cards_with_the_disk(home, agent, pane):
    (outside := home.root / "other").mkdir()
    cases, disks, cards = list(generated_cases(agent, home, outside)), [], []

    def turn(step):
        def play(_):
            disks.append(snapshot(home.project, outside))
            return step

        return play

    def approval():
        return next((item for item in home.items() if item.card.kind == "approval"), None)

    agent.model.script(*(turn(case.request) for case in cases), turn("Compared."))
    pane.submit("Change the files")
    while (item := until(lambda: len(disks) > len(cases) or approval(), 60, pane.screen)) is not True:
        cards.append((len(disks) - 1, item.card))
        home.client.answer(item.id, Deny() if cases[len(disks) - 1].denied else Allow())
    asked = {index for index, _ in cards}
    for index, card in [*cards, *((index, None) for index in range(len(cases)) if index not in asked)]:
        if card:  # a request for access to a folder names that first
            evidence = tuple(block for block in card.evidence if not block.label.startswith("needs "))
            card = type(card)(card.title, evidence, folder=card.folder)
        compare(cases[index], card, disks[index], disks[index + 1])
    assert len(asked) >= len(cases) / 2
    print(f"{len(asked)} of {len(cases)} cases had a card")
    shown(home, "review", "Compared.")


@running(Opencode, Opencode2, CopilotWithExtension)
def test_cards_match_the_disk_and_answers_do_what_they_say(home, agent, tmux):
    home.start_daemon()
    pane = agent.open(tmux)
    compare_cards_with_the_disk(home, agent, pane)

    if agent.name == "opencode":
        options = [{"label": label, "description": ""} for label in ("SQLite", "Postgres")]
        question = call("question", questions=[{"question": "Which store?", "header": "Store", "options": options}])
    else:
        schema = {"properties": {"store": {"type": "string", "enum": ["SQLite", "Postgres"]}}}
        question = call("ask_user", message="Which store?", requestedSchema=schema)
    commands = ("mkdir denied", "touch granted", "touch unasked", "env > environment")
    agent.model.script(*map(agent.shell, commands), question, 400)
    pane.submit("Go on")
    home.client.answer(waiting(home, "mkdir denied").id, Deny("Not that folder"))
    item = waiting(home, "touch granted")
    assert len(item.card.always) == 1 and "touch" in item.card.always[0]
    home.client.answer(item.id, Always(0))
    home.client.answer(waiting(home, "env >").id, Allow())
    item = waiting(home, "Which store?")
    assert [(home.project / name).exists() for name in ("denied", "granted", "unasked")] == [False, True, True]
    assert agent.model.heard("Not that folder")
    assert f"\n{AGENTS[agent.name].shell_variables[0]}=" in (home.project / "environment").read_text()
    if isinstance(agent, Opencode2):
        assert item.card.kind == "notice"
        pane.sees("Type your own answer")
        pane.press("2")
    else:
        home.client.answer(item.id, Choose((("Postgres",),)))
    shown(home, "notice", "400" if isinstance(agent, Opencode2) else "scripted failure")
    assert "Postgres" in agent.model.requests[-1]["messages"][-1]["content"]
    assert is_clear(home)
    assert f'"input_tokens": {INPUT_TOKENS * (len(agent.model.requests) - 1)}' in usage_of(home)


def usage_of(home):
    return json.dumps(json.loads(home.ok("usage", "--json")))


@running(Opencode2)
def test_opencode_2s_background_server_is_answered_and_never_typed_into(home, agent, tmux):
    home.start_daemon()
    agent.arguments = ()
    agent.model.script(agent.shell("touch first"), "Made.")
    try:
        pane = agent.open(tmux)
        pane.submit("Make it")
        home.client.answer(waiting(home, "touch first").id, Allow())
        shown(home, "review", "Made.")
        assert (home.project / "first").exists()
        until(lambda: home.session().place and "tmux" in home.session().place.label, 30, home.session)
        assert "background server" in home.run("send", home.session().id, "More").stderr
        pane.press("C-p")
        pane.sees("Commands")
        assert AGENTS["opencode"].launcher().keyboard.why_not_on_screen(pane.screen(), True), pane.screen()
    finally:
        for process in psutil.process_iter():  # the server has left its parent, so it is known by its scratch home
            with suppress(psutil.Error):
                if "serve" in process.cmdline() and process.environ().get("HOME") == str(home.root):
                    process.kill()


@running(CopilotWithExtension)
def test_copilots_plan_is_sent_back_and_then_approved(home, agent, tmux):
    home.start_daemon()
    agent.arguments, agent.ready = ("--plan",), "Plan"
    pane = agent.open(tmux)
    plans = (call("exit_plan_mode", summary=summary) for summary in ("1. Guess", "1. Measure"))
    agent.model.script(*plans, agent.shell("touch asked"))
    pane.submit("Plan it")
    home.client.answer(shown(home, "plan", "Guess").id, Deny("Measure first"))
    home.client.answer(shown(home, "plan", "Measure").id, Allow())
    shown(home, "approval", "touch asked")
    assert agent.model.heard("Measure first")


@running(Copilot)
def test_copilot_without_the_extension_calls_its_person_to_the_terminal(home, agent, tmux):
    home.start_daemon()
    agent.model.script(agent.shell("ls"), agent.shell("touch first"), "Made.", agent.shell("touch second"))
    pane = agent.open(tmux)
    pane.submit("Make it")
    assert waiting(home, "touch first").card.kind == "notice"
    pane.answer_yes()
    shown(home, "review", "Made.")
    home.ok("send", home.session().id, "Again")
    waiting(home, "touch second")
    pane.answer_dialog("Escape")
    until(lambda: is_clear(home) and home.session().state == "idle", 20, home.client.snapshot)


@running(Pi)
def test_pi_shows_a_dialog_and_a_review_and_outlives_clippy(home, agent, tmux):
    agent.write(".pi/agent/extensions/confirm.js", CONFIRM)
    daemon = home.start_daemon()
    agent.model.script(agent.shell("env > environment"), "Made.", "Again.", 400)
    pane = agent.open(tmux)
    pane.submit("Make it")
    assert "env > environment" in waiting(home, "Really?").card.detail
    daemon.kill()
    daemon.wait()
    home.start_daemon()
    waiting(home, "Really?")
    assert AGENTS["pi"].launcher().keyboard.why_not_on_screen(pane.screen(), True)
    pane.press("Enter")
    shown(home, "review", "Made.")
    assert is_clear(home) and "\nPI_CODING_AGENT=" in (home.project / "environment").read_text()

    session = home.session().id
    home.ok("send", session, "!touch ran")
    shown(home, "review", "Again.")
    assert agent.model.heard("Message: !touch ran") and not (home.project / "ran").exists()
    assert home.ok("show", session).count("Made.") == 1
    assert f'"input_tokens": {3 * INPUT_TOKENS}' in usage_of(home)
    pane.submit("Fail")
    shown(home, "notice", "scripted failure")
    pane.press("C-d")
    until(lambda: not pane.process.is_running() or pane.process.status() == "zombie")
    home.ok("hooks", "uninstall", "--agent", "pi")
    assert [file.name for file in (home.root / ".pi/agent/extensions").iterdir()] == ["confirm.js"]


@running(Pi)
def test_clippy_new_starts_pi_with_a_prompt(home, agent):
    agent.write(".pi/agent/settings.json", {"defaultProvider": "test", "defaultModel": "scripted"})
    home.start_daemon()
    agent.model.script("Started.")
    home.ok("new", "pi", str(home.project), "--prompt=--help me")
    (socket,) = (launch.socket("tmux") for launch in launches(home.paths))
    try:
        shown(home, "review", "Started.")
        assert agent.model.heard("--help me")
    finally:
        subprocess.run(["tmux", "-S", socket, "kill-server"])


@pytest.mark.parametrize("agent", [Opencode, Opencode2], indirect=True)
def test_a_denied_command_is_not_listed_as_failed(home, agent, tmux):
    home.start_daemon()
    pane = agent.open(tmux)
    agent.model.script(agent.shell("mkdir denied"), "I left it.")
    pane.submit("Make it")
    home.client.answer(waiting(home, "mkdir denied").id, Deny("Not that folder"))
    assert shown(home, "review", "I left it.").card.failed_commands == ()


@running(Opencode, Opencode2)
def test_a_review_lists_a_command_that_failed_but_none_that_was_denied(home, agent, tmux):
    file = home.root / ".config/opencode/opencode.json"
    config = json.loads(file.read_text())
    config["permission"]["bash"] = {"*": "ask", "touch forbidden": "deny"}
    file.write_text(json.dumps(config | {"experimental": {"continue_loop_on_deny": True}}))
    home.start_daemon()
    home.watch()
    pane = agent.open(tmux)
    # In version 2, a denial in the terminal always ends the turn, so no review follows it.
    in_terminal = [] if isinstance(agent, Opencode2) else ["touch in-terminal"]
    commands = ("ls missing", "touch forbidden", "touch on-card", *in_terminal)
    agent.model.script(*map(agent.shell, commands), "That is all.")
    pane.submit("Try them")
    home.client.answer(waiting(home, "ls missing").id, Allow())
    home.client.answer(waiting(home, "touch on-card").id, Deny("No"))
    for command in in_terminal:
        waiting(home, command)
        pane.sees(command)
        press(pane, agent, agent.refuse_key)
    assert shown(home, "review", "That is all.").card.failed_commands == (FailedCommand("ls missing"),)
