"""A library for the CPU in a hard place: short of memory, among threads, or on a huge field."""

from pathlib import Path

import pytest
from conftest import Tool, installed

WRAPPED = [f"-Wl,--wrap={name}" for name in ("malloc", "calloc", "realloc", "free")]


@pytest.fixture(scope="module")
def folder(stnc: Tool, hosts: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("executors")
    stnc("build", hosts / "executors.stn", "-o", folder)
    return folder


@pytest.fixture(scope="module")
def host(hosts: Path, folder: Path) -> Tool:
    flags = ["-O1", "-Wall", "-Wextra", "-Werror", "-I.", "-fopenmp", *WRAPPED]
    installed("cc")(*flags, hosts / "executors.c", "libexecutors.a", "-lm", "-ohost", cwd=folder)
    return Tool(folder / "host")


def test_a_failure_of_each_allocation_gives_a_status_and_leaks_nothing(host: Tool) -> None:
    assert int(host("allocations", OMP_WAIT_POLICY="passive").stdout) > 50


def test_contexts_work_in_several_threads_at_once(host: Tool) -> None:
    assert host("threads", OMP_WAIT_POLICY="passive").stderr == ""


@pytest.mark.parametrize(
    "setting", ["OMP_MAX_ACTIVE_LEVELS=1", "OMP_MAX_ACTIVE_LEVELS=2", "OMP_THREAD_LIMIT=4"]
)
def test_contexts_work_inside_a_parallel_region(host: Tool, setting: str) -> None:
    """The library gets one thread, all that it asks for, or some of them."""
    name, value = setting.split("=")
    environment = {"OMP_WAIT_POLICY": "passive", "OMP_MAX_ACTIVE_LEVELS": "2", name: value}
    assert host("region", **environment).stderr == ""


@pytest.mark.slow
@pytest.mark.parametrize("waits", [True, False], ids=["as-built", "without-waits"])
def test_thread_sanitizer_finds_a_race_only_without_the_waits(hosts, folder, workdir, waits):
    """Archer, which comes with LLVM's OpenMP, tells the sanitizer of OpenMP's own barriers."""
    clang = installed("clang")
    resources = Path(clang("-print-resource-dir").stdout.strip())
    archer = resources.parents[1] / "libarcher.so"
    if not archer.exists() or not any(resources.rglob("libclang_rt.tsan*")):
        pytest.skip("it needs libomp-dev and libclang-rt-dev")
    source = (folder / "executors.c").read_text()
    Path("lib.c").write_text(
        source if waits else source.replace("ACQUIRE) < wanted", "RELAXED) < 0")
    )
    flags = ["-O1", "-march=native", "-fsanitize=thread", "-fopenmp", f"-I{folder}", *WRAPPED]
    clang(*flags, hosts / "executors.c", "lib.c", "-lm", "-ohost")
    done = installed("setarch")(
        *("-R", "./host", "threads"),
        status=0 if waits else 66,
        OMP_WAIT_POLICY="passive",
        OMP_TOOL_LIBRARIES=str(archer),
        TSAN_OPTIONS="ignore_noninstrumented_modules=1 halt_on_error=1",
    )
    assert ("data race" in done.stderr) != waits


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["ny=1 nx=2200000000", "ny=44000 nx=50000"])
@pytest.mark.parametrize("options", ["", "-O0"])
def test_a_field_has_more_than_2_to_the_31_points(
    stnc: Tool, workdir: Path, shape: str, options: str
) -> None:
    Path("k.stn").write_text(
        """kernel k(inout u: u8[ny, nx] boundary constant(0), out total: i64, out last: i64) {
          u[ny - 1, nx - 3] = 10
          repeat 2 { u[j, i] += u[j, i - 1] }
          total = sum(u)
          last = u[ny - 1, nx - 1]
        }"""
    )
    lines = stnc("run", "k.stn", "u=1", *shape.split(), *options.split()).stdout.splitlines()
    rows = int(shape.split()[0][3:])
    assert lines[1:] == [f"total = {4 * 2_200_000_000 - 4 * rows + 36}", "last = 13"]
