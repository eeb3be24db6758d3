"""What a `GameTree` hands out: its dictionaries, and its short table."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from gomokit._support.markup import printable, table

if TYPE_CHECKING:
    from gomokit.records._tree import GameTree

# Each half of Renju's openings has 13.
_ROWS, _NARROW_ROWS = 13, 5
_LINE_MOVES, _TEXT_WIDTH = 6, 60
_CHANGES = (
    "__setitem__",
    "__delitem__",
    "__ior__",
    "clear",
    "pop",
    "popitem",
    "setdefault",
    "update",
)


class _OfNode(dict[str, Any]):
    """A dictionary that is made afresh for each caller, so a change to it alone would be lost."""

    def __init__(self, items: dict[str, Any], node: GameTree) -> None:
        super().__init__(items)
        self._node = node

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Children(_OfNode):
    def _repr_html_(self) -> str:
        return html(self._node)


class Labels(_OfNode):
    """Changes are passed on to the node."""


def _refuse(*_arguments: object, **_options: object) -> NoReturn:
    raise TypeError("children cannot be changed in place; call add(move) on the node")


def _passed_on(method: str) -> Callable[..., Any]:
    def change(self: Labels, *arguments: object, **options: object) -> Any:
        labels = dict(self._node.labels)
        answer = getattr(labels, method)(*arguments, **options)
        self._node.labels = labels
        dict.clear(self)
        dict.update(self, self._node.labels)
        return self if answer is labels else answer

    return change


for _method in _CHANGES:
    setattr(Children, _method, _refuse)
    setattr(Labels, _method, _passed_on(_method))


def text(node: GameTree) -> str:
    moves = list(node.children)
    following = " ".join(moves[:_ROWS]) + " ..." * (len(moves) > _ROWS)
    return f"<GameTree: {_place(node)}; {f'next {following}' if moves else 'no moves follow'}>"


def html(node: GameTree) -> str:
    games = sum(node._tally()) if node._header.is_merged else 0
    facts = [_place(node), f"{games:,} game{'s' * (games > 1)}" if games else ""]
    facts += [_short(node.comment), "" if node.children else "No moves follow"]
    return moves_table(node, ". ".join(fact.rstrip(".") for fact in facts if fact))


def moves_table(node: GameTree, title: str, is_narrow: bool = False) -> str:
    """A row for each of the first children, without the columns that none of them fills."""
    children, labels, rows = node.children, node.labels, []
    for move, child in list(children.items())[: _NARROW_ROWS if is_narrow else _ROWS]:
        counts = _counts(child)
        if is_narrow:
            counts = {"Black-draw-White": "-".join(filter(None, list(counts.values())[1:]))}
        row = {"move": move, "label": _short(label_of(labels, child))} | counts
        row |= {"comment": _short(child.comment), "then": "" if is_narrow else _main_line(child)}
        rows.append(row)
    columns = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
    cells = [[row[name] for name in columns] for row in rows]
    if left_out := len(children) - len(rows):
        cells.append([f"{left_out} more", *[""] * (len(columns) - 1)])
    return table(cells, columns or None, title)


def label_of(labels: dict[str, str], child: GameTree) -> str:
    """A move's label, which books put on its point either before it is played or after."""
    move = str(child.move)
    return labels.get(move) or child.labels.get(move, "")


def _counts(node: GameTree) -> dict[str, str]:
    black, draw, white, _ = tally = node._tally()
    counts = {"games": sum(tally), "Black": black, "draw": draw, "White": white}
    return {name: f"{count:,}" if any(tally) else "" for name, count in counts.items()}


def _main_line(node: GameTree) -> str:
    moves: list[str] = []
    while children := node.children:
        if len(moves) == _LINE_MOVES:
            return " ".join(moves) + "\N{HORIZONTAL ELLIPSIS}"
        move, node = next(iter(children.items()))
        moves.append(move)
    return " ".join(moves)


def _place(node: GameTree) -> str:
    moves = " ".join(node._moves())
    return f"{node.rule or 'no rule'}, {node.size}x{node.size}" + (f", after {moves}" * bool(moves))


def _short(text: str) -> str:
    text = printable(" ".join(text.split()))
    return text if len(text) <= _TEXT_WIDTH else text[:_TEXT_WIDTH] + "\N{HORIZONTAL ELLIPSIS}"
