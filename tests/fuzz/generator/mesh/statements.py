"""Statements on a mesh."""

from dataclasses import replace

from ...program import Extent
from ...tree import Kind, Node, Text, block, line, lines, node
from .. import reductions
from ..expressions import blend
from ..free_sums import feedback, free_sum
from ..model import FLOATS, kind_of
from . import loops, values
from .model import Field, Made, Maker, Place, Site
from .values import settled


def gather(site: Site) -> Made:
    """Each element or point of a field takes a value from its neighbours."""
    target = site.dice.choice(site.variables())
    loop = _with_levels(loops.over(site, target.space), target)
    place, kind = loop.inside.places[-1], kind_of(target.type)
    if target.space not in site.sets or site.dice.chance(0.3):
        return block(f"forall {values.filtered(loop)}", _store(loop.inside, target, place)), site
    guard = f" where {values.condition(loop.inside)}" if site.dice.chance(0.15) else ""
    value = settled(_update(loop.inside, target, place), kind)
    return line(f"{target.name}[{loop.bindings}] = {{}}{guard}", value), site


def stage(site: Site) -> Made:
    """It has no shape, so it is worked out wherever maps and patterns lead to it."""
    space, scalar_type = site.dice.choice(site.sets), site.draft.main_type
    loop, kind = loops.over(site, space), kind_of(scalar_type)
    field = Field(site.draft.fresh("s"), scalar_type, space, has_shape=False)
    # A stage that read another over its neighbours would multiply the work.
    inside = replace(loop.inside, fields=tuple(f for f in site.fields if f.has_shape))
    value = settled(values.value(inside, kind, site.dice.choice([0, 0, 1])), kind)
    return line(f"stage {field.name}[{loop.indices[0]}] = {{}}", value), site.with_field(field)


def whole_field(site: Site) -> Made:
    """An update of vectors, as in a solver."""
    target = site.dice.choice(site.variables())
    kind, scalar = kind_of(target.type), site.scope.scalars[-1]
    factor = scalar[0] if scalar[1] == kind else "3"
    terms: list[Text] = [target.name, f"{factor} * {_peer(site, target).name}"]
    return line(f"{target.name} = {{}}", settled(blend(site.scope, kind, terms), kind)), site


def scatter(site: Site) -> Made:
    """Accumulates wherever a loop leads, into a variable or into a new field that then joins it."""
    loop = loops.anywhere(site)
    places = loop.inside.reachable()
    targets = [f for f in site.variables() if any(place.space == f.space for place in places)]
    if not targets:
        return gather(site)
    target = site.dice.choice(targets)
    kind = kind_of(target.type)
    sink = replace(target, name=site.draft.fresh("flow")) if site.dice.chance(0.5) else target
    start = "" if sink is target else f"var {sink.name}: {sink.type_text()}\n"
    body = _accumulations(loop.inside, target, sink)
    merged = sink.name if sink is target else f"{target.name} + {sink.name}"
    # As one piece of text, the sums cannot be left unsettled by the shrinker.
    ending = f"{target.name} = {settled(merged, kind)}"
    return line(f"{start}forall {values.filtered(loop)} {{\n{{}}}}\n{ending}", body), site


def permute(site: Site) -> Made:
    """A plain `=` through a map, whose writes are distinct for a reason that only bind can see."""
    choices = [
        (table, field)
        for table in site.maps
        for field in site.variables()
        if table.is_permutation and field.space == table.target
    ]
    if not choices:
        return scatter(site)
    table, target = site.dice.choice(choices)
    loop = _with_levels(loops.over(site, table.source), target)
    only_this = replace(loop.inside, maps=(table,))
    place = site.dice.choice(list(only_this.mapped(loop.inside.places[-1])))
    return block(f"forall {loop.bindings}", _store(loop.inside, target, place)), site


def substitution(site: Site) -> Made:
    """A sweep over the target's own space: a triangular solve, Gauss-Seidel or a factorisation."""
    target = site.dice.choice(site.variables())
    loop = _with_levels(loops.over(site, target.space, _order(site)), target)
    # With few other fields, most reads are of the target.
    others = tuple(f for f in site.fields if f.space != target.space or site.dice.chance(0.3))
    inside = replace(loop.inside, fields=(*others, target))
    return block(f"sweep {values.filtered(loop)}", _store(inside, target, inside.places[-1])), site


def wandering_sweep(site: Site) -> Made:
    """A sweep whose iterations write wherever they lead, and so may meet."""
    loop = loops.anywhere(site, _order(site))
    choices = [
        (f, p) for p in loop.inside.reachable() for f in site.variables() if f.space == p.space
    ]
    if not choices:
        return substitution(site)
    writes = [
        _store(loop.inside, *site.dice.choice(choices)) for _ in range(site.dice.randint(1, 2))
    ]
    return block(f"sweep {values.filtered(loop)}", lines(*writes)), site


def total(site: Site) -> Made:
    """A reduction to a scalar, which is a result and feeds later statements."""
    field = site.dice.choice(site.variables())
    kind = kind_of(field.type)
    if site.dice.chance(0.5):
        value = node(kind, f"(sum({field.name} * {_peer(site, field).name}) + 1)")
    else:
        value = values.reduction(loops.anywhere(site), kind)
    text, scope = reductions.publish(site.scope, value)
    return text, replace(site, scope=scope)


def free_sums(site: Site) -> Made:
    """Sums that do round: one for each element of a set, or else one in all."""
    space = site.dice.choice(site.sets)
    outer = loops.over(site, space)
    if site.dice.chance(0.6) and (inner := loops.around(outer.inside)):
        item, indices = values.value(inner.inside, Kind.FLOAT, 0), outer.indices + inner.indices
        kept = outer.bindings, Extent(space)
        return free_sum(site.draft, item, list(indices), values.filtered(inner), kept)[0], site
    loop, name = loops.anywhere(site), site.draft.fresh("x")
    item = values.value(loop.inside, Kind.FLOAT, 0)
    text, result = free_sum(site.draft, item, list(loop.indices), values.filtered(loop), None)
    scope = site.scope.with_scalar(name, Kind.FLOAT)
    return lines(text, line(f"let {name} = {feedback(result)}")), replace(site, scope=scope)


UPDATES: dict[Maker, float] = {
    gather: 6,
    scatter: 5,
    substitution: 3,
    wandering_sweep: 1,
    permute: 0.7,
    whole_field: 2,
}
DEFINITIONS: dict[Maker, float] = {stage: 2, total: 2, free_sums: 1}


def _order(site: Site) -> str:
    return "reverse " if site.dice.chance(0.35) else ""


def _peer(site: Site, field: Field) -> Field:
    def likeness(f: Field) -> tuple[object, ...]:
        return f.shape(), f.type in FLOATS, f.has_shape

    return site.dice.choice([f for f in site.fields if likeness(f) == likeness(field)])


def _with_levels(loop: loops.Loop, field: Field) -> loops.Loop:
    if not field.levels:
        return loop
    k = loop.inside.draft.fresh("k")
    inside = replace(loop.inside, level=(k, field.levels))
    return loops.Loop(f"{loop.bindings}, {k} in 0..{field.levels}", (*loop.indices, k), inside)


def _update(site: Site, target: Field, place: Place) -> Node:
    kind, depth = kind_of(target.type), site.dice.weighted({1: 7, 2: 1})
    old = values.read_at(site, target, place)
    return node(kind, "({} + {})", old, values.value(site, kind, depth))


def _written(site: Site, field: Field, place: Place) -> str:
    """Where a level is bound, each iteration must write its own."""
    if site.level and field.levels:
        return f"{field.name}[{place.subscripts}, {site.level[0]}]"
    return site.element(field, place)


def _guarded(place: Place, statement: Text) -> Text:
    return line(f"if {place.guard} {{\n{{}}}}", statement) if place.guard else statement


def _store(site: Site, target: Field, place: Place) -> Text:
    value = settled(_update(site, target, place), kind_of(target.type))
    return _guarded(place, line(f"{_written(site, target, place)} = {{}}", value))


def _accumulations(site: Site, target: Field, sink: Field) -> Text:
    """One amount goes to several places. It is read first, since no read may follow a write."""
    dice, name = site.dice, site.draft.fresh("amount")
    places = [place for place in site.reachable() if place.space == target.space]
    amount = values.term(site, kind_of(target.type), dice.choice([0, 0, 1]))
    if dice.chance(0.5):
        # Only a scatter with enough arithmetic is computed in vectors.
        kind = kind_of(target.type)
        parts = [settled(values.value(site, kind, 0), kind) for _ in range(2)]
        amount = node(Kind.PART, "({} - {})", *parts)
    sources = [place for place in places if not place.guard]
    is_slice = bool(target.levels and sources) and dice.chance(0.7)
    if is_slice:
        row = f"{_peer(site, target).name}[{dice.choice(sources).subscripts}, :]"
        amount = node(Kind.PART, f"{{}} + {row}", amount)
    signs = dice.weighted({("+=", "-="): 6, ("+=",): 3, ("min=",): 1, ("max=",): 1})
    if target.type not in FLOATS and signs[0] != "+=":
        # If a store dropped high bits, the least or greatest would depend on the order.
        amount = node(Kind.PART, f"{target.type}({{}})", amount)
    writes = []
    for place in dice.sample(places, min(len(places), dice.randint(1, 3))):
        element = f"{sink.name}[{place.subscripts}, :]" if is_slice else site.element(sink, place)
        writes.append(_guarded(place, line(f"{element} {dice.choice(signs)} {name}")))
    body = lines(*writes)
    if dice.chance(0.2):
        flag = site.draft.fresh("flag")
        body = lines(line(f"let {flag} = {values.condition(site)}"), block(f"if {flag}", body))
    return lines(line(f"let {name} = {{}}", amount), body)
