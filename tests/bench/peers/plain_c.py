"""Hand-written OpenMP C. c/plain.h says how the functions are called."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from bench import toolchain
from bench.arrays import Array, Shape, Values, aligned_copy, c_argument
from bench.cases import Problem
from bench.timing import Variant

_SOURCES = Path(__file__).parent / "c"


@dataclass(frozen=True)
class _Layout:
    """The buffers that a C function wants."""

    # These fields get ghost cells on their last axes, filled by this rule of `np.pad`.
    padded: tuple[str, ...] = ()
    halo: Shape = ()
    rule: Literal["constant", "edge", "wrap", "reflect", "symmetric"] = "constant"
    # Buffers that trade places at each step. One that is no argument starts as its partner.
    swapped: dict[str, str] = field(default_factory=dict)
    # Zeroed work buffers, each as large as the first argument.
    scratch: tuple[str, ...] = ()
    # The lengths of these arguments follow the extents.
    counted: tuple[str, ...] = ()

    def widths(self, array: Array) -> Shape:
        return (0,) * (array.ndim - len(self.halo)) + self.halo

    def pad(self, name: str, value: Array) -> Array:
        if name not in self.padded:
            return value
        return np.pad(value, [(width, width) for width in self.widths(value)], self.rule)

    def unpad(self, name: str, buffer: Array) -> Array:
        if name not in self.padded:
            return buffer
        return buffer[tuple(slice(width, -width or None) for width in self.widths(buffer))]


_LAYOUTS = {
    "heat2d:diffuse": _Layout(("u",), (1, 1), swapped={"u": "next"}),
    "heat3d:diffuse": _Layout(("u",), (1, 1, 1), swapped={"u": "next"}),
    "wave3d:propagate": _Layout(("u", "previous", "c"), (4, 4, 4), swapped={"u": "previous"}),
    "seismic:shoot": _Layout(
        ("c", "damping", "u"),
        (1, 1),
        swapped={"u": "previous"},
        counted=("sources", "wavelet", "receivers"),
    ),
    "shoc:smooth": _Layout(swapped={"u": "next"}),
    "hotspot:flat": _Layout(("t", "power"), (1, 1), "edge", {"t": "next"}),
    "hotspot:stacked": _Layout(("t", "power"), (1, 1, 1), "edge", {"t": "next"}),
    "acoustic:ring": _Layout(("u", "previous"), (1, 1, 1), swapped={"u": "previous"}),
    "gray_scott:react": _Layout(("u", "v"), (1, 1), "wrap", {"u": "next_u", "v": "next_v"}),
    "maxwell:fdtd": _Layout(),
    "lattice_boltzmann:flow": _Layout(("f", "solid"), (1, 1), "wrap", {"f": "next"}),
    "life:evolve": _Layout(("cells",), (1, 1), "wrap", {"cells": "next"}),
    "hdiff:diffuse": _Layout(),
    "vadv:advect": _Layout(),
    "srad:despeckle": _Layout(("image",), (1, 1), "edge", {"image": "next"}, ("c",)),
    "pooling:pool": _Layout(),
    "multigrid:solve": _Layout(("u", "f"), (1, 1), scratch=("coarse_u", "coarse_f")),
    "seidel:relax": _Layout(),
    "geodesic:advect": _Layout(("mass", "chi"), (1, 1), swapped={"mass": "next"}),
    "shock:burgers": _Layout(),
    "unusual:box": _Layout(("u",), (2, 2), "reflect", {"u": "next"}),
    "unusual:cube": _Layout(("u",), (1, 1, 1), "wrap", {"u": "next"}),
    "unusual:upwind": _Layout(("u",), (2,), "wrap", {"u": "next"}),
    "unusual:erode": _Layout(("u",), (2, 2), "symmetric", {"u": "next"}),
    "unusual:dirichlet": _Layout(("u",), (1, 1), swapped={"u": "next"}),
}


class _Buffers:
    """The memory of one problem, which the variants share."""

    def __init__(self, problem: Problem, arguments: Values) -> None:
        self.problem, self.layout = problem, _LAYOUTS[problem.case.target]
        self.initial = {name: self.layout.pad(name, value) for name, value in arguments.items()}
        for name, partner in self.layout.swapped.items():
            self.initial.setdefault(partner, self.initial[name])
        for name in self.layout.scratch:
            self.initial[name] = np.zeros_like(next(iter(self.initial.values())))
        self.buffers = {name: aligned_copy(value) for name, value in self.initial.items()}

    def c_arguments(self) -> Iterator[object]:
        counts = [len(self.buffers[name]) for name in self.layout.counted]
        yield from map(ctypes.c_long, (*self.problem.shape, *counts))
        for name, buffer in self.buffers.items():
            yield c_argument(buffer, name in self.problem.case.outputs)

    def load(self) -> None:
        case, swapped = self.problem.case, self.layout.swapped
        for name in {*case.updated, *swapped, *swapped.values()}:
            self.buffers[name][...] = self.initial[name]

    def results(self) -> Values:
        final = dict(self.buffers)
        if self.problem.steps % 2:
            for name, partner in self.layout.swapped.items():
                final[name], final[partner] = final[partner], final[name]
        return {name: self.layout.unpad(name, final[name]) for name in self.problem.case.results}


def prepare(problem: Problem, arguments: Values) -> Iterator[Variant]:
    buffers = _Buffers(problem, arguments)
    for flags in toolchain.VECTOR_WIDTHS:
        library = toolchain.load_c(_SOURCES / f"{problem.case.program}.c", *flags)
        run = partial(library[problem.case.kernel], *buffers.c_arguments())
        yield Variant(buffers.load, run, buffers.results)
