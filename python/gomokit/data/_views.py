"""What a dataset holds of each shard, and the shards that it keeps decoded."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from gomokit._core import CheckedGames
from gomokit.data import _columns
from gomokit.data._shard import Shard
from gomokit.data._table import keeping_labels, replacing, unnested

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Random access keeps this much of the shards decoded.
_CACHE_BYTES = 2**30


class ShardView(NamedTuple):
    """`chosen` masks a shard's games and `labelled` its positions; `None` takes all of them.
    `shift` is added to the games' numbers."""

    shard: Shard
    chosen: NDArray[np.bool_] | None
    games: int
    positions: int
    labelled: NDArray[np.bool_] | None = None
    shift: int = 0

    @classmethod
    def whole(cls, shard: Shard) -> ShardView:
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
            table = replacing(table, {"game": table["game"].to_numpy() + self.shift})
        return table if self.chosen is None else table.filter(self.chosen)

    def only(self, kept: NDArray[np.bool_]) -> ShardView:
        """`kept` has an item for each of its games."""
        if kept.all():
            return self
        chosen = np.ones(self.shard.games, bool) if self.chosen is None else self.chosen.copy()
        chosen[chosen] = kept
        view = self._replace(chosen=chosen, games=int(kept.sum()), positions=0)
        return view._replace(positions=int(view.position_mask().sum())) if view.games else view

    def only_positions(self, kept: NDArray[np.bool_]) -> ShardView:
        """`kept` has an item for each of its positions."""
        if kept.all():
            return self
        labelled = self.position_mask()
        labelled[labelled] = kept
        return self._replace(labelled=labelled, positions=int(kept.sum()))

    def position_mask(self, table: pa.Table | None = None) -> NDArray[np.bool_]:
        """Which of the shard's positions it has. `table` is the shard's, if that is at hand."""
        mask = (
            np.ones(self.shard.positions, bool) if self.labelled is None else self.labelled.copy()
        )
        if self.chosen is not None:
            plies = (self.shard.table() if table is None else table)["plies"]
            mask &= self.chosen.repeat(np.diff(unnested(plies)[1]))
        return mask


@dataclass
class DecodedShard:
    """A view, ready to give samples. Its arrays have an item for each position of the whole shard,
    and `rows` are the view's own among them, or `None` for all."""

    games: CheckedGames
    rows: NDArray[np.int64] | None
    own_columns: dict[str, NDArray[Any]]
    # For each of the shard's games, its place in the dataset.
    places: NDArray[np.int64]

    @classmethod
    def of(cls, view: ShardView, games_before: int) -> DecodedShard:
        table, games = view.shard.read()
        mask = view.position_mask(table)
        chosen = np.ones(view.shard.games, bool) if view.chosen is None else view.chosen
        own = {name: _columns.array(table[name]) for name in view.shard.columns}
        rows = None if mask.all() else np.flatnonzero(mask)
        return cls(games, rows, own, games_before + chosen.cumsum() - 1)

    def column(self, name: str) -> NDArray[Any]:
        return self._game_column if name == "game" else self.own_columns[name]

    @cached_property
    def _game_column(self) -> NDArray[np.int64]:
        return self.places[self.games.extra("game")]

    def picked(self, places: NDArray[np.int64]) -> NDArray[np.int64]:
        return places if self.rows is None else self.rows[places]

    def own(self, items: NDArray[Any]) -> NDArray[Any]:
        """The view's share of an array with an item for each position of the shard."""
        return items if self.rows is None else items[self.rows]

    @property
    def nbytes(self) -> int:
        arrays = [self.places, *self.own_columns.values(), *[self.rows] * (self.rows is not None)]
        return self.games.nbytes + sum(np.asarray(array).nbytes for array in arrays)


class Views:
    """The views of a dataset in order. The least recently used of the decoded ones make room."""

    def __init__(self, views: list[ShardView]) -> None:
        self.all = views
        self.position_starts = np.cumsum([0, *(view.positions for view in views)])
        self.game_starts = np.cumsum([0, *(view.games for view in views)])
        self._held: OrderedDict[int, DecodedShard] = OrderedDict()
        self._bytes, self._lock = 0, threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Views, (self.all,)

    def decoded(self, place: int, keep_within: int | None = None) -> DecodedShard:
        """With `keep_within`, the shard is kept only if the cache stays within so many bytes."""
        if (decoded := self._held.get(place)) is None:
            decoded = DecodedShard.of(self.all[place], self.game_starts[place])
        keep = keep_within is None or self._bytes + decoded.nbytes <= keep_within
        # Keeping is optional, so nobody waits: a forked worker may inherit the lock held.
        if keep and self._lock.acquire(blocking=False):
            try:
                self._keep(place, decoded)
            finally:
                self._lock.release()
        return decoded

    def each_decoded(self) -> Iterator[DecodedShard]:
        """Those that have positions, one after another, with flat memory."""
        return (self.decoded(place, 0) for place, view in enumerate(self.all) if view.positions)

    def keys(
        self, keys_of: Callable[[CheckedGames], NDArray[np.uint64]] = CheckedGames.canonical_keys
    ) -> NDArray[np.uint64]:
        """A key for each position."""
        keys = [shard.own(keys_of(shard.games)) for shard in self.each_decoded()]
        return np.concatenate([np.zeros(0, np.uint64), *keys])

    def only(self, mask: NDArray[np.bool_]) -> list[ShardView]:
        """`mask` has an item for each game."""
        return list(map(ShardView.only, self.all, np.split(mask, self.game_starts[1:-1])))

    def only_positions(self, mask: NDArray[np.bool_]) -> list[ShardView]:
        """`mask` has an item for each position."""
        masks = np.split(mask, self.position_starts[1:-1])
        return list(map(ShardView.only_positions, self.all, masks))

    def _keep(self, place: int, decoded: DecodedShard) -> None:
        if place not in self._held:
            self._held[place] = decoded
            self._bytes += decoded.nbytes
        self._held.move_to_end(place)
        while self._bytes > _CACHE_BYTES and len(self._held) > 1:
            self._bytes -= self._held.popitem(last=False)[1].nbytes
