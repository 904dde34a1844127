"""A change to a file, as a unified diff against what is on disk."""

import difflib
import re

from clippy.describe.disk import THIS_DISK, Disk, Unreadable, read_text
from clippy.describe.text import exact_line
from clippy.model.actions import Edit, Write
from clippy.model.cards import Evidence

MAX_COMPARED_LINES = 2000  # difflib is quadratic; a larger changed stretch is shown as replaced whole
CONTEXT = 3


def file_change(change: Edit | Write, folder: str, disk: Disk = THIS_DISK) -> Evidence:
    try:
        before = read_text(disk, folder, change.path)
    except Unreadable as why:
        return _as_asked(change, f"not compared with the disk: {why}")
    if isinstance(change, Write):
        after = change.content
    elif not change.old and not before:
        after = change.new
    elif before is None:
        return _as_asked(change, "no such file on disk")
    else:
        if change.old not in before:  # agents edit a CRLF file as if it had plain line ends
            before = before.replace("\r\n", "\n")
        if not change.old or change.old not in before:
            return _as_asked(change, "the text to replace is not in the file on disk")
        after = before.replace(change.old, change.new, -1 if change.everywhere else 1)
    remark = " (new file)" if before is None else " (no change)" if before == after else ""
    return Evidence(unified(before, after, change.path), "diff", change.path + remark)


def _as_asked(change: Edit | Write, why: str) -> Evidence:
    old, new = (change.old, change.new) if isinstance(change, Edit) else ("", change.content)
    scope = "every occurrence; " if isinstance(change, Edit) and change.everywhere else ""
    return Evidence(unified(old, new, change.path), "diff", f"{change.path} ({scope}{why})")


def unified(before: str | None, after: str | None, path: str) -> str:
    """A diff from `before` to `after`, where None is a file that does not exist."""
    old, new = _lines(before or ""), _lines(after or "")
    shorter = min(len(old), len(new))
    head = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    tail = next((i for i in range(shorter - head) if old[-1 - i] != new[-1 - i]), shorter - head)
    skipped, trimmed = max(0, head - CONTEXT), max(0, tail - CONTEXT)
    old, new = old[skipped : len(old) - trimmed], new[skipped : len(new) - trimmed]

    rows = [diff_header(None if before is None else path, None if after is None else path)]
    if min(len(old), len(new)) > MAX_COMPARED_LINES:
        rows.append(_hunk(skipped, len(old), skipped, len(new)))
        rows += ["-" + line for line in old] + ["+" + line for line in new]
    else:
        for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT):
            (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
            rows.append(_hunk(skipped + old_start, old_end - old_start, skipped + new_start, new_end - new_start))
            for tag, old_from, old_to, new_from, new_to in group:
                rows += [(" " if tag == "equal" else "-") + line for line in old[old_from:old_to]]
                rows += ["+" + line for line in new[new_from:new_to] if tag != "equal"]
    return "".join(row if row.endswith("\n") else row + "\n\\ No newline at end of file\n" for row in rows)[:-1]


def diff_header(old: str | None, new: str | None) -> str:
    """Always two lines, whatever the names hold."""
    return f"--- {exact_line(old or '/dev/null')}\n+++ {exact_line(new or '/dev/null')}\n"


def _lines(text: str) -> list[str]:
    # str.splitlines also breaks at form feeds and the like, which would start a line with no sign.
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _hunk(old_start: int, old_count: int, new_start: int, new_count: int) -> str:
    return f"@@ -{old_start + bool(old_count)},{old_count} +{new_start + bool(new_count)},{new_count} @@\n"
