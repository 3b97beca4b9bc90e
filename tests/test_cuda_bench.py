"""The benchmark for a GPU, under the emulation. No time is judged."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from bench.contest import disagreements, solve
from bench.gpu import array_peers, on_device
from bench.gpu.cases import GOALS
from bench.gpu.device import HERE, load_cuda
from conftest import EMULATED_NVCC, TESTS, Tool

# NumPy in the place of CuPy.
ON_HOST = SimpleNamespace(
    **vars(np),
    asnumpy=np.asarray,
    cuda=SimpleNamespace(runtime=SimpleNamespace(deviceSynchronize=lambda: None)),
)


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    return load_cuda(HERE / "by_hand.cu", tmp_path_factory.mktemp("by_hand"), [EMULATED_NVCC])


@pytest.mark.parametrize("goal", GOALS, ids=lambda goal: goal.case.name)
def test_the_peers_agree(device, kernels, goal):
    problem = goal.problem(is_tiny=True)
    arguments = problem.make_arguments()
    expected = solve(array_peers.with_cupy(ON_HOST, problem, arguments))
    variant = on_device.by_hand(device, kernels, problem, arguments)
    # A timed run follows others, and must not depend on what they leave behind.
    for _ in range(2):
        assert disagreements(problem, solve(variant), expected) == []


def test_a_run_ends_in_the_table(stnc):
    command = ["-m", "bench.gpu", "--tiny", "--cases", "wave3d", "--peers", "cuda"]
    settings = {"STNC": str(stnc.path), "CUDACXX": f"'{EMULATED_NVCC}'"}
    assert (
        "| wave3d | 5 x 19 x 37 |" in Tool(sys.executable)(*command, cwd=TESTS, **settings).stdout
    )
