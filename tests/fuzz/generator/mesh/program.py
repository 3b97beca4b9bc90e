"""A program on a mesh: its spaces, its fields, and the outline of its kernel."""

from dataclasses import replace

from ...dice import Dice
from ...program import LEVELS, STEPS, Extent, Map, Parameter, Pattern, Program
from ...tree import Kind, Text, block, line, lines, node
from ..expressions import condition
from ..kernel import add_scalars, assemble
from ..model import FLOATS, Draft, Scope, in_turn
from .model import Field, Made, Site
from .statements import DEFINITIONS, UPDATES
from .values import SETTLE

SETS = ("Nodes@", "Edges@", "Cells@")
TYPES = ("f64", "f64", "f64", "f32", "f32", "i32", "i64")


def mesh_program(dice: Dice, number: int) -> Program:
    draft = Draft(dice, axes=(), least_extent=1, main_type=dice.choice(TYPES), disorder=0)
    site = _add_fields(_draw_spaces(Scope(draft, (), add_scalars(draft))))
    outline = [_straight_code] if dice.chance(0.2) else []
    outline += [dice.weighted({_time_loop: 3, _straight_code: 1})]
    outline += [_straight_code] if dice.chance(0.15) else []
    return assemble(draft, number, lines(line(SETTLE), in_turn(site, outline)[0]), site.sets)


def _draw_spaces(scope: Scope) -> Site:
    dice, draft = scope.dice, scope.draft
    sets = SETS[: dice.weighted({1: 4, 2: 4, 3: 2})]
    draft.declarations += [line(f"set {name}") for name in sets]
    # Each later set leads to one before it, so that all are joined.
    ends = [(source, dice.choice(sets[:at])) for at, source in enumerate(sets) if at]
    ends += [(dice.choice(sets), dice.choice(sets))] if dice.chance(0.4) else []
    maps = tuple(_draw_map(draft, *pair) for pair in ends)
    count = dice.weighted({0: 5 if maps else 0, 1: 4, 2: 1})
    patterns = tuple(_draw_pattern(draft, sets) for _ in range(count))
    if whole := [table for table in maps if not table.has_gaps and dice.chance(0.15)]:
        patterns += (_derive_pattern(draft, whole[0]),)
    values = tuple(Field(p.name, p.type, p.name, has_shape=False) for p in patterns if p.type)
    return Site(scope, sets, maps, patterns, values)


def _draw_map(draft: Draft, source: str, target: str) -> Map:
    dice = draft.dice
    is_permutation = source == target and dice.chance(0.4)
    arity = dice.weighted({1: 1, 2: 4, 3: 3, 4: 1, 6: 0.5})
    table = Map(draft.fresh("m") + "@", source, arity, target, dice.chance(0.35), is_permutation)
    draft.spaces.append(table)
    draft.declarations.append(
        line(f"map {table.name}[{source}, {arity}] -> {target}{'?' * table.has_gaps}")
    )
    return table


def _draw_pattern(draft: Draft, sets: tuple[str, ...]) -> Pattern:
    dice = draft.dice
    rows, columns = (sets[0], sets[0]) if dice.chance(0.7) else dice.choices(sets, k=2)
    scalar_type = draft.main_type if draft.main_type in FLOATS and dice.chance(0.85) else None
    pattern = Pattern(draft.fresh("A") + "@", rows, columns, scalar_type)
    draft.spaces.append(pattern)
    values = f": {scalar_type}" if scalar_type else ""
    draft.declarations.append(line(f"sparse {pattern.name}[{rows}, {columns}]{values}"))
    return pattern


def _derive_pattern(draft: Draft, table: Map) -> Pattern:
    pattern = Pattern(draft.fresh("P") + "@", table.target, table.target)
    draft.declarations.append(
        line(
            f"sparse {pattern.name}[{table.target}, {table.target}] = "
            f"({table.name}[e, a], {table.name}[e, b] "
            f"for e in {table.source}, a in 0..{table.arity}, b in 0..{table.arity})"
        )
    )
    return pattern


def _add_fields(site: Site) -> Site:
    dice, draft = site.dice, site.draft
    levels = dice.weighted({None: 6, Extent(None, 3): 1, Extent(None, 4): 1, Extent(LEVELS): 2})
    homes = [(site.sets[0], "inout")]
    for space in [*site.sets, *dice.choices(site.sets, k=dice.randint(0, 2))]:
        homes.append((space, dice.weighted({"inout": 5, "in": 4, "out": 1})))
    for pattern in site.patterns:
        if dice.chance(0.35):
            # Only a run can tell how many points a derived pattern has.
            homes.append((pattern.name, "inout" if pattern in draft.spaces else "out"))
    for at, (space, intent) in enumerate(homes):
        scalar_type = draft.main_type if dice.chance(0.8) else dice.choice(TYPES)
        # The first field gives the number of levels.
        has_levels = at == 0 or (space in site.sets and dice.chance(0.5))
        name = draft.fresh("data") + "@"
        field = Field(name, scalar_type, space, levels if has_levels else None, intent != "in")
        draft.add_parameter(Parameter(name, scalar_type, field.shape(), intent))
        site = site.with_field(field)
    return site


def _straight_code(site: Site) -> Made:
    """The last statement changes a variable."""
    dice = site.dice
    count = dice.weighted({0: 3, 1: 4, 2: 2, 4: 1})
    makers = [dice.weighted(DEFINITIONS if dice.chance(0.3) else UPDATES) for _ in range(count)]
    return in_turn(site, [*makers, dice.weighted(UPDATES)])


def _time_loop(site: Site) -> Made:
    counter = site.draft.fresh("t")
    inner = replace(site, scope=replace(site.scope, counters=(counter,)))
    body, inner = _straight_code(inner)
    ending: Text = ""
    if site.dice.chance(0.15):
        taken = "break\n" if site.dice.chance(0.5) else site.dice.weighted(UPDATES)(inner)[0]
        ending = block(node(Kind.PART, "if {}", condition(inner.scope)), taken)
    return block(f"repeat {STEPS} as {counter}", lines(body, ending)), site
