"""Labelled games as an Arrow table, a row each."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from gomokit import _core
from gomokit._core import Board, CheckedGames
from gomokit._support.setting import Setting
from gomokit.agents._agent import Choice
from gomokit.records import Game
from gomokit.records._notation import point_names
from gomokit.records._results import SIGN_RESULTS

if TYPE_CHECKING:
    from numpy.typing import NDArray

LABEL_COLUMNS = {
    "plies": pa.list_(pa.uint16()),
    "values": pa.list_(pa.float32()),
    "policy_actions": pa.list_(pa.list_(pa.uint16())),
    "policy_shares": pa.list_(pa.list_(pa.float32())),
}
_GAME_COLUMNS = {
    "game": pa.int64(),
    "result": pa.int8(),
    "moves": pa.list_(pa.uint16()),
    **LABEL_COLUMNS,
}
# Each with what it holds for a game from the empty board.
START_COLUMNS = {
    "start_black": pa.scalar([], pa.list_(pa.uint16())),
    "start_white": pa.scalar([], pa.list_(pa.uint16())),
    "start_to_move": pa.scalar(1, pa.int8()),
    "start_stones_left": pa.scalar(1, pa.uint8()),
}
# What a record says about its game. "meta" is the rest of `Game.meta`, as JSON.
_META_FIELDS = ["black", "white", "event"]
_META_COLUMNS = dict.fromkeys([*_META_FIELDS, "meta"], pa.scalar(None, pa.string()))
# Formats 1 and 2 lack some of these, and stand for their usual values.
USUAL_VALUES = START_COLUMNS | _META_COLUMNS
SCHEMA = pa.schema(_GAME_COLUMNS | {name: usual.type for name, usual in USUAL_VALUES.items()})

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
    columns |= _label_columns(labels) | dict.fromkeys(
        _META_COLUMNS, pa.nulls(len(boards), pa.string())
    )
    return pa.table([columns[name] for name in SCHEMA.names], schema=SCHEMA)


def with_labels(table: pa.Table, labels: Labels) -> pa.Table:
    return replacing(table, _label_columns(labels))


def with_meta(table: pa.Table, metas: list[dict[str, str]]) -> pa.Table:
    def text(value: object) -> str | None:
        """A name may come from a file's name, whose bytes need not be text."""
        return None if value is None else str(value).encode(errors="backslashreplace").decode()

    others = [{k: v for k, v in meta.items() if k not in _META_FIELDS} for meta in metas]
    columns = {name: [text(meta.get(name)) for meta in metas] for name in _META_FIELDS}
    rest = [json.dumps(meta, default=str) if meta else None for meta in others]
    return replacing(table, columns | {"meta": rest})


def with_column(table: pa.Table, name: str, items: pa.Array) -> pa.Table:
    """`items` has a row for each label. A column of that name is replaced."""
    column = _lists(np.diff(unnested(table["plies"])[1]), items)
    if name in table.column_names:
        return table.set_column(table.column_names.index(name), name, column)
    return table.append_column(name, column)


def replacing(table: pa.Table, columns: dict[str, Any]) -> pa.Table:
    arrays = [columns.get(name, table[name]) for name in table.column_names]
    return pa.table(arrays, schema=table.schema)


def keeping_labels(table: pa.Table, kept: NDArray[np.bool_]) -> pa.Table:
    """`kept` has an item for each label. Every game stays."""
    counts = np.diff(np.append(0, kept.cumsum())[unnested(table["plies"])[1]])
    mask, names = pa.array(kept), [*LABEL_COLUMNS, *table.column_names[len(SCHEMA) :]]
    items = {name: unnested(table[name])[0].filter(mask) for name in names}
    return replacing(table, {name: _lists(counts, rest) for name, rest in items.items()})


def label_count(table: pa.Table) -> int:
    return int(unnested(table["plies"])[1][-1])


def games_in(table: pa.Table, setting: Setting) -> list[Game]:
    names = dict(enumerate(point_names(setting.size))) | {_PASS_CODE: "pass"}
    rows, games = table.select(["moves", "result", *_META_COLUMNS]).to_pylist(), []
    for row, start in zip(rows, starts_in(table, setting), strict=True):
        meta = {name: row[name] for name in _META_FIELDS if row[name] is not None}
        meta |= json.loads(row["meta"] or "{}")
        moves = [names[code] for code in row["moves"]]
        games.append(Game(*setting, moves, SIGN_RESULTS[row["result"]], meta, start=start))
    return games


def starts_in(table: pa.Table, setting: Setting) -> list[Board]:
    rows = zip(*(table[name].to_pylist() for name in START_COLUMNS), strict=True)
    return [Board.from_stones(b, w, mover, *setting, left) for b, w, mover, left in rows]


def checked(table: pa.Table, setting: Setting) -> CheckedGames:
    """Raises a `ValueError` unless the moves are legal and the labels are possible."""
    own = table.column_names[len(SCHEMA) :]
    columns = {name: _levels(table[name], name) for name in [*_GAME_COLUMNS, *START_COLUMNS, *own]}
    for name in [*LABEL_COLUMNS, *own][1:]:
        if not np.array_equal(columns[name].pop(0), columns["plies"][0]):
            raise ValueError(f"its {name} do not fit its plies")
    for text in table["meta"].drop_null().to_pylist():
        if not isinstance(json.loads(text), dict):
            raise ValueError("a game's meta is no JSON object")
    arrays = {name: tuple(parts) if parts[1:] else parts[0] for name, parts in columns.items()}
    return CheckedGames(setting, arrays)


def _levels(array: Any, name: str) -> list[NDArray[Any]]:
    """The offsets of each level of lists, and then the items."""
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    is_list = isinstance(array, pa.ListArray)
    if name in ("result", "values") and not is_list:  # Only these may be unknown.
        numbers = array.to_numpy(zero_copy_only=False).astype(np.float32, copy=False)
        if np.isnan(numbers).sum() > array.null_count:
            raise ValueError("the value is NaN, where one that is unknown is null")
        return [numbers]
    if array.null_count:
        raise ValueError(f"there is a null among its {name}")
    if isinstance(array, pa.FixedSizeListArray):
        return _levels(array.flatten(), name)
    if not is_list:
        return [array.to_numpy(zero_copy_only=False)]
    offsets = array.offsets.to_numpy()
    return [offsets - offsets[0], *_levels(array.flatten(), name)]


def unnested(lists: Any) -> tuple[Any, NDArray[np.int64]]:
    """The items of a column of lists, end to end, and where each list starts and ends."""
    lists = lists.combine_chunks() if isinstance(lists, pa.ChunkedArray) else lists
    offsets = lists.offsets.to_numpy().astype(np.int64)
    return lists.flatten(), offsets - offsets[0]


def _label_columns(labels: Labels) -> dict[str, pa.ListArray]:
    values = pa.array(labels.values, mask=np.isnan(labels.values))
    policies = [_lists(labels.widths, items) for items in (labels.actions, labels.shares)]
    columns = [_lists(labels.counts, items) for items in (labels.plies, values, *policies)]
    return dict(zip(LABEL_COLUMNS, columns, strict=True))


def _lists(lengths: NDArray[np.int64], items: Any) -> pa.ListArray:
    return pa.ListArray.from_arrays(pa.array(np.append(0, lengths.cumsum()), pa.int32()), items)
