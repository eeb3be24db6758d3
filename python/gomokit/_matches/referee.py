"""Asking the players of a match that live in Python, and judging their faults."""

from __future__ import annotations

import copy
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from gomokit._core import Board
from gomokit.agents import EngineError
from gomokit.agents._agent import Host, NativeAgent, Roster, ask

# An action, or why the game is lost.
_Reply = int | str


@dataclass(frozen=True)
class Referee:
    timeout: float | None
    on_fault: str | None
    threads: int

    @property
    def judges_every_move(self) -> bool:
        return self.timeout is not None or self.on_fault == "lose"

    def asking(
        self, roster: Roster, stack: ExitStack
    ) -> Callable[[int, list[Board], list[int]], list[_Reply]]:
        """The `ask` of a series. `stack` ends the programs that it starts."""
        replies = [
            stack.enter_context(_Processes(host, self)).replies
            if host.is_program
            else partial(self.replies, host)
            for host in roster.hosts
        ]
        return lambda host, boards, seeds: replies[host](boards, seeds)

    def replies(self, host: Host, boards: list[Board], seeds: Sequence[int]) -> list[_Reply]:
        # A bare function is asked board by board anyway, and must not be asked twice.
        takes_many = host.batch or isinstance(host.agent, NativeAgent)
        if len(boards) > 1 and self.timeout is None and takes_many:
            try:
                points = ask(host.agent, boards, seeds, self.threads)
            except Exception:
                if self.on_fault != "lose":
                    raise
            else:
                return list(map(self._judged, boards, points))
        # One by one, to time each move or to find the games that it fails in.
        return [self.reply(host, board, seed) for board, seed in zip(boards, seeds, strict=True)]

    def reply(self, host: Host, board: Board, seed: int) -> _Reply:
        try:
            if host.is_program:
                host.agent._prepare(board)  # Starting has a time limit of its own.
            start = time.perf_counter()
            [point] = ask(host.agent, [board], [seed], 1)
            taken = time.perf_counter() - start
        except Exception as error:
            return self._fault(error, f"{type(error).__name__}: {error}")
        if self.timeout is not None and taken > self.timeout:
            late = f"ran out of time: a move took {taken:.3g} s"
            if self.on_fault == "raise":
                raise TimeoutError(f"{host.agent!r} {late}")
            return late
        return self._judged(board, point)

    def _judged(self, board: Board, point: Any) -> _Reply:
        try:
            action = board.action(point)
            board.copy().play(action)
        except (TypeError, ValueError) as error:
            return self._fault(error, f"illegal move: {error}")
        return action

    def _fault(self, error: Exception, reason: str) -> str:
        if self.on_fault == "lose" or (self.on_fault is None and isinstance(error, EngineError)):
            return reason
        raise error


class _Processes:
    """An external engine plays one game at a time, so each thread has a copy of it."""

    def __init__(self, host: Host, referee: Referee) -> None:
        self._referee, self._threads = referee, ThreadPoolExecutor(referee.threads)
        # By the seed of the game that each played last, the longest idle first.
        self._engines = {
            -1 - index: host._replace(agent=copy.copy(host.agent))
            for index in range(referee.threads)
        }

    def replies(self, boards: list[Board], seeds: list[int]) -> list[_Reply]:
        replies: list[_Reply] = []
        for first in range(0, len(boards), step := len(self._engines)):
            games = list(
                zip(boards[first : first + step], seeds[first : first + step], strict=True)
            )
            jobs = [
                self._threads.submit(self._referee.reply, engine, *game)
                for engine, game in zip(self._for([seed for _, seed in games]), games, strict=True)
            ]
            replies += [job.result() for job in jobs]
        return replies

    def _for(self, seeds: list[int]) -> list[Host]:
        """A game keeps its process if it can, as the engine has then been thinking along."""
        spare = (seed for seed in list(self._engines) if seed not in seeds)
        for seed in seeds:
            self._engines[seed] = self._engines.pop(seed if seed in self._engines else next(spare))
        return [self._engines[seed] for seed in seeds]

    def __enter__(self) -> _Processes:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        for engine in self._engines.values() if error else []:
            engine.agent._abandon()  # Ctrl-C must not wait for their moves.
        self._threads.shutdown()
        for engine in self._engines.values():
            engine.agent.close()
