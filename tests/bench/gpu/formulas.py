"""One step of each case as array code. `xp` is jax.numpy, CuPy or NumPy.

A step takes its arguments by name, and gives the case's results in order.
"""

import sys
from collections.abc import Callable
from typing import Any

Results = tuple[Any, ...]

WAVE_WEIGHTS = (-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560)
CX = (0, 1, 0, -1, 0, 1, -1, -1, 1)
CY = (0, 0, 1, 0, -1, 1, 1, -1, -1)
OPPOSITE = (0, 3, 4, 1, 2, 7, 8, 5, 6)
LATTICE_WEIGHTS = (4 / 9, *[1 / 9] * 4, *[1 / 36] * 4)


def _shells(xp: Any, u: Any, reach: int) -> list[Any]:
    """The sums of the neighbours at each distance from 1, with zeros beyond the ends."""
    padded = xp.pad(u, reach)

    def moved(axis: int, distance: int) -> Any:
        starts = [reach + distance * (each == axis) for each in range(u.ndim)]
        return padded[tuple(slice(s, s + n) for s, n in zip(starts, u.shape, strict=True))]

    return [
        sum(moved(axis, sign * distance) for axis in range(u.ndim) for sign in (-1, 1))
        for distance in range(1, reach + 1)
    ]


def _scan(xp: Any, step: Any, state: Any, rows: Results, reverse: bool = False) -> Results:
    """The stacked outputs of jax.lax.scan, in any of the libraries."""
    if xp.__name__ == "jax.numpy":
        return tuple(sys.modules["jax"].lax.scan(step, state, rows, reverse=reverse)[1])
    order, outputs = -1 if reverse else 1, []
    for k in range(len(rows[0]))[::order]:
        state, output = step(state, tuple(field[k] for field in rows))
        outputs.append(output)
    return tuple(xp.stack(field[::order]) for field in zip(*outputs, strict=True))


def heat2d(xp: Any, u: Any, alpha: float) -> Results:
    return (u + alpha * (_shells(xp, u, 1)[0] - 4 * u),)


def heat3d(xp: Any, u: Any) -> Results:
    return (0.4 * u + 0.1 * _shells(xp, u, 1)[0],)


def wave3d(xp: Any, u: Any, previous: Any, c: Any) -> Results:
    terms = zip(WAVE_WEIGHTS, [3 * u, *_shells(xp, u, 4)], strict=True)
    return 2 * u - previous + c * sum(weight * term for weight, term in terms), u


def hdiff(xp: Any, padded: Any, coefficient: Any) -> Results:
    def limited(axis: int, lap: Any, u: Any) -> Any:
        flux = xp.diff(lap, axis=axis)
        return xp.diff(xp.where(flux * xp.diff(u, axis=axis) > 0, 0, flux), axis=axis)

    p, u = padded, padded[:, 1:-1, 1:-1]
    lap = 4 * u - (p[:, 1:-1, 2:] + p[:, 2:, 1:-1] + p[:, 1:-1, :-2] + p[:, :-2, 1:-1])
    outflow = limited(2, lap[:, 1:-1], u[:, 1:-1]) + limited(1, lap[:, :, 1:-1], u[:, :, 1:-1])
    return (u[:, 1:-1, 1:-1] - coefficient * outflow,)


def vadv(xp: Any, tendency: Any, u_stage: Any, u: Any, slow: Any, w: Any, rate: float) -> Results:
    flow = (w[1:, :, :-1] + w[1:, :, 1:]) / 8
    first, last = (((before, 1 - before), (0, 0), (0, 0)) for before in (1, 0))
    a, c, carried = xp.pad(-flow, first), xp.pad(flow, last), flow * xp.diff(u_stage, axis=0)
    d = rate * u + slow + tendency - xp.pad(carried, first) - xp.pad(carried, last)

    def down(above: Results, row: Results) -> tuple[Results, Results]:
        (upper, x), (a, c, d) = above, row
        pivot = rate - a - c - upper * a
        here = c / pivot, (d - x * a) / pivot
        return here, here

    def up(below: Any, row: Results) -> tuple[Any, Results]:
        upper, x = row
        here = x - upper * below
        return here, (here,)

    zero = xp.zeros_like(u[0])
    (x,) = _scan(xp, up, zero, _scan(xp, down, (zero, zero), (a, c, d)), reverse=True)
    return (rate * (x - u),)


def lattice_boltzmann(xp: Any, f: Any, solid: Any, omega: float) -> Results:
    arrived = [xp.roll(f[q], (CY[q], CX[q]), (0, 1)) for q in range(9)]
    density = sum(arrived)
    ux, uy = (sum(c[q] * arrived[q] for q in range(9) if c[q]) / density for c in (CX, CY))
    still = 1 - 1.5 * (ux * ux + uy * uy)

    def leaving(q: int) -> Any:
        along = 3 * (CX[q] * ux + CY[q] * uy)
        calm = LATTICE_WEIGHTS[q] * density * (still + along + along * along / 2)
        return xp.where(solid, arrived[OPPOSITE[q]], arrived[q] + omega * (calm - arrived[q]))

    return (xp.stack([leaving(q) for q in range(9)]),)


STEPS: dict[str, Callable[..., Results]] = {
    "heat2d_f64": heat2d,
    **{step.__name__: step for step in (heat2d, heat3d, wave3d, hdiff, vadv, lattice_boltzmann)},
}
