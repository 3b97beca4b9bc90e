"""stnc's command line, its files and its use of the C compiler."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import TESTS, Tool, script

SOURCES = {"plate.c", "plate.h", "plate.py", "plate.f90"}
DIVIDE = ["run", "plate.stn", "divide", "a=7", "b=2"]


@pytest.fixture(autouse=True)
def folder(hosts: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """The current directory, which holds only plate.stn."""
    folder = tmp_path / "work"
    folder.mkdir()
    shutil.copy(hosts / "plate.stn", folder)
    monkeypatch.chdir(folder)
    return folder


def names(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir()}


def test_help_and_version(stnc: Tool) -> None:
    text = stnc("--help").stdout
    assert all(word in text for word in ["explain FILE", "-O0", "--strict-fp", "--no-", "Examples"])
    assert stnc("--version").stdout.startswith("stnc 0.")


def test_the_examples_in_the_help_work(stnc: Tool, folder: Path) -> None:
    shutil.copy(TESTS.parent / "samples/heat2d.stn", folder)
    for line in re.findall(r"\$ (stnc .*)", stnc("--help").stdout):
        stnc(*line.split()[1:])
    assert np.load("plate.npy").shape == (256, 256)
    assert (folder / "heat2d.tune").exists()
    assert (folder / "lib/libheat2d.so").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no command"),
        ("walk plate.stn", "unknown command 'walk'"),
        ("run", "needs a .stn file"),
        ("check plate.stn other.stn", "'other.stn'"),
        ("check plate.stn --fast", "unknown option '--fast'"),
        ("run plate.stn diffuse --steps 5", "write steps=5"),
        ("tune plate.stn diffuse --alpha=-1", "write alpha=-1"),
        ("check plate.stn --no-such-pass", "--no-such-pass"),
        ("check plate.stn --time", "does not take --time"),
        ("build plate.stn -o", "-o"),
        ("emit plate.stn --driver", "does not take --driver"),
        ("run plate.stn defuse --help", "did you mean 'diffuse'"),
        ("build plate.stn --target ref", "interpreter"),
        ('build plate.stn --cflags "\'-O1"', "--cflags"),
        ("run plate.stn --target abacus", "unknown target 'abacus'"),
        ("run plate.stn diffuse --threads 0", "--threads"),
        ("run plate.stn diffuse --tile 8x", "--tile"),
        ("run plate.stn diffuse --depth two", "--depth"),
        ("run plate.stn diffuse steps", "NAME=VALUE"),
        ("run plate.stn diffuse stpes=1 --cc no-such-compiler", "stpes"),
        ("explain plate.stn defuse", "diffuse"),
        ("explain plate.stn --ir=nothing", "unknown pass 'nothing'"),
    ],
)
def test_wrong_command_line(stnc: Tool, folder: Path, line: str, message: str) -> None:
    done = stnc(*shlex.split(line), status=2)
    assert message in done.stderr
    assert done.stdout == ""
    assert names(folder) == {"plate.stn"}


def test_check_is_silent_unless_the_program_is_wrong(stnc: Tool, folder: Path) -> None:
    done = stnc("check", "plate.stn")
    assert done.stdout + done.stderr == ""
    (folder / "wrong.stn").write_text("kernel k(out r: f64) {\n  r = missing\n}\n")
    assert "wrong.stn:2:7: error:" in stnc("check", "wrong.stn", status=1).stderr
    assert "absent.stn" in stnc("check", "absent.stn", status=1).stderr


def test_a_number_may_have_fortrans_exponent(stnc: Tool, folder: Path) -> None:
    (folder / "echo.stn").write_text("kernel k(inout dt: f64) {}")
    assert stnc("run", "echo.stn", "--target=ref", "dt=1d-2").stdout == "dt = 0.01\n"


def test_explain_takes_a_run_line(stnc: Tool) -> None:
    assert "diffuse" in stnc("explain", "plate.stn", "diffuse", "steps=4").stdout


@pytest.mark.parametrize("options", ["", "-O0", "--target ref", "--tile 4x2 --depth 2 --threads 2"])
def test_run_saves_results_with_options_anywhere(stnc: Tool, options: str) -> None:
    np.save("start.npy", np.pad(np.ones((1, 1), "f4"), 1))
    arguments = ["u=start.npy", "--save", "u=end.npy", "alpha=0.25", "steps=1"]
    stnc(*options.split(), "run", "plate.stn", "diffuse", *arguments)
    assert np.load("end.npy").tolist() == [[0, 0.25, 0], [0.25, 0, 0.25], [0, 0.25, 0]]


@pytest.mark.parametrize("command", [DIVIDE, ["build", "plate.stn"]])
def test_missing_or_failing_compiler(
    stnc: Tool, folder: Path, tmp_path: Path, command: list[str]
) -> None:
    assert "C compiler 'absent'" in stnc(*command, status=1, CC="absent -m64").stderr
    failing = script(tmp_path / "failing", "echo out of cheese >&2; exit 3")
    message = stnc(*command, "--cc", failing, status=1, CC="absent").stderr
    assert "C compiler" in message
    assert "out of cheese" in message
    assert "wrote no output" in stnc(*command, "--cc", "true", status=1).stderr
    assert names(folder) == {"plate.stn"}


def test_build_writes_the_sources_of_emit_and_libraries(libraries: Path) -> None:
    assert SOURCES | {"plate.pc", "libplate.so", "libplate.a"} <= names(libraries)


def test_emit_needs_no_compiler_and_repeats_itself(stnc: Tool, folder: Path) -> None:
    stnc("emit", "plate.stn", "-o", "new/deep", CC="absent")
    stnc("emit", "plate.stn")
    stnc("emit", "plate.stn")
    assert names(folder / "new/deep") == SOURCES
    for name in SOURCES:
        assert (folder / name).read_text() == (folder / "new/deep" / name).read_text()


def test_users_files_are_never_replaced(stnc: Tool, folder: Path) -> None:
    program = (folder / "plate.stn").read_text()
    assert "input" in stnc("emit", "plate.stn", "--depfile", "plate.stn", status=1).stderr
    (folder / "plate.py").write_text("print('mine')\n")
    assert "plate.py" in stnc("emit", "plate.stn", status=1).stderr
    assert names(folder) == {"plate.stn", "plate.py"}
    assert (folder / "plate.py").read_text() == "print('mine')\n"
    assert (folder / "plate.stn").read_text() == program


def test_one_unwritable_output_stops_all(stnc: Tool, folder: Path) -> None:
    assert "cannot write" in stnc("emit", "plate.stn", "--depfile=plate.stn/d", status=1).stderr
    assert names(folder) == {"plate.stn"}


def test_depfile_lists_used_files(stnc: Tool, folder: Path) -> None:
    (folder / "my part.stn").write_text("const two = 2\n")
    (folder / "whole.stn").write_text('use "my part.stn"\nkernel k(out r: i64) { r = two }\n')
    stnc("emit", "whole.stn", "-o", "out", "--depfile", "whole.d")
    targets, inputs = (folder / "whole.d").read_text().split(":")
    assert "out/whole.c" in targets.split()
    assert [Path(word).name for word in shlex.split(inputs)] == ["whole.stn", "my part.stn"]
