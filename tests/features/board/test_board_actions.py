"""What both boards do to real agents: stop, resume, retry, go to the terminal, and send a comment."""

import threading

import pytest

from clippy.model.answers import RETRY, Allow
from tests.e2e.test_messages import at_rest
from tests.kit import codex as codex_model
from tests.kit.claude import say, use
from tests.kit.drives import Driven
from tests.kit.launches import Launches
from tests.kit.repository import Repository
from tests.kit.waiting import until

pytestmark = pytest.mark.slow


@pytest.fixture
def hang():
    """A step of a script in which the model does not answer."""
    over = threading.Event()
    yield lambda _: over.wait(120) and 500
    over.set()


@pytest.fixture
def launches(home):
    launches = Launches(home)
    yield launches
    launches.close()


def on_board(screen, check):
    return screen.wait(lambda state: state["board"] and check(state["board"]))


def live(home, check=lambda _: True):
    def find():
        return next(filter(check, home.client.snapshot().live_sessions), None)

    return until(find, 60, home.client.snapshot)


@pytest.mark.long
def test_the_window_comments_stops_goes_to_the_terminal_and_resumes(home, screen, claude, tmux, hang, launches):
    Repository(home.project, {"app.py": "retries = 3\n"})
    home.configure("stay_quiet = false")
    screen.start_clippy(**claude.env | {"DISPLAY": screen.name})
    agent = claude.open(tmux)
    terminal = screen.show_in_xterm(agent)
    agent.submit(claude.script([use("Bash", command="echo 'retries = 30' > app.py")], [say("Edited.")]))
    home.client.answer(home.item("approval").id, Allow())
    review = until(lambda: (item := home.item("review")).card.changes and item)
    at_rest(home)
    home.ok("board")
    on_board(screen, lambda board: board["active"] and board["listening"] == review.id)
    screen.xdotool("key", "ctrl+n")
    on_board(screen, lambda board: "This turn: 1 file, +1 −1" in board["widgets"] and board["focus"] == "Details")
    screen.xdotool("key", "ctrl+a", "c")
    screen.wait_for_caret("Note")
    subagent = use("Agent", description="Look around", prompt=claude.script(hang), subagent_type="Explore")
    screen.xdotool("type", claude.script([subagent], hang))
    on_board(screen, lambda board: board["listening"])
    left, top, _, _ = on_board(screen, lambda board: board["widgets"].get("Send feedback"))
    screen.move_pointer(left + 20, top + 10, "click", 1)
    on_board(screen, lambda board: "1 subagent" in board["spoken"][0] and "Stop" in board["widgets"])
    assert any("> +retries = 30" in str(request["messages"]) for request in claude.requests)

    screen.xdotool("key", "ctrl+p", "ctrl+k")  # in the prompt box too
    session = live(home, lambda each: not each.can_stop)
    agent.sees("Interrupted")
    screen.xdotool("key", "ctrl+o")
    until(lambda: screen.focus() == terminal, explain=lambda: screen.state["board"])

    home.ok("board")
    on_board(screen, lambda board: board["active"])
    in_terminal = tmux.open([home.clippy, "board", "--here"], home.env, home.root, (100, 32))
    in_terminal.sees("Ctrl+O go to terminal")
    in_terminal.press("C-o")
    until(lambda: screen.focus() == terminal, explain=in_terminal.screen)

    agent.process.kill()
    home.ok("board")
    on_board(screen, lambda board: board["active"] and "Resume" in board["widgets"])
    screen.xdotool("key", "ctrl+o")
    assert live(home, lambda each: each.launch and each.id == session.id)


@pytest.mark.long
def test_the_terminal_retries_stops_shows_cost_and_resumes_codex(home, codex, tmux, hang, launches):
    home.start_daemon(**codex.env)
    agent = codex.open(tmux)
    board = tmux.open([home.clippy, "board"], home.env, home.root, (100, 32))
    agent.submit(codex.script(400, codex_model.say("Recovered.")))
    home.item("notice")
    board.sees("Enter answer")
    board.press("Enter")
    until(lambda: board.press("r") or "Retry? Enter sends it" in board.screen(), explain=board.screen)
    board.press("Enter")
    assert home.item("review").card.detail == "Recovered."
    assert RETRY.text in codex.last_input()

    board.sees("Type to filter")
    board.press("C-n", "C-n", "C-n")
    board.sees("list prices")
    board.press("C-p", codex.script(hang), "Enter")
    board.sees("Ctrl+K stop")
    board.sees("↑↓ select")
    board.press("C-k")
    session = live(home, lambda each: each.state == "idle")

    agent.process.kill()
    board.sees("Ctrl+O resume")
    board.press("C-o")
    launches.pane(live(home, lambda each: each.launch).launch).sees("Recovered.")
    assert session.agent == "codex"


@pytest.mark.long
def test_the_terminal_resumes_a_driven_session_in_its_chat(home, claude, tmux):
    home.configure("review_on_finish = false")
    home.start_daemon(**claude.env)
    driven = Driven(home, "claude", claude.script([say("Before lunch.")]))
    board = tmux.open([home.clippy, "board"], home.env, home.root, (100, 32))
    board.sees("Before lunch.")
    driven.client.end(driven.id)
    board.sees("Ctrl+O resume")
    board.press("C-o")
    until(lambda: "Clippy board" not in (shown := board.screen()) and "Before lunch." in shown, 30, board.screen)
    board.submit(claude.script([say("After lunch.")]))
    board.sees("After lunch.")
    board.press("C-d")
    board.sees("Clippy board")
    board.sees("After lunch.")
