"""Reading a transcript backwards, past lines of any length."""

import json
import tracemalloc

import msgspec
import pytest

from clippy.agents import jsonl_ends
from clippy.agents.jsonl_ends import MAX_LINE_BYTES, latest_rows

MIB = 2**20


class Row(msgspec.Struct):
    number: int


def row(number, size=0):
    return json.dumps({"number": number, "text": "x" * size}).encode()


def numbers(path, **options):
    return [each.number for each in latest_rows(str(path), Row, **options)]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("ending", [b"", b"\n", b'\n{"number": 9'])
def test_rows_of_every_size_come_newest_first(tmp_path, newline, ending):
    sizes = [MAX_LINE_BYTES, 0, 16 * 1024 - 26, 16 * 1024, MAX_LINE_BYTES, 2 * MIB, 5]
    (path := tmp_path / "t").write_bytes(newline.join(row(*each) for each in enumerate(sizes)) + ending)
    assert numbers(path) == [6, 5, 3, 2, 1]
    assert numbers(path, from_opening=lambda start: Row(int(start[11:12]))) == [6, 5, 4, 3, 2, 1, 0]


def test_an_enormous_line_is_never_loaded_and_only_its_new_part_is_searched(tmp_path):
    with (path := tmp_path / "t").open("wb") as file:
        file.write(row(1) + b"\n")
        file.truncate(100 * MIB)
    tracemalloc.start()
    try:
        assert numbers(path) == [1]
        assert tracemalloc.get_traced_memory()[1] < 4 * MAX_LINE_BYTES
    finally:
        tracemalloc.stop()

    # A row put into the part that was searched would be found if that part were read again.
    with path.open("r+b") as file:
        file.seek(50 * MIB)
        file.write(b"\n" + row(2) + b"\n")
        file.truncate(120 * MIB)
    assert numbers(path) == [1]
    jsonl_ends._long_lines.clear()
    assert numbers(path) == [2, 1]


def test_a_byte_order_mark_or_half_a_surrogate_pair_loses_no_row(tmp_path):
    (file := tmp_path / "rows.jsonl").write_bytes(
        b"\xef\xbb\xbf" + row(1) + b'\n{"number": 2, "text": "cut \\ud83d"}\n'
    )
    assert (numbers(file), jsonl_ends.first_row(str(file), Row)) == ([2, 1], Row(1))
