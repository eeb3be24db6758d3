"""Whose move each one is. The order comes from `Board`; a pass takes the place of one stone."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from gomokit._core import Board
from gomokit.records._error import RecordError
from gomokit.records._notation import PASS


class Turn(NamedTuple):
    to_move: str
    stones_left: int


@cache
def _cycle(rule: str) -> list[Turn]:
    board, turns = Board(rule=rule), []
    while (turn := Turn(board.to_move, board.stones_left)) not in turns:
        turns.append(turn)
        board.play(len(turns))
    return turns


def turn_at(rule: str, ply: int) -> Turn:
    """The turn after `ply` moves."""
    cycle = _cycle(rule)
    return cycle[ply % len(cycle)]


def opens_like_connect6(colors: Sequence[str]) -> bool:
    return list(colors[:3]) == [turn_at("connect6", ply).to_move for ply in range(3)]


def add_move(moves: list[str], rule: str, color: str, move: str) -> None:
    """Appends a move whose colour the file states, so that it cannot end up with the other one."""
    # One written pass may give up both stones of a Connect6 turn.
    due = turn_at(rule, len(moves))
    if due.to_move != color and moves[-1:] == [PASS]:
        while turn_at(rule, len(moves)).to_move == turn_at(rule, len(moves) - 1).to_move:
            moves.append(PASS)
        due = turn_at(rule, len(moves))
    if due.to_move != color:
        raise RecordError(
            f"move {len(moves) + 1} ({move}) is {color}'s, but in {rule} it is {due.to_move}'s turn"
        )
    moves.append(move)
