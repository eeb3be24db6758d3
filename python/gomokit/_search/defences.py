"""Which moves stop what the opponent threatens."""

from __future__ import annotations

from collections.abc import Iterable

from gomokit import _core
from gomokit._core import Board
from gomokit._search.scoring import SOLVE_NODES
from gomokit._support.stored import stored

# A search by threats may never run out of moves, and a board has hundreds to try.
_THREATS_NODES = 200_000
_CONNECT6_NODES = 10_000  # These take about as long.


@stored()
class Defences(list[str]):
    """The moves that were shown to hold. `undecided` has those for which the budget ran out."""

    def __init__(self, moves: Iterable[str] = (), undecided: Iterable[str] = ()) -> None:
        super().__init__(moves)
        self.undecided = list(undecided)

    def __repr__(self) -> str:
        moves = super().__repr__()
        return f"Defences({moves}, undecided={self.undecided})" if self.undecided else moves


def defences(
    board: Board,
    method: str = "threats",
    *,
    nodes: int | None = None,
    seconds: float | None = None,
    threads: int | None = None,
) -> Defences:
    """The mover's moves after which the opponent is shown to have no win by that `method`.

    The budget is for each move: by default that of `solve`, but for "threats" 200,000 nodes, or
    10,000 in Connect6. Moves for which it runs out are in the result's `undecided`. With two stones
    left in a Connect6 turn, a stone is listed if some second stone completes a defence. With rows
    of three or four, every forced win counts.

    >>> defences(Board("h8 a1 i8 a3 j8"))
    ['g8', 'k8']
    """
    if not isinstance(board, Board):
        raise TypeError(f"expected a Board, not {type(board).__name__}")
    if nodes is None and seconds is None:
        by_threats = _CONNECT6_NODES if board.rule == "connect6" else _THREATS_NODES
        nodes = by_threats if method == "threats" else SOLVE_NODES
    return Defences(*_core.defences(board, method, nodes, seconds, threads))
