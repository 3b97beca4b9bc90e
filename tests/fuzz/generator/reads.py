"""Reads of fields near the current point. Where no rule gives a value, a guard keeps them in."""

from ..tree import Kind, Node, Text, joined, line, node, optional
from .model import Draft, Field, Offset, Scope, kind_of

NO_OFFSET = Offset("", 0, 0)
FALLBACKS = {Kind.FLOAT: "0.25", Kind.INTEGER: "2", Kind.BOOL: "false"}


def read(scope: Scope, field: Field, forced: dict[int, Offset] | None = None) -> Node:
    """`forced` has the offsets along some axes; the others are drawn."""
    is_centred = scope.dice.chance(0.2)
    subscripts: list[Text] = [_component(scope, field)] if field.components else []
    guards: list[str] = []
    for a in field.box:
        offset = (forced or {}).get(a) or (
            NO_OFFSET if is_centred else _draw_offset(scope, field, a)
        )
        shift: Text = optional(offset.text) if offset.text else ""
        subscripts.append(node(Kind.PART, scope.point[a].text + "{}", shift))
        guards += _guards(scope, field, a, offset)
    kind = kind_of(field.type)
    value = node(kind, field.name + "[{}]", joined(", ", subscripts))
    if not guards:
        return value
    return node(kind, f"(if {' and '.join(guards)} then {{}} else {FALLBACKS[kind]})", value)


def constant_offset(distance: int) -> Offset:
    return Offset(f"{distance:+}", distance, distance) if distance else NO_OFFSET


def table(draft: Draft, values: list[int] | list[float]) -> str:
    name = draft.fresh("table") + "@"
    draft.declarations.append(line(f"const {name} = {values}"))
    return name


def _component(scope: Scope, field: Field) -> str:
    dice, count = scope.dice, field.components
    if not scope.component_count or dice.chance(0.2):
        return str(dice.randrange(count))
    if scope.component_count == count and dice.chance(0.6):
        return "q"
    return table(scope.draft, [dice.randrange(count) for _ in range(scope.component_count)]) + "[q]"


def _draw_offset(scope: Scope, field: Field, a: int) -> Offset:
    dice = scope.dice
    least, greatest = scope.draft.axes[a].reach
    if dice.chance(0.25):
        return NO_OFFSET
    if scope.component_count and dice.chance(0.3):
        values = [dice.randint(least, greatest) for _ in range(scope.component_count)]
        offset = Offset(f" + {table(scope.draft, values)}[q]", min(values), max(values))
    else:
        offset = constant_offset(dice.choice([least, greatest, dice.randint(least, greatest)]))
    may_guard = dice.chance(0.4) and a in scope.draft.placed_axes() and _spans_grid(scope, field)
    return offset if may_guard or not _guards(scope, field, a, offset) else NO_OFFSET


def _spans_grid(scope: Scope, field: Field) -> bool:
    return len(field.box) == len(scope.point) or scope.draft.strays()


def _guards(scope: Scope, field: Field, a: int, offset: Offset) -> list[str]:
    index, valid = scope.point[a], field.box[a]
    has_low_rule, has_high_rule = field.boundary.ruled[a]
    guards = []
    if not has_low_rule and index.within.low + offset.least < valid.low:
        guards.append(f"{index.text}{offset.text} >= {valid.low}")
    if not has_high_rule and index.within.high + offset.greatest > valid.high:
        guards.append(f"{index.text}{offset.text} < {scope.draft.axes[a].extent + valid.high}")
    return guards
