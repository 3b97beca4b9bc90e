"""The limits of docs/limits.md: what is below them works, and what is past them is refused."""

import re
from pathlib import Path

import numpy as np
import pytest
from conftest import Tool
from growth import PROGRAMS, each, measure

pytestmark = pytest.mark.usefixtures("workdir")


def chain(first: str, link: str, length: int) -> str:
    """Declarations of a0 to a{length}; `link` defines {this} from {last}."""
    links = (link.format(this=f"a{n + 1}", last=f"a{n}") for n in range(length))
    return "\n".join([first, *links])


def kernel_of(body: str, top: str = "") -> str:
    return f"grid G[n] boundary periodic\n{top}\nkernel k(u: f64[G], out r: f64[G]) {{\n{body}\n}}"


def chained_kernel(first: str, link: str, length: int) -> str:
    return kernel_of(f"{chain(first, link, length)}\nr = a{length}")


# Each computes a known value from u = 1.
LARGE_PROGRAMS = {
    "shaped stages": (chained_kernel("let a0 = u", "let {this}: f64[G] = {last} + u", 1000), 1001),
    "formula stages": (chained_kernel("let a0 = u", "stage {this}[i] = {last}[i] + 1", 300), 301),
    "widening stages": (
        chained_kernel("let a0 = u", "stage {this}[i] = {last}[i - 1] + {last}[i + 1]", 40),
        2**40,
    ),
    "doubling scalars": (
        chained_kernel("let a0 = u[0]", "let {this} = {last} + {last}", 60),
        2**60,
    ),
    "scalar steps": (chained_kernel("let a0 = u[0]", "let {this} = {last} + 1", 20000), 20001),
    "field terms": (kernel_of("r = " + " + ".join(["u"] * 2000)), 2000),
    "element terms": (kernel_of("r[i] = " + " + ".join(f"u[i + {d}]" for d in range(2000))), 2000),
}

RUNAWAY_PROGRAMS = {
    "doubling calls": kernel_of(
        "r = a40(u)", chain("fn a0(x) = x + 1", "fn {this}(x) = {last}({last}(x))", 40)
    ),
    "doubling stencils": kernel_of(
        "r = a40(u)",
        chain("stencil a0(f)[i] = f[i + 1]", "stencil {this}(f)[i] = {last}({last}(f))[i]", 40),
    ),
    "doubling indices": chained_kernel(
        "let a0 = u", "stage {this}[i] = {last}[2 * i] + {last}[2 * i + 1]", 40
    ),
    "deep stages": chained_kernel("let a0 = u", "stage {this}[i] = {last}[i] + 1", 20000),
    "deep constants": kernel_of(
        "r = a0", chain("", "const {last} = {this} + 1", 20000) + "\nconst a20000 = 0"
    ),
}


@pytest.mark.parametrize("name", LARGE_PROGRAMS)
def test_large_program_runs(stnc: Tool, name: str, tmp_path: Path) -> None:
    text, value = LARGE_PROGRAMS[name]
    (tmp_path / "large.stn").write_text(text)
    stnc("run", "large.stn", "--target", "ref", "n=3", "u=1", "--save", "r=r.npy", cwd=tmp_path)
    assert np.load(tmp_path / "r.npy").tolist() == [value] * 3


def refusal(stnc: Tool, *arguments: object) -> str:
    """The message of a command that must fail within 1 GB of address space."""
    return Tool("prlimit")(f"--as={1 << 30}", stnc.path, *arguments, status=1).stderr


@pytest.mark.parametrize("name", RUNAWAY_PROGRAMS)
def test_runaway_inlining_is_refused(stnc: Tool, name: str) -> None:
    Path("large.stn").write_text(RUNAWAY_PROGRAMS[name])
    report = refusal(stnc, "check", "large.stn")
    assert re.search(r"error: .*(past \d+ operations|more than \d+ deep)", report)


def nested(opening: str, levels: int) -> str:
    return kernel_of(each(opening + " {{", levels) + " r += 1 " + "}" * levels)


# The limit, a program of a given size, and the words that refuse it.
LIMITS = {
    "bytes": (2 << 20, lambda n: " " * n, "larger than 2 MB"),
    "name": (255, lambda n: f"const {'α' * n} = 1", "longer than 255 characters"),
    "rank": (6, lambda n: f"grid G[{each('n{i}', n, ',')}]", "6 axes"),
    "blocks": (199, lambda n: nested("if n > {i}", n), "more than 200 levels"),
    "repeats": (64, lambda n: nested("repeat n", n), "more than 64 deep"),
    "sweeps": (64, lambda n: nested("sweep i{i} in 0..n", n), "more than 64 deep"),
    "kernel parameters": (1000, lambda n: f"kernel k({each('a{i}: f64,', n)}) {{}}", "than 1000"),
    "function parameters": (1000, lambda n: f"fn f({each('a{i},', n)}) = 1", "more than 1000"),
    "extent": (100, lambda n: f"grid G[{each('n{i}', n, '*')}]", "more than 200 parts"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_limit_is_exact(stnc: Tool, name: str) -> None:
    most, program, words = LIMITS[name]
    Path("most.stn").write_text(program(most))
    stnc("check", "most.stn")
    Path("more.stn").write_text(program(most + 1))
    assert words in refusal(stnc, "check", "more.stn")


def test_an_endless_source_is_refused(stnc: Tool) -> None:
    assert "larger than 2 MB" in refusal(stnc, "check", "/dev/zero")


def test_used_files_count_towards_the_size(stnc: Tool) -> None:
    Path("part.stn").write_text(" " * (1 << 20))
    Path("whole.stn").write_text('use "part.stn"' + " " * (1 << 20))
    assert "the program is larger than 2 MB" in refusal(stnc, "check", "whole.stn")


def test_a_thousand_files_with_countless_paths_between_them(stnc: Tool) -> None:
    for n in range(1001):
        uses = (f'use "{later}.stn"\n' for later in (n + 1, n + 2) if later <= 1000)
        Path(f"{n}.stn").write_text(f"{''.join(uses)}const c{n} = {'c1000' if n < 1000 else 1}")
    stnc("check", "1.stn")
    assert "more than 1000 files" in refusal(stnc, "check", "0.stn")
    Path("1000.stn").write_text('use "998.stn"')
    assert "998.stn -> " in refusal(stnc, "check", "900.stn")


# Conditions round `u[0] = u[1]`, of which the prover can afford only the first few.
GUARDS = {
    "holes": each("if i + 99 * k != {i} * n + 7 * {next} {{", 30) + " if i == 0 {",
    "data": each("if u[i] > -{next} {{", 30) + " if i == 0 and u[i] < 9 {",
    "more data": each("if u[i] > -{next} {{", 60) + " if i == 0 and u[i] < 9 {",
    "kinks": "if i + " + each("abs(i - k * {next} // 3)", 10, "+") + " == 0 {",
}


@pytest.mark.parametrize("name", GUARDS)
def test_what_is_too_costly_to_prove_is_checked_as_it_runs(stnc: Tool, name: str) -> None:
    guards = GUARDS[name]
    body = f"forall i in 0..n {{ {guards} u[0] = 5 + u[1] {'}' * guards.count('{')} }}"
    Path("k.stn").write_text(f"kernel k(inout u: f64[n], k: i64 = 0) {{ {body} }}")
    run = ["run", "k.stn", "--target=ref", "u=1"]
    assert "max 6" in stnc(*run, "n=4").stdout
    assert "`u`" in stnc(*run, "n=1", status=1).stderr


def machine_bytes() -> int:
    sizes = re.findall(r"(?:MemTotal|SwapTotal): +(\d+)", Path("/proc/meminfo").read_text())
    return 1024 * sum(map(int, sizes))


@pytest.mark.parametrize("share", [0.2, 2, 1000])
def test_fields_beyond_memory_are_refused_before_any_is_filled(stnc: Tool, share: float) -> None:
    Path("k.stn").write_text(f"kernel k({each('out u{i}: u8[n],', 6)}) {{}}")
    length = int(share * machine_bytes())
    cost = measure(stnc.path, "run", "k.stn", "--target=ref", f"n={length}", status=1)
    assert "not enough memory" in cost.messages
    assert cost.megabytes < 200


@pytest.mark.parametrize(
    ("sizes", "words"),
    [
        ("9 9 4000000000", "promises 4000000000 entries"),
        ("{lines} {lines} 1", "not enough memory"),
        (f"{2**63 - 1} {2**63 - 1} 1", "not enough memory"),
    ],
)
def test_a_matrix_header_is_not_trusted(stnc: Tool, sizes: str, words: str) -> None:
    Path("k.stn").write_text("sparse A[m, n]: f64 kernel k(out r: f64) { r = A[0, 0] }")
    sizes = sizes.format(lines=machine_bytes() // 12)
    Path("a.mtx").write_text(f"%%MatrixMarket matrix coordinate real general\n{sizes}\n1 1 1\n")
    assert words in refusal(stnc, "run", "k.stn", "--target=ref", "A=a.mtx")


@pytest.mark.parametrize("name", PROGRAMS)
def test_memory_grows_linearly(stnc: Tool, name: str, monkeypatch: pytest.MonkeyPatch) -> None:
    """Nearly all of the compiler's work leaves something in its arena, so this stands for time."""
    monkeypatch.delenv("STNC_VERIFY")
    usual, program = PROGRAMS[name]

    def megabytes(size: int) -> float:
        Path("k.stn").write_text(program(size))
        return measure(stnc.path, "emit", "k.stn").megabytes

    one, five, ten = (megabytes(factor * usual) for factor in (1, 5, 10))
    # The ratio of the slopes is 1 for linear growth, and 2.5 for quadratic.
    assert (ten - five) / 5 < 1.8 * (five - one) / 4
