"""Self-play into a dataset, here or on an executor."""

from __future__ import annotations

import logging
import os
from collections import deque
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gomokit import _core, agents
from gomokit._core import Board
from gomokit._support import inputs, starts
from gomokit._support.progress import progress_bar
from gomokit._support.setting import Setting
from gomokit.agents._agent import Player, Roster
from gomokit.agents._named import as_agent
from gomokit.data import _resignation
from gomokit.data._dataset import Dataset
from gomokit.data._folder import Writer, writing
from gomokit.data._plan import Plan
from gomokit.data._selfplay import Gathering, Job
from gomokit.data._table import MOST_MOVES

_GAMES = 1000
_ENGINE_NODES = 4000
_SHARD_GAMES, _GAMES_PER_THREAD, _TASK_GAMES = 64, 16, 32
_MOST_TASKS, _ATTEMPTS = 1024, 4


def generate(
    path: str | os.PathLike[str] | None,
    games: int | None = None,
    rule: str = "freestyle",
    player: Player = "engine",
    opening: starts.Opening = "balanced",
    seed: int | None = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    *,
    positions: int | None = None,
    size: int | None = None,
    parallel: int | None = None,
    resign: float | None = None,
    max_moves: int | None = None,
) -> Dataset:
    """Plays `player` against itself until the folder `path` holds `games` games, by default 1,000,
    or else at least `positions` positions. With `path=None` the games stay in memory.

    `player` is an agent's name, an agent or an `MCTS`. "engine" searches 4,000 nodes a move.
    The same call resumes an interrupted run, and a larger number extends a finished one.
    `threads` is for this process, or for each task of `executor`, where the default is 1.

    `parallel` games are in play at once, and a network gets half to all as many positions a call.
    With `resign`, such as -0.9, a side whose value falls that low loses, except in every tenth
    game, which shows how often that would have been wrong. A game of `max_moves` moves is drawn.

    >>> data = generate(None, games=4, size=9, progress=False)
    >>> len(list(data.games()))
    4
    """
    if games is not None and positions is not None:
        raise ValueError("give games or positions, not both")
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {executor!r}")
    unit, wanted = ("games", games) if positions is None else ("positions", positions)
    wanted = inputs.count(unit, _GAMES if wanted is None else wanted, least=1)
    agent = agents.Engine(_ENGINE_NODES) if player == "engine" else as_agent(player)
    setting = Setting.checked(rule, size)
    start = starts.checked(opening, setting)
    endings = _resignation.checked(resign), _checked_length(max_moves, start, setting)
    job = Job(setting, agent, start, inputs.seed(seed), *endings)
    roster = Roster(setting, start if isinstance(start, list) else ())
    agent._player(roster)
    parallel = roster.games_in_play(parallel, programs=1)
    shard_games = _shard_games(
        roster, wanted if positions is None else 0, parallel, threads, executor
    )

    with writing(path, job.settings()) as writer:
        plan = Plan(writer, job.settings(), unit, wanted, shard_games)
        with progress_bar(wanted, unit[:-1], progress, min(plan.done, wanted)) as bar:
            run, interrupt = _Run(job, plan, parallel, bar), None
            try:
                while not plan.is_met:
                    if executor is None:
                        run.here(threads)
                    else:
                        run.on(executor, threads or 1)
            except KeyboardInterrupt:
                interrupt = KeyboardInterrupt(_what_is_kept(writer, path))
            finally:
                bar.n = min(plan.done, wanted)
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
    """Plays the games that `plan` lacks. The bar counts games that have ended."""

    job: Job
    plan: Plan
    parallel: int
    bar: Any

    def here(self, threads: int | None) -> None:
        plan, missing = self.plan, self.plan.missing()
        gathered = Gathering(plan.cuts(missing), self.job.settings())

        def take(games: list[_core.FinishedGame]) -> bool:
            gathered.add(games)
            for data in gathered.shards():
                plan.keep(data)
            if plan.would_be_met(gathered.ready_positions):
                for data in gathered.beginning():
                    plan.keep(data)
            ended = len(games) if plan.by_games else sum(game.positions for game in games)
            self.bar.update(min(ended, plan.wanted - self.bar.n))
            return not plan.is_met

        try:
            self.job.play(missing, take, self.parallel, threads)
        except KeyboardInterrupt:
            for data in gathered.beginning():
                plan.keep(data)
            raise

    def on(self, executor: Executor, threads: int) -> None:
        """A task that fails is run again; if the executor breaks, here."""
        plan, is_broken = self.plan, False

        def submit(games: range, attempt: int) -> Future[bytes]:
            try:
                return executor.submit(self.job.shard, games, self.parallel, threads, attempt)
            except BrokenExecutor as error:
                (failed := Future[bytes]()).set_exception(error)
                return failed

        def result(games: range, future: Future[bytes]) -> bytes:
            nonlocal is_broken
            attempt = 0
            while True:
                try:
                    return future.result()
                except BrokenExecutor as error:
                    if not is_broken:
                        logging.getLogger("gomokit").warning("going on in this process: %s", error)
                    is_broken = True
                    return self.job.shard(games, self.parallel, threads)
                except (Exception, CancelledError):
                    if (attempt := attempt + 1) == _ATTEMPTS:
                        raise
                    future = submit(games, attempt)

        tasks: deque[tuple[range, Future[bytes]]] = deque()
        cuts = plan.cuts(plan.missing())
        try:
            while not plan.is_met:
                more = islice(cuts, _MOST_TASKS - len(tasks))
                tasks.extend((games, submit(games, 0)) for games in more)
                if not tasks:
                    return
                plan.keep(result(*tasks[0]))
                tasks.popleft()
                self.bar.update(min(plan.done, plan.wanted) - self.bar.n)
        finally:
            for _, future in tasks:
                future.cancel()
