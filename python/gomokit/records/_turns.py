"""Whose move each one is, legal or not. The order comes from passing on an empty `Board`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import cycle, islice

from gomokit._core import Board
from gomokit.records._error import RecordError
from gomokit.records._notation import PASS

# With one stone a turn or two, the colours repeat after this many moves.
_PERIOD = 4


def movers(start: Board) -> Iterator[str]:
    """The colour of each move from `start`, without end."""
    return cycle(_first_movers(start.rule, start.to_move, start.stones_left))


@cache
def _first_movers(rule: str, to_move: str, stones_left: int) -> list[str]:
    board, colors = Board.from_stones(None, None, to_move, rule, None, stones_left), list[str]()
    for _ in range(_PERIOD):
        colors.append(board.to_move)
        board.play(PASS)
    return colors


def mover_after(start: Board, moves: int) -> str:
    return next(islice(movers(start), moves, None))


def opens_like_connect6(colors: Sequence[str]) -> bool:
    return list(colors[:3]) == list(islice(movers(Board(rule="connect6")), 3))


class MovesInTurn:
    """Gathers moves whose colours a file states, so that none can end up with the other colour."""

    def __init__(self, start: Board) -> None:
        self.moves: list[str] = []
        self._movers = movers(start)
        self._last_mover, self.to_move = "", next(self._movers)

    def add(self, color: str, move: str, line: int | None = None) -> None:
        if color != self.to_move:
            # One written pass may give up both stones of a Connect6 turn.
            if not (self.to_move == self._last_mover and self.moves[-1] == PASS):
                number = len(self.moves) + 1
                reason = f"move {number} ({move}) is {color}'s, but it is {self.to_move}'s turn"
                raise RecordError(reason, line=line)
            self.add(self.to_move, PASS)
        self.moves.append(move)
        self._last_mover, self.to_move = color, next(self._movers)
