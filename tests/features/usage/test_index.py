import json
import os
import sqlite3
import sys
import time
import tracemalloc
from contextlib import closing

import psutil
import pytest

from clippy.agents.jsonl import LONGEST_LINE_BYTES, RowDecoder
from clippy.features.usage.refresh import refresh_usage
from clippy.features.usage.scan import SHARED_FROM_BYTES
from tests.kit.home import CLIPPY
from tests.kit.payloads import captured
from tests.kit.transcripts import Tree, claude_row, codex_meta, codex_record, codex_total, line, write
from tests.kit.waiting import until

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

AT = time.time() - 600


def row(key, output, **options):
    return claude_row(key, AT, (0, output, 0, 0), **options)


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


def week(usage):
    return sum(tokens.total for spend in usage.spend for tokens in spend.week.values())


@pytest.fixture
def count(refresh):
    """Refreshes, and returns the week's tokens and the unreadable rows."""
    return lambda: (week(usage := refresh()), usage.unreadable_rows)


@pytest.fixture
def log(home):
    return write(home.root / ".claude/projects/app/a.jsonl", b"")


def test_totals_equal_the_truth_with_several_readers_at_once(home, daemon):
    tree = Tree(home.root)
    tree.grow_claude(3_000_000, calls=5)
    tree.grow_claude(SHARED_FROM_BYTES + 1)
    tree.grow_codex(20)
    commands = [home.spawn([CLIPPY, "usage", "--json"]) for _ in range(2)]
    usage = until(lambda: (found := home.client.usage()).progress is None and found, 30)
    assert week(usage) == sum(sum(each.values()) for agent in tree.truth.values() for each in agent["7d"].values())
    assert [json.loads(command.communicate()[0]) for command in commands] == [tree.truth] * 2
    assert f"{tree.truth['claude']['7d']['opus']['output_tokens']:,}" in home.ok("usage")


def test_a_long_scan_rereads_a_rewritten_file_and_rebuilds_a_damaged_index(home, log):
    def output():
        return json.loads(home.ok("usage", "--json"))["claude"]["7d"]["opus"]["output_tokens"]

    def rows(name, tokens):
        return b"".join(row(f"{name}{n}", tokens, text="x" * (SHARED_FROM_BYTES // 2000)) for n in range(2000))

    append(log, row("a", 5))
    assert output() == 5
    log.write_bytes(rows("b", 1))
    assert output() == 2000
    (index,) = home.paths.usage.glob("*.sqlite")
    with closing(sqlite3.connect(index)) as db, db:
        db.execute("UPDATE files SET memo = x'ff'")
    append(log, rows("c", 2))
    assert output() == 6000


@pytest.mark.usefixtures("refresh")
def test_progress_only_grows_and_ends_complete(home, log):
    append(log, b"".join(row(str(number), 1) for number in range(2000)))
    write(log.with_name("b.jsonl"), row("b", 1))
    shares = []
    refresh_usage(home.paths, shares.append)
    assert len(shares) == 4
    assert shares == sorted(shares)
    assert (shares[0] > 0, shares[-1]) == (True, 1)


def test_a_message_counts_once_by_its_last_row_while_any_copy_lasts(log, count):
    append(log, row("a", 9) * 2)
    write(log.with_name("copy.jsonl"), row("a", 9))
    assert count() == (9, 0)
    append(log, row("a", 159) + row("b", 5, model="<synthetic>"))
    assert count() == (159, 0)
    log.unlink()
    assert count() == (9, 0)


def test_only_new_lines_are_read_and_a_half_written_one_waits(log, count, monkeypatch):
    decoded, decode = [], RowDecoder.decode
    monkeypatch.setattr(RowDecoder, "decode", lambda self, text: decoded.append(text) or decode(self, text))
    append(log, row("a", 1) + row("b", 2)[:50])
    assert count() == (1, 0)
    append(log, row("b", 2)[50:])
    assert count() == count() == (3, 0)
    assert decoded == [row("a", 1), row("b", 2)]


@pytest.mark.parametrize(("content", "total"), [(b"", 0), (row("c", 4) * 2, 4), (row("c", 4) + row("d", 30) * 5, 34)])
def test_a_rewritten_file_is_read_again(log, count, content, total):
    append(log, row("a", 1) + row("b", 2))
    assert count() == (3, 0)
    log.write_bytes(content)
    os.utime(log, (AT, AT))
    assert count() == (total, 0)


def test_bad_rows_are_counted_and_untidy_ones_are_read(log, count):
    bad = b"\xff not json\n[1]\n" + row("x", -1) + row("y", 10**30) + b"[" * 100_000 + b"\n"
    cut_emoji = row("b", 2, text="CUT").replace(b"CUT", b"\\ud83d").replace(b"\n", b"\r\n\r\n")
    append(log, b"\xef\xbb\xbf" + row("a", 1) + bad + cut_emoji + line(AT, type="new", message=3) + row("c", 4).strip())
    os.mkfifo(log.with_name("pipe.jsonl"))
    assert count() == count() == (7, 5)


def test_an_enormous_growing_line_counts_in_bounded_memory(log, count):
    enormous = row("a", 1, text='a "b\\' * LONGEST_LINE_BYTES)
    append(log, enormous[:-500])
    assert count() == (0, 0)
    append(log, enormous[-500:] + row("b", 2))
    tracemalloc.start()
    found, peak = count(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == (3, 0)
    assert peak < len(enormous) / 2


def test_a_damaged_or_newer_index_is_rebuilt(home, log, count):
    append(log, row("a", 1))
    count()
    (index,) = home.paths.usage.glob("*.sqlite")
    for content in (b"junk" * 999, index.read_bytes()[:6000]):
        index.write_bytes(content)
        assert count() == (1, 0)
    with closing(sqlite3.connect(index)) as db:
        db.executescript("UPDATE hours SET output = 50; PRAGMA user_version = 99")
    assert count() == (1, 0)


@pytest.mark.parametrize("parent_kept", [True, False])
@pytest.mark.parametrize("totals", [[(0, 40, 40), (0, 100, 60), (9, 150, 50)], [(9, 150, 50)], [(9, 50, 50)]])
def test_an_older_fork_adds_only_its_own(home, count, totals, parent_kept):
    folder = home.root / ".codex/sessions/2026/01/01"
    if parent_kept:
        parent = codex_meta(AT, "p") + codex_total(AT + 5, 40, 40) + codex_total(AT + 9, 100, 60) * 2
        write(folder / "rollout-p.jsonl", parent)
    fork = write(folder / "rollout-f.jsonl", codex_meta(AT + 60, "f", "p"))
    for delay, total, last in totals:
        count()
        append(fork, codex_total(AT + 60 + delay, total, last))
    assert count() == (50 + 100 * parent_kept, 0)


def test_a_rollout_counts_once_as_it_is_compressed(home, count):
    content = codex_meta(AT, "t") + codex_total(AT, 7, 7) + codex_record("r", AT, (1, 2, 3, 4))
    plain = write(home.root / ".codex/sessions/2026/01/01/rollout-t.jsonl", content)
    packed = write(plain.with_suffix(".jsonl.zst"), zstd.compress(content)[:30])
    assert count() == (17, 1)
    packed.write_bytes(zstd.compress(content))
    assert count() == (17, 0)
    plain.unlink()
    assert count() == (17, 0)


@pytest.mark.long
def test_folders_from_the_install_and_from_hooks_count_and_the_worker_leaves(home):
    write(home.root / "installed/projects/app/a.jsonl", row("a", 1))
    heard = write(home.root / "other/projects/app/b.jsonl", row("b", 2))
    home.ok("hooks", "install", "--agent", "claude", CLAUDE_CONFIG_DIR=home.root / "installed")
    daemon = psutil.Process(home.start_daemon(CLAUDE_CONFIG_DIR=None).pid)
    home.tell(captured("UserPromptSubmit", transcript_path=str(heard)))
    until(home.paths.usage_places.exists)
    assert not home.paths.usage.exists()
    until(lambda: week(home.client.usage()) == 3, 30)
    until(lambda: not daemon.children(), 30)
    until(lambda: week(home.client.usage()) == 3, 30)


def test_half_an_emoji_in_an_id_or_a_model_still_counts(count, log):
    write(log, row("HALF", 3, model="HALF").replace(b"HALF", rb"\ud83d"))
    assert count() == (3, 0)


def test_the_command_loads_no_listener_and_no_asyncio(home):
    code = "import sys; from clippy.cli import main; main(); print(*sys.modules)"
    loaded = home.spawn([sys.executable, "-c", code, "usage"]).communicate(timeout=30)[0].split()
    assert "clippy.agents.claude.usage_reader" in loaded
    assert [name for name in loaded if name == "asyncio" or name.endswith(".listener")] == []
