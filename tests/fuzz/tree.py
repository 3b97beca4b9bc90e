"""Program text as a tree that knows how to get smaller."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto


class Kind(Enum):
    """Nodes of one kind can stand in for one another; PART is the exception."""

    FLOAT = auto()
    INTEGER = auto()
    BOOL = auto()
    LINES = auto()
    PART = auto()


SIMPLEST = {Kind.FLOAT: "1.5", Kind.INTEGER: "1", Kind.BOOL: "true", Kind.LINES: ""}


@dataclass(frozen=True)
class Node:
    kind: Kind
    parts: tuple[Text, ...]
    simplest: str | None

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


Text = Node | str


def node(kind: Kind, template: str, *children: Text, simplest: str | None = None) -> Node:
    """Each `{}` of the template stands for a child."""
    first, *pieces = template.split("{}")
    parts: list[Text] = [first]
    for child, piece in zip(children, pieces, strict=True):
        parts += [child, piece]
    return Node(kind, tuple(parts), SIMPLEST.get(kind, simplest))


def joined(separator: str, children: list[Text], kind: Kind = Kind.PART) -> Node:
    return node(kind, separator.join(["{}"] * len(children)), *children)


def optional(template: str, *children: Text) -> Node:
    return node(Kind.PART, template, *children, simplest="")


def line(template: str, *children: Text) -> Node:
    return node(Kind.LINES, template + "\n", *children)


def lines(*children: Text) -> Node:
    return joined("", list(children), Kind.LINES)


def block(head: Text, body: Text) -> Node:
    return line("{} {\n{}}", head, body)


def size(tree: Text) -> int:
    """The number of nodes."""
    return 1 + sum(map(size, tree.parts)) if isinstance(tree, Node) else 0


def simplifications(tree: Node, position: int) -> Iterator[Text]:
    """The trees that have something smaller in place of one node, numbered in preorder."""
    if position == 0:
        if tree.simplest is not None:
            yield tree.simplest
        if tree.kind != Kind.PART:
            yield from _nearest(tree, tree.kind)
        return
    position -= 1
    for at, part in enumerate(tree.parts):
        if isinstance(part, Node) and position < size(part):
            for smaller in simplifications(part, position):
                yield replace(tree, parts=(*tree.parts[:at], smaller, *tree.parts[at + 1 :]))
            return
        position -= size(part)


def _nearest(tree: Node, kind: Kind) -> Iterator[Node]:
    for part in tree.parts:
        if isinstance(part, Node):
            yield from [part] if part.kind == kind else _nearest(part, kind)
