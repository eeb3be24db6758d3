"""The forms in which users give positions: grids, boards, moves, columns and environments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs

# Actions as a table holds them in text: "[112, 113]" or "112 113", but not pairs like "7,7 8,8".
_ACTIONS = re.compile(r"\d+(?:\s*,\s*\d+)*|\d+(?:\s+\d+)*", re.ASCII)


def listed(column: Any) -> Any:
    """A column of pandas, Polars, Arrow or numpy as a list. Anything else is left as it is."""
    if isinstance(column, np.ndarray):
        return column.tolist() if column.dtype.kind in "OUT" and column.ndim == 1 else column
    convert = getattr(column, "to_pylist", None) or getattr(column, "to_list", None)
    return convert() if convert else column


def as_batch(
    positions: Any, rule: str | None, size: int | None, to_move: Any, threads: int | None
) -> tuple[_core.Batch, tuple[int, ...]]:
    """The positions, and the axes that come before those of one result."""
    if isinstance(positions, Board | str):
        return as_batch([positions], rule, size, to_move, threads)[0], ()
    environment = getattr(positions, "unwrapped", None)
    if isinstance(games := getattr(environment, "_games", None), _core.Games):
        batch, boards = _core.Batch.of_games(games, threads), games.boards
        lead: tuple[int, ...] = (batch.count,) if hasattr(environment, "num_envs") else ()
    elif _holds_boards(items := listed(positions), is_column=items is not positions):
        read = _boards(items, rule, size)
        batch, boards = _core.Batch.of_boards(read, rule, threads), read.copy
        lead = (batch.count,)
    else:
        grids = inputs.grids(items)
        grids, lead = (
            grids.reshape(-1, *grids.shape[-2:]) if grids.ndim == 2 else grids,
            grids.shape[:-2],
        )
        movers = None if to_move is None else inputs.movers(to_move, len(grids))
        batch, to_move = (
            _core.Batch.of_grids(grids, "freestyle" if rule is None else rule, movers, threads),
            None,
        )
    if batch.count and (rule not in (None, batch.rule) or size not in (None, batch.size)):
        raise ValueError(
            f"the positions are {batch.rule} on size {batch.size}, against rule or size"
        )
    if to_move is not None:
        actual = [1 if board.to_move == "black" else -1 for board in boards()]
        if (inputs.movers(to_move, batch.count) != actual).any():
            raise ValueError("to_move disagrees with the boards, which know their own mover")
    return batch, lead


def _holds_boards(items: Any, is_column: bool) -> bool:
    """Lists of actions are moves only in a column. In a list they are the rows of a grid."""
    if not isinstance(items, Sequence) or isinstance(items, bytes):
        return False
    return (
        not items
        or isinstance(items[0], Board | str | None)
        or (is_column and np.ndim(items[0]) < 2)
    )


def _boards(items: Sequence[Any], rule: str | None, size: int | None) -> list[Board]:
    boards = list(items)
    for index, item in enumerate(boards) if set(map(type, boards)) - {Board} else ():
        try:
            boards[index] = item if isinstance(item, Board) else read_position(item, rule, size)
        except (TypeError, ValueError) as error:
            raise type(error)(f"position {index}: {error}") from None
    return boards


def read_position(item: Any, rule: str | None, size: int | None) -> Board:
    """A board of its own from a board, typed moves, or a list of moves, which may be text too."""
    if isinstance(item, Board):
        if rule not in (None, item.rule) or size not in (None, item.size):
            raise ValueError(f"the board is {item.rule} on size {item.size}, against rule or size")
        return item.copy()
    if item is None or isinstance(item, float):
        raise TypeError("the position is missing; the empty board is []")
    if isinstance(item, np.ndarray) and item.ndim > 1:
        raise TypeError("a grid is no list of moves; make a Board with Board.from_array")
    if isinstance(item, str) and (text := item.strip())[:1] in "[0123456789":
        inner = re.sub("[\"']", "", text[1:-1]).strip() if text[:1] + text[-1:] == "[]" else text
        item = list(map(int, re.findall(r"\d+", inner))) if _ACTIONS.fullmatch(inner) else inner
    return Board(listed(item), "freestyle" if rule is None else rule, size)
