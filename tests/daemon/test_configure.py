import pytest

from clippy.model import ClippyError
from clippy.model.settings import Outfit


def test_a_change_applies_at_once_and_is_kept(home, daemon):
    home.client.configure({"perch": False, "projects": {"My.app": {"size": "l"}, "other": {"size": "s"}}})
    home.client.configure({"projects": {"other": None}})
    settings = home.client.snapshot().settings
    assert (settings.perch, settings.projects) == (False, {"My.app": Outfit(size="l")})
    kept = home.paths.settings.read_text()
    assert "version = 1\nperch = false" in kept

    with pytest.raises(ClippyError, match=r"projects\.x\.size = 'huge'"):
        home.client.configure({"perch": True, "projects": {"x": {"size": "huge"}}})
    assert home.paths.settings.read_text() == kept
