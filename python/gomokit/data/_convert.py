"""Game records into another format, or into a dataset."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa

from gomokit import _core
from gomokit._core import Board
from gomokit._support.files import check_apart, full_path, holds_shards, is_folder
from gomokit._support.progress import progress_bar
from gomokit._support.setting import Setting
from gomokit.agents._agent import Player, Roster, described
from gomokit.agents._named import as_agent
from gomokit.data._dataset import Dataset
from gomokit.data._folder import write_whole
from gomokit.data._identity import ANSWERS, answers_of, reconciled
from gomokit.data._labelling import Labeller
from gomokit.data._selection import has_shifted_openings
from gomokit.data._shard import DatasetError, Shard, encode, engine_of, marking_last
from gomokit.data._table import (
    LABEL_COLUMNS,
    MOST_MOVES,
    games_in,
    labels_of,
    table_of,
    with_labels,
    with_meta,
)
from gomokit.records import Game, GameTree, RecordError, read_games, write_games
from gomokit.records._read import read_records
from gomokit.records._results import RESULT_SIGNS, result_of
from gomokit.records._write import as_games

_SHARD_GAMES = 128


def convert(
    source: str | os.PathLike[str] | Dataset | Iterable[Game | Board | GameTree] | Game | Board,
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
    If labelling into a folder is stopped, the same call goes on from the finished shards.

    >>> convert([Game("renju", 15, "h8 i9 i7")], None, progress=False)
    <Dataset: renju on 15x15, 1 games, 3 positions>
    """
    is_file = target is not None and not is_folder(target)
    if isinstance(source, str | os.PathLike) and target is not None:
        check_apart(source, target)
    if isinstance(source, str | os.PathLike) and holds_shards(source):
        source = Dataset(source)
    records: Any
    if isinstance(source, str | os.PathLike):
        read = read_records if is_file else read_games
        records = read(source, size, rule, encoding, on_error=on_error)
    elif encoding is not None:
        raise ValueError("encoding is for reading records, and these games are read already")
    else:
        records = source.games() if isinstance(source, Dataset) else source
        records = records if (rule, size) == (None, None) else _agreeing(records, rule, size)
    if target is not None and is_file:
        if label is not None:
            raise ValueError(f"labels need a dataset, but {os.fspath(target)} names a record file")
        return write_games(target, records)

    if isinstance(source, Dataset) and label is None:
        raise ValueError(
            "a new dataset would lose the labels of this one; ask for new labels, or call its save"
        )
    _core.thread_count(threads)
    agent, games = None if label is None else as_agent(label), _alike(as_games(records))
    if (first := next(games, None)) is None:
        raise DatasetError("there are no games to convert")
    roster = Roster(Setting.of(first.board(0)))
    settings = {**roster.setting._asdict(), "source": "records"}
    if isinstance(source, Dataset) and has_shifted_openings(source._views):
        settings["opening"] = "balanced"  # So that `split` still knows a shape in another place.
    if agent is not None:
        agent._player(roster)
        answers = answers_of(roster, _SHARD_GAMES, asks_agents=target is not None)
        settings |= described(agent) | {ANSWERS: answers}
    groups = _stored(source) if isinstance(source, Dataset) else _recorded(chain([first], games))
    with progress_bar(None, "game", progress) as bar:
        labeller = Labeller(agent, roster.fills_a_device, threads, bar)
        if target is None:
            return Dataset._of(list(map(Shard.open, _shards(groups, labeller, settings, {}))))
        write_whole(
            full_path(target), settings, lambda old: _shards(groups, labeller, settings, old)
        )
    return Dataset(target)


class _Group(NamedTuple):
    """The games of a shard, its table apart from the labels, and the positions to label."""

    games: list[Game]
    table: pa.Table
    plies: list[list[int]]

    def is_in(self, stored: pa.Table) -> bool:
        own, other = (table.drop_columns(list(LABEL_COLUMNS)) for table in (self.table, stored))
        return bool(own.equals(other)) and stored["plies"].to_pylist() == self.plies


def _shards(
    groups: Iterator[_Group],
    labeller: Labeller,
    settings: dict[str, Any],
    earlier: dict[int, Shard],
) -> Iterator[bytes]:
    """Labels are taken from an `earlier` shard if it has the same games from the same engine."""
    first, engine = 0, engine_of(settings)
    settings = reconciled(settings, next((shard.settings for shard in earlier.values()), {}))
    for group, is_last in marking_last(groups):
        old = earlier.get(first)
        if old and old.engine == engine and group.is_in(table := old.table()):
            labeller.bar.update(len(group.games))
        else:
            table = with_labels(group.table, labeller.labels(group.games, group.plies))
        yield encode(table, settings, first=first, sequel="none" if is_last else "required")
        first += table.num_rows


def _agreeing(records: Any, rule: str | None, size: int | None) -> Iterator[Game]:
    """Games that state no rule take `rule`, as when they are read."""
    for game in as_games(records):
        if game.rule is None and rule is not None:
            game = replace(game, rule=rule)
        if rule not in (None, game.rule) or size not in (None, game.size):
            raise ValueError(
                f"rule and size are for records that state none, but a game is {Setting.of(game)}"
            )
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


def _recorded(games: Iterator[Game]) -> Iterator[_Group]:
    """Each position in which a stone was played gets a label."""
    count, without_result = 0, 0
    while group := list(islice(games, _SHARD_GAMES)):
        ends = [_legal_part(game) for game in group]
        results = [
            RESULT_SIGNS[end.winner or game.result or result_of(end)]
            for game, end in zip(group, ends, strict=True)
        ]
        plies = [[ply for ply, move in enumerate(end.moves) if move != "pass"] for end in ends]
        table = table_of(ends, results, labels_of([[]] * len(group)), count)
        yield _Group(group, with_meta(table, [game.meta for game in group]), plies)
        count += len(group)
        pairs = zip(group, results, strict=True)
        without_result += sum(result is None for game, result in pairs if game.source)
    if without_result:
        unknown = "%d of %d records give no result, so the outcome of their positions is NaN"
        logging.getLogger("gomokit").warning(unknown, without_result, count)


def _stored(data: Dataset) -> Iterator[_Group]:
    for table in data._tables():
        for first in range(0, table.num_rows, _SHARD_GAMES):
            rows = table.slice(first, _SHARD_GAMES)
            yield _Group(games_in(rows, Setting.of(data)), rows, rows["plies"].to_pylist())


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
