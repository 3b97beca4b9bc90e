"""The problems, each far larger than a GPU's cache, and what stnc aims at on an H100."""

from dataclasses import dataclass, replace

from bench import inputs
from bench.arrays import Shape, Values
from bench.cases import CASES, Case, Problem

# Of the geometric mean, over the cases with steps, of stnc's rate over the best peer's.
PEER_GOAL = 2


@dataclass(frozen=True)
class Goal:
    case: Case
    shape: Shape
    of_bound: float

    def problem(self, is_tiny: bool) -> Problem:
        if is_tiny:
            return Problem(self.case, (5, 19, 37)[-len(self.shape) :], min(self.case.steps, 15))
        return Problem(self.case, self.shape, self.case.steps)


def _heat2d_f64(rng: inputs.Random, shape: Shape, steps: int) -> Values:
    return {**inputs.smoothing_f64(rng, shape, steps), **inputs.scalars("f8", alpha=0.2)}


_KNOWN = {case.name: case for case in CASES}
_HEAT2D_F64 = replace(
    _KNOWN["heat2d"],
    name="heat2d_f64",
    target="heat2d_f64:diffuse",
    make_arguments=_heat2d_f64,
    bytes_per_point=16,
    tolerance=1e-10,
)

GOALS = (
    Goal(_KNOWN["heat2d"], (8192, 8192), 4),
    Goal(_HEAT2D_F64, (8192, 8192), 4),
    Goal(_KNOWN["heat3d"], (512, 512, 512), 1.8),
    Goal(_KNOWN["wave3d"], (512, 512, 512), 0.85),
    Goal(_KNOWN["hdiff"], (80, 1024, 1024), 0.85),
    Goal(_KNOWN["vadv"], (80, 1024, 1024), 0.85),
    Goal(_KNOWN["lattice_boltzmann"], (4096, 4096), 0.85),
)
