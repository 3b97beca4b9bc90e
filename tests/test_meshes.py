"""Holds each optimisation of meshes in place, and checks it beyond the fuzzer's sizes."""

import re

import numpy as np
import pytest
from bench.library import import_built
from bench.sparse import graphs, spaces
from conftest import CUDA, TESTS
from scipy import io, sparse
from scipy.sparse.linalg import spsolve_triangular

PROGRAMS = TESTS / "bench" / "programs"
SOURCE = """
set Rows
sparse A[Rows, Rows]: f64

kernel relax(inout x: f64[Rows, 2], steps: i64) {
  repeat steps { x[i, c] += sum(A[i, j] * (x[j, c] - x[i, c]) for j in A[i, :]) / 4 }
}

kernel forward(b: f64[Rows], out x: f64[Rows]) {
  sweep i in Rows { x[i] = (b[i] - sum(A[i, j] * x[j] for j in A[i, :] where j < i)) / A[i, i] }
}

kernel weigh(x: f64[Rows], out w: f64[A]) {
  forall (i, j) in A { w[i, j] = A[i, j] * (x[i] - x[j]) }
}
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("meshes") / "rows.stn"
    path.write_text(SOURCE)
    return path


@pytest.fixture(scope="module", params=[[], CUDA], ids=["cpu", "cuda"])
def module(request, stnc, source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    stnc("build", source, "-o", folder, *request.param)
    return import_built(folder, "rows")


def shuffled_plane(nodes, seed=0):
    rng = np.random.default_rng(seed)
    return spaces.matrix(graphs.shuffled(rng, graphs.mesh(2, rng, nodes)))


def relaxed(matrix, x, steps):
    sums = np.asarray(matrix.sum(1))
    for _ in range(steps):
        x = x + (matrix @ x - sums * x) / 4
    return x


@pytest.mark.parametrize(
    ("program", "kernel", "switch", "remark"),
    [
        ("sparse", "jacobi", "pack", "columns of `A`"),
        ("sparse", "jacobi", "renumber", "numbered breadth first"),
        ("sparse", "jacobi", "slices", "in slices"),
        ("sparse", "jacobi", "lanes", "vectors run across the rows of each slice"),
        ("sparse", "jacobi", "sparse-tile", "joins the loop's tiles, reading 1 relation away"),
        ("sparse", "multiply", "transpose", "becomes a sum down each column of `A`"),
        ("sparse", "forward", "pack", "columns of `A` below the diagonal"),
        ("sparse", "factor", "fronts", "front by front"),
        ("sparse", "gauss_seidel", "fronts", "numbered by the fronts of its sweep"),
        ("sparse", "cg", "share", "computed once, into a field"),
        ("sparse", "cg", "slabs", "2 stages run together"),
        ("euler_mesh", "advance", "precompute", "3 values are computed once for each element"),
        ("euler_mesh", "advance", "owners", "each chunk of `Cells` computes the rows of `sides`"),
        ("moldyn", "simulate", "lanes", "vectors run across the rows of the scatter"),
        ("columns", "smooth", "lanes", "vectors run along `k`"),
        ("ocean", "solve", "stretches", "with 8 neighbours at constant distances"),
        ("ocean", "solve", "lanes", "vectors run along `at`"),
        ("ocean", "solve", "stretches", "line 14: the total joins the stretches"),
    ],
)
def test_it_fires_unless_it_is_switched_off(stnc, program, kernel, switch, remark):
    command = ["explain", PROGRAMS / f"{program}.stn", kernel]
    assert remark in stnc(*command).stdout
    assert remark not in stnc(*command, f"--no-{switch}").stdout


def test_a_loop_over_entries_is_coalesced(stnc, source):
    assert "by their coordinates" in stnc("explain", source, "weigh").stdout
    assert "coordinates" not in stnc("explain", source, "weigh", "--no-coalesce").stdout


def test_a_gpu_gets_slices_and_a_launch_for_each_front(stnc):
    command = ["explain", PROGRAMS / "sparse.stn", "--target=cuda"]
    assert "as given, in slices" in stnc(*command, "spmv").stdout
    assert "a launch for each front" in stnc(*command, "forward").stdout


def test_the_graph_of_inspectors_is_closed(stnc):
    graph = stnc("explain", PROGRAMS / "sparse.stn", "forward", "--graph").stdout
    nodes = set(re.findall(r'("[^"]*") \[label', graph))
    edges = re.findall(r'("[^"]*") -> ("[^"]*")', graph)
    assert graph.startswith('digraph "forward" {') and graph.count("{") == graph.count("}")
    assert {end for edge in edges for end in edge} == nodes
    assert any("levels" in before and "order of" in after for before, after in edges)


def test_steps_share_their_passes_and_their_inspectors(stnc, source, workdir):
    io.mmwrite("a.mtx", shuffled_plane(20_000))

    def count(*options):
        done = stnc("run", source, "relax", "A=a.mtx", "x=1", "--count", *options)
        return {key: int(value) for key, value in re.findall(r"(\w+): (\d+)", done.stderr)}

    few, many = count("steps=4"), count("steps=40")
    assert many["inspections"] == few["inspections"] > 0
    assert many["passes"] < 40 / 3


@pytest.mark.parametrize("steps", [0, 1, 3, 4, 37])
def test_users_keep_their_numbering(module, steps):
    matrix = shuffled_plane(9000)
    x = np.random.default_rng(1).random((matrix.shape[0], 2))
    expected = relaxed(matrix, x, steps)
    module.Context(A=matrix).relax(x, steps)
    np.testing.assert_allclose(x, expected, rtol=1e-11, atol=1e-11 * np.abs(expected).max())


def test_components_need_not_be_dense(module):
    matrix = shuffled_plane(100)
    wide = np.random.default_rng(1).random((matrix.shape[0], 5))
    expected = wide.copy()
    expected[:, 1:3] = relaxed(matrix, wide[:, 1:3], 2)
    module.Context(A=matrix).relax(wide[:, 1:3], 2)
    np.testing.assert_allclose(wide, expected)


def test_padding_brings_no_infinity_to_a_row(module):
    """Each short row is padded with the columns of the longest in its slice."""
    count = 64
    matrix = sparse.lil_matrix(sparse.identity(count))
    matrix[3, count - 1] = 1
    x = np.ones((count, 2))
    x[-1] = np.inf
    module.Context(A=matrix.tocsr()).relax(x, 4)
    assert np.flatnonzero(~np.isfinite(x[:, 0])).tolist() == [3, count - 1]


@pytest.mark.parametrize("shape", ["plane", "chain"])
def test_a_substitution_has_the_sequential_result(module, shape):
    chain = sparse.diags([0.5, 2, 0.5], [-1, 0, 1], (3000, 3000), "csr")
    matrix = shuffled_plane(9000) if shape == "plane" else chain
    b = np.random.default_rng(1).random(matrix.shape[0])
    expected = spsolve_triangular(sparse.tril(matrix, format="csr"), b)
    np.testing.assert_allclose(module.Context(A=matrix).forward(b), expected, rtol=1e-12)


def test_entries_are_weighed_in_the_order_given(module):
    matrix = shuffled_plane(500).tocoo()
    order = np.random.default_rng(1).permutation(matrix.nnz)
    rows, columns, values = matrix.row[order], matrix.col[order], matrix.data[order]
    x = np.random.default_rng(2).random(matrix.shape[0])
    context = module.Context(A=sparse.coo_matrix((values, (rows, columns)), matrix.shape))
    np.testing.assert_allclose(context.weigh(x), values * (x[rows] - x[columns]))


def test_tables_follow_an_update_and_a_new_bind(module):
    first, other = shuffled_plane(400), shuffled_plane(900, seed=1)
    context = module.Context(A=first)

    def check(matrix):
        x = np.random.default_rng(1).random((matrix.shape[0], 2))
        expected = relaxed(matrix, x, 5)
        context.relax(x, 5)
        np.testing.assert_allclose(x, expected)

    check(first)
    context.update_A(first.data / 2)
    check(first / 2)
    context.bind_A(other)
    check(other)
