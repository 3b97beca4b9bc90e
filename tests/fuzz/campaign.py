"""Cuts a range of programs into batches, and tries each."""

import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from .check import Fault, count_schedules, find_fault, is_refused_on_ranks
from .compiler import Compiler
from .dice import Dice
from .generator import generate
from .program import Program
from .shrink import shrink
from .trial import draw_trial, on_ranks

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
    most_ranks: int | None = None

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
        if self.most_ranks:
            return self._try_on_ranks(dice, passes, numbers, programs, self.most_ranks)
        trials = [draw_trial(dice, programs, passes, self.target, is_strict=True)]
        if numbers.start // self.batch_size % DEFAULT_FP_PERIOD == 0:
            trials.append(draw_trial(dice, programs, passes, self.target, is_strict=False))
        fault = find_fault(self.compiler, *trials)
        return Outcome(numbers, count_schedules(self.compiler, trials[0]), fault)

    def _try_on_ranks(
        self, dice: Dice, passes: list[str], numbers: range, batch: tuple[Program, ...], most: int
    ) -> Outcome:
        """A kernel cuts either its sets or its largest grids, so each kind has its own trial."""
        kinds: dict[tuple[bool, bool], list[Program]] = {}
        for program in batch:
            kinds.setdefault((bool(program.sets), len(program.grid) > 1), []).append(program)
        trials = []
        for programs in kinds.values():
            trial = draw_trial(dice, tuple(programs), passes, self.target, is_strict=True)
            trial = on_ranks(dice, trial, most)
            kept = tuple(p for p in programs if not is_refused_on_ranks(self.compiler, trial, p))
            trials += [replace(trial, programs=kept)] if kept else []
        refused = len(batch) - sum(len(trial.programs) for trial in trials)
        schedules = Counter({"refused on ranks": refused})
        for trial in trials:
            schedules += count_schedules(self.compiler, trial)
        return Outcome(numbers, schedules, find_fault(self.compiler, *trials))
