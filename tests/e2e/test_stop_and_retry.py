"""`clippy stop` and Retry, with the real agents."""

import json
import time

import pytest

from clippy.core.limit_resets import TITLE
from clippy.model.answers import RETRY, Allow
from clippy.web.card_view import card_view
from tests.e2e.test_messages import at_rest
from tests.kit import claude as claude_model
from tests.kit import codex as codex_model
from tests.kit.drives import Driven
from tests.kit.home import CLIPPY
from tests.kit.waiting import until


def refuse_with(agent, error):
    """Give the scripted model's HTTP errors a JSON body, as the real services do."""

    def send_error(handler, status, _):
        body = json.dumps({"type": "error", "error": error}).encode()
        handler.send_response(status)
        handler.send_header("Content-Type", "application/json")
        handler.send_header("Content-Length", str(len(body)))
        handler.send_header("x-should-retry", "false")
        handler.end_headers()
        handler.wfile.write(body)

    agent.model.server.RequestHandlerClass.send_error = send_error


def stop(home, hang):
    assert hang.began.wait(60)
    until(lambda: home.session().can_stop, explain=home.session)
    assert home.ok("stop", "my-app") == "Stopped.\n"
    assert (home.session().state, home.session().can_stop) == ("idle", False)
    assert "no turn is running" in home.run("stop", "my-app").stderr


@pytest.mark.parametrize("command", [[CLIPPY, "run", "claude"], pytest.param(["claude"], marks=pytest.mark.slow)])
def test_claude_is_stopped_but_no_prompt_is_answered_and_no_draft_cleared(home, daemon, claude, tmux, hang, command):
    pane = tmux.open(command, claude.env, home.project)
    pane.sees("❯", 60)
    pane.submit(claude.script([claude_model.use("Bash", command="touch x")], hang))
    item = home.item("approval")
    assert "waits for your answer" in home.run("stop", "my-app").stderr
    assert (item in home.items(), home.session().can_stop) == (True, False)
    home.client.answer(item.id, Allow())
    assert hang.began.wait(60)
    pane.press("half a thought")
    pane.sees("half a thought")
    assert "Only a person" in home.run("stop", "my-app", CLAUDECODE="1").stderr
    stop(home, hang)
    pane.sees("Interrupted")
    assert "half a thought" in pane.screen()


@pytest.mark.long
@pytest.mark.parametrize("draft", ["", "half a thought"])
def test_claude_is_stopped_before_its_first_word(home, daemon, claude, tmux, hang, draft):
    pane = claude.open(tmux)
    pane.submit(claude.script(hang))
    assert hang.began.wait(60)
    pane.paste(draft)
    pane.sees(draft)
    stop(home, hang)
    pane.sees(draft or "play script-0")


@pytest.mark.parametrize(
    ("codex", "relayed"),
    [(True, False), *(pytest.param(False, each, marks=pytest.mark.slow) for each in (False, True))],
    indirect=["codex"],
)
def test_codex_is_stopped_keeps_its_draft_and_takes_the_next_prompt(home, daemon, codex, tmux, hang, relayed):
    if relayed:
        codex.program = CLIPPY
    pane = codex.open(tmux, *(["run", "codex"] if relayed else []))
    pane.submit(codex.script(hang))
    assert hang.began.wait(60)
    pane.paste("half a thought")
    pane.sees("half a thought")
    stop(home, hang)
    assert "half a thought" in pane.screen()

    pane.press("C-u")
    pane.sees("Ask Codex")
    assert "Delivered" in home.ok("send", "my-app", codex.script(codex_model.say("Going on.")))
    assert home.item("review").card.detail == "Going on."


@pytest.mark.long
def test_a_driven_session_is_stopped_and_retried(home, claude, hang):
    home.start_daemon(**claude.env)
    Driven(home, "claude", claude.script(hang))
    stop(home, hang)
    home.ok(
        "send", "my-app", claude.script(lambda body: 400 if RETRY.text not in str(body) else [claude_model.say("k")])
    )
    assert home.ok("answer", home.item("notice").id, "retry").startswith("Retried")
    home.item("review")


def test_claude_is_retried_after_a_limit(home, daemon, claude, tmux):
    refuse_with(claude, {"type": "rate_limit_error", "message": "Usage limit reached. Try again in 2 hours."})
    pane = claude.open(tmux)
    prompt = claude.script(lambda body: [claude_model.say("Recovered.")] if RETRY.text in str(body) else 429)
    pane.submit(prompt)
    home.item("notice")
    assert until(lambda: home.session().limit_resets_at) == pytest.approx(time.time() + 7200, abs=120)
    at_rest(home)
    assert home.ok("answer", home.item("notice").id, "retry").startswith("Retried")
    assert home.item("review").card.detail == "Recovered."
    assert (prompt in str(claude.requests[-1]), len(home.items())) == (True, 1)


@pytest.mark.long
@pytest.mark.parametrize("codex", [True], indirect=True)
def test_codex_is_retried_when_its_limit_has_reset(home, daemon, codex, tmux):
    pane = codex.open(tmux)
    resets_at = (int(time.time()) + 80) // 60 * 60  # Codex names only the minute
    refuse_with(codex, {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": resets_at})
    prompt = codex.script(429, codex_model.say("Recovered."))
    pane.submit(prompt)
    assert home.item("notice").card.can_retry
    assert until(lambda: home.session().limit_resets_at, explain=home.items) == resets_at
    item = until(lambda: next((each for each in home.items() if each.card.title == TITLE), None), 100)
    assert home.ok("answer", item.id, "retry").startswith("Retried")
    assert home.item("review").card.detail == "Recovered."
    assert prompt in codex.last_input()


@pytest.mark.long
def test_retry_is_a_button_on_the_desktop(home, screen, claude, tmux):
    screen.start_clippy()
    pane = claude.open(tmux)
    pane.submit(claude.script(lambda body: [claude_model.say("Recovered.")] if RETRY.text in str(body) else 400))
    assert "Retry" in str(card_view(home.item("notice"))["offers"])  # as the page gets it
    at_rest(home)
    screen.click("Retry")
    assert home.item("review").card.detail == "Recovered."
