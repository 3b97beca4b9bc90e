"""Writes the first inputs of a harness into a folder, and its dictionary beside that.

Usage: seeds.py NAME FOLDER
"""

import io
import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
EXTREMES = "0 -1 255 65536 2147483648 281474976710656 9223372036854775807 1e308 nan inf −"


def programs() -> Iterator[bytes]:
    """Each kernel of the tests and samples by itself, with the other declarations that it names."""
    paths = [*ROOT.glob("tests/**/*.stn"), *ROOT.glob("samples/**/*.stn")]
    for path in sorted(paths):
        text = re.sub(r" *#.*", "", path.read_text(encoding="utf-8"))
        parts = [part.strip() for part in re.split(r"\n(?=[a-z]+ )", text) if part.strip()]
        for kernel in (part for part in parts if part.startswith("kernel")):
            yield "\n".join(with_needs([kernel], parts)).encode()


def with_needs(chosen: list[str], parts: list[str]) -> list[str]:
    words = set(re.findall(r"\w+", " ".join(chosen))) | {"std"}
    needed = [part for part in parts if re.findall(r"\w+", part)[1] in words]
    return chosen if len(needed) <= len(chosen) else with_needs(needed, parts)


def arrays() -> Iterator[bytes]:
    types = ["<f2", ">f4", "<f8", "i1", ">i2", "<u4", ">u8", "?", "<c8"]
    for number, (dtype, shape) in enumerate(itertools.product(types, [(), (0, 2), (2, 3, 2)])):
        file = io.BytesIO()
        array = np.ones(shape, dtype, "F" if number % 2 else "C")
        np.lib.format.write_array(file, array, (1 + number // 3 % 3, 0))
        yield file.getvalue()


def matrices() -> Iterator[bytes]:
    bodies = {
        "coordinate real": "3 3 2\r\n2 1 1.5D+00\r\n3 1 -2e-3",
        "coordinate integer": "3 3 2\n3 2 7\n3 2 -1\n",
        "coordinate pattern": "% note\n2 2 1\n\n2\t1\n",
        "array real": "2 2\n1\n2\n3\n",
        "array integer": "2 2\n1\n",
    }
    for kind, symmetry in itertools.product(bodies, ["general", "symmetric", "skew-symmetric"]):
        yield f"%%MatrixMarket matrix {kind} {symmetry}\n{bodies[kind]}".encode()


def tunings() -> Iterator[bytes]:
    return (path.read_bytes() for path in ROOT.glob("tests/tunings/*.tune"))


def tokens() -> str:
    return " ".join(re.findall(r'"([^"\\ ]+)"', (ROOT / "parser/grammar.y").read_text()))


HARNESSES = {
    "stn": (programs, tokens() + " f32 u8 i64 bool sum min max count size periodic clamp mirror"),
    "npy": (arrays, "'descr' 'fortran_order' 'shape' True False ( ) , L float32 uint64 <d |?"),
    "mtx": (matrices, "double unsigned-integer hermitian complex vector D+ .0-100 0x1d"),
    "tuning": (tunings, "[kernel [tuning] ] version= width= height= depth= skip= fuse; [de] \\ #"),
}


def main(name: str, folder: Path) -> None:
    seeds, words = HARNESSES[name]
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (folder / f"seed-{number}").write_bytes(seed)
    spelt = (word.encode().hex(" ") for word in f"{words} {EXTREMES}".split())
    lines = ('"\\x' + word.replace(" ", "\\x") + '"\n' for word in spelt)
    folder.with_suffix(".dict").write_text("".join(lines))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
