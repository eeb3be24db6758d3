"""Choosing among the games and positions of datasets, and putting them together."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from gomokit import _core
from gomokit._core import CheckedGames
from gomokit._support import inputs
from gomokit.data._shard import DatasetError, PendingShard, Shard, joint_engine
from gomokit.data._views import ShardView, Views

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Reading a shard has a fixed cost, so small views are stored together until they hold this many.
_SHARD_POSITIONS = 8192
_REORDERED_GAMES = 256


def places(kind: str, indices: Any, count: int) -> NDArray[np.int64]:
    """Indices, a slice or a mask among `count` things, as places from 0."""
    if isinstance(indices, slice):
        return np.arange(*indices.indices(count), dtype=np.int64)
    array = inputs.as_array("indices", list(indices) if isinstance(indices, Iterator) else indices)
    if array.ndim != 1:
        raise TypeError(f"expected a list of indices, a slice or a mask, not {indices!r:.40}")
    if array.dtype == bool:
        if len(array) != count:
            raise IndexError(f"the mask has {len(array):,} items, but there are {count:,} {kind}s")
        array = np.flatnonzero(array)
    if not len(array):
        return np.zeros(0, np.int64)
    found = inputs.integers("indices", array)
    for index in int(array.min()), int(array.max()):
        if not -count <= index < count:
            raise IndexError(f"there is no {kind} {index} among {count:,}")
    return found % count


def position_mask(mask: Any, count: int) -> NDArray[np.bool_]:
    array = inputs.as_array("the mask", mask)
    if not getattr(getattr(mask, "index", None), "is_monotonic_increasing", True):
        raise ValueError(
            "the mask's rows are in another order than the dataset's; call sort_index()"
        )
    if array.dtype != bool:
        raise TypeError(f"a mask must hold True or False for each position, not {array.dtype}")
    if array.shape != (count,):
        raise ValueError(f"the mask has shape {array.shape}, but there are {count:,} positions")
    return array


def merged(members: list[list[ShardView]]) -> list[ShardView]:
    """The views of all the datasets, each one's games numbered on from the last one's."""

    def kind(views: list[ShardView]) -> str:
        settings, columns = views[0].shard.settings, views[0].shard.columns
        own = f" with the columns {columns}" if columns else ""
        return f"{settings['rule']} on size {settings['size']}{own}"

    views: list[ShardView] = []
    used = 0
    for place, member in enumerate(members):
        if kind(member) != kind(members[0]):
            raise DatasetError(
                f"dataset {place} is {kind(member)}, but the first is {kind(members[0])}; "
                "a dataset has one rule and size, and one set of columns"
            )
        shifted = [view._replace(shift=view.shift + used) for view in member]
        used = max(view.shift + view.shard.numbers_used for view in shifted)
        views += shifted
    return views


def reordered(views: Views, wanted: NDArray[np.int64]) -> Iterator[PendingShard]:
    """The games at the places `wanted`, for which each shard is read once."""
    mask = np.zeros(views.game_starts[-1], bool)
    mask[wanted] = True
    held = [view for view in views.only(mask) if view.games]
    table = pa.concat_tables(view.table() for view in held).combine_chunks()
    engines = [view.shard.engine for view in held for _ in range(view.games)]
    rows = mask.cumsum()[wanted] - 1
    for some in np.split(rows, range(_REORDERED_GAMES, len(rows), _REORDERED_GAMES)):
        yield PendingShard(table.take(some), joint_engine(engines[row] for row in some))


def _is_shifted(shard: Shard) -> bool:
    """Whether its games come in blocks that start from the same stones at different places."""
    is_balanced = shard.settings.get("opening") == "balanced" and shard.format >= 3
    return is_balanced and not shard.settings["rule"].endswith("_in_a_row")


def has_shifted_openings(views: Views) -> bool:
    return any(_is_shifted(view.shard) for view in views.all)


def shuffled_games(views: Views, rng: np.random.Generator) -> NDArray[np.int64]:
    """The places of all games in a random order, in which those of a block stay together."""
    block_starts = [np.zeros(0, np.int64)]
    for view in views.all:
        numbers = view.shard.numbers()[slice(None) if view.chosen is None else view.chosen]
        if _is_shifted(view.shard):
            numbers = numbers - numbers % _core.BLOCK_GAMES
        block_starts.append(view.shift + numbers)
    blocks = np.unique(np.concatenate(block_starts), return_inverse=True)[1]
    return np.argsort(rng.permutation(len(blocks))[blocks], kind="stable")


def without_positions(views: Views, of: Views) -> list[ShardView]:
    """`views` without the positions that are labelled in `of` too, up to symmetry."""
    is_shifted = has_shifted_openings(views)
    keys_of = CheckedGames.shape_keys if is_shifted else CheckedGames.canonical_keys
    distinct, places = np.unique(views.keys(keys_of), return_inverse=True)
    is_shared = np.zeros(len(distinct), bool)
    for shard in of.each_decoded() if len(distinct) else ():
        others = shard.own(keys_of(shard.games))
        nearest = distinct.searchsorted(others).clip(max=len(distinct) - 1)
        is_shared[nearest[distinct[nearest] == others]] = True
    return views.only_positions(~is_shared[places])


def pending_shards(views: list[ShardView]) -> Iterator[PendingShard]:
    """The games, in tables of a shard's size."""
    held = (view for view in views if view.games)
    for engine, alike in groupby(held, lambda view: view.shard.engine):
        tables, positions = [], 0
        for view in alike:
            tables.append(view.table())
            if (positions := positions + view.positions) >= _SHARD_POSITIONS:
                yield PendingShard(pa.concat_tables(tables), engine)
                tables, positions = [], 0
        if tables:
            yield PendingShard(pa.concat_tables(tables), engine)
