"""One Parquet file of a dataset: consecutive games, a row each."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gomokit._core import VERSION, Board
from gomokit.agents._base import Choice

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMAT = 1
SCHEMA = pa.schema(
    {
        "game": pa.int64(),
        "result": pa.int8(),
        "moves": pa.list_(pa.uint16()),
        "plies": pa.list_(pa.uint16()),
        "values": pa.list_(pa.float32()),
        "policy_actions": pa.list_(pa.list_(pa.uint16())),
        "policy_shares": pa.list_(pa.list_(pa.float32())),
    }
)
RESULT_SIGNS: dict[Any, int | None] = {"black": 1, "white": -1, "draw": 0, None: None}
_KEY = b"gomokit"
# Few distinct shares compress to about a byte each, and they add up without rounding.
_MOST_ACTIONS, _SHARE_STEPS = 48, 4096


class DatasetError(ValueError):
    """A dataset that is damaged, too new, in use, or made with other settings."""


@dataclass
class Row:
    """A game, and the labels of some of its positions. `result` is Black's, if it is known."""

    moves: list[int]
    result: int | None = None
    plies: list[int] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    policy_actions: list[NDArray[Any]] = field(default_factory=list)
    policy_shares: list[NDArray[Any]] = field(default_factory=list)


def add_labels(rows: Sequence[Row], plies: Sequence[int], choices: Sequence[Choice]) -> None:
    """Adds each choice that has a policy to its row, with that policy made sparse."""
    kept = [
        triple for triple in zip(rows, plies, choices, strict=True) if triple[2].policy is not None
    ]
    if not kept:
        return
    policies = np.array([choice.policy for *_, choice in kept])
    most = min(_MOST_ACTIONS, np.count_nonzero(policies, axis=1).max())
    order = np.argsort(-policies, axis=1, kind="stable")[:, :most]
    ends = np.take_along_axis(policies, order, 1).cumsum(1, dtype=np.float64)
    steps = np.diff(np.rint(ends * _SHARE_STEPS), prepend=0)
    sparse = order.astype(np.uint16), (steps / _SHARE_STEPS).astype(np.float32), steps > 0
    for (row, ply, choice), actions, shares, used in zip(kept, *sparse, strict=True):
        row.plies.append(ply)
        row.values.append(choice.value)
        row.policy_actions.append(actions[used])
        row.policy_shares.append(shares[used])


@dataclass(frozen=True)
class Shard:
    """What a file says about itself. `source` is its path, or its bytes."""

    source: Path | bytes = field(repr=False)
    settings: dict[str, Any]
    first: int
    games: int
    positions: int

    @classmethod
    def open(cls, source: Path | bytes) -> Shard:
        with _reading(source) as file:
            header = json.loads((file.metadata.metadata or {}).get(_KEY, "null"))
            if header is None:
                raise DatasetError(f"{source!s} is not part of a gomokit dataset")
            if header["format"] > FORMAT:
                raise DatasetError(
                    f"{source!s} has format version {header['format']}, but gomokit {VERSION} "
                    f"reads only up to {FORMAT}; upgrade it"
                )
            settings = header["settings"]
            Board(rule=settings["rule"], size=settings["size"])
            counts = int(header["first"]), file.metadata.num_rows, int(header["positions"])
            return cls(source, settings, *counts)

    @property
    def name(self) -> str:
        return f"games-{self.first:010}.parquet"

    def table(self) -> pa.Table:
        with _reading(self.source) as file:
            table = file.read(use_threads=False).select(SCHEMA.names).cast(SCHEMA).combine_chunks()
            table.validate(full=True)
            if _count(table, "plies") != self.positions or table.num_rows != self.games:
                raise ValueError("it does not hold the games and positions that it lists")
            _check_columns(table, self.first)
            return table


def encode(table: pa.Table, settings: dict[str, Any]) -> bytes:
    header = {"format": FORMAT, "version": VERSION, "settings": settings}
    header |= {"first": table["game"][0].as_py(), "positions": _count(table, "plies")}
    sink = pa.BufferOutputStream()
    table = table.replace_schema_metadata({_KEY: json.dumps(header)})
    pq.write_table(
        table, sink, compression="zstd", write_page_checksum=True, write_statistics=False
    )
    return bytes(sink.getvalue())


def table_of(rows: Sequence[Row], first: int) -> pa.Table:
    columns = {name: [getattr(row, name) for row in rows] for name in SCHEMA.names[1:]}
    return pa.table({"game": range(first, first + len(rows)), **columns}, schema=SCHEMA)


def unnested(lists: Any) -> tuple[Any, NDArray[np.int64]]:
    """The items of a column of lists, end to end, and where each list starts and ends."""
    lists = lists.combine_chunks() if isinstance(lists, pa.ChunkedArray) else lists
    offsets = lists.offsets.to_numpy().astype(np.int64)
    return lists.flatten(), offsets - offsets[0]


def _count(table: pa.Table, name: str) -> int:
    return int(unnested(table[name])[1][-1])


def _check_columns(table: pa.Table, first: int) -> None:
    columns = {name: unnested(table[name]) for name in SCHEMA.names[2:]}
    (_, moves), (plies, labels), *others = columns.values()
    policies = [unnested(items)[1] for items, _ in others[1:]]
    if not (
        np.array_equal(table["game"].to_numpy(), np.arange(first, first + table.num_rows))
        and all(np.array_equal(labels, offsets) for _, offsets in others)
        and np.array_equal(policies[0], policies[1])
        and (plies.to_numpy() < np.diff(moves).repeat(np.diff(labels))).all()
    ):
        raise ValueError("its columns do not fit each other")


@contextmanager
def _reading(source: Path | bytes) -> Iterator[pq.ParquetFile]:
    # Python opens the file, so that a path is never taken for a URL.
    with pa.BufferReader(source) if isinstance(source, bytes) else source.open("rb") as stream:
        try:
            yield pq.ParquetFile(stream, page_checksum_verification=True, pre_buffer=False)
        except DatasetError:
            raise
        except (pa.ArrowException, OSError, ValueError, TypeError, KeyError) as error:
            name = "a shard" if isinstance(source, bytes) else source
            raise DatasetError(
                f"{name} is damaged ({error}); restore it, or delete it and generate again"
            ) from None
