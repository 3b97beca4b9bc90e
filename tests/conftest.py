"""Fixtures for the tests that use stnc and its libraries from outside."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest
from bench.gpu.device import Device
from fuzz.compiler import MPI_SETTINGS

TESTS = Path(__file__).resolve().parent

os.environ.update(MPI_SETTINGS)

# CUDA code runs under the emulation, unless tests/cuda/prove asks for a GPU.
ON_GPU = "STNC_TEST_GPU" in os.environ
EMULATED_NVCC = TESTS / "cuda" / "emulation" / "nvcc"
CUDA = ["--cflags=-arch=native" if ON_GPU else f"--cc={shlex.quote(str(EMULATED_NVCC))}"]
CUDA += ["--target", "cuda"]
only_emulated = pytest.mark.skipif(ON_GPU, reason="it needs the emulation's settings")


@dataclass(frozen=True)
class Tool:
    """A program that is run without a shell, and whose exit status is checked."""

    path: str | Path
    timeout: int = 300

    def __call__(
        self, *arguments: object, status: int = 0, cwd: Path | None = None, **environment: str
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=cwd,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=self.timeout,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done


def installed(name: str) -> Tool:
    """The program of that name; the test is skipped where there is none."""
    path = shutil.which(name)
    if not path:
        pytest.skip(f"{name} is not installed")
    return Tool(path)


@pytest.fixture(scope="session")
def stnc(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Tool]:
    """The compiler under test. It verifies its IR, and keeps out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("STNC_VERIFY", "1")
        yield Tool(Path(os.environ.get("STNC", TESTS.parent / "build" / "stnc")).resolve())


@pytest.fixture(scope="session")
def hosts() -> Path:
    """The folder of the test programs and of the host programs that call them."""
    return TESTS / "hosts"


@pytest.fixture(scope="session")
def libraries(stnc: Tool, hosts: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with the built libraries plate, mesh and n2d_heat_e."""
    folder = tmp_path_factory.mktemp("libraries")
    awkward = shutil.copy(hosts / "awkward.stn", folder / "2d heat-é.stn")
    # Linking with -ffast-math would flush the denormals of every program that loads the library.
    stnc("build", awkward, "-o", folder, "--cflags=-ffast-math -fno-finite-math-only")
    for name in ("plate", "mesh"):
        stnc("build", hosts / f"{name}.stn", "-o", folder, "--cflags=-Wall -Wextra -Werror")
    return folder


@pytest.fixture(scope="session")
def cuda_libraries(stnc: Tool, hosts: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The same libraries, for CUDA."""
    folder = tmp_path_factory.mktemp("cuda_libraries")
    awkward = shutil.copy(hosts / "awkward.stn", folder / "2d heat-é.stn")
    for source in (awkward, hosts / "plate.stn", hosts / "mesh.stn"):
        stnc("build", source, "-o", folder, *CUDA)
    return folder


@pytest.fixture(scope="session")
def device(tmp_path_factory: pytest.TempPathFactory) -> Device:
    """Makes arrays on the GPU, or on the emulated one."""
    return Device(tmp_path_factory.mktemp("device"), ["nvcc" if ON_GPU else EMULATED_NVCC])


@pytest.fixture(scope="session")
def prefix(stnc: Tool, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The build under test, installed, and then moved to a path with a space."""
    staging = tmp_path_factory.mktemp("staging")
    installed("meson")(
        "install", "--no-rebuild", "-C", Path(stnc.path).parent, "--destdir", staging
    )
    (program,) = staging.rglob("bin/stnc")
    return program.parents[1].rename(tmp_path_factory.mktemp("moved") / "my tools")


def script(path: Path, text: str) -> Path:
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def run_shell(script: str, folder: Path, prefix: Path, **environment: str) -> str:
    """Runs a user's commands, with this Python and the prefix's stnc first on the PATH."""
    path = os.pathsep.join(
        [str(prefix / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]]
    )
    return Tool("bash", 3000)("-euc", script, cwd=folder, PATH=path, **environment).stdout


@pytest.fixture
def workdir(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """An empty folder, which is the current directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


def pass_through(
    stnc: Tool, field: str, source: str, target: str, status: int = 0
) -> subprocess.CompletedProcess[str]:
    """Reads a file as a field of the given type, such as f32[n], and saves it as another."""
    Path("keep.stn").write_text(f"kernel keep(inout u: {field}) {{}}\n")
    return stnc(
        "run", "keep.stn", "--target=ref", f"u={source}", f"--save=u={target}", status=status
    )
