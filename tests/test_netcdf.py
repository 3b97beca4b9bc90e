"""NetCDF files, made by SciPy and judged by ncdump."""

from pathlib import Path

import numpy as np
import pytest
from conftest import installed, pass_through
from scipy.io import netcdf_file

PAIR = """grid Plate[ny = 1, nx = 2]
kernel k(
  ## Height in metres
  out h: f32[Plate],
  out c: i64[nx, nx],
  out total: f64,
) { h = 1.5; c[a, b] = 2 * a + b; total = 7 }
"""


@pytest.fixture(autouse=True)
def survey(stnc, workdir):
    """survey.nc, as another program would write it."""
    Path("pair.stn").write_text(PAIR)
    if ".nc" not in stnc("run", "pair.stn", "--save=h=h.unknown", status=2).stderr:
        pytest.skip("stnc was built without NetCDF")
    with netcdf_file("survey.nc", "w") as file:
        file.createDimension("time", 1)
        file.createDimension("x", 3)
        packed = file.createVariable("depth", "h", ("time", "x"))
        packed[:] = [[2, -99, 4]]
        packed.scale_factor, packed.add_offset, packed._FillValue = 0.5, 10.0, np.int16(-99)
        file.createVariable("u", "b", ("x",))[:] = [-1, 0, 1]


def test_reading_unpacks_and_drops_a_single_time(stnc):
    pass_through(stnc, "f32[n]", "survey.nc:depth", "u.npy")
    np.testing.assert_array_equal(np.load("u.npy"), [11, np.nan, 12])
    pass_through(stnc, "i32[n]", "survey.nc", "u.npy")
    assert np.load("u.npy").tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    ("declared", "field"),
    [
        ("f64[a, b]", np.array([[np.pi], [-np.inf]])),
        ("f32[a, b]", np.zeros((2, 0), "f4")),
        ("i64", np.array(2**62 + 1)),
        ("u16[a]", np.array([65535], "u2")),
        ("bool[a]", np.array([True, False])),
    ],
)
def test_round_trip(stnc, declared, field):
    np.save("u.npy", field)
    pass_through(stnc, declared, "u.npy", "u.nc:Δ h")
    pass_through(stnc, declared, "u.nc:Δ h", "back.npy")
    np.testing.assert_array_equal(np.load("back.npy"), field, strict=True)


def test_results_share_a_file_and_its_dimensions(stnc):
    saves = ["--save=h=all.nc", "--save=c=./all.nc:count", "--save=total=all.nc"]
    for _ in range(2):
        stnc("run", "pair.stn", "--target=ref", *saves)
    text = " ".join(installed("ncdump")("all.nc").stdout.split())
    assert 'float h(ny, nx) ; h:long_name = "Height in metres" ; int64 count(nx, count.1)' in text
    assert "h = 1.5, 1.5 ; count = 0, 1, 2, 3 ; total = 7 ;" in text
    assert "two results" in stnc("run", "pair.stn", saves[0], "--save=c=all.nc:h", status=2).stderr


@pytest.mark.parametrize(
    ("source", "target", "status", "message"),
    [
        ("survey.nc:height", "u.npy", 1, "one of: u, depth"),
        ("survey.nc", "survey.nc", 1, "also holds depth"),
        ("survey.nc", "u.nc:a/b", 2, "cannot be the name"),
        ("text.nc", "u.npy", 1, "text.nc: NetCDF"),
    ],
)
def test_refusals(stnc, source, target, status, message):
    Path("text.nc").write_text("1 2 3\n")
    before = Path("survey.nc").read_bytes()
    assert message in pass_through(stnc, "f32[n]", source, target, status).stderr
    assert Path("survey.nc").read_bytes() == before
