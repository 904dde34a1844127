"""The small card's size, its keys and its place, with the real widgets off screen."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence

from clippy.describe.forms import form_card
from clippy.desktop import theme
from clippy.desktop.buddy import card_spot
from clippy.desktop.buddy.card_spot import CardSpot
from clippy.desktop.cards.answers import CONFIRM_RISK
from clippy.desktop.cards.footer import Footer
from clippy.desktop.reader.window import SIZE, ReaderWindow
from clippy.model import ClippyError
from clippy.model.answers import Allow, Always, Choose, Deny, HandBack
from clippy.model.cards import Mode, Option, Plan, Question, Questions, Review
from clippy.model.changes import ChangeSummary, FailedCommand
from clippy.model.drafts import Draft
from clippy.model.events import Prompted
from clippy.model.forms import Form, FormField, FormOption
from clippy.model.snapshot import Item
from tests.kit import rich_cards
from tests.kit.cards import approval
from tests.kit.timeline import Timeline

RISKY = approval("rm -rf src", risks=("recursive delete",), always=("rm:*",))
EVERYTHING = approval("npm test", reason="Run the tests", always=("npm test:*",), can_stop=True)


def press(shown, *keys, repeated=False):
    for name in keys:
        key = QKeySequence(name)[0]
        text = name.lower() if len(name) == 1 else ""
        target = shown.balloon.focusWidget() or shown.balloon
        for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            QGuiApplication.sendEvent(target, QKeyEvent(kind, key.key(), key.keyboardModifiers(), text, repeated))


def corner_of(shown, name):
    return shown.named(name).mapToGlobal(QPoint())


def test_a_one_line_command_takes_200_pixels_and_the_rest_is_one_step_away(shown):
    shown.show(EVERYTHING)
    rest = ("Note", "Always allow", "Deny and stop", "Answer in terminal")
    assert (shown.balloon.height() <= 200, [shown.named(name).isVisible() for name in rest]) == (True, [False] * 4)
    allow = corner_of(shown, "Allow")
    press(shown, "M", "N")
    shown.balloon.grab()
    assert ([shown.named(name).isVisible() for name in rest], corner_of(shown, "Allow")) == ([True] * 4, allow)


@pytest.mark.parametrize("buddy", [QRect(600, 600, 176, 180), QRect(20, 10, 176, 180)])
def test_the_buttons_stay_where_they_were_from_card_to_card(shown, buddy):
    places = set()
    for card in (approval("ls"), approval("ls\n" * 200), RISKY, approval("pwd")):
        shown.show(card, buddy=buddy)
        places.add(shown.named("Deny").mapToGlobal(shown.named("Deny").rect().bottomRight()).toTuple())
    assert len(places) == 1


@pytest.mark.parametrize("focused", [None, "Allow"])
def test_no_typed_text_answers(shown, focused):
    shown.show(EVERYTHING)
    (shown.named(focused) if focused else shown.balloon).setFocus()
    press(shown, *"YADST123", "Space", "Return", "Enter", "Ctrl+Return", "Ctrl+A", "Ctrl+Shift+T", "Ctrl+Alt+Y")
    assert shown.answers == []


@pytest.mark.parametrize(
    ("keys", "answer"),
    [
        (["Ctrl+Y"], Allow()),
        (["N", *"NO", "Ctrl+D"], Deny("no")),
        (["Ctrl+S"], Deny(stop=True)),
        (["Ctrl+T"], HandBack()),
        (["M", "Ctrl+1"], Always(0)),
    ],
)
def test_ctrl_and_the_letter_on_a_button_press_it_once(shown, keys, answer):
    shown.show(EVERYTHING)
    press(shown, keys[-1], repeated=True)
    assert shown.answers == []
    press(shown, *keys, keys[-1])
    assert shown.answers == [answer]


def test_keys_wait_for_the_guard_for_unread_details_and_for_a_grants_small_print(shown):
    shown.show(EVERYTHING, listening=False)
    press(shown, "Ctrl+Y", "Ctrl+D")
    shown.now += 1
    press(shown, "Ctrl+1")
    assert shown.named("Always allow").isVisible()
    shown.show(approval("ls\n" * 200))
    press(shown, "Ctrl+Y")
    assert (shown.answers, shown.content.body.view.verticalScrollBar().value() > 0) == ([], True)


def test_a_risky_card_needs_a_second_key_and_takes_no_hotkey(shown):
    shown.show(RISKY)
    assert shown.named("Allow").width() < shown.named("Deny").width() / 2
    with pytest.raises(ClippyError, match="risky"):
        shown.content.press_by_key(approve=True)
    shown.balloon.grab()
    shown.now += 1
    press(shown, "Ctrl+Y", "Ctrl+Y", "X", "Return", "M", "Ctrl+1")
    assert (shown.answers, shown.named(CONFIRM_RISK).isVisible()) == ([], True)
    press(shown, "Return")
    assert shown.answers == [Always(0)]


CHANGES_OF_MIND = {
    "Escape": lambda shown: press(shown, "Esc"),
    "a key that the card does not get": lambda shown: press(shown, "Ctrl+C"),
    "a click": lambda shown: shown.qtbot.mouseClick(shown.footer.more, Qt.MouseButton.LeftButton),
    "another window": lambda shown: QGuiApplication.sendEvent(shown.balloon, QEvent(QEvent.Type.WindowDeactivate)),
}


@pytest.mark.parametrize("change", CHANGES_OF_MIND)
def test_enter_confirms_a_risky_card_only_straight_after_its_key(shown, change):
    shown.show(RISKY)
    press(shown, "Ctrl+Y")
    assert shown.named(CONFIRM_RISK)
    CHANGES_OF_MIND[change](shown)
    QGuiApplication.processEvents()
    shown.balloon.grab()
    shown.now += 1
    press(shown, "Return")
    assert (shown.answers, shown.named(CONFIRM_RISK)) == ([], None)


@pytest.mark.parametrize(("between", "expected"), [((), [Allow()]), (("Down",), [])])
def test_the_readers_own_keys_cancel_the_confirmation_too(qtbot, between, expected):
    timeline, answers = Timeline(), []
    timeline.tell(Prompted("Go"))
    item, footer = Item("i1", "s1", RISKY), Footer(theme.LIGHT)
    reader = ReaderWindow(item, timeline.session, Draft(), theme.LIGHT, footer, SIZE)
    qtbot.addWidget(reader)
    reader.panel.answered.connect(answers.append)
    reader.show()
    qtbot.waitUntil(lambda: not (reader.ignores_presses or reader.view.has_unread))
    press(SimpleNamespace(balloon=reader), "Ctrl+Y", *between, "Return")
    assert answers == expected


def test_an_address_has_its_site_named_and_its_look_alikes_spelled_out(shown):
    shown.show(form_card(Form("bank", "Sign in.", url=rich_cards.ADDRESS)))
    assert shown.named("The address").accessibleDescription() == rich_cards.SPELLED_ADDRESS
    assert shown.named("The site is b‹U+0430›nk.example")


def test_digits_pick_options_question_by_question_and_a_plans_mode(shown):
    options = (Option("one"), Option("two"), Option("three"))
    asked = (Question("A?", options), Question("B?", options, multiple=True), Question("C?", options))
    shown.show(Questions("Questions", "", asked))
    press(shown, *"2139", "Down", "N", *"X1", "Ctrl+S")
    shown.show(Plan("Plan", "Do it", (Mode("auto", "Auto"),)))
    press(shown, "2", "Ctrl+Y")
    assert shown.answers == [Choose((("two",), ("one", "three"), ("x1",))), Allow("auto")]


def test_a_form_is_checked_and_filled_by_keys(shown):
    regions = (FormOption("eu", "Europe"), FormOption("us", "America"))
    fields = (
        FormField("count", "integer", required=True, maximum=9),
        FormField("notify", "boolean"),
        FormField("regions", "choices", options=regions),
    )
    shown.show(Questions("Form", "", (), form=Form("deploy", "How?", fields)))
    press(shown, "N", *"12", "Ctrl+S")
    assert shown.content.problem.accessibleName() == "“count” takes a whole number, at most 9."
    shown.balloon.grab()
    shown.now += 1
    press(shown, "Backspace", "Return", *"221", "Ctrl+S")
    assert shown.answers == [Choose((("1",), ("false",), ("us", "eu")))]


def test_a_form_shows_its_whole_address_and_can_be_declined(shown):
    url = "https://example.org/\u202e" + "x" * 300
    shown.show(Questions("Form", url, (), form=Form("deploy", "Sign in", url=url)))
    assert shown.named("The address").accessibleDescription() == url.replace("\u202e", "‹U+202E›")
    press(shown, "Ctrl+D")
    assert shown.answers == [Deny()]


HOMES = {"a": QRect(590, 560, 196, 236), "b": QRect(20, 20, 196, 236)}


def test_the_next_buddy_comes_to_the_card_until_the_queue_has_been_empty_for_a_while(shown, monkeypatch):
    monkeypatch.setattr(card_spot, "time", shown)
    spot = CardSpot()

    def places(speaker):
        spot.set_speaker(speaker)
        return spot.apply(HOMES)

    swapped = {"a": HOMES["b"], "b": HOMES["a"]}
    assert [places(key) for key in ("a", "b", None, "b", None)] == [HOMES, swapped, HOMES, swapped, HOMES]
    shown.now += 11
    assert places("b") == HOMES


def test_a_card_moves_off_a_window_in_use_or_waits(qapp):
    spot = CardSpot()
    spot.set_speaker("a")
    spot.window_in_use = QRect(0, 450, 800, 350)
    assert (spot.apply(HOMES)["a"].top() < 100, spot.has_room) == (True, True)
    spot.window_in_use = QRect(0, 0, 800, 800)
    spot.apply(HOMES)
    assert not spot.has_room


def test_the_figures_of_a_review_move_no_answer_when_they_arrive(shown):
    shown.show(Review("Done", "All tests pass", takes_feedback=True))
    before = corner_of(shown, "Looks good")
    failed = (FailedCommand("npm test"),)
    shown.balloon.content.show_facts(
        Review("Done", "All tests pass", True, ChangeSummary(4, 120, 31, late=True), failed)
    )
    shown.balloon.grab()
    assert [shown.named(name).isVisible() for name in ("4 files, +120 −31", "Failed: npm test")] == [True, True]
    assert corner_of(shown, "Looks good") == before
