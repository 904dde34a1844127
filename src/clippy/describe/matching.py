"""Which lines two texts share, found in bounded time.

Patience matching is quick, but it pairs only lines that occur once. Myers's search pairs the rest, and it is quadratic
in the number of changes, so it has a budget. Lines that are left unpaired make a diff longer, and never wrong.
"""

from collections.abc import Iterator
from typing import NamedTuple

MAX_STEPS = 400_000  # a step takes about a microsecond
LINES_PER_STEP = 100  # comparing two slices is that much quicker
ROUND_CHANGES = 100  # the search then keeps the path that came furthest, and starts again from its end
MAX_PATIENCE_LINES = 500_000  # of both texts together


class Run(NamedTuple):
    """Consecutive lines that are the same in both texts."""

    old: int
    new: int
    size: int


def shared_runs(old: list[str], new: list[str]) -> list[Run]:
    """In order. A change of a few lines always gives the shortest diff."""
    runs, end = _Search().advance(old, new, (0, 0), ROUND_CHANGES)
    if end == (len(old), len(new)):
        return runs
    if len(old) + len(new) > MAX_PATIENCE_LINES:
        return list(_Search().rounds(old, new))
    # A line that is in one text only cannot be paired. Leaving those out spares the search most of the changes.
    common = set(old).intersection(new)
    old_at, new_at = ([at for at, line in enumerate(lines) if line in common] for lines in (old, new))
    runs, next_old, next_new, size = [], 0, 0, 0
    for i, j in _pairs([old[at] for at in old_at], [new[at] for at in new_at]):
        if (old_at[i], new_at[j]) != (next_old, next_new):
            runs.append(Run(next_old - size, next_new - size, size))
            size = 0
        next_old, next_new, size = old_at[i] + 1, new_at[j] + 1, size + 1
    return [run for run in (*runs, Run(next_old - size, next_new - size, size)) if run.size]


def myers_runs(old: list[str], new: list[str]) -> list[Run] | None:
    """Exactly the runs of Myers's algorithm, or None if finding them would take too long."""
    runs, end = _Search().advance(old, new, (0, 0), len(old) + len(new))
    return runs if end == (len(old), len(new)) else None


def _pairs(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    from patiencediff import unique_lcs  # it takes 1 MiB, and most requests have no diff

    search, i, j = _Search(), 0, 0
    for old_anchor, new_anchor in [*unique_lcs(old, new), (len(old), len(new))]:
        if i < old_anchor and j < new_anchor:
            for run in search.rounds(old[i:old_anchor], new[j:new_anchor]):
                yield from ((i + run.old + step, j + run.new + step) for step in range(run.size))
        if old_anchor < len(old):
            yield old_anchor, new_anchor
        i, j = old_anchor + 1, new_anchor + 1


_Path = tuple[Run, "_Path"] | None  # the last run, and the path before it


class _Search:
    def __init__(self) -> None:
        self.steps_left = MAX_STEPS

    def rounds(self, old: list[str], new: list[str]) -> Iterator[Run]:
        if old == new:  # common between two anchors, and uses no steps
            yield Run(0, 0, len(old))
            return
        at = (0, 0)
        while self.steps_left > 0 and at[0] < len(old) and at[1] < len(new):
            runs, at = self.advance(old, new, at, ROUND_CHANGES)
            yield from runs

    def advance(
        self, old: list[str], new: list[str], start: tuple[int, int], changes: int
    ) -> tuple[list[Run], tuple[int, int]]:
        """Returns the path that gets furthest with at most `changes` lines added or removed, and where it ends."""
        old_size, new_size = len(old), len(new)
        # For each diagonal (old line number minus new line number): how far along `old` it got, and by which path.
        arrivals: dict[int, tuple[int, _Path]] = {start[0] - start[1]: (start[0], None)}
        best: tuple[int, int, _Path] = (*start, None)
        for _ in range(changes + 1):
            following: dict[int, tuple[int, _Path]] = {}
            for diagonal in sorted(arrivals):
                i, path = arrivals[diagonal]
                j = i - diagonal
                if i < old_size and j < new_size and old[i] == new[j]:
                    size = self._run_size(old, new, i, j)
                    i, j, path = i + size, j + size, (Run(i, j, size), path)
                if i + j > best[0] + best[1]:
                    best = (i, j, path)
                self.steps_left -= 1
                if self.steps_left <= 0 or (i == old_size and j == new_size):
                    return _unrolled(best[2]), best[:2]
                if j < new_size and following.get(diagonal - 1, (-1, None))[0] <= i:  # a tie goes to the added line
                    following[diagonal - 1] = (i, path)
                if i < old_size:
                    following[diagonal + 1] = (i + 1, path)
            arrivals = following
        return _unrolled(best[2]), best[:2]

    def _run_size(self, old: list[str], new: list[str], i: int, j: int) -> int:
        """Compares ever longer slices, because a run can have millions of lines."""
        most, size, stride = min(len(old) - i, len(new) - j), 1, 1
        while stride := min(stride, most - size, 4096):
            self.steps_left -= 1 + stride // LINES_PER_STEP
            if old[i + size : i + size + stride] == new[j + size : j + size + stride]:
                size, stride = size + stride, stride * 2
            else:
                most, stride = size + stride - 1, stride // 2
        return size


def _unrolled(path: _Path) -> list[Run]:
    runs = []
    while path:
        run, path = path
        runs.append(run)
    return runs[::-1]
