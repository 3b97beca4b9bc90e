"""The shapes and types of new fields."""

from ..program import Extent, Parameter
from ..tree import Kind, Text, line, node
from .boundaries import draw_boundary, uniform_boundary
from .model import FACTOR, FLOATS, Draft, Field, Interval

GRID = "Grid@"


def declare_grid(draft: Draft) -> None:
    draft.grid_boundary = draw_boundary(draft, None)
    extents = ", ".join(str(axis.extent) for axis in draft.axes)
    draft.declarations.append(
        line(f"grid {GRID}[{extents}] boundary {{}}", draft.grid_boundary.text)
    )


def whole_grid(draft: Draft) -> dict[int, Interval]:
    return dict.fromkeys(range(len(draft.axes)), Interval())


def shape_of(draft: Draft, field: Field) -> tuple[Extent, ...]:
    leading = (Extent(None, field.components),) if field.components else ()
    return (*leading, *(draft.axes[a].extent + field.box[a].high for a in field.box))


def grid_field(draft: Draft, name: str, scalar_type: str, components: int, writable: bool) -> Field:
    """A field that takes its rule from the grid."""
    type_text = f"{scalar_type}[{components}, {GRID}]" if components else f"{scalar_type}[{GRID}]"
    box = whole_grid(draft)
    return Field(name, scalar_type, box, draft.grid_boundary, components, writable, type_text)


def ruled_field(
    draft: Draft, name: str, scalar_type: str, box: dict[int, Interval], writable: bool
) -> Field:
    """A field with a shape and a rule of its own."""
    boundary = draw_boundary(draft, scalar_type, (FACTOR,) if scalar_type in FLOATS else ())
    type_text = node(Kind.PART, "{} boundary {}", _type(draft, scalar_type, box), boundary.text)
    return Field(name, scalar_type, box, boundary, 0, writable, type_text)


def staggered_box(draft: Draft) -> dict[int, Interval]:
    """One that is not empty unless the grid may be, since a rule needs a value to continue."""
    box = whole_grid(draft)
    for a in draft.placed_axes() if draft.least_extent > 0 else []:
        box[a] = Interval(0, draft.dice.choice([0, 1, 1, 2, -1 if draft.least_extent > 1 else 0]))
    return box


def coefficient(draft: Draft, name: str) -> Field:
    """An input that lacks some of the grid's axes."""
    rank = len(draft.axes)
    axes = sorted(draft.dice.sample(range(rank), draft.dice.randint(1, rank - 1)))
    box = dict.fromkeys(axes, Interval())
    scalar_type = draft.draw_type()
    rule = draft.dice.choice(["clamp", "mirror", "periodic"]) if draft.strays() else "none"
    type_text = f"{_type(draft, scalar_type, box)} boundary {rule}"
    return Field(name, scalar_type, box, uniform_boundary(draft, rule), type_text=type_text)


def declaration(field: Field, intent: str) -> Text:
    prefix = "" if intent == "in" else f"{intent} "
    return node(Kind.PART, f"{prefix}{field.name}: {{}}", field.type_text)


def add_parameter(draft: Draft, field: Field, intent: str) -> None:
    parameter = Parameter(field.name, field.type, shape_of(draft, field), intent)
    draft.add_parameter(parameter, declaration(field, intent))


def _type(draft: Draft, scalar_type: str, box: dict[int, Interval]) -> str:
    extents = ", ".join(str(draft.axes[a].extent + box[a].high) for a in box)
    return f"{scalar_type}[{extents}]"
