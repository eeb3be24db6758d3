"""The built-in agents by name, and anything that can play as an agent."""

from __future__ import annotations

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs
from gomokit._support.attributes import fixed
from gomokit._support.stored import stored
from gomokit.agents._agent import BatchAgent, LibraryAgent, NativeAgent, Player, UserAgent, is_ours
from gomokit.agents._engine import Engine
from gomokit.agents._perfect import Perfect

NAMES = ["random", "blocker", "greedy", "engine", "perfect"]


@stored("gomokit.agents")
class Heuristic(NativeAgent):
    """The agent "random", "blocker" or "greedy". Called with a board, it draws from a stream of its
    own, so that games played by hand differ. Elsewhere it follows the games' seeds."""

    name: str

    def __init__(self, name: str, seed: int | None = 0) -> None:
        vars(self).update(name=name, seed=inputs.seed(seed))
        self._rng = _core.scramble(self.seed)
        self._native()

    def __call__(self, board: Board) -> int:
        action, vars(self)["_rng"] = _core.heuristic_move(self.name, board, self._rng)
        return action

    def _native(self) -> _core.Player:
        return _core.Player.heuristic(self.name, self.seed)

    def _settings(self) -> dict[str, object]:
        return {"name": self.name, "seed": self.seed}

    def _refusal(self, name: str) -> str:
        return fixed(self, name)

    def __repr__(self) -> str:
        return f"<{self.name} agent>"


def get(name: str, seed: int | None = 0) -> BatchAgent:
    """The built-in agent "random", "blocker", "greedy", "engine" or "perfect". `seed` decides
    its ties.

    >>> board = Board("h8 a1 h9 a3 h10 a5 h11 h7")
    >>> board.name(get("blocker")(board))
    'h12'
    """
    if isinstance(name, str) and name not in NAMES:
        raise ValueError(f"unknown agent {name!r}; choose from {', '.join(NAMES)}")
    if name == "perfect":
        return Perfect(seed)
    return Engine(seed=seed) if name == "engine" else Heuristic(name, seed)


def as_agent(player: Player) -> LibraryAgent:
    agent = get(player) if isinstance(player, str) else player
    if not callable(agent):
        raise TypeError(f"a player is an agent's name or a callable, not {player!r}")
    kind = type(agent)
    if isinstance(agent, LibraryAgent) and is_ours(agent.actions) and is_ours(kind.__call__):
        return agent
    return UserAgent(agent)
