"""SciPy's sparse matrices, with NumPy for the rest. Both run on one thread."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from bench.arrays import Array, Values
from bench.sparse import spaces
from bench.sparse.cases import Problem
from bench.sparse.spaces import Matrix
from bench.timing import Variant

# It leaves the arguments as they are.
Solve = Callable[[], Values]

_GAMMA = 1.4


def _spmv(problem: Problem, arguments: Values) -> Solve:
    a = problem.spaces["A"]
    return lambda: {"y": a @ arguments["x"]}


def _substitution(a: Matrix, lower: bool) -> Callable[[Array], Array]:
    """The triangle is scaled beforehand, or SciPy would copy and scale it in each call."""
    inverse = 1 / a.diagonal()
    unit = Matrix(sparse.diags(inverse) @ (sparse.tril if lower else sparse.triu)(a))
    solve = partial(linalg.spsolve_triangular, lower=lower, overwrite_A=True, unit_diagonal=True)
    unit.sort_indices()
    return lambda b: solve(unit, inverse * b)


def _forward(problem: Problem, arguments: Values) -> Solve:
    substitute = _substitution(problem.spaces["A"], lower=True)
    return lambda: {"x": substitute(arguments["b"])}


def _relaxation(
    problem: Problem, arguments: Values, *corrections: Callable[[Array], Array]
) -> Values:
    a, x = problem.spaces["A"], arguments["x"].copy()
    for correct in corrections * problem.steps:
        x += correct(arguments["b"] - a @ x)
    return {"x": x}


def _jacobi(problem: Problem, arguments: Values) -> Solve:
    inverse = 1 / problem.spaces["A"].diagonal()
    return partial(_relaxation, problem, arguments, lambda r: np.multiply(r, inverse, out=r))


def _gauss_seidel(problem: Problem, arguments: Values) -> Solve:
    sweeps = (_substitution(problem.spaces["A"], lower) for lower in (True, False))
    return partial(_relaxation, problem, arguments, *sweeps)


def _conjugate_gradients(a: Matrix, b: Array, steps: int, inverse: Array | None) -> Values:
    """`linalg.cg` takes the same steps, but adds a norm to each."""
    x, r, p, previous = np.zeros_like(b), b.copy(), np.zeros_like(b), 1.0
    for _ in range(steps):
        z = r if inverse is None else inverse * r
        if (rz := r @ z) == 0:
            break
        p *= rz / previous
        p += z
        q = a @ p
        alpha, previous = rz / (p @ q), rz
        x += alpha * p
        r -= alpha * q
    return {"x": x}


def _cg(problem: Problem, arguments: Values) -> Solve:
    return partial(_conjugate_gradients, problem.spaces["A"], arguments["b"], problem.steps, None)


def _ocean(problem: Problem, arguments: Values) -> Solve:
    a = spaces.ocean_matrix(problem.spaces["Ocean"], arguments["centre"])
    return partial(_conjugate_gradients, a, arguments["b"], problem.steps, 1 / arguments["centre"])


def _columns(problem: Problem, arguments: Values) -> Solve:
    step = spaces.smoothing_matrix(problem.spaces["neighbours"])

    def solve() -> Values:
        t = arguments["t"]
        for _ in range(problem.steps):
            t = step @ t
        return {"t": t, "total": t.sum(1)}

    return solve


def _incidence(ends: Array, count: int) -> Matrix:
    """Each row takes the value at an edge's second end from that at its first."""
    signs, starts = np.tile([1.0, -1.0], len(ends)), np.arange(0, ends.size + 1, 2)
    return Matrix((signs, ends.ravel(), starts), (len(ends), count))


def _moldyn(problem: Problem, arguments: Values) -> Solve:
    difference = _incidence(problem.spaces["pair"], problem.elements)

    def solve() -> Values:
        x, v, dt = arguments["x"].copy(), arguments["v"].copy(), arguments["dt"]
        for _ in range(problem.steps):
            x += dt * v
            d = difference @ x
            r2 = np.einsum("ij,ij->i", d, d)
            d *= ((r2 < arguments["cutoff"] ** 2) / (r2 + 0.01) ** 2)[:, None]
            v += dt * (difference.T @ d)
        return {"x": x, "v": v}

    return solve


def _fluxes(q: Array, normal: Array, difference: Matrix, both: Matrix) -> Array:
    u, v = q[:, 1] / q[:, 0], q[:, 2] / q[:, 0]
    p = (_GAMMA - 1) * (q[:, 3] - (q[:, 1] * u + q[:, 2] * v) / 2)
    sound = np.sqrt(_GAMMA * p / q[:, 0])
    flux: Array = 0.05 * (both @ sound)[:, None] * (difference @ q)
    for axis, speed in enumerate((u, v)):
        along = q * speed[:, None]
        along[:, 1 + axis] += p
        along[:, 3] += p * speed
        flux += (both @ along) * (normal[:, axis, None] / 2)
    return flux


def _euler_mesh(problem: Problem, arguments: Values) -> Solve:
    difference = _incidence(problem.spaces["sides"], problem.elements)
    both = abs(difference)

    def solve() -> Values:
        q = arguments["q"].copy()
        for _ in range(problem.steps):
            residual = difference.T @ _fluxes(q, arguments["normal"], difference, both)
            q -= arguments["dt"] * residual
        return {"q": q, "rms": np.sqrt(np.vdot(residual, residual) / len(q))}

    return solve


_SOLVERS: dict[str, Callable[[Problem, Values], Solve]] = {
    "spmv": _spmv,
    "forward": _forward,
    "jacobi": _jacobi,
    "gauss_seidel": _gauss_seidel,
    "cg": _cg,
    "euler_mesh": _euler_mesh,
    "moldyn": _moldyn,
    "columns": _columns,
    "ocean": _ocean,
}


def prepare(problem: Problem, arguments: Values) -> Iterator[Variant]:
    solve = _SOLVERS[problem.case.name](problem, arguments)
    results: Values = {}
    yield Variant(results.clear, lambda: results.update(solve()), lambda: results)
