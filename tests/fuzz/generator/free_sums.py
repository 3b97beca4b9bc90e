"""Float sums that round, and whose order the compiler may choose.

In any order, a sum of n terms is within (n - 1) u Σ|term| of the true one, to first order, where u
is the unit roundoff. The program works out twice that, with a margin, and returns it as the slack.
"""

from ..program import EXACT, Extent, Parameter
from ..tree import Text, line, lines
from .model import FLOATS, Draft

ROUNDOFF = {"f32": 2**-24, "f64": 2**-53}
# Beyond this, whether a sum overflows may depend on its order.
HUGE = 1e38


def free_sum(
    draft: Draft, item: Text, indices: list[str], domain: str, kept: tuple[str, Extent] | None
) -> tuple[Text, str]:
    """Sums over the domain, for each value of the kept binding. Also returns the result's name."""
    scalar_type = draft.main_type if draft.main_type in FLOATS else draft.dice.choice(FLOATS)
    name, result, slack = draft.fresh("term"), draft.fresh("sum") + "@", draft.fresh("slack") + "@"
    place, shape = (f"[{kept[0]}]", (kept[1],)) if kept else ("", ())
    draft.add_parameter(Parameter(result, scalar_type, shape, "out", slack=slack))
    draft.add_parameter(Parameter(slack, "f64", shape, "out", slack=slack))
    term = f"{name}({', '.join(indices)})"
    magnitude = f"sum(abs(f64({term})) for {domain})"
    bound = f"{magnitude} * sum({2.1 * ROUNDOFF[scalar_type]} for {domain})"
    # As one piece of text, the sum and its slack are safe from the shrinker.
    return lines(
        line(f"fn {term} = {scalar_type}({{}})", item),
        line(
            f"{result}{place} = sum({term} for {domain})\n"
            f"{slack}{place} = if {magnitude} > {HUGE} then inf else {bound}"
        ),
    ), result


def feedback(result: str) -> str:
    """A float that follows the sum's last bits, unless the interpreter must agree."""
    return f"(if {EXACT} then 0.25 else sin({result}))"
