"""A card is painted first. Its hidden parts and its buddy follow."""

import pytest
from PySide6.QtCore import QPoint, QRect, Qt

from clippy.describe.card_actions import REPLACED_SECS, Draft
from clippy.describe.labels import ANSWER_IN_TERMINAL
from clippy.desktop.buddy.buddy_windows import BuddyWindows
from clippy.desktop.buddy.view import BuddyView
from clippy.desktop.cards.card import ItemCard
from clippy.desktop.cards.footer import Footer
from clippy.desktop.platform import Platform
from clippy.desktop.theme import LIGHT
from clippy.model.answers import HandBack
from clippy.model.cards import Notice, Plan, Review
from clippy.model.events import Prompted
from tests.kit.cards import approval
from tests.kit.timeline import Timeline

EVERYTHING = approval("npm test", always=("npm test:*",), can_stop=True)


def present(shown, card, *, hidden_parts=False, note="", **options):
    """Unlike `Shown.show`, it does not paint."""
    timeline = Timeline()
    timeline.tell(Prompted("Fix it"))
    draft, parent = Draft(note=note), None if hidden_parts else shown.balloon
    shown.content = ItemCard(card, timeline.session, draft, LIGHT, hidden_parts=hidden_parts, parent=parent)
    shown.content.answered.connect(shown.answers.append)
    footer = Footer(LIGHT, parent=parent)
    shown.content.connect_footer(footer)
    shown.balloon.present(shown.content, footer, QRect(600, 600, 176, 180), **options)


def tab_stops(window):
    widget, stops = window.nextInFocusChain(), []
    while widget is not window:
        if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.accessibleName():
            stops.append(widget)
        widget = widget.nextInFocusChain()
    return stops


@pytest.mark.parametrize("card", [EVERYTHING, Plan("Go?", "1. Do it"), Review("Done", "It works"), Notice("Hi", "Yes")])
def test_a_card_made_in_stages_looks_and_tabs_like_one_made_at_once(shown, card):
    def opened(hidden_parts):
        present(shown, card, hidden_parts=hidden_parts)
        shown.content.toggle_more()
        if shown.content.text_box:
            shown.content.text_box.show()
            shown.content.reshaped.emit()
        shown.balloon.setFocus()
        picture = shown.balloon.grab().toImage()
        stops = tab_stops(shown.balloon)
        tops = [each.mapToGlobal(QPoint()).y() for each in stops]
        assert tops == sorted(tops), [each.accessibleName() for each in stops]
        return picture, [each.accessibleName() for each in stops]

    assert opened(hidden_parts=False) == opened(hidden_parts=True)


def test_the_hidden_parts_follow_the_first_paint_and_obey_the_guard(shown, qtbot):
    present(shown, EVERYTHING, guard_secs=REPLACED_SECS)
    assert (shown.named("Allow").isVisible(), shown.named(ANSWER_IN_TERMINAL)) == (True, None)
    qtbot.waitUntil(lambda: shown.named(ANSWER_IN_TERMINAL) is not None)
    shown.content.toggle_more()
    shown.click(ANSWER_IN_TERMINAL)
    assert (shown.answers, shown.named(ANSWER_IN_TERMINAL)._accepts_presses) == ([], False)
    shown.now += REPLACED_SECS
    shown.click(ANSWER_IN_TERMINAL)
    assert shown.answers == [HandBack()]


def test_a_saved_note_is_on_the_card_from_its_first_paint(shown):
    present(shown, EVERYTHING, note="use rg")
    assert (shown.named("Note").isVisible(), shown.named("Note").toPlainText()) == (True, "use rg")


def test_a_buddy_appears_after_its_card_and_keeps_its_nudge(qtbot, tmp_path):
    windows = BuddyWindows(Platform(), tmp_path / "spots.json")
    windows.card_spot.set_speaker("speaker")
    windows.show({"speaker": BuddyView(), "other": BuddyView()}, {}, LIGHT, reduced_motion=False)
    speaker, other = windows.buddies.values()
    nudges = []
    speaker.nudge = lambda: nudges.append(speaker.isVisible())
    windows.nudge("speaker")
    assert (speaker.isVisible(), other.isVisible()) == (False, True)
    qtbot.waitUntil(speaker.isVisible)
    assert nudges == [True]
    for buddy in (speaker, other):
        qtbot.addWidget(buddy)


def test_a_buddy_whose_card_goes_at_once_never_appears(qtbot, tmp_path):
    windows = BuddyWindows(Platform(), tmp_path / "spots.json")
    windows.card_spot.set_speaker("speaker")
    windows.show({"speaker": BuddyView()}, {}, LIGHT, reduced_motion=False)
    buddy = windows.buddies["speaker"]
    with qtbot.waitSignal(buddy.destroyed), qtbot.assertNotEmitted(windows.raised):
        windows.show({}, {}, LIGHT, reduced_motion=False)
        qtbot.waitUntil(lambda: windows.arriving is None)
