"""The cache of compiled programs, and what a kill or a full disk leaves of it and of outputs."""

import os
import signal
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import Tool, script

PROGRAM = 'use "part.stn"\nkernel k(out r: i64) { r = answer }\n'
CACHE = Path("cache/stnc")


def write_program(folder: Path) -> None:
    (folder / "k.stn").write_text(PROGRAM)
    (folder / "part.stn").write_text("const answer = 42\n")


@pytest.fixture(scope="module")
def library(stnc: Tool, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("library")
    write_program(folder)
    stnc("build", "k.stn", "--cflags=-O0", cwd=folder)
    return folder / "libk.so"


@pytest.fixture(autouse=True)
def program(stnc: Tool, library: Path, workdir: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """k.stn, an empty cache, and a compiler that notes its use and hands out a finished library."""
    write_program(workdir)
    copy = f'echo "$@" >> log; while [ "$1" != -o ]; do shift; done; cp {library} "$2"'
    monkeypatch.setenv("CC", str(script(workdir / "compiler", copy)))
    monkeypatch.setenv("XDG_CACHE_HOME", str(workdir / "cache"))
    monkeypatch.setenv("TMPDIR", str(workdir))


def compiles(stnc: Tool, *options: str, **environment: str) -> bool:
    Path("log").write_text("")
    assert stnc("run", "k.stn", *options, **environment).stdout == "r = 42\n"
    return Path("log").read_text() != ""


def test_an_entry_is_found_again(stnc: Tool) -> None:
    assert compiles(stnc)
    assert not compiles(stnc)
    assert not compiles(stnc, "--threads=1")


def test_the_key_holds_all_that_makes_the_code(stnc: Tool) -> None:
    assert compiles(stnc)
    assert compiles(stnc, "--cflags=-DOTHER")
    assert compiles(stnc, CPATH="elsewhere")
    for changed, text, options in [
        ("part.stn", "const answer = 43", []),
        ("k.stn", PROGRAM.replace("r = ", "r = 1 + "), []),
        ("k.tune", "[tuning]\nversion=1\n[kernel k]\ndepth=3", []),
        ("compiler", Path("compiler").read_text() + "# upgraded", []),
        ("my.h", "#define CHANGED", ["--cflags=-include my.h"]),
        ("flags", "-O1", ["--cflags=@flags"]),
    ]:
        compiles(stnc, *options)
        Path(changed).write_text(text)
        assert compiles(stnc, *options), changed


def test_the_cache_is_private(stnc: Tool) -> None:
    compiles(stnc)
    assert {stat.S_IMODE(path.stat().st_mode) for path in [CACHE, *CACHE.iterdir()]} == {0o700}
    CACHE.chmod(0o777)
    assert "other users" in stnc("run", "k.stn", status=1).stderr


def test_old_entries_and_drafts_go_but_no_other_files(stnc: Tool) -> None:
    compiles(stnc)
    old = [CACHE / name for name in ("a" * 64 + ".so", "b" * 64 + ".so.X1Y2Z3", "thesis.so")]
    for path in old:
        with path.open("wb") as file:
            file.truncate(1 << 30)
        os.utime(path, (0, 0))
    assert compiles(stnc, "--cflags=-DOTHER")
    assert [path.exists() for path in old] == [False, False, True]
    assert not compiles(stnc)


@pytest.mark.parametrize("length", [0, 5000])
def test_a_damaged_entry_is_made_anew(stnc: Tool, length: int) -> None:
    compiles(stnc)
    os.truncate(next(CACHE.iterdir()), length)
    assert compiles(stnc)
    assert not compiles(stnc)


def test_parallel_runs_share_one_entry(stnc: Tool) -> None:
    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(lambda _: stnc("run", "k.stn").stdout, range(24))) == {"r = 42\n"}
    assert len(os.listdir(CACHE)) == 1


def contents(folder: str | Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_kill_while_compiling_changes_nothing(stnc: Tool) -> None:
    stnc("build", "k.stn", "-o", "lib")
    before = contents("lib")
    Path("part.stn").write_text("const answer = 43")
    killer = "sh -c 'kill -KILL $PPID'"
    stnc("build", "k.stn", "-o", "lib", status=-signal.SIGKILL, CC=killer)
    stnc("run", "k.stn", status=-signal.SIGKILL, CC=killer)
    assert contents("lib") == before
    assert contents(CACHE) == {}


def test_a_kill_while_saving_keeps_the_old_file(stnc: Tool, workdir: Path) -> None:
    Path("film.stn").write_text("kernel k(inout u: u8[100_000, 16, 16]) {}\n")
    Path("u.png").write_text("old")
    command = [stnc.path, "run", "film.stn", "--target=ref", "--save=u=u.png:x64"]
    with subprocess.Popen(command) as process:
        while not list(workdir.glob(".stnc-*")) and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert Path("u.png").read_text() == "old"


def fails_without_room(stnc: Tool, *arguments: object) -> None:
    """A limit on the size of files makes writes fail part way, as a full disk does."""
    done = Tool("prlimit")("--fsize=4000", stnc.path, *arguments, status=1)
    assert "File too large" in done.stderr


@pytest.mark.parametrize("command", ["emit", "build"])
def test_a_full_disk_keeps_the_old_library(stnc: Tool, command: str) -> None:
    stnc(command, "k.stn", "-o", "lib")
    before = contents("lib")
    Path("part.stn").write_text("const answer = 43")
    fails_without_room(stnc, command, "k.stn", "-o", "lib")
    assert contents("lib") == before


def test_a_full_disk_leaves_no_entry(stnc: Tool) -> None:
    fails_without_room(stnc, "run", "k.stn")
    assert contents(CACHE) == {}
    assert compiles(stnc)


@pytest.mark.parametrize("suffix", ["npy", "mtx", "png"])
def test_a_full_disk_keeps_all_old_results(stnc: Tool, suffix: str) -> None:
    Path("copy.stn").write_text(
        "sparse A[m, n]: f64 kernel k(out r: f64, out u: f64[A]) { u[i, j] = A[i, j] }"
    )
    np.save("a.npy", np.random.default_rng(0).random((100, 100)))
    os.mkdir("out")
    before = {"r.npy": b"small", f"u.{suffix}": b"large"}
    for name, content in before.items():
        Path("out", name).write_bytes(content)
    saves = (f"--save={name[0]}=out/{name}" for name in before)
    fails_without_room(stnc, "run", "copy.stn", "--target=ref", "A=a.npy", *saves)
    assert contents("out") == before
