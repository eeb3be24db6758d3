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
from gomokit._support import inputs

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from gomokit.data._dataset import Dataset
    from gomokit.data._parts import Decoded

# Positions are shuffled among whole shards that hold about this many, so memory stays flat.
_POOL_POSITIONS = 50_000
# This much of a dataset stays decoded from one pass to the next.
_KEPT_BYTES = 32 * 2**20


class Batch(NamedTuple):
    """Planes `(B, C, S, S)`, the legal mask and the policy `(B, S*S)`, and for the mover the
    game's `outcome` and the search's `value`, both `(B,)` float32. Any extras follow, by name."""

    planes: NDArray[Any]
    legal: NDArray[np.bool_]
    policy: NDArray[np.float32]
    outcome: NDArray[np.float32]
    value: NDArray[np.float32]

    def __getattr__(self, name: str) -> NDArray[np.int64]:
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

    rule: str
    size: int
    planes: str | list[str]
    dtype: DTypeLike
    extras: tuple[str, ...]

    @classmethod
    def checked(
        cls, data: Dataset, planes: str | Sequence[str], dtype: DTypeLike, extras: Sequence[str]
    ) -> Layout:
        names = (extras,) if isinstance(extras, str) else tuple(extras)
        if len(set(names)) < len(names):
            raise ValueError(f"extras must differ from each other, but are {list(names)}")
        layout = cls(data.rule, data.size, inputs.planes(planes), dtype, names)
        Pool([]).batch(np.empty((3, 0), np.int64), layout)
        return layout


class Pool:
    """Decoded parts, whose positions can be picked in any order."""

    def __init__(self, parts: list[Decoded]) -> None:
        self._shards = [part.games for part in parts]
        self._shifts = np.array([part.shift for part in parts], np.int64)

    def batch(self, picks: NDArray[np.int64], layout: Layout) -> Batch:
        """Each column of `picks` is a part's place, a row of its shard, and a symmetry."""
        extras = layout.extras
        fields = _core.samples(
            (layout.rule, layout.size), self._shards, picks, layout.planes, layout.dtype, extras
        )
        if "game" in extras:
            fields[len(Batch._fields) + extras.index("game")] += self._shifts[picks[0]]
        return batch_of(extras, fields)


@dataclass
class Batches:
    """One pass over a dataset; every loop over it gives the same batches. In a PyTorch loader's
    worker it gives that worker's share of them."""

    data: Dataset
    size: int
    layout: Layout
    augment: bool
    shuffle: bool
    seed: int
    drop_last: bool
    decided: bool
    _rest: Iterator[Batch] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if torch := sys.modules.get("torch.utils.data"):
            torch.IterableDataset.register(Batches)

    def __len__(self) -> int:
        return (self._positions + (0 if self.drop_last else self.size - 1)) // self.size

    def __getitem__(self, index: object) -> NoReturn:
        raise TypeError("batches have no index; for a DataLoader, import torch before making them")

    def __getstate__(self) -> dict[str, Any]:
        """A loader may send it to its workers after a look at the first batch."""
        return {**vars(self), "_rest": None}

    def __next__(self) -> Batch:
        self._rest = self._rest or iter(self)
        return next(self._rest)

    def __iter__(self) -> Iterator[Batch]:
        worker = loader_worker()
        share, shares = (worker.id, worker.num_workers) if worker else (0, 1)
        pieces, done = [], 0
        for pool, picks in self._pools():
            start, count = 0, picks.shape[1]
            while start < count:
                stop = min(count, start + self.size - done % self.size)
                if done // self.size % shares == share:
                    pieces.append(pool.batch(picks[:, start:stop], self.layout))
                done, start = done + stop - start, stop
                if pieces and done % self.size == 0:
                    yield self._joined(pieces)
                    pieces = []
        if pieces and not self.drop_last:
            yield self._joined(pieces)

    @cached_property
    def _positions(self) -> int:
        if self.decided:
            return len(self.data)
        return sum(len(self._rows(self._decoded(place))) for place in range(len(self.data._parts)))

    def _decoded(self, place: int) -> Decoded:
        return self.data._cache.get(place, keep_within=_KEPT_BYTES)

    def _rows(self, part: Decoded) -> NDArray[np.int64]:
        rows = np.arange(len(part.games)) if part.rows is None else part.rows
        return rows if self.decided else rows[abs(part.own(part.games.values())) < 1]

    def _pools(self) -> Iterator[tuple[Pool, NDArray[np.int64]]]:
        rng, parts = np.random.default_rng(self.seed), self.data._parts
        places = deque(rng.permutation(len(parts)).tolist() if self.shuffle else range(len(parts)))
        while places:
            group, held = [], 0
            while places and held < _POOL_POSITIONS:
                place = places.popleft()
                held += parts[place].shard.positions
                if parts[place].games:
                    group.append(self._decoded(place))
            rows = [self._rows(part) for part in group]
            sources = np.arange(len(group)).repeat([len(some) for some in rows])
            order = rng.permutation(len(sources)) if self.shuffle else np.arange(len(sources))
            # A stream of its own, so that the order is the same with and without symmetries.
            turning = np.random.default_rng(rng.integers(2**63))
            if group:
                symmetries = turning.integers(8 if self.augment else 1, size=len(order))
                picks = [sources[order], np.concatenate(rows)[order], symmetries]
                yield Pool(group), np.stack(picks)

    def _joined(self, pieces: list[Batch]) -> Batch:
        if len(pieces) == 1:
            return pieces[0]
        fields = [np.concatenate(arrays) for arrays in zip(*pieces, strict=True)]
        return batch_of(self.layout.extras, fields)


def loader_worker() -> Any:
    """PyTorch's description of this loader worker, if this process is one."""
    torch = sys.modules.get("torch.utils.data")
    return torch and torch.get_worker_info()
