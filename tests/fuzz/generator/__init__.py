"""Makes random programs that are valid by construction.

Their results are fixed to the bit, but for sums that come with a slack.
"""

from collections.abc import Sequence

from ..dice import Dice
from ..program import Program
from .grid import dense_program, subset_program
from .mesh import mesh_program

# The maker of each, and its share of the programs.
FAMILIES = {"grid": (dense_program, 7), "subset": (subset_program, 1), "mesh": (mesh_program, 2)}


def generate(seed: int, number: int, families: Sequence[str]) -> Program:
    """The program depends on these arguments alone."""
    dice = Dice(f"program {seed} {number}")
    return dice.weighted(dict(FAMILIES[name] for name in sorted(families)))(dice, number)
