"""Users' own columns: a number or an array of one shape for each position."""

from __future__ import annotations

import keyword
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa

from gomokit._support import inputs
from gomokit.data._table import SCHEMA, unnested

if TYPE_CHECKING:
    from numpy.typing import NDArray

# The dtype's name and then the shape, as a header holds them.
Layouts: TypeAlias = dict[str, list[Any]]

EXTRAS = ["move", "next_move", "moves_left", "game", "ply"]
_RESERVED = {
    *SCHEMA.names,
    *EXTRAS,
    *("planes", "legal", "policy", "outcome", "value", "valid"),
    *("to_move", "proven", "key", "start"),
}


def checked(name: str, values: Any, positions: int) -> NDArray[Any]:
    if name in _RESERVED:
        raise ValueError(f"the name {name!r} is reserved; call the column something else")
    if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
        raise ValueError(f"a column is named like a public attribute, and not {name!r}")
    try:
        column = inputs.as_array(name, values)
    except ValueError as error:
        raise ValueError(f"the column {name!r} needs rows of one shape ({error})") from None
    if column.dtype.kind not in "biuf" or column.dtype.itemsize > 8:
        raise TypeError(f"the column {name!r} must hold numbers, not {column.dtype}")
    if column.shape[:1] != (positions,) or 0 in column.shape[1:]:
        raise ValueError(
            f"the column {name!r} has shape {column.shape}, but there are {positions:,} positions"
        )
    return column.astype(column.dtype.newbyteorder("="), copy=False)


def to_arrow(column: NDArray[Any]) -> pa.Array:
    items = pa.array(column.reshape(-1))
    for length in reversed(column.shape[1:]):
        items = pa.FixedSizeListArray.from_arrays(items, length)
    return items


def array(stored: pa.ChunkedArray) -> NDArray[Any]:
    """A shard's column, which has a list for each game, with a row for each position."""
    items = unnested(stored)[0]
    shape = [len(items)]
    while isinstance(items, pa.FixedSizeListArray):
        shape.append(items.type.list_size)
        items = items.flatten()
    numbers: NDArray[Any] = items.to_numpy(zero_copy_only=False)
    return numbers.reshape(shape)


def layouts(table: pa.Table) -> Layouts:
    own = {name: array(table[name][:0]) for name in table.column_names[len(SCHEMA) :]}
    return {name: [column.dtype.name, *column.shape[1:]] for name, column in own.items()}


def empty(layout: list[Any]) -> NDArray[Any]:
    return np.zeros((0, *layout[1:]), layout[0])


def schema(columns: Layouts) -> pa.Schema:
    """The schema of a shard with these own columns."""
    own = [(name, pa.list_(to_arrow(empty(layout)).type)) for name, layout in columns.items()]
    return pa.schema([*SCHEMA, *own])
