"""The benchmark's peers in C and SciPy compute what stnc computes. Nothing is timed."""

import importlib
import itertools
from pathlib import Path

import numpy as np
import pytest
from bench import contest, library, toolchain
from bench.cases import CASES, UNUSUAL, Case, Problem
from bench.peers import SPARSE_PEERS, plain_c
from bench.sparse import cases as sparse
from bench.sparse.inputs import INPUTS, from_file
from conftest import Tool

KERNELS = {case.target: case for case in reversed(CASES + UNUSUAL)}
SHAPES = {"multigrid": (31, 31), "geodesic": (10, 19, 19)}


def tiny(case: Case, steps: int) -> Problem:
    shape = SHAPES.get(case.name, (5, 19, 37)[-len(case.sizes.large) :])
    return Problem(case, shape, steps)


@pytest.fixture(autouse=True)
def own_tools(stnc: Tool, tmp_path_factory, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("STNC", str(stnc.path))
    # The kernels of one program share its build.
    monkeypatch.setattr(toolchain, "BUILD", tmp_path_factory.getbasetemp() / "bench")


@pytest.mark.parametrize("target", sorted(KERNELS))
def test_plain_c_agrees(target: str) -> None:
    # An odd and an even count leave the result in different buffers.
    for steps in (3, 4):
        problem = tiny(KERNELS[target], steps)
        arguments = problem.make_arguments()
        expected = contest.solve(library.prepare(problem, arguments))
        found = contest.solve(next(plain_c.prepare(problem, arguments)))
        assert contest.disagreements(problem, found, expected) == []


@pytest.mark.parametrize("case", sparse.CASES, ids=lambda case: case.name)
def test_sparse_peers_agree(case: sparse.Case) -> None:
    peers = ["c", "scipy", "dense"] if case.name == "ocean" else ["c", "scipy"]
    inputs = [each for each in INPUTS.values() if each.kind in case.kinds]
    for each, steps in itertools.product(inputs, (3, 4)):
        problem = sparse.Problem(case, each, 300, steps)
        arguments = problem.make_arguments()
        expected = contest.solve(library.prepare(problem, arguments))
        for peer in peers:
            module = importlib.import_module(SPARSE_PEERS[peer].module)
            variants = list(module.prepare(problem, arguments))
            assert variants
            # A timed run follows others, and must not depend on what they leave behind.
            for variant in variants * 2:
                assert contest.disagreements(problem, contest.solve(variant), expected) == []


@pytest.mark.parametrize(("name", "degree"), [("plane", 6), ("solid", 14), ("triangles", 3)])
def test_a_mesh_has_its_degree_and_both_orders(name: str, degree: int) -> None:
    random, rcm = (INPUTS[f"{name}_{order}"].make(20_000).tocoo() for order in ("random", "rcm"))
    assert rcm.nnz == random.nnz == pytest.approx(rcm.shape[0] * (degree + 1), rel=0.1)
    assert abs(rcm.row - rcm.col).max() < abs(random.row - random.col).max() / 5


def test_the_ocean_has_its_share_of_land() -> None:
    assert INPUTS["globe"].make(20_000).mean() == pytest.approx(0.7, abs=0.01)


def test_a_matrix_file_gives_a_graph(tmp_path: Path) -> None:
    path = tmp_path / "wide.mtx"
    path.write_text("%%MatrixMarket matrix coordinate real general\n2 3 1\n1 3 0.5\n")
    assert from_file(path).make(0).toarray().tolist() == [[1, 0, 1], [0, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize("wrong", [1.01, np.nan])
def test_one_wrong_point_is_noticed(wrong: float) -> None:
    expected = np.ones((300, 400), np.float32)
    found = expected.copy()
    found[-1, -1] = wrong
    assert contest.disagreements(tiny(CASES[0], 1), {"u": found}, {"u": expected})
