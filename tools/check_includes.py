"""Checks that includes run one way: cli -> parser, sema, passes, targets -> ir -> lang.

Run it at the top of the tree, with the files to check as arguments.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include itself and those of a lower layer.
LAYERS = {
    "lang": 0,
    "ir": 1,
    "parser": 2,
    "sema": 2,
    "passes": 2,
    "targets": 2,
    "cli": 3,
    "tests": 4,
}

INCLUDE = re.compile(r'\s*#\s*include\s*["<](?P<folder>[^/">]+)/')


def faults(path: Path) -> Iterator[str]:
    own = path.parts[0]
    if own not in LAYERS:
        return
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        match = INCLUDE.match(line)
        other = match["folder"] if match else own
        if other == "..":
            yield f"{path}:{number}: error: name the header from the top of the tree"
        elif other != own and LAYERS.get(other, -1) >= LAYERS[own]:
            yield f"{path}:{number}: error: {own}/ may not include {other}/"


def main(paths: list[str]) -> int:
    found = [fault for path in paths for fault in faults(Path(path))]
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
