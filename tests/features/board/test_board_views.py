"""The board and a review's changes, with real input on an X server and in a terminal."""

import sys

import pytest

from clippy.model.drafts import CHAT, Draft, SavedDraft
from tests.kit import clock
from tests.kit.claude import say
from tests.kit.conversations import prompt, reply
from tests.kit.home import decision_of
from tests.kit.payloads import bash, captured
from tests.kit.repository import Repository
from tests.kit.waiting import until

SUMMARY = "1 file, +1 −1"


def finish_a_turn(home):
    """A session in my-app changes one line. Returns its review, once that has its figures."""
    repository, where = Repository(home.project, {"app.py": "retries = 3\n"}), {"cwd": str(home.project)}
    transcript = home.root / "s1.jsonl"
    transcript.write_text(prompt("Retry more") + reply("It retries 30 times now."))
    where["transcript_path"] = str(transcript)
    home.tell(captured("UserPromptSubmit", **where))
    home.ok("changes", "my-app")  # it waits for the turn's baseline
    repository.write({"app.py": "retries = 30\n"})
    home.tell(captured("Stop", **where))
    return until(lambda: (item := home.item("review")).card.changes and item)


@pytest.mark.slow
def test_the_window_filters_answers_by_keys_and_shows_changes(home, screen):
    def board(check):
        return screen.wait(lambda state: state["board"] and check(state["board"]))

    screen.start_clippy()
    finish_a_turn(home)
    hook, item = home.ask(bash("npm test", session_id="s2", cwd=str(home.root / "shop")))
    screen.listening(item)
    home.ok("key", "focus")  # the board must be able to take the keyboard from a card
    screen.xdotool("mousemove", 0, 0, "key", "ctrl+alt+super+b")
    board(lambda shown: shown["active"] and shown["rows"] == ["s2", "s1"] and shown["listening"] == item.id)
    screen.wait(lambda state: not state["card"] and not state["buddies"])

    screen.xdotool("key", "ctrl+y", "ctrl+d", "type", "shop y")
    screen.wait(lambda state: state["boxes"]["Filter"]["text"] == "shop y")
    screen.xdotool("key", "Escape", "type", "shop")
    board(lambda shown: shown["rows"] == ["s2"] and shown["listening"] == item.id)
    assert hook.poll() is None
    screen.xdotool("key", "Return", "ctrl+y")
    assert decision_of(hook) == {"behavior": "allow"}

    board(lambda shown: shown["focus"] == "Filter")
    screen.xdotool("key", "ctrl+p", "type", "now the docs")
    screen.wait(lambda state: state["boxes"]["Prompt"]["text"] == "now the docs")
    board(lambda shown: shown["rows"] == ["s2"] and "Next: my-app" in shown["widgets"])
    screen.xdotool("key", "ctrl+f")
    board(lambda shown: shown["selected"] == "s1" and shown["focus"] == "Filter")
    screen.xdotool("key", "Down")
    left, top, _, _ = board(lambda shown: shown["selected"] == "s2" and shown["widgets"]["Sessions"])
    screen.move_pointer(left + 100, top + 40, "click", 1)
    left, top, _, _ = board(
        lambda shown: shown["selected"] == "s1" and shown["listening"] and shown["widgets"][SUMMARY]
    )
    screen.move_pointer(left + 10, top + 10, "click", 1)
    board(lambda shown: f"This turn: {SUMMARY}" in shown["widgets"])
    screen.xdotool("key", "ctrl+n")
    board(lambda shown: f"Whole session: {SUMMARY}" in shown["widgets"] and shown["focus"] == "Details")
    screen.xdotool("key", "ctrl+a", "c")
    screen.wait(lambda state: "> +retries = 30" in state["boxes"].get("Note", {}).get("text", ""))

    assert screen.state["boxes"]["Prompt"]["text"] == ""
    until(
        lambda: ("chat:s2", "now the docs") in [(each.key, each.draft.note) for each in home.client.drafts("desktop")]
    )

    home.ok("presenting", "on")
    until(lambda: not screen.xdotool("search", "--onlyvisible", "--name", "Clippy board", check=False))
    assert "Presenting is on" in home.run("board").stderr
    home.ok("presenting", "off")
    home.ok("board")
    board(lambda shown: shown["active"])
    screen.xdotool("key", "ctrl+w")
    screen.wait(lambda state: not state["board"])


def test_a_review_opens_its_diff_in_the_reader_and_a_comment_goes_into_the_note(home, screen):
    screen.start_clippy()
    finish_a_turn(home)
    screen.click(SUMMARY)
    screen.wait(lambda state: state["reader"] and f"This turn: {SUMMARY}" in state["reader"]["widgets"])
    screen.wait(lambda state: state["reader"]["active"] and not state["reader"]["ignores_presses"])
    screen.wait(lambda state: not state["buddies"])
    screen.xdotool("key", "v")
    screen.wait(lambda state: f"Whole session: {SUMMARY}" in state["reader"]["widgets"])
    screen.wait(lambda state: state["reader"]["focus"] == "Details")
    screen.xdotool("key", "ctrl+a", "c")
    screen.wait(lambda state: "> +retries = 30" in state["boxes"].get("Note", {}).get("text", ""))


def test_the_terminal_board_reads_answers_and_shows_changes(home, daemon, tmux):
    pane = tmux.open([sys.executable, "-P", clock.__file__, "board"], home.env, home.root, (100, 32))
    pane.sees("No agent is running")
    finish_a_turn(home)
    pane.sees("It retries 30 times now.\n")
    pane.press("C-n")
    pane.sees("+retries = 30")
    pane.press("Enter")
    pane.sees("Looks good")
    pane.press("v")
    pane.sees(f"This turn: {SUMMARY}")
    pane.press("Escape")
    pane.sees("Type to filter")

    hook, _ = home.ask(bash("npm test", session_id="s2", cwd=str(home.root / "shop")))
    pane.sees("Next: shop (Ctrl+F)")
    pane.press("C-f", "shop", "Enter")
    until(lambda: pane.press("a") or "Allow? Enter sends it" in pane.screen(), explain=pane.screen)
    pane.press("Enter")
    assert decision_of(hook) == {"behavior": "allow"}
    pane.sees("Filter: shop")

    home.tell({"hook_event_name": "SessionEnd", "session_id": "s2"})
    pane.sees("Ended today (1)")


@pytest.mark.long
def test_both_boards_send_a_prompt_to_the_real_agent(home, screen, claude, tmux):
    home.configure("review_on_finish = false")
    screen.start_clippy()
    agent = claude.open(tmux)
    agent.submit(claude.script([say("Ready.")]))
    until(lambda: any(each.takes_prompts and each.state == "done" for each in home.client.snapshot().sessions), 60)
    home.ok("key", "board")
    screen.wait(lambda state: state["board"] and state["board"]["active"] and "Prompt" in state["boxes"])
    screen.xdotool("key", "ctrl+p", "type", claude.script([say("From the window.")]))
    screen.xdotool("key", "Return")
    agent.sees("From the window.")
    screen.wait(lambda state: state["boxes"]["Prompt"]["text"] == "" and state["typing_in"] == "Filter")

    pane = tmux.open([home.clippy, "board", "--here"], home.env, home.root, (100, 32))
    pane.sees("From the window.")
    pane.press("C-p", claude.script([say("From the terminal.")]), "Enter")
    pane.sees("From the terminal.")
    until(lambda: not home.client.drafts("board") and not home.client.drafts("desktop"))


def test_a_held_enter_on_the_terminal_board_sends_no_draft(home, daemon, tmux):
    home.tell(captured("SessionStart-startup"))
    home.client.save_draft(SavedDraft("board", CHAT + "s1", Draft("half a thought")))
    pane = tmux.open([sys.executable, "-P", clock.__file__, "board"], home.env, home.root, (100, 32))
    pane.sees("my-app")
    pane.press("Enter", "Enter", "Enter")
    pane.sees("Ctrl+P opens it")
    pane.press("C-p")
    pane.sees("> half a thought")
    assert home.session().receipt == ""


def test_without_a_desktop_or_a_terminal_the_command_says_what_to_use(home, daemon):
    done = home.run("board")
    assert (done.returncode, "clippy status --json" in done.stderr) == (1, True)


def test_the_selected_session_has_a_strip_of_its_day(home, screen):
    def hover(state):
        screen.xdotool("mousemove", left + width - 4, top + 9, "mousemove_relative", 1, 0)
        return state["board"]["says"][strip]

    screen.start_clippy()
    home.tell(bash("npm test", "PreToolUse"))
    strip = f"The last 24 hours of {home.session().name}"
    home.ok("board")
    left, top, width, _ = screen.wait(lambda state: state["board"] and state["board"]["widgets"].get(strip))
    assert screen.wait(hover).startswith("Working · ")


@pytest.mark.slow
def test_both_boards_follow_a_new_turn_and_say_why_they_stop_nothing(home, screen, tmux):
    def shows(name):
        screen.wait(lambda state: state["board"] and any(name in each for each in state["board"]["widgets"]))

    screen.start_clippy()
    finish_a_turn(home)
    pane = tmux.open([home.clippy, "board", "--here"], home.env, home.root, (100, 32))
    pane.sees("It retries 30 times now.\n")
    pane.press("C-n", "C-k")
    pane.sees("+retries = 30")
    pane.sees("no turn is running")
    home.ok("board")
    screen.wait(lambda state: state["board"] and state["board"]["active"] and state["board"]["listening"])
    screen.xdotool("key", "ctrl+n", "ctrl+k")
    shows(f"This turn: {SUMMARY}")
    shows("no turn is running")

    home.tell(captured("UserPromptSubmit", cwd=str(home.project)))
    shows("This turn: No files changed")
    pane.sees("│ No files changed")
