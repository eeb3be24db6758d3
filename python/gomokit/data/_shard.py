"""One Parquet file of a dataset: a header, and consecutive games."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gomokit import _core
from gomokit._core import VERSION, CheckedGames
from gomokit._support.setting import Setting
from gomokit._support.stored import stored
from gomokit.data import _columns
from gomokit.data._table import SCHEMA, USUAL_VALUES, checked, label_count

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMAT = 3
_KEY = b"gomokit"
# The fields of a header that format 1, or formats 1 and 2, lack.
_LATER_FACTS = "engine", "sequel", "highest_number", "wanted", "columns"
_PLIES = pa.schema([SCHEMA.field("plies")])
_DAMAGE = pa.ArrowException, OSError, ValueError, TypeError, LookupError, OverflowError

# Whether more shards follow: "optional" in self-play, which can always be extended.
Sequel: TypeAlias = Literal["optional", "required", "none"]
_Item = TypeVar("_Item")


@stored()
class DatasetError(ValueError):
    """A dataset that is damaged, too new, in use, or made with other settings."""


class PendingShard(NamedTuple):
    """Games to store together, and the engine that they were made with, if any."""

    table: pa.Table
    engine: str | None


@dataclass(frozen=True)
class Shard:
    """What a file says about itself. `source` is its path, or its bytes. `first` counts the games
    in the shards before it. The defaults are those of the formats that lack a field."""

    source: Path | bytes = field(repr=False)
    settings: dict[str, Any]
    first: int
    games: int
    positions: int
    format: int = 1
    engine: str | None = "that of format 1"
    sequel: Sequel = "optional"
    highest_number: int | None = None
    # The "games" or "positions" that the call which wrote it was to reach.
    wanted: dict[str, int] = field(default_factory=dict)
    columns: _columns.Layouts = field(default_factory=dict)
    # The CRC-32 of the file when it was opened.
    digest: int | None = None

    @classmethod
    def open(cls, source: Path | bytes) -> Shard:
        with _reading(source) as (file, digest):
            header, games = _checked_header(file, source), file.metadata.num_rows
            settings, positions = header["settings"], int(header["positions"])
            Setting.checked(settings["rule"], settings["size"])
            # The footer counts plies too, but asking for that aborts pyarrow if it is damaged.
            plies = file.read(["plies"], use_threads=False).cast(_PLIES)
            if not games or (header.get("games", games), positions) != (games, label_count(plies)):
                raise ValueError("it does not hold the games and positions that it lists")
            facts = {name: header[name] for name in _LATER_FACTS if name in header}
            counts = int(header["first"]), games, positions
            return cls(source, settings, *counts, header["format"], **facts, digest=digest)

    @property
    def name(self) -> str:
        return f"games-{self.first:010}.parquet"

    @property
    def numbers_used(self) -> int:
        """Every game's number is below this."""
        return self.first + self.games if self.highest_number is None else self.highest_number + 1

    def read(self) -> tuple[pa.Table, CheckedGames]:
        """The games in both forms, once they have passed every check."""
        with _reading(self.source, self.digest) as (file, _):
            table = file.read(use_threads=False)
            for name in USUAL_VALUES.keys() - table.column_names if self.format < FORMAT else ():
                table = table.append_column(name, pa.repeat(USUAL_VALUES[name], table.num_rows))
            if table.schema != (
                schema := _columns.schema(self.columns) if self.columns else SCHEMA
            ):
                table = table.select(schema.names).cast(schema)
            games = checked(table, Setting(self.settings["rule"], self.settings["size"]))
            if len(games) != self.positions or not self._has_numbers(table["game"].to_numpy()):
                raise ValueError("it does not hold the games and positions that it lists")
            return table, games

    def table(self) -> pa.Table:
        return self.read()[0].replace_schema_metadata()

    def numbers(self) -> NDArray[np.int64]:
        """Those of its games."""
        if self.sequel == "optional":
            return np.arange(self.first, self.first + self.games, dtype=np.int64)
        with _reading(self.source, self.digest) as (file, _):
            return np.asarray(file.read(["game"], use_threads=False)["game"], np.int64)

    def _has_numbers(self, numbers: Any) -> bool:
        if self.sequel == "optional":
            return np.array_equal(numbers, self.numbers())
        is_whole = len(numbers) == self.games
        return bool(is_whole and numbers.min() >= 0 and numbers.max() == self.highest_number)


def encode(table: pa.Table, settings: dict[str, Any], **facts: Any) -> bytes:
    """Unless `facts` give other fields of a `Shard`, it is self-play that was labelled here."""
    numbers = table["game"].to_numpy()
    header = {
        "format": FORMAT,
        "version": VERSION,
        "settings": settings,
        "first": int(numbers[0]),
        "games": table.num_rows,
        "positions": label_count(table),
        "engine": engine_of(settings),
        "sequel": "optional",
        "highest_number": int(numbers.max()),
        "wanted": {},
        "columns": _columns.layouts(table),
        **facts,
    }
    header["checksum"] = _checksum(header)
    sink = pa.BufferOutputStream()
    table = table.replace_schema_metadata({_KEY: json.dumps(header)})
    pq.write_table(
        table, sink, compression="zstd", write_page_checksum=True, write_statistics=False
    )
    return bytes(sink.getvalue())


def encode_whole(
    pieces: Iterable[PendingShard], settings: dict[str, Any], run_games: int = 0
) -> Iterator[bytes]:
    """The shards of a dataset that nothing is added to, or of a run of so many self-play games."""
    first = 0
    for piece, is_last in marking_last(pieces):
        facts: dict[str, Any] = {"sequel": "none" if is_last else "required"}
        facts = {"wanted": {"games": run_games}} if run_games else facts
        yield encode(piece.table, settings, first=first, engine=piece.engine, **facts)
        first += piece.table.num_rows


def marking_last(items: Iterable[_Item]) -> Iterator[tuple[_Item, bool]]:
    pairs: Iterable[tuple[Any, Any]] = pairwise(chain(items, [None]))
    return ((item, following is None) for item, following in pairs)


def engine_of(settings: dict[str, Any]) -> str:
    """The name for games that are labelled here, with these settings."""
    name, weights = _core.engine_name(settings["rule"]), settings.get("player weights")
    return f"{name}, replaced by {weights}" if weights else name


def joint_engine(engines: Iterable[str | None]) -> str | None:
    """The name for games from all of `engines`. That of a mix lists them, with semicolons."""
    names = {name for engine in engines if engine for name in engine.split("; ")}
    return "; ".join(sorted(names)) or None


def _checksum(header: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(header).encode())


def _checked_header(file: pq.ParquetFile, source: Path | bytes) -> dict[str, Any]:
    """Parquet's checksums leave out the footer. Arrow keeps a second copy of the header there,
    which is all that format 1 can be checked against."""
    copies = [(part.metadata or {}).get(_KEY) for part in (file.metadata, file.schema_arrow)]
    if copies == [None, None]:
        raise DatasetError(f"{source!s} is not part of a gomokit dataset")
    if copies[0] != copies[1]:
        raise ValueError("the two copies of its header differ")
    header: dict[str, Any] = json.loads(copies[0] or "")
    if header["format"] > FORMAT:
        raise DatasetError(
            f"{source!s} has format version {header['format']}, but gomokit {VERSION} "
            f"reads only up to {FORMAT}; upgrade it"
        )
    if header["format"] != 1 and header.pop("checksum") != _checksum(header):
        raise ValueError("its header does not match its checksum")
    return header


@contextmanager
def _reading(
    source: Path | bytes, expected_digest: int | None = None
) -> Iterator[tuple[pq.ParquetFile, int]]:
    # Python opens the file, so that a path is never taken for a URL.
    data = source if isinstance(source, bytes) else source.read_bytes()
    if expected_digest not in (None, digest := zlib.crc32(data)):
        raise DatasetError(f"{source!s} has changed since the dataset was opened")
    try:
        stream = pa.BufferReader(data)
        yield pq.ParquetFile(stream, page_checksum_verification=True, pre_buffer=False), digest
    except DatasetError:
        raise
    except _DAMAGE as error:
        if isinstance(source, bytes):
            raise DatasetError(f"these games cannot be stored: {error}") from None
        raise DatasetError(
            f"{source} is damaged ({error}); restore it, or delete it and generate again"
        ) from None
