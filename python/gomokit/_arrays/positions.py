"""The forms in which users give positions: grids, boards, moves, columns and environments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs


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
    elif _holds_boards(positions := listed(positions)):
        read = _boards(positions, rule, size)
        batch, boards = _core.Batch.of_boards(read, rule, threads), read.copy
        lead = (batch.count,)
    else:
        grids = inputs.grids(positions)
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


def _holds_boards(positions: Any) -> bool:
    is_list = isinstance(positions, Sequence) and not isinstance(positions, bytes)
    return is_list and (not positions or isinstance(positions[0], Board | str | None))


def _boards(positions: Sequence[Any], rule: str | None, size: int | None) -> list[Board]:
    boards = list(positions)
    for index, moves in enumerate(boards) if set(map(type, boards)) - {Board} else ():
        if isinstance(moves, str):
            try:
                boards[index] = Board(moves, "freestyle" if rule is None else rule, size)
            except ValueError as error:
                raise type(error)(f"position {index}: {error}") from None
    return boards
