"""Game records into another format, or into a dataset."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from gomokit import _core
from gomokit._core import Board
from gomokit._support.files import full_path, holds_shards
from gomokit._support.progress import progress_bar
from gomokit.agents._agent import Player, described
from gomokit.agents._named import as_agent
from gomokit.data._dataset import Dataset
from gomokit.data._folder import write_whole
from gomokit.data._labelling import Labeller
from gomokit.data._shard import DatasetError, Piece, Shard, encode_whole, engine_of
from gomokit.data._table import MOST_MOVES, games_in, table_of, with_labels
from gomokit.records import Game, RecordError, read_games, write_games
from gomokit.records._results import RESULT_SIGNS, result_of
from gomokit.records._write import as_games

_SHARD_GAMES = 128


def convert(
    source: str | os.PathLike[str] | Dataset | Iterable[Game | Board] | Game | Board,
    target: str | os.PathLike[str] | None,
    *,
    label: Player | None = None,
    size: int | None = None,
    rule: str | None = None,
    encoding: str | None = None,
    on_error: Callable[[RecordError], object] | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Dataset | int:
    """Converts games, a dataset or its folder, or a path that `read_games` reads.

    A `target` that ends in a suffix is written by `write_games`, which returns the number of games.
    Any other is a new folder for a `Dataset`, which is returned; with `None` it stays in memory.
    There the policy is the move that was played, unless `label` is an agent, such as "engine".
    A dataset is relabelled: it keeps its games, their numbers and which positions have labels.

    >>> convert([Game("renju", 15, "h8 i9 i7")], None, progress=False)
    <Dataset: renju on 15x15, 1 games, 3 positions>
    """
    if isinstance(source, str | os.PathLike) and holds_shards(source):
        source = Dataset(source)
    if isinstance(source, str | os.PathLike):
        games = read_games(source, size, rule, encoding, on_error=on_error)
    else:
        games = source.games() if isinstance(source, Dataset) else as_games(source)
        games = _noting_unused(games, rule, size)
    if target is not None and not _is_folder(target):
        if label is not None:
            raise ValueError(f"labels need a dataset, but {os.fspath(target)} names a record file")
        return write_games(target, games)

    if isinstance(source, Dataset) and label is None:
        raise ValueError(
            "a new dataset would lose the labels of this one; ask for new labels, or call its save"
        )
    _core.thread_count(threads)
    agent = None if label is None else as_agent(label)
    games = _alike(games)
    with progress_bar(None, "game", progress) as bar:
        labeller = Labeller(agent, threads, bar)

        def shards() -> Iterator[bytes]:
            if (first := next(games, None)) is None:
                raise DatasetError("there are no games to convert")
            settings = {"rule": first.rule, "size": first.size, "source": "records"}
            settings |= described(agent) if agent else {}
            if isinstance(source, Dataset):
                tables = _relabelled(source, labeller)
            else:
                tables = _labelled(chain([first], games), labeller)
            engine = engine_of(settings)
            yield from encode_whole((Piece(table, engine) for table in tables), settings)

        if target is None:
            return Dataset._of([Shard.open(data) for data in shards()])
        write_whole(full_path(target), shards())
    return Dataset(target)


def _is_folder(target: str | os.PathLike[str]) -> bool:
    has_slash = not os.path.basename(target)
    return has_slash or not Path(target).suffix or full_path(target).is_dir()


def _noting_unused(games: Iterator[Game], rule: str | None, size: int | None) -> Iterator[Game]:
    for game in games:
        if rule not in (None, game.rule) or size not in (None, game.size):
            logging.getLogger("gomokit").warning(
                "rule and size are for reading records; these games stay %s on size %d",
                game.rule,
                game.size,
            )
            rule = size = None
        yield game


def _alike(games: Iterator[Game]) -> Iterator[Game]:
    first = None
    for index, game in enumerate(games):
        first = first or game
        if (game.rule, game.size) != (first.rule, first.size):
            raise DatasetError(
                f"{game.source or f'game {index}'} is {game.rule} on size {game.size}, but the "
                f"first game is {first.rule} on size {first.size}; a dataset has one rule and size"
            )
        yield game


def _labelled(games: Iterator[Game], labeller: Labeller) -> Iterator[pa.Table]:
    """Each position in which a stone was played gets a label."""
    count, without_result = 0, 0
    while group := list(islice(games, _SHARD_GAMES)):
        ends = [_legal_part(game) for game in group]
        results = [
            RESULT_SIGNS[end.winner or game.result or result_of(end)]
            for game, end in zip(group, ends, strict=True)
        ]
        plies = [[ply for ply, move in enumerate(end.moves) if move != "pass"] for end in ends]
        yield table_of(ends, results, labeller.labels(group, plies), count)
        count += len(group)
        pairs = zip(group, results, strict=True)
        without_result += sum(result is None for game, result in pairs if game.source)
    if without_result:
        logging.getLogger("gomokit").warning(
            "%d of %d records give no result; none is stored, and in batches their outcome is "
            "only the position's value",
            without_result,
            count,
        )


def _relabelled(data: Dataset, labeller: Labeller) -> Iterator[pa.Table]:
    for table in data._tables():
        for first in range(0, table.num_rows, _SHARD_GAMES):
            rows = table.slice(first, _SHARD_GAMES)
            games = games_in(rows, data.rule, data.size)
            yield with_labels(rows, labeller.labels(games, rows["plies"].to_pylist()))


def _legal_part(game: Game) -> Board:
    """The board before the first illegal stone."""
    end, place = game.board(), game.source or "a game"
    if (kept := len(end.moves)) > MOST_MOVES:
        raise DatasetError(f"{place} has {kept:,} moves, but a dataset holds up to {MOST_MOVES:,}")
    # A last stone that is illegal is how the game ended, so nothing is lost with it.
    if kept < len(game.moves) - 1 or (kept < len(game.moves) and game.ending == "played_on"):
        left_out = "%s: kept the first %d of its %d moves"
        logging.getLogger("gomokit").warning(left_out, place, kept, len(game.moves))
    return end
