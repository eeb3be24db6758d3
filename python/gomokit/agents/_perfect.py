"""Perfect play, where it can be computed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs
from gomokit._support.stored import stored
from gomokit.agents._agent import THREADS, Choice, LibraryAgent, Roster, ask


@stored("gomokit.agents")
class Perfect(LibraryAgent):
    """The agent "perfect": a move of the best exact value, drawn by the seed. It raises a
    `ValueError` in a position that is too hard for `gomokit.exact_values`' usual budget."""

    def actions(self, boards: Sequence[Board], seeds: Sequence[int]) -> list[int]:
        return _core.perfect_actions(inputs.seed(self.seed), boards, seeds, THREADS.get())

    def _player(self, roster: Roster) -> _core.Player:
        return roster.hosted(self)

    def _labels(
        self, boards: list[Board], seeds: Sequence[int], threads: int | None
    ) -> list[Choice]:
        """The exact value, and equal shares for all the moves that keep it."""
        values = np.empty((len(boards), boards[0].size ** 2), np.float32)
        _core.Batch.of_boards(boards, None, threads).exact_values(values, None)
        best = np.nanmax(values, 1)
        is_best = values == best[:, None]
        policies = (is_best / is_best.sum(1, keepdims=True)).astype(np.float32)
        return list(map(Choice, ask(self, boards, seeds, threads), policies, best.tolist()))

    def _settings(self) -> dict[str, Any]:
        return {"seed": self.seed}
