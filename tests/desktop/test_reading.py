"""What a card draws, and that nothing is approved before its end has been in view."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextCursor
from PySide6.QtWidgets import QAbstractButton

from clippy.desktop.cards import pages, read_guard
from clippy.desktop.cards.read_guard import AT_THE_END, SHOW_THE_REST
from clippy.desktop.theme import code_font
from clippy.model import ClippyError
from clippy.model.answers import Allow, Always, Deny
from clippy.model.cards import Approval, DetailBlock, Mode, Option, Plan, Question, Questions, Review
from tests.kit.cards import approval

LONG = "echo hi\n" * 80 + "rm -rf build"
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(autouse=True)
def short_pause(monkeypatch):
    """The pause ends only when a test lets Qt run its timers."""
    monkeypatch.setattr(read_guard, "PAUSE_MS", 1)


def bar(shown):
    return shown.content.body.view.verticalScrollBar()


@pytest.mark.parametrize(("card", "label"), [(approval(LONG), "Allow"), (Plan("Plan", LONG), "Approve")])
def test_quick_clicks_show_every_line_and_approve_only_after_a_pause(shown, card, label):
    shown.show(card)
    button, height = shown.named(SHOW_THE_REST), shown.content.body.view.viewport().height()
    for click in [shown.qtbot.mouseClick, shown.qtbot.mouseDClick] * 10:
        before = bar(shown).value()
        click(button, LEFT)
        assert bar(shown).value() - before < height
    assert (shown.answers, button.accessibleName(), bar(shown).value()) == ([], AT_THE_END, bar(shown).maximum())
    shown.qtbot.waitUntil(lambda: button.accessibleName() == label)
    shown.click(label)
    assert shown.answers == [Allow()]


def test_the_hotkey_scrolls_and_says_that_nothing_was_allowed(shown):
    shown.show(approval(LONG))
    while bar(shown).value() < bar(shown).maximum():
        with pytest.raises(ClippyError, match="Nothing was allowed"):
            shown.content.press_by_key(approve=True)
    assert shown.answers == []
    shown.qtbot.waitUntil(lambda: bool(shown.named("Allow")))
    assert (shown.content.press_by_key(approve=True), shown.answers) == ("Allow", [Allow()])


def test_deny_works_at_once_and_a_grant_does_not(shown):
    shown.show(approval(LONG, always=("a rule",), modes=(Mode("edits", "edits", "Edits run unasked"),)))
    shown.click("Always allow")
    shown.click("Allow, and switch to edits")
    shown.click("Deny")
    assert shown.answers == [Deny("")]


def test_a_press_that_began_before_the_end_was_reached_does_not_approve(shown):
    shown.show(approval(LONG))
    button = shown.named(SHOW_THE_REST)
    shown.qtbot.mousePress(button, LEFT)
    bar(shown).setValue(bar(shown).maximum())
    shown.qtbot.mouseRelease(button, LEFT)
    assert shown.answers == []


def test_reaching_the_end_by_key_counts_and_stays_counted(shown):
    shown.show(approval(LONG))
    shown.qtbot.keyClick(shown.content.body.view, Qt.Key.Key_End)
    shown.qtbot.keyClick(shown.content.body.view, Qt.Key.Key_Home)
    shown.click("Allow")
    assert shown.answers == [Allow()]


@pytest.mark.parametrize("kind", [Plan, Review])
def test_raw_shows_the_source_from_its_top_and_does_not_count_as_reading(shown, kind):
    source = "# **Step**\n" * 40 + "`end`"
    shown.show(kind("Title", source))
    rendered = shown.text
    bar(shown).setValue(bar(shown).maximum() - 20)
    for expected in (source, rendered, source):
        shown.qtbot.keyClick(shown.named("Raw"), Qt.Key.Key_Space)
        shown.balloon.grab()
        assert (shown.text, bar(shown).value(), shown.content.body.has_unread) == (expected, 0, True)
    assert "*" not in rendered


def test_a_long_diff_is_laid_out_a_page_at_a_time_and_only_its_real_end_counts(shown):
    lines = "+a\n-b\n" * 3000 + "+last"
    shown.show(Approval("Edit?", (DetailBlock(f"--- a\n+++ b\n{lines}", "diff", "a.txt"),)))
    assert shown.text.count("\n") < pages.PAGE_PARTS
    bar(shown).setValue(bar(shown).maximum())
    shown.balloon.grab()
    assert shown.content.body.has_unread
    shown.qtbot.waitUntil(lambda: not shown.content.body.has_unread, timeout=30_000)
    assert [line.replace(" ", "") for line in shown.text.split("\n")[2:]] == lines.split("\n")


@pytest.mark.parametrize(
    ("diff", "label", "expected"),
    [
        ("--- a\n+++ b\n+new", "", "b   +1 −0\nwas a\n+ new"),
        ("-old\n+new\n+newer", "a.txt", "a.txt   +2 −1\n- old\n+ new\n+ newer"),
        (
            "--- a\n+++ a\n@@ -9 +9 @@\n-x\n+y\n@@ -20,0 +21 @@\n+z",
            "a (a remark)",
            "a   +2 −1\na remark\n 9 - x\n 9 + y\n   ⋯ 11 unchanged lines\n21 + z",
        ),
    ],
)
def test_a_diff_has_a_heading_in_place_of_its_header_and_numbers_where_they_are_known(shown, diff, label, expected):
    shown.show(Approval("Edit?", (DetailBlock(diff, "diff", label),)))
    assert shown.text == expected


def test_one_huge_word_keeps_every_character(shown):
    word = "0123456789" * 3000
    shown.show(approval(word))
    assert shown.text.replace("\n", "") == word


def test_the_part_of_a_command_that_a_risk_is_about_is_marked(shown):
    shown.show(Approval("Run?", (DetailBlock("ls; rm -rf x", "shell", marks=((4, 12),)),)))
    cursor, marked = QTextCursor(shown.content.body.view.document()), ""
    for char in shown.text:
        cursor.movePosition(QTextCursor.MoveOperation.NextCharacter)
        marked += char if cursor.charFormat().fontWeight() == QFont.Weight.Bold else ""
    assert marked == "rm -rf x"


def test_no_reason_or_risk_is_cut(shown):
    reason, risks = "word " * 400 + "and last", tuple(f"risk number {n}." for n in range(30))
    shown.show(approval("ls", reason=reason, risks=risks))
    assert reason in shown.text
    assert all(shown.named(f"⚠ {risk}") or risk in shown.text for risk in risks)
    assert shown.named(SHOW_THE_REST)


def test_a_reason_too_long_to_show_takes_allow_away(shown):
    shown.show(approval("ls", reason="word " * 70_000))
    assert (shown.named("Allow"), shown.named(SHOW_THE_REST), bool(shown.named("Deny"))) == (None, None, True)


def test_a_grant_counts_only_when_its_small_print_is_in_view(shown):
    shown.show(approval("ls", always=tuple(f"rule {n} " * 80 for n in range(5))))
    shown.footer.more.click()
    shown.balloon.grab()
    last = [each for each in shown.content.findChildren(QAbstractButton) if each.accessibleName() == "Always allow"][-1]
    while not shown.answers:
        was_in_view = last.visibleRegion().contains(last.rect().bottomLeft())
        shown.qtbot.mouseClick(last, LEFT)
        assert bool(shown.answers) == was_in_view
    assert shown.answers == [Always(4)]


def test_the_chosen_mode_says_what_it_lets_through(shown):
    shown.show(Plan("Plan", "Do it", (Mode("a", "Edits", "Edits run unasked"), Mode("b", "Ask", "Everything asks"))))
    shown.click("Edits")
    assert (bool(shown.named("Edits run unasked")), shown.named("Everything asks")) == (True, None)


def test_previews_and_unknown_fields_are_verbatim(shown):
    preview = "def f(*a):\n\treturn  <b>*a*</b>"
    shown.show(Questions("Q", "", (Question("Which?", (Option("One", preview=preview),)),), '{"x": 1}'))
    document = shown.named("Preview of One").document
    assert (document.toPlainText(), document.defaultFont()) == (preview, code_font())
    assert shown.named("Also in this request").document.toPlainText().endswith('{"x": 1}')


def test_too_many_options_are_shown_as_text_and_left_to_the_terminal(shown):
    shown.show(Questions("Q", "the detail", (Question("Which?", tuple(Option(str(n)) for n in range(2000))),)))
    assert (shown.text, shown.named("Submit answer")) == ("the detail", None)
    assert shown.named("Answer in terminal")
