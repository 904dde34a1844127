import pytest

from clippy.model import ClippyError
from clippy.model import events as e
from clippy.model.answers import Allow, Always, Choose, Deny, Dismiss, HandBack
from clippy.model.cards import Approval, DetailBlock, Mode, Option, Plan, Question, Questions
from clippy.model.events import Hold, ToolUse
from tests.kit.timeline import Timeline

QUESTION = Questions("?", "", (Question("Which?", (Option("A"), Option("B"))),))
PLAN = Plan("Plan", "text", (Mode("auto", "Auto"),))


def test_parallel_requests_each_get_their_own_answer_once(t):
    first, second = t.ask("a"), t.ask("b")
    assert (t.session.state, t.snapshot.waiting) == ("waiting", 1)
    t.answer(second, Deny("no"))
    t.answer(first, Allow())
    with pytest.raises(ClippyError, match="it was denied"):
        t.answer(second, Allow())
    assert t.replies() == [(second, Deny("no")), (first, Allow())]
    assert (t.session.state, t.session.visible) == ("working", False)


@pytest.mark.parametrize(
    ("card", "answer"),
    [
        (Approval("Run?", ()), Always()),
        (Approval("Run?", ()), Deny(stop=True)),
        (Approval("Run?", ()), Choose((("A",),))),
        (Approval("Run?", ()), Allow("auto")),
        (PLAN, Always()),
        (PLAN, Allow("bypassPermissions")),
        (QUESTION, Allow()),
        (QUESTION, Choose(())),
        (QUESTION, Choose(((" ",),))),
        (QUESTION, Choose((("A", "B"),))),
        (Questions("?", "{}", ()), Choose(())),
    ],
)
def test_an_answer_that_does_not_fit_leaves_the_request_open(t, card, answer):
    request = t.ask(card=card)
    with pytest.raises(ClippyError):
        t.answer(request, answer)
    assert (t.ids, t.replies()) == ([request], [])


def test_the_inbox_puts_countdowns_then_requests_then_the_rest_oldest_first(t):
    t.tell(e.Finished("ok"), session_id="other")
    ids = []
    for hold in (Hold.SHARED, Hold.BLOCKING, Hold.SHARED, Hold.BLOCKING):
        t.wait(1)
        ids.append(t.ask(f"c{len(ids)}", hold))
    assert t.ids[:4] == [ids[1], ids[3], ids[0], ids[2]]
    assert t.kinds[4] == "review"


def test_a_tool_that_ran_retires_only_its_own_card(t):
    first, second = t.ask("a"), t.ask("b")
    t.tell(e.ToolEnded(ToolUse("b", "c2")))
    assert (t.ids, t.replies()) == ([first], [(second, None)])


def test_of_two_identical_calls_the_end_of_the_allowed_one_spares_the_other(t):
    t.tell(e.ToolStarted(ToolUse("ls", "c1"), ""), e.ToolStarted(ToolUse("ls", "c2"), ""))
    first, second = t.ask("ls"), t.ask("ls")
    t.answer(first, Allow())
    t.tell(e.ToolEnded(ToolUse("ls", "c1")))
    assert t.ids == [second]
    t.tell(e.ToolEnded(ToolUse("ls", "c2")))
    assert t.ids == []


def test_a_prompt_queued_behind_a_dialog_leaves_its_card(t):
    request = t.ask()
    t.tell(e.Prompted("also this"), e.DialogOpened("Waiting", ""))
    assert t.ids == [request]


@pytest.mark.parametrize("end", [e.Finished("ok"), e.Paused(1), e.Interrupted(), e.Failed("500")])
def test_the_end_of_a_turn_clears_its_requests_but_not_a_subagents(t, end):
    main, child = t.ask("a"), t.ask("b", Hold.BLOCKING, subagent="sub")
    t.tell(end)
    assert (t.replies(), t.ids[0]) == ([(main, None)], child)


def test_a_closed_dialog_retires_only_what_the_terminal_was_showing(t):
    shown, child = t.ask("a"), t.ask("b", Hold.BLOCKING, subagent="sub")
    t.wait(2)
    newer = t.ask("c")
    t.see(e.SeenNoDialog(1))
    assert (t.replies(), t.ids) == ([(shown, None)], [child, newer])


@pytest.mark.parametrize(("card", "seconds"), [(None, 60), (QUESTION, 90)])
def test_a_blocking_hold_counts_down_then_leaves_a_notice_until_the_session_moves_on(t, card, seconds):
    request = t.ask("a", Hold.BLOCKING, card, subagent="sub")
    t.wait(seconds - 1)
    assert t.ids == [request]
    t.wait(1)
    assert (t.replies(), t.kinds, t.session.state) == ([(request, None)], ["notice"], "waiting")
    with pytest.raises(ClippyError, match="handed back"):
        t.answer(request, Allow())
    t.tell(e.ToolEnded(ToolUse("a")), subagent="sub")
    assert t.kinds == []


def test_an_answer_after_the_deadline_is_late_even_if_no_tick_came(t):
    request = t.ask(hold=Hold.BLOCKING)
    t.now += 61
    with pytest.raises(ClippyError, match="handed back"):
        t.answer(request, Allow())
    assert t.replies() == [(request, None)]


def test_typing_extends_a_hold(t):
    request = t.ask(hold=Hold.BLOCKING)
    t.wait(55)
    t.core.extend(request, t.now)
    t.wait(29)
    assert t.ids == [request]


def test_a_blocking_hold_needs_a_watcher_and_a_shared_one_does_not(t):
    shared, blocking = t.ask("a"), t.ask("b", Hold.BLOCKING)
    t.core.set_watched(False, t.now)
    late = t.ask("c", Hold.BLOCKING)
    assert t.replies() == [(blocking, None), (late, None)]
    assert (t.ids[0], t.kinds) == (shared, ["approval", "notice", "notice"])


def test_a_request_moved_to_the_terminal_comes_back_as_a_notice_if_it_is_forgotten(t):
    request = t.ask()
    t.answer(request, HandBack())
    t.tell(e.DialogOpened("Waiting", ""))
    assert (t.replies(), t.ids, t.session.visible, t.session.state) == ([(request, None)], [], False, "waiting")
    t.wait(90)
    assert (t.kinds, t.session.visible) == (["notice"], True)


def test_a_dismissed_request_makes_way_for_the_next_one_until_its_nudge(t):
    first = t.ask("a")
    t.answer(first, Dismiss())
    t.wait(89)
    second = t.ask("b", session_id="s2")
    assert (t.replies(), t.ids) == ([(first, None)], [second])
    t.wait(1)
    assert t.kinds == ["notice", "approval"]


def test_the_same_request_through_both_doors_makes_one_card(t):
    first, twin, another = t.ask(door="port"), t.ask(door="socket"), t.ask(door="port")
    assert (t.ids, t.replies()) == ([first, another], [(twin, None)])


def test_what_waits_nudges_every_90_seconds_and_requests_are_urgent(t):
    t.ask()
    t.tell(e.Finished("ok"), session_id="s2")
    t.wait(181)
    assert [(session.nudges, session.urgent) for session in t.snapshot.sessions] == [(3, True), (3, False)]


def test_reviews_can_announce_themselves_only_once():
    t = Timeline(repeat_review_nudges=False)
    t.ask()
    t.tell(e.Finished("ok"), session_id="s2")
    t.wait(181)
    assert [session.nudges for session in t.snapshot.sessions] == [3, 1]


def test_later_hides_a_buddy_until_its_next_nudge_and_lets_a_countdown_go(t):
    shared, blocking = t.ask("a"), t.ask("b", Hold.BLOCKING, subagent="sub")
    t.core.visibility.later("s1", t.now)
    assert (t.session.visible, t.snapshot.waiting, t.replies()) == (False, 1, [(blocking, None)])
    t.wait(90)
    assert (t.session.visible, t.ids[0]) == (True, shared)


def test_the_notice_after_a_countdown_keeps_the_risks():
    line = Timeline()
    card = Approval("Run?", (DetailBlock("rm -rf ~"),), risks=("recursive delete",))
    line.ask(hold=Hold.BLOCKING, card=card)
    line.wait(600)
    (item,) = line.snapshot.items
    assert (item.card.kind, item.card.detail, item.card.risks) == ("notice", "rm -rf ~", card.risks)
