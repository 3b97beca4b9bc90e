"""The generated code, as the real nvcc builds it. Nothing here needs a GPU.

`-m slow` builds every program for both architectures. Otherwise the benchmark's cases with goals
are built for both, and a few other programs for one each.
"""

import re

import pytest
from bench.gpu.cases import GOALS
from conftest import TESTS, Tool, installed, run_shell

ROOT = TESTS.parent
ARCHITECTURES = ["sm_80", "sm_90"]
BENCHMARK = sorted(TESTS.glob("bench/programs/*.stn"))
SUITE = sorted(ROOT.parent.glob("shared/suite/programs/*.stn"))
OTHERS = [*sorted(TESTS.glob("programs/*.stn")), *sorted(ROOT.glob("samples/**/*.stn")), *SUITE]
OTHERS += [*sorted(TESTS.glob("hosts/*.stn")), TESTS / "cuda/kernels.stn"]
WITH_GOALS = [TESTS / f"bench/programs/{goal.case.program}.stn" for goal in GOALS]
VARIED = ["cuda/kernels", "programs/scalars", "programs/meshes", "hosts/awkward"]


def builds():
    quick = {path: ARCHITECTURES for path in WITH_GOALS}
    quick |= {TESTS / f"{name}.stn": [ARCHITECTURES[n % 2]] for n, name in enumerate(VARIED)}
    for path in BENCHMARK + OTHERS:
        name = f"{path.parent.parent.name}/{path.parent.name}/{path.stem}"
        if path in quick:
            yield pytest.param(path, quick[path], id=name)
        if quick.get(path) != ARCHITECTURES:
            yield pytest.param(path, ARCHITECTURES, id=f"{name}-both", marks=pytest.mark.slow)


@pytest.fixture(autouse=True)
def nvcc():
    return installed("nvcc")


@pytest.mark.parametrize(("program", "architectures"), list(builds()))
def test_nvcc_neither_warns_nor_spills(stnc, nvcc, workdir, program, architectures):
    stnc("emit", program, "--target=cuda")
    (source,) = workdir.glob("*.cu")
    flags = ["-std=c++20", "-Xcompiler=-Wall,-Wextra", "-Xptxas=-v"]
    flags += [f"-gencode=arch=compute_80,code=[{','.join(architectures)}]"]
    report = nvcc(*flags, "-c", source).stderr
    assert re.findall(".*warning.*", report) == []
    spills = re.findall(r"properties for (\S+)\n.* (\d+) bytes spill stores", report)
    assert len(spills) >= len(architectures)
    if program in BENCHMARK:
        assert [kernel for kernel, count in spills if count != "0"] == []


@pytest.fixture(scope="module")
def library(stnc, hosts, tmp_path_factory):
    installed("nvcc")
    folder = tmp_path_factory.mktemp("nvcc")
    assert (
        stnc("build", hosts / "plate.stn", "--target=cuda", "--driver", "-o", folder).stderr == ""
    )
    return folder


# It hides any GPU, and is what a machine without a driver also gives.
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}
HOST = """#include <stdio.h>
#include "plate.h"
int main(void) {
    plate_context *ctx = plate_context_new();
    int64_t quotient;
    for (int call = 0; call < 2; call++)
        if (plate_divide(ctx, 1, 1, &quotient) == STN_ERROR_DEVICE)
            puts(plate_context_error(ctx));
    plate_context_free(ctx);
}
"""


def test_the_driver_says_that_there_is_no_gpu(library):
    assert "cannot find a GPU: " in Tool(library / "plate")("diffuse", status=1, **NO_GPU).stderr


@pytest.mark.parametrize("kind", ["shared", "static"])
def test_a_host_links_through_pkg_config(library, workdir, kind):
    (workdir / "host.c").write_text(HOST)
    static = ["--static"] * (kind == "static")
    flags = installed("pkg-config")("--cflags", "--libs", *static, library / "plate.pc").stdout
    flags = flags.replace("-lplate", "-l:libplate.a" if static else f"-lplate -Wl,-rpath,{library}")
    installed("cc")("host.c", *flags.split(), "-o", "host")
    assert Tool("./host")(**NO_GPU).stdout.count("cannot find a GPU: ") == 2


def test_every_symbol_starts_with_the_modules_name(library):
    for kind, file in [("--extern-only", "libplate.a"), ("--dynamic", "libplate.so")]:
        listing = installed("nm")(kind, "--defined-only", library / file).stdout
        assert {*re.findall(r"(?m)^\w+ [^WV] ([^_]*_)", listing)} == {"plate_"}


def test_cmake_builds_for_cuda(prefix, hosts, workdir):
    installed("cmake")
    (workdir / "host.c").write_text(HOST)
    (workdir / "CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.20)
        project(p C CUDA)
        find_package(stnc REQUIRED)
        stnc_add_library(plate "{hosts}/plate.stn" CUDA)
        add_executable(host host.c)
        target_link_libraries(host plate)"""
    )
    script = "cmake -B out -DCMAKE_CUDA_ARCHITECTURES=80 && cmake --build out && out/host"
    assert run_shell(script, workdir, prefix, **NO_GPU).count("cannot find a GPU: ") == 2
