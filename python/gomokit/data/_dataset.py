"""A stored set of labelled games."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np
import pyarrow as pa

from gomokit._core import Board
from gomokit._support import inputs, markup
from gomokit._support.files import full_path
from gomokit.data import _folder, _positions, _selection
from gomokit.data._batches import Batch, Batches, Layout, Pool, loader_worker
from gomokit.data._npz import write_npz
from gomokit.data._parts import Cache, Part
from gomokit.data._shard import DatasetError, Piece, Shard, encode_whole
from gomokit.data._table import SCHEMA, games_in
from gomokit.records import Game

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

Source: TypeAlias = "str | os.PathLike[str] | Dataset"

# Random access keeps this much of the shards decoded.
_CACHE_BYTES = 2**30
_Part = Part  # Older pickles know it by this name.


class Dataset:
    """The games in a folder that `generate`, `convert` or `save` wrote, or in a list of folders
    and datasets, such as a replay window. `len` counts the positions.

    Attributes:
        rule, size: Those of every game.
        settings: What the games were made with; for a list, the settings that all of it shares.
    """

    _parts: list[Part]
    settings: dict[str, Any]

    def __init__(self, path: Source | Iterable[Source]) -> None:
        is_one = isinstance(path, str | bytes | os.PathLike | Dataset)
        sources: list[Any] = [path] if is_one or not isinstance(path, Iterable) else list(path)
        members = [self._opened(source) for source in sources]
        self._parts, self.settings = _selection.merged(members)
        place = sources[0] if len(sources) == 1 else "the list of datasets"
        _folder.warn_of_a_mix(place, (part.shard.engine for part in self._parts))

    @classmethod
    def from_positions(
        cls, boards: Iterable[Board], values: ArrayLike, policies: ArrayLike | None = None
    ) -> Dataset:
        """A dataset in memory with your labels: for each board the mover's value, from -1 to 1,
        and `S*S` probabilities. Without `policies`, all legal moves are equally likely.

        >>> Dataset.from_positions([Board("h8"), Board("h8 i9")], [-0.5, 0.5]).batch([1]).value
        array([0.5], dtype=float32)
        """
        boards = inputs.boards(boards)
        tables = list(_positions.tables_of(boards, values, policies))
        settings = {"rule": boards[0].rule, "size": boards[0].size, "source": "positions"}
        return cls._in_memory((Piece(table, None) for table in tables), settings)

    @classmethod
    def _opened(cls, source: Source) -> Dataset:
        if isinstance(source, Dataset):
            return source
        if not isinstance(source, str | os.PathLike):
            raise TypeError(f"expected a folder or a Dataset, not {type(source).__name__}")
        if not (shards := _folder.shards_in(folder := full_path(source))):
            raise DatasetError(f"{os.fspath(source)} holds no shards of a dataset")
        _folder.warn_of_gaps(folder, shards)
        return cls._of(shards)

    @classmethod
    def _in_memory(cls, pieces: Iterable[Piece], settings: dict[str, Any]) -> Dataset:
        return cls._of([Shard.open(data) for data in encode_whole(pieces, settings)])

    @classmethod
    def _of(cls, shards: list[Shard]) -> Dataset:
        ordered = sorted(shards, key=lambda shard: shard.first)
        return cls._with([Part.whole(shard) for shard in ordered], shards[0].settings)

    @classmethod
    def _with(cls, parts: list[Part], settings: dict[str, Any]) -> Dataset:
        data = cls.__new__(cls)
        data._parts, data.settings = parts, settings
        return data

    @property
    def rule(self) -> str:
        return str(self.settings["rule"])

    @property
    def size(self) -> int:
        return int(self.settings["size"])

    @property
    def game_count(self) -> int:
        return sum(part.games for part in self._parts)

    def __len__(self) -> int:
        return int(self._ends[-1])

    def __getitem__(self, index: SupportsIndex | slice | ArrayLike) -> Batch:
        """One position, with "stones" planes and no batch axis; or for many indices, `batch`."""
        if not isinstance(index, SupportsIndex) or np.ndim(index):  # type: ignore[arg-type]
            return self.batch(index)  # type: ignore[arg-type]
        if not -len(self) <= (index := operator.index(index)) < len(self):
            raise IndexError(f"there is no position {index} among {len(self):,}")
        index %= len(self)
        place = int(self._ends.searchsorted(index, side="right")) - 1
        part = self._cache.get(place)
        picks = np.array([[0], [part.picked(index - self._ends[place])], [0]], np.int64)
        batch = Pool([part]).batch(picks, Layout(self.rule, self.size, "stones", np.uint8, ()))
        return Batch(*(array[0] for array in batch))

    def batch(
        self,
        indices: slice | ArrayLike,
        planes: str | Sequence[str] = "stones",
        *,
        augment: bool = False,
        seed: int | None = 0,
        dtype: DTypeLike = np.uint8,
        extras: Sequence[str] = (),
    ) -> Batch:
        """The positions with these places in `batches(shuffle=False)`, as for prioritised replay.

        The shards that it reads stay decoded, up to 1 GiB of them.
        """
        layout = Layout.checked(self, planes, dtype, extras)
        wanted = _selection.places("position", indices, len(self))
        owners = self._ends.searchsorted(wanted, side="right") - 1
        places, sources = np.unique(owners, return_inverse=True)
        parts, rows = [self._cache.get(i) for i in places.tolist()], wanted - self._ends[owners]
        for source, part in enumerate(parts):
            if part.rows is not None:
                rows[sources == source] = part.picked(rows[sources == source])
        seed, symmetries = inputs.seed(seed), np.zeros_like(rows)
        if augment:
            symmetries = np.random.default_rng(seed).integers(8, size=len(rows))
        return Pool(parts).batch(np.array([sources, rows, symmetries], np.int64), layout)

    def batches(
        self,
        batch_size: int = 256,
        planes: str | Sequence[str] = "stones",
        augment: bool = False,
        shuffle: bool = True,
        seed: int | None = 0,
        *,
        dtype: DTypeLike = np.uint8,
        drop_last: bool = False,
        extras: Sequence[str] = (),
        decided: bool = True,
    ) -> Batches:
        """Every position once, as `Batch`es. `augment` shows each under a random symmetry.

        `extras` adds `(B,)` integer fields from "move", "next_move", "moves_left", "game" and
        "ply". `decided=False` leaves out the positions whose value is proven, so exactly 1 or -1.

        Give each epoch its own `seed`. Once torch is imported, the result is an `IterableDataset`.
        """
        layout = Layout.checked(self, planes, dtype, extras)
        if seed is None and (worker := loader_worker()):
            seed = worker.seed - worker.id  # All workers must agree on the order.
        size, seed = inputs.count("batch_size", batch_size, least=1), inputs.seed(seed)
        return Batches(self, size, layout, augment, shuffle, seed, drop_last, decided)

    def select(self, indices: slice | ArrayLike) -> Dataset:
        """The games with these places in `games()`, in this order, with their labels and numbers.
        A slice or a mask does as well."""
        places = _selection.places("game", indices, self.game_count)
        if (np.diff(places) > 0).all():
            mask = np.zeros(self.game_count, bool)
            mask[places] = True
            return self._with(_selection.masked(self._parts, mask), self.settings)
        return self._in_memory(_selection.reordered(self._parts, places), self.settings)

    def split(
        self, fraction: float = 0.05, seed: int | None = 0, *, disjoint: bool = False
    ) -> tuple[Dataset, Dataset]:
        """Two datasets with no game in common; the second has `fraction` of the games.

        With `disjoint`, it also loses the positions that the first has, up to symmetry.
        """
        games = self.game_count
        wanted = round(inputs.amount("fraction", fraction, 1) * games)
        if 0 < fraction < 1 and games > 1:
            wanted = min(max(wanted, 1), games - 1)
        is_second = np.random.default_rng(inputs.seed(seed)).permutation(games) < wanted
        first, second = (_selection.masked(self._parts, mask) for mask in (~is_second, is_second))
        if disjoint:
            second = _selection.without_positions(second, of=first)
        return self._with(first, self.settings), self._with(second, self.settings)

    def save(self, path: str | os.PathLike[str]) -> Dataset:
        """Writes the games with their labels and numbers to a new folder, and opens that."""
        if not self.game_count:
            raise DatasetError("there are no games to save")
        shards = [part.shard for part in self._parts]
        # An unbroken run of self-play can be extended in its new place too.
        is_run = (
            all(part.is_whole and part.shard.sequel == "optional" for part in self._parts)
            and shards[0].first == 0
            and all(a.first + a.games == b.first for a, b in pairwise(shards))
        )
        pieces = _selection.pieces(self._parts)
        _folder.write_whole(full_path(path), encode_whole(pieces, self.settings, is_run))
        return Dataset(path)

    def games(self) -> Iterator[Game]:
        """The games, in order, with their openings."""
        for table in self._tables():
            yield from games_in(table, self.rule, self.size)

    def to_arrow(self) -> pa.Table:
        """The table as it is stored, with a row for each game."""
        return pa.concat_tables([*self._tables()] or [SCHEMA.empty_table()])

    def to_npz(self, path: str | os.PathLike[str]) -> None:
        """Writes every position in the layout that Rapfi's trainer reads as `katago_numpy`, about
        550 bytes of memory each on 15x15."""
        write_npz(self, path)

    def _tables(self) -> Iterator[pa.Table]:
        return (part.table() for part in self._parts if part.games)

    @cached_property
    def _ends(self) -> NDArray[np.int64]:
        return np.cumsum([0, *(part.positions for part in self._parts)])

    @cached_property
    def _cache(self) -> Cache:
        return Cache(self._parts, _CACHE_BYTES)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_cache"}

    def __repr__(self) -> str:
        counts = f"{self.game_count:,} games, {len(self):,} positions"
        return f"<Dataset: {self.rule} on {self.size}x{self.size}, {counts}>"

    def _repr_html_(self) -> str:
        rows = [(name, value) for name, value in self.settings.items() if value is not None]
        return markup.table(rows, title=repr(self)[1:-1])
