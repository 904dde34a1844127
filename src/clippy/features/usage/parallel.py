"""Runs a generator function over many inputs in forked processes.

A pool of the standard library would return each input's results whole, so memory would grow with the largest input.
Its threads would also compete with the caller. Here a process waits while its pipe is full.
"""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from clippy.model import ClippyError

Input = TypeVar("Input")
Result = TypeVar("Result")


def in_processes(
    work: Callable[[Input], Iterable[Result]], inputs: Sequence[Input], processes: int, ahead: int
) -> Iterator[tuple[Input, Result]]:
    """Yield each result with its input. One input's results keep their order. Close the iterator to stop early.

    Each process is given up to `ahead` inputs, so that it does not wait for the next one. An error in `work` is
    raised here.
    """
    context = get_context("fork")
    waiting = deque(range(len(inputs)))
    given: dict[Connection, deque[int]] = {}

    def give(pipe: Connection) -> None:
        if waiting:
            given[pipe].append(waiting.popleft())
            pipe.send(given[pipe][-1])

    with ExitStack() as stack:
        for _ in range(processes):
            ours, theirs = context.Pipe()
            given[stack.enter_context(ours)] = deque()
            with theirs:
                process = context.Process(target=_serve, args=(work, inputs, theirs, list(given)), daemon=True)
                process.start()
            stack.callback(process.join)
            stack.callback(process.kill)
        try:
            for pipe in list(given) * ahead:
                give(pipe)
            while busy := [pipe for pipe in given if given[pipe]]:
                ready = wait(busy)
                for pipe in (each for each in busy if each in ready):
                    match pipe.recv():
                        case (result,):
                            yield inputs[given[pipe][0]], result
                        case ():
                            given[pipe].popleft()
                            give(pipe)
                        case Exception() as failure:
                            raise failure
        except (EOFError, ConnectionError) as error:
            raise ClippyError("A process that read the transcripts ended early: run the command again.") from error


def _serve(
    work: Callable[[Input], Iterable[Result]], inputs: Sequence[Input], pipe: Connection, parent_ends: list[Connection]
) -> None:
    """For each input's number, send each result in a tuple, and then an empty tuple or the error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    for end in parent_ends:
        end.close()  # these inherited copies would keep the pipe open after the parent has been killed
    with suppress(EOFError, ConnectionError):
        while True:
            number = pipe.recv()
            try:
                for result in work(inputs[number]):
                    pipe.send((result,))
                pipe.send(())
            except Exception as error:
                pipe.send(error)
