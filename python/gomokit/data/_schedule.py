"""Which games of a dataset are still to be played."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gomokit.data._folder import Writer
from gomokit.data._shard import Shard, encode
from gomokit.data._table import unnested

# The positions that a game is taken to give, until some have been played.
_USUAL_LENGTH = 30


class Schedule:
    """Shards are kept in order, so the dataset is always the first games of one endless series,
    whatever plays them and however often it is stopped."""

    def __init__(
        self, writer: Writer, settings: dict[str, Any], unit: str, wanted: int, shard_games: int
    ) -> None:
        self._writer, self._settings = writer, settings
        self.by_games, self.wanted, self.shard_games = unit == "games", wanted, shard_games
        self._games = sum(shard.games for shard in writer.shards)
        self._positions = sum(shard.positions for shard in writer.shards)
        # Games before this are missing only if a shard was deleted, and are all played again.
        self._end = max((shard.first + shard.games for shard in writer.shards), default=0)

    @property
    def done(self) -> int:
        return self._games if self.by_games else self._positions

    @property
    def is_met(self) -> bool:
        return self._games >= self._end and self.done >= self.wanted

    def would_be_met(self, more_positions: int) -> bool:
        lacking = self.wanted - self._positions
        return not self.by_games and self._games >= self._end and more_positions >= lacking

    def missing(self) -> list[range]:
        """The games to play. For a number of positions it is a guess, which may fall short."""
        gaps, first = [], 0
        for shard in sorted(self._writer.shards, key=lambda shard: shard.first):
            gaps.append(range(first, shard.first))
            first = shard.first + shard.games
        end = self.wanted
        if not self.by_games:
            length = self._positions / self._games if self._positions else _USUAL_LENGTH
            end = first + math.ceil(1.1 * (self.wanted - self._positions) / length)
        return [games for games in (*gaps, range(first, end)) if games]

    def cuts(self, missing: list[range]) -> Iterator[range]:
        """The games of each shard."""
        for games in missing:
            first = games.start
            while first < games.stop:
                stop = min(games.stop, first + self.shard_games - first % self.shard_games)
                yield range(first, stop)
                first = stop

    def keep(self, data: bytes) -> None:
        shard, lacking = Shard.open(data), self.wanted - self._positions
        if self.is_met:
            return
        if not self.by_games and shard.first >= self._end and shard.positions >= lacking:
            table = shard.table()
            games = np.searchsorted(unnested(table["plies"])[1], lacking)
            data = encode(
                table.slice(0, games), self._settings, engine=shard.engine, wanted=shard.wanted
            )
        shard = self._writer.add(data)
        self._games, self._positions = self._games + shard.games, self._positions + shard.positions
