"""Labelled games as an Arrow table, a row each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from gomokit import _core
from gomokit._core import Board, CheckedGames
from gomokit.agents._agent import Choice
from gomokit.records import Game
from gomokit.records._notation import point_names
from gomokit.records._results import SIGN_RESULTS

if TYPE_CHECKING:
    from numpy.typing import NDArray

_LABEL_COLUMNS = {
    "plies": pa.list_(pa.uint16()),
    "values": pa.list_(pa.float32()),
    "policy_actions": pa.list_(pa.list_(pa.uint16())),
    "policy_shares": pa.list_(pa.list_(pa.float32())),
}
FORMAT_1_COLUMNS = {
    "game": pa.int64(),
    "result": pa.int8(),
    "moves": pa.list_(pa.uint16()),
    **_LABEL_COLUMNS,
}
# Each with what it holds for a game from the empty board.
START_COLUMNS = {
    "start_black": pa.scalar([], pa.list_(pa.uint16())),
    "start_white": pa.scalar([], pa.list_(pa.uint16())),
    "start_to_move": pa.scalar(1, pa.int8()),
    "start_stones_left": pa.scalar(1, pa.uint8()),
}
SCHEMA = pa.schema(FORMAT_1_COLUMNS | {name: usual.type for name, usual in START_COLUMNS.items()})

# A ply has 16 bits. Only passes can make a game so long.
MOST_MOVES = 65_535
_PASS_CODE = 65_535


class Labels(NamedTuple):
    """The labels of some games, end to end: `counts` has an item for each game, `plies`, `values`
    and `widths` one for each label, and each label has `widths` of the `actions` and `shares`."""

    counts: NDArray[np.int64]
    plies: NDArray[np.uint16]
    values: NDArray[np.float32]
    widths: NDArray[np.int64]
    actions: NDArray[np.uint16]
    shares: NDArray[np.float32]


def labels_of(games: Sequence[Sequence[tuple[int, Choice]]]) -> Labels:
    """From each game's plies and the choices made there."""
    plies = [ply for game in games for ply, _ in game]
    choices = [choice for game in games for _, choice in game]
    policies = np.array([choice.policy for choice in choices], np.float32, ndmin=2)
    values = [choice.value for choice in choices]
    return Labels(**_core.sparse_labels(list(map(len, games)), plies, values, policies))


def table_of(
    boards: list[Board], results: Sequence[int | None], labels: Labels, first: int
) -> pa.Table:
    """The games that ended on `boards`, numbered from `first`. A result is Black's, if known."""
    arrays = _core.game_arrays(boards)
    columns = {name: _lists(*one) if isinstance(one, list) else one for name, one in arrays.items()}
    columns |= {"game": np.arange(first, first + len(boards)), "result": results}
    columns |= zip(_LABEL_COLUMNS, _label_columns(labels), strict=True)
    return pa.table([columns[name] for name in SCHEMA.names], schema=SCHEMA)


def with_labels(table: pa.Table, labels: Labels) -> pa.Table:
    return _with(table, dict(zip(_LABEL_COLUMNS, _label_columns(labels), strict=True)))


def with_numbers(table: pa.Table, numbers: NDArray[np.int64]) -> pa.Table:
    return _with(table, {"game": numbers})


def keeping_labels(table: pa.Table, kept: NDArray[np.bool_]) -> pa.Table:
    """`kept` has an item for each label. Every game stays."""
    counts = np.diff(np.append(0, kept.cumsum())[unnested(table["plies"])[1]])
    mask = pa.array(kept)
    items = {name: unnested(table[name])[0].filter(mask) for name in _LABEL_COLUMNS}
    return _with(table, {name: _lists(counts, rest) for name, rest in items.items()})


def label_count(table: pa.Table) -> int:
    return int(unnested(table["plies"])[1][-1])


def games_in(table: pa.Table, rule: str, size: int) -> list[Game]:
    names = dict(enumerate(point_names(size))) | {_PASS_CODE: "pass"}
    columns = [table[name].to_pylist() for name in ("moves", "result", *START_COLUMNS)]
    return [
        Game(
            rule,
            size,
            [names[code] for code in moves],
            SIGN_RESULTS[result],
            start=Board.from_stones(black, white, mover, rule, size, stones_left),
        )
        for moves, result, black, white, mover, stones_left in zip(*columns, strict=True)
    ]


def checked(table: pa.Table, rule: str, size: int) -> CheckedGames:
    """Raises a `ValueError` unless the moves are legal and the labels are possible."""
    columns: dict[str, Any] = {}
    for name, column in zip(SCHEMA.names, table.columns, strict=True):
        array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        if name == "result":
            # An unknown result comes out as NaN.
            columns[name] = [array.to_numpy(zero_copy_only=False).astype(np.float32)]
        else:
            columns[name] = _levels(array, name)
    for name in list(_LABEL_COLUMNS)[1:]:
        if not np.array_equal(columns[name].pop(0), columns["plies"][0]):
            raise ValueError(f"its {name} do not fit its plies")
    plain = {name: tuple(parts) if parts[1:] else parts[0] for name, parts in columns.items()}
    return CheckedGames((rule, size), plain)


def _levels(array: pa.Array, name: str) -> list[NDArray[Any]]:
    """The offsets of each level of lists, and then the items."""
    if array.null_count:
        raise ValueError(f"there is a null among its {name}")
    if not isinstance(array, pa.ListArray):
        return [array.to_numpy()]
    offsets = array.offsets.to_numpy()
    return [offsets - offsets[0], *_levels(array.flatten(), name)]


def unnested(lists: Any) -> tuple[Any, NDArray[np.int64]]:
    """The items of a column of lists, end to end, and where each list starts and ends."""
    lists = lists.combine_chunks() if isinstance(lists, pa.ChunkedArray) else lists
    offsets = lists.offsets.to_numpy().astype(np.int64)
    return lists.flatten(), offsets - offsets[0]


def _label_columns(labels: Labels) -> list[pa.ListArray]:
    policies = [_lists(labels.widths, items) for items in (labels.actions, labels.shares)]
    return [_lists(labels.counts, items) for items in (labels.plies, labels.values, *policies)]


def _with(table: pa.Table, columns: dict[str, Any]) -> pa.Table:
    return pa.table([columns.get(name, table[name]) for name in SCHEMA.names], schema=SCHEMA)


def _lists(lengths: NDArray[np.int64], items: Any) -> pa.ListArray:
    return pa.ListArray.from_arrays(pa.array(np.append(0, lengths.cumsum()), pa.int32()), items)
