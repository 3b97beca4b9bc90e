"""A quick run of the fuzzer, and proof that it finds and shrinks a fault."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import TESTS, Tool
from fuzz.check import SCHEDULES, describe_difference


def fuzz(stnc: str | Path, faults: Path, *arguments: object, status: int = 0) -> str:
    command = ["-m", "fuzz", "--stnc", stnc, "--faults", faults, *arguments]
    return Tool(sys.executable)(*command, status=status, cwd=TESTS).stdout


def script(path: Path, text: str) -> Path:
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def altering(stnc: Tool, folder: Path, option: str, edit: str) -> Path:
    """A compiler that only interprets, and that edits the program when it is given the option."""
    return script(
        folder / "faulty",
        f"""
        [ "$1" = run ] || exec '{stnc.path}' "$@"
        case "$*" in *{option}*) sed '{edit}' "$2";; *) cat "$2"; esac >altered.stn
        shift 2
        exec '{stnc.path}' run altered.stn --target=ref "$@"
        """,
    )


def test_compiled_programs_agree_with_the_interpreter(stnc: Tool, tmp_path: Path) -> None:
    programs = 400
    summary = fuzz(stnc.path, tmp_path, "--seed=2", f"--programs={programs}", "--batch=40")
    tiled = re.search(r"(\d+) tiled in time", summary)
    assert tiled and int(tiled[1]) > programs / 4
    assert [name for name in SCHEDULES if f" {name}" not in summary] == []


def test_emulated_cuda_agrees_with_the_interpreter(stnc: Tool, tmp_path: Path) -> None:
    summary = fuzz(stnc.path, tmp_path, "--target=cuda", "--first=40", "--programs=40")
    assert " tiled in time" in summary and " sliced" in summary


@pytest.mark.parametrize(
    ("family", "option", "edit", "baseline"),
    [
        ("mesh", "--cc=", "s/ in reverse / in /", "expected"),
        ("subset", "--cc=", "s/ in reverse Wet/ in Wet/", "expected"),
        # A sum whose order is free is wrong, or is within its slack but depends on the threads.
        ("mesh", "--cc=", "s/= sum(term/= 1.01 * sum(term/", "expected"),
        ("mesh", "--threads=[2-4]", "s/then inf else/& 1.01 */", "serial"),
    ],
)
def test_a_planted_difference_is_found(
    stnc: Tool, tmp_path: Path, family: str, option: str, edit: str, baseline: str
) -> None:
    faulty = altering(stnc, tmp_path, option, edit)
    arguments = ["--families", family, "--programs=40", "--shrink-seconds=0"]
    assert f"as in the {baseline} run" in fuzz(faulty, tmp_path, *arguments, status=1)


def test_another_order_of_sums_and_scatters_is_no_fault(stnc: Tool, tmp_path: Path) -> None:
    edit = r"s/\(for\|forall\) \([a-z][0-9]*\|([^)]*)\) in /&reverse /g"
    fuzz(altering(stnc, tmp_path, "--cc=", edit), tmp_path, "--programs=50", "--families=mesh")


def test_a_planted_difference_is_found_and_shrunk(stnc: Tool, tmp_path: Path) -> None:
    faulty = altering(stnc, tmp_path, "--cc=", "s/sqrt(/(/g")
    output = fuzz(faulty, tmp_path, "--programs=40", "--families=grid", "--jobs=1", status=1)
    assert "results differ" in output

    folder = tmp_path / "0-0"
    program = (folder / "program.stn").read_text()
    assert program.count("sqrt(") == 1 and len(program) < 400, program

    Tool("sh")("-e", "run.sh", cwd=folder, STNC=str(faulty))
    assert any(
        describe_difference(np.load(path), np.load(str(path).replace(".expected.", ".actual.")))
        for path in folder.glob("*.expected.npy")
    )


@pytest.mark.parametrize(
    ("misdeed", "symptom"),
    [
        ("kill -TERM $$", "status -15"),
        ("echo 'x.c:1:1: warning: unused [-Wunused]' >&2", "warning: -Wunused"),
    ],
)
def test_deaths_and_warnings_are_faults(
    stnc: Tool, tmp_path: Path, misdeed: str, symptom: str
) -> None:
    faulty = script(
        tmp_path / "faulty",
        f"""
        case "$*" in run*--cc=*) {misdeed}; set -- "$@" --target=ref; esac
        exec '{stnc.path}' "$@"
        """,
    )
    assert symptom in fuzz(faulty, tmp_path, "--programs=2", "--shrink-seconds=0", status=1)


def test_the_comparison_sees_every_bit_outside_a_nan() -> None:
    values = np.array([0, 1, np.nan], np.float32)
    assert describe_difference(values, np.array([0, 1, -np.nan], np.float32)) is None
    assert describe_difference(values, np.array([-0.0, 1, np.nan], np.float32))
    assert describe_difference(values, np.array([0, 1 + 2**-23, np.nan], np.float32))
    assert describe_difference(values, np.array([0, 1, np.inf], np.float32))
    assert describe_difference(values, values.astype(np.float64))


def test_slack_is_granted_to_each_element_alone() -> None:
    values, slack = np.array([1, 1, np.nan, 1]), np.array([0.1, 0, np.nan, np.inf])
    assert describe_difference(values, np.array([1.05, 1, np.nan, np.nan]), slack) is None
    assert describe_difference(values, np.array([1.2, 1, np.nan, 1]), slack)
    assert describe_difference(values, np.array([1, 1.05, np.nan, 1]), slack)
    assert describe_difference(values, np.array([1, 1, 0, 1]), slack)
    assert describe_difference(values, np.array([np.nan, 1, np.nan, 1]), slack)
