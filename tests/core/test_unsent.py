"""What the user typed is sent, or kept until they discard it."""

import pytest

from clippy.model import ClippyError
from clippy.model import events as e
from clippy.model.answers import Allow, Deny, Dismiss, Feedback, HandBack
from clippy.model.cards import Approval
from clippy.model.drafts import CHAT, DRIVE, ITEM, MAX_DRAFT_CHARS
from clippy.model.events import Hold
from tests.kit.timeline import SENDER

ENDINGS = {
    "answered in another view": lambda t, item: t.answer(item, Allow(), view="phone"),
    "answered in the terminal": lambda t, item: t.core.withdraw(item),
    "sent to the terminal": lambda t, item: t.answer(item, HandBack(), view="desktop"),
    "timed out": lambda t, item: t.wait(61),
    "session ended": lambda t, item: t.tell(e.Ended()),
    "restart": lambda t, item: t.restart(),
}


def drafts(t, view="desktop"):
    return {saved.key: saved.draft.note for saved in t.core.unsent.drafts_of(view)}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_note_whose_card_goes_becomes_a_notice_until_it_is_dismissed(t, ending):
    item = t.ask(hold=Hold.BLOCKING)
    t.type(ITEM + item, "use rg")
    ENDINGS[ending](t, item)
    t.tell(e.Prompted("Next"), e.Ended())
    t.restart()
    (kept,) = t.snapshot.items
    assert kept.card.detail == "use rg" and kept.card.title.startswith("Not sent")
    t.answer(kept.id, Dismiss())
    t.restart()
    assert t.ids == []


def test_an_answer_takes_its_own_views_draft_and_its_late_keystrokes(t):
    item = t.ask()
    t.type(ITEM + item, "use r")
    t.answer(item, Deny("use rg"), view="desktop")
    t.type(ITEM + item, "use rg")
    assert (t.ids, drafts(t)) == ([], {})


def test_keystrokes_that_arrive_after_the_card_has_gone_extend_the_notice(t):
    item = t.ask()
    t.type(ITEM + item, "use")
    t.core.withdraw(item)
    for text in ("use rg", "use rg", ""):
        t.type(ITEM + item, text)
    assert t.details == ["use rg"]


def test_a_draft_for_a_card_from_before_a_restart_is_kept(t):
    t.type(ITEM + "unknown", "use rg")
    assert t.details == ["use rg"]


def test_a_draft_follows_a_card_that_is_replaced(t):
    t.type(ITEM + (item := t.ask()), "use r")
    t.core.replace_card(item, Approval("New", ()))
    (new,) = t.ids
    assert drafts(t) == {ITEM + new: "use r"}
    t.type(ITEM + item, "use rg")
    assert (drafts(t), t.ids) == ({ITEM + new: "use rg"}, [new])
    t.type(ITEM + item, "use rg here")  # the view has not seen the new card yet
    assert (drafts(t), len(t.ids)) == ({ITEM + t.ids[0]: "use rg here"}, 1)


def test_a_chats_draft_outlasts_a_restart_and_then_its_session(t):
    t.tell(e.Started())
    t.type(CHAT + "s1", "next, the docs")
    t.type("buddy", "hello")
    t.restart()
    assert (drafts(t), drafts(t, "phone"), t.ids) == ({CHAT + "s1": "next, the docs", "buddy": "hello"}, {}, [])
    t.tell(e.Ended())
    assert t.details == ["next, the docs"]


def test_words_on_their_way_outlast_a_restart(t):
    t.tell(e.Started())
    t.core.unsent.end_sending(t.core.unsent.begin_sending(SENDER, "arrived"))
    t.core.unsent.begin_sending(SENDER, "on its way")
    t.restart()
    assert t.details == ["on its way"]


def test_a_review_stays_until_its_feedback_has_gone_out(t):
    t.tell(e.Finished("done"), takes_prompts=True)
    (review,) = t.ids
    t.type(ITEM + review, "more")
    t.core.begin_feedback(review, Feedback("more"), t.now)
    with pytest.raises(ClippyError, match="still being sent"):
        t.core.begin_feedback(review, Feedback("more"), t.now)
    t.core.end_feedback(review, "desktop", sent=False)
    assert (t.ids, drafts(t)) == ([review], {ITEM + review: "more"})
    t.core.end_feedback(review, "desktop", sent=True)
    assert (t.ids, drafts(t)) == ([], {})


def test_kept_text_can_be_sent_only_while_its_session_runs(t):
    t.tell(e.Undelivered("no route", "hello"), takes_prompts=True)
    assert t.snapshot.items[0].card.can_resend
    t.tell(e.Ended())
    assert not t.snapshot.items[0].card.can_resend


def test_a_huge_draft_is_refused(t):
    with pytest.raises(ClippyError, match="shorten"):
        t.type("buddy", "x" * (MAX_DRAFT_CHARS + 1))


def test_the_draft_of_a_deleted_driven_session_becomes_a_notice(t):
    t.type(DRIVE + "d1", "half a prompt")
    t.core.unsent.close_box(DRIVE + "d1", "Not sent", t.now)
    t.restart()
    assert ([item.card.detail for item in t.snapshot.items], drafts(t)) == (["half a prompt"], {})


def test_a_launch_that_is_listed_again_has_its_own_draft_again(t):
    t.tell(e.Interrupted("starting…"), session_id="launch", launch="launch")
    t.tell(e.Started(), e.Ended(), launch="launch")
    t.tell(e.Interrupted("starting…"), session_id="launch", launch="launch")
    t.type(CHAT + "launch", "go on")
    assert (drafts(t), t.ids) == ({CHAT + "launch": "go on"}, [])
