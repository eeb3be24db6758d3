"""A tree of moves as a record gives it, legal or not. Readers, writers and `GameTree` share it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from gomokit.records._results import Result


class Property(NamedTuple):
    """One value of an SGF property."""

    name: str
    value: str
    line: int | None = None
    # The value as the file has it, if that has escapes: "\:" and ":" differ in some properties.
    escaped: str | None = None


class Tally(NamedTuple):
    """Numbers of games, by their results."""

    black: int = 0
    draw: int = 0
    white: int = 0
    unknown: int = 0

    @classmethod
    def of(cls, results: list[Result]) -> Tally:
        return cls(*map(results.count, ("black", "draw", "white", None)))

    def plus(self, other: Tally) -> Tally:
        return Tally(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


@dataclass(frozen=True)
class Header:
    """What holds for a whole tree."""

    rule: str | None
    size: int
    source: str | None = None
    # Whether the tree merges many games, so that a line stands for its mirror images too.
    is_merged: bool = False


class Node:
    """One stone or pass. The root has no move, and an SGF node need not have one.

    A node knows its parent, but the parent knows it only after `attach`. A reader that attaches
    nothing holds one line of the tree at a time.
    """

    __slots__ = (
        "children",
        "color",
        "comment",
        "is_variation",
        "labels",
        "line",
        "move",
        "parent",
        "properties",
        "tally",
    )

    def __init__(self, parent: Node | None = None, color: str = "", move: str = "") -> None:
        self.parent, self.color, self.move = parent, color, move
        self.children: list[Node] = []
        self.comment = ""
        self.labels: dict[str, str] | None = None
        # Set-up stones, the game's players and result, marks, and whatever is not understood.
        self.properties: list[Property] | None = None
        self.tally = _NO_GAMES
        # Whether an earlier line leaves the parent by another node.
        self.is_variation = False
        self.line: int | None = None

    def attach(self) -> Node:
        if self.parent is not None:
            siblings = self.parent.branches()
            self.is_variation = bool(siblings)
            siblings.append(self)
        return self

    def branches(self, keep: bool = True) -> list[Node]:
        """The children. A node that makes them on demand stores them only if told to `keep`."""
        return self.children

    def note(self, stated: Property) -> None:
        if self.properties is None:
            self.properties = []
        self.properties.append(stated)

    def label(self, point: str, text: str) -> None:
        if self.labels is None:
            self.labels = {}
        self.labels[point] = text

    def path(self) -> list[Node]:
        """The nodes from the root to this one."""
        node: Node | None = self
        nodes = []
        while node is not None:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]

    def leaves(self) -> Iterator[Node]:
        """The ends of the lines through this node, the main line first."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            if children := node.branches(keep=False):
                waiting += reversed(children)
            else:
                yield node


_NO_GAMES = Tally()


def flattened(root: Node) -> list[tuple[Any, ...]]:
    """For each node, the index of its parent and then what it holds, as plain values."""
    rows, waiting = list[tuple[Any, ...]](), [(root, -1)]
    while waiting:
        node, parent = waiting.pop()
        waiting += [(child, len(rows)) for child in reversed(node.branches(keep=False))]
        texts = node.comment, node.labels, [tuple(one) for one in node.properties or ()]
        rows.append((parent, node.color, node.move, *texts, tuple(node.tally)))
    return rows


def unflattened(rows: list[tuple[Any, ...]]) -> Node:
    nodes: list[Node] = []
    for parent, color, move, comment, labels, properties, tally in rows:
        node = Node(nodes[parent] if nodes else None, color, move).attach()
        node.comment, node.labels, node.tally = comment, labels and dict(labels), Tally(*tally)
        node.properties = [Property(*values) for values in properties] or None
        nodes.append(node)
    return nodes[0]
