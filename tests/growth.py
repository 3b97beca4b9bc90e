"""Measures stnc's time and memory at a usual size and at ten times that, for docs/limits.md.

Usage: growth.py STNC
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Cost:
    seconds: float  # of all processors
    megabytes: float
    messages: str


def measure(*command: object, status: int = 0) -> Cost:
    # A child starts with its parent's peak of memory, so a small program stands in between.
    done = subprocess.run(
        ["/usr/bin/time", "--quiet", "--format=%U %S %M", *map(str, command)],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stderr
    messages, _, figures = done.stderr.rstrip().rpartition("\n")
    user, system, kilobytes = map(float, figures.split())
    return Cost(user + system, kilobytes / 1024, messages)


def each(pattern: str, count: int, separator: str = "\n") -> str:
    """The pattern for each {i} below `count`, and {next} after it."""
    return separator.join(pattern.format(i=i, next=i + 1) for i in range(count))


PLATE = """grid G[ny, nx] boundary clamp
stencil laplace(f)[j, i] = f[j-1, i] + f[j+1, i] + f[j, i-1] + f[j, i+1] - 4 * f[j, i]
"""
MATRIX = "sparse A[n, n]: f64\n"


def kernel(body: str, parameters: str = "inout u: f64[G]", top: str = PLATE) -> str:
    return f"{top}\nkernel k({parameters}, a: f64 = 0.1, out r: f64, steps: i64 = 4) {{{body}}}"


def stepped(body: str) -> str:
    return f"\nrepeat steps {{\n{body}\n}}"


STEP = "u = u + {next} * laplace(u)"
PRODUCT = "x[i] = {next} * sum(A[i, j] * x[j] for j in A[i, :])"

# What grows: a usual number of them, and the program with any number.
PROGRAMS: dict[str, tuple[int, Callable[[int], str]]] = {
    "kernels": (30, lambda n: PLATE + each("kernel k{i}(inout u: f64[G]) {{" + STEP + "}}", n)),
    "stencils in a step": (30, lambda n: kernel(stepped(each(STEP, n)))),
    "fields in a step": (
        30,
        lambda n: kernel(
            stepped(each("u{i} = u{i} + laplace(u{next})", n)),
            each("inout u{i}: f64[G]", n + 1, ","),
        ),
    ),
    "scalars in a step": (
        200,
        lambda n: kernel(
            each("var x{i} = a * {next}", n) + stepped(each("x{i} = x{i} * a + r  r += x{i}", n))
        ),
    ),
    "terms in a stencil": (
        200,
        lambda n: kernel("u[j, i] = " + each("{next} * u[j + {i} // 45, i + {i} % 45]", n, "+")),
    ),
    "branches": (30, lambda n: kernel(each("if a > {i} {{" + STEP + "}}", n))),
    "sparse products": (
        30,
        lambda n: kernel(stepped(each(PRODUCT, n)), "inout x: f64[n]", MATRIX),
    ),
    "numbers in a table": (
        10_000,
        lambda n: kernel("r = w[steps]", top=f"{PLATE} const w = [{each('{i}.5,', n)}]"),
    ),
}


def emit(program: str) -> list[str]:
    Path("k.stn").write_text(program)
    return ["emit", "k.stn"]


def run_on_field(points: int) -> list[str]:
    Path("k.stn").write_text(kernel(stepped("u = u + a * laplace(u)")))
    np.save("u.npy", np.ones((points // 2000, 2000)))
    return ["run", "k.stn", "--threads=1", "u=u.npy", "--save=u=saved.npy"]


def run_on_matrix(entries: int) -> list[str]:
    Path("k.stn").write_text(kernel(stepped(each(PRODUCT, 1)), "inout x: f64[n]", MATRIX))
    rows = entries // 10
    points = np.random.default_rng(0).integers(1, rows + 1, (entries, 2))
    header = f"%%MatrixMarket matrix coordinate real general\n{rows} {rows} {entries}"
    np.savetxt("a.mtx", points, "%d %d 0.123456789", header=header, comments="")
    return ["run", "k.stn", "--threads=1", "A=a.mtx", "x=1"]


def print_row(stnc: Path, name: str, usual: int, prepare: Callable[[int], list[str]]) -> None:
    row = f"| {name.capitalize()} | {usual:,} |"
    for size in (usual, 10 * usual):
        arguments = prepare(size)
        cost = min((measure(stnc, *arguments) for _ in range(3)), key=lambda cost: cost.seconds)
        row += f" {cost.seconds:.2f} s, {cost.megabytes:.0f} MB |"
    print(row, flush=True)


def main(stnc: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_CACHE_HOME"] = folder
        for name, (usual, program) in PROGRAMS.items():
            print_row(stnc, name, usual, lambda size, program=program: emit(program(size)))
        print_row(stnc, "points of a field", 10_000_000, run_on_field)
        print_row(stnc, "entries of a matrix", 1_000_000, run_on_matrix)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
