import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clippy.describe.text import exact_line, one_line, prose, visible


@pytest.mark.parametrize("char", "\x00\x1b\r\x7f\x9b\xa0\xad\u200b\u200d\u202e\u2028\u2066\u3164\ufe0f\ufeff\U000e0041")
def test_what_cannot_be_seen_is_spelled_out(char):
    assert visible(f"rm{char}-rf") == f"rm‹U+{ord(char):04X}›-rf"


def test_ordinary_text_is_untouched():
    assert visible("echo 'é 日本語 שלום 🎉'\n\t<b>&amp;") == "echo 'é 日本語 שלום 🎉'\n\t<b>&amp;"


def test_prose_keeps_what_writing_needs():
    assert prose("👩\u200d💻\r\nnext\u202e") == "👩\u200d💻\nnext‹U+202E›"


def test_lines_stay_single_and_say_where_they_were_cut():
    assert (one_line("a\n  b"), one_line("abcdef", 4), exact_line("a\nb")) == ("a b", "abc…", "a‹U+000A›b")


@given(st.text())
def test_no_control_or_format_character_survives(text):
    assert not {unicodedata.category(char) for char in visible(text) if char not in "\n\t"} & {"Cc", "Cf", "Zl", "Zp"}
