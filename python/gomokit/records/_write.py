"""Writing games, to a file that appears only once it is whole."""

from __future__ import annotations

import io
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from gomokit._core import Board
from gomokit._support.files import atomically, full_path
from gomokit.records import _limits, _moves, _psq, _sgf_write
from gomokit.records._error import RecordError, warn
from gomokit.records._game import Game, as_game
from gomokit.records._source import check_count, check_file_size

# What a zip spends on each member, at least.
_ZIP_HEADER_BYTES = 100

_Writer = Callable[[IO[bytes], Iterator[Game]], None]


def write_games(path: str | os.PathLike[str], games: Iterable[Game | Board] | Game | Board) -> int:
    """Writes games or boards, and returns how many. After an error, `path` is as it was.

    The suffix picks the format: `.sgf` (which holds everything), `.psq` (one game), `.zip` (a psq
    file for each game) or `.txt` (the moves alone; a logged warning says what is left out).
    """
    write, count = _writer(path), 0

    def counted() -> Iterator[Game]:
        nonlocal count
        for game in [games] if isinstance(games, Game | Board) else games:
            count += 1
            game = as_game(game)
            check_count(len(game.moves))
            yield game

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
    if write is not _write_moves:  # That takes any game, and would give its warning twice.
        write(io.BytesIO(), iter([game] * min(count, 2)))


def as_games(games: Iterable[Game | Board] | Game | Board) -> Iterator[Game]:
    return map(as_game, [games] if isinstance(games, Game | Board) else games)


def _writer(path: str | os.PathLike[str]) -> _Writer:
    write = _WRITERS.get(Path(path).suffix.lower())
    if write is None:
        raise RecordError(f"the suffix must be one of {', '.join(_WRITERS)}", os.fspath(path))
    return write


def _append(file: IO[bytes], text: str) -> None:
    file.write(text.encode())
    check_file_size(file.tell())


def _write_sgf(file: IO[bytes], games: Iterator[Game]) -> None:
    for game in games:
        _append(file, _sgf_write.write(game))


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
    usual = Board()
    lost: set[str] = set()
    for game in games:
        _append(file, _moves.write(game))
        held = {
            f"rule={game.rule!r}": game.rule != usual.rule,
            f"size={game.size}": game.size != usual.size,
            "results": game.result,
            "meta": game.meta,
            "comments": game.comments,
        }
        lost.update(what for what, present in held.items() if present)
    if lost:
        what = ", ".join(sorted(lost))
        warn(f"move strings hold only moves, which leaves out {what}; SGF holds everything")


_WRITERS: dict[str, _Writer] = {
    ".sgf": _write_sgf,
    ".psq": _write_psq,
    ".zip": _write_zip,
    ".txt": _write_moves,
}
