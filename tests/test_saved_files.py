"""Sources and data as people and other programs save them."""

import os
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from conftest import TESTS, Tool, installed, pass_through

pytestmark = pytest.mark.usefixtures("workdir")

# Public files that are no part of the project, in the folders mtx and npy.
OUTSIDE_DATA = Path(os.environ.get("STNC_TEST_DATA", TESTS.parents[1] / "shared" / "data"))

PART = "const half = 0.5\n"
PROGRAM = """use "{part}"
sparse A[m, n]: f64
## Adds up,
## weighted.
kernel k(w: f64 = 0.25, out r: f64) {{
  r = half * w * sum(A[i, j] for (i, j) in A)  # é
}}
"""
MATRIX = "%%MatrixMarket matrix coordinate real general\n% é\n2 2 2\n1 1 1.5e+01\n2 1 -3\n"

HABITS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace("  ", "\t").replace("1 ", "1\t"),
    "no final line end": str.rstrip,
    "spaces at the ends": lambda text: text.replace("\n", " \t\n") + "\n\n",
    "Fortran's exponent": lambda text: text.replace("e+01", "D+01"),
}


def save(habit=str, program="k.stn", part="part.stn", matrix="a.mtx") -> None:
    Path(program).write_bytes(habit(PROGRAM.format(part=Path(part).name)).encode())
    Path(part).write_bytes(habit(PART).encode())
    Path(matrix).write_bytes(habit(MATRIX).encode())


@pytest.mark.parametrize("habit", HABITS)
def test_habits_of_editors_change_nothing(stnc: Tool, habit: str) -> None:
    for folder, change in [("clean", str), ("other", HABITS[habit])]:
        save(change)
        Path("k.tune").write_bytes(change("[tuning]\nversion=1\n[kernel k]\ndepth=3\n").encode())
        assert stnc("run", "k.stn", "--target=ref", "A=a.mtx").stdout == "r = 1.5\n"
        stnc("emit", "k.stn", "-o", folder)
    for name in os.listdir("clean"):
        assert Path("other", name).read_bytes() == Path("clean", name).read_bytes(), name


def test_paths_may_hold_anything_and_suffixes_be_capitals(stnc: Tool) -> None:
    folder = Path("Mes données (2) a=b:c")
    folder.mkdir()
    program, matrix, result = (folder / name for name in ("Été 1.STN", "à b.MTX", "ré s.NPY"))
    save(program=program, part=folder / "ma pièce.STN", matrix=matrix)
    stnc("run", program, "--target=ref", f"A={matrix}", f"--save=r={result}", LC_ALL="C")
    assert np.load(result) == 1.5
    (folder / "Été 1.tune").write_text("[tuning]\nversion=99\n")
    assert "Été 1.tune" in stnc("explain", program, status=1).stderr


def test_a_decimal_comma_in_the_locale_changes_nothing(stnc: Tool, workdir: Path) -> None:
    installed("localedef")("-i", "de_DE", "-f", "ISO-8859-1", workdir / "de_DE")
    german = {"LOCPATH": str(workdir), "LC_ALL": "de_DE"}
    assert installed("locale")("decimal_point", **german).stdout == ",\n"
    save()
    assert stnc("run", "k.stn", "--target=ref", "A=a.mtx", "w=0.75", **german).stdout == "r = 4.5\n"
    assert "write '.'" in stnc("run", "k.stn", "A=a.mtx", "w=0,75", status=2, **german).stderr
    stnc("emit", "k.stn", "-o", "german", **german)
    stnc("emit", "k.stn")
    assert all(path.read_text() == Path(path.name).read_text() for path in Path("german").iterdir())


@pytest.mark.parametrize("name", ["k.stn", "part.stn", "a.mtx"])
@pytest.mark.parametrize("encoding", ["UTF-16", "UTF-16-BE", "UTF-32", "UTF-32-LE"])
def test_a_wide_encoding_is_named(stnc: Tool, name: str, encoding: str) -> None:
    save()
    Path(name).write_text(Path(name).read_text(), encoding)
    message = stnc("run", "k.stn", "--target=ref", "A=a.mtx", status=1).stderr
    assert name in message
    assert encoding[:6] in message


def test_latin_1_is_named_in_a_source_and_harmless_in_a_matrix(stnc: Tool) -> None:
    save()
    Path("a.mtx").write_text(MATRIX, "latin-1")
    assert stnc("run", "k.stn", "--target=ref", "A=a.mtx").stdout == "r = 1.5\n"
    Path("k.stn").write_text(Path("k.stn").read_text(), "latin-1")
    assert "k.stn:6:50: error: the byte 0xE9" in stnc("check", "k.stn", status=1).stderr


def test_a_pasted_minus_is_named(stnc: Tool) -> None:
    save(lambda text: text.replace("-3", "−3"))
    run = ["run", "k.stn", "--target=ref", "A=a.mtx"]
    assert "Unicode minus" in stnc(*run, status=1).stderr
    assert "Unicode minus" in stnc(*run, "w=−1", status=2).stderr
    Path("part.stn").write_text("const half = −0.5")
    assert "U+2212" in stnc(*run, status=1).stderr


def check_array(stnc: Tool, path: str | Path) -> None:
    expected = np.load(path)
    axes = ", ".join(f"n{axis}" for axis in range(expected.ndim))
    field = f"f64[{axes}]" if axes else "f64"
    if expected.dtype.kind in "fiub":
        pass_through(stnc, field, path, "read.npy")
        np.testing.assert_array_equal(np.load("read.npy"), expected.astype(float), strict=True)
    else:
        kind = {"c": "complex", "V": "structured", "U": "string", "M": "datetime"}
        message = pass_through(stnc, field, path, "read.npy", status=1).stderr
        assert f"{kind[expected.dtype.kind]} type" in message


def check_matrix(stnc: Tool, path: str | Path) -> None:
    Path("dense.stn").write_text(
        """sparse A[m, n]: f64
        kernel k(out dense: f64[m, n], out copy: f64[A]) {
          forall (i, j) in A { dense[i, j] = A[i, j]  copy[i, j] = A[i, j] }
        }"""
    )
    saves = ["--save=dense=dense.npy", "--save=copy=copy.mtx"]
    stnc("run", "dense.stn", "--target=ref", f"A={path}", *saves)
    expected = scipy.sparse.coo_matrix(scipy.io.mmread(path)).toarray()
    np.testing.assert_array_equal(np.load("dense.npy"), expected)
    np.testing.assert_array_equal(scipy.io.mmread("copy.mtx").toarray(), expected)


@pytest.mark.parametrize("code", "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1 c8 U3 M8[s] f4,i4".split())
def test_what_numpy_writes(stnc: Tool, code: str) -> None:
    values = np.arange(-4, 20).reshape(2, 3, 4)
    for version, order, axes in [(1, "<", "C"), (2, ">", "F"), (3, ">", "C")]:
        with open("a.npy", "wb") as file:
            array = values.astype(np.dtype(code).newbyteorder(order), axes)
            np.lib.format.write_array(file, array, (version, 0))
        check_array(stnc, "a.npy")


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
@pytest.mark.parametrize("field", ["real", "integer"])
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.coo_matrix])
def test_what_scipy_writes(stnc: Tool, symmetry: str, field: str, form) -> None:
    a = np.random.default_rng(1).integers(-2, 3, (5, 5))
    a = {"general": a[:4], "symmetric": a + a.T, "skew-symmetric": a - a.T}[symmetry]
    scipy.io.mmwrite("a.mtx", form(a / 3 if field == "real" else a), "a note", field, 17, symmetry)
    check_matrix(stnc, "a.mtx")


@pytest.mark.parametrize(("suffix", "check"), [("npy", check_array), ("mtx", check_matrix)])
def test_public_files(stnc: Tool, suffix: str, check) -> None:
    paths = sorted(OUTSIDE_DATA.glob(f"{suffix}/*.{suffix}"))
    if not paths:
        pytest.skip(f"there are none in {OUTSIDE_DATA}")
    for path in paths:
        check(stnc, path)
