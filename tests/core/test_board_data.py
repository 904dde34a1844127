"""Time in a state, turns, subagents, and the sessions that ended today."""

import pytest

from clippy.core.ended import forget_endings
from clippy.describe.comments import quotation, with_comment
from clippy.model import ClippyError, events
from clippy.model.answers import RETRY, Allow, Deny, HandBack
from clippy.model.cards import Approval, DetailBlock
from clippy.model.changes import FailedCommand
from clippy.model.events import Subagent, ToolUse
from tests.kit.timeline import Timeline

CALL = ToolUse("call", "1")


def test_since_follows_the_shown_state_even_across_a_hand_back_and_a_restart():
    line = Timeline()
    line.tell(events.Prompted("Go"))
    line.wait(5)
    line.tell(events.ToolStarted(CALL, "Running"))
    assert line.session.since == 1000
    item = line.ask()
    line.wait(5)
    line.answer(item, Allow())
    assert line.session.since == 1010
    line.wait(5)
    item = line.ask()
    line.wait(5)
    line.answer(item, HandBack())
    line.restart()
    assert (line.session.state, line.session.since) == ("waiting", 1015)


def test_a_review_lists_its_own_failed_commands_and_which_passed_later():
    line = Timeline()
    line.tell(events.Prompted("Go"), events.ToolEnded(CALL, "failed", "old"), events.Finished("First"))
    line.tell(events.Prompted("Go"), events.ToolEnded(CALL, "failed", "pytest"), events.Prompted("Also this"))
    line.tell(events.ToolEnded(CALL, "failed", "mypy"), events.ToolEnded(CALL, "", "pytest"), events.Finished("Second"))
    assert line.snapshot.items[-1].card.failed_commands == (FailedCommand("pytest", True), FailedCommand("mypy"))


def test_a_queued_prompt_starts_a_turn_and_a_stop_hook_does_not():
    line = Timeline()
    tool = events.ToolStarted(CALL, "Running")
    line.tell(
        events.Prompted("Go"), events.Finished("Early"), tool, events.Prompted("Next"), events.Finished("A"), tool
    )
    turns = [each.turn for each in line.core.state.turn_events]
    assert len(set(turns[:5])) == 1
    assert turns[5] > turns[4]


@pytest.mark.parametrize("own_hook_first", [False, True])
def test_a_subagent_is_listed_once_until_it_ends(own_hook_first):
    line, explore = Timeline(), Subagent("Explore", "Find it")
    line.tell(events.ToolStarted(CALL, "Starting", explore))
    steps = [
        lambda: line.tell(events.ToolEnded(CALL, subagent_id="a1")),
        lambda: line.tell(events.ToolStarted(ToolUse("ls"), "Running"), subagent="a1", subagent_name="Explore"),
    ]
    for step in reversed(steps) if own_hook_first else steps:
        step()
        assert line.session.subagents == (explore,)
    line.tell(events.SubagentEnded(), subagent="a1", subagent_name="Explore")
    assert line.session.subagents == ()


def test_an_ended_session_is_known_until_its_day_is_over_or_it_resumes():
    line = Timeline()
    for number in range(30):
        line.tell(events.Ended(), session_id=f"s{number}")
    line.tell(events.Started(), session_id="s1")
    assert line.core.known_sender("s0").folder == "/work/my-app"
    assert "s1" not in line.core.state.ended
    forget_endings(line.core.state, line.now + 1)
    with pytest.raises(ClippyError):
        line.core.known_sender("s0")


def test_a_denied_command_has_not_failed_but_its_next_try_can():
    line, card = Timeline(), Approval("Run?", (DetailBlock("ls", "shell"),))
    line.tell(events.Prompted("Go"))
    for answer, failed in [(Deny(), ()), (Allow(), (FailedCommand("ls"),))]:
        line.tell(events.ToolStarted(CALL, "Running"))
        line.answer(line.ask(card=card), answer)
        line.tell(events.ToolEnded(CALL, "failed", "ls"))
        assert line.core.state.records["s1"].turn.failed_commands == failed


@pytest.mark.parametrize(
    ("prompt", "shown"),
    [
        (f"{RETRY.text} ", "Fix the build"),
        (with_comment("", quotation("+a\n\n+b", "src/app.py:12-14"), "Why this?"), "Why this?"),
        (with_comment("", quotation("Drop the table"), "Keep it"), "Keep it"),
        ("> only a quotation\n> of two lines", "> of two lines"),
        ("See app.py:12\nand fix it", "See app.py:12"),
    ],
)
def test_a_session_is_known_by_the_words_of_its_user(prompt, shown):
    line = Timeline()
    line.tell(events.Prompted("Fix the build"), events.Failed("Overloaded"), events.Prompted(prompt))
    assert line.session.prompt == shown


def test_a_session_that_a_launch_resumes_keeps_its_name():
    line = Timeline()
    line.tell(events.Started())
    name = line.session.name
    line.tell(events.Ended())
    line.tell(events.Interrupted("starting…"), session_id="launch", launch="launch")
    assert line.session.name != name
    line.tell(events.Started(), launch="launch")
    assert [(each.id, each.name) for each in line.snapshot.sessions] == [("s1", name)]
