"""Boundary rules."""

from ..tree import Kind, Text, joined, line, node
from .model import Boundary, Draft, kind_of

# Each reads inside its field at any distance, for any extent of 1 or more.
LINE_RULES = (
    "v - f[clip(if i < 0 then -1 - i else 2 * size(f, 0) - 1 - i, 0, size(f, 0) - 1)]",
    "f[if i < 0 then 0 else size(f, 0) - 1] + v * (i % 3)",
    "f[(2 * i + v) % size(f, 0)]",
)
# Dirichlet at a face and at a point, Neumann, and extrapolation. They need a wide enough field.
WALL_RULES = (
    "2 * v - f[if i < 0 then -1 - i else 2 * size(f, 0) - 1 - i]",
    "2 * v - f[if i < 0 then -i else 2 * size(f, 0) - 2 - i]",
    "if i < 0 then f[-1 - i] - v else f[2 * size(f, 0) - 1 - i] + v",
    "if i < 0 then f[0] + i * (f[1] - f[0])"
    " else f[size(f, 0) - 1] + (i + 1 - size(f, 0)) * (f[size(f, 0) - 1] - f[size(f, 0) - 2])",
)


def draw_boundary(draft: Draft, scalar_type: str | None, walls: tuple[str, ...] = ()) -> Boundary:
    """A rule for a field of that type, or for any. `walls` are more values for `constant`."""
    fills = _fills(scalar_type) + walls
    rank = len(draft.axes)
    if scalar_type and rank > 1 and draft.strays() and draft.dice.chance(0.3):
        return Boundary(_seam(draft), ((True, True),) * rank, is_seam=True)
    allows_stencil = scalar_type not in (None, "bool")
    ends = [_draw_ends(draft, axis.is_periodic, fills, allows_stencil) for axis in draft.axes]
    ruled = tuple((low != "none", high != "none") for low, high in ends)
    rules: list[Text] = [_axis_rule(low, high) for low, high in ends]
    if all(pair == (ends[0][0],) * 2 for pair in ends):
        return Boundary(rules[0], ruled)
    return Boundary(node(Kind.PART, "[{}]", joined(", ", rules)), ruled)


def uniform_boundary(draft: Draft, rule: str) -> Boundary:
    return Boundary(rule, ((rule != "none",) * 2,) * len(draft.axes))


def _fills(scalar_type: str | None) -> tuple[str, ...]:
    if scalar_type == "bool":
        return ("false", "true")
    if scalar_type and kind_of(scalar_type) == Kind.FLOAT:
        return ("0", "1", "-0.7", "2.5")
    return ("0", "1", "3")


def _axis_rule(low: str, high: str) -> Text:
    text = low if low == high else f"({low}, {high})"
    return node(Kind.PART, text, simplest="clamp")


def _draw_ends(
    draft: Draft, is_periodic: bool, fills: tuple[str, ...], allows_stencil: bool
) -> tuple[str, str]:
    if is_periodic and not draft.strays():
        return "periodic", "periodic"
    low = _draw_end(draft, fills, allows_stencil)
    return low, (_draw_end(draft, fills, allows_stencil) if draft.dice.chance(0.3) else low)


def _draw_end(draft: Draft, fills: tuple[str, ...], allows_stencil: bool) -> str:
    dice = draft.dice
    if draft.has_walls and allows_stencil and dice.chance(0.7):
        return _line_rule(draft, dice.choice(WALL_RULES), dice.choice(fills))
    if draft.strays():
        if allows_stencil and dice.chance(0.6):
            return _line_rule(draft, dice.choice(LINE_RULES), str(dice.randint(1, 4)))
        return "periodic"
    constant = f"constant({dice.choice(fills)})"
    return dice.weighted({constant: 4, "clamp": 2, "mirror": 2, "symmetric": 2, "none": 2})


def _line_rule(draft: Draft, formula: str, argument: str) -> str:
    name = draft.fresh("wall") + "@"
    draft.declarations.append(line(f"stencil {name}(f, v)[i] = {formula}"))
    return f"{name}({argument})"


def _seam(draft: Draft) -> str:
    """A rule that sees the whole field, and joins each edge to another, twisted."""
    name = draft.fresh("seam") + "@"
    indices = [axis.index for axis in draft.axes]
    twisted = [f"({index} - {indices[a - 1]}) % size(f, {a})" for a, index in enumerate(indices)]
    draft.declarations.append(
        line(f"stencil {name}(f)[{', '.join(indices)}] = f[{', '.join(twisted)}]")
    )
    return name
