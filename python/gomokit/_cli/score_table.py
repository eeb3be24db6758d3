"""`gomokit score` for a table of positions."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

import gomokit as gk
from gomokit import _core
from gomokit._arrays.positions import listed, read_position
from gomokit._cli import options as common
from gomokit._cli import tables
from gomokit._support.files import atomically, check_no_dataset, full_path


def run(options: Namespace, games: Iterable[gk.Game] | None) -> None:
    """Scores the last position of each of `games`, or else the table that the options name."""
    kind = "jsonl" if options.json else "csv"
    if options.out:
        kind = _format(options.out)
        common.check_output(options.out, options, options.moves)
        full_path(options.out).parent.stat()
        if kind == "parquet":
            check_no_dataset(full_path(options.out).parent)
    if games is not None and options.column:
        raise ValueError("--column is for tables, and not for records")
    gk.Board(rule=options.rule or "three_in_a_row", size=options.size)
    sheet = _sheet(options) if games is None else _last_positions(games)
    if kind == "jsonl" and len(set(names := sheet.table.column_names)) < len(names):
        raise ValueError(f"JSON needs columns of different names, but they are {names}")
    scores = gk.score(
        list(_boards(sheet, options)),
        nodes=options.nodes,
        seconds=options.seconds,
        path=options.resume,
        threads=options.threads,
        progress=common.shows_progress(options),
    )
    table, bad = sheet.table.replace_schema_metadata(), len(scores) - scores["error"].null_count
    for name, column in zip(scores.column_names, scores.columns, strict=True):
        while name in table.column_names:
            name = f"score_{name}"
        table = table.append_column(name, column)
    if options.out:
        with atomically(options.out) as file:
            tables.write(table, kind, file)
        facts = {"path": options.out, "rows": len(table), "errors": bad}
        common.report(options, facts, f"{options.out}: {len(table):,} rows")
    else:
        tables.write(table, kind, text := pa.BufferOutputStream())
        sys.stdout.write(text.getvalue().to_pybytes().decode())
    if bad:
        sys.stdout.flush()
        row, error = next((i, one) for i, one in enumerate(listed(scores["error"]), 1) if one)
        print(f"{bad:,} of {len(table):,} rows have no score; row {row}: {error}", file=sys.stderr)
        sys.exit(1)


def _format(path: str) -> str:
    if (kind := common.TABLE_FORMATS.get(Path(path).suffix.lower())) is None:
        raise ValueError(f"{path}: a table's suffix is one of {', '.join(common.TABLE_FORMATS)}")
    return kind


def _sheet(options: Namespace) -> tables.Sheet:
    if len(options.moves) != 1 or not (options.moves == ["-"] or common.is_path(options.moves[0])):
        raise ValueError("give one table, or - for standard input")
    [path] = options.moves
    if path == "-":
        stream = getattr(sys.stdin, "buffer", None)
        data, kind = stream.read() if stream else sys.stdin.read().encode(), None
    else:
        data, kind = full_path(path).read_bytes(), _format(path)
    try:
        return tables.read(data, kind, options.column, options.encoding)
    except (ValueError, LookupError, OSError, pa.ArrowException) as error:
        raise ValueError(f"{path}: {error}") from None


def _last_positions(games: Iterable[gk.Game]) -> tables.Sheet:
    rows: list[dict[str, Any]] = []
    faults = {}
    for index, game in enumerate(games):
        start = str(game.board(0)) if game.start else None
        facts = {"source": game.source, "rule": game.rule, "size": game.size, "start": start}
        rows.append(facts | {"moves": " ".join(game.moves)})
        if game.illegal:
            faults[index] = game.illegal
    names = "source", "rule", "size", "start", "moves"
    schema = pa.schema({name: pa.int64() if name == "size" else pa.string() for name in names})
    table = pa.Table.from_pylist(rows, schema)
    return tables.Sheet(table, table["moves"], faults)


def _boards(sheet: tables.Sheet, options: Namespace) -> Iterator[gk.Board | Exception]:
    """What a table says about rules, sizes and set-up stones counts before the flags."""

    def cells(name: str) -> list[Any]:
        places = tables.named(name, sheet.table.column_names)
        stated = (sheet.table.schema.metadata or {}).get(name.encode(), b"").decode()
        return listed(sheet.table[places[0]]) if places else [stated] * len(sheet.table)

    rows = zip(listed(sheet.positions), *map(cells, ["rule", "size", "start"]), strict=True)
    for index, (moves, rule, size, start) in enumerate(rows):
        try:
            if index in sheet.faults:
                raise ValueError(sheet.faults[index])
            rule = str(rule or "").strip().lower() or options.rule
            # A column with gaps is saved as floats.
            size = str(size or "").strip().removesuffix(".0") or options.size
            if not (size is None or str(size).isdecimal()):
                raise ValueError(f"the size is {size!r}, and no number")
            if isinstance(start, str) and "\n" in start:  # A diagram, and not a date or a name.
                yield _core.continued(gk.Board.from_text(start, rule), moves or "")
            else:
                yield read_position(moves, rule, size and int(size))
        except (TypeError, ValueError) as error:
            yield error
