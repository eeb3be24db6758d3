"""Writing SGF, which holds all that a `Game` or a `GameTree` does."""

from __future__ import annotations

from collections.abc import Iterator

from gomokit.records import _limits
from gomokit.records._error import RecordError
from gomokit.records._game import Game
from gomokit.records._line import nodes_of
from gomokit.records._node import Header, Node, Property
from gomokit.records._notation import rule_named, sgf_letters
from gomokit.records._sgf_names import CONNECT6, GOMOKU, OTHER_META, TALLY
from gomokit.records._sgf_syntax import escape, weight_of
from gomokit.records._tree import GameTree

# The text is handed on in pieces of this many nodes.
_PIECE_NODES = 1000


def write(record: Game | GameTree) -> Iterator[str]:
    """The text of one tree, in pieces."""
    letters = sgf_letters(record.rule, record.size)
    if isinstance(record, Game):
        header, root = Header(record.rule, record.size), nodes_of(record)[0]
    else:
        header, root = record._header, record._as_root()
        letters = {stored: letters[shown] for stored, shown in record._turns[0].items()}
    parts: list[str] = []
    # Nodes, each with what opens it, the weight of its line so far, and its nesting; or a ")".
    waiting: list[tuple[Node, str, int, int] | str] = [")\n", (root, "(", 0, 1)]
    while waiting:
        entry = waiting.pop()
        if isinstance(entry, str):
            parts.append(entry)
            continue
        node, opening, weight, nesting = entry
        values = _values(header, node, letters)
        weight += sum(weight_of(value) for _, value in values)
        _check(weight, nesting)
        parts.append(opening + _node(values))
        children = node.branches(keep=False)
        if len(children) == 1:
            waiting.append((children[0], "", weight, nesting))
        else:
            for child in reversed(children):
                waiting += [")", (child, "\n(", weight, nesting + 1)]
        if len(parts) >= _PIECE_NODES:
            yield "".join(parts)
            parts.clear()
    yield "".join(parts)


def _values(header: Header, node: Node, letters: dict[str, str]) -> list[tuple[str, str]]:
    """The names and escaped values of a node's properties."""
    values = [(node.color[0].upper(), letters[node.move])] if node.move else []
    properties = node.properties or []
    if node.parent is None:
        values += [("FF", "4"), ("GM", CONNECT6 if header.rule == "connect6" else GOMOKU)]
        values += [("CA", "UTF-8"), ("SZ", str(header.size))]
        if header.rule and not any(p.name == "RU" and _agrees(header, p) for p in properties):
            values.append(("RU", header.rule))
    for p in properties:
        if p.name == "RU" and not _agrees(header, p):
            values.append((OTHER_META, escape(f"rules:{p.value}")))
        else:
            values.append((p.name, p.escaped or escape(p.value)))
    if node.comment:
        values.append(("C", escape(node.comment)))
    if node.labels:
        values += [("LB", f"{letters[at]}:{escape(text)}") for at, text in node.labels.items()]
    if header.is_merged and (node.parent is None or node.tally != node.parent.tally):
        values.append((TALLY, ":".join(map(str, node.tally))))
    return values


def _agrees(header: Header, stated: Property) -> bool:
    """Whether a reader would take the tree's rule from the file's own words for it."""
    return rule_named(stated.value) == header.rule


def _node(values: list[tuple[str, str]]) -> str:
    by_name: dict[str, list[str]] = {}
    for name, value in values:
        if len(value) + len("[]") > _limits.RECORD_BYTES:
            limit = f"{_limits.RECORD_BYTES:,} characters"
            raise RecordError(f"a text is longer than the limit of {limit}")
        by_name.setdefault(name, []).append(value)
    return ";" + "".join([f"{name}[{']['.join(texts)}]" for name, texts in by_name.items()])


def _check(weight: int, nesting: int) -> None:
    if weight > _limits.PROPERTIES:
        raise RecordError(f"a line has more than the limit of {_limits.PROPERTIES:,} properties")
    if nesting > _limits.NESTING:
        raise RecordError(f"it has more than the limit of {_limits.NESTING:,} nested variations")
