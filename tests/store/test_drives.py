import codecs

import pytest

from clippy.model import ClippyError
from clippy.model.drive import Drive, Row
from clippy.store.drives import DriveStore

DRIVE = Drive("one", "codex", "Codex", "/code/app", "app", "#5b9dff", "Hello")
ROWS = [Row("a", "person", "Hello\nthere\u2028é"), Row("b", "tool", "Running: ls")]


@pytest.fixture
def store(tmp_path):
    store = DriveStore(tmp_path / "drives")
    store.save(DRIVE)
    store.append("one", [ROWS[0], Row("b", "tool", "Running: ls", "running")])
    store.append("one", ROWS[1:])
    return store


def test_files_saved_by_another_editor_read_the_same(store):
    for file in store.folder.iterdir():
        file.write_bytes(codecs.BOM_UTF8 + b"\r\n" + file.read_bytes().replace(b"\n", b" \r\n\r\n") + b"\r\n")
    assert (store.drives(), store.rows("one")) == ([DRIVE], ROWS)


def test_a_line_cut_short_costs_only_itself(store):
    with (store.folder / "one.jsonl").open("ab") as file:
        file.write(b'\n{"type":"Row","id":"c","ro')
    store.append("one", [later := Row("d", "agent", "Later")])
    *before, note, after = store.rows("one")
    assert (before, note.text, after) == (ROWS, "Line 5 of one.jsonl is damaged, and is left out.", later)


@pytest.mark.parametrize(("name", "read"), [("one.json", DriveStore.drive), ("one.jsonl", DriveStore.rows)])
def test_a_newer_format_is_refused(store, name, read):
    file = store.folder / name
    file.write_text(file.read_text().replace('"version":1', '"version":2'))
    with pytest.raises(ClippyError, match="newer Clippy"):
        read(store, "one")
