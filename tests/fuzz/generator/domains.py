"""The parts of a field that statements run over."""

import re
from dataclasses import dataclass, replace

from ..tree import Kind, Text, joined, node
from .model import Draft, Field, Index, Interval, Scope


@dataclass(frozen=True)
class Stretch:
    """What a statement covers along one axis."""

    index: Index
    range: str | None  # None where the index is fixed
    is_whole: bool = False

    def binding(self, is_reversed: bool = False) -> str:
        return f"{self.index.text} in {'reverse ' * is_reversed}{self.range}"


def whole(draft: Draft, field: Field) -> list[Stretch]:
    return [_span(draft, a, field.box[a], is_whole=True) for a in field.box]


def region(draft: Draft, field: Field) -> list[Stretch]:
    """A box inside the field, now and then with a stride."""
    stretches = whole(draft, field)
    for a in draft.placed_axes():
        if draft.dice.chance(0.7):
            low, high = draft.dice.choices([0, 1, 1, 2, 5], k=2)
            stretches[a] = _span(draft, a, Interval(low, field.box[a].high - high))
        if draft.strays():
            strided = f"{stretches[a].range} by {draft.dice.choice([2, 2, 3])}"
            stretches[a] = Stretch(stretches[a].index, strided)
    return stretches


def face(draft: Draft, field: Field) -> list[Stretch]:
    """A part with some indices fixed: a face, an edge or a point. The grid must not be empty."""
    stretches = region(draft, field) if draft.dice.chance(0.3) else whole(draft, field)
    axes = draft.placed_axes()
    for a in draft.dice.sample(axes, min(len(axes), draft.dice.choice([1, 1, 1, 2, 4]))):
        stretches[a] = Stretch(_fixed_index(draft, a, field.box[a].high), None)
    return stretches


def any_part(draft: Draft, field: Field) -> list[Stretch]:
    shape = draft.dice.weighted({whole: 6, region: 3, face: 1.5 if draft.least_extent else 0})
    return shape(draft, field)


def inside(scope: Scope, stretches: list[Stretch]) -> Scope:
    return replace(scope, point=tuple(stretch.index for stretch in stretches))


def bindings(stretches: list[Stretch]) -> str:
    return ", ".join(stretch.binding() for stretch in stretches)


def element(scope: Scope, field: Field) -> str:
    """The element at the scope's point, of some component."""
    leading = [str(scope.dice.randrange(field.components))] if field.components else []
    return f"{field.name}[{', '.join(leading + [index.text for index in scope.point])}]"


def target_subscripts(stretches: list[Stretch], value: Text) -> Text:
    """They bind the indices. One may be bare only if the statement uses it again."""
    used = set(re.findall(r"\w+", str(value)))
    subscripts: list[Text] = []
    for stretch in stretches:
        if stretch.range is None:
            subscripts.append(stretch.index.text)
        elif stretch.is_whole and stretch.index.text in used:
            subscripts.append(node(Kind.PART, stretch.index.text, simplest=stretch.binding()))
        else:
            subscripts.append(stretch.binding())
    return joined(", ", subscripts)


def _span(draft: Draft, a: int, interval: Interval, is_whole: bool = False) -> Stretch:
    axis = draft.axes[a]
    end = axis.extent + interval.high
    return Stretch(Index(axis.index, interval), f"{interval.low}..{end}", is_whole)


def _fixed_index(draft: Draft, a: int, stagger: int) -> Index:
    extent = draft.axes[a].extent + stagger
    first = Index("0", Interval(0, 1 - draft.least_extent))
    last = Index(str(extent + -1), Interval(draft.least_extent + stagger - 1, stagger))
    middle = Index(f"({extent}) // 2", Interval(0, stagger))
    return draft.dice.choice([first, first, last, last, middle])
