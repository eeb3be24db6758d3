"""A league of agents as one opponent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gomokit import _core, agents
from gomokit._core import Board
from gomokit._support import inputs
from gomokit.agents._base import THREADS, BatchAgent, Player, ask

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Pool(BatchAgent):
    """Draws one of `members` for each game, in proportion to `weights`, and keeps it for that game.

    Each member is asked once for all the games that wait for it. In an environment,
    `info["opponent"]` is the member's index. A pool does not change: make a new one and pass it to
    `set_opponent`.

    >>> Pool(["blocker", "greedy"], weights=[1, 3]).weights
    (0.25, 0.75)
    """

    def __init__(
        self,
        members: Iterable[Player],
        weights: Iterable[float] | None = None,
        *,
        seed: int | None = 0,
    ) -> None:
        super().__init__(seed)
        if isinstance(members, str) or not isinstance(members, Iterable):
            raise TypeError(f"members must be a list of agents or names, not {members!r}")
        self._members = tuple(members)
        self._agents = [agents._batched(member) for member in self._members]
        given = [1.0] * len(self._agents) if weights is None else list(weights)
        odds = [inputs.amount("a weight", weight, 1e300) for weight in given]
        if len(odds) != len(self._agents):
            raise ValueError(f"there are {len(self._agents)} members, but {len(odds)} weights")
        if not sum(odds):
            raise ValueError("a pool needs a member whose weight is above 0")
        self._weights = tuple(weight / sum(odds) for weight in odds)

    @property
    def members(self) -> tuple[Player, ...]:
        return self._members

    @property
    def weights(self) -> tuple[float, ...]:
        """Each member's chance."""
        return self._weights

    def actions(self, boards: Sequence[Board], seeds: Sequence[int]) -> list[Any]:
        drawn, actions = self._drawn(seeds), np.empty(len(boards), object)
        for member in np.unique(drawn).tolist():
            games = np.flatnonzero(drawn == member).tolist()
            own = [boards[game] for game in games], [seeds[game] for game in games]
            answers = ask(self._agents[member], *own, THREADS.get())
            actions[games] = np.fromiter(answers, object, len(games))
        return list(actions)

    def _drawn(self, seeds: Sequence[int] | NDArray[np.uint64]) -> NDArray[np.intp]:
        """The member of each game. Its seed lasts as long as the game, so nothing is remembered."""
        own = np.uint64(inputs.child_seed(self.seed, len(self._agents)))
        totals = np.cumsum(self._weights)
        draws = _core.uniforms(np.asarray(seeds, np.uint64) ^ own)
        return np.searchsorted(totals / totals[-1], draws, side="right")

    def _deciders(self) -> list[BatchAgent]:
        return [decider for agent in self._agents for decider in agent._deciders()]

    def _settings(self) -> dict[str, Any]:
        members = [repr(agent) for agent in self._agents]
        return {"members": members, "weights": self._weights, "seed": self.seed}
