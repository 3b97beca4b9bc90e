"""The generated C library, as C and C++ programs see it."""

from pathlib import Path

import pytest
from conftest import Tool, installed

MODULES = ["plate", "mesh", "n2d_heat_e"]
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
SCENARIOS = [
    "defaults",
    "strides",
    "refusals",
    "reuse_after_errors",
    "fixed_sizes",
    "cancellation",
    "denormals",
    "sparse_forms",
    "maps",
    "awkward_names",
]


def build_host(hosts: Path, libraries: Path, program: Path, *link: object) -> Tool:
    flags = ["-std=c99", "-pedantic", *WARNINGS, "-I", libraries]
    installed("cc")(*flags, hosts / "host.c", "-o", program, *link, "-lm")
    return Tool(program)


@pytest.fixture(scope="module", params=["libraries.so", "libraries.a", "cuda_libraries.so"])
def host(
    request: pytest.FixtureRequest, hosts: Path, tmp_path_factory: pytest.TempPathFactory
) -> Tool:
    fixture, suffix = request.param.split(".")
    libraries = request.getfixturevalue(fixture)
    files = [libraries / f"lib{name}.{suffix}" for name in MODULES]
    return build_host(hosts, libraries, tmp_path_factory.mktemp("c") / "host", *files, "-fopenmp")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario_passes_in_silence(host: Tool, scenario: str) -> None:
    done = host(scenario)
    assert done.stdout + done.stderr == ""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_sources_build_cleanly_without_openmp(
    compiler: str, hosts: Path, libraries: Path, tmp_path: Path
) -> None:
    sources = [libraries / f"{name}.c" for name in MODULES]
    installed(compiler)("-std=c11", *WARNINGS, "-c", *sources, cwd=tmp_path)
    host = build_host(hosts, libraries, tmp_path / "host", *tmp_path.glob("*.o"))
    for scenario in SCENARIOS:
        assert host(scenario).stderr == ""


def test_cxx_program_builds_with_pkg_config(hosts: Path, libraries: Path, tmp_path: Path) -> None:
    flags = installed("pkg-config")("--cflags", "--libs", libraries / "plate.pc").stdout.split()
    program = tmp_path / "host"
    installed("c++")(
        "-std=c++11", "-pedantic", *WARNINGS, hosts / "host.cpp", "-o", program, *flags
    )
    assert Tool(program)(LD_LIBRARY_PATH=str(libraries)).stderr == ""


@pytest.mark.parametrize("module", MODULES)
def test_every_symbol_starts_with_the_modules_name(libraries: Path, module: str) -> None:
    listing = installed("nm")(
        "--extern-only", "--defined-only", libraries / f"lib{module}.a"
    ).stdout
    symbols = [words[2] for words in map(str.split, listing.splitlines()) if len(words) == 3]
    assert f"{module}_context_new" in symbols
    assert [symbol for symbol in symbols if not symbol.startswith(f"{module}_")] == []


def test_header_documents_kernels_and_spaces(libraries: Path) -> None:
    plate = (libraries / "plate.h").read_text()
    assert "// Spreads heat over the plate." in plate
    assert "inout u: f32[ny, nx]" in plate
    assert "alpha: f32 = 0.2\n" in plate
    assert "map ends[Edges, 2] -> Nodes" in (libraries / "mesh.h").read_text()
