"""Times a contender, in a process of its own."""

import multiprocessing
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from bench.arrays import Values

T = TypeVar("T")

LEAST_RUNS = 2
LEAST_SECONDS = 0.5


@dataclass(frozen=True)
class Variant:
    """One way in which a contender solves a problem. It is compiled and has its memory."""

    # Puts the inputs in place, which is not timed.
    load: Callable[[], object]
    run: Callable[[], object]
    results: Callable[[], Values]
    # What it took to hand over the maps and sparse spaces.
    bind_seconds: float = 0


class ProcessError(Exception):
    """A child process died, and has printed why if it could."""


def in_own_process(work: Callable[[], T]) -> T:
    """Forks, so that the work sees the caller's arrays but its threads end with it."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=lambda: sender.send(work()))
    process.start()
    sender.close()
    try:
        result: T = receiver.recv()
    except EOFError:
        process.join()
        raise ProcessError(f"its process ended with status {process.exitcode}") from None
    process.join()
    return result


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def best_seconds(run: Callable[[], object], load: Callable[[], object] = lambda: None) -> float:
    """The best of a few runs, or of many if they are short."""
    times: list[float] = []
    deadline = time.perf_counter() + LEAST_SECONDS
    while len(times) < LEAST_RUNS or time.perf_counter() < deadline:
        load()
        times.append(seconds(run))
    return min(times)
