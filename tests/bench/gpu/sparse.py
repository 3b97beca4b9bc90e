"""The sparse cases on a GPU, and cuSPARSE as their peer."""

import ctypes
import weakref
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from bench.arrays import Values
from bench.contest import STNC, Outcome
from bench.gpu.device import Device, call
from bench.gpu.on_device import Resident
from bench.report import GIGA, number, table
from bench.sparse import cases
from bench.sparse.cases import Problem
from bench.sparse.inputs import INPUTS
from bench.timing import Variant

PEER = "cusparse"
CASES = [case for case in cases.CASES if case.name in ("spmv", "forward", "jacobi")]
_INPUTS = ("plane_random", "box27")
_TINY_NODES, _TINY_STEPS = 100, 5


def problems(names: Sequence[str], is_tiny: bool) -> list[Problem]:
    return [
        Problem(case, INPUTS[name], _TINY_NODES, min(case.steps, _TINY_STEPS))
        if is_tiny
        else Problem(case, INPUTS[name], INPUTS[name].large, case.steps)
        for case in CASES
        if case.name in names
        for name in _INPUTS
    ]


def with_cusparse(device: Device, code: ctypes.CDLL, problem: Problem, values: Values) -> Variant:
    name, whole = problem.case.name, problem.spaces["A"]
    matrix = sparse.tril(whole, format="csr") if name == "forward" else whole
    resident = Resident(device, problem, values)
    fields = resident.fields | {
        "starts": device.put(matrix.indptr.astype(np.int32)),
        "columns": device.put(matrix.indices.astype(np.int32)),
        "values": device.put(matrix.data),
        "diagonal": device.put(matrix.diagonal()),
        "product": device.empty(matrix.shape[:1], np.float64),
    }

    def addresses(names: str) -> list[int]:
        return [fields[each].address for each in names.split()]

    ends = {"spmv": "x y", "forward": "b x", "jacobi": "x product"}[name]
    plan = ctypes.c_int64()
    arrays = addresses(f"starts columns values {ends}")
    call(code.plan_new, ctypes.byref(plan), matrix.shape[0], matrix.nnz, *arrays)
    weakref.finalize(resident, call, code.plan_free, plan).atexit = False
    call(code.analyse_substitution if name == "forward" else code.analyse_product, plan)

    def run() -> None:
        rest = [*addresses("x b product diagonal"), problem.steps] if name == "jacobi" else []
        call(code[name], plan, *rest)

    # `run` keeps the matrix's arrays alive.
    return resident.variant(run)


def report(outcomes: Sequence[Outcome[Problem]]) -> str:
    rows = (
        [
            outcome.problem.name,
            str(outcome.problem.steps),
            *(number(outcome.rates.get(name), GIGA) for name in (STNC, PEER)),
            number(outcome.speedup([PEER])),
        ]
        for outcome in outcomes
    )
    header = ["Case", "Steps", STNC, "cuSPARSE", "÷ cuSPARSE"]
    return f"{table(header, rows)}\n\nRates are in billions of the matrix's entries a second."
