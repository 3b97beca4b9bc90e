"""Fields over a subset of the grid. They are read as dense ones are, but written at its points."""

from dataclasses import replace

from ..program import Extent, Parameter, Subset
from ..tree import Kind, Text, block, line, lines, node, optional
from . import domains, fields, reductions
from .expressions import blend, condition, exact_reduction, formula
from .model import Field, Made, Maker, Scope, kind_of
from .pointwise import assignment_sign, update

SUBSET = "Wet@"


def declare(scope: Scope) -> Scope:
    """Adds the subset, which reads as a field of bools, and some parameters over it."""
    draft = scope.draft
    draft.spaces.append(Subset(SUBSET))
    draft.declarations.append(line(f"sparse {SUBSET}[{fields.GRID}]"))
    mask = Field(SUBSET, "bool", fields.whole_grid(draft), draft.grid_boundary)
    scope = scope.with_field(mask)
    for intent in [
        "inout",
        *scope.dice.choices(["inout", "in", "out"], k=scope.dice.randint(0, 2)),
    ]:
        scalar_type = draft.draw_type().replace("bool", "u8")
        components = scope.dice.choice([0, 0, 0, 0, 2, 3])
        field = replace(
            mask, name=draft.fresh("wet") + "@", type=scalar_type, components=components
        )
        shape = (Extent(None, components),) * bool(components) + (Extent(SUBSET),)
        draft.add_parameter(Parameter(field.name, scalar_type, shape, intent))
        scope = scope.with_field(field)
        if intent != "in":
            scope = replace(scope, on_subset=(*scope.on_subset, field))
    return scope


def assignment(scope: Scope) -> Made:
    target, inner = scope.dice.choice(scope.on_subset), _at_point(scope)
    # An index may be bare only if it is used again.
    element = domains.element(inner, target)
    value = blend(scope, kind_of(target.type), [element, update(inner, target)])
    guard: Text = optional(" where {}", condition(inner)) if scope.dice.chance(0.2) else ""
    return line(f"{element} {assignment_sign(scope, target)} {{}}{{}}", value, guard), scope


def loop(scope: Scope) -> Made:
    """A forall or a sweep over the subset, which writes a field over it or a dense one."""
    dense = [f for f in scope.fields if f.is_variable and f.box == fields.whole_grid(scope.draft)]
    target, inner = scope.dice.choice([*scope.on_subset, *dense]), _at_point(scope)
    keyword, order = scope.dice.choice([("forall", ""), ("sweep", ""), ("sweep", "reverse ")])
    write = line(f"{domains.element(inner, target)} = {{}}", update(inner, target))
    return block(f"{keyword} {_domain(inner, order)}", write), scope


def local(scope: Scope) -> Made:
    """A stage that is stored over the subset, as the product of a solver is."""
    model, inner = scope.dice.choice(scope.on_subset), _at_point(scope)
    field = replace(model, name=scope.draft.fresh("q"), components=0)
    stage = scope.draft.fresh("s")
    return lines(
        line(f"stage {stage}[{_indices(inner)}] = {{}}", update(inner, model)),
        line(f"var {field.name}: {field.type}[{SUBSET}] = {stage}"),
    ), replace(scope.with_field(field), on_subset=(*scope.on_subset, field))


def whole_field(scope: Scope) -> Made:
    target = scope.dice.choice(scope.on_subset)
    kind = kind_of(target.type)
    peers = [
        field.name
        for field in scope.on_subset
        if (field.components, kind_of(field.type)) == (target.components, kind)
    ]
    terms: list[Text] = [target.name, scope.dice.choice(peers), formula(scope, kind)]
    return line(f"{target.name} = {{}}", blend(scope, kind, terms)), scope


def total(scope: Scope) -> Made:
    field, inner = scope.dice.choice(scope.on_subset), _at_point(scope)
    kind = kind_of(field.type)
    if kind == Kind.FLOAT and scope.dice.chance(0.3):
        return reductions.free_total_over(scope, inner, _domain(inner))
    if scope.dice.chance(0.5):
        return reductions.publish(scope, exact_reduction(scope, node(kind, field.name), ""))
    value = exact_reduction(scope, formula(inner, kind), f" for {_domain(inner)}")
    return reductions.publish(scope, value)


STATEMENTS: dict[Maker, float] = {assignment: 6, loop: 3, local: 1.5, whole_field: 2, total: 2}


def _at_point(scope: Scope) -> Scope:
    return scope.over(fields.whole_grid(scope.draft))


def _indices(inner: Scope) -> str:
    return ", ".join(index.text for index in inner.point)


def _domain(inner: Scope, order: str = "") -> str:
    indices = f"({_indices(inner)})" if len(inner.point) > 1 else _indices(inner)
    return f"{indices} in {order}{SUBSET}"
