"""Runs the programs under programs/, which carry their expectations in comments.

    # run: kernel(u=ramp(n), steps=2) for n in (1, 5)     one call, or several
    # expect: total = sum(u)       exactly; with `~` in place of `=`, up to rounding
    # fails: words                 the call ends with this error
    # options: --depth 4           the whole file also runs with these, on the CPU and in CUDA

Arguments and results are Python, with NumPy's names, those in HELPERS and, in a result, the call's
arguments. A `fails` that follows code on its line also requires the message to name that line.

A program under refused/ must give exactly the errors that it marks:

    code    # error: words         an error on this line
    # help: words                  the mend of the error before
    code    # note: words          a note, of any error, that points at this line
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import CUDA, TESTS, Tool
from kernels import argument

PROGRAMS = TESTS / "programs"
TARGETS = [["--target", "ref"], ["--target", "cpu"], ["-O0"], CUDA]
DIRECTIVE = re.compile(r"# (run|expect|fails|options|error|help|note): (.*?)(?=\s+# |$)")
MESSAGE = re.compile(r"^.*?([^/\n]+):(\d+):\d+: (error|note): ", re.MULTILINE)


def ramp(*shape: int) -> np.ndarray:
    """1, 2, 3, ... in row-major order."""
    return np.arange(1, np.prod(shape) + 1).reshape(shape)


def noise(*shape: int) -> np.ndarray:
    """Small integers without a pattern, so that sums of them are exact in any order."""
    return np.random.default_rng(shape).integers(-9, 10, shape)


def shifted(u: np.ndarray, offsets: Any, mode: str, **options: Any) -> np.ndarray:
    """The value at each index plus `offsets`, with one of numpy.pad's modes beyond the ends."""
    offsets = np.atleast_1d(offsets)
    reach = int(np.abs(offsets).max())
    window = tuple(slice(reach + d, reach + d + n) for d, n in zip(offsets, u.shape, strict=True))
    return np.pad(u, reach, mode, **options)[window]


def neighbours(u: np.ndarray, mode: str) -> np.ndarray:
    """The sum of the two neighbours along every axis."""
    steps = np.eye(u.ndim, dtype=int)
    return sum(shifted(u, step, mode) for step in (*steps, *-steps))


def iterate(step: Callable[[Any], Any], state: Any, count: int) -> Any:
    for _ in range(count):
        state = step(state)
    return state


HELPERS = {helper.__name__: helper for helper in (ramp, noise, shifted, neighbours, iterate)}
NAMES = {name: getattr(np, name) for name in dir(np) if not name.startswith("_")} | HELPERS


@dataclass(frozen=True)
class Directive:
    kind: str
    text: str
    line: int
    follows_code: bool


@dataclass
class Run:
    """A `run` line, with what is expected of each of its calls."""

    path: Path
    start: Directive
    outcomes: list[Directive] = field(default_factory=list)

    @property
    def kernel(self) -> str:
        return self.start.text.partition("(")[0]

    def calls(self) -> list[dict[str, Any]]:
        return eval(f"[{self.start.text}]", NAMES | {self.kernel: dict})


def directives(path: Path) -> Iterator[Directive]:
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        for match in DIRECTIVE.finditer(line):
            yield Directive(match[1], match[2], number, not line.lstrip().startswith("#"))


def runs_in(path: Path) -> list[Run]:
    runs: list[Run] = []
    for directive in directives(path):
        if directive.kind == "run":
            runs.append(Run(path, directive))
        elif directive.kind != "options":
            runs[-1].outcomes.append(directive)
    return runs


def all_runs() -> Iterator[Any]:
    for path in sorted(PROGRAMS.glob("*.stn")):
        extras = [line.text.split() for line in directives(path) if line.kind == "options"]
        variants = TARGETS + extras + [extra + CUDA for extra in extras]
        for run in runs_in(path):
            for options in variants:
                name = f"{path.stem}:{run.start.line}-{run.kernel}-{options[-1]}"
                # The runs of one file share a compilation, if one process takes them all.
                yield pytest.param(run, options, id=name, marks=pytest.mark.xdist_group(path.stem))


def runs_on_ranks() -> Iterator[Any]:
    for path in sorted(PROGRAMS.glob("*.stn")):
        for run in runs_in(path):
            yield pytest.param(run, id=f"{path.stem}:{run.start.line}-{run.kernel}")


def check_results(stnc: Tool, command: list[Any], run: Run, names: dict, folder: Path) -> None:
    expected = [outcome.text.split(maxsplit=2) for outcome in run.outcomes]
    stnc(*command, *(f"--save={name}={folder / name}.out.npy" for name, _, _ in expected))
    for name, relation, formula in expected:
        got, wanted = np.load(folder / f"{name}.out.npy"), np.asarray(eval(formula, names))
        where = f"{name} from {' '.join(map(str, command))}"
        assert got.shape == wanted.shape, where
        if relation == "=":
            np.testing.assert_array_equal(got, wanted, err_msg=where)
        else:
            slack = 100 * np.finfo(got.dtype).eps
            np.testing.assert_allclose(got, wanted, rtol=slack, atol=slack, err_msg=where)


def check_failure(stnc: Tool, command: list[Any], run: Run) -> None:
    message = stnc(*command, status=1).stderr
    for outcome in run.outcomes:
        assert outcome.text in message
        assert not outcome.follows_code or f"{run.path.name}:{outcome.line}:" in message


@pytest.mark.parametrize(("run", "options"), list(all_runs()))
def test_program(stnc: Tool, run: Run, options: list[str], tmp_path: Path) -> None:
    assert run.outcomes, "this run expects nothing"
    for call in run.calls():
        arguments = [argument(name, value, tmp_path) for name, value in call.items()]
        command = ["run", run.path, run.kernel, *options, *arguments]
        if run.outcomes[0].kind == "fails":
            check_failure(stnc, command, run)
        else:
            arrays = {name: np.asarray(value)[()] for name, value in call.items()}
            check_results(stnc, command, run, NAMES | arrays, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("run", list(runs_on_ranks()))
def test_program_on_ranks(stnc: Tool, run: Run, tmp_path: Path) -> None:
    try:
        test_program(stnc, run, ["--ranks=3", "--cflags=-O0"], tmp_path)
    except AssertionError as failure:
        if refusal := re.search("ranks cannot share this: .*", str(failure)):
            pytest.skip(refusal[0])
        raise


def messages(report: str, path: Path, kind: str) -> dict[int, str]:
    """The errors or notes that point into a file, by line, without the source that they quote."""
    _, *parts = MESSAGE.split(re.sub(r"(?m)^ *\d* \|.*\n", "", report))
    found: dict[int, str] = {}
    for file, line, its_kind, text in zip(*[iter(parts)] * 4, strict=True):
        if (file, its_kind) == (path.name, kind):
            found[int(line)] = found.get(int(line), "") + text
    return found


@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("refused/*.stn")), ids=lambda path: path.stem)
def test_refused_program(stnc: Tool, path: Path) -> None:
    report = stnc("check", path, status=1).stderr
    errors, notes = messages(report, path, "error"), messages(report, path, "note")
    marks = list(directives(path))
    assert sorted(errors) == [mark.line for mark in marks if mark.kind == "error"], report
    latest = ""
    for mark in marks:
        if mark.kind == "error":
            latest = errors[mark.line]
        assert mark.text in (notes.get(mark.line, "") if mark.kind == "note" else latest), report


def test_a_missing_rule_is_reported_once_for_each_call(stnc: Tool, tmp_path: Path) -> None:
    (tmp_path / "open.stn").write_text(
        """stencil around(f)[j, i] = f[j-1, i] + f[j+1, i] + f[j, i-1] + f[j, i+1]
        kernel k(u: f64[m, n], v: f64[m, n], out r: f64[m, n]) {
          r = around(u * v)
          stencil across(f)[j, i] = f[j, i-2] + f[j, i+2]
          r += across(u)
        }"""
    )
    report = stnc("check", tmp_path / "open.stn", status=1).stderr
    assert sorted(re.findall(r"error: this reads outside `(\w)`", report)) == ["u", "u", "v"]


@pytest.mark.parametrize(("program", "kernel"), [("calls", "_copy"), ("functions", "triple")])
def test_private_and_used_kernels_are_not_exported(stnc: Tool, program: str, kernel: str) -> None:
    assert "there is no kernel" in stnc("run", PROGRAMS / f"{program}.stn", kernel, status=2).stderr
