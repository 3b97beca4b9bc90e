"""Times N ranks of one thread against one rank, and one plain process, of N threads.

From tests/: python3 -m bench.ranks [CASE]...
"""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy import io, sparse

from bench.sparse import graphs

PROGRAMS = Path(__file__).resolve().parent / "programs"
STNC = os.environ.get("STNC", PROGRAMS.parents[2] / "build" / "stnc")
CASES = ["heat3d", "wave3d", "cg"]


def cube(side: int, scale: float) -> list[str]:
    return [f"{axis}={round(side * scale)}" for axis in ("nz", "ny", "nx")]


def cg_inputs(folder: Path, nodes: int) -> list[str]:
    """A triangulation's Laplacian, after reverse Cuthill-McKee. All iterations run."""
    generator = np.random.default_rng(0)
    graph = graphs.after_rcm(graphs.mesh(2, generator, nodes)).astype(float)
    io.mmwrite(folder / "A.mtx", sparse.diags(np.diff(graph.indptr) + 1e-6) - graph, precision=8)
    np.save(folder / "b.npy", generator.random(graph.shape[0]))
    return [f"A={folder}/A.mtx", f"b={folder}/b.npy", "tolerance=0", "limit=200"]


def arguments_of(case: str, folder: Path, scale: float) -> list[str]:
    if case == "heat3d":
        return [f"{PROGRAMS}/heat3d.stn", *cube(512, scale), "u=1", "steps=32"]
    if case == "wave3d":
        return [f"{PROGRAMS}/wave3d.stn", *cube(384, scale), "u=1", "c=0.1", "steps=32"]
    return [f"{PROGRAMS}/sparse.stn", "cg", *cg_inputs(folder, round((1000 * scale) ** 2))]


def seconds(arguments: list[str]) -> float:
    command = [STNC, "run", *arguments, "--time"]
    report = subprocess.run(command, capture_output=True, text=True, check=False)
    found = re.search(r"^time: (\S+) s", report.stderr, re.MULTILINE)
    if not found:
        raise SystemExit(report.stderr)
    return float(found[1])


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m bench.ranks", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="of which the fastest counts")
    parser.add_argument("--scale", type=float, default=1, help="of each axis")
    options = parser.parse_args()
    if not set(options.cases) <= set(CASES):
        parser.error(f"the cases are {', '.join(CASES)}")
    many = options.ranks
    ways = [[f"--ranks={many}", "--threads=1"], ["--ranks=1", f"--threads={many}"]]
    ways.append([f"--threads={many}"])
    print(f"| Case | {many} ranks, s | 1 rank, s | Without MPI, s | Of 1 rank | Of that |")
    for case in options.cases or CASES:
        with tempfile.TemporaryDirectory() as folder:
            arguments = arguments_of(case, Path(folder), options.scale)
            rounds = [[seconds(arguments + way) for way in ways] for _ in range(options.repeats)]
        spread, one, plain = np.min(rounds, axis=0)
        shares = f"{one / spread:.0%} | {plain / spread:.0%}"
        print(f"| {case} | {spread:.3f} | {one:.3f} | {plain:.3f} | {shares} |", flush=True)


if __name__ == "__main__":
    main()
