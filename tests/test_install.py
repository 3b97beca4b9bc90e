"""An installed stnc, and the host projects that use it."""

import re
import shutil

import meshio
import numpy as np
import pytest
from conftest import TESTS, installed, run_shell
from installation import check_installation
from manual import blocks_of

HOSTS = TESTS.parent / "samples/hosts"


def error_in(output):
    return float(re.findall(r"^error: *(\S+)$", output, re.MULTILINE)[-1])


@pytest.fixture
def project(prefix, tmp_path):
    """Copies a host project. Gives its folder, and a function that runs its README's commands."""

    def copy(name):
        folder = shutil.copytree(prefix / "share/stnc/samples/hosts" / name, tmp_path / "my host")
        readme = HOSTS / "README.md"
        headings = re.findall("^## (.*)", readme.read_text(), re.MULTILINE)
        script = dict(zip(headings, blocks_of(readme), strict=True))[name].text
        return folder, lambda: run_shell(script, folder, prefix)

    return copy


def test_installation_works_away_from_the_checkout(prefix, tmp_path):
    check_installation(prefix, tmp_path)


@pytest.mark.parametrize("name", ["c-meson", "fortran-cmake", "python-scipy"])
def test_host_gets_the_known_answer(project, name):
    _, run = project(name)
    assert error_in(run()) < 1e-9


@pytest.mark.parametrize("name", ["c-mpi", "fortran-mpi"])
def test_host_on_ranks_gets_the_known_answer(project, name, monkeypatch):
    installed("mpiexec")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    _, run = project(name)
    assert error_in(run()) < 1e-9


def test_cmake_rebuilds_when_a_used_file_changes_and_only_then(project):
    folder, run = project("cpp-cmake")
    assert error_in(run()) < 1e-4
    assert "Building" not in run()
    (folder / "scheme.stn").write_text("stencil advanced(q, c)[i] = 0 * q[i]\n")
    assert error_in(run()) == 1


def test_mesh_host_reads_gmsh_and_su2_and_writes_for_paraview(project, prefix):
    folder, run = project("python-mesh")
    error = error_in(run())
    assert error < 1e-3
    result = meshio.read(folder / "disc.vtu")
    x, y, _ = result.points.T
    np.testing.assert_allclose(result.point_data["u"], x * x - y * y, atol=1e-3)

    corners = result.cells_dict["triangle"]
    lines = ["NDIME= 2", f"NELEM= {len(corners)}", *[f"5 {a} {b} {c}" for a, b, c in corners]]
    lines += [f"NPOIN= {len(x)}", *[f"{a} {b}" for a, b in zip(x, y, strict=True)], "NMARK= 0"]
    (folder / "disc.su2").write_text("\n".join(lines) + "\n")
    output = run_shell("python3 harmonic.py disc.su2 other.vtu", folder, prefix)
    assert error_in(output) == pytest.approx(error)


def test_cmake_follows_the_modules_name_and_refuses_slips(prefix, tmp_path):
    (tmp_path / "2d é.stn").write_text("kernel k(out r: i64) { r = 1 }\n")
    start = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nfind_package(stnc REQUIRED)\n"

    def configure(arguments, then):
        (tmp_path / "CMakeLists.txt").write_text(
            f'{start}stnc_add_library(k "2d é.stn" {arguments})'
        )
        return run_shell(f"cmake -B out -DSTNC_C_FLAGS=-O0 2>&1 {then}", tmp_path, prefix)

    assert "does not take: SHRAED" in configure("SHRAED", "|| true")
    assert "needs Fortran" in configure("FORTRAN", "|| true")
    assert "needs CUDA" in configure("CUDA", "|| true")
    configure("", "&& cmake --build out")
    assert (tmp_path / "out/stnc/k/libn2d_e.a").exists()
