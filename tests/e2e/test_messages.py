"""Messages to the real agents arrive as one prompt, and never approve or run anything."""

import json
import signal

import pytest

from clippy.model.answers import Deny
from tests.kit.claude import blocks, use
from tests.kit.codex import escalate
from tests.kit.home import CLIPPY
from tests.kit.payloads import captured
from tests.kit.waiting import until

AWKWARD = "one 'two' \"three\" $(touch ran) `id`;\n日本語 שלום 🎉\nlast line \\"


def last_prompt(claude):
    messages = [message for message in claude.requests[-1]["messages"] if message["role"] == "user"]
    return blocks(messages[-1])[-1]["text"]


def at_rest(home):
    """Claude Code's own status follows its Stop hook by a moment."""
    until(lambda: all('"idle"' in file.read_text() for file in (home.root / ".claude" / "sessions").glob("*.json")))


@pytest.fixture
def pane(home, daemon, claude, tmux):
    pane = claude.open(tmux)
    until(lambda: home.client.snapshot().sessions)
    return pane


def test_feedback_and_chat_become_prompts_without_the_focus_moving(home, screen, claude, tmux):
    home.configure('motion = "reduced"')  # or the buddy may hop from under the click
    screen.start_clippy()
    pane = claude.open(tmux)
    screen.show_in_xterm(pane)
    other = screen.open_other_window()
    pane.submit(claude.script())
    screen.write("Note", "Add tests too")
    screen.click("Send feedback")
    until(lambda: len(claude.requests) == 2 and screen.focus() == other)
    assert last_prompt(claude).strip() == "Add tests too"

    screen.wait(lambda state: "“Add tests too”" in state["one_step_away"] and "Looks good" in state["widgets"])
    screen.open_menu()
    screen.choose("Chat")
    screen.write("Prompt", "And docs")
    screen.click("Close")
    screen.find("Looks good")
    screen.touch("click", 1)
    screen.wait_for_caret("Prompt")
    screen.xdotool("key", "Return")  # the draft has survived
    screen.wait(lambda state: "“And docs”: Delivered by a paste into its pane." in state["widgets"])
    until(lambda: last_prompt(claude).strip() == "And docs")
    assert (home.root / "typed").read_text() == ""


@pytest.mark.long
def test_any_text_arrives_as_one_prompt_and_unchanged(home, claude, pane):
    texts = [AWKWARD, "!touch ran", "/clear", "exit", "a\x1b[201~\rb\x03", "\n".join(f"line {n}" for n in range(30))]
    for count, text in enumerate(texts, 1):
        at_rest(home)
        assert home.ok("send", "my-app", text) == "Delivered by a paste into its pane.\n"
        until(lambda: home.session().state == "done")
        assert len(claude.requests) == count
        assert text.replace("\x1b", "").replace("\r", "\n").replace("\x03", "") in last_prompt(claude)
    assert (list(home.project.iterdir()), home.session().prompt) == ([], "line 0")


def test_text_sent_at_an_open_dialog_approves_nothing(home, claude, pane):
    pane.submit(claude.script([use("Bash", command="touch x")]))
    item = home.item("approval")
    said = home.ok("send", "my-app", "1 yes please")
    assert ("a prompt is open" in said, "from another session" in said) == (True, True)
    assert (item in home.items(), (home.project / "x").exists()) == (True, False)
    home.client.answer(item.id, Deny())
    until(lambda: "1 yes please" in str(claude.requests[-1]))
    assert not (home.project / "x").exists()


@pytest.mark.parametrize(
    ("obstacle", "why"), [("draft", "unsent words"), ("copy-mode", "copy mode"), ("shell", "not on screen")]
)
@pytest.mark.slow
def test_where_a_paste_is_unsafe_it_takes_the_inbox_socket_and_says_so(home, claude, tmux, pane, obstacle, why):
    at_rest(home)
    if obstacle == "copy-mode":
        tmux.run("copy-mode", "-t", pane.target)
    else:
        pane.press("half a thought" if obstacle == "draft" else "!")
        pane.sees("half a thought" if obstacle == "draft" else "shell mode")
    said = home.ok("send", "my-app", "touch ran")
    assert (why in said, "from another session" in said) == (True, True), said
    until(lambda: claude.requests)
    assert ("half a thought" in str(claude.requests), (home.project / "ran").exists()) == (False, False)


@pytest.mark.long
def test_a_suspended_agents_shell_is_not_typed_at_and_the_text_is_kept(home, daemon, claude, tmux):
    pane = tmux.open(["bash", "--norc"], claude.env, home.project)
    pane.submit("claude")
    until(lambda: home.client.snapshot().sessions)
    pane.sees("for shortcuts")
    at_rest(home)
    pane.process.children()[0].send_signal(signal.SIGSTOP)
    pane.sees("Stopped")
    done = home.run("send", "my-app", "touch ran")
    assert not (home.project / "ran").exists()
    assert (done.returncode, "unconfirmed" in done.stderr, "not in the foreground" in done.stderr) == (1, True, True)
    assert home.item("notice").card.detail == "touch ran"


def test_with_no_safe_route_the_text_is_copied(home, screen):
    home.ok("hooks", "install")
    screen.start_clippy()
    home.tell(captured("Stop"))
    done = home.run("send", "s1", "my words")
    assert (done.returncode, "on the clipboard" in done.stderr) == (1, True)
    screen.wait(lambda state: state["clipboard"] == "my words")
    assert "nothing to send" in home.run("send", "s1", " \x1b ").stderr
    assert "Only a person" in home.run("send", "s1", "x", CLAUDECODE="1").stderr


@pytest.mark.parametrize("codex", [False, True], ids=["hooks", "server"], indirect=True)
@pytest.mark.long
def test_codex_takes_text_through_its_queue_even_at_an_open_dialog(home, daemon, codex, tmux):
    pane = codex.open(tmux)
    pane.submit(codex.script(escalate("touch x")))
    pane.sees("Would you like to run")
    assert "waits behind the running turn" in home.ok("send", "my-app", "/quit y")
    assert ("Would you like to run" in pane.screen(), (home.project / "x").exists()) == (True, False)
    pane.answer_yes()
    until(lambda: "/quit y" in codex.last_input() and home.session().state == "done", 40)
    assert home.ok("send", "my-app", "!" + AWKWARD) == "Delivered through the agent's own queue.\n"
    until(lambda: json.dumps("!" + AWKWARD) in json.dumps(codex.requests[-1]))
    assert not (home.project / "ran").exists()


@pytest.mark.long
def test_invisible_characters_hide_no_command_and_spoil_no_receipt(home, claude, pane):
    arrives_as = {
        "\u200b!touch ran": "Message: !touch ran",
        "\ufeff/clear": "Message: /clear",
        "call \u202a555\u202c cafe\u0301 a\u200bb\u200e": "call 555 café ab",
    }
    for text, prompt in arrives_as.items():
        at_rest(home)
        done = home.run("send", "my-app", text)
        assert (done.stdout, list(home.project.iterdir())) == ("Delivered by a paste into its pane.\n", [])
        until(lambda: home.session().state == "done")
        assert last_prompt(claude).strip() == prompt


@pytest.mark.long
def test_two_messages_at_once_each_arrive_with_a_receipt_of_their_own(home, claude, pane):
    at_rest(home)
    sends = [home.spawn([CLIPPY, "send", "my-app", "go on"]) for _ in range(2)]
    assert [send.communicate(timeout=40)[1] for send in sends] == ["", ""]
    until(lambda: claude.requests and str(claude.requests[-1]["messages"]).count("go on") == 2)


@pytest.mark.slow
def test_a_session_that_has_moved_to_the_background_is_not_typed_at(home, claude, pane):
    """The mark is set by hand, since the real move starts processes that outlive the pane."""
    at_rest(home)
    file = claude.config / "sessions" / f"{pane.process.pid}.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"parkedJobId": "c5155a60"}))
    done = home.run("send", " My-App ", "my words")
    assert (done.returncode, "goes on as session c5155a60" in done.stderr, claude.requests) == (1, True, [])
    assert home.item("notice").card.detail == "my words"
