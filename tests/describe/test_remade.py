from clippy.describe.cards import UNKNOWN_RESULT, approval
from clippy.describe.proposals import remade
from clippy.model.actions import Edit, Proposal


def test_a_uniform_edit_loses_its_allow_when_its_file_no_longer_matches_exactly(tmp_path):
    (file := tmp_path / "a.py").write_text("x = 1\n")
    edit, folder = Edit(str(file), "x = 1", "x = 2", uniform=True), str(tmp_path)
    card = approval(edit, folder, folder)
    file.write_text("x  =  1\n")
    again = remade(card, Proposal(edit, folder, folder))
    assert (card.can_allow, again.can_allow, again.reason) == (True, False, UNKNOWN_RESULT)

    file.write_text("x = 1\n")
    restored = remade(again, Proposal(edit, folder, folder))
    assert (restored.can_allow, restored.reason) == (True, "")


def test_a_uniform_edit_that_does_not_match_exactly_has_no_allow_from_the_start(tmp_path):
    (tmp_path / "a.py").write_text("x  =  1\n")
    card = approval(Edit("a.py", "x = 1", "x = 2", uniform=True), str(tmp_path), str(tmp_path))
    assert (card.can_allow, card.reason) == (False, UNKNOWN_RESULT)
