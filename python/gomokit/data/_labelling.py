"""Labels for chosen positions of games that have been played."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gomokit._arrays.batch import evaluate
from gomokit._core import Board, IllegalMoveError
from gomokit.agents._agent import Choice, LibraryAgent, one_hot_choices
from gomokit.data._table import Labels, labels_of
from gomokit.records import Game

# A network is asked about the positions of several games at once, up to about this many.
_DEVICE_POSITIONS = 1024


@dataclass(frozen=True)
class Labeller:
    """Without an agent, the policy is the move that was played. The bar counts games."""

    agent: LibraryAgent | None
    fills_a_device: bool
    threads: int | None
    bar: Any

    def labels(self, games: list[Game], plies: list[list[int]]) -> Labels:
        least = _DEVICE_POSITIONS if self.fills_a_device else 0
        choices: list[Choice] = []
        waiting: list[tuple[Board, str | None, int]] = []
        for number, (game, wanted) in enumerate(zip(games, plies, strict=True), 1):
            waiting += [(board, move, number) for board, move in _positions(game, wanted)]
            if len(waiting) >= least or number == len(games):
                choices += self._choices(waiting)
                waiting = []
            self.bar.update()
        made = iter(choices)
        return labels_of([[(ply, next(made)) for ply in wanted] for wanted in plies])

    def _choices(self, positions: list[tuple[Board, str | None, int]]) -> list[Choice]:
        playable = [position for position in positions if not position[0].is_over]
        found = iter(self._ask(*map(list, zip(*playable, strict=True))) if playable else [])
        return [_at_the_end(board) if board.is_over else next(found) for board, *_ in positions]

    def _ask(self, boards: list[Board], moves: list[str], seeds: list[int]) -> list[Choice]:
        if self.agent is None:
            return one_hot_choices(boards, moves)
        choices = self.agent._labels(boards, seeds, self.threads)
        for board, choice in zip(boards, choices, strict=True):
            try:
                board.copy().play(choice.action)
            except IllegalMoveError as error:
                after = " ".join(board.moves) or "no moves"
                raise IllegalMoveError(f"{self.agent!r}, after {after}: {error}") from None
        return choices


def _positions(game: Game, plies: list[int]) -> Iterator[tuple[Board, str | None]]:
    """The board after each of the rising `plies`, and the move that was played there."""
    board, played = game.board(0), 0
    for ply in plies:
        for move in game.moves[played:ply]:
            board.play(move)
        played = ply
        yield board.copy(), game.moves[ply] if ply < len(game.moves) else None


def _at_the_end(board: Board) -> Choice:
    return Choice(-1, np.zeros(board.size**2, np.float32), float(evaluate(board)))
