"""Damaged, oversized and deeply nested input for each parser, in a process with a cap on memory and CPU time."""

import logging
import os
import random
import resource
import signal
import tempfile
import time
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path

from clippy.model import ClippyError
from scripts.soak.verdicts import check
from tests.kit.mutations import mutated, oversized
from tests.kit.parsers import parsers

MAX_BYTES, MAX_CPU_SECS = 2 << 30, 20
MONSTER_BYTES = (900_000, 8 << 20)  # within the smaller limits, and past them
MAX_MONSTROUS_KINDS = 6
SLOW = {"pack image": 40}  # each input starts a process, so it gets this much fewer


class TooSlow(BaseException):
    pass


def _too_slow(*_: object) -> None:
    raise TooSlow


def _inputs(name: str, seed: int, count: int) -> Iterator[tuple[Callable[[Path, bytes], object], bytes]]:
    chance, cases = random.Random(f"{seed} {name}"), parsers()[name]
    for _ in range(max(2, count // SLOW.get(name, 1))):
        parse, good = chance.choice(cases)
        yield parse, mutated(good, chance)
    for parse, good in chance.sample(cases, min(len(cases), MAX_MONSTROUS_KINDS, 1 + count // 100)):
        yield from ((parse, monster) for size in MONSTER_BYTES for monster in oversized(good, size))


def _fuzz(name: str, seed: int, count: int) -> tuple[int, dict[str, str], float, float]:
    """How many were tried, the first failure at each place, the slowest's seconds, and the peak in MiB."""
    resource.setrlimit(resource.RLIMIT_AS, (MAX_BYTES, MAX_BYTES))
    logging.disable(logging.WARNING)  # some parsers log each refusal
    signal.signal(signal.SIGPROF, _too_slow)
    tried, failures, slowest = 0, {}, 0.0
    for tried, (parse, data) in enumerate(_inputs(name, seed, count), 1):
        with tempfile.TemporaryDirectory(prefix="clippy-") as folder:
            os.environ.clear()
            os.environ.update(HOME=folder, PATH="/usr/bin:/bin")
            began = time.process_time()
            try:
                signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECS)
                with suppress(ClippyError):
                    parse(Path(folder), data)
            except (Exception, TooSlow) as error:
                frames = [
                    frame for frame in traceback.extract_tb(error.__traceback__) if "/src/clippy/" in frame.filename
                ]
                place = (frames or traceback.extract_tb(error.__traceback__))[-1]
                where = f"{type(error).__name__} at {place.filename}:{place.lineno}"
                failures.setdefault(where, f"input {tried}, of {len(data):,} bytes: {error!s:.100} {data[:150]!r}")
            signal.setitimer(signal.ITIMER_PROF, 0)
            slowest = max(slowest, time.process_time() - began)
    return tried, failures, slowest, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def run(options: Namespace) -> None:
    for name in options.parser or parsers():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            tried, failures, slowest, peak = process.submit(_fuzz, name, options.seed, options.inputs).result()
        check(
            f"Any {name} is read or refused",
            not failures,
            f"{tried:,} inputs, at most {slowest:.1f} s and {peak:.0f} MiB",
        )
        for where, example in failures.items():
            print(f"       {where}\n         {example}")
