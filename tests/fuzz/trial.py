"""A trial: programs that share one compilation, and the ways in which they are run."""

import platform
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from .dice import Dice
from .inputs import Inputs, draw_inputs
from .program import Program

ROUND_COUNT = 3
# The interpreter sets the limit where it is the baseline. An emulated GPU is as slow.
MOST_POINTS_STRICT, MOST_POINTS_DEFAULT = 1200, 40_000
OPTIMISATIONS = {"-O0": 17, "-O1": 2, "-O2": 1}
X86_VECTORS = {"-march=native": 2, "-mno-avx512f": 1, "-march=x86-64": 1.0}
EMULATED_NVCC = Path(__file__).resolve().parents[1] / "cuda" / "emulation" / "nvcc"
THREAD_ORDERS = ["forward", "backward", "shuffled"]


@dataclass(frozen=True)
class Build:
    """Only under strict floating point is the interpreter a baseline."""

    target: str
    is_strict: bool
    compiler: str
    cflags: tuple[str, ...]
    switched_off: tuple[str, ...]
    is_mpi: bool = False

    def pass_options(self) -> list[str]:
        switches = [f"--no-{name}" for name in self.switched_off]
        return [f"--target={self.target}", *["--strict-fp"] * self.is_strict, *switches]

    def options(self) -> list[str]:
        cflags = " ".join([*self.cflags, "-Wall", "-Wextra"])
        return [*self.pass_options(), f"--cc={self.compiler}", f"--cflags={cflags}"]


@dataclass(frozen=True)
class Schedule:
    threads: int = 1
    tile: str | None = None
    depth: int | None = None
    order: str | None = None  # of an emulated GPU's threads
    ranks: int | None = None

    def environment(self) -> dict[str, str]:
        return {"STN_EMULATION_ORDER": self.order} if self.order else {}

    def options(self) -> list[str]:
        given = {"threads": self.threads, "tile": self.tile, "depth": self.depth}
        given["ranks"] = self.ranks
        return [f"--{name}={value}" for name, value in given.items() if value]


@dataclass(frozen=True)
class Round:
    """One set of inputs, by the program's number, and the schedules that it runs under."""

    inputs: dict[int, Inputs]
    schedules: tuple[Schedule, ...]


@dataclass(frozen=True)
class Trial:
    programs: tuple[Program, ...]
    build: Build
    rounds: tuple[Round, ...]


def draw_trial(
    dice: Dice, programs: tuple[Program, ...], passes: list[str], target: str, is_strict: bool
) -> Trial:
    is_cuda = target == "cuda"
    most_points = MOST_POINTS_STRICT if is_strict or is_cuda else MOST_POINTS_DEFAULT
    draw_schedule = _draw_cuda_schedule if is_cuda else _draw_schedule
    rounds = tuple(
        Round(
            {p.number: draw_inputs(dice, p, most_points, is_exact=is_strict) for p in programs},
            (draw_schedule(dice), draw_schedule(dice)),
        )
        for _ in range(ROUND_COUNT)
    )
    build = _draw_build(dice, passes, is_strict)
    if is_cuda:
        build = replace(build, target=target, compiler=shlex.quote(str(EMULATED_NVCC)), cflags=())
    return Trial(programs, build, rounds)


def on_ranks(dice: Dice, trial: Trial, most: int) -> Trial:
    """The same trial with 1 to `most` ranks in each run, and seldom only one."""

    def spread(schedule: Schedule) -> Schedule:
        ranks = 1 if dice.chance(0.05) else dice.randint(min(2, most), most)
        return replace(schedule, threads=min(schedule.threads, 2), ranks=ranks)

    rounds = tuple(replace(r, schedules=tuple(map(spread, r.schedules))) for r in trial.rounds)
    return replace(trial, build=replace(trial.build, is_mpi=True), rounds=rounds)


def _draw_build(dice: Dice, passes: list[str], is_strict: bool) -> Build:
    compilers = [name for name in ("gcc", "clang") if shutil.which(name)] or ["cc"]
    cflags = [dice.weighted(OPTIMISATIONS)]
    if platform.machine() == "x86_64":
        cflags.append(dice.weighted(X86_VECTORS))
    switched_off = dice.sample(passes, dice.weighted({0: 14, 1: 4, 2: 1, 4: 1}))
    return Build("cpu", is_strict, dice.choice(compilers), tuple(cflags), tuple(switched_off))


def _draw_schedule(dice: Dice) -> Schedule:
    width, height = dice.choice([1, 5, 16, 16, 17, 32, 48, 64]), dice.choice([1, 2, 3, 4, 5, 8])
    if dice.chance(0.2):
        width = height = 999  # one tile, which the threads share
    return Schedule(
        threads=dice.randint(1, 4),
        tile=f"{width}x{height}" if dice.chance(0.85) else None,
        depth=dice.choice([None, 1, 2, 2, 3, 3, 4, 5, 8]),
    )


def _draw_cuda_schedule(dice: Dice) -> Schedule:
    width, height = dice.choice([1, 4, 5, 8, 12, 16, 32]), dice.choice([1, 2, 3, 4, 5, 8])
    return Schedule(
        tile=f"{width}x{height}" if dice.chance(0.85) else None,
        depth=dice.choice([None, None, 1, 2, 4]),
        order=dice.choice(THREAD_ORDERS),
    )
