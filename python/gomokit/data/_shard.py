"""One Parquet file of a dataset: a header, and consecutive games."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gomokit import _core
from gomokit._core import VERSION, Board, CheckedGames
from gomokit.data._table import FORMAT_1_COLUMNS, SCHEMA, START_COLUMNS, checked, label_count

FORMAT = 2
_KEY = b"gomokit"
_FORMAT_1_ENGINE = "that of format 1"
_FORMAT_2_FACTS = "engine", "sequel", "highest_number"
_PLIES = pa.schema([SCHEMA.field("plies")])
_DAMAGE = pa.ArrowException, OSError, ValueError, TypeError, LookupError, OverflowError

# Whether more shards follow: "optional" in self-play, which can always be extended.
Sequel: TypeAlias = Literal["optional", "required", "none"]


class DatasetError(ValueError):
    """A dataset that is damaged, too new, in use, or made with other settings."""


class Piece(NamedTuple):
    """The games of a shard to be, and the engine that they were made with, if any."""

    table: pa.Table
    engine: str | None


@dataclass(frozen=True)
class Shard:
    """What a file says about itself. `source` is its path, or its bytes. `first` counts the games
    in the shards before it. The defaults are those of format 1."""

    source: Path | bytes = field(repr=False)
    settings: dict[str, Any]
    first: int
    games: int
    positions: int
    engine: str | None = _FORMAT_1_ENGINE
    sequel: Sequel = "optional"
    highest_number: int | None = None
    header: bytes | None = field(default=None, repr=False)

    @classmethod
    def open(cls, source: Path | bytes) -> Shard:
        with _reading(source) as file:
            header, games = _checked_header(file, source), file.metadata.num_rows
            settings, positions = header["settings"], int(header["positions"])
            Board(rule=settings["rule"], size=settings["size"])
            # The footer counts plies too, but asking for that aborts pyarrow if it is damaged.
            plies = file.read(["plies"], use_threads=False).cast(_PLIES)
            if not games or (header.get("games", games), positions) != (games, label_count(plies)):
                raise ValueError("it does not hold the games and positions that it lists")
            facts = {name: header[name] for name in _FORMAT_2_FACTS if header["format"] > 1}
            text = file.metadata.metadata[_KEY]
            return cls(
                source, settings, int(header["first"]), games, positions, **facts, header=text
            )

    @property
    def name(self) -> str:
        return f"games-{self.first:010}.parquet"

    @property
    def numbers_used(self) -> int:
        """Every game's number is below this."""
        return self.first + self.games if self.highest_number is None else self.highest_number + 1

    def read(self) -> tuple[pa.Table, CheckedGames]:
        """Its games in both forms, once they have passed every check."""
        with _reading(self.source) as file:
            if self.header not in (None, (file.metadata.metadata or {}).get(_KEY)):
                raise DatasetError(f"{self.source!s} has changed since the dataset was opened")
            table = file.read(use_threads=False)
            if self.highest_number is None and table.column_names == list(FORMAT_1_COLUMNS):
                for name, usual in START_COLUMNS.items():
                    table = table.append_column(name, pa.repeat(usual, table.num_rows))
            if table.schema != SCHEMA:
                table = table.select(SCHEMA.names).cast(SCHEMA)
            games = checked(table, self.settings["rule"], self.settings["size"])
            if len(games) != self.positions or not self._has_numbers(table["game"].to_numpy()):
                raise ValueError("it does not hold the games and positions that it lists")
            return table, games

    def table(self) -> pa.Table:
        return self.read()[0].replace_schema_metadata()

    def _has_numbers(self, numbers: Any) -> bool:
        if self.sequel == "optional":
            return np.array_equal(numbers, np.arange(self.first, self.first + self.games))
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
    pieces: Iterable[Piece], settings: dict[str, Any], is_run: bool = False
) -> Iterator[bytes]:
    """The shards of a dataset that nothing is added to, unless it `is_run` of self-play."""
    first = 0
    for piece, following in pairwise(chain(pieces, [None])):
        assert piece is not None
        sequel = "optional" if is_run else "none" if following is None else "required"
        yield encode(piece.table, settings, first=first, engine=piece.engine, sequel=sequel)
        first += piece.table.num_rows


def engine_of(settings: dict[str, Any]) -> str:
    """The name for games that are labelled here, with these settings."""
    name, weights = _core.engine_name(settings["rule"]), settings.get("player weights")
    # An engine's are a digest, and a pool's its members' chances.
    return f"{name}, replaced by {weights}" if isinstance(weights, str) else name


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
def _reading(source: Path | bytes) -> Iterator[pq.ParquetFile]:
    # Python opens the file, so that a path is never taken for a URL.
    with pa.BufferReader(source) if isinstance(source, bytes) else source.open("rb") as stream:
        try:
            yield pq.ParquetFile(stream, page_checksum_verification=True, pre_buffer=False)
        except DatasetError:
            raise
        except _DAMAGE as error:
            if isinstance(source, bytes):
                raise DatasetError(f"these games cannot be stored: {error}") from None
            raise DatasetError(
                f"{source} is damaged ({error}); restore it, or delete it and generate again"
            ) from None
