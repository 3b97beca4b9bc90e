"""A generated program, and the source file that holds several.

Every global name and parameter ends in `@`, which becomes a suffix that keeps programs apart.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .tree import Text

KERNEL = "program@"
STEPS = "steps@"
POINT_COUNT = "points@"
# A bool parameter. Where it is true, no sum whose order is free may round and feed other results.
EXACT = "exact@"
# The floats that a program on a mesh then holds are multiples of 1 / GRAIN, from -2 to 2.
GRAIN = 16
LEVELS = "levels@"


@dataclass(frozen=True)
class Extent:
    """A size plus a constant, or a constant alone."""

    size: str | None
    plus: int = 0

    def __add__(self, more: int) -> "Extent":
        return Extent(self.size, self.plus + more)

    def __str__(self) -> str:
        if self.size is None:
            return str(self.plus)
        return f"{self.size}{self.plus:+}" if self.plus else self.size

    def value(self, sizes: dict[str, int]) -> int:
        return self.plus + (sizes[self.size] if self.size else 0)


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    shape: tuple[Extent, ...] = ()
    intent: str = "in"
    holds_points: bool = False  # each row has the indices of another point of the grid
    slack: str | None = None  # the result that says how far this one may be from the interpreter's

    def declaration(self) -> str:
        axes = f"[{', '.join(map(str, self.shape))}]" if self.shape else ""
        return f"{self.intent} {self.name}: {self.type}{axes}".removeprefix("in ")


@dataclass(frozen=True)
class Map:
    name: str
    source: str
    arity: int
    target: str
    has_gaps: bool = False
    is_permutation: bool = False  # in each column


@dataclass(frozen=True)
class Pattern:
    """A sparse space over two sets."""

    name: str
    rows: str
    columns: str
    type: str | None = None  # of its values


@dataclass(frozen=True)
class Subset:
    """A sparse space over the grid."""

    name: str


Space = Map | Pattern | Subset


@dataclass(frozen=True)
class Program:
    number: int
    tree: Text
    grid: tuple[Extent, ...]
    least_extent: int  # of the grid, for which the program is valid
    declared: tuple[Parameter, ...]
    sets: tuple[str, ...] = ()
    spaces: tuple[Space, ...] = ()  # those that the host binds

    @cached_property
    def text(self) -> str:
        return str(self.tree)

    @cached_property
    def parameters(self) -> list[Parameter]:
        """Those that shrinking has left in the kernel's signature."""
        signature = self.text.partition(f"kernel {KERNEL}(")[2].partition("{")[0]
        names = set(re.findall(r"(\w+@):", signature))
        return [parameter for parameter in self.declared if parameter.name in names]

    def declares(self, name: str) -> bool:
        """Whether shrinking has left this set or space."""
        return re.search(rf"^(set|map|sparse) {name}", self.text, re.MULTILINE) is not None


def suffix(program: Program, batch: Sequence[Program]) -> str:
    return f"_{program.number}" if len(batch) > 1 else ""


def entry_kernel(batch: Sequence[Program]) -> str:
    return "main" if len(batch) > 1 else KERNEL.replace("@", "")


def source(batch: Sequence[Program]) -> str:
    """With several programs, `main` calls them all, so that one process runs the batch."""
    text = "".join(_named(program.text, program, batch) for program in batch)
    return _indented(text + _main(batch) if len(batch) > 1 else text)


def _named(text: str, program: Program, batch: Sequence[Program]) -> str:
    return text.replace("@", suffix(program, batch))


def _main(batch: Sequence[Program]) -> str:
    signature = body = ""
    for program in batch:
        declarations = "".join(f"{p.declaration()},\n" for p in program.parameters)
        arguments = ", ".join(p.name for p in program.parameters)
        signature += _named(declarations, program, batch)
        body += _named(f"{KERNEL}({arguments})\n", program, batch)
    return f"kernel main(\n{signature}) {{\n{body}}}\n"


def _indented(text: str) -> str:
    result, depth = [], 0
    for line in text.splitlines():
        depth -= line.startswith(("}", ")"))
        result.append("  " * depth + line + "\n")
        depth += line.endswith(("{", "("))
    return "".join(result)
