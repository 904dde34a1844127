"""The order, the filter and the selection of the board, and the card that shows changes."""

import pytest
from msgspec.structs import replace

from clippy.describe.board_list import HEADING, BoardList, key_of, other_waits, spoken, waits_line
from clippy.describe.changes import summary_notes
from clippy.describe.highlight import too_long_start
from clippy.describe.review import changes_card, is_same_card
from clippy.model.board import BoardFigures, EndedSession
from clippy.model.cards import Approval, DetailBlock, Notice, Review
from clippy.model.changes import Changes, ChangeSummary, FailedCommand, FileChange
from clippy.model.snapshot import Item, Pose, Session, Snapshot, State

NOW = 10_000


def session(name, since=1, waits=False, **more):
    state = State.WAITING if waits else State.WORKING
    made = Session(name, "claude", "Claude Code", name, "main", "Olive", "#fff", "", state, "", Pose.IDLE, 0, waits, 0)
    return replace(made, since=since, **more)


def listed(board, *sessions, ended=(), items=(), pointed=None):
    figures = BoardFigures(tuple(EndedSession(each) for each in ended))
    board.update(Snapshot(sessions=sessions, items=items), figures, NOW, pointed)
    return [key_of(entry) for entry in board.entries]


def test_those_that_wait_come_first_and_the_longest_wait_first():
    review = Item("r", "done", Review("Done", "All tests pass"))
    sessions = session("busy"), session("done"), session("new", 900, True), session("old", 400, True)
    board = BoardList()
    assert listed(board, *sessions, items=(review,)) == ["old", "new", "done", "busy"]
    assert (board.selected, board.row.state, board.row.age) == ("old", "Needs you", "2 h 40 min")


def test_no_row_moves_under_the_pointer_even_if_one_ends_or_starts_to_wait():
    board = BoardList()
    listed(board, session("a"), session("b"), session("c"))
    later = session("b"), session("c", waits=True), session("d", waits=True)
    assert listed(board, *later, pointed=1) == ["a", "b", "c", "d"]
    assert board.entries[0].state == "Ended"
    assert listed(board, *later) == ["c", "d", "b"]


def test_a_new_row_does_not_push_the_ended_group_from_under_the_pointer():
    board, ended = BoardList(), [session("z", ended=True)]
    listed(board, session("a"), ended=ended)
    assert listed(board, session("a"), session("b"), ended=ended, pointed=1) == ["a", HEADING]


def test_the_selection_stays_on_a_session_that_ends():
    board = BoardList()
    listed(board, session("a", takes_prompts=True), session("b"))
    listed(board, session("b", waits=True))
    assert (board.selected, board.row.session.ended, board.row.session.takes_prompts) == ("a", True, False)


def test_the_filter_ignores_case_and_finds_ended_sessions_too():
    board, figures = BoardList(), BoardFigures((EndedSession(session("shop", ended=True)),))
    snapshot = Snapshot(sessions=(session("docs"),))
    board.update(snapshot, figures, NOW)
    assert [key_of(entry) for entry in board.entries] == ["docs", HEADING]
    board.set_query("SHOP main", snapshot, figures, NOW)
    assert ([key_of(entry) for entry in board.entries], board.selected) == ([HEADING, "shop"], "shop")
    board.set_query("nothing", snapshot, figures, NOW)
    assert (board.entries, board.row) == ([], None)


def test_a_wait_that_the_filter_hides_is_named_with_its_countdown_and_can_be_reached():
    items = Item("1", "a", Review("", "")), Item("2", "b", Review("", "")), Item("3", "c", Review("", ""), deadline=30)
    board, snapshot = BoardList(), Snapshot(sessions=(session("a"), session("b"), session("c")), items=items)
    board.set_query("nothing", snapshot, BoardFigures(), NOW)
    assert waits_line(snapshot, other_waits(snapshot, "a"), age=5) == "Next: c, 25 s left · 1 more"
    board.go_to_wait(snapshot, BoardFigures(), NOW)
    assert (board.query, board.selected) == ("", "c")


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("## Done\n\n`a` is **fast**\nnow.\n\nMore", "a is fast now."),
        ("# Only", "Only"),
        ("2 * 3 \x1b", "2 * 3 ‹U+001B›"),
    ],
)
def test_a_row_shows_the_start_of_a_review_without_markdown(reply, shown):
    board = BoardList()
    listed(board, session("a", state=State.DONE), items=(Item("r", "a", Review("Done", reply)),))
    assert board.row.doing == shown


def test_a_review_stays_the_same_card_when_its_figures_arrive():
    review = Review("Done", "Reply")
    assert is_same_card(review, replace(review, changes=ChangeSummary(1)))
    assert not is_same_card(review, replace(review, takes_feedback=True))


def test_a_diff_that_is_too_large_is_left_out_and_the_others_are_shown():
    files = FileChange("big", 1, 0, "+x\n" * 200_000), FileChange("small", 1, 0, "+y\n")
    review = Review("Done", "", failed_commands=(FailedCommand("npm test"),))
    card = changes_card(Changes(ChangeSummary(2, 2), files), review)
    assert (too_long_start(card), [block.path for block in card.evidence]) == ("", ["", "small"])
    assert "Failed: npm test\n1 of the files did not fit" in card.evidence[0].text


def test_an_ended_session_that_arrives_after_its_filter_is_selected():
    board, docs = BoardList(), session("docs")
    board.set_query("shop", Snapshot(sessions=(docs,)), BoardFigures(), NOW)
    assert listed(board, docs, ended=[session("shop", ended=True)]) == [HEADING, "shop"]
    assert board.selected == "shop"


@pytest.mark.parametrize(
    ("card", "said"),
    [
        (Approval("Run?", (DetailBlock("ls", "shell"),)), "Run? ls"),
        (Approval("Run?", (DetailBlock("rm -r a", "shell"),), risks=("recursive delete",)), "⚠ Run? rm -r a"),
        (Notice("Waiting", "rm -r a", risks=("recursive delete",)), "⚠ Waiting"),
    ],
)
def test_a_row_names_its_agent_and_marks_a_risky_request(card, said):
    board = BoardList()
    listed(board, session("shop", since=0, waits=True), items=(Item("i", "shop", card, None, blocking=True),))
    assert spoken(board.row) == f"Olive, shop · main, Claude Code, Needs you, {said}"


def test_a_shared_folder_casts_doubt_only_on_changes_that_exist():
    shared = ChangeSummary(shared_with=("Olive",))
    assert summary_notes(shared) == []
    assert "Olive" in summary_notes(replace(shared, files=1))[0]


def test_the_selection_follows_a_launch_when_it_becomes_its_session():
    board = BoardList()
    listed(board, session("launch-1", launch="launch-1"))
    listed(board, session("other", waits=True), session("real", launch="launch-1"))
    assert (board.selected, board.row.session.ended) == ("real", False)
