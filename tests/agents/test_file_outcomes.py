import pytest

from clippy.agents.common.file_outcomes import proposal_of
from clippy.describe.proposals import approval_for
from clippy.model.actions import Reported


@pytest.mark.parametrize("header", ["", "Index: a.txt\n--- a.txt\n+++ a.txt\n"])
def test_an_agent_s_own_diff_keeps_every_hunk(tmp_path, header):
    hunks = "@@ -1 +1 @@\n-one\n+1\n@@ -9 +9 @@\n-nine\n+9\n"
    card = approval_for(proposal_of([Reported("a.txt", header + hunks)], str(tmp_path)))
    assert card.detail.endswith(hunks)
    assert "Index:" not in card.detail
