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
    return cycle(turn_order(start))


def turn_order(start: Board) -> tuple[str, ...]:
    """The colours of the first moves, which then repeat."""
    return _turn_order(start.rule, start.to_move, start.stones_left)


@cache
def _turn_order(rule: str, to_move: str, stones_left: int) -> tuple[str, ...]:
    board, colors = Board.from_stones(None, None, to_move, rule, None, stones_left), list[str]()
    for _ in range(_PERIOD):
        colors.append(board.to_move)
        board.play(PASS)
    return tuple(colors)


def mover_after(start: Board, moves: int) -> str:
    return next(islice(movers(start), moves, None))


def opens_like_connect6(colors: Sequence[str]) -> bool:
    return list(colors[:3]) == list(islice(movers(Board(rule="connect6")), 3))


def add_in_turn(
    moves: list[str], order: tuple[str, ...], color: str, move: str, line: int | None = None
) -> None:
    """Adds a move whose colour a file states, so that it cannot end up with the other colour."""
    due = order[len(moves) % _PERIOD]
    if color != due:
        # One written pass may give up both stones of a Connect6 turn.
        if not (moves[-1:] == [PASS] and due == order[(len(moves) - 1) % _PERIOD]):
            reason = f"move {len(moves) + 1} ({move}) is {color}'s, but it is {due}'s turn"
            raise RecordError(reason, line=line)
        moves.append(PASS)
    moves.append(move)
