"""The methods of `Board` that are written in Python. Importing this adds them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs
from gomokit._support.explanations import Explanation, Row, Shape

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def from_array(
    cls: type[Board], grid: ArrayLike, to_move: str | int | None = None, rule: str = "freestyle"
) -> Board:
    """Sets up the stones of an `(S, S)` grid of +1 (black), -1 (white) and 0.

    `to_move=None` infers the mover from the stone counts.
    """
    return _core.board_of_grid(inputs.one_grid(grid), to_move, rule)


def from_text(cls: type[Board], text: str, rule: str | None = None) -> Board:
    """Reads what `print(board)` shows, a bare diagram of `X`, `O` and dots, or moves."""
    from gomokit.records._diagram import board_from_text

    return board_from_text(text, rule)


def explain(self: Board, point: _core._Point) -> Explanation:
    """Why a point is or is not forbidden for Black, with the stones of each line through it.

    >>> Board("h8 a1 i8 a3 j9 a5 j10 a7", rule="renju").explain("j8").forbidden
    'double_three'
    """
    found = _core.explanation(self, point)
    lines = [Row(**row | {"extensions": dict(row["extensions"])}) for row in found.pop("lines")]
    return Explanation(**found, lines=lines)


def shapes(self: Board) -> list[Shape]:
    """Each shape that `shape_counts` counts, as its `name`, `color` and `stones`."""
    return [Shape(**shape) for shape in _core.shapes(self)]


def show(self: Board, heatmap: ArrayLike | None = None, **options: Any) -> Any:
    """The board as SVG text that displays itself in a notebook.

    `heatmap` is `(S*S,)` or `(S, S)`. `line=` draws a continuation, and `caption=` a text.
    """
    from gomokit import _display

    return _display.show(self, heatmap, **options)


def _repr_svg_(self: Board) -> Any:
    return show(self)._repr_svg_()


def _repr_mimebundle_(self: Board, **options: object) -> Any:
    return show(self)._repr_mimebundle_(**options)


for _method in explain, shapes, show, _repr_svg_, _repr_mimebundle_:
    setattr(Board, _method.__name__, _method)
for _constructor in from_array, from_text:
    setattr(Board, _constructor.__name__, classmethod(_constructor))
