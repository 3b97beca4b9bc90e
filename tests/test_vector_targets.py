"""Generated code is clean, and agrees with the interpreter, on every instruction set."""

import platform
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import TESTS, Tool, installed

PROGRAM = TESTS / "hosts" / "lanes.stn"
WARNINGS = "-Wall -Wextra -Werror"
LENGTH = 331  # several of the longest vectors, and a part of one
ARM_HEADERS = Path("/usr/aarch64-linux-gnu/include")
DTYPES = {"bool": "?", "u8": "u1", "i16": "i2", "u16": "u2", "i32": "i4", "i64": "i8"}
DTYPES |= {"f32": "f4", "f64": "f8"}

# The -march of each instruction set, and the features that it takes.
X86 = {
    "sse2": ("x86-64", {"sse2"}),
    "avx2": ("x86-64-v3", {"avx2", "fma", "bmi2"}),
    "avx512": ("x86-64-v4", {"avx512f", "avx512bw", "avx512dq", "avx512vl"}),
}

Results = dict[str, np.ndarray]


def awkward_values(dtype: np.dtype, random: np.random.Generator) -> np.ndarray:
    """Ordinary values, mixed with those at which an operator is likely to go wrong."""
    if dtype.kind == "b":
        return random.random(LENGTH) < 0.5
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        sizes = [0, 0.5, 1, 1.5, 2.5, 100, 2**23 + 1, 1e22, limits.tiny / 8, limits.max, np.inf]
        edges = np.array([*sizes, *(-size for size in sizes), np.nan], dtype)
        usual = random.normal(1, 4, LENGTH).astype(dtype)
    else:
        limits = np.iinfo(dtype)
        edges = np.array([limits.min, limits.max, *range(0, 80, 4)], dtype)
        usual = random.integers(limits.min, limits.max, LENGTH, dtype)
    return np.where(random.random(LENGTH) < 0.3, random.choice(edges, LENGTH), usual)


def run(stnc: Tool, folder: Path, *options: str) -> Results:
    """The program's results, always from the same inputs."""
    random = np.random.default_rng(1)
    arguments, outputs = [], {}
    for out, name, element in re.findall(r"(out )?(\w+): (\w+)\[", PROGRAM.read_text()):
        path = folder / f"{name}.npy"
        arguments.append(f"--save={name}={path}" if out else f"{name}={path}")
        if out:
            outputs[name] = path
        else:
            np.save(path, awkward_values(np.dtype(DTYPES[element]), random))
    stnc("run", PROGRAM, "--strict-fp", *options, *arguments)
    return {name: np.load(path) for name, path in outputs.items()}


def bits(values: np.ndarray) -> np.ndarray:
    """Tells the two zeros apart, but not one NaN from another."""
    if values.dtype.kind != "f":
        return values
    return np.where(np.isnan(values), np.nan, values).view(f"u{values.itemsize}")


def assert_same(results: Results, expected: Results) -> None:
    for name, values in expected.items():
        np.testing.assert_array_equal(bits(results[name]), bits(values), err_msg=name)


@pytest.fixture(scope="module")
def expected(stnc: Tool, tmp_path_factory: pytest.TempPathFactory) -> Results:
    return run(stnc, tmp_path_factory.mktemp("ref"), "--target=ref")


def test_the_program_has_every_width_of_lane(stnc: Tool) -> None:
    widths = re.findall(r"vectors with (\d+)-bit lanes", stnc("explain", PROGRAM).stdout)
    assert set(widths) == {"8", "16", "32", "64"}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("instructions", X86)
def test_x86(
    stnc: Tool, expected: Results, tmp_path: Path, compiler: str, instructions: str
) -> None:
    march, features = X86[instructions]
    if platform.machine() != "x86_64" or not features <= set(
        Path("/proc/cpuinfo").read_text().split()
    ):
        pytest.skip(f"this processor lacks {instructions}")
    # Only the widest code pays for -O2, which takes half as long again.
    flags = f"-march={march} {WARNINGS} {'-O2' if instructions == 'avx512' else '-O1'}"
    options = f"--cc={installed(compiler).path}", f"--cflags={flags}"
    assert_same(run(stnc, tmp_path, *options), expected)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_one_lane(stnc: Tool, expected: Results, tmp_path: Path, compiler: str) -> None:
    options = f"--cc={installed(compiler).path}", f"--cflags=-O1 {WARNINGS}", "--no-vectorize"
    assert_same(run(stnc, tmp_path, *options), expected)


def test_gcc_does_not_warn_of_a_single_lane(stnc: Tool, workdir: Path) -> None:
    formula = "u[k, j, i] = 1 % (1 + bitand(u[k, j, i], 7))"
    Path("k.stn").write_text(f"kernel k(inout u: u16[l, m, n]) {{ {formula} }}")
    options = f"--cc={installed('gcc').path}", f"--cflags=-O1 {WARNINGS}", "--no-vectorize"
    assert "min 0, mean 0, max 0" in stnc("run", "k.stn", "l=2", "m=2", "n=2", *options).stdout


def compile_for_neon(source: Path, *options: str) -> str:
    if platform.machine() != "aarch64" and not (ARM_HEADERS / "math.h").exists():
        pytest.skip("the C headers for AArch64 (libc6-dev-arm64-cross) are not installed")
    flags = f"--target=aarch64-linux-gnu -isystem {ARM_HEADERS} -O1 -fopenmp {WARNINGS}"
    return installed("clang")(*flags.split(), *options, source).stdout


def test_builds_for_neon(stnc: Tool, tmp_path: Path) -> None:
    stnc("emit", PROGRAM, "-o", tmp_path)
    assembly = compile_for_neon(tmp_path / "lanes.c", "-S", "-o-")
    assert re.search(r"fmul\s+v\d+\.4s", assembly)
    assert re.search(r"fmla\s+v\d+\.2d", assembly)


@pytest.mark.parametrize("program", ["moldyn", "sparse"])
def test_meshes_build_for_neon(stnc: Tool, tmp_path: Path, program: str) -> None:
    stnc("emit", TESTS / f"bench/programs/{program}.stn", "-o", tmp_path)
    source = tmp_path / f"{program}.c"
    assert "STN_GATHER" in source.read_text().rpartition("STN_VECTOR_TYPES(")[2]
    compile_for_neon(source, "-fsyntax-only")
