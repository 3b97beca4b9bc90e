"""Expressions on a mesh."""

from dataclasses import replace

from ...program import EXACT, GRAIN
from ...tree import Kind, Node, Text, node
from .. import expressions
from ..expressions import blend, converted
from ..model import Scope, kind_of
from ..reads import FALLBACKS
from . import loops
from .model import Field, Place, Site

# It wraps into the range from -2 to 2: clipping would hide faults.
SETTLE = (
    f"fn settle(x) = ((if {EXACT} then round({GRAIN} * x) else {GRAIN} * x) + {2 * GRAIN})"
    f" % {4 * GRAIN} / {GRAIN} - 2"
)
REDUCTIONS = {
    # Adding a constant takes the sign off a zero.
    Kind.FLOAT: {"(sum({}%s) + 0.5)": 6, "clip(min({}%s) + 9, 0, 16)": 0.5, "(max({}%s) > 0)": 0.5},
    Kind.INTEGER: {"sum({}%s)": 4, "product({}%s)": 0.5, "min({}%s)": 1, "max({}%s)": 1},
}


def settled(value: Text, kind: Kind) -> Text:
    """The shrinker cannot take the call away."""
    return node(Kind.PART, "settle({})", value) if kind == Kind.FLOAT else value


def read(site: Site, kind: Kind) -> Node:
    """A settled value, mostly from the innermost places."""
    choices = [
        (f, place) for place in _readable(site) for f in site.fields if f.space == place.space
    ]
    if not choices:
        return node(kind, "1")
    inner = site.places[-2:]
    weights = [4 if place in inner else 1 for _, place in choices]
    return converted(read_at(site, *site.dice.choices(choices, weights)[0]), kind)


def read_at(site: Site, field: Field, place: Place) -> Node:
    kind = kind_of(field.type)
    value = node(kind, site.element(field, place))
    if not place.guard:
        return value
    return node(kind, f"(if {place.guard} then {{}} else {FALLBACKS[kind]})", value)


def value(site: Site, kind: Kind, depth: int = 1) -> Node:
    """A blend of reads, a formula of reads, and a reduction over neighbours."""
    dice = site.dice
    terms: list[Text] = [read(site, kind) for _ in range(dice.randint(1, 2))]
    if dice.chance(0.5):
        terms.append(expressions.expression(_with_reads(site), kind, dice.randint(0, 2)))
    if depth > 0 and dice.chance(0.85) and (loop := loops.around(site)):
        terms.append(reduction(loop, kind, depth - 1))
    return blend(site.scope, kind, terms)


def term(site: Site, kind: Kind, depth: int = 0) -> Text:
    """One that may be added to thousands of others without rounding."""
    if site.dice.chance(0.3):
        return settled(value(site, kind, depth), kind)
    form = site.dice.weighted({"{} * {}": 3, "({} - {})": 1, "{}": 1})
    return node(kind, form, *(read(site, kind) for _ in range(form.count("{}"))))


def reduction(loop: loops.Loop, kind: Kind, depth: int = 0) -> Node:
    form = loop.inside.dice.weighted(REDUCTIONS[kind])
    return node(kind, form % f" for {filtered(loop)}", term(loop.inside, kind, depth))


def condition(site: Site) -> str:
    """It may compare elements, whose order is that of the user's numbering."""
    *outer, last = site.elements()
    peers = [place for place in outer if place.space == last.space]
    if peers and site.dice.chance(0.7):
        sign = site.dice.choice(["<", "<", "<=", ">", ">=", "!="])
        return f"{last.subscripts} {sign} {peers[-1].subscripts}"
    return str(expressions.condition(_with_reads(site)))


def filtered(loop: loops.Loop) -> str:
    has_filter = loop.inside.dice.chance(0.3)
    return f"{loop.bindings} where {condition(loop.inside)}" if has_filter else loop.bindings


def _readable(site: Site) -> list[Place]:
    """Also places that only a read may name, since they may be off their pattern."""
    places = site.reachable()
    far = site.dice.choice(places)
    if far.space in site.sets and site.dice.chance(0.2):
        places += site.mapped(far)
    for pattern in site.patterns:
        rows = [p.subscripts for p in site.elements() if p.space == pattern.rows]
        columns = [p.subscripts for p in site.elements() if p.space == pattern.columns]
        if rows and columns and site.dice.chance(0.4):
            subscripts = f"{site.dice.choice(rows)}, {site.dice.choice(columns)}"
            places.append(Place(subscripts, pattern.name))
    return places


def _with_reads(site: Site) -> Scope:
    """A scope whose scalars are mostly values at this site."""
    reads = [read(site, kind) for kind in (Kind.FLOAT,) * 4 + (Kind.INTEGER,)]
    numbers = [(place.subscripts, Kind.INTEGER) for place in site.elements()[-1:]]
    scalars = (*site.scope.scalars, *numbers, *((str(r), r.kind) for r in reads))
    return replace(site.scope, scalars=scalars)
