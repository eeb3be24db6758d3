"""Making an agent keep to a manager's clock, where it can."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gomokit._core import Board
from gomokit._search.mcts import MCTS
from gomokit.agents import Engine, External
from gomokit.agents._agent import Player, ask, check_playable
from gomokit.agents._named import as_agent


class Clocked:
    def __init__(self, player: Player) -> None:
        self._agent: Any = Engine(seconds=1e6) if player == "engine" else player
        self._asked = as_agent(self._agent)
        self.knows_swap2 = isinstance(self._agent, Engine)
        if isinstance(self._agent, Engine):  # Its table is made now, not on the first move's clock.
            with self._limited(None, 1):
                self._agent._native()

    def move(self, board: Board, game: int, nodes: int | None, seconds: float) -> int:
        check_playable(board)
        if isinstance(self._agent, External):  # Here its start is on the clock too.
            start = time.monotonic()
            self._agent._prepare(board)
            seconds = max(0, seconds - (time.monotonic() - start))
        if isinstance(self._asked, MCTS):
            point = self._asked._labels([board], [game], None, seconds)[0].action
        else:
            with self._limited(nodes, seconds):
                [point] = ask(self._asked, [board], [game], None)
        board.copy().play(action := board.action(point))
        return action

    def swap2(self, board: Board, nodes: int | None, seconds: float) -> str | list[int]:
        with self._limited(nodes, seconds):
            answer: str | list[int] = self._agent.swap2(board)
        return answer

    @contextmanager
    def _limited(self, nodes: int | None, seconds: float) -> Iterator[None]:
        """For a while, the agent's limits are the lower of its own and these."""
        limits: dict[str, Any] = {}
        if isinstance(self._agent, Engine):
            limits = {"nodes": nodes, "seconds": seconds}
        elif isinstance(self._agent, External):
            limits = {"seconds": seconds}
        own = {name: getattr(self._agent, name) for name in limits}
        try:
            for name, limit in limits.items():
                given = [one for one in (own[name], limit) if one is not None]
                setattr(self._agent, name, min(given, default=None))
            yield
        finally:
            for name, limit in own.items():
                setattr(self._agent, name, limit)
