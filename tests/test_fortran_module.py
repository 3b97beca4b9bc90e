"""The generated Fortran module, as a Fortran program sees it."""

import shutil
from pathlib import Path

import pytest
from conftest import Tool, installed

MODULES = ["plate", "mesh", "n2d_heat_e"]
FLAGS = ["-std=f2018", "-Wall", "-Wextra", "-Werror"]


@pytest.fixture(
    scope="module",
    params=["libraries -fcheck=bounds,pointer", "libraries -O2", "cuda_libraries -O0"],
)
def host(
    request: pytest.FixtureRequest, hosts: Path, tmp_path_factory: pytest.TempPathFactory
) -> Tool:
    fixture, flag = request.param.split()
    libraries = request.getfixturevalue(fixture)
    folder = tmp_path_factory.mktemp("fortran")
    sources = [*(libraries / f"{name}.f90" for name in MODULES), hosts / "host.f90"]
    shared = [libraries / f"lib{name}.so" for name in MODULES]
    installed("gfortran")(*FLAGS, flag, *sources, *shared, "-o", "host", cwd=folder)
    return Tool(folder / "host")


@pytest.mark.parametrize(
    "scenario",
    ["optional_arguments", "sections", "errors", "sparse_forms", "maps", "masks", "awkward_names"],
)
def test_scenario_passes_in_silence(host: Tool, scenario: str) -> None:
    done = host(scenario)
    assert done.stdout + done.stderr == ""


@pytest.mark.parametrize("stem", ["long" * 30, "shape", "c", "stn", "ctx", "values", "c_loc"])
def test_any_file_name_gives_a_valid_module(
    stnc: Tool, hosts: Path, tmp_path: Path, stem: str
) -> None:
    stnc("emit", shutil.copy(hosts / "mesh.stn", tmp_path / f"{stem}.stn"), "-o", tmp_path)
    (source,) = tmp_path.glob("*.f90")
    assert installed("gfortran")(*FLAGS, "-fsyntax-only", source, cwd=tmp_path).stderr == ""
