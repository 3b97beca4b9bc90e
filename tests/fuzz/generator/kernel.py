"""What the exported kernels of all families share."""

from ..program import EXACT, KERNEL, STEPS, Parameter, Program
from ..tree import Kind, Text, joined, line
from .model import FACTOR, Draft


def add_scalars(draft: Draft) -> tuple[tuple[str, Kind], ...]:
    """Returns those that formulas may use."""
    draft.add_parameter(Parameter(FACTOR, draft.dice.choice(["f32", "f32", "f64"])))
    draft.add_parameter(Parameter(STEPS, "i64"))
    draft.add_parameter(Parameter(EXACT, "bool"))
    return ((FACTOR, Kind.FLOAT), (STEPS, Kind.INTEGER))


def assemble(draft: Draft, number: int, body: Text, sets: tuple[str, ...] = ()) -> Program:
    signature = joined("", [line("{},", text) for _, text in draft.parameters])
    kernel = line(f"kernel {KERNEL}(\n{{}}) {{\n{{}}}}", signature, body)
    return Program(
        number,
        joined("", [kernel, *draft.declarations]),
        tuple(axis.extent for axis in draft.axes),
        draft.least_extent,
        tuple(parameter for parameter, _ in draft.parameters),
        sets,
        tuple(draft.spaces),
    )
