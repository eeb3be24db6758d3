"""Users' tables of positions: CSV as spreadsheets save it, JSON Lines and Parquet."""

from __future__ import annotations

import csv
import json
import math
import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from gomokit.records._decoding import decoded

_DELIMITERS = ",;\t|"
# How far down the header may be.
_TITLE_LINES = 50
# No row may be longer.
_BLOCK_BYTES = 2**24
_FORMULA = re.compile(r"[=+\-@\t\r](?![\d.,]*(?:[eE][-+]?\d+)?\Z)")


@dataclass
class Sheet:
    """A table, its positions, and by row the reason why any could not be read."""

    table: pa.Table
    positions: Any
    faults: dict[int, str] = field(default_factory=dict)


def read(data: bytes, kind: str | None, column: str | None, encoding: str | None) -> Sheet:
    """Without a `kind`, as from standard input, the data may also be a position on each line."""
    if kind == "parquet" or (kind is None and data.startswith(b"PAR1")):
        table = pq.ParquetFile(pa.BufferReader(data)).read(use_threads=False)
        return Sheet(table, table[_place(column, table.column_names)])
    text = "".join(decoded(data, iter([]), encoding)).removeprefix("\ufeff")
    if kind == "jsonl" or (kind is None and text.lstrip().startswith("{")):
        return _read_json_lines(text, column)
    return _read_csv(text, column, needs_header=kind is not None or column is not None)


def named(name: str, names: list[str]) -> list[int]:
    """The places of the columns of that name: exactly, or else apart from case and spaces."""
    alike = [i for i, one in enumerate(names) if one.strip().casefold() == name.strip().casefold()]
    return [i for i in alike if names[i] == name] or alike


def _place(column: str | None, names: list[str]) -> int:
    places = named(column or "moves", names)
    if len(places) != 1:
        problem = "several columns are" if places else "no column is"
        raise ValueError(f"{problem} called {column or 'moves'!r} among {names}; see --column")
    return places[0]


def _read_csv(text: str, column: str | None, needs_header: bool) -> Sheet:
    lines = text.split("\n")
    if (header := _header(lines[:_TITLE_LINES], column or "moves")) is None:
        if needs_header:
            first = next((line for line in lines if line.strip()), "")
            raise ValueError(
                f"no header names the column {column or 'moves'!r}, and the file begins "
                f"{first[:80]!r}; see --column"
            )
        moves = [line for line in lines if line.strip()]
        return Sheet(pa.table({"moves": pa.array(moves, pa.string())}), moves)
    start, delimiter, names = header
    if any(line.strip(_DELIMITERS + " ") for line in lines[:start]):
        print(f"the header is on line {start + 1}; what is above it is left out", file=sys.stderr)
    _check_quotes(lines, start + 1, delimiter)
    body = "\n".join([*lines[start + 1 :], ""]).encode() + b"\n"
    rows, faults = _cells(body, delimiter, len(names)), {}
    # Some programs quote every cell, but with one column "" is the empty board.
    rows = [row for row in rows if any(map(_is_filled, row)) or row == [""]]
    for index, row in enumerate(rows):
        if any(map(_is_filled, row[len(names) :])):
            faults[index] = f"the row has {len(row)} cells, but the header {len(names)}: {row}"
        row += [None] * (len(names) - len(row))
    columns = [(name, [row[place] for row in rows]) for place, name in enumerate(names)]
    positions = columns[_place(column, names)][1]
    # A spreadsheet adds nameless, empty columns.
    columns = [(name, cells) for name, cells in columns if name.strip() or any(cells)]
    arrays = [
        pa.array(cells, pa.string()) if cells is positions else _typed(cells)
        for _, cells in columns
    ]
    return Sheet(pa.table(arrays, [name for name, _ in columns]), positions, faults)


def _is_filled(cell: str | None) -> bool:
    return bool(cell and cell.strip())


def _check_quotes(lines: list[str], first: int, delimiter: str) -> None:
    """pyarrow would take the rows after an unclosed quote for the rest of that cell."""
    reader = csv.reader((f"{line}\n" for line in lines[first:]), delimiter=delimiter, strict=True)
    whole = 0
    try:
        for _ in reader:
            whole = reader.line_num
    except csv.Error as error:
        raise ValueError(f"line {first + whole + 1} has a broken quote ({error})") from None


def _header(lines: list[str], column: str) -> tuple[int, str, list[str]] | None:
    """The line that names the column, its delimiter and its names. A title may be that name too, so
    a line with more names counts first."""
    found = []
    for number, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                # With one column, no comma among the moves is a delimiter.
                if named(column, names):
                    found.append((number, delimiter if names[1:] else "\x1f", names))
    return max(found, key=lambda header: sum(map(bool, header[2])), default=None)


def _cells(body: bytes, delimiter: str, width: int) -> list[list[Any]]:
    """Every row, those of another width than the header's included. An empty cell is `None`, unless
    it is quoted."""
    names, uneven = list(map(str, range(width))), []

    def keep(row: Any) -> str:
        cells = next(csv.reader([row.text], delimiter=delimiter), [])
        uneven.append((row.number - 1, [cell or None for cell in cells]))
        return "skip"

    table = pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=_BLOCK_BYTES, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=keep,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    even, others = zip(*(one.to_pylist() for one in table.columns), strict=True), dict(uneven)
    places = range(table.num_rows + len(others))
    return [others[place] if place in others else list(next(even)) for place in places]


def _typed(cells: list[str | None]) -> pa.Array:
    """Numbers or booleans, if they are written back as the same text: "007" stays text."""
    given = pa.array([cell or None for cell in cells], pa.string())
    for kind in pa.int64(), pa.float64(), pa.bool_():
        with suppress(pa.ArrowInvalid):
            if any(cells) and (numbers := given.cast(kind)).cast(pa.string()).equals(given):
                return numbers
    return pa.array(cells, pa.string())


def _read_json_lines(text: str, column: str | None) -> Sheet:
    """Line by line, since one bad line or a column of mixed types would make pyarrow refuse all."""
    rows: list[dict[str, Any]] = []
    faults = {}
    for line in filter(str.strip, text.split("\n")):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            faults[len(rows)], row = f"the line is no JSON object: {line[:200]}", {}
        rows.append(row)
    names = list(dict.fromkeys(name for row in rows for name in row))
    columns = [[row.get(name) for row in rows] for name in names]
    positions = columns[_place(column, names)]
    return Sheet(pa.table(list(map(_of_one_type, columns)), names), positions, faults)


def _of_one_type(values: list[Any]) -> pa.Array:
    with suppress(pa.ArrowException, OverflowError, UnicodeError):
        if len({type(one) for one in values if one is not None} & {str, list, dict}) < 2:
            array = pa.array(values)
            # Parquet cannot hold an object without fields.
            return _as_text(values) if "struct<>" in str(array.type) else array
    return _as_text(values)


def _as_text(values: list[Any]) -> pa.Array:
    texts = [one if isinstance(one, str | None) else json.dumps(one, default=str) for one in values]
    return pa.array([one and one.encode(errors="replace").decode() for one in texts], pa.string())


def write(table: pa.Table, kind: str, file: IO[bytes]) -> None:
    if kind == "parquet":
        pq.write_table(table, file)
    elif kind == "jsonl":
        for row in (row for batch in table.to_batches(4096) for row in batch.to_pylist()):
            file.write(json.dumps(_finite(row), default=str).encode() + b"\n")
    else:
        columns, names = map(_for_a_spreadsheet, table.columns), map(_inert, table.column_names)
        options = pyarrow.csv.WriteOptions(delimiter="\t" if kind == "tsv" else ",")
        pyarrow.csv.write_csv(pa.table(list(columns), list(names)), file, options)


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {name: _finite(one) for name, one in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _for_a_spreadsheet(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type):
        return column
    texts = _as_text(column.to_pylist()).to_pylist()
    return pa.array([text and _inert(text) for text in texts], pa.string())


def _inert(text: str) -> str:
    """A spreadsheet runs what looks like a formula, unless an apostrophe comes first."""
    return f"'{text}" if _FORMULA.match(text) else text
