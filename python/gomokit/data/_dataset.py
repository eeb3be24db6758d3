"""A stored set of labelled games."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np
import pyarrow as pa

from gomokit._core import Board
from gomokit._support import inputs, markup, migrations
from gomokit._support.files import full_path
from gomokit._support.setting import Setting
from gomokit._support.stored import stored
from gomokit._support.weights import Source as WeightsSource
from gomokit.data import _branches, _columns, _folder, _npz, _overview, _positions, _selection
from gomokit.data._batches import Batch, Batches, Layout, gather
from gomokit.data._identity import ANSWERS
from gomokit.data._passes import Passes
from gomokit.data._shard import DatasetError, PendingShard, Shard, encode_whole
from gomokit.data._table import MOST_MOVES, games_in, label_count, with_column
from gomokit.data._views import ShardView, Views
from gomokit.records import Game

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike
else:
    __getattr__ = migrations.old_names("data._dataset")

Source: TypeAlias = "str | os.PathLike[str] | Dataset"


@stored()
class Dataset:
    """The games in a folder that `generate`, `convert` or `save` wrote, or in a list of folders
    and datasets, such as a replay window. `len` counts the positions.

    Attributes:
        rule, size: Those of every game.
        settings: What the games were made with; for a list, the settings that all of it shares.
    """

    _views: Views
    settings: dict[str, Any]

    def __init__(self, path: Source | Iterable[Source]) -> None:
        is_one = isinstance(path, str | bytes | os.PathLike | Dataset)
        sources: list[Any] = [path] if is_one or not isinstance(path, Iterable) else list(path)
        if not (members := [self._opened(source) for source in sources]):
            raise DatasetError("the list of datasets is empty")
        self._views = Views(_selection.merged([member._views.all for member in members]))
        self.settings = {
            name: value
            for name, value in members[0].settings.items()
            if all((name, value) in member.settings.items() for member in members)
        }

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
        return cls._in_memory((PendingShard(table, None) for table in tables), settings)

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
    def _in_memory(cls, pieces: Iterable[PendingShard], settings: dict[str, Any]) -> Dataset:
        return cls._of([Shard.open(data) for data in encode_whole(pieces, settings)])

    @classmethod
    def _of(cls, shards: list[Shard]) -> Dataset:
        ordered = sorted(shards, key=lambda shard: shard.first)
        return cls._with([ShardView.whole(shard) for shard in ordered], shards[0].settings)

    @classmethod
    def _with(cls, views: list[ShardView], settings: dict[str, Any]) -> Dataset:
        data = cls.__new__(cls)
        data._views, data.settings = Views(views), settings
        return data

    @property
    def rule(self) -> str:
        return str(self.settings["rule"])

    @property
    def size(self) -> int:
        return int(self.settings["size"])

    @property
    def game_count(self) -> int:
        return int(self._views.game_starts[-1])

    def __len__(self) -> int:
        return int(self._views.position_starts[-1])

    def __getitem__(self, index: SupportsIndex | slice | ArrayLike) -> Batch:
        """One position, with "stones" planes and no batch axis; or for many indices, `batch`."""
        if not isinstance(index, SupportsIndex) or np.ndim(index):  # type: ignore[arg-type]
            return self.batch(index)  # type: ignore[arg-type]
        if not -len(self) <= (index := operator.index(index)) < len(self):
            raise IndexError(f"there is no position {index} among {len(self):,}")
        starts, index = self._views.position_starts, index % len(self)
        place = int(starts.searchsorted(index, side="right")) - 1
        shard = self._views.decoded(place)
        picks = np.array([[0], [shard.picked(index - starts[place])], [0]], np.int64)
        batch = gather([shard], picks, Layout(Setting.of(self), "stones", np.uint8))
        return Batch(*(array[0] for array in batch))

    def batch(
        self,
        indices: slice | ArrayLike,
        planes: str | Sequence[str] = "stones",
        *,
        augment: bool = False,
        seed: int | None = None,
        dtype: DTypeLike = np.uint8,
        extras: Sequence[str] = (),
    ) -> Batch:
        """The positions with these places in `batches(shuffle=False)`, as for prioritised replay.

        The shards that it reads stay decoded, up to 1 GiB of them.
        """
        layout = Layout.checked(Setting.of(self), self._own_columns, planes, dtype, extras)
        wanted, starts = (
            _selection.places("position", indices, len(self)),
            self._views.position_starts,
        )
        owners = starts.searchsorted(wanted, side="right") - 1
        places, sources = np.unique(owners, return_inverse=True)
        shards, rows = list(map(self._views.decoded, places.tolist())), wanted - starts[owners]
        for source, shard in enumerate(shards):
            if shard.rows is not None:
                rows[sources == source] = shard.picked(rows[sources == source])
        seed, symmetries = inputs.seed(seed), np.zeros_like(rows)
        if augment:
            symmetries = np.random.default_rng(seed).integers(8, size=len(rows))
        return gather(shards, np.array([sources, rows, symmetries], np.int64), layout)

    def batches(
        self,
        batch_size: int = 256,
        planes: str | Sequence[str] = "stones",
        augment: bool = False,
        shuffle: bool = True,
        seed: int | None = None,
        *,
        dtype: DTypeLike = np.uint8,
        drop_last: bool = False,
        extras: Sequence[str] = (),
        decided: bool = True,
    ) -> Batches:
        """Every position once, as `Batch`es. `augment` shows each under a random symmetry.

        `extras` adds fields from "move", "next_move", "moves_left", "game", "ply" and your own
        columns. `decided=False` leaves out the positions whose value is proven, so exactly 1 or -1.

        Each loop over the result is a different pass, and a `seed` repeats that series. Once torch
        is imported, the result is an `IterableDataset`.
        """
        layout = Layout.checked(Setting.of(self), self._own_columns, planes, dtype, extras)
        size = inputs.count("batch_size", batch_size, least=1)
        return Batches(
            self._views, size, layout, augment, shuffle, Passes(seed), drop_last, decided
        )

    def sequences(
        self, batch_size: int = 256, length: int = 6, *arguments: Any, **options: Any
    ) -> Batches:
        """As `batches`, but each position begins `length` consecutive ones of its game, under one
        symmetry. Fields are `(B, T, ...)`, and `valid` `(B, T)` follows them. It is False, and the
        fields are zero and moves -1, from the game's end on, or from a position without a label."""
        batches = self.batches(batch_size, *arguments, **options)
        batches.length = inputs.count("length", length, least=1, most=MOST_MOVES)
        return batches

    def table(self) -> pa.Table:
        """A row for each position, in the order of `data[i]`. Values and outcomes are the mover's.

        >>> Dataset.from_positions([Board("h8 i9")], [0.5]).table().select([2, 3, 5]).to_pylist()
        [{'to_move': 'black', 'moves': 'h8 i9', 'value': 0.5}]
        """
        return _overview.positions_table(self._views, Setting.of(self), self._own_columns)

    def summary(self) -> dict[str, Any]:
        """The "results" by colour, the games' "lengths", and the shares of the positions that are
        "repeated" or "proven". Of a large dataset it reads about two million positions."""
        return _overview.summary(self._views)

    def filter(self, mask: ArrayLike) -> Dataset:
        """Keeps the labels of the positions where `mask` is true. The games stay whole."""
        kept = _selection.position_mask(mask, len(self))
        return self._with(self._views.only_positions(kept), self.settings)

    def unique(self) -> Dataset:
        """Keeps the first label of each position, up to symmetry."""
        is_first = np.zeros(len(self), bool)
        is_first[np.unique(self._views.keys(), return_index=True)[1]] = True
        return self.filter(is_first)

    def with_columns(self, **columns: ArrayLike) -> Dataset:
        """A copy in memory with a number, or an array of one shape, for each position."""
        arrays = {name: _columns.checked(name, one, len(self)) for name, one in columns.items()}
        if not self.game_count:
            raise DatasetError("there are no games to give columns")

        def extended() -> Iterator[PendingShard]:
            start = 0
            for table, engine in _selection.pending_shards(self._views.all):
                rows = slice(start, start := start + label_count(table))
                for name, array in arrays.items():
                    table = with_column(table, name, _columns.to_arrow(array[rows]))
                yield PendingShard(table, engine)

        return self._in_memory(extended(), self.settings)

    def select(self, indices: slice | ArrayLike) -> Dataset:
        """The games with these places in `games()`, in this order, with their labels and numbers.
        A slice or a mask does as well."""
        places = _selection.places("game", indices, self.game_count)
        if (np.diff(places) > 0).all():
            mask = np.zeros(self.game_count, bool)
            mask[places] = True
            return self._with(self._views.only(mask), self.settings)
        return self._in_memory(_selection.reordered(self._views, places), self.settings)

    def split(
        self, fraction: float = 0.05, seed: int | None = 0, *, disjoint: bool = True
    ) -> tuple[Dataset, Dataset]:
        """Two datasets with no game in common; the second has `fraction` of the games.

        It also loses the positions that the first has, up to symmetry, unless `disjoint=False`.
        """
        games = self.game_count
        wanted = round(inputs.amount("fraction", fraction, 1) * games)
        if 0 < fraction < 1 and games > 1:
            wanted = min(max(wanted, 1), games - 1)
        order = _selection.shuffled_games(self._views, np.random.default_rng(inputs.seed(seed)))
        is_second = order.argsort() < wanted
        first, second = (self._views.only(mask) for mask in (~is_second, is_second))
        if disjoint:
            second = _selection.without_positions(Views(second), of=Views(first))
        return self._with(first, self.settings), self._with(second, self.settings)

    def branches(
        self, share: float = 0.25, seed: int | None = None, *, weights: WeightsSource = None
    ) -> list[Board]:
        """Openings for `generate` that leave the games at `share` of their undecided positions: by
        a move that `priors` favours but that was neither the best nor played, and half of them
        by a reply too."""
        rng = np.random.default_rng(inputs.seed(seed))
        return _branches.branches(self, inputs.amount("share", share, 1), rng, weights)

    def save(self, path: str | os.PathLike[str]) -> Dataset:
        """Writes the games with their labels and numbers to a new folder, and opens that."""
        if not self.game_count:
            raise DatasetError("there are no games to save")
        views = self._views.all
        # An unbroken run of self-play can be extended in its new place too.
        is_run = (
            all(view.is_whole and view.shard.sequel == "optional" for view in views)
            and views[0].shard.first == 0
            and all(a.shard.first + a.games == b.shard.first for a, b in pairwise(views))
        )
        pending = _selection.pending_shards(views)
        shards = encode_whole(pending, self.settings, self.game_count if is_run else 0)
        _folder.write_whole(full_path(path), {}, lambda _: shards)
        return Dataset(path)

    def games(self) -> Iterator[Game]:
        """The games, in order, with their openings."""
        for table in self._tables():
            yield from games_in(table, Setting.of(self))

    def to_arrow(self) -> pa.Table:
        """The table as it is stored, with a row for each game."""
        return pa.concat_tables(
            [*self._tables()] or [_columns.schema(self._own_columns).empty_table()]
        )

    def to_npz(self, path: str | os.PathLike[str]) -> None:
        """Writes the positions whose outcome is known in the layout that Rapfi's trainer reads as
        `katago_numpy`, about 550 bytes of memory each on 15x15."""
        _npz.write_npz(self.batches(4096, _npz.PLANES, shuffle=False), path)

    @property
    def _own_columns(self) -> _columns.Layouts:
        return self._views.all[0].shard.columns

    def _tables(self) -> Iterator[pa.Table]:
        return (view.table() for view in self._views.all if view.games)

    def __getstate__(self) -> dict[str, Any]:
        views = [view._asdict() | {"shard": asdict(view.shard)} for view in self._views.all]
        return vars(self) | {"_views": views}

    def __setstate__(self, state: dict[str, Any]) -> None:
        views = [ShardView(**view | {"shard": Shard(**view["shard"])}) for view in state["_views"]]
        vars(self).update(state, _views=Views(views))

    def __repr__(self) -> str:
        counts = f"{self.game_count:,} games, {len(self):,} positions"
        return f"<Dataset: {self.rule} on {self.size}x{self.size}, {counts}>"

    def _repr_html_(self) -> str:
        settings = [
            row for row in self.settings.items() if row[1] is not None and row[0] != ANSWERS
        ]
        rows = _overview.summary_rows(self.summary(), self.game_count)
        return markup.table([*rows, *settings], title=repr(self)[1:-1])
