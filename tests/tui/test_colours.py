import pytest

from clippy.core.pet_names import COLOURS
from clippy.tui.colours import AMBER, mid_tone
from tests.desktop.test_cards import contrast


@pytest.mark.parametrize("colour", [AMBER, *map(mid_tone, COLOURS)])
def test_coloured_text_shows_on_white_and_on_black(colour):
    assert min(contrast(colour, "#ffffff"), contrast(colour, "#000000")) > 4
