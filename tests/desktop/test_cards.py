"""The real widgets, off screen."""

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit, QPlainTextEdit

from clippy.agents.claude.payload import Payload
from clippy.agents.claude.requests import card_of
from clippy.agents.payloads import lenient
from clippy.core.pet_names import COLOURS
from clippy.describe.highlight import MAX_SHOWN_CHARS
from clippy.desktop import theme
from clippy.desktop.cards.body import EVIDENCE_ROOM
from clippy.model.answers import Allow, Deny, Dismiss
from clippy.model.cards import Mode, Notice, Plan, Questions, Review
from clippy.model.snapshot import Item
from tests.kit.cards import MARKUP, approval
from tests.kit.payloads import captured


def card_from(name):
    return card_of(lenient(captured(f"PermissionRequest-{name}"), Payload))


def test_a_fresh_card_ignores_input_for_half_a_second_and_then_takes_one_answer(shown):
    shown.show(approval("ls"), listening=False)
    shown.click("Allow")
    shown.qtbot.keyClick(shown.named("Allow"), Qt.Key.Key_Space, Qt.KeyboardModifier.ControlModifier)
    assert shown.answers == []
    shown.now += 0.02
    shown.click("Allow")
    shown.click("Deny")
    assert shown.answers == [Allow()]


def test_a_press_that_began_too_early_does_not_count_when_it_is_released(shown):
    shown.show(approval("ls"), listening=False)
    shown.qtbot.mousePress(shown.named("Allow"), Qt.MouseButton.LeftButton)
    shown.now += 5
    shown.qtbot.mouseRelease(shown.named("Allow"), Qt.MouseButton.LeftButton)
    assert shown.answers == []


def test_enter_picks_an_input_methods_candidate_and_submits_nothing(shown):
    shown.show(approval("ls"))
    note = shown.named("Note")
    assert note.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
    QGuiApplication.sendEvent(note, QInputMethodEvent("だめ", []))
    picked = QInputMethodEvent()
    picked.setCommitString("駄目")
    QGuiApplication.sendEvent(note, picked)
    shown.qtbot.keyClick(note, Qt.Key.Key_Return)
    shown.qtbot.keyClick(note, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    assert shown.answers == []
    shown.qtbot.keyClick(shown.named("Deny"), Qt.Key.Key_Space, Qt.KeyboardModifier.ControlModifier)
    assert shown.answers == [Deny("駄目")]


def test_a_command_is_verbatim_and_marked_when_more_lies_out_of_view(shown):
    shown.show(approval(f"  echo \"$(id)\" '{MARKUP}'\t# \u202e\n"))
    assert shown.text == f"  echo \"$(id)\" '{MARKUP}'\t# ‹U+202E›\n"
    assert not shown.content.body.more.isVisible()
    for padding in ("\n" * 60, " x" * 3000):
        shown.show(approval(f"ls{padding}; rm -rf ~"))
        assert shown.text.endswith("rm -rf ~")
        assert shown.content.body.more.isVisible()
        assert "more lines below" in shown.content.body.more.accessibleName()


def test_what_cannot_be_shown_whole_cannot_be_allowed(shown):
    shown.show(approval("x\n" * MAX_SHOWN_CHARS, always=("rule",)))
    assert [bool(shown.named(name)) for name in ("Allow", "Always allow", "Deny")] == [False, False, True]


@pytest.mark.parametrize("kind", [Plan, Review])
def test_markdown_hides_and_loads_nothing(shown, kind):
    hidden = [MARKUP, "![alt](/etc/a.png)", "[safe](http://x.example)", "[note]: hidden", "&#x202e;", "<!-- aside -->"]
    shown.show(kind("Title", "# Heading\n\n**strong**\n\n" + "\n\n".join(hidden)))
    assert shown.text.strip().split("\n") == ["Heading", "strong", *hidden]
    assert "<img" not in shown.content.body.view.toHtml()


def test_revise_and_submit_say_what_is_missing(shown):
    for name, button, missing in (
        ("ExitPlanMode", "Revise", "what should change"),
        ("AskUserQuestion", "Submit answer", "Which store?"),
    ):
        shown.show(card_from(name))
        shown.click(button)
        assert missing in shown.content.problem.accessibleName()
    assert shown.answers == []


def test_single_choice_replaces_and_multiple_choice_toggles(shown):
    shown.show(card_from("AskUserQuestion"))
    shown.qtbot.keyClicks(shown.named("Other answer to Which store?"), "Postgres\r")
    for name in ("Redis", "SQLite", "Lint", "Tests", "Lint"):
        shown.click(name)
    assert shown.answers == []
    shown.click("Submit answer")
    assert shown.answers[0].choices == (("SQLite",), ("Tests",))


CARDS = [
    *map(card_from, ("Bash", "Edit", "WebFetch", "ExitPlanMode", "AskUserQuestion")),
    approval("ls\n" * 99, reason=MARKUP * 50, risks=("a risk",) * 6, always=(MARKUP + "x" * 400,)),
    approval("ls\n" * 99, reason="why " * 50, risks=("a long risk " * 9,) * 300, always=("W" * 600,) * 5),
    Questions(MARKUP, "{}", ()),
    Review("Done", ""),
    Notice(MARKUP, MARKUP),
]


@pytest.mark.parametrize("card", CARDS)
def test_every_control_has_a_name_and_a_keyboard_route_and_no_label_reads_markup(shown, card):
    shown.show(card)
    for kind in (QAbstractButton, QLineEdit, QPlainTextEdit):
        for control in shown.balloon.findChildren(kind):
            assert control.accessibleName()
            assert control.focusPolicy() & Qt.FocusPolicy.TabFocus
    assert {label.textFormat() for label in shown.balloon.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


@pytest.mark.parametrize("corner", [(0, 0), (620, 0), (0, 310), (620, 620)])
@pytest.mark.parametrize("card", CARDS)
def test_a_card_is_wholly_on_screen_and_beside_its_buddy(shown, card, corner):
    buddy = QRect(*corner, 176, 180)
    shown.show(card, buddy=buddy)
    assert QGuiApplication.primaryScreen().availableGeometry().contains(shown.balloon.geometry())
    assert not shown.balloon.geometry().intersects(buddy)


def contrast(*colours):
    def luminance(colour):
        parts = (value / 255 for value in bytes.fromhex(colour[1:]))
        red, green, blue = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    return max(map(luminance, colours)) / min(map(luminance, colours))


@pytest.mark.parametrize("t", [theme.LIGHT, theme.DARK])
def test_text_meets_wcag_aa(t):
    pairs = [(ink, paper) for ink in (t.ink, t.faint) for paper in (t.paper, t.well, t.button, t.hover)]
    pairs += [(t.keyword, t.well), (t.string, t.well), (t.danger, t.paper), (t.warning, t.warning_paper)]
    pairs += [(t.added, t.added_paper), (t.removed, t.removed_paper)]
    pairs += [(theme.ON_SESSION_COLOUR, colour) for colour in (*COLOURS, theme.PAPERCLIP_COLOUR)]
    pairs += [(theme.ON_BADGE, theme.URGENT)]
    assert [pair for pair in pairs if contrast(*pair) < 4.5] == []


@pytest.mark.parametrize(
    "text",
    [
        "| a | b |\n|---|---|\n| 1 | `cat ids | xargs rm` |",
        "```sh and delete it all\nls\n```",
        "|wide" * 30 + "\n" + "|-" * 30,
    ],
)
def test_markdown_that_would_lose_text_is_shown_as_its_source(shown, text):
    shown.show(Plan("Plan", text))
    assert shown.text == text


def test_ordinary_tables_and_fences_are_rendered(shown):
    shown.show(
        Plan(
            "Plan", "1. One\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```python\n" + "x = y + " * 30 + "\n```\n" + "z" * 200
        )
    )
    assert not set("|`") & set(shown.text)


def test_what_was_missing_is_no_longer_said_once_it_is_typed(shown):
    shown.show(card_from("ExitPlanMode"))
    shown.click("Revise")
    assert shown.content.problem.isVisible()
    shown.qtbot.keyClicks(shown.content.text_box, "Smaller steps")
    assert not shown.content.problem.isVisible()


def test_a_plan_that_follows_a_small_card_at_the_top_of_the_screen_has_room_to_be_read(shown):
    buddy, modes = QRect(600, 100, 176, 180), tuple(Mode(f"m{n}", f"A mode with a name {n}") for n in range(4))
    shown.show(approval("ls"), buddy=buddy)
    shown.show(Plan("Go ahead?", "- a step\n" * 30, modes=modes), buddy=buddy)
    assert shown.content.body.height() >= EVIDENCE_ROOM


def test_a_notice_shows_the_risks_of_its_request(shown):
    shown.show(Notice("Waiting in the terminal", "rm -r a", verbatim=True, risks=("recursive delete",)))
    assert any("recursive delete" in label.text() for label in shown.content.findChildren(QLabel))


def test_a_notice_makes_way_for_the_terminal_that_it_leads_to(shown):
    card = Notice("Waiting in the terminal", "ls")
    shown.show(card, item=Item("notice", "s1", card, blocking=True))
    with shown.qtbot.waitSignal(shown.content.terminal_wanted):
        shown.click("Go to terminal")
    assert shown.answers == [Dismiss()]
