"""A dataset to look at: a table of its positions, and a summary."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa

from gomokit._support.setting import Setting
from gomokit.data import _columns
from gomokit.data._table import START_COLUMNS, starts_in, unnested
from gomokit.data._views import DecodedShard, Views

# A summary must not keep a notebook waiting, so it reads no further shard after so many positions.
_SUMMED_POSITIONS = 2_000_000
_COLORS = pa.array(["white", "black"])
_SCHEMA = {
    "game": pa.int64(),
    "ply": pa.int64(),
    "to_move": pa.string(),
    "moves": pa.string(),
    "move": pa.string(),
    "value": pa.float32(),
    "outcome": pa.float32(),
    "proven": pa.bool_(),
    "key": pa.uint64(),
}


def positions_table(views: Views, setting: Setting, own: _columns.Layouts) -> pa.Table:
    types = {name: _columns.to_arrow(_columns.empty(layout)).type for name, layout in own.items()}
    schema = pa.schema(_SCHEMA | types, {"rule": setting.rule, "size": str(setting.size)})
    tables, has_set_up = [], False
    for shard in views.each_decoded():
        tables.append(_rows(shard, schema))
        has_set_up |= shard.games.has_set_up
    table = pa.concat_tables(tables or [schema.empty_table()])
    return (
        table.append_column("start", _starts(views, setting).take(table["game"]))
        if has_set_up
        else table
    )


def _rows(shard: DecodedShard, schema: pa.Schema) -> pa.Table:
    games, values = shard.games, shard.games.values()
    move_offsets, move_text = games.move_texts(before=False)
    is_played = pa.array(np.diff(move_offsets) > 0).buffers()[1]
    columns = [
        shard.column("game"),
        games.extra("ply"),
        _COLORS.take((games.movers() > 0).astype(np.int8)),
        _strings(*games.move_texts(before=True)),
        _strings(move_offsets, move_text, is_played),
        values,
        games.outcomes(),
        abs(values) == 1,
        games.canonical_keys(),
        *(_columns.to_arrow(shard.column(name)) for name in schema.names[len(_SCHEMA) :]),
    ]
    table = pa.table(columns, schema=schema)
    return table if shard.rows is None else table.take(shard.rows)


def _strings(offsets: Any, text: Any, validity: Any = None) -> pa.Array:
    buffers = pa.py_buffer(offsets), pa.py_buffer(text)
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, *buffers, validity).cast(pa.string())


def _starts(views: Views, setting: Setting) -> pa.Array:
    """Each game's set-up position as a diagram, or null for the empty board."""
    tables = (view.table().select(list(START_COLUMNS)) for view in views.all if view.games)
    boards = (board for table in tables for board in starts_in(table, setting))
    return pa.array([None if one == setting.board() else str(one) for one in boards], pa.string())


def summary(views: Views) -> dict[str, Any]:
    placed = zip(views.all, views.position_starts, strict=False)
    read = [view for view, start in placed if view.games and start < _SUMMED_POSITIONS]
    if not read:
        return {}
    games = pa.concat_tables(view.table().select(["result", "moves", "values"]) for view in read)
    results, lengths = games["result"].to_pylist(), np.diff(unnested(games["moves"])[1])
    values, keys = unnested(games["values"])[0].to_numpy(zero_copy_only=False), Views(read).keys()
    signs = {"black": 1, "draw": 0, "white": -1, "unknown": None}
    return {
        "results": {name: results.count(sign) for name, sign in signs.items()},
        "lengths": {
            "shortest": int(lengths.min()),
            "median": float(np.median(lengths)),
            "longest": int(lengths.max()),
        },
        "repeated": (len(keys) - len(np.unique(keys))) / max(1, len(keys)),
        "proven": int((abs(values) == 1).sum()) / max(1, len(values)),
    }


def summary_rows(facts: dict[str, Any], game_count: int) -> list[tuple[str, str]]:
    """`summary` in words."""
    if not facts:
        return []
    games = sum(facts["results"].values())
    words = {"black": "Black wins", "draw": "draws", "white": "White wins", "unknown": "unknown"}
    shares = [
        f"{words[name]} {count / games:.1%}"
        for name, count in facts["results"].items()
        if count or name != "unknown"
    ]
    return [
        *[("summed up", f"the first {games:,} games")] * (games < game_count),
        ("results", ", ".join(shares)),
        (
            "length of games",
            "{shortest} to {longest} moves, median {median:g}".format(**facts["lengths"]),
        ),
        ("repeated positions", f"{facts['repeated']:.1%}"),
        ("proven positions", f"{facts['proven']:.1%}"),
    ]
