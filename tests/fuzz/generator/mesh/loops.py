"""The domains of loops and reductions on a mesh."""

from dataclasses import dataclass

from ...program import Pattern
from .model import Place, Site


@dataclass(frozen=True)
class Loop:
    bindings: str
    indices: tuple[str, ...]
    inside: Site


def over(site: Site, space: str, order: str = "") -> Loop:
    """Over a whole set or pattern. The last place inside is that of the space itself."""
    i = site.draft.fresh("e")
    if space in site.sets:
        return Loop(f"{i} in {order}{space}", (i,), site.at(Place(i, space)))
    (pattern,) = (pattern for pattern in site.patterns if pattern.name == space)
    j = site.draft.fresh("j")
    ends = Place(i, pattern.rows), Place(j, pattern.columns)
    inside = site.at(*ends, Place(f"{i}, {j}", space))
    return Loop(f"({i}, {j}) in {order}{space}", (i, j), inside)


def around(site: Site) -> Loop | None:
    """Over the neighbours of a bound element: a row of a map, or a row or column of a pattern."""
    j, choices = site.draft.fresh("j"), []
    for place in site.elements():
        i = place.subscripts
        for table in site.maps:
            if table.source == place.space:
                choices.append((f"{table.name}[{i}, :]", [Place(j, table.target)]))
        for pattern in site.patterns:
            if pattern.rows == place.space:
                row = [Place(j, pattern.columns), _point(pattern, i, j)]
                choices += [(f"{pattern.name}[{i}, :]", row)] * 2
            if pattern.columns == place.space:
                column = [Place(j, pattern.rows), _point(pattern, j, i)]
                choices.append((f"{pattern.name}[:, {i}]", column))
    if not choices:
        return None
    domain, places = site.dice.choice(choices)
    return Loop(f"{j} in {domain}", (j,), site.at(*places))


def anywhere(site: Site, order: str = "") -> Loop:
    """Over any space, and now and then over the neighbours of each of its elements."""
    sources = [table.source for table in site.maps]
    space = site.dice.choice([*site.sets, *sources, *(p.name for p in site.patterns)])
    outer = over(site, space, order)
    inner = around(outer.inside) if space in site.sets and site.dice.chance(0.35) else None
    if not inner:
        return outer
    return Loop(f"{outer.bindings}, {inner.bindings}", outer.indices + inner.indices, inner.inside)


def _point(pattern: Pattern, row: str, column: str) -> Place:
    return Place(f"{row}, {column}", pattern.name)
