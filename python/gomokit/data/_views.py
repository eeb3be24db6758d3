"""What a dataset holds of each shard, and the shards that it keeps decoded."""

from __future__ import annotations

import threading
from collections import OrderedDict
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from gomokit._core import CheckedGames
from gomokit.data._shard import Shard
from gomokit.data._table import keeping_labels, with_numbers

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Decoded(NamedTuple):
    """A part, ready to give samples. `rows` are its positions among those of the whole shard."""

    games: CheckedGames
    rows: NDArray[np.int64] | None
    shift: int

    def picked(self, places: NDArray[np.int64]) -> NDArray[np.int64]:
        return places if self.rows is None else self.rows[places]

    def own(self, items: NDArray[Any]) -> NDArray[Any]:
        """The part's share of an array with an item for each position of the shard."""
        return items if self.rows is None else items[self.rows]

    @property
    def nbytes(self) -> int:
        return self.games.nbytes + (0 if self.rows is None else self.rows.nbytes)


class Part(NamedTuple):
    """`chosen` masks a shard's games and `labelled` its positions; `None` takes all of them.
    `shift` is added to the games' numbers."""

    shard: Shard
    chosen: NDArray[np.bool_] | None
    games: int
    positions: int
    labelled: NDArray[np.bool_] | None = None
    shift: int = 0

    @classmethod
    def whole(cls, shard: Shard) -> Part:
        return cls(shard, None, shard.games, shard.positions)

    @property
    def is_whole(self) -> bool:
        return (self.games, self.positions, self.shift) == (
            self.shard.games,
            self.shard.positions,
            0,
        )

    def table(self) -> pa.Table:
        table = self.shard.table()
        if self.labelled is not None:
            table = keeping_labels(table, self.labelled)
        if self.shift:
            table = with_numbers(table, table["game"].to_numpy() + self.shift)
        return table if self.chosen is None else table.filter(self.chosen)

    def decoded(self) -> Decoded:
        return self._within(self.shard.read()[1])

    def only(self, kept: NDArray[np.bool_]) -> Part:
        """`kept` has an item for each of its games."""
        if kept.all():
            return self
        chosen = np.ones(self.shard.games, bool) if self.chosen is None else self.chosen.copy()
        chosen[chosen] = kept
        part = self._replace(chosen=chosen, games=int(kept.sum()), positions=0)
        if not part.games:
            return part
        decoded = part.decoded()
        return part._replace(positions=len(decoded.own(decoded.games.values())))

    def only_positions(self, kept: NDArray[np.bool_]) -> Part:
        """`kept` has an item for each of its positions."""
        labelled = np.zeros(self.shard.positions, bool)
        labelled[self.decoded().picked(np.flatnonzero(kept))] = True
        return self._replace(labelled=labelled, positions=int(kept.sum()))

    def _within(self, games: CheckedGames) -> Decoded:
        mask = self.labelled
        if self.chosen is not None:
            in_chosen = self.chosen[games.game_rows()]
            mask = in_chosen if mask is None else mask & in_chosen
        return Decoded(games, None if mask is None else np.flatnonzero(mask), self.shift)


class Cache:
    """Decoded parts by their place in a dataset. The least recently used make room."""

    def __init__(self, parts: list[Part], most_bytes: int) -> None:
        self._parts, self._most_bytes, self._bytes = parts, most_bytes, 0
        self._held: OrderedDict[int, Decoded] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, place: int, keep_within: int | None = None) -> Decoded:
        """With `keep_within`, the part is kept only if the cache stays within so many bytes."""
        decoded = self._held.get(place) or self._parts[place].decoded()
        keep = keep_within is None or self._bytes + decoded.nbytes <= keep_within
        # Keeping is optional, so nobody waits: a forked worker may inherit the lock held.
        if keep and self._lock.acquire(blocking=False):
            try:
                self._keep(place, decoded)
            finally:
                self._lock.release()
        return decoded

    def _keep(self, place: int, decoded: Decoded) -> None:
        if place not in self._held:
            self._held[place] = decoded
            self._bytes += decoded.nbytes
        self._held.move_to_end(place)
        while self._bytes > self._most_bytes and len(self._held) > 1:
            self._bytes -= self._held.popitem(last=False)[1].nbytes
