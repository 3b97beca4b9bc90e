"""Scalar expressions, of those operations whose every bit the language fixes.

Floats stay near 1 over many steps: a field of infinities and NaNs would hide any fault.
"""

import re

from ..tree import Kind, Node, Text, joined, node
from .model import Offset, Scope, kind_of
from .reads import read, table

# $F, $I and $B stand for a float, an integer and a bool; $W for a weight, and $N for a small count.
FORMS = {
    Kind.FLOAT: {
        "($F + $F)": 3,
        "($F - $F)": 3,
        "($W * $F + $F)": 3,
        "($F - $F * $W)": 2,
        "($F * clip($F, -1, 1))": 2,
        "($F / (1 + abs($F)))": 1.5,
        "($F / $N)": 1,
        "(-$F)": 0.5,
        "abs($F)": 1,
        "sqrt(abs($F))": 1,
        "min($F, $F)": 1,
        "max($F, $F)": 1,
        "(if $B then $F else $F)": 4,
        "($B * $F)": 0.5,
        "($I % 7 * $W)": 1,
        "f32($F)": 0.5,
        "f64($F)": 0.5,
        "(f32($I) / 1024 % 2)": 0.2,
        "sign($F)": 0.3,
        "floor($F)": 0.3,
        "ceil($F)": 0.3,
        "round($F)": 0.3,
        "($F // 0.75)": 0.1,
        "random($N, $I)": 0.2,
        "(clip($F, -1, 1) ** $N)": 0.5,
        "((0.5 + abs($F)) ** -$N / 16)": 0.1,
        "(abs($F) ** 0.5)": 0.1,
        "((0.5 + abs($F)) ** $W)": 0.2,
        "((0.5 + abs($F)) ** clip($F, -1, 1))": 0.2,
        "exp(-abs($F))": 0.4,
        "(1 / (1 + exp($F * $N)))": 0.2,
        "sin($I)": 0.1,
        **{f"{name}($F)": 0.3 for name in ("sin", "cos", "tanh")},
        **{f"{name}($F)": 0.08 for name in ("atan", "erf", "cbrt")},
        **{f"{name}(0.1 + abs($F))": 0.2 for name in ("log", "log2", "log10")},
        **{f"{name}(clip($F, -1, 1))": 0.08 for name in ("tan", "asin", "acos", "sinh", "cosh")},
        **{f"{name}($F, $F)": 0.08 for name in ("atan2", "hypot")},
    },
    Kind.INTEGER: {
        "($I + $I)": 4,
        "($I - $I)": 3,
        "($I * $I)": 2,
        "($I * $N)": 2,
        "($I // $N)": 1,
        "($I % $N)": 1,
        "($I // -$N)": 0.2,
        "($I % (1 + bitand($I, 7)))": 0.2,
        "($I + $B)": 1,
        "(-$I)": 0.5,
        "abs($I)": 0.5,
        "sign($I)": 0.3,
        "min($I, $I)": 1,
        "max($I, $I)": 1,
        "(if $B then $I else $I)": 3,
        **{f"{operator}($I, $I)": 0.5 for operator in ("bitand", "bitor", "bitxor")},
        **{f"{shift}($I, $N)": 0.5 for shift in ("shl", "shr")},
        **{f"{cast}($I)": 0.2 for cast in ("u8", "i16", "u16", "i32")},
        **{f"{cast}($F * 200)": 0.2 for cast in ("u8", "i16", "u16", "i32", "i64")},
    },
    Kind.BOOL: {
        "($B and $B)": 1,
        "($B or $B)": 1,
        "(not $B)": 1,
        "($B + $B == 1)": 1,
        "(if $B then $B else $B)": 0.5,
        "isnan($F)": 0.2,
        "($I % 3 == 0)": 1,
        **{f"($F {sign} $F)": 1 for sign in ("<", "<=", ">", ">=")},
        **{f"($F {sign} $F)": 0.2 for sign in ("==", "!=")},
        **{f"($I {sign} $I)": 0.3 for sign in ("<", "<=", ">", ">=", "==", "!=")},
    },
}
CONVERSIONS = {
    (Kind.INTEGER, Kind.FLOAT): "({} % 11 / 8)",
    (Kind.BOOL, Kind.FLOAT): "({} * 0.75)",
    (Kind.FLOAT, Kind.INTEGER): "i32({} * 50)",
    (Kind.BOOL, Kind.INTEGER): "({} * 3)",
    (Kind.FLOAT, Kind.BOOL): "({} > 0.1)",
    (Kind.INTEGER, Kind.BOOL): "(bitand({}, 1) == 0)",
}
HOLES = {"$F": Kind.FLOAT, "$I": Kind.INTEGER, "$B": Kind.BOOL}
HOLE = re.compile(r"\$\w")
WEIGHTS = (0.1, 0.2, 0.25, 0.3, 0.5, -0.15, -0.4)


def formula(scope: Scope, kind: Kind) -> Node:
    """A blend of terms, in which a wrong value of any one shows."""
    dice = scope.dice
    depths = [dice.weighted({0: 6, 1: 3, 2: 1}) for _ in range(dice.randint(1, 3))]
    return blend(scope, kind, [expression(scope, kind, depth) for depth in depths])


def blend(scope: Scope, kind: Kind, terms: list[Text]) -> Node:
    if kind == Kind.FLOAT:
        terms = [node(kind, f"{scope.dice.choice(WEIGHTS)} * {{}}", term) for term in terms]
    total = joined(" + ", terms, kind)
    return node(kind, "(({}) % 2 == 1)" if kind == Kind.BOOL else "({})", total)


def expression(scope: Scope, kind: Kind, depth: int) -> Text:
    if depth == 0:
        return _leaf(scope, kind)
    if scope.point and scope.dice.chance(0.06):
        return converted(_window(scope), kind)
    form = scope.dice.weighted(FORMS[kind])
    operands = [_operand(scope, hole, depth - 1) for hole in HOLE.findall(form)]
    return node(kind, HOLE.sub("{}", form), *operands)


def condition(scope: Scope) -> Text:
    return expression(scope, Kind.BOOL, scope.dice.choice([0, 0, 1]))


def converted(value: Node, kind: Kind) -> Node:
    return value if value.kind == kind else node(kind, CONVERSIONS[value.kind, kind], value)


def exact_reduction(scope: Scope, item: Node, domain: str) -> Node:
    """One whose result does not depend on the order: no sum rounds, and no zero has a sign."""
    forms = {
        Kind.FLOAT: [
            "(max({}%s) + 1)",
            "(min({}%s) - 1)",
            "(sum(ceil(clip({}, -1, 1) * 8) + 9%s))",
        ],
        Kind.INTEGER: ["sum({}%s)", "product({}%s)", "min({}%s)", "max({}%s)"],
        Kind.BOOL: ["any({}%s)", "all({}%s)", "(count({}%s) %% 2 == 0)"],
    }
    return node(item.kind, scope.dice.choice(forms[item.kind]) % domain, item)


def _operand(scope: Scope, hole: str, depth: int) -> Text:
    if hole == "$W":
        return str(scope.dice.choice(WEIGHTS))
    if hole == "$N":
        return str(scope.dice.choice([1, 2, 3, 4, 5, 7, 16]))
    return expression(scope, HOLES[hole], scope.dice.randint(0, depth))


def _leaf(scope: Scope, kind: Kind) -> Text:
    dice = scope.dice
    if not scope.point or dice.chance(0.1):
        return _scalar(scope, kind)
    axes = scope.draft.placed_axes()
    if axes and dice.chance(0.4 if kind == Kind.BOOL else 0.07):
        return _index_test(scope, axes) if kind == Kind.BOOL else _index_value(scope, axes, kind)
    # Later fields are local values, which would otherwise often be dead.
    weights = [
        (1 + at) * (4 if kind_of(field.type) == kind else 1)
        for at, field in enumerate(scope.fields)
    ]
    return converted(read(scope, dice.choices(scope.fields, weights)[0]), kind)


def _scalar(scope: Scope, kind: Kind) -> Text:
    dice = scope.dice
    if scope.component_count and dice.chance(0.5):
        weights = table(scope.draft, dice.choices(WEIGHTS, k=scope.component_count))
        return converted(node(Kind.FLOAT, f"{weights}[q]"), kind)
    if scope.counters and dice.chance(0.4):
        return converted(node(Kind.INTEGER, dice.choice(scope.counters)), kind)
    if kind == Kind.BOOL or dice.chance(0.6):
        name, own_kind = dice.choice(scope.scalars)
        return converted(node(own_kind, name), kind)
    if kind == Kind.FLOAT:
        return dice.choice(["0.0", "1.0", "0.3", "-1.5", "2.0"])
    return dice.choice(["0", "1", "3", "-2", "255", "40000", "5000000000"])


def _index_value(scope: Scope, axes: list[int], kind: Kind) -> Node:
    index = scope.point[scope.dice.choice(axes)].text
    return node(kind, f"(({index}) * 0.02)" if kind == Kind.FLOAT else f"({index})")


def _index_test(scope: Scope, axes: list[int]) -> Node:
    dice = scope.dice
    a = dice.choice(axes)
    index, other = scope.point[a].text, scope.point[dice.choice(axes)].text
    extent = scope.draft.axes[a].extent
    step = dice.choice([*scope.counters, "1"])
    if dice.chance(0.25):
        return node(Kind.BOOL, f"(({index} + {other if other != index else 0} + {step}) % 2 == 0)")
    bound = dice.choice([0, 1, 2, 17, extent + -1, extent + -2, f"({extent}) // 2", other, step])
    sign = dice.choice(["<", "<=", ">", ">=", "==", "!="])
    left, right = dice.choice([(index, bound), (index, bound), (bound, f"{index} + 1")])
    return node(Kind.BOOL, f"({left} {sign} {right})")


def _window(scope: Scope) -> Node:
    """A reduction over a few neighbours along one axis."""
    field = scope.dice.choice(scope.fields)
    a = scope.dice.choice(list(field.box))
    least, greatest = scope.draft.axes[a].reach
    least, greatest = max(least, -2), min(greatest, 2)
    distance = scope.draft.fresh("d")
    item = read(scope, field, {a: Offset(f" + {distance}", least, greatest)})
    return exact_reduction(scope, item, f" for {distance} in {least}..={greatest}")
