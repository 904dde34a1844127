"""Each case runs in a process of its own, because the test runner has threads and so must not fork."""

import sys
from textwrap import dedent

import psutil
import pytest

IMPORTS = """import itertools, multiprocessing, os
from clippy.features.usage.parallel import in_processes
"""


@pytest.fixture
def start(home):
    return lambda code: home.spawn([sys.executable, "-c", IMPORTS + dedent(code)])


def test_every_result_comes_once_and_in_the_order_of_its_input(start):
    process = start("""
        found = {}
        for size, number in in_processes(range, range(60), 2, 3):
            found.setdefault(size, []).append(number)
        print(found == {size: list(range(size)) for size in range(1, 60)}, multiprocessing.active_children())
        print(len({pid for _, pid in in_processes(lambda _: [os.getpid()], "ab", 2, 3)} - {os.getpid()}))
    """)
    assert process.communicate(timeout=30) == ("True []\n2\n", "")


@pytest.mark.parametrize(
    ("work", "error"),
    [("[int(text)]", "ValueError: invalid literal"), ("os._exit(1)", "ClippyError: A process that read")],
)
def test_a_failure_in_a_process_reaches_the_caller(start, work, error):
    _, errors = start(f"list(in_processes(lambda text: {work}, '1x2', 2, 1))").communicate(timeout=30)
    assert error in errors.splitlines()[-1]


def test_results_come_before_their_input_ends_and_closing_ends_the_processes(start):
    process = start("""
        results = in_processes(itertools.count, [7], 2, 1)
        print(next(results), next(results))
        results.close()
        print(multiprocessing.active_children())
    """)
    assert process.communicate(timeout=30) == ("(7, 7) (7, 8)\n[]\n", "")


def test_busy_and_idle_processes_end_when_the_caller_is_killed(start):
    process = start("""
        results = in_processes(itertools.count, [7], 2, 1)
        print(next(results), flush=True)
        for _ in results:
            pass
    """)
    assert process.stdout.readline() == "(7, 7)\n"
    children = psutil.Process(process.pid).children()
    assert len(children) == 2
    process.kill()
    assert process.communicate(timeout=30) == ("", "")  # the output ends only when the children have closed it too
