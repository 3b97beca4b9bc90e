"""Sequences of statements, and the statements that hold such sequences."""

from dataclasses import replace
from functools import partial

from ..program import STEPS
from ..tree import Kind, Text, block, joined, line, lines, node
from . import carried, fields, irregular, pointwise, reductions, subsets
from .expressions import condition
from .model import FACTOR, Made, Maker, Scope, in_turn

MAX_NESTING = 2
DEFINITIONS: dict[Maker, float] = {
    pointwise.stage: 4,
    pointwise.shaped_let: 2,
    pointwise.new_rule: 0.5,
    pointwise.scalar_let: 1,
}
UPDATES: dict[Maker, float] = {
    pointwise.assignment: 7,
    pointwise.rotation: 2,
    pointwise.whole_field: 1,
    pointwise.forall: 1,
}
SWEEPS: dict[Maker, float] = {
    irregular.outer_sweep: 2,
    irregular.column_sweep: 2,
    irregular.resampling: 1.5,
}
# These add parameters, which only the exported kernel can.
WITH_PARAMETERS: dict[Maker, float] = {
    reductions.total: 2,
    reductions.profile: 1,
    reductions.free_total: 2,
    reductions.free_profile: 1,
    irregular.sources: 2,
    irregular.receivers: 2,
}
# What a step may have besides its sequence, and how likely each is.
EXTRAS: dict[Maker, float] = {
    pointwise.moving_wall: 0.06,
    irregular.gauss_seidel: 0.05,
    reductions.free_total: 0.03,
}


def sequence(scope: Scope, count: int) -> Made:
    """That many statements, of which the last changes a variable."""
    statements = []
    for remaining in reversed(range(count)):
        if scope.draft.strays():
            text, scope = disruption(scope)
            statements.append(text)
        makers = DEFINITIONS if remaining and scope.dice.chance(0.5) else UPDATES
        if scope.on_subset and scope.dice.chance(0.7):
            makers = subsets.STATEMENTS
        text, scope = scope.dice.weighted(makers)(scope)
        statements.append(text)
    return lines(*statements), scope


def disruption(scope: Scope) -> Made:
    """A statement that a tile cannot hold."""
    makers = dict(SWEEPS)
    if not scope.is_callee:
        makers |= WITH_PARAMETERS | {call: 2}
    if len(scope.counters) < MAX_NESTING:
        makers |= {branch: 2, short_repeat: 2, open_repeat: 1}
    return scope.dice.weighted(makers)(scope)


def time_loop(scope: Scope) -> Made:
    counter = scope.draft.fresh("t")
    inner = replace(scope, counters=(*scope.counters, counter), step=counter)
    declarations, inner, advances = carried.draw_scalars(inner)
    length = scope.dice.weighted({1: 3, 2: 4, 3: 3, 4: 1, 6: 0.3})
    makers: list[Maker] = [partial(sequence, count=length), *advances]
    makers += [make for make, likelihood in EXTRAS.items() if scope.dice.chance(likelihood)]
    scope.dice.shuffle(makers)
    body, inner = in_turn(inner, makers)
    way_out = block(node(Kind.PART, "if {}", condition(inner)), "break\n")
    body = lines(body, way_out if scope.draft.strays() else "")
    return lines(declarations, block(f"repeat {STEPS} as {counter}", body)), scope


def short_repeat(scope: Scope) -> Made:
    counter = scope.draft.fresh("t")
    count = scope.dice.choice(["0", "1", "2", "2", "3", "3", f"{STEPS} % 4 - 1"])
    body = _short_body(replace(scope, counters=(*scope.counters, counter)))
    return block(f"repeat {count} as {counter}", body), scope


def open_repeat(scope: Scope) -> Made:
    counter = scope.draft.fresh("round")
    inner = replace(scope, counters=(*scope.counters, counter))
    # As plain text, the way out is safe from the shrinker.
    way_out = f"{counter} += 1\nif {counter} > {scope.dice.randint(0, 3)} {{ break }}\n"
    body = node(Kind.PART, way_out + "{}", _short_body(inner))
    return lines(line(f"var {counter} = 0"), block("repeat", body)), scope


def branch(scope: Scope) -> Made:
    test, taken = condition(scope), _short_body(scope)
    if scope.dice.chance(0.5):
        return line("if {} {\n{}}", test, taken), scope
    return line("if {} {\n{}} else {\n{}}", test, taken, _short_body(scope)), scope


def call(scope: Scope) -> Made:
    """Calls a new kernel, whose input may be the very field that it changes."""
    draft, changed = scope.draft, scope.variable()
    given = scope.dice.choice([f for f in scope.fields if f.is_variable or f.is_dense_parameter()])
    own = (replace(changed, name="a"), replace(given, name="b", is_variable=False))
    callee = Scope(draft, own, ((FACTOR, Kind.FLOAT), (STEPS, Kind.INTEGER)), is_callee=True)
    body = short_repeat(callee)[0] if scope.dice.chance(0.5) else _short_body(callee)
    name = draft.fresh("_callee") + "@"
    signature = joined(
        ", ", [fields.declaration(own[0], "inout"), fields.declaration(own[1], "in")]
    )
    head = node(Kind.PART, f"kernel {name}({{}}, {FACTOR}: f32, {STEPS}: i64)", signature)
    draft.declarations.append(block(head, body))
    return line(f"{name}({changed.name}, {given.name}, {FACTOR}, {STEPS})"), scope


def _short_body(scope: Scope) -> Text:
    return sequence(scope, scope.dice.randint(1, 2))[0]
