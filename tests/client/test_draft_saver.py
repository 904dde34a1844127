import threading

import pytest

from clippy.client.drafts import DraftSaver
from clippy.model import ClippyError
from clippy.model.answers import Dismiss
from clippy.model.drafts import CHAT, ITEM, MAX_DRAFT_CHARS
from clippy.model.events import Interrupted, Started
from clippy.model.snapshot import Item, Snapshot
from tests.kit.cards import approval
from tests.kit.payloads import captured
from tests.kit.timeline import Timeline
from tests.kit.waiting import until


class SlowDaemon:
    def __init__(self):
        self.calls, self.is_free, self.error = [], threading.Event(), None

    def save_draft(self, saved):
        self.calls.append(saved.draft.note)
        self.is_free.wait()
        if self.error:
            raise self.error

    def answer(self, *_, view, press):
        self.calls.append(f"answer from {view}")


def test_typing_never_waits_and_only_the_latest_text_is_saved_before_the_answer():
    saver = DraftSaver(daemon := SlowDaemon(), "desktop")
    saver.set_note(ITEM + "1", "a")
    until(lambda: daemon.calls)
    for note in ("ab", "abc", "abcd"):
        saver.set_note(ITEM + "1", note)
    daemon.is_free.set()
    saver.answer("1", Dismiss())
    assert (daemon.calls, saver.typed()) == (["a", "abcd", "answer from desktop"], [])


def test_a_save_that_failed_is_made_again_and_one_too_long_is_refused_once():
    saver, refusals = DraftSaver(daemon := SlowDaemon(), "desktop"), []
    daemon.error, saver.on_refused = ClippyError("stalled"), refusals.append
    daemon.is_free.set()
    saver.set_note("buddy", "hello")
    with pytest.raises(ClippyError):
        saver.flush()
    daemon.calls.clear()
    daemon.error = None
    for extra in (1, 2):
        saver.set_note("form", "x" * (MAX_DRAFT_CHARS + extra))
    saver.close()
    assert (set(daemon.calls), len(refusals)) == ({"hello"}, 1)


def test_a_draft_follows_a_replaced_card_and_is_forgotten_with_its_card_or_session():
    saver = DraftSaver(SlowDaemon(), "desktop")
    for key in (ITEM + "old", ITEM + "gone", CHAT + "s1", "buddy"):
        saver[key].note = key
    saver.follow(Snapshot(items=(Item("new", "s2", approval("ls"), replaces="old"),)))
    assert {saved.key: saved.draft.note for saved in saver.typed()} == {ITEM + "new": ITEM + "old", "buddy": "buddy"}


def test_after_a_failed_send_the_text_is_in_the_draft_and_nowhere_else(home, daemon):
    home.tell(captured("SessionStart-startup"))
    saver = DraftSaver(home.client, "desktop")
    saver.set_note(CHAT + "s1", "hello")
    with pytest.raises(ClippyError, match="Not sent"):
        saver.send("s1", "hello")
    assert (home.items(), home.client.drafts("desktop")) == ((), saver.typed())
    assert saver.typed()


def test_a_prompt_for_an_agent_that_is_starting_follows_it_to_its_session():
    saver, timeline = DraftSaver(daemon := SlowDaemon(), "desktop"), Timeline()
    daemon.is_free.set()
    timeline.tell(Interrupted("starting…"), session_id="launch", launch="launch")
    saver.set_note(CHAT + "launch", "hello")
    saver.follow(timeline.snapshot)
    timeline.tell(Started(), launch="launch")
    saver.follow(timeline.snapshot)
    assert saver[CHAT + "s1"].note == "hello"
    saver.set_note(CHAT + "launch", "")  # as a view does when a send that it began earlier succeeds
    assert saver[CHAT + "s1"].note == ""
