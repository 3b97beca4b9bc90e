"""What is timed: each kernel, at its size in each regime."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bench import inputs
from bench.arrays import Shape, Values

REGIMES = ("large", "cache", "odd", "one-step")

# A call on a small grid takes more steps, so that it is long beside the cost of calling.
CACHE_STEP_FACTOR = 4


@dataclass(frozen=True)
class Sizes:
    large: Shape
    odd: Shape
    # None where another case of the same kernel covers this regime.
    cache: Shape | None


class Kernel:
    """What the cases on grids share with the sparse ones."""

    name: str
    target: str  # PROGRAM:KERNEL
    # The inout and out parameters, each in order.
    updated: tuple[str, ...]
    outputs: tuple[str, ...]
    # Of a result's largest magnitude. Contenders associate and contract as they like.
    tolerance: float

    @property
    def program(self) -> str:
        return self.target.partition(":")[0]

    @property
    def kernel(self) -> str:
        return self.target.partition(":")[2]

    @property
    def results(self) -> tuple[str, ...]:
        return self.updated + self.outputs


class Task(Protocol):
    """A kernel and its input, on a grid or not."""

    @property
    def case(self) -> Kernel: ...

    @property
    def name(self) -> str: ...

    @property
    def points(self) -> int:
        """The work of one call."""

    @property
    def spaces(self) -> Mapping[str, object]:
        """The maps and sparse spaces to bind."""

    def make_arguments(self) -> Values: ...


@dataclass(frozen=True)
class Case(Kernel):
    name: str
    target: str
    make_arguments: Callable[[inputs.Random, Shape, int], Values]
    sizes: Sizes
    steps: int
    # What one step must read and write, if it touches each field once.
    bytes_per_point: int
    updated: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    tolerance: float = 1e-4

    def problem(self, regime: str) -> "Problem | None":
        if regime == "cache":
            steps = self.steps * CACHE_STEP_FACTOR if self.steps > 1 else 1
            return Problem(self, self.sizes.cache, steps) if self.sizes.cache else None
        shape = self.sizes.odd if regime == "odd" else self.sizes.large
        return Problem(self, shape, 1 if regime == "one-step" else self.steps)


@dataclass(frozen=True)
class Problem:
    case: Case
    shape: Shape
    steps: int

    @property
    def name(self) -> str:
        return self.case.name

    @property
    def spaces(self) -> Mapping[str, object]:
        return {}

    @property
    def points(self) -> int:
        return math.prod(self.shape) * self.steps

    def make_arguments(self) -> Values:
        return self.case.make_arguments(np.random.default_rng(0), self.shape, self.steps)


_PLATE = Sizes((8192, 8192), (8189, 8195), (250, 250))
_PLANE = Sizes((6000, 6000), (5999, 6007), (250, 250))
_PLANE_F64 = Sizes((4000, 4000), (3999, 4007), (250, 250))
_CHANNEL = Sizes((2400, 2400), (2399, 2407), (160, 160))
_TORUS = Sizes((16000, 16000), (15999, 16007), (1000, 1000))
_IMAGE = Sizes((10000, 10000), (9999, 10007), (2000, 2000))
_SQUARE = Sizes((4095, 4095), (4095, 4095), (255, 255))
_SPHERE = Sizes((10, 1200, 1200), (10, 1201, 1201), (10, 64, 64))
_BLOCK = Sizes((512, 512, 512), (509, 511, 515), (48, 48, 48))
_EARTH = Sizes((384, 384, 384), (381, 383, 387), (48, 48, 48))
_ROOM = Sizes((320, 320, 320), (317, 319, 323), (48, 48, 48))
_AIR = Sizes((80, 512, 512), (79, 511, 515), (24, 128, 128))
_LINE = Sizes((2**24,), (2**24 + 7,), (30_000,))
_SMALL_AIR = Sizes((60, 256, 256), (59, 255, 259), None)

_WAVE = ("u", "previous")
_F64 = 1e-10

# fmt: off
# The cases whose ratios enter the geometric mean.
STEPPED = (
    Case("heat2d", "heat2d:diffuse", inputs.heat2d, _PLATE, 64, 8, ("u",)),
    Case("heat3d", "heat3d:diffuse", inputs.smoothing, _BLOCK, 32, 8, ("u",)),
    Case("wave3d", "wave3d:propagate", inputs.wave3d, _EARTH, 32, 16, _WAVE),
    Case("seismic", "seismic:shoot", inputs.seismic, _PLANE, 32, 20, (), ("traces", "u")),
    Case("shoc", "shoc:smooth", inputs.smoothing, _PLANE, 32, 8, ("u",)),
    Case("hotspot2d", "hotspot:flat", inputs.hotspot, _PLANE, 32, 12, ("t",)),
    Case("hotspot3d", "hotspot:stacked", inputs.hotspot, _ROOM, 32, 12, ("t",)),
    Case("acoustic", "acoustic:ring", inputs.acoustic, _ROOM, 32, 12, _WAVE),
    Case("gray_scott", "gray_scott:react", inputs.gray_scott, _PLANE, 32, 16, ("u", "v")),
    Case("maxwell", "maxwell:fdtd", inputs.maxwell, _PLANE_F64, 32, 48, ("hz", "ex", "ey"),
         (), _F64),
    Case("lattice_boltzmann", "lattice_boltzmann:flow", inputs.lattice_boltzmann, _CHANNEL, 32, 73,
         ("f",)),
    Case("life", "life:evolve", inputs.life, _TORUS, 32, 2, ("cells",), ("population",), 0),
)

CASES = (
    *STEPPED,
    Case("hdiff", "hdiff:diffuse", inputs.hdiff, _AIR, 1, 24, (), ("result",), _F64),
    Case("hdiff_small", "hdiff:diffuse", inputs.hdiff, _SMALL_AIR, 1, 24, (), ("result",), _F64),
    Case("vadv", "vadv:advect", inputs.vadv, _AIR, 1, 48, ("tendency",), (), _F64),
    Case("vadv_small", "vadv:advect", inputs.vadv, _SMALL_AIR, 1, 48, ("tendency",), (), _F64),
    Case("srad", "srad:despeckle", inputs.srad, _PLANE, 4, 8, ("image",), (), 1e-3),
    Case("pooling", "pooling:pool", inputs.pooling, _IMAGE, 1, 5, (), ("peaks", "peak"), 0),
    Case("multigrid", "multigrid:solve", inputs.multigrid, _SQUARE, 2, 24, ("u",), ("residual",),
         1e-7),
    Case("seidel", "seidel:relax", inputs.seidel, _PLANE_F64, 8, 16, ("a",), (), _F64),
    Case("geodesic", "geodesic:advect", inputs.geodesic, _SPHERE, 8, 24, ("mass", "polar_mass"),
         (), _F64),
    Case("shock", "shock:burgers", inputs.shock, _PLANE_F64, 8, 16, ("u",), ("steps", "below"),
         _F64),
)

# Other radii, shapes, types and rules. They run only when they are named.
UNUSUAL = (
    Case("box", "unusual:box", inputs.smoothing_f64, _PLANE_F64, 32, 16, ("u",), (), _F64),
    Case("cube", "unusual:cube", inputs.smoothing, _ROOM, 32, 8, ("u",)),
    Case("upwind", "unusual:upwind", inputs.smoothing_f64, _LINE, 32, 16, ("u",), (), _F64),
    Case("erode", "unusual:erode", inputs.erosion, _IMAGE, 16, 4, ("u",), (), 0),
    Case("dirichlet", "unusual:dirichlet", inputs.smoothing, _PLANE, 32, 8, ("u",)),
)
# fmt: on
