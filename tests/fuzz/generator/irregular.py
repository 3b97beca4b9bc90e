"""Statements that are no formula at each point: sweeps, resampling and points."""

import itertools
from dataclasses import replace

from ..program import POINT_COUNT, STEPS, Extent, Parameter
from ..tree import Text, block, line, lines, node
from . import domains
from .expressions import blend, converted, expression, formula
from .model import Index, Interval, Made, Scope, kind_of
from .pointwise import assignment, assignment_sign, update
from .reads import NO_OFFSET, constant_offset, read
from .reductions import total


def outer_sweep(scope: Scope) -> Made:
    """Ordered along some axes, and at once along the rest; along all it is Gauss-Seidel."""
    dice, target = scope.dice, scope.variable()
    stretches = domains.region(scope.draft, target)
    inner = domains.inside(scope, stretches)
    dice.shuffle(stretches)
    count = dice.choice([1, len(stretches)])
    sign = assignment_sign(scope, target)
    body = line(f"{domains.element(inner, target)} {sign} {{}}", update(inner, target))
    if stretches[count:]:
        body = block(f"forall {domains.bindings(stretches[count:])}", body)
    ordered = ", ".join(stretch.binding(dice.chance(0.3)) for stretch in stretches[:count])
    return block(f"sweep {ordered}", body), scope


def gauss_seidel(scope: Scope) -> Made:
    """In order along every axis, from a star or a box of the nearest neighbours."""
    dice, target = scope.dice, scope.variable()
    stretches = dice.choice([domains.whole, domains.region])(scope.draft, target)
    inner = domains.inside(scope, stretches)
    most_steps = dice.choice([1, 1, 2])
    around = [
        read(inner, target, dict(enumerate(map(constant_offset, steps))))
        for steps in itertools.product((-1, 0, 1), repeat=len(stretches))
        if sum(map(abs, steps)) <= most_steps
    ]
    kind = kind_of(target.type)
    value = blend(scope, kind, [*dice.sample(around, min(len(around), 9)), formula(inner, kind)])
    is_reversed = dice.chance(0.25)
    ordered = ", ".join(stretch.binding(is_reversed) for stretch in stretches)
    write = line(f"{domains.element(inner, target)} = {{}}", value)
    return block(f"sweep {ordered}", write), scope


def column_sweep(scope: Scope) -> Made:
    """Each iteration of a forall owns one line of the target, and sweeps along it."""
    dice, target = scope.dice, scope.variable()
    rank = len(target.box)
    if rank == 1 or target.boundary.is_seam:
        return outer_sweep(scope)
    stretches = domains.region(scope.draft, target)
    inner = domains.inside(scope, stretches)
    along = dice.randrange(rank)
    offsets = dict.fromkeys(range(rank), NO_OFFSET)
    offsets[along] = constant_offset(dice.choice([-2, -1, -1, 1]))
    others = tuple(field for field in scope.fields if field is not target)
    kind = kind_of(target.type)
    source = formula(replace(inner, fields=others) if others else scope, kind)
    value = blend(scope, kind, [read(inner, target, offsets), source])
    write = line(f"{domains.element(inner, target)} = {{}}", value)
    sweep = block(f"sweep {stretches.pop(along).binding(dice.chance(0.4))}", write)
    return block(f"forall {domains.bindings(stretches)}", sweep), scope


def resampling(scope: Scope) -> Made:
    """Restricts to a coarse grid, and prolongs back."""
    draft, target = scope.draft, scope.variable()
    kind, name = kind_of(target.type), draft.fresh("coarse")
    point, extents, ranges, parents = [], [], [], []
    for a, axis in enumerate(draft.axes):
        stride, stagger = scope.dice.choice([1, 2, 2, 3]), target.box[a].high
        point.append(Index(f"{stride} * {axis.index}", Interval(0, stagger)))
        extents.append(f"({axis.extent + stagger + (stride - 1)}) // {stride}")
        ranges.append(f"{axis.index} in 0..{extents[-1]}")
        parents.append(f"{axis.index} // {stride}")
    stretches = domains.whole(draft, target)
    fine = domains.inside(scope, stretches)
    value = blend(scope, kind, [f"{name}[{', '.join(parents)}]", read(fine, target)])
    sample = formula(replace(scope, point=tuple(point)), kind)
    return lines(
        line(f"var {name}: {target.type}[{', '.join(extents)}]"),
        line(f"{name}[{', '.join(ranges)}] = {{}}", sample),
        block(
            f"forall {domains.bindings(stretches)}",
            line(f"{domains.element(fine, target)} = {{}}", value),
        ),
    ), scope


def sources(scope: Scope) -> Made:
    """Adds at listed points. They are distinct, since the order of an accumulation is free."""
    target = scope.variable()
    if target.type == "bool" or not _covers_grid(target.box):
        return assignment(scope)
    kind = kind_of(target.type)
    amount: Text = expression(scope, kind, 1)
    if scope.step:
        name = scope.draft.fresh("wavelet") + "@"
        scope.draft.add_parameter(Parameter(name, target.type, (Extent(STEPS),)))
        amount = node(kind, f"{name}[{scope.step}]")
    write = line(f"{domains.element(_at_listed_point(scope), target)} += {{}}", amount)
    return block(f"forall p in 0..{POINT_COUNT}", write), scope


def receivers(scope: Scope) -> Made:
    """Records the values at listed points, in each step if it can."""
    field = scope.shaped_field()
    if not _covers_grid(field.box):
        return total(scope)
    shape = (Extent(STEPS), Extent(POINT_COUNT)) if scope.step else (Extent(POINT_COUNT),)
    scalar_type = scope.draft.draw_type()
    traces = scope.draft.add_result("traces", scalar_type, shape)
    sample = node(kind_of(field.type), domains.element(_at_listed_point(scope), field))
    row = f"{scope.step}, " if scope.step else ""
    return line(f"{traces}[{row}p] = {{}}", converted(sample, kind_of(scalar_type))), scope


def _covers_grid(box: dict[int, Interval]) -> bool:
    return all(interval.high >= 0 for interval in box.values())


def _at_listed_point(scope: Scope) -> Scope:
    draft = scope.draft
    rank, name = len(draft.axes), draft.fresh("places") + "@"
    shape = (Extent(POINT_COUNT), Extent(None, rank))
    draft.add_parameter(Parameter(name, "i32", shape, holds_points=True))
    return replace(scope, point=tuple(Index(f"{name}[p, {a}]", Interval()) for a in range(rank)))
