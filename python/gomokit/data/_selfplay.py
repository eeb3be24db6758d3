"""Playing games in the core, and gathering them into shards."""

from __future__ import annotations

import copy
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gomokit import _core
from gomokit._core import Board
from gomokit.agents._base import BatchAgent, series_threads
from gomokit.data._resignation import PLAYED_OUT
from gomokit.data._shard import encode
from gomokit.data._table import Labels, table_of


@dataclass(frozen=True)
class Job:
    """Everything that decides the games. Game `i` depends on this and on `i` alone."""

    rule: str
    size: int
    player: BatchAgent
    start: int | str | list[Board]
    seed: int
    resign: float | None
    max_moves: int | None

    def settings(self) -> dict[str, Any]:
        opening = self.start
        if isinstance(opening, list):
            digest = hashlib.sha256(repr(list(map(_described, opening))).encode()).hexdigest()
            opening = f"list of {len(opening)}, {digest[:16]}"
        settings = {"rule": self.rule, "size": self.size, "seed": self.seed, "opening": opening}
        endings = {"resign": self.resign, "max_moves": self.max_moves}
        settings |= {name: value for name, value in endings.items() if value is not None}
        # As they come back from a shard, so that the two compare equal.
        stored: dict[str, Any] = json.loads(json.dumps(settings | player_settings(self.player)))
        return stored

    def play(
        self,
        games: list[range],
        take: Callable[[list[_core._Finished]], bool],
        parallel: int,
        threads: int | None,
    ) -> None:
        """Gives `take` the games as they end, in any order, until it returns False."""
        player = copy.copy(self.player)  # An engine's process is these games' alone.

        def ask(boards: list[Board], seeds: Sequence[int]) -> list[Any]:
            return player._choices(boards, seeds, threads)

        numbers = [(part.start, part.stop) for part in games]
        _core.play_series(
            self.rule,
            self.size,
            [player._native(in_earnest=False) or {"ask": ask}],
            {"numbers": numbers, "opening": self.start, "seed": self.seed},
            take,
            parallel=min(parallel, sum(map(len, games))),
            threads=series_threads(threads, [player]),
            resign=self.resign,
            played_out=PLAYED_OUT,
            max_moves=self.max_moves,
        )

    def shard(self, games: range, parallel: int, threads: int | None, attempt: int = 0) -> bytes:
        """An executor's task. `attempt` only tells a retry from the task that was lost, for
        executors that remember results."""
        gathered = Gathering([games], self.settings())

        def take(ended: list[_core._Finished]) -> bool:
            gathered.add(ended)
            return True

        self.play([games], take, parallel, threads)
        return next(gathered.shards())


class Gathering:
    """Games that have ended, each kept until those before it have ended too."""

    def __init__(self, cuts: Iterable[range], settings: dict[str, Any]) -> None:
        self._cuts, self._settings = iter(cuts), settings
        self._ended: dict[int, _core._Finished] = {}
        # The next shard: its games so far, and the numbers of the rest.
        self._ready: list[_core._Finished] = []
        self._awaited = next(self._cuts)
        self.ready_positions = 0

    def add(self, games: list[_core._Finished]) -> None:
        self._ended |= {game[0]: game for game in games}

    def shards(self) -> Iterator[bytes]:
        """The shards that are whole, in order."""
        while self._awaited and self._awaited[0] in self._ended:
            self._ready.append(game := self._ended.pop(self._awaited[0]))
            self.ready_positions += positions_in([game])
            self._awaited = self._awaited[1:]
            if not self._awaited:
                self._awaited = next(self._cuts, range(0))
                yield from self.beginning()

    def beginning(self) -> Iterator[bytes]:
        """A shard of the games that are ready, if there are any."""
        games, self._ready, self.ready_positions = self._ready, [], 0
        if games:
            numbers, boards, results, _, labels = zip(*games, strict=True)
            joined = Labels(*map(np.concatenate, zip(*labels, strict=True)))
            yield encode(table_of(list(boards), list(results), joined, numbers[0]), self._settings)


def positions_in(games: Iterable[_core._Finished]) -> int:
    return sum(len(Labels(*labels).plies) for *_, labels in games)


def _described(opening: Board) -> object:
    """Datasets of format 1 know an opening from the empty board by its moves alone."""
    start = opening.start
    is_empty = start == Board(rule=start.rule, size=start.size)
    return opening.moves if is_empty else (start.key, opening.moves)


def player_settings(player: BatchAgent) -> dict[str, Any]:
    """Shards store these, the class's name too, and a run resumes only if they are the same."""
    options = {f"player {name}": value for name, value in player._settings().items()}
    return {"player": type(player).__name__, **options}
