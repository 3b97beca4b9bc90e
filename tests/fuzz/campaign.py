"""Cuts a range of programs into batches, and tries each."""

import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

from .check import Fault, count_schedules, find_fault
from .compiler import Compiler
from .dice import Dice
from .generator import generate
from .shrink import shrink
from .trial import draw_trial

# Default floating point needs a compilation of its own, so only some batches get one.
DEFAULT_FP_PERIOD = 4


@dataclass(frozen=True)
class Outcome:
    numbers: range
    schedules: Counter[str]
    fault: Fault | None


@dataclass(frozen=True)
class Campaign:
    compiler: Compiler
    seed: int
    numbers: range
    batch_size: int
    families: tuple[str, ...]
    target: str

    def run(self, jobs: int) -> Iterator[Outcome]:
        """The outcomes come in order, and do not depend on the number of jobs."""
        starts = range(0, len(self.numbers), self.batch_size)
        batches = [self.numbers[start : start + self.batch_size] for start in starts]
        try_batch = partial(self._try_batch, self.compiler.optional_passes())
        if jobs == 1:
            yield from map(try_batch, batches)
            return
        with ProcessPoolExecutor(jobs) as pool:
            yield from pool.map(try_batch, batches)

    def shrink(self, fault: Fault, seconds: float) -> Fault:
        deadline = time.monotonic() + seconds
        return shrink(
            fault, partial(find_fault, self.compiler), lambda: time.monotonic() > deadline
        )

    def _try_batch(self, passes: list[str], numbers: range) -> Outcome:
        dice = Dice(f"batch {self.seed} {numbers.start}")
        programs = tuple(generate(self.seed, number, self.families) for number in numbers)
        trials = [draw_trial(dice, programs, passes, self.target, is_strict=True)]
        if numbers.start // self.batch_size % DEFAULT_FP_PERIOD == 0:
            trials.append(draw_trial(dice, programs, passes, self.target, is_strict=False))
        fault = find_fault(self.compiler, *trials)
        return Outcome(numbers, count_schedules(self.compiler, trials[0]), fault)
