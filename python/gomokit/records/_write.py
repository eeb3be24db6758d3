"""Writing games, to a file that appears only once it is whole."""

from __future__ import annotations

import io
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any, TypeAlias

from gomokit._core import Board
from gomokit._support.files import atomically, full_path
from gomokit.records import _limits, _moves, _psq, _sgf_write
from gomokit.records._error import RecordError, warn
from gomokit.records._game import Game, as_game
from gomokit.records._limits import check_count, check_file_size
from gomokit.records._source import Record
from gomokit.records._tree import GameTree

# What a zip spends on each member, at least.
_ZIP_HEADER_BYTES = 100

_Writer = Callable[[IO[bytes], Iterator[Any]], None]
_Writable: TypeAlias = Game | Board | GameTree


def write_games(path: str | os.PathLike[str], games: Iterable[_Writable] | _Writable) -> int:
    """Writes games, boards or trees, and returns how many. After an error, `path` is as it was.

    The suffix picks the format: `.sgf` (which holds everything), `.psq` (one game), `.zip` (a psq
    file for each game) or `.txt` (rule, size, moves and result). Outside SGF each line of a tree is
    a game, and a logged warning says what is left out.
    """
    write, count = _writer(path), 0

    def counted() -> Iterator[Record]:
        nonlocal count
        for record in _as_records(games) if write is _write_sgf else _lines(games):
            count += 1
            if isinstance(record, Game):
                check_count(len(record.moves))
            yield record

    try:
        with atomically(path) as file:
            write(file, counted())
            if not count:
                raise RecordError("there are no games to write")
    except UnicodeEncodeError as error:
        raise RecordError(f"game {count}: {error}", os.fspath(path)) from None
    except RecordError as error:
        # One that names a file comes from the reader that supplies the games.
        if error.path:
            raise
        reason = f"game {count}: {error}" if count else str(error)
        raise RecordError(reason, os.fspath(path)) from None
    return count


def check_writable(path: str | os.PathLike[str], rule: str, count: int) -> None:
    """Refuses now what `write_games` would refuse only once `count` games have been played."""
    write, game = _writer(path), as_game(Board(rule=rule))
    os.stat(full_path(path).parent)
    if full_path(path).is_dir():
        raise RecordError("it is a folder", os.fspath(path))
    write(io.BytesIO(), iter([game] * min(count, 2)))


def as_games(games: Iterable[_Writable] | _Writable) -> Iterator[Game]:
    """The games and boards, and every line of the trees."""
    for record in _as_records(games):
        yield from record.games() if isinstance(record, GameTree) else [record]


def _as_records(games: Iterable[_Writable] | _Writable) -> Iterator[Record]:
    for one in [games] if isinstance(games, _Writable) else games:
        yield one if isinstance(one, GameTree) else as_game(one)


def _lines(games: Iterable[_Writable] | _Writable) -> Iterator[Game]:
    lost: set[str] = set()
    for record in _as_records(games):
        if isinstance(record, GameTree):
            lost |= record._beyond_games()
        yield from as_games(record)
    if lost:
        warn(f"separate games leave out a tree's {', '.join(sorted(lost))}; SGF holds everything")


def _writer(path: str | os.PathLike[str]) -> _Writer:
    write = _WRITERS.get(Path(path).suffix.lower())
    if write is None:
        raise RecordError(f"the suffix must be one of {', '.join(_WRITERS)}", os.fspath(path))
    return write


def _append(file: IO[bytes], text: str) -> None:
    file.write(text.encode())
    check_file_size(file.tell())


def _write_sgf(file: IO[bytes], records: Iterator[Record]) -> None:
    for record in records:
        for text in _sgf_write.write(record):
            _append(file, text)


def _write_psq(file: IO[bytes], games: Iterator[Game]) -> None:
    for index, game in enumerate(games):
        if index:
            raise RecordError("a psq file holds one game; write a .zip of them, or SGF")
        file.write(_psq.write(game).encode())


def _write_zip(file: IO[bytes], games: Iterator[Game]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for number, game in enumerate(games, 1):
            # A ZipInfo has a fixed date, so the same games give the same bytes.
            member = zipfile.ZipInfo(f"{number:08}.psq")
            text = _psq.write(game)
            # A long one might shrink so far that the reader takes the zip for a bomb.
            is_short = len(text) <= _limits.ZIP_RATIO * _ZIP_HEADER_BYTES
            archive.writestr(member, text, zipfile.ZIP_DEFLATED if is_short else zipfile.ZIP_STORED)


def _write_moves(file: IO[bytes], games: Iterator[Game]) -> None:
    heading, lost = "", set[str]()
    for game in games:
        if heading != (heading := _moves.heading(game)):
            _append(file, heading)
        _append(file, _moves.write(game))
        lost.update(field for field in ("meta", "comments") if getattr(game, field))
    if lost:
        warn(f"move strings leave out {' and '.join(sorted(lost))}; SGF holds everything")


_WRITERS: dict[str, _Writer] = {
    ".sgf": _write_sgf,
    ".psq": _write_psq,
    ".zip": _write_zip,
    ".txt": _write_moves,
}
