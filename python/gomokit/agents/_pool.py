"""A league of agents as one opponent."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs
from gomokit._support.attributes import fixed
from gomokit._support.stored import stored
from gomokit.agents._agent import THREADS, Choice, LibraryAgent, Player, Roster, ask, described
from gomokit.agents._named import as_agent


@stored("gomokit.agents")
class Pool(LibraryAgent):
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
        vars(self)["seed"] = inputs.seed(seed)
        if isinstance(members, str) or not isinstance(members, Iterable):
            raise TypeError(f"members must be a list of agents or names, not {members!r}")
        self._members = tuple(members)
        self._agents = list(map(as_agent, self._members))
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
        return self._from_members(ask, boards, seeds, THREADS.get())

    def _labels(
        self, boards: list[Board], seeds: Sequence[int], threads: int | None
    ) -> list[Choice]:
        return self._from_members(lambda one, *games: one._labels(*games), boards, seeds, threads)

    def _from_members(
        self,
        method: Callable[..., list[Any]],
        boards: Sequence[Board],
        seeds: Sequence[int],
        threads: int | None,
    ) -> list[Any]:
        """Calls `method` once for each member, about the games that it plays."""
        stand_ins = [_core.Player.hosted(0)] * len(self._agents)
        drawn = _core.Player.pool(stand_ins, self._weights, self.seed).members(seeds)
        answers: dict[int, Any] = {}
        for member in sorted(set(drawn)):
            games = [game for game, one in enumerate(drawn) if one == member]
            own = [boards[game] for game in games], [seeds[game] for game in games]
            answers |= zip(games, method(self._agents[member], *own, threads), strict=True)
        return [answers[game] for game in range(len(boards))]

    def _player(self, roster: Roster) -> _core.Player:
        members = [agent._player(roster) for agent in self._agents]
        return _core.Player.pool(members, self._weights, self.seed)

    def _settings(self) -> dict[str, Any]:
        members = list(map(described, self._agents))
        return {"members": members, "chances": self._weights, "seed": self.seed}

    def _refusal(self, name: str) -> str:
        return fixed(self, name)

    def __repr__(self) -> str:
        return f"Pool({list(self._members)}, weights={self._weights}, seed={self.seed})"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_agents": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _agents=list(map(as_agent, state["_members"])))
