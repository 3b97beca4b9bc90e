"""The advice that stnc gives for a newcomer's slips, and whether following it works."""

import re
from pathlib import Path

import pytest
from conftest import TESTS, Tool

BOX = "use std.fd\nuse std.time\ngrid Box[ny = 4, nx = 4] boundary periodic\n"
MATRIX = """set P
sparse L[P, P]: f64
sparse Links[P, P]
grid Globe[ny, nx]
sparse Land[Globe]
sparse depth[Globe]: f64
kernel k(x: f64[P], t: f64[Globe], band: i64, out y: f64[P], out zonal: f64[ny], out s: f64) {
"""


@pytest.fixture
def check(stnc: Tool, workdir: Path):
    def report(text: str, status: int = 1) -> str:
        Path("a.stn").write_text(text)
        return stnc("check", "a.stn", status=status).stderr

    return report


def places(report: str) -> list[tuple[str, int, str]]:
    found = re.findall(r"(?m)^(.*):(\d+):\d+: (\w+): ", report)
    return [(Path(path).name, int(line), kind) for path, line, kind in found]


@pytest.mark.parametrize(
    ("program", "written", "mend"),
    [
        ("let {} = c**3 - laplace(c)\n c = laplace(mu)", "mu", "mu: f64[Box]"),
        ("var {} = c**3\n c = laplace(mu)", "mu", "mu: f64[Box]"),
        ("let {} = c**3\n c = laplace(mu)", "mu: f32[ny, nx]", "mu: f32[Box]"),
        ("let {} = [c, c]\n c[j, i] = mu[0, j, i + 1]", "mu", "mu: f64[2, Box]"),
        ("var {}\n c[j, i] = mu[j - 1, i, 0]", "mu: f64[ny, nx, 3]", "mu: f64[Box, 3]"),
        ("let {} = 2 * wet\n c = ddx(mu)", "mu", "mu: f64[Sea]"),
        ("}}\nkernel m({}, out r: f64[Box]) {{ r = ddx(mu)", "mu: i32[ny, nx]", "mu: i32[Box]"),
    ],
)
def test_a_field_that_lost_its_grids_rule_is_sent_back_to_the_grid(check, program, written, mend):
    start = BOX + "sparse Sea[Box]\nkernel k(inout c: f64[Box], wet: f64[Sea]) {\n"
    report = check(start + program.format(written) + "}")
    assert f"write `{mend}`\n" in report
    assert "clamp" not in report
    assert check(start + program.format(mend) + "}", status=0) == ""


def test_only_grids_that_would_help_are_named(check):
    grids = """grid Pipe[ny, nx] boundary [none, periodic]
    grid Tank[ny, nx] boundary [none, clamp]
    grid Faces[ny, nx + 1] boundary periodic
    kernel k(u: f64[ny, nx], out r: f64[ny, nx]) """
    assert "`u: f64[Pipe]` or `u: f64[Tank]`\n" in check(grids + "{ r[j, i] = u[j, i + 1] }")
    assert "add a boundary rule to `u`" in check(grids + "{ r[j, i] = u[j + 1, i] }")


@pytest.mark.parametrize(
    ("statement", "mend"),
    [
        ("y[i] = sum(L[i, :] * x)", "for j in L[i, :]"),
        ("y[i] = sum(L[i, j] * x[j] for j in P)", "for j in L[i, :]"),
        ("y[i] = sum(-x[j] * L[i, j] / 2 for j in 0..i)", "for j in L[i, :]"),
        ("y[j] = sum(L[i, j] * x[i] for i in P)", "for i in L[:, j]"),
        ("y[i] = sum(x[j] for j in P where L[i, j] != 0)", "for j in L[i, :]"),
        ("y[i] = count(Links[i, j] for j in P)", "for j in Links[i, :]"),
        ("s = sum(x[i] * L[i, j] * x[j] for i in P, j in P)", "for j in L[i, :]"),
        ("forall i in P, j in P { y[i] += L[i, j] * x[j] }", "for j in L[i, :]"),
    ],
)
def test_a_quadratic_sum_gets_a_warning(check, statement, mend):
    report = check(MATRIX + statement + "}", status=0)
    assert places(report) == [("a.stn", 8, "warning")]
    assert f"`{mend}`" in report


def test_other_sums_over_sparse_spaces_get_none(check):
    statements = """y[i] = sum(L[i, j] * x[j] for j in L[i, :])
    y[i] = sum(L[i, :])
    y[i] = sum(L[i, j] * x[j] for j in Links[i, :])
    y[i] = sum((L[i, j] + 1) * x[j] for j in P)
    y[i] = sum(L[i, j] ** (j - 3) for j in P)
    y[i] = min(L[i, j] * x[j] for j in P)
    y[i in band..P - band] = sum(L[i, j] * x[j] for j in i - band..=i + band)
    s = sum(L[i, i] for i in P) + sum(L[0, :] * x) + sum(t * depth)
    zonal[j] = sum(Land[j, :] * t[j, :])
    }"""
    assert check(MATRIX + statements, status=0) == ""


@pytest.mark.parametrize(
    ("statement", "words", "module"),
    [
        ("c = rk4(laplace(c), c, 0.1)", "help: pass the name of a `fn`", "time.stn"),
        ("let bare = 2 * c  c = laplace(bare)", "in `laplace`: this reads outside", "fd.stn"),
        ("c = rk2(laplace, 2 * c, 0.1)", "pass a named field", "fd.stn"),
        ("c = ddx(1)", "error: in `ddx`: ", "fd.stn"),
    ],
)
def test_an_error_in_the_library_is_on_the_users_line(check, statement, words, module):
    report = check(BOX + f"kernel k(inout c: f64[Box]) {{ {statement} }}")
    error, note = places(report)
    assert error == ("a.stn", 4, "error")
    assert note[0] == module
    assert words in report


def test_the_users_calls_are_shown_without_those_of_the_library_between(check):
    text = "fn rate(f) = f * nothing\nkernel k(inout c: f64[Box]) { c = rk4(rate, c, 0.1) }"
    assert places(check(BOX + text)) == [("a.stn", 4, "error"), ("a.stn", 5, "note")]


@pytest.mark.parametrize("formula", ["ddx(c, order = 3)", "shift(c * 1, 0, 1) + shift(v, 0, k[0])"])
def test_a_failure_in_the_library_names_the_users_line(stnc, workdir, formula):
    kernel = f"kernel k(inout c: f64[Box], v: f64[ny, nx], k: i64[1]) {{ c = {formula} }}"
    Path("a.stn").write_text(BOX + kernel)
    message = stnc("run", "a.stn", "--target=ref", "v=0", "k=1", status=1).stderr
    assert "a.stn:4:" in message
    assert "fd.stn" not in message


@pytest.mark.parametrize("path", sorted(TESTS.parent.glob("stdlib/*.stn")), ids=lambda p: p.stem)
def test_each_name_of_the_library_is_traced_to_its_module(check, path):
    names = sorted(set(re.findall(r"(?m)^(?!use)\w+ ([a-z]\w*)", path.read_text())))
    assert names
    report = check("".join(f"const c{n} = {name}\n" for n, name in enumerate(names)))
    for name in names:
        assert f"`{name}` is in the standard library: add `use std.{path.stem}`" in report
