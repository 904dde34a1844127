"""A card that replaces other content ignores presses for longer unless the user asked for it."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from clippy.client.drafts import DraftSaver
from clippy.describe.card_actions import note_route
from clippy.describe.labels import GO_TO_TERMINAL, PRESSES_IGNORED
from clippy.desktop.cards import balloon as balloon_module
from clippy.desktop.cards.chat import ENDED
from clippy.desktop.cards.controller import CardController
from clippy.desktop.platform import Platform
from clippy.desktop.prompt_sender import PromptSender
from clippy.desktop.theme import LIGHT
from clippy.model.cards import Notice, Review
from clippy.model.events import Prompted
from clippy.model.snapshot import Item, Snapshot
from tests.kit.cards import approval
from tests.kit.timeline import Timeline

LEFT = Qt.MouseButton.LeftButton


class Harness:
    """A `CardController` with no daemon, on a clock that the test moves."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.now, self.buddy = qtbot, 0, QRect(600, 600, 176, 180)
        monkeypatch.setattr(balloon_module, "time", SimpleNamespace(monotonic=lambda: self.now))
        self.timeline = Timeline()
        self.timeline.tell(Prompted("Go"))
        drafts = DraftSaver(SimpleNamespace(save_draft=lambda _: None), "desktop")
        connection = SimpleNamespace(call=lambda *_, **__: None, drafts=drafts, client=None)
        connection.prompts = PromptSender(connection)
        self.card_controller = CardController(Platform(), connection)
        self.card_controller.changed.connect(self.draw)
        self.balloon = self.card_controller.balloon
        qtbot.addWidget(self.balloon)

    def draw(self):
        self.card_controller.show(self.buddy, LIGHT)
        self.balloon.grab()

    def wait(self, *ids):
        session = self.timeline.session
        items = tuple(Item(each, session.id, approval(each)) for each in ids)
        self.card_controller.update(Snapshot(sessions=(session,), items=items))
        self.draw()

    def named(self, name):
        widgets = self.balloon.findChildren(QWidget)
        return next((each for each in widgets if each.accessibleName() == name and each.isVisible()), None)

    def guard_secs(self):
        began = self.now
        while self.balloon.ignores_presses:
            self.now += 0.25
        return self.now - began


@pytest.fixture
def harness(qtbot, monkeypatch):
    harness = Harness(qtbot, monkeypatch)
    harness.wait("first", "second")
    assert harness.guard_secs() == 0.5
    return harness


def test_a_card_answered_elsewhere_leaves_the_next_one_ignoring_presses_and_saying_so(harness):
    harness.wait("second")
    assert harness.named(PRESSES_IGNORED)
    harness.now += 1.5
    harness.qtbot.mouseClick(harness.named("Allow"), LEFT)
    harness.qtbot.mousePress(harness.named("Allow"), LEFT)
    assert harness.guard_secs() == 0.5
    harness.qtbot.mouseRelease(harness.named("Allow"), LEFT)
    assert harness.balloon.content.isEnabled()
    harness.qtbot.mouseClick(harness.named("Allow"), LEFT)
    assert not harness.balloon.content.isEnabled()


def test_moving_does_not_shorten_the_wait(harness):
    harness.wait("second")
    harness.buddy = harness.buddy.translated(-50, 0)
    harness.draw()
    assert harness.guard_secs() == 2


@pytest.mark.parametrize("button", ["Allow", "Deny", "Later", "Next"])
def test_the_card_after_the_users_own_press_waits_only_the_usual_time(harness, button):
    harness.qtbot.mouseClick(harness.named(button), LEFT)
    harness.wait("second")
    assert (harness.named(PRESSES_IGNORED), harness.guard_secs()) == (None, 0.5)


def test_a_card_that_closes_the_panel_waits_longer_than_one_that_the_user_goes_back_to(harness):
    harness.card_controller.open_panel("")
    harness.card_controller.close_popup()
    assert harness.guard_secs() == 0.5
    harness.card_controller.open_panel(harness.timeline.session.id)
    harness.wait("first", "second", "third")
    assert harness.guard_secs() == 2


def test_when_a_session_ends_its_chat_says_so_and_its_review_still_shows_the_note(harness):
    def show(session, card):
        harness.card_controller.update(Snapshot(sessions=(session,), items=(Item("review", session.id, card),)))
        harness.draw()

    session = replace(harness.timeline.session, takes_prompts=True, receipt="“Go”: Delivered.")
    show(session, Review("Done", "A reply", takes_feedback=True))
    harness.named("Add a note").click()
    harness.named("Note").setPlainText("more tests")
    show(replace(session, takes_prompts=False), last := Review("Done", "A reply"))
    assert (harness.named("Note").toPlainText(), harness.named("Send feedback")) == ("more tests", None)
    assert harness.named(note_route(last))

    show(session, last)
    harness.card_controller.open_chat(session.id)
    assert (harness.named("Prompt").toPlainText(), bool(harness.named(session.receipt))) == ("", True)
    show(replace(session, ended=True, takes_prompts=False), last)
    assert (bool(harness.named(ENDED)), harness.named("Prompt").isReadOnly(), harness.named("Send")) == (
        True,
        True,
        None,
    )


def test_a_card_that_changed_behind_the_board_is_not_called_a_different_request(harness):
    harness.card_controller.set_board_in_use(True)
    harness.wait("second")
    harness.card_controller.set_board_in_use(False)
    assert (harness.named(PRESSES_IGNORED), harness.guard_secs()) == (None, 0.5)


@pytest.mark.parametrize(("blocking", "launch"), [(True, "abc"), (True, ""), (False, "abc")])
def test_a_notice_that_only_the_terminal_can_answer_leads_there_once_that_is_known(harness, blocking, launch):
    item = Item("notice", harness.timeline.session.id, Notice("Waiting in the terminal", "ls"), blocking=blocking)
    for session in (harness.timeline.session, replace(harness.timeline.session, launch=launch)):
        harness.card_controller.update(Snapshot(sessions=(session,), items=(item,)))
        harness.draw()
    assert bool(harness.named(GO_TO_TERMINAL)) == bool(blocking and launch)


@pytest.mark.parametrize("repeats", [True, False])
def test_steady_typing_does_not_count_as_a_held_key(harness, repeats):
    for is_repeat in (repeats, False):
        key = QKeyEvent(QEvent.Type.KeyRelease, Qt.Key.Key_F12, Qt.KeyboardModifier.NoModifier, "", is_repeat)
        QApplication.sendEvent(harness.balloon, key)
    assert harness.balloon.is_key_down is repeats
