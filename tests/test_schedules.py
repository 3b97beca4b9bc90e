"""Holds each optimisation in place, by what `explain` says and by counts from real runs."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

PROGRAMS = Path(__file__).parent / "bench" / "programs"


@pytest.fixture(scope="module")
def explain(stnc):
    return lambda name, *options: stnc("explain", PROGRAMS / f"{name}.stn", *options).stdout


@pytest.fixture(scope="module")
def count(stnc):
    def run(name, *arguments):
        done = stnc("run", PROGRAMS / f"{name}.stn", *arguments, "--count", "--threads=2")
        return {key: int(value) for key, value in (s.split(": ") for s in done.stderr.splitlines())}

    return run


def test_hdiff_is_one_pass_with_no_temporary(explain, count):
    assert "in all, 1 pass and no full-size temporary" in explain("hdiff")
    assert "24 bytes" in explain("hdiff")
    counts = count("hdiff", "nk=10", "nj=100", "ni=200", "padded=1", "coefficient=1")
    points = 10 * 100 * 200
    assert counts["passes"] == 1
    assert counts["evaluations"] == points
    assert counts["moved_bytes"] == 8 * (10 * 104 * 204 + 2 * points)
    assert counts["field_bytes"] == 0
    assert counts["scratch_bytes"] < 8 * points / 4


@pytest.mark.parametrize("steps", [1, 2, 7])
def test_wave3d_lives_in_its_two_buffers(explain, count, steps):
    assert "2 buffers stepped in place" in explain("wave3d")
    assert "no full-size temporary" in explain("wave3d")
    shape = (400, 160, 160)
    sizes = [f"{name}={extent}" for name, extent in zip(("nz", "ny", "nx"), shape, strict=True)]
    counts = count("wave3d", *sizes, "c=0.1", f"steps={steps}")
    assert counts["field_bytes"] == 0
    assert counts["scratch_bytes"] < 4 * math.prod(shape)


def test_wave3d_needs_no_third_buffer_without_tiles_either(explain, count):
    assert "`next` is written over `previous`" in explain("wave3d", "--no-tile")
    arguments = ("nz=9", "ny=20", "nx=30", "c=0.1", "steps=4", "--no-tile")
    assert count("wave3d", *arguments)["field_bytes"] == 0
    assert count("wave3d", *arguments, "--no-fold")["field_bytes"] >= 4 * 9 * 20 * 30


def test_heat2d_is_tiled_in_time(explain, count):
    assert "line 6: tiled in time" in explain("heat2d")
    points, steps = 4096 * 4096, 32
    counts = count("heat2d", "ny=4096", "nx=4096", f"steps={steps}")
    assert counts["passes"] <= steps / 8
    assert points * steps <= counts["evaluations"] < 1.1 * points * steps
    assert counts["moved_bytes"] < 8 * points * steps / 6
    assert counts["field_bytes"] == 0
    assert counts["scratch_bytes"] < 4 * points / 4


def test_without_time_tiles_each_step_is_a_pass(count):
    counts = count("heat2d", "ny=300", "nx=300", "steps=12", "--no-time-tile")
    assert counts["passes"] == 12
    assert counts["evaluations"] == 12 * 300 * 300


def test_tiles_recompute_exactly_their_overlap(count):
    counts = count("heat2d", "ny=10", "nx=200", "steps=3", "--tile=100x10", "--depth=3")
    # Each of two tiles goes 2, 1 and 0 columns into the other.
    assert counts["evaluations"] == 10 * (3 * 200 + 2 * (2 + 1))
    assert counts["passes"] == 1


def test_the_first_sample_is_tiled_in_time(stnc):
    sample = Path(__file__).parent.parent / "samples" / "heat2d.stn"
    assert ": tiled in time" in stnc("explain", sample).stdout


@pytest.mark.parametrize(
    "name",
    [
        "heat3d",
        "seismic",
        "shoc",
        "hotspot",
        "acoustic",
        "gray_scott",
        "maxwell",
        "lattice_boltzmann",
        "life",
    ],
)
def test_stepped_programs_are_tiled_in_time(explain, name):
    text = explain(name)
    assert ": tiled in time" in text
    assert "not tiled in time" not in text


def test_columns_of_vadv_stay_in_the_cache(explain, count):
    assert "2 fields shrink to one slab" in explain("vadv")
    fields = [f"{name}=0.01" for name in ("u_stage", "u", "slow", "w")]
    counts = count("vadv", "nk=8", "nj=300", "ni=50", *fields)
    assert (counts["passes"], counts["field_bytes"]) == (1, 0)


def test_srad_fuses_its_stages_and_its_sums(count):
    counts = count("srad", "ny=100", "nx=100", "image=1", "steps=3")
    assert (counts["passes"], counts["field_bytes"]) == (1 + 3, 0)


def test_a_reduction_at_the_top_of_a_loop_joins_the_step_before(explain, count):
    assert "line 19: the reduction moves to the end of the step before" in explain("shock")
    arguments = ("ny=40", "nx=100", "u=1", "end=2")  # five steps
    saved = (
        count("shock", *arguments, "--no-totals")["passes"] - count("shock", *arguments)["passes"]
    )
    assert saved == 5 - 1


def test_totals_in_tiles_have_the_same_bits_for_any_threads(stnc, tmp_path):
    np.save(tmp_path / "image", np.random.default_rng(2).uniform(1, 2, (301, 517)).astype("f4"))
    results = set()
    for threads in (1, 2, 5):
        saved = tmp_path / f"saved{threads}.npy"
        given = (f"image={tmp_path}/image.npy", "steps=3", f"--save=image={saved}")
        stnc("run", PROGRAMS / "srad.stn", *given, f"--threads={threads}")
        results.add(saved.read_bytes())
    assert len(results) == 1


@pytest.mark.parametrize(
    ("name", "remark"),
    [
        ("life", "vectors with 8-bit lanes"),
        ("acoustic", "vectors with 32-bit lanes"),
        ("heat2d", "4 rows at a time"),
        ("seidel", "a wavefront over `j` and `i`, skewed by 2"),
        ("seidel", "what does not wait for the point before is computed 16 points ahead"),
        ("shoc", "regrouped 3 sums"),
        ("srad", "4 values are computed again"),
        ("shock", "the index `i` moves inside the sweep"),
        ("pooling", "2 stages run together along `j`"),
        ("geodesic", "1 loop split from the edges"),
    ],
)
def test_a_pass_fires(explain, name, remark):
    assert remark in explain(name)


def test_a_pass_that_declines_says_why(explain):
    assert "not tiled in time, because of line 18: it is a branch" in explain("shock")


def test_the_ir_prints_after_every_pass(stnc, explain):
    passes = {line.split()[0] for line in explain("maxwell", "-O0").splitlines()[1:]}
    assert {"fuse", "tile", "vectorize"} <= passes
    for name in passes | {"check", "lower"}:
        assert explain("maxwell", f"--ir={name}").startswith("kernel fdtd(inout hz")


PLATE = {"u": ((37, 75), "f4")}
UNUSUAL = {
    "box": {"u": ((37, 75), "f8")},
    "cube": {"u": ((13, 11, 35), "f4")},
    "upwind": {"u": ((301,), "f8")},
    "erode": {"u": ((37, 75), "i2")},
    "dirichlet": PLATE,
    "extrapolate": PLATE,
    "tide": PLATE,
    "called": PLATE,
    "clock": PLATE,
    "listen": PLATE | {"spots": ((40, 2), "i4")},
}


@pytest.mark.parametrize("kernel", UNUSUAL)
@pytest.mark.parametrize("tile", ["20x6", "999x999"])
def test_unusual_loops_are_tiled_in_time_and_right(stnc, tmp_path, kernel, tile):
    program = Path(__file__).parent / "schedules" / "unusual.stn"
    assert ": tiled in time" in stnc("explain", program, kernel).stdout
    arguments = ["run", program, kernel, "steps=7", "--strict-fp"]
    for name, (shape, dtype) in UNUSUAL[kernel].items():
        np.save(tmp_path / name, np.random.default_rng(1).uniform(-4, 60, shape).astype(dtype))
        arguments.append(f"{name}={tmp_path / name}.npy")
    saved = ["u", "heard"] if kernel == "listen" else ["u"]

    def results(*options):
        saves = [f"--save={name}={tmp_path}/saved_{name}.npy" for name in saved]
        printed = stnc(*arguments, *saves, *options).stdout
        return printed, [(tmp_path / f"saved_{name}.npy").read_bytes() for name in saved]

    assert results(f"--tile={tile}", "--depth=3", "--threads=2") == results("--target=ref")


@pytest.mark.parametrize(("steps", "fails"), [(0, False), (1, True)])
def test_a_rule_in_tiles_still_checks_its_reads(stnc, steps, fails):
    program = Path(__file__).parent / "schedules" / "unusual.stn"
    done = stnc("run", program, "extrapolate", "ny=5", "nx=1", f"steps={steps}", status=int(fails))
    assert ("is outside" in done.stderr) == fails


STREAMING_HOST = """
import numpy as np, scale
source = np.arange(5000 * 4096, dtype="f4").reshape(5000, 4096) % 1000
for offset in (0, 1, 7):
    memory = np.full(source.size + 16, -1, "f4")
    result = memory[offset : offset + source.size].reshape(source.shape)
    scale.double(source, r=result)
    assert (result == 2 * source).all() and (memory == -1).sum() == 16
"""


def test_a_result_beyond_the_caches_is_right_at_any_alignment(stnc, tmp_path):
    program = tmp_path / "scale.stn"
    program.write_text("kernel double(u: f32[m, n], out r: f32[m, n]) { r = 2 * u }")
    stnc("build", program, "-o", tmp_path)
    subprocess.run([sys.executable, "-c", STREAMING_HOST], cwd=tmp_path, check=True)
