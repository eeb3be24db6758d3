"""Self-play into a dataset, here or on an executor."""

from __future__ import annotations

import os
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gomokit import _core, agents
from gomokit._core import Board
from gomokit._support import inputs, starts
from gomokit._support.progress import progress_bar
from gomokit._support.setting import Setting
from gomokit._support.tasks import check_executor, results_in_order
from gomokit.agents._agent import Player, Roster
from gomokit.agents._named import as_agent
from gomokit.data import _resignation
from gomokit.data._dataset import Dataset
from gomokit.data._folder import Writer, writing
from gomokit.data._identity import ANSWERS, answers_of
from gomokit.data._schedule import Schedule
from gomokit.data._selfplay import Job, ShardBuilder
from gomokit.data._table import MOST_MOVES

_GAMES = 1000
_ENGINE_NODES = 2000
_SHARD_GAMES, _GAMES_PER_THREAD, _TASK_GAMES = 64, 16, 32


def generate(
    path: str | os.PathLike[str] | None,
    games: int | None = None,
    rule: str = "freestyle",
    player: Player = "engine",
    opening: starts.Opening = "balanced",
    seed: int | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    *,
    positions: int | None = None,
    size: int | None = None,
    parallel: int | None = None,
    resign: float | None = None,
    max_moves: int | None = None,
    max_new_moves: int | None = None,
) -> Dataset:
    """Plays `player` against itself until the folder `path` holds `games` games, by default 1,000,
    or else at least `positions` positions. With `path=None` the games stay in memory.

    `player` is an agent's name, an agent or an `MCTS`. "engine" searches 2,000 nodes a move.
    The same call resumes an interrupted run, and a larger number extends a finished one.
    Without a `seed` it takes the folder's, or draws a new one.
    `threads` is for this process, or for each task of `executor`, where the default is 1.

    Up to `parallel` games are in play, and a network gets half to all as many positions a call.
    With `resign`, such as -0.9, a side whose value falls that low loses, except in every tenth
    game, which shows how often that would have been wrong. A game ends after `max_moves`
    moves, as a draw unless its search has proven a result. After `max_new_moves` beyond its
    opening it is left unfinished, so its result is unknown unless it is proven.

    >>> data = generate(None, games=4, size=9, progress=False)
    >>> len(list(data.games()))
    4
    """
    if games is not None and positions is not None:
        raise ValueError("give games or positions, not both")
    check_executor(executor)
    unit, wanted = ("games", games) if positions is None else ("positions", positions)
    wanted = inputs.count(unit, _GAMES if wanted is None else wanted, least=1)
    agent = agents.Engine(_ENGINE_NODES) if player == "engine" else as_agent(player)
    setting = Setting.checked(rule, size)
    start = starts.checked(opening, setting)
    endings = _resignation.checked(resign), _checked_length(max_moves, start, setting)
    if max_new_moves is not None:
        max_new_moves = inputs.count("max_new_moves", max_new_moves, least=1)
    seed = None if seed is None else inputs.seed(seed)
    roster = Roster(setting, start if isinstance(start, list) else ())
    agent._player(roster)
    parallel = roster.games_in_play(parallel, programs=1)
    shard_games = _shard_games(
        roster, wanted if positions is None else 0, parallel, threads, executor
    )

    with writing(path) as writer:
        seed = inputs.seed(writer.stored_settings.get("seed") if seed is None else seed)
        job = Job(setting, agent, start, seed, *endings, max_new_moves, wanted={unit: wanted})
        answers = answers_of(roster, parallel, asks_agents=path is not None)
        job = replace(job, settings=writer.adopt(job.described() | {ANSWERS: answers}))
        schedule = Schedule(writer, job.settings, unit, wanted, shard_games)
        with progress_bar(wanted, unit[:-1], progress, min(schedule.done, wanted)) as bar:
            run, interrupt = _Run(job, schedule, parallel, bar), None
            try:
                while not schedule.is_met:
                    if executor is None:
                        run.here(threads)
                    else:
                        run.on(executor, threads or 1)
            except KeyboardInterrupt:
                interrupt = KeyboardInterrupt(_what_is_kept(writer, path))
            finally:
                bar.n = min(schedule.done, wanted)
    if interrupt:
        raise interrupt  # From here, so that its traceback is short.
    data = Dataset._of(writer.shards)
    if job.resign is not None:
        _resignation.report(data, progress)
    return data


def _checked_length(
    max_moves: int | None, start: int | str | list[Board], setting: Setting
) -> int | None:
    opening = _core.longest_opening(setting, start)
    if opening + setting.size**2 > MOST_MOVES:
        raise ValueError(
            f"an opening has {opening:,} moves, but a dataset's games have up to {MOST_MOVES:,}"
        )
    if max_moves is None:
        return None
    if (max_moves := inputs.count("max_moves", max_moves, least=1)) <= opening:
        raise ValueError(f"max_moves={max_moves} leaves no move after an opening of {opening}")
    return max_moves


def _shard_games(
    roster: Roster, games: int, parallel: int, threads: int | None, executor: Executor | None
) -> int:
    usual = max(_SHARD_GAMES, _GAMES_PER_THREAD * _core.thread_count(threads))
    if not roster.fills_a_device:
        return usual if executor is None else _TASK_GAMES
    if executor is None:
        return max(usual, parallel // 8)
    # A task's batches drain at its end, so it is long, but a short run still has several tasks.
    return max(_TASK_GAMES, parallel, min(4 * parallel, games // 8))


def _what_is_kept(writer: Writer, path: str | os.PathLike[str] | None) -> str:
    if path is None:
        return "no games are kept, as they were in memory; give a path to be able to go on"
    games = sum(shard.games for shard in writer.shards)
    return f"{games:,} games are kept in {os.fspath(path)}; make the same call again to go on"


@dataclass(frozen=True)
class _Run:
    """Plays the games that `schedule` lacks. The bar counts games that have ended."""

    job: Job
    schedule: Schedule
    parallel: int
    bar: Any

    def here(self, threads: int | None) -> None:
        schedule, missing = self.schedule, self.schedule.missing()
        builder = ShardBuilder(schedule.cuts(missing), self.job)

        def take(games: list[_core.FinishedGame]) -> bool:
            builder.add(games)
            for data in builder.shards():
                schedule.keep(data)
            if schedule.would_be_met(builder.ready_positions):
                for data in builder.beginning():
                    schedule.keep(data)
            ended = len(games) if schedule.by_games else sum(game.positions for game in games)
            self.bar.update(min(ended, schedule.wanted - self.bar.n))
            return not schedule.is_met

        try:
            self.job.play(missing, take, self.parallel, threads)
        except KeyboardInterrupt:
            for data in builder.beginning():
                schedule.keep(data)
            raise

    def on(self, executor: Executor, threads: int) -> None:
        schedule, play = self.schedule, partial(self.job.shard, self.parallel, threads)
        with closing(results_in_order(executor, play, schedule.cuts(schedule.missing()))) as shards:
            for data in shards:
                schedule.keep(data)
                self.bar.update(min(schedule.done, schedule.wanted) - self.bar.n)
                if schedule.is_met:
                    return
