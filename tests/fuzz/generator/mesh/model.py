"""What the generator knows about a mesh, and about the place in it that it is writing code for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ...dice import Dice
from ...program import Extent, Map, Pattern
from ...tree import Text
from ..model import Draft, Scope


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    space: str  # a set or a pattern
    levels: Extent | None = None  # the extent of a trailing axis
    is_variable: bool = False
    has_shape: bool = True

    def type_text(self) -> str:
        return f"{self.type}[{', '.join(map(str, self.shape()))}]"

    def shape(self) -> tuple[Extent, ...]:
        return (Extent(self.space), self.levels) if self.levels else (Extent(self.space),)


@dataclass(frozen=True)
class Place:
    """An element of a set or a point of a pattern, as subscripts."""

    subscripts: str
    space: str
    guard: str | None = None  # without which it may be missing


@dataclass(frozen=True)
class Site:
    scope: Scope  # for its scalars; it has no point
    sets: tuple[str, ...]
    maps: tuple[Map, ...]
    patterns: tuple[Pattern, ...]
    fields: tuple[Field, ...] = ()
    places: tuple[Place, ...] = ()  # those that loops have bound, the innermost last
    level: tuple[str, Extent] | None = None  # a bound index of a trailing axis

    @property
    def dice(self) -> Dice:
        return self.scope.dice

    @property
    def draft(self) -> Draft:
        return self.scope.draft

    def at(self, *places: Place) -> Site:
        return replace(self, places=(*self.places, *places))

    def with_field(self, field: Field) -> Site:
        return replace(self, fields=(*self.fields, field))

    def elements(self) -> list[Place]:
        return [place for place in self.places if place.space in self.sets]

    def variables(self) -> list[Field]:
        return [field for field in self.fields if field.is_variable]

    def mapped(self, place: Place) -> Iterator[Place]:
        """The elements that maps lead to."""
        for table in self.maps:
            for column in range(table.arity if table.source == place.space else 0):
                entry = f"{table.name}[{place.subscripts}, {column}]"
                guards = filter(None, [place.guard, f"{entry} >= 0" if table.has_gaps else None])
                yield Place(entry, table.target, " and ".join(guards) or None)

    def reachable(self) -> list[Place]:
        """The bound places, and those that one map leads to."""
        return [*self.places, *(far for near in self.elements() for far in self.mapped(near))]

    def element(self, field: Field, place: Place) -> str:
        if not field.levels:
            return f"{field.name}[{place.subscripts}]"
        if self.level and self.level[1] == field.levels and self.dice.chance(0.85):
            return f"{field.name}[{place.subscripts}, {self.level[0]}]"
        level = 0 if field.levels.size else self.dice.randrange(field.levels.plus)
        return f"{field.name}[{place.subscripts}, {level}]"


Made = tuple[Text, Site]
Maker = Callable[[Site], Made]
