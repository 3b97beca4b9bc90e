"""The arguments of each kernel, in the order of its parameters, with zeros for its outputs.

Values stay far from the denormal range, in which some processors are many times slower.
"""

import numpy as np

from bench.arrays import Array, Shape, Values

Random = np.random.Generator


def uniform(rng: Random, shape: Shape, dtype: str, low: float = 0, high: float = 1) -> Array:
    field: Array = rng.random(shape, np.dtype(dtype))
    field *= high - low
    field += low
    return field


def scalars(dtype: str, **values: float) -> Values:
    return {name: np.array(value, dtype) for name, value in values.items()}


def smoothing(rng: Random, shape: Shape, steps: int) -> Values:
    return {"u": uniform(rng, shape, "f4"), **scalars("i8", steps=steps)}


def smoothing_f64(rng: Random, shape: Shape, steps: int) -> Values:
    return {"u": uniform(rng, shape, "f8"), **scalars("i8", steps=steps)}


def erosion(rng: Random, shape: Shape, steps: int) -> Values:
    return {"u": rng.integers(-(2**15), 2**15, shape, np.int16), **scalars("i8", steps=steps)}


def heat2d(rng: Random, shape: Shape, steps: int) -> Values:
    return {
        "u": uniform(rng, shape, "f4"),
        **scalars("f4", alpha=0.2),
        **scalars("i8", steps=steps),
    }


def wave3d(rng: Random, shape: Shape, steps: int) -> Values:
    return {
        "u": uniform(rng, shape, "f4"),
        "previous": uniform(rng, shape, "f4"),
        "c": uniform(rng, shape, "f4", 0.01, 0.1),
        **scalars("i8", steps=steps),
    }


def seismic(rng: Random, shape: Shape, steps: int) -> Values:
    # A front fades to denormals some 40 cells out. In a small grid it meets another before then.
    sources, receivers = rng.integers(0, shape, (2, 256, 2), np.int32)
    receivers[::2] = sources[::2]
    return {
        "c": uniform(rng, shape, "f4", 0.2, 0.4),
        "damping": uniform(rng, shape, "f4", 0, 0.1),
        "sources": sources,
        "wavelet": uniform(rng, (steps,), "f4", -1, 1),
        "receivers": receivers,
        "traces": np.zeros((steps, len(receivers)), "f4"),
        "u": np.zeros(shape, "f4"),
    }


def hotspot(rng: Random, shape: Shape, steps: int) -> Values:
    return {
        "t": uniform(rng, shape, "f4", 300, 340),
        "power": uniform(rng, shape, "f4"),
        **scalars("f4", cx=0.11, cy=0.07, cz=0.01, heating=0.5),
        **scalars("i8", steps=steps),
    }


def acoustic(rng: Random, shape: Shape, steps: int) -> Values:
    return {
        "u": uniform(rng, shape, "f4", -1, 1),
        "previous": uniform(rng, shape, "f4", -1, 1),
        **scalars("i8", steps=steps),
    }


def gray_scott(rng: Random, shape: Shape, steps: int) -> Values:
    return {
        "u": uniform(rng, shape, "f4", 0.4, 1),
        "v": uniform(rng, shape, "f4", 0, 0.3),
        **scalars("f4", feed=0.035, kill=0.06),
        **scalars("i8", steps=steps),
    }


def maxwell(rng: Random, shape: Shape, steps: int) -> Values:
    ny, nx = shape
    return {
        "hz": uniform(rng, shape, "f8"),
        "ex": uniform(rng, (ny + 1, nx), "f8"),
        "ey": uniform(rng, (ny, nx + 1), "f8"),
        **scalars("i8", steps=steps),
    }


def lattice_boltzmann(rng: Random, shape: Shape, steps: int) -> Values:
    at_rest = np.array([16, 4, 4, 4, 4, 1, 1, 1, 1], "f4").reshape(9, 1, 1) / 36
    return {
        "f": at_rest * uniform(rng, (9, *shape), "f4", 0.9, 1.1),
        "solid": uniform(rng, shape, "f4") < 0.1,
        **scalars("f4", omega=1.2),
        **scalars("i8", steps=steps),
    }


def life(rng: Random, shape: Shape, steps: int) -> Values:
    return {
        "cells": (rng.integers(0, 256, shape, np.uint8) < 90).view("u1"),
        **scalars("i8", generations=steps, population=0),
    }


def hdiff(rng: Random, shape: Shape, _steps: int) -> Values:
    nk, nj, ni = shape
    return {
        "padded": uniform(rng, (nk, nj + 4, ni + 4), "f8"),
        "coefficient": uniform(rng, shape, "f8"),
        "result": np.zeros(shape),
    }


def vadv(rng: Random, shape: Shape, _steps: int) -> Values:
    nk, nj, ni = shape
    return {
        **{name: uniform(rng, shape, "f8") for name in ("tendency", "u_stage", "u", "slow")},
        "w": uniform(rng, (nk, nj, ni + 1), "f8", -0.05, 0.05),
        **scalars("f8", rate=0.15),
    }


def srad(rng: Random, shape: Shape, steps: int) -> Values:
    return {
        "image": uniform(rng, shape, "f4", 1, 3),
        **scalars("f4", lambda_=0.5),
        **scalars("i8", steps=steps),
    }


def pooling(rng: Random, shape: Shape, _steps: int) -> Values:
    return {
        "image": uniform(rng, shape, "f4", -2, -1),
        "peaks": np.zeros([(n + 1) // 2 for n in shape], "f4"),
        **scalars("f4", peak=0),
    }


def multigrid(rng: Random, shape: Shape, steps: int) -> Values:
    return {
        "u": np.zeros(shape),
        "f": uniform(rng, shape, "f8", -1, 1),
        **scalars("i8", cycles=steps),
        **scalars("f8", residual=0),
    }


def seidel(rng: Random, shape: Shape, steps: int) -> Values:
    return {"a": uniform(rng, shape, "f8"), **scalars("i8", steps=steps)}


def geodesic(rng: Random, shape: Shape, steps: int) -> Values:
    return {
        "mass": uniform(rng, shape, "f8", 1, 2),
        "polar_mass": uniform(rng, (2,), "f8", 1, 2),
        "chi": uniform(rng, shape, "f8"),
        "polar_chi": uniform(rng, (2,), "f8"),
        **scalars("f8", dt=0.01),
        **scalars("i8", steps=steps),
    }


def shock(rng: Random, shape: Shape, steps: int) -> Values:
    # The top speed stays near 1, so a step lasts 0.4 and the end falls inside the last one.
    return {
        "u": uniform(rng, shape, "f8", 0.5, 1),
        **scalars("f8", end=0.4 * (steps - 0.5)),
        **scalars("i8", steps=0),
        "below": np.zeros(shape),
    }
