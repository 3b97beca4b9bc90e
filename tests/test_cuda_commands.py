"""stnc's commands with --target cuda, and what only the emulation can show."""

import re
import shutil
import sys

import numpy as np
import pytest
from conftest import CUDA, EMULATED_NVCC, TESTS, Tool

PROGRAMS = TESTS / "bench" / "programs"
HEAT = PROGRAMS / "heat2d.stn"
ORDERS = ["forward", "backward", "shuffled"]

# Prints a checksum of the plate after some steps.
HEAT_HOST = """
import zlib, numpy, heat2d
u = numpy.random.default_rng(0).random((20, 70), "f4")
heat2d.diffuse(u, steps=11)
print(zlib.crc32(u))
"""


def test_a_missing_barrier_changes_the_results(stnc, workdir):
    def checksum(**environment):
        return Tool(sys.executable)("-c", HEAT_HOST, **environment).stdout

    def checksums(source):
        (workdir / "heat2d.cu").write_text(source)
        Tool(EMULATED_NVCC)("-std=c++20", "-shared", "-fPIC", "heat2d.cu", "-o", "libheat2d.so")
        return [checksum(STN_EMULATION_ORDER=order) for order in ORDERS]

    stnc("build", HEAT)
    expected = checksum()
    stnc("emit", HEAT, "--target=cuda")
    source = (workdir / "heat2d.cu").read_text()
    assert checksums(source) == [expected] * len(ORDERS)
    runtime, start, kernels = source.partition("stn_stream_1_depth")
    assert "__syncthreads();" in kernels
    assert expected not in checksums(runtime + start + kernels.replace("__syncthreads();", ""))


@pytest.mark.parametrize(("program", "field"), [("heat2d", "u"), ("srad", "image")])
def test_a_loop_does_not_wait_for_the_device(stnc, tmp_path, program, field):
    np.save(tmp_path / "start.npy", 1 + np.random.default_rng(0).random((6, 9), "f4"))

    def events(steps):
        log = tmp_path / f"{steps}.log"
        arguments = [f"{field}={tmp_path}/start.npy", f"steps={steps}"]
        stnc("run", PROGRAMS / f"{program}.stn", *CUDA, *arguments, STN_EMULATION_LOG=str(log))
        return re.findall(r"(?m)^\w+", re.search(r"(?s)launch.*launch", log.read_text())[0])

    few, many = events(16), events(64)
    assert many.count("launch") > few.count("launch")
    assert many.count("wait") == few.count("wait")
    assert program != "heat2d" or many == ["launch"] * 8


def test_no_toolkit_is_a_clear_error_that_spares_emit(stnc, workdir):
    bare = {"PATH": str(workdir), "CUDACXX": ""}
    for command in ("run", "build", "tune"):
        report = stnc(command, HEAT, "--target=cuda", status=1, **bare).stderr
        assert "needs the CUDA toolkit" in report
    assert list(workdir.iterdir()) == []
    stnc("emit", HEAT, "--target=cuda", **bare)
    assert {path.suffix for path in workdir.iterdir()} == {".cu", ".h", ".py", ".f90"}


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"STN_EMULATION_DEVICES": "0"}, "cannot find a GPU"),
        ({"STN_EMULATION_MEMORY": "0"}, "cannot allocate memory on the GPU"),
        ({"STN_EMULATION_MEMORY": "100000"}, "not enough memory for a field of shape [512, 512]"),
    ],
)
def test_no_device_and_no_memory_are_clear_errors(stnc, setting, words):
    assert words in stnc("run", HEAT, *CUDA, status=1, **setting).stderr


def test_loops_share_the_scratch_of_their_threads(stnc, workdir):
    # The host cannot size these arrays, so each loop gets all 256 MB.
    loop = "forall i in 0..n { var t: f64[i + 1]  t[i] = 2  t[0] += 1  r[i] += t[i] }"
    (workdir / "k.stn").write_text(f"kernel k(out r: f64[n]) {{\n{loop}\nr *= sum(r)\n{loop} }}")
    assert stnc("explain", "k.stn", "--target=cuda").stdout.count("one thread") == 2
    done = stnc("run", "k.stn", "n=2", *CUDA, STN_EMULATION_MEMORY=str(300 << 20))
    assert done.stdout == "r: f64[2], min 12, mean 15, max 18\n"


@pytest.mark.parametrize(
    ("program", "remarks"),
    [
        ("heat2d", ["tiled in time", "up to 8 steps a launch, with 4 points a thread"]),
        ("heat3d", ["tiled in time", "steps a launch"]),
        ("vadv", ["a thread for each `j`, `i`"]),
        ("seidel", ["and a launch for each"]),
        ("euler_mesh", ["are listed by element, then made in order"]),
    ],
)
def test_explain_says_how_the_work_is_laid_out(stnc, program, remarks):
    report = stnc("explain", PROGRAMS / f"{program}.stn", "--target=cuda").stdout
    assert [remark for remark in remarks if remark not in report] == []
    assert "vectorize" not in report


def test_tune_searches_block_shapes_and_depths_for_the_gpu_alone(stnc, workdir):
    shutil.copy(HEAT, workdir)
    # Each pass that the search can switch off costs a compilation.
    passes = {*re.findall(r"--no-[a-z-]+", stnc("--help").stdout)}
    passes -= {"--no-tile", "--no-time-tile", "--no-simplify", "--no-tuning"}
    arguments = ["heat2d.stn", *CUDA, *sorted(passes), "u=1", "ny=1", "nx=200", "steps=16"]
    # Slow launches keep the tiles in the race, which plain loops would win on a CPU.
    settings = {"STN_EMULATION_LOG": "log", "STN_EMULATION_LATENCY": "8000"}
    done = stnc("tune", *arguments, "--budget=200", **settings)
    assert done.stderr == ""
    assert "saved: heat2d.cuda.tune" in done.stdout
    shapes = re.findall(r"launch (\d+) threads, ([1-9]\d*) shared", (workdir / "log").read_text())
    assert len({threads for threads, _ in shapes}) > 2
    assert len({shared for _, shared in shapes}) > 2  # one size for each depth

    (workdir / "heat2d.cuda.tune").write_text("[tuning]\nversion=1\n[kernel diffuse]\ndepth=2\n")
    stnc("run", *arguments, STN_EMULATION_LOG="tuned")
    assert (workdir / "tuned").read_text().count("launch") == 8
    assert "is tuned" not in stnc("explain", "heat2d.stn").stdout


def test_the_driver_runs_without_stnc(stnc, workdir):
    stnc("build", HEAT, *CUDA, "--driver")
    arguments = ["u=1", "ny=5", "nx=9", "steps=3"]
    assert Tool("./heat2d")(*arguments).stdout == stnc("run", HEAT, *arguments).stdout
