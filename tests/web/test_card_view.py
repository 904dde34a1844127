import msgspec
import pytest

from clippy.describe.highlight import MAX_SHOWN_CHARS
from clippy.describe.unified import unified
from clippy.model import ClippyError
from clippy.model.cards import Approval, DetailBlock, Mode, Option, Plan, Question, Questions
from clippy.model.forms import Form
from clippy.model.snapshot import Item
from clippy.web.card_view import card_view
from clippy.web.diff_elements import Comment, Unfold, commented_note, unfolded_nodes
from clippy.web.elements import code_nodes

COMMAND = (DetailBlock("ls", "shell"),)


def view(card):
    return msgspec.to_builtins(card_view(Item("i1", "s1", card)))


def labels(card):
    return [offer["label"] for offer in view(card)["offers"]]


def words(node):
    return node if isinstance(node, str) else "".join(map(words, node.children))


def test_a_mark_covers_several_lines():
    (code,) = code_nodes([DetailBlock("ls; rm \\\n  -rf x; ls", "shell", marks=((4, 16),))])
    marked = ["".join(words(span) for span in line.children if "risky" in span.kind) for line in code.children]
    assert marked == ["rm \\", "  -rf x"]


def test_a_diff_s_last_line_break_adds_no_line():
    _, code = code_nodes([DetailBlock("--- a\n+++ a\n@@ -0,0 +1 @@\n+x\n", "diff", "a")])
    assert list(map(words, code.children)) == ["@@ -0,0 +1 @@", "+x"]


def test_a_reason_is_whole_or_else_nothing_can_be_allowed():
    reason = "A line.\n" * 500
    assert view(Approval("Fetch?", COMMAND, reason))["reason"] == reason
    assert labels(Approval("Fetch?", COMMAND, "x" * (MAX_SHOWN_CHARS + 1))) == ["Deny", "Answer in terminal"]


def test_what_cannot_be_approved_has_no_such_button_and_no_modes():
    card = Approval("Call?", COMMAND, always=("a rule",), can_allow=False)
    assert labels(card) == ["Answer in terminal", "Deny"]
    assert "own terminal" in view(card)["caveat"]
    modes = (Mode("acceptEdits", "Accept edits", "edits files unasked"),)
    assert view(Plan("Plan?", "Do it", modes))["modes"][1]["effect"] == "edits files unasked"
    assert view(Plan("Plan?", " ", modes))["modes"] == []
    assert "Approve" not in labels(Plan("Plan?", " ", modes))


def test_previews_and_unknown_fields_are_verbatim():
    question = Question("Which?", (Option("One", preview="a  *b*\n\u202e"),))
    shown = card_view(Item("i1", "s1", Questions("A question", "", (question,), '{"new": 1}')))
    assert shown["questions"][0]["options"][0]["preview"] == "a  *b*\n‹U+202E›"
    assert words(shown["body"][-1]) == '{"new": 1}'


def long_edit():
    source = "".join(f"line {n}\n" for n in range(1, 501))
    diff = unified(source, source.replace("line 500", "last"), "a.txt")
    return Approval("Edit?", (DetailBlock(diff, "diff", "a.txt", path="a.txt", source=source),))


def test_a_file_reaches_the_page_only_as_its_fold_is_opened():
    assert "line 7" not in repr(view(long_edit()))
    *lines, rest = unfolded_nodes(long_edit(), Unfold("i1", 0, 0, skip=200))
    assert (words(lines[0]), words(lines[-1]), words(rest)) == (" line 201", " line 400", "96 unchanged lines")
    assert rest.data == {"row": 0, "step": 400}


@pytest.mark.parametrize("place", [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, 99, 0), (0, 0, 496), (0, 0, -1)])
def test_a_fold_that_does_not_exist_is_refused(place):
    with pytest.raises(ClippyError, match="look again"):
        unfolded_nodes(long_edit(), Unfold("i1", *place))


@pytest.mark.parametrize(("card", "block"), [(long_edit(), 0), (long_edit(), None), (Plan("Plan?", "One"), None)])
def test_a_comment_on_no_line_is_refused(card, block):
    with pytest.raises(ClippyError, match="nothing to quote"):
        commented_note(card, Comment("i1", (50, 0), (60, 0), "", "words", block))


@pytest.mark.parametrize(
    ("url", "remark"),
    [
        ("https://bank.example@evil.example/", "The site is evil.example"),
        ("https://evil.example\\@bank.example/", "The site is evil.example"),
        ("https://[broken/", "This address names no site."),
    ],
)
def test_an_address_names_the_site_that_a_browser_would_open(url, remark):
    shown = card_view(Item("i1", "s1", Questions("Open?", "", (), form=Form("stub", "", url=url))))
    assert list(map(words, shown["body"][:2])) == [url, remark]
