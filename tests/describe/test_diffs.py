import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clippy.describe.diffs import file_change, unified
from clippy.model.actions import Edit, Write


def changed_lines(evidence):
    return [line for line in evidence.text.split("\n")[2:] if line[0] in "+-"]


def applied(before, diff):
    old, new, at = re.findall(r"[^\n]*\n|[^\n]+", before), [], 0
    for line in re.findall(r"(?s:.+?)\n(?!\\)", diff + "\n")[2:]:
        line = line.removesuffix("\n\\ No newline at end of file\n")
        if hunk := re.match(r"@@ -(\d+),(\d+)", line):
            start = int(hunk[1]) - bool(int(hunk[2]))
            new, at = new + old[at:start], start
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        if line[0] != "-":
            new.append(line[1:])
    return "".join(new + old[at:])


TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "--- x\n", "d", "\f"]), max_size=30).map("".join)


@given(TEXTS, TEXTS)
def test_a_diff_holds_the_whole_change(before, after):
    assert applied(before, unified(before, after, "f")) == after


def test_a_huge_rewrite_is_still_whole():
    before, after = ("".join(f"{word} {n}\n" for n in range(5000)) for word in ("old", "new"))
    assert applied(before, unified(before, after, "f")) == after


@pytest.mark.parametrize("saved", [b"x = 1\ny = 1\nx = 1\n", b"x = 1\r\ny = 1\r\nx = 1\r\n"])
def test_an_edit_is_shown_in_its_place_in_the_file(tmp_path, saved):
    (tmp_path / "a.py").write_bytes(saved)
    evidence = file_change(Edit("a.py", "x = 1\ny", "x = 2\ny"), str(tmp_path))
    assert evidence.text.split("\n")[2:] == ["@@ -1,3 +1,3 @@", "-x = 1", "+x = 2", " y = 1", " x = 1"]


def test_replace_all_shows_every_place(tmp_path):
    (tmp_path / "a").write_text("x\nkeep\nx\n")
    assert changed_lines(file_change(Edit("a", "x", "y", everywhere=True), str(tmp_path))) == ["-x", "+y", "-x", "+y"]


def test_a_write_shows_what_it_overwrites(tmp_path):
    (tmp_path / "a").write_text("precious\n")
    assert changed_lines(file_change(Write("a", "new\n"), str(tmp_path))) == ["-precious", "+new"]
    assert file_change(Write("b", "new\n"), str(tmp_path)).label == "b (new file)"


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (os.mkfifo, "not a regular file"),
        (lambda path: path.write_bytes(b"\xff\xfe"), "not UTF-8"),
        (lambda path: path.write_text("other"), "not in the file"),
        (lambda path: None, "no such file"),
    ],
)
def test_where_the_disk_cannot_be_compared_the_card_says_why(tmp_path, make, why):
    make(tmp_path / "a")
    evidence = file_change(Edit("a", "old\n", "new\n"), str(tmp_path))
    assert why in evidence.label
    assert changed_lines(evidence) == ["-old", "+new"]
