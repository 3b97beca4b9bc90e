"""Reductions over a grid."""

from ..program import Extent
from ..tree import Kind, Node, Text, line, lines, node
from . import domains
from .expressions import condition, exact_reduction, formula
from .free_sums import feedback, free_sum
from .model import WIDEST, Field, Made, Scope, kind_of


def reduction(scope: Scope, field: Field) -> Node:
    """Of the field itself, or of a formula over a part of it."""
    kind = kind_of(field.type)
    if scope.dice.chance(0.4):
        return exact_reduction(scope, node(kind, field.name), "")
    inner, domain = _filtered_region(scope, field)
    return exact_reduction(scope, formula(inner, kind), f" for {domain}")


def bounded(value: Node) -> Node:
    """Keeps a float near 1 without hiding a change in it."""
    return node(value.kind, "({} % 1.37)", value) if value.kind == Kind.FLOAT else value


def publish(scope: Scope, value: Node) -> Made:
    """Makes the scalar a result, which may feed later statements."""
    result, name = scope.draft.add_result("total", WIDEST[value.kind]), scope.draft.fresh("x")
    binding = line(f"let {name} = {{}}", bounded(node(value.kind, result)))
    return lines(line(f"{result} = {{}}", value), binding), scope.with_scalar(name, value.kind)


def total(scope: Scope) -> Made:
    return publish(scope, reduction(scope, scope.shaped_field()))


def profile(scope: Scope) -> Made:
    """A reduction along all axes but one."""
    field = scope.shaped_field()
    if len(field.box) == 1:
        return total(scope)
    kind = kind_of(field.type)
    inner, domain, (kept, extent) = _all_but_one_axis(scope, field)
    value = exact_reduction(scope, formula(inner, kind), f" for {domain}")
    result = scope.draft.add_result("profile", WIDEST[kind], (extent,))
    return line(f"{result}[{kept}] = {{}}", value), scope


def free_total(scope: Scope) -> Made:
    inner, domain = _filtered_region(scope, scope.shaped_field())
    return free_total_over(scope, inner, domain)


def free_total_over(scope: Scope, inner: Scope, domain: str) -> Made:
    text, result = _free_sum(inner, domain, None)
    name = scope.draft.fresh("x")
    binding = line(f"let {name} = {feedback(result)}")
    return lines(text, binding), scope.with_scalar(name, Kind.FLOAT)


def free_profile(scope: Scope) -> Made:
    field = scope.shaped_field()
    if len(field.box) == 1:
        return free_total(scope)
    return _free_sum(*_all_but_one_axis(scope, field))[0], scope


def _free_sum(inner: Scope, domain: str, kept: tuple[str, Extent] | None) -> tuple[Text, str]:
    indices = [index.text for index in inner.point]
    return free_sum(inner.draft, formula(inner, Kind.FLOAT), indices, domain, kept)


def _filtered_region(scope: Scope, field: Field) -> tuple[Scope, str]:
    stretches = domains.region(scope.draft, field)
    inner = domains.inside(scope, stretches)
    guard = f" where {condition(inner)}" if scope.dice.chance(0.2) else ""
    return inner, domains.bindings(stretches) + guard


def _all_but_one_axis(scope: Scope, field: Field) -> tuple[Scope, str, tuple[str, Extent]]:
    """The scope inside, the domain of those axes, and the binding and the extent of the other."""
    stretches = domains.whole(scope.draft, field)
    inner = domains.inside(scope, stretches)
    a = scope.dice.randrange(len(stretches))
    kept = stretches.pop(a).binding(), scope.draft.axes[a].extent + field.box[a].high
    return inner, domains.bindings(stretches), kept
