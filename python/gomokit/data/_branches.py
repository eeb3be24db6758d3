"""Positions just off a dataset's games, after moves that only look good."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gomokit._arrays.batch import priors
from gomokit._core import Board
from gomokit._support.weights import Source, opened

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gomokit.data._dataset import Dataset

# Above 1, so that less likely moves get their turn too.
_TEMPERATURE = 1.5
_REPLIED_SHARE = 0.5


def branches(data: Dataset, share: float, rng: np.random.Generator, weights: Source) -> list[Board]:
    opened(weights)  # Refuses bad ones even if no position is chosen.
    games, found = enumerate(data.games()), []
    place, game = next(games, (0, None))
    extras = ["game", "ply", "move"]
    for batch in data.batches(4096, ["black_to_move"], shuffle=False, extras=extras, decided=False):
        rows, boards = np.flatnonzero(rng.random(len(batch.ply)) < share), []
        for wanted, ply in zip(batch.game[rows].tolist(), batch.ply[rows].tolist(), strict=True):
            while place < wanted:
                place, game = next(games)
            assert game is not None
            boards.append(game.board(ply))
        best, played = batch.policy[rows].argmax(1), batch.move[rows]
        barred = np.stack([best, np.where(played < 0, best, played)])
        boards = _after_likely_moves(boards, rng, weights, barred)
        replied = round(_REPLIED_SHARE * len(boards) + rng.uniform(-0.5, 0.5))
        boards = [boards[row] for row in rng.permutation(len(boards))]
        found += _after_likely_moves(boards[:replied], rng, weights) + boards[replied:]
    return found


def _after_likely_moves(
    boards: list[Board],
    rng: np.random.Generator,
    weights: Source,
    barred: NDArray[np.intp] | None = None,
) -> list[Board]:
    """Plays on the boards, and returns those that had such a move and still go on."""
    if not boards:
        return []
    odds = priors(boards, weights=weights).astype(np.float64) ** (1 / _TEMPERATURE)
    if barred is not None:
        odds[np.arange(len(boards)), barred] = 0
    totals = odds.cumsum(1)
    moves = (totals <= rng.random((len(boards), 1)) * totals[:, -1:]).sum(1)
    rows = np.flatnonzero(totals[:, -1]).tolist()
    for row in rows:
        boards[row].play(moves[row])
    return [boards[row] for row in rows if not boards[row].is_over]
