"""Playing games in the core, and gathering them into shards."""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from gomokit import _core
from gomokit._core import Board
from gomokit._support.setting import Setting
from gomokit.agents._agent import Choice, LibraryAgent, Roster, SeriesHost, described
from gomokit.data._resignation import PLAYED_OUT
from gomokit.data._shard import encode
from gomokit.data._table import Labels, table_of


@dataclass(frozen=True)
class Job:
    """Everything that decides the games. Game `i` depends on this and on `i` alone."""

    setting: Setting
    player: LibraryAgent
    opening: int | str | list[Board]
    seed: int
    resign: float | None
    max_moves: int | None
    max_new_moves: int | None = None
    played_out: int = PLAYED_OUT
    # What the headers of its shards say: their settings, and how much the call is to make.
    settings: dict[str, Any] = field(default_factory=dict)
    wanted: dict[str, int] = field(default_factory=dict)

    def described(self) -> dict[str, Any]:
        opening = self.opening
        if isinstance(opening, list):
            listed = [(board.start.key, board.moves) for board in opening]
            digest = hashlib.sha256(repr(listed).encode()).hexdigest()
            opening = f"list of {len(listed)}, {digest[:16]}"
        settings = {**self.setting._asdict(), "seed": self.seed, "opening": opening}
        settings |= {"resign": self.resign, "max_moves": self.max_moves}
        if self.max_new_moves is not None:
            settings["max_new_moves"] = self.max_new_moves
        return settings | described(self.player)

    def play(
        self,
        games: list[range],
        take: Callable[[list[_core.FinishedGame]], bool],
        parallel: int,
        threads: int | None,
    ) -> None:
        """Gives `take` the games as they end, in any order, until it returns False."""
        roster = Roster(self.setting, explore=True)
        player = self.player._player(roster)
        hosted = [copy.copy(one.agent) if one.is_program else one.agent for one in roster.hosts]

        def ask(host: int, boards: list[Board], seeds: Sequence[int]) -> list[Choice]:
            choices: list[Choice] = hosted[host]._labels(boards, seeds, threads)
            return choices

        parallel = min(parallel, sum(map(len, games)))
        host = SeriesHost(roster.evaluate, ask, take, parallel, threads or roster.threads)
        _core.play_itself(player, self, [(part.start, part.stop) for part in games], host)

    def shard(self, parallel: int, threads: int | None, games: range) -> bytes:
        """An executor's task."""
        builder = ShardBuilder([games], self)

        def take(ended: list[_core.FinishedGame]) -> bool:
            builder.add(ended)
            return True

        self.play([games], take, parallel, threads)
        return next(builder.shards())


class ShardBuilder:
    """Games that have ended, each kept until those before it have ended too."""

    def __init__(self, cuts: Iterable[range], job: Job) -> None:
        self._cuts, self._job = iter(cuts), job
        self._ended: dict[int, _core.FinishedGame] = {}
        # The next shard: its games so far, and the numbers of the rest.
        self._ready: list[_core.FinishedGame] = []
        self._awaited = next(self._cuts)
        self.ready_positions = 0

    def add(self, games: list[_core.FinishedGame]) -> None:
        self._ended |= {game.number: game for game in games}

    def shards(self) -> Iterator[bytes]:
        """The shards that are whole, in order."""
        while self._awaited and self._awaited[0] in self._ended:
            self._ready.append(game := self._ended.pop(self._awaited[0]))
            self.ready_positions += game.positions
            self._awaited = self._awaited[1:]
            if not self._awaited:
                self._awaited = next(self._cuts, range(0))
                yield from self.beginning()

    def beginning(self) -> Iterator[bytes]:
        """A shard of the games that are ready, if there are any."""
        games, self._ready, self.ready_positions = self._ready, [], 0
        if games:
            boards, results = [game.board for game in games], [game.result for game in games]
            labels = Labels(**_core.labels_of_games(games))
            table = table_of(boards, results, labels, games[0].number)
            yield encode(table, self._job.settings, wanted=self._job.wanted)
