"""The benchmark's plain C peers compute what stnc computes. Nothing is timed."""

from pathlib import Path

import numpy as np
import pytest
from bench import contest, library, toolchain
from bench.cases import CASES, Case, Problem
from bench.peers import plain_c
from conftest import Tool

KERNELS = {case.target: case for case in reversed(CASES)}
SHAPES = {"multigrid": (31, 31), "geodesic": (10, 19, 19)}


def tiny(case: Case, steps: int) -> Problem:
    shape = SHAPES.get(case.name, (5, 19, 37)[-len(case.sizes.large) :])
    return Problem(case, shape, steps)


@pytest.fixture(autouse=True)
def own_tools(stnc: Tool, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("STNC", str(stnc.path))
    monkeypatch.setattr(toolchain, "BUILD", tmp_path)


@pytest.mark.parametrize("target", sorted(KERNELS))
def test_plain_c_agrees(target: str) -> None:
    # An odd and an even count leave the result in different buffers.
    for steps in (3, 4):
        problem = tiny(KERNELS[target], steps)
        arguments = problem.make_arguments()
        expected = contest.solve(library.prepare(problem, arguments))
        found = contest.solve(next(plain_c.prepare(problem, arguments)))
        assert contest.disagreements(problem, found, expected) == []


@pytest.mark.parametrize("wrong", [1.01, np.nan])
def test_one_wrong_point_is_noticed(wrong: float) -> None:
    expected = np.ones((300, 400), np.float32)
    found = expected.copy()
    found[-1, -1] = wrong
    assert contest.disagreements(tiny(CASES[0], 1), {"u": found}, {"u": expected})
