"""A program on a grid: the grid, its fields, and the outline of its kernel."""

from dataclasses import replace

from ..dice import Dice
from ..program import Extent, Program
from ..tree import Text, line, lines
from . import control, fields, subsets
from .kernel import add_scalars, assemble
from .model import TYPES, Axis, Draft, Field, Made, Maker, Scope, in_turn

AXIS_NAMES = (("l", "nw@"), ("k", "nz@"), ("j", "ny@"), ("i", "nx@"))
REACHES = {
    (-1, 1): 10,
    (-2, 2): 3,
    (-4, 4): 1,
    (0, 0): 1,
    (0, 1): 2,
    (-1, 0): 2,
    (0, 3): 1,
    (-3, 0): 1,
    (-1, 2): 1,
    (-5, 1): 0.5,
    (-2, 9): 0.2,
    (-17, 17): 0.1,
    (-33, 1): 0.05,
}
WALLED_REACHES = {reach: weight for reach, weight in REACHES.items() if max(map(abs, reach)) <= 2}
# A stage and its reader each reach two points, and staggering adds four.
WALLED_EXTENT = 8


def dense_program(dice: Dice, number: int) -> Program:
    draft = _draw_walled_draft(dice) if dice.chance(0.12) else _draw_draft(dice)
    return assemble(draft, number, _draw_body(_draw_scope(draft)))


def subset_program(dice: Dice, number: int) -> Program:
    draft = _draw_draft(dice)
    return assemble(draft, number, _draw_body(subsets.declare(_draw_scope(draft))))


def _draw_scope(draft: Draft) -> Scope:
    fields.declare_grid(draft)
    scalars = add_scalars(draft)
    return Scope(draft, _draw_parameters(draft), scalars)


def _draw_walled_draft(dice: Dice) -> Draft:
    axes = tuple(
        Axis(index, Extent(size), dice.chance(0.15), dice.weighted(WALLED_REACHES))
        for index, size in AXIS_NAMES[-dice.weighted({1: 1, 2: 5, 3: 2}) :]
    )
    main_type = dice.choice(["f32", "f32", "f64", "i32"])
    return Draft(dice, axes, WALLED_EXTENT, main_type, dice.choice([0, 0, 0.1]), has_walls=True)


def _draw_draft(dice: Dice) -> Draft:
    rank = dice.weighted({1: 3, 2: 10, 3: 6, 4: 0.6})
    periodic_share = dice.weighted({0.0: 6, 0.5: 2, 1.0: 1.5})
    axes = [
        Axis(index, Extent(size), dice.chance(periodic_share), dice.weighted(REACHES))
        for index, size in AXIS_NAMES[-rank:]
    ]
    if dice.chance(0.1):
        a = dice.randrange(rank)
        known = dice.choice([5, 16, 16, 19, 33, 64] if a == rank - 1 else [3, 4, 7])
        axes[a] = replace(axes[a], extent=Extent(None, known))
    return Draft(
        dice,
        tuple(axes),
        least_extent=dice.weighted({0: 3, 1: 5, 3: 1}),
        main_type=dice.choice(["f32"] * 6 + ["f64"] * 3 + list(TYPES)),
        disorder=dice.weighted({0.0: 8, 0.1: 1, 0.3: 1.5}),
    )


def _draw_parameters(draft: Draft) -> tuple[Field, ...]:
    dice = draft.dice
    is_staggered = dice.chance(0.25)
    components = dice.choice([2, 3, 5]) if dice.chance(0.2) else 0
    intents = ["inout", *dice.choices(["inout", "in", "out"], [5, 4, 1], k=dice.randint(0, 3))]
    drawn = []
    for name, intent in zip(("u@", "v@", "w@", "z@"), intents, strict=False):
        scalar_type, writable = draft.draw_type(), intent != "in"
        if scalar_type == "bool" or dice.chance(0.7 if is_staggered or draft.has_walls else 0.25):
            box = fields.staggered_box(draft) if is_staggered else fields.whole_grid(draft)
            field = fields.ruled_field(draft, name, scalar_type, box, writable)
        else:
            leading = components if dice.chance(0.7) else 0
            field = fields.grid_field(draft, name, scalar_type, leading, writable)
        fields.add_parameter(draft, field, intent)
        drawn.append(field)
    if len(draft.axes) > 1 and dice.chance(0.25):
        drawn.insert(0, fields.coefficient(draft, "c@"))
        fields.add_parameter(draft, drawn[0], "in")
    return tuple(drawn)


def _draw_body(scope: Scope) -> Text:
    dice = scope.dice
    outline: list[Maker] = [_local_variable] if dice.chance(0.3) else []
    outline += [_straight_code] if dice.chance(0.12) else []
    outline += [dice.weighted({control.time_loop: 17, _straight_code: 2, _nested_loops: 1})]
    outline += [control.disruption] if dice.chance(0.15) else []
    outline += [_show_local_variables] if dice.chance(0.7) else []
    return in_turn(scope, outline)[0]


def _local_variable(scope: Scope) -> Made:
    model = scope.variable()
    local = replace(model, name=scope.draft.fresh("previous"))
    start = f" = {model.name}" if scope.dice.chance(0.5) else ""
    return line(f"var {local.name}: {{}}{start}", model.type_text), scope.with_field(local)


def _show_local_variables(scope: Scope) -> Made:
    """Copies them to results, which keeps the work on them from being dead."""
    copies = []
    for local in scope.fields:
        if local.is_variable and not local.is_parameter():
            result = replace(local, name=f"last_{local.name}@")
            fields.add_parameter(scope.draft, result, "out")
            copies.append(line(f"{result.name} = {local.name}"))
    return lines(*copies), scope


def _straight_code(scope: Scope) -> Made:
    return control.sequence(scope, scope.dice.randint(1, 4))


def _nested_loops(scope: Scope) -> Made:
    counter = scope.draft.fresh("t")
    inner = replace(scope, counters=(counter,))
    body = lines(control.time_loop(inner)[0], control.sequence(inner, 1)[0])
    return line(f"repeat 2 as {counter} {{\n{{}}}}", body), scope
