"""Scalars that a time loop carries from one step to the next."""

from dataclasses import replace
from functools import partial

from ..tree import Kind, Text, line, lines, node
from .expressions import converted
from .model import FACTOR, FLOATS, Made, Maker, Scope
from .pointwise import driven
from .reductions import bounded, reduction

TICKS = ("{0} += " + FACTOR, "{0} += 0.1", "{0} -= 0.3 * " + FACTOR, "{0} = 1.5 * {0} % 7 + 0.1")


def draw_scalars(scope: Scope) -> tuple[Text, Scope, list[Maker]]:
    """Their declarations, the scope that has them, and the statements that change and use them."""
    declarations: list[Text] = []
    makers: list[Maker] = []
    for stem, advance, likelihood in (("time", _tick, 0.18), ("gain", _measure, 0.06)):
        if scope.dice.chance(likelihood):
            scalar_type = scope.dice.choice(FLOATS)
            if scope.dice.chance(0.5):
                name = scope.draft.add_result(stem, scalar_type)
            else:
                name = scope.draft.fresh(stem)
                declarations.append(line(f"var {name}: {scalar_type} = 0.5"))
            scope = replace(scope.with_scalar(name, Kind.FLOAT), clocks=(*scope.clocks, name))
            makers += [partial(advance, name), partial(_drive, name)]
    return lines(*declarations), scope, makers


def _tick(name: str, scope: Scope) -> Made:
    return line(scope.dice.choice(TICKS).format(name)), scope


def _measure(name: str, scope: Scope) -> Made:
    value = bounded(converted(reduction(scope, scope.variable()), Kind.FLOAT))
    return line(f"{name} = {{}}", value), scope


def _drive(name: str, scope: Scope) -> Made:
    term = node(Kind.FLOAT, scope.dice.choice([name, f"sin({name})", f"f32({name})"]))
    return driven(scope, lambda _: term)
