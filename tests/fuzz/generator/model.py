"""What the generator knows about the place that it is writing code for."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ..dice import Dice
from ..program import Extent, Parameter, Space
from ..tree import Kind, Text, lines

FLOATS = ("f32", "f64")
INTEGERS = ("u8", "i16", "u16", "i32", "i64")
TYPES = (*FLOATS, *INTEGERS, "bool")
FACTOR = "alpha@"  # a float parameter of every kernel
WIDEST = {Kind.FLOAT: "f64", Kind.INTEGER: "i64", Kind.BOOL: "bool"}


def kind_of(scalar_type: str) -> Kind:
    if scalar_type == "bool":
        return Kind.BOOL
    return Kind.FLOAT if scalar_type in FLOATS else Kind.INTEGER


@dataclass(frozen=True)
class Axis:
    index: str
    extent: Extent
    is_periodic: bool
    reach: tuple[int, int]  # the least and the greatest offset of reads


@dataclass(frozen=True)
class Interval:
    """The indices from `low` up to, but without, the axis's extent plus `high`."""

    low: int = 0
    high: int = 0


@dataclass(frozen=True)
class Boundary:
    text: Text
    ruled: tuple[tuple[bool, bool], ...]  # for each axis and end
    is_seam: bool = False  # it reads other lines of the field than the one that it continues


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    box: dict[int, Interval]  # by the number of the axis; a coefficient lacks some
    boundary: Boundary
    components: int = 0  # the extent of a leading axis, if there is one
    is_variable: bool = False
    type_text: Text = ""  # with the rule; empty for a stage, and for a field over a subset

    def is_parameter(self) -> bool:
        return self.name.endswith("@")

    def is_dense_parameter(self) -> bool:
        return self.is_parameter() and bool(self.type_text)

    def has_shape_of(self, other: Field) -> bool:
        same = (self.box, self.components) == (other.box, other.components)
        return same and bool(self.type_text)


@dataclass(frozen=True)
class Index:
    """An index expression, and an interval that holds its values."""

    text: str
    within: Interval


@dataclass(frozen=True)
class Offset:
    """A term that is added to an index, such as `-2` or `+ cx[q]`, and its extreme values."""

    text: str
    least: int
    greatest: int


@dataclass
class Draft:
    """The parts of a program that are shared by all of its scopes."""

    dice: Dice
    axes: tuple[Axis, ...]
    least_extent: int
    main_type: str
    disorder: float  # how likely each choice is to be one that rules out tiling in time
    has_walls: bool = False  # the grid is wide enough for rules that reflect or extrapolate
    grid_boundary: Boundary = field(init=False)
    declarations: list[Text] = field(default_factory=list)
    parameters: list[tuple[Parameter, Text]] = field(default_factory=list)
    spaces: list[Space] = field(default_factory=list)
    name_count: int = 0

    def fresh(self, stem: str) -> str:
        self.name_count += 1
        return f"{stem}{self.name_count}"

    def strays(self) -> bool:
        return self.dice.chance(self.disorder)

    def add_parameter(self, parameter: Parameter, declaration: Text = "") -> str:
        self.parameters.append((parameter, declaration or parameter.declaration()))
        return parameter.name

    def add_result(self, stem: str, scalar_type: str, shape: tuple[Extent, ...] = ()) -> str:
        return self.add_parameter(Parameter(self.fresh(stem) + "@", scalar_type, shape, "out"))

    def draw_type(self) -> str:
        return self.main_type if self.dice.chance(0.7) else self.dice.choice(TYPES)

    def placed_axes(self) -> list[int]:
        """The axes along which a statement may tell one place from another."""
        return [a for a, axis in enumerate(self.axes) if not axis.is_periodic or self.strays()]


@dataclass(frozen=True)
class Scope:
    draft: Draft
    fields: tuple[Field, ...]
    scalars: tuple[tuple[str, Kind], ...]
    point: tuple[Index, ...] = ()  # empty outside a statement's domain
    component_count: int = 0  # of the index `q`, if it is bound
    counters: tuple[str, ...] = ()  # of the enclosing repeats
    step: str | None = None  # the counter that runs up to the parameter `steps`
    clocks: tuple[str, ...] = ()  # floats that change from step to step
    on_subset: tuple[Field, ...] = ()  # the variables over the subset of the grid
    is_callee: bool = False

    @property
    def dice(self) -> Dice:
        return self.draft.dice

    def with_field(self, new: Field) -> Scope:
        return replace(self, fields=(*self.fields, new))

    def with_scalar(self, name: str, kind: Kind) -> Scope:
        return replace(self, scalars=(*self.scalars, (name, kind)))

    def over(self, box: dict[int, Interval]) -> Scope:
        axes = self.draft.axes
        return replace(self, point=tuple(Index(axes[a].index, box[a]) for a in box))

    def variable(self) -> Field:
        return self.dice.choice([f for f in self.fields if f.is_variable])

    def shaped_field(self) -> Field:
        rank = len(self.draft.axes)
        return self.dice.choice([f for f in self.fields if f.type_text and len(f.box) == rank])


# A maker of statements returns their text, and the scope for what follows them.
Made = tuple[Text, Scope]
Maker = Callable[[Scope], Made]

S = TypeVar("S")


def in_turn(scope: S, makers: Iterable[Callable[[S], tuple[Text, S]]]) -> tuple[Text, S]:
    """Each maker sees what those before it have defined."""
    statements = []
    for make in makers:
        text, scope = make(scope)
        statements.append(text)
    return lines(*statements), scope
