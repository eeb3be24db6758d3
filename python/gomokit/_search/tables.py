"""Scoring many positions into a table, here or on an executor."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gomokit import _core
from gomokit._arrays.positions import listed, read_position
from gomokit._core import Board
from gomokit._search.scoring import ANALYSE_NODES, analyse
from gomokit._support.files import atomically, check_no_dataset, full_path, locked
from gomokit._support.progress import progress_bar
from gomokit._support.tasks import check_executor, results_in_order

SCHEMA = pa.schema(
    {
        "value": pa.float32(),
        "best": pa.string(),
        "proven": pa.bool_(),
        "win_in": pa.int64(),
        "line": pa.string(),
        "depth": pa.int64(),
        "nodes": pa.int64(),
        "error": pa.string(),
    }
)
# A thread's share of a part takes a few seconds. The first parts are smaller, to show progress.
_PART_NODES, _NODES_A_SECOND = 2_000_000, 1_000_000
_LEAST_ROWS, _MOST_ROWS = 16, 2048
_FILE = re.compile(r"scores-(\d+)\.parquet")


class _Part(NamedTuple):
    """Consecutive rows, each a board or why it is none."""

    first: int
    rows: list[Board | str]


def score(
    positions: Iterable[Any],
    rule: str | None = None,
    nodes: int | None = None,
    seconds: float | None = None,
    path: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: bool = True,
    *,
    size: int | None = None,
) -> pa.Table:
    """`analyse` for each of `positions`, as a table with a row each, in order.

    They are boards, move strings or lists of moves, in any iterable or column. Moves are played
    under `rule` and `size`, by default freestyle and the rule's usual size. A bad row has its
    reason in `error`, and nulls elsewhere. With `path`, a folder, finished rows are stored, and the
    same call goes on from them. `executor` and `threads` are as in `generate`.

    >>> score(["h8 a1 i8 a3 j8 a5", "h8 h8"], progress=False).select(["value", "error"]).to_pylist()
    [{'value': 1.0, 'error': None}, {'value': None, 'error': 'move 2: h8 is already occupied'}]
    """
    check_executor(executor)
    Board(rule=rule or ("freestyle" if size is None else "three_in_a_row"), size=size)
    analyse([], nodes, seconds, threads=threads)
    if (
        hasattr(positions, "columns")
        or isinstance(positions, Mapping)
        or not isinstance(positions, Iterable | Board)
    ):
        raise TypeError(f"expected positions or one column of them, not {type(positions).__name__}")
    total = (
        1 if isinstance(positions, str | Board) else getattr(positions, "__len__", lambda: None)()
    )
    rows = (_row(item, rule, size) for item in _items(positions))
    threads = _core.thread_count(threads) if executor is None else threads or 1
    work = partial(_scored, nodes, seconds, threads, path is not None)
    tables: dict[int, pa.Table] = {}

    with ExitStack() as stack:
        folder = None if path is None else full_path(path)
        if folder is not None:
            check_no_dataset(folder)
            stack.enter_context(locked(folder, ValueError))
        bar = stack.enter_context(progress_bar(total, "position", progress))

        def missing() -> Iterator[_Part]:
            stored, first, length = _stored_parts(folder), 0, _LEAST_ROWS
            while True:
                if first in stored:
                    table = _read(stored[first])
                    _check_same(
                        table, list(islice(rows, table.num_rows)), nodes, seconds, stored[first]
                    )
                    tables[first], first = table, first + table.num_rows
                    bar.update(table.num_rows)
                    continue
                room = min((later - first for later in stored if later > first), default=2**62)
                if not (part := list(islice(rows, min(length * threads, room)))):
                    return
                yield _Part(first, part)
                first, length = first + len(part), min(2 * length, _most_rows(nodes, seconds))

        done: Iterator[tuple[int, pa.Table]] = map(work, missing())
        if executor is not None:
            done = stack.enter_context(closing(results_in_order(executor, work, missing())))
        for first, table in done:
            if folder is not None:
                with atomically(folder / f"scores-{first:012}.parquet") as file:
                    pq.write_table(table, file, write_page_checksum=True)
            tables[first] = table
            bar.update(table.num_rows)
    ordered = [tables[first].replace_schema_metadata() for first in sorted(tables)]
    return pa.concat_tables(ordered or [SCHEMA.empty_table()])


def _items(positions: Any) -> Iterator[Any]:
    if isinstance(positions, str | Board):
        yield positions
    elif isinstance(positions, pa.Array | pa.ChunkedArray):
        for first in range(0, len(positions), _MOST_ROWS):
            yield from listed(positions[first : first + _MOST_ROWS])
    else:
        yield from positions


def _row(item: Any, rule: str | None, size: int | None) -> Board | str:
    """An exception stands for a row that its source could not read."""
    if isinstance(item, Exception):
        return str(item)
    try:
        return read_position(item, rule, size)
    except (TypeError, ValueError) as error:
        return str(error).encode(errors="replace").decode()


def _most_rows(nodes: int | None, seconds: float | None) -> int:
    budgets = [nodes, seconds and seconds * _NODES_A_SECOND]
    budget = min(filter(None, budgets), default=ANALYSE_NODES)
    return int(np.clip(_PART_NODES / budget, _LEAST_ROWS, _MOST_ROWS))


def _scored(
    nodes: int | None, seconds: float | None, threads: int, is_stored: bool, part: _Part
) -> tuple[int, pa.Table]:
    boards = [row for row in part.rows if isinstance(row, Board)]
    analyses, scores = iter(analyse(boards, nodes, seconds, threads=threads)), []
    for row in part.rows:
        found = vars(next(analyses)) if isinstance(row, Board) else {"error": row}
        scores.append(found | {"line": " ".join(found["line"])} if "line" in found else found)
    digest = {"gomokit": _digest(part.rows, nodes, seconds)} if is_stored else None
    return part.first, pa.Table.from_pylist(scores, SCHEMA.with_metadata(digest or {}))


def _digest(rows: list[Board | str], nodes: int | None, seconds: float | None) -> str:
    """All that decides these rows' scores."""
    rules = sorted({row.rule for row in rows if isinstance(row, Board)})
    positions = [row.key if isinstance(row, Board) else row for row in rows]
    budget = [None if limit is None else float(limit) for limit in (nodes, seconds)]
    return hashlib.sha256(
        repr((positions, budget, *map(_core.engine_name, rules))).encode()
    ).hexdigest()


def _stored_parts(folder: Path | None) -> dict[int, Path]:
    paths = folder.iterdir() if folder else []
    return {int(match[1]): path for path in paths if (match := _FILE.fullmatch(path.name))}


def _read(path: Path) -> pa.Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(path.read_bytes()), page_checksum_verification=True)
        return file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{path} is damaged ({error}); delete it and call again") from None


def _check_same(
    table: pa.Table, rows: list[Board | str], nodes: int | None, seconds: float | None, path: Path
) -> None:
    if (table.schema.metadata or {}).get(b"gomokit") != _digest(rows, nodes, seconds).encode():
        raise ValueError(
            f"{path} holds the scores of other positions, another budget or another version of the "
            "engine; use a new folder"
        )
