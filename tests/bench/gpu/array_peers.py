"""The peers that run formulas.py: JAX compiles all steps at once, and CuPy calls each operation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bench.arrays import Values
from bench.cases import Problem
from bench.gpu.formulas import STEPS
from bench.timing import Variant

State = dict[str, Any]


def _stepper(xp: Any, problem: Problem, arguments: Values) -> Callable[[State], State]:
    scalars = {n: value.item() for n, value in arguments.items() if not value.ndim and n != "steps"}

    def step(fields: State) -> State:
        results = STEPS[problem.name](xp, **fields, **scalars)
        return fields | dict(zip(problem.case.results, results, strict=True))

    return step


def _variant(
    problem: Problem,
    arguments: Values,
    put: Callable[[Any], Any],
    solve: Callable[[State], State],
    get: Callable[[Any], Any],
) -> Variant:
    outputs = problem.case.outputs
    start = {n: put(value) for n, value in arguments.items() if value.ndim and n not in outputs}
    end: State = {}
    return Variant(
        end.clear,
        lambda: end.update(solve(start)),
        lambda: {name: get(end[name]) for name in problem.case.results},
    )


def with_jax(jax: Any, problem: Problem, arguments: Values) -> Variant:
    jax.config.update("jax_enable_x64", True)
    step = _stepper(jax.numpy, problem, arguments)

    @jax.jit  # type: ignore[misc]
    def solve(fields: State) -> State:
        if problem.steps > 1:
            # Two steps a turn let the buffers swap with no copy.
            end = jax.lax.fori_loop(0, problem.steps, lambda _, f: step(f), fields, unroll=2)
        else:
            end = step(fields)
        return {name: end[name] for name in problem.case.results}

    return _variant(
        problem, arguments, jax.device_put, lambda f: jax.block_until_ready(solve(f)), np.asarray
    )


def with_cupy(cupy: Any, problem: Problem, arguments: Values) -> Variant:
    step = _stepper(cupy, problem, arguments)

    def solve(fields: State) -> State:
        for _ in range(problem.steps):
            fields = step(fields)
        cupy.cuda.runtime.deviceSynchronize()
        return fields

    return _variant(problem, arguments, cupy.asarray, solve, cupy.asnumpy)
