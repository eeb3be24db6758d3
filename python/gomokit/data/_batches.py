"""Streaming a dataset as batches of arrays."""

from __future__ import annotations

import sys
from collections import deque, namedtuple
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np

from gomokit import _core
from gomokit._arrays.symmetry import transform, transform_policy
from gomokit._support import inputs
from gomokit._support.attributes import CheckedAttributes
from gomokit._support.setting import Setting
from gomokit._support.stored import stored
from gomokit.data import _columns
from gomokit.data._passes import Passes, loader_worker
from gomokit.data._views import DecodedShard, Views

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

# Positions are shuffled among whole shards that hold about this many, so memory stays flat.
_BUFFER_POSITIONS = 50_000
# This much of a dataset stays decoded from one pass to the next.
_KEPT_BYTES = 32 * 2**20


@stored("gomokit.data")
class Batch(NamedTuple):
    """Planes `(B, C, S, S)`, the legal mask and the policy `(B, S*S)`, and for the mover the
    game's `outcome` and the search's `value`, both `(B,)` float32 and NaN where unknown. Any extras
    follow, by name."""

    planes: NDArray[Any]
    legal: NDArray[np.bool_]
    policy: NDArray[np.float32]
    outcome: NDArray[np.float32]
    value: NDArray[np.float32]

    def __getattr__(self, name: str) -> NDArray[Any]:
        raise AttributeError(f"a batch has no {name!r}; extras must be asked for with extras=")


def batch_of(extras: tuple[str, ...], fields: Sequence[Any]) -> Batch:
    return _batch_type(extras)(*fields)


@cache
def _batch_type(extras: tuple[str, ...]) -> type[Batch]:
    if not extras:
        return Batch
    base = namedtuple("Batch", (*Batch._fields, *extras))  # type: ignore[misc]
    # Pickle cannot find this class by its name, and a loader's workers pickle what they make.
    members = {"__slots__": (), "__reduce__": lambda batch: (batch_of, (extras, tuple(batch)))}
    return type("Batch", (base,), members)


@dataclass(frozen=True)
class Layout:
    """What batches are to hold."""

    setting: Setting
    planes: str | list[str]
    dtype: DTypeLike
    extras: tuple[str, ...] = ()
    columns: _columns.Layouts = field(default_factory=dict)

    @classmethod
    def checked(
        cls,
        setting: Setting,
        columns: _columns.Layouts,
        planes: str | Sequence[str],
        dtype: DTypeLike,
        extras: Sequence[str],
    ) -> Layout:
        names = (extras,) if isinstance(extras, str) else tuple(extras)
        for name in names:
            if name not in (known := [*_columns.EXTRAS, *columns]):
                raise ValueError(f"unknown extra {name!r}; choose from {', '.join(known)}")
        if len(set(names)) < len(names):
            raise ValueError(f"extras must differ from each other, but are {list(names)}")
        layout = cls(setting, inputs.planes(planes), dtype, names, columns | {"game": ["int64"]})
        gather([], np.empty((3, 0), np.int64), layout)
        return layout


def gather(shards: list[DecodedShard], picks: NDArray[np.int64], layout: Layout) -> Batch:
    """Each column of `picks` is a shard's place, a row of that shard, and a symmetry."""
    native = [name for name in layout.extras if name not in layout.columns]
    games = [shard.games for shard in shards]
    fields = _core.samples(layout.setting, games, picks, layout.planes, layout.dtype, native)
    for place, name in enumerate(layout.extras, len(Batch._fields)):
        if name in layout.columns:
            fields.insert(place, _gathered_column(shards, picks, layout, name))
    return batch_of(layout.extras, fields)


def _gathered_column(
    shards: list[DecodedShard], picks: NDArray[np.int64], layout: Layout, name: str
) -> NDArray[Any]:
    (sources, rows, symmetries), (dtype, *shape) = picks, layout.columns[name]
    column, size = np.empty((len(rows), *shape), dtype), layout.setting.size
    for source in np.unique(sources).tolist():
        column[sources == source] = shards[source].column(name)[rows[sources == source]]
    if shape[-4:] == [2, 4, size, size] and symmetries.any():
        raise ValueError(
            f"the column {name!r} has the shape of point_shapes, whose directions augment cannot "
            "turn; take point_shapes of the batch, or give the column another shape"
        )
    if shape[-1:] == [size * size]:
        return transform_policy(column, symmetries)
    return transform(column, symmetries) if shape[-2:] == [size, size] else column


def _gather_sequences(
    shards: list[DecodedShard], picks: NDArray[np.int64], layout: Layout, length: int
) -> Batch:
    """A fourth row of `picks` says how many positions follow on from each."""
    valid, steps = np.arange(length) < picks[3, :, None], picks[:3].repeat(length, 1)
    steps[1] += (np.arange(length) * valid).ravel()
    batch = gather(shards, steps, layout)
    fields = [array.reshape(*valid.shape, *array.shape[1:]) for array in batch]
    for name, array in zip(batch._fields, fields, strict=True):
        array[~valid] = -1 if name in ("move", "next_move") else 0
    return batch_of((*layout.extras, "valid"), [*fields, valid])


@dataclass
class Batches(CheckedAttributes):
    """Each loop over it is another pass over a dataset. In a PyTorch loader's worker it gives that
    worker's share of the batches. With a `length`, each position begins a sequence."""

    views: Views
    size: int
    layout: Layout
    augment: bool
    shuffle: bool
    passes: Passes
    drop_last: bool
    decided: bool
    length: int | None = None
    _rest: Iterator[Batch] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if torch := sys.modules.get("torch.utils.data"):
            torch.IterableDataset.register(Batches)

    def __len__(self) -> int:
        return (self.positions + (0 if self.drop_last else self.size - 1)) // self.size

    def __getitem__(self, index: object) -> NoReturn:
        raise TypeError("batches have no index; for a DataLoader, import torch before making them")

    def _refusal(self, name: str) -> str | None:
        return None if name in self.__dataclass_fields__ else f"{name} is an argument of batches()"

    def __repr__(self) -> str:
        return f"<batches of {self.size:,} from {self.layout.setting}>"

    def __getstate__(self) -> dict[str, Any]:
        """A loader may send it to its workers after a look at the first batch."""
        return {**vars(self), "_rest": None}

    def __next__(self) -> Batch:
        self._rest = self._rest or iter(self)
        return next(self._rest)

    def __iter__(self) -> Iterator[Batch]:
        # The pass counts at once, also for a worker that is stopped before its first batch.
        return self._one_pass(np.random.default_rng(self.passes.next_seed()))

    @cached_property
    def positions(self) -> int:
        if self.decided:
            return int(self.views.position_starts[-1])
        return sum(len(self._rows(shard)) for shard in self.views.each_decoded())

    def _one_pass(self, rng: np.random.Generator) -> Iterator[Batch]:
        worker = loader_worker()
        share, shares = (worker.id, worker.num_workers) if worker else (0, 1)
        pieces, done = [], 0
        for shards, picks in self._buffers(rng):
            start, count = 0, picks.shape[1]
            while start < count:
                stop = min(count, start + self.size - done % self.size)
                if done // self.size % shares == share:
                    pieces.append(self._gather(shards, picks[:, start:stop]))
                done, start = done + stop - start, stop
                if pieces and done % self.size == 0:
                    yield _joined(pieces)
                    pieces = []
        if pieces and not self.drop_last:
            yield _joined(pieces)

    def _gather(self, shards: list[DecodedShard], picks: NDArray[np.int64]) -> Batch:
        if self.length is None:
            return gather(shards, picks, self.layout)
        return _gather_sequences(shards, picks, self.layout, self.length)

    def _rows(self, shard: DecodedShard) -> NDArray[np.int64]:
        rows = np.arange(len(shard.games)) if shard.rows is None else shard.rows
        return rows if self.decided else rows[abs(shard.own(shard.games.values())) != 1]

    def _buffers(
        self, rng: np.random.Generator
    ) -> Iterator[tuple[list[DecodedShard], NDArray[np.int64]]]:
        """Shuffle buffers: a few shards at a time, and the picks of all their positions."""
        views = self.views.all
        places = deque(rng.permutation(len(views)).tolist() if self.shuffle else range(len(views)))
        while places:
            shards, held = [], 0
            while places and held < _BUFFER_POSITIONS:
                place = places.popleft()
                held += views[place].shard.positions
                if views[place].positions:
                    shards.append(self.views.decoded(place, keep_within=_KEPT_BYTES))
            rows = [self._rows(shard) for shard in shards]
            sources = np.arange(len(shards)).repeat([len(some) for some in rows])
            order = rng.permutation(len(sources)) if self.shuffle else np.arange(len(sources))
            # A stream of its own, so that the order is the same with and without symmetries.
            turning = np.random.default_rng(rng.integers(2**63))
            if shards:
                symmetries = turning.integers(8 if self.augment else 1, size=len(order))
                picks = [sources[order], np.concatenate(rows)[order], symmetries]
                if self.length is not None:
                    picks.append(np.concatenate(list(map(_run_lengths, shards, rows)))[order])
                yield shards, np.stack(picks)


def _run_lengths(shard: DecodedShard, rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each of `rows`, how many of them are consecutive positions of its game from it on."""
    games, plies = shard.column("game")[rows], shard.games.extra("ply")[rows]
    ends = np.append(np.flatnonzero((np.diff(games) != 0) | (np.diff(plies) != 1)) + 1, len(rows))
    lengths: NDArray[np.int64] = ends.repeat(np.diff(ends, prepend=0)) - np.arange(len(rows))
    return lengths


def _joined(pieces: list[Batch]) -> Batch:
    if len(pieces) == 1:
        return pieces[0]
    return type(pieces[0])(*(np.concatenate(arrays) for arrays in zip(*pieces, strict=True)))
