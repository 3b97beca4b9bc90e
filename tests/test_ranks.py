"""Programs on MPI ranks, against the interpreter and against what `explain` foretells."""

import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from conftest import CUDA, TESTS, Tool, installed, only_emulated
from kernels import argument

EXCHANGES = TESTS / "hosts/exchanges.stn"
QUICK = "--cflags=-O0 -Wall -Wextra -Werror"
GENERATOR = np.random.default_rng(0)
RING = np.stack([np.arange(-1, 599), np.arange(1, 601) % 600], axis=1)
INPUTS = {
    "chain": {},
    "adaptive": {},
    "levels": {},
    "wet": {"Sea": GENERATOR.random((40, 400)) < 0.7},
    "probes": {"at": [[0, 0], [9, 7], [10, 399], [19, 200], [20, 200], [39, 3], [9, 7]]},
    "hops": {"neighbours": RING},
}
RESULTS = {"chain": "u v", "adaptive": "u ex", "wet": "u both", "probes": "u traces bins corner"}

pytestmark = pytest.mark.xdist_group("ranks")


def words(kernel, folder, **more):
    return [kernel, *(argument(*item, folder) for item in (INPUTS[kernel] | more).items())]


def results_of(command, kernel, folder, **inputs):
    names = RESULTS.get(kernel, "u").split()
    command(*words(kernel, folder, **inputs), *(f"--save={n}={folder}/{n}.npy" for n in names))
    return {name: np.load(folder / f"{name}.npy").tobytes() for name in names}


@dataclass(frozen=True)
class Program:
    """One that --driver has made, under mpiexec."""

    path: Path

    def on(self, ranks):
        return lambda *rest: installed("mpiexec")("-n", ranks, self.path, "--threads=1", *rest)

    def counts(self, ranks, *arguments):
        report = self.on(ranks)(*arguments, "--count").stderr
        return {name: int(value) for name, value in re.findall(r"(\w+): (\d+)", report)}


@pytest.fixture(scope="module")
def program(stnc, tmp_path_factory):
    installed("mpiexec")
    folder = tmp_path_factory.mktemp("ranks")
    stnc("build", EXCHANGES, "--mpi", "--driver", "--strict-fp", QUICK, "-o", folder)
    return Program(folder / "exchanges")


def interpreted(stnc, kernel, folder, **inputs):
    def run(*arguments):
        stnc("run", EXCHANGES, "--target=ref", "--strict-fp", *arguments)

    return results_of(run, kernel, folder, **inputs)


@pytest.mark.parametrize("kernel", INPUTS)
def test_ranks_give_the_bits_of_one_process(stnc, program, kernel, tmp_path):
    expected = interpreted(stnc, kernel, tmp_path, steps=5)
    for ranks in (1, 6):
        assert results_of(program.on(ranks), kernel, tmp_path, steps=5) == expected


@pytest.mark.parametrize("kernel", ["chain", "adaptive", "wet"])
def test_blocks_may_be_thinner_than_the_halo_or_empty(stnc, program, kernel, tmp_path):
    sizes = {"n": 3, "m": 1, "steps": 7} | ({"Sea": np.ones((3, 1))} if kernel == "wet" else {})
    expected = interpreted(stnc, kernel, tmp_path, **sizes)
    assert results_of(program.on(5), kernel, tmp_path, **sizes) == expected


@pytest.mark.parametrize(
    ("kernel", "depth"), [("chain", 3), ("adaptive", 1), ("levels", 1), ("wet", 1)]
)
def test_explain_foretells_the_messages(stnc, program, kernel, depth, tmp_path):
    given = [*words(kernel, tmp_path, steps=2 * depth), f"--depth={depth}"]
    report = stnc("explain", EXCHANGES, *given, "--strict-fp", "--ranks=6").stdout
    step, once = np.array(re.findall(r"all ranks send (\d+) messages, (\d+) bytes", report), int)
    counts = program.counts(6, *given)
    assert "depends on data" not in report and step.min() > 0
    assert [counts["messages"], counts["message_bytes"]] == (2 * step + once).tolist()


def test_one_message_carries_a_deep_halo(program, tmp_path):
    counts = program.counts(2, *words("chain", tmp_path, n=400, m=64, steps=8), "--depth=4")
    # A step reaches 2 rows either way, and 1 column.
    assert counts["messages"] == 2 * 2
    assert counts["message_bytes"] == 2 * 2 * (2 * 2 * 4) * (64 + 2 * 4) * 8


def test_receivers_fetch_points_and_not_fields(program, tmp_path):
    counts = program.counts(4, *words("probes", tmp_path, n=400, steps=1))
    assert counts["message_bytes"] < 400 * 400 * 8 / 10


@pytest.mark.parametrize(("kernel", "sizes"), [("levels", {"side": 255}), ("hops", {})])
def test_memory_on_a_rank_falls_with_their_number(program, kernel, sizes, tmp_path):
    given = words(kernel, tmp_path, steps=2, **sizes)
    one, four = (program.counts(ranks, *given)["field_bytes"] for ranks in (1, 4))
    assert 0 < four < 0.6 * one


def test_the_c_interface(stnc, hosts, tmp_path):
    installed("mpiexec")
    stnc("build", hosts / "shared.stn", "--mpi", QUICK, "-o", tmp_path)
    flags = installed("pkg-config")("--cflags", "--libs", tmp_path / "shared.pc").stdout
    build = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", hosts / "ranks.c"]
    installed("cc")(*build, "-o", tmp_path / "host", *shlex.split(flags))
    done = installed("mpiexec")("-n", 4, tmp_path / "host", LD_LIBRARY_PATH=str(tmp_path))
    assert done.stdout.split() == ["passed"] * 10

    script = """if True:
        import ctypes, os, numpy as np, shared
        mpi = ctypes.CDLL(shared.__file__.replace("shared.py", "libshared.so"))
        mpi.MPI_Init(None, None)
        ctx = shared.Context(ny=8, nx=4)
        faces, total = ctx.spread(np.ones((4, 4)), steps=2)
        os.write(1, f"{len(faces)} {total} ".encode())
        mpi.MPI_Finalize()"""
    done = installed("mpiexec")("-n", 2, sys.executable, "-c", script, cwd=tmp_path)
    assert sorted(done.stdout.split()) == ["32.0", "32.0", "4", "5"]


def test_run_starts_more_ranks_than_cores_and_reports_a_failure_once(stnc, workdir, monkeypatch):
    installed("mpiexec")
    monkeypatch.delenv("OMPI_MCA_rmaps_base_oversubscribe")
    Path("a b.stn").write_text(
        """kernel serial(inout u: f64[n]) { sweep i in 1..n { u[i] += u[i-1] } }
        kernel main(out u: i64[n], out total: i64, hole: i64) {
          u[i] = 840 // (i - hole)
          total = sum(u)
        }"""
    )
    command = ["run", "a b.stn", "n=8", "--ranks=5", QUICK]
    assert "total = 2283\n" in stnc(*command, "hole=-1").stdout
    failure = stnc(*command, "hole=7", status=1)
    assert failure.stdout + failure.stderr == "stnc: error: a b.stn:3: integer division by zero\n"


@only_emulated
@pytest.mark.parametrize("flags", ["", "-DSTN_CUDA_AWARE_MPI -include aware_mpi.h"])
def test_emulated_gpus_exchange_through_the_host_unless_mpi_is_aware(stnc, tmp_path, flags):
    installed("mpiexec")

    def run(*arguments):
        options = [*CUDA, f"--cflags=-O0 {flags}", "--strict-fp", "--ranks=4"]
        done = stnc("run", EXCHANGES, *arguments, *options)
        assert ("sent from the device" in done.stderr) == bool(flags)

    sizes = {"n": 4, "m": 24, "steps": 2}
    expected = interpreted(stnc, "adaptive", tmp_path, **sizes)
    assert results_of(run, "adaptive", tmp_path, **sizes) == expected


@pytest.mark.slow
def test_nvcc_builds_for_ranks_without_warnings(stnc, tmp_path):
    installed("nvcc")
    source = TESTS.parent / "samples/hosts/c-mpi/heat.stn"
    assert stnc("build", source, "--mpi", "--target=cuda", "-o", tmp_path).stderr == ""


MESH = "set E\nset N\nmap m[E, 2] -> N\nsparse A[N, N]: f64\n"
# By the reason: a kernel's parameters and first statements, and the line that is refused.
REFUSED = {
    "each point waits": (
        "inout u: f64[n, n]) {",
        "sweep j in 1..n, i in 1..n { u[j, i] = u[j-1, i-1] }",
    ),
    "a sweep runs along": (
        "out u: f64[n]) { var s = 0.5",
        "sweep i in 0..n { s *= s + 1; u[i] = s }",
    ),
    "each element of `x` waits": (
        "inout x: f64[N]) {",
        "sweep i in N { x[i] += sum(x[j] for j in A[i, :]) }",
    ),
    "the order of its writes": ("out x: f64[N]) {", "sweep e in E { x[m[e, 0]] = e }"),
    "indexes `x` by no element": ("x: f64[N], out y: f64[N]) {", "y[i] = x[N - 1 - i]"),
    "single elements of a set": ("inout x: f64[N]) { x += 1", "x[0] = 0"),
    "reaches into `A`": ("out x: f64[N]) {", "x[i] = sum(j for j in A[N - 1 - i, :])"),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_ranks_cannot_share_is_refused_with_its_line(stnc, workdir, reason):
    head, line = REFUSED[reason]
    Path("p.stn").write_text(f"{MESH}kernel k({head}\n{line}\n}}\n")
    assert stnc("check", "p.stn").stderr == ""
    for command in ("check", "emit", "explain"):
        report = stnc(command, "p.stn", "--mpi", status=1).stderr
        assert re.match(rf"p.stn:6:\d+: error: ranks cannot share this: .*{reason}", report)
    assert [path.name for path in workdir.iterdir()] == ["p.stn"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --ranks=0", "whole number from 1"),
        ("run --ranks=2 --target=ref", "one process"),
        ("run --mpi", "does not take --mpi"),
        ("build --ranks=2", "does not take --ranks"),
        ("explain --depth=2", "does not take --depth"),
    ],
)
def test_options_that_do_not_fit(stnc: Tool, line, message):
    assert message in stnc(*line.split(), EXCHANGES, status=2).stderr


def test_a_library_without_mpi_holds_none_of_it(stnc, tmp_path):
    stnc("emit", EXCHANGES, "-o", tmp_path)
    assert not [path for path in tmp_path.iterdir() if "MPI_" in path.read_text()]


@pytest.mark.slow
def test_the_benchmark_runs(stnc):
    options = ["-m", "bench.ranks", "--scale=0.05", "--repeats=1"]
    table = Tool(sys.executable)(*options, cwd=TESTS, STNC=str(stnc.path)).stdout
    assert re.findall(r"(?m)^\| (\w+) .*% \|$", table) == ["heat3d", "wave3d", "cg"]
