"""Statements that are a formula at each point of a box, which is what tiles can hold."""

from collections.abc import Callable
from dataclasses import replace

from ..tree import Kind, Node, Text, block, line, lines, node, optional
from . import domains, fields
from .boundaries import draw_boundary, uniform_boundary
from .expressions import blend, condition, converted, expression, formula
from .model import FLOATS, Field, Interval, Made, Scope, kind_of
from .reads import read


def assignment(scope: Scope) -> Made:
    target = scope.variable()
    stretches = domains.any_part(scope.draft, target)
    inner = domains.inside(scope, stretches)
    component = ""
    if target.components and scope.dice.chance(0.6):
        inner = replace(inner, component_count=target.components)
        component = f"q in 0..{target.components}, "
    elif target.components:
        component = f"{scope.dice.randrange(target.components)}, "
    value = update(inner, target)
    # A guard could hold at just the sizes that lack a fixed index, which is a compile error.
    is_guarded = scope.dice.chance(0.2) and all(stretch.range for stretch in stretches)
    guard: Text = optional(" where {}", condition(inner)) if is_guarded else ""
    subscripts = domains.target_subscripts(stretches, value)
    sign = assignment_sign(scope, target)
    return line(f"{target.name}[{component}{{}}] {sign} {{}}{{}}", subscripts, value, guard), scope


def driven(scope: Scope, term: Callable[[Scope], Node]) -> Made:
    """An update that is sure to have this term, which is made for the point."""
    target = scope.variable()
    stretches = domains.whole(scope.draft, target)
    inner, kind = domains.inside(scope, stretches), kind_of(target.type)
    value = blend(scope, kind, [update(inner, target), converted(term(inner), kind)])
    component = f"{scope.dice.randrange(target.components)}, " if target.components else ""
    subscripts = domains.target_subscripts(stretches, value)
    return line(f"{target.name}[{component}{{}}] = {{}}", subscripts, value), scope


def moving_wall(scope: Scope) -> Made:
    binding, scope = new_rule(scope)
    view = scope.fields[-1]
    return lines(binding, driven(scope, lambda inner: read(inner, view))[0]), scope


def update(scope: Scope, target: Field) -> Text:
    """A new value that mostly depends on old ones nearby, so that errors live on and spread."""
    kind = kind_of(target.type)
    terms: list[Text] = [read(scope, target) for _ in range(scope.dice.choice([0, 1, 1, 2]))]
    return blend(scope, kind, [*terms, formula(scope, kind)])


def assignment_sign(scope: Scope, target: Field) -> str:
    if target.type == "bool":
        return "="
    return scope.dice.weighted({"=": 12, "+=": 3, "-=": 2, "*=": 0.5, "min=": 0.5, "max=": 0.5})


def stage(scope: Scope) -> Made:
    """One that may be read some way beyond the grid."""
    draft = scope.draft
    box = fields.whole_grid(draft)
    for a, axis in enumerate(draft.axes):
        if scope.dice.chance(0.7):
            box[a] = Interval(*axis.reach)
    text, defined = _define_stage(scope, draft.draw_type(), box)
    return text, scope.with_field(defined)


def shaped_let(scope: Scope) -> Made:
    """A stage that is cut to a shape, and continued by a rule."""
    draft = scope.draft
    model = scope.variable()
    text, defined = _define_stage(scope, model.type, model.box)
    name = draft.fresh("held")
    held = fields.ruled_field(draft, name, model.type, model.box, writable=False)
    binding = line(f"let {name}: {{}} = {defined.name}", held.type_text)
    return lines(text, binding), scope.with_field(held)


def new_rule(scope: Scope) -> Made:
    """Another name for a field, with another rule. Its wall may change from step to step."""
    model = scope.shaped_field()
    if model.components:
        return assignment(scope)
    boundary = draw_boundary(scope.draft, model.type, _moving_walls(scope, model.type))
    name = scope.draft.fresh("view")
    view = replace(model, name=name, boundary=boundary, is_variable=False)
    return line(f"let {name} = {model.name} boundary {{}}", boundary.text), scope.with_field(view)


def rotation(scope: Scope) -> Made:
    """Fields hand their values down, as in `previous = u`; the last takes a new or the first."""
    newest = scope.variable()
    peers = [
        field
        for field in scope.fields
        if field.is_variable and field.has_shape_of(newest) and field.type == newest.type
    ]
    older = [field.name for field in peers if field is not newest]
    if newest.components and not older:
        return assignment(scope)
    names = [*older[:2], newest.name]
    incoming = scope.draft.fresh("next")
    if newest.components or (older and scope.dice.chance(0.2)):
        first = line(f"let {incoming} = {names[0]}")
    else:
        value = update(scope.over(newest.box), newest)
        first = line(f"stage {incoming}[{_indices(scope)}] = {{}}", value)
    copies = [line(f"{a} = {b}") for a, b in zip(names, [*names[1:], incoming], strict=True)]
    return lines(first, *copies), scope


def whole_field(scope: Scope) -> Made:
    """Operators and a stencil that apply to whole fields."""
    target = scope.variable()
    if target.components:
        return assignment(scope)
    kind = kind_of(target.type)
    name = scope.draft.fresh("apply")
    argument = replace(target, name="f")
    body = update(replace(scope, fields=(argument,)).over(target.box), argument)
    peers = [f.name for f in scope.fields if f.has_shape_of(target) and kind_of(f.type) == kind]
    value = blend(scope, kind, [scope.dice.choice(peers), node(kind, f"{name}({target.name})")])
    return lines(
        line(f"stencil {name}(f)[{_indices(scope)}] = {{}}", body),
        line(f"{target.name} {assignment_sign(scope, target)} {{}}", value),
    ), scope


def forall(scope: Scope) -> Made:
    """Several fields at once. All reads come first, since none may follow a write."""
    first = scope.variable()
    targets = [field for field in scope.fields if field.is_variable and field.box == first.box]
    stretches = scope.dice.choice([domains.whole, domains.region])(scope.draft, first)
    inner = domains.inside(scope, stretches)
    reads, writes = [], []
    for target in targets[:3]:
        name = scope.draft.fresh("value")
        reads.append(line(f"let {name} = {{}}", update(inner, target)))
        inner = inner.with_scalar(name, kind_of(target.type))
        write = line(f"{domains.element(inner, target)} = {name}")
        if scope.dice.chance(0.2):
            flag = scope.draft.fresh("flag")
            reads.append(line(f"let {flag} = {{}}", condition(inner)))
            write = block(f"if {flag}", write)
        writes.append(write)
    return block(f"forall {domains.bindings(stretches)}", lines(*reads, *writes)), scope


def scalar_let(scope: Scope) -> Made:
    name = scope.draft.fresh("x")
    kind = scope.dice.choice([Kind.FLOAT, Kind.FLOAT, Kind.INTEGER, Kind.BOOL])
    return line(f"let {name} = {{}}", expression(scope, kind, 1)), scope.with_scalar(name, kind)


def _moving_walls(scope: Scope, scalar_type: str) -> tuple[str, ...]:
    if scalar_type not in FLOATS:
        return tuple(f"{t} % 5" for t in scope.counters if scalar_type != "bool") * 3
    times = [*scope.counters, *scope.clocks]
    return tuple(form.format(t) for t in times for form in ("{} * 0.25", "sin({})", "{} % 2"))


def _indices(scope: Scope) -> str:
    return ", ".join(axis.index for axis in scope.draft.axes)


def _define_stage(scope: Scope, scalar_type: str, box: dict[int, Interval]) -> tuple[Text, Field]:
    name = scope.draft.fresh("s")
    value = formula(scope.over(box), kind_of(scalar_type))
    defined = Field(name, scalar_type, box, uniform_boundary(scope.draft, "none"))
    return line(f"stage {name}[{_indices(scope)}] = {{}}", value), defined
