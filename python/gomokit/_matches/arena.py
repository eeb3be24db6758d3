"""Matches between two agents."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from gomokit import _core
from gomokit._core import Board
from gomokit._matches.match import Match
from gomokit._matches.referee import Referee
from gomokit._support import inputs, starts
from gomokit._support.progress import progress_bar
from gomokit._support.setting import Setting
from gomokit.agents._agent import LibraryAgent, Player, Roster, SeriesHost
from gomokit.agents._named import as_agent
from gomokit.records import Game
from gomokit.records._results import SIGN_RESULTS


def arena(
    a: Player,
    b: Player,
    games: int = 100,
    rule: str = "freestyle",
    size: int | None = None,
    opening: starts.Opening = "balanced",
    seed: int | None = 0,
    *,
    timeout: float | None = None,
    threads: int | None = None,
    progress: bool = True,
    parallel: int | None = None,
    on_fault: str | None = None,
) -> Match:
    """Plays `a` against `b`, each an agent or an agent's name. Each opening is played twice, with
    `a` as Black and then as White. A list of openings is played in order, and repeated as needed.

    An `External` that fails, and a move that took over `timeout` seconds, lose that game, which is
    listed in `faults`. Another agent's exception or illegal move raises. With `on_fault="lose"`
    every fault loses, and with "raise" every one raises.
    `parallel` games are in play at once. Games that repeat others do not narrow the interval.

    >>> match = arena("greedy", "random", games=10, progress=False)
    >>> match.wins, match.score
    (10, 1.0)
    """
    players = [as_agent(a), as_agent(b)]
    terms = Terms.checked(games, rule, size, timeout, threads, parallel, on_fault)
    seed = inputs.seed(seed)
    with progress_bar(terms.games, "game", progress) as bar:
        openings = terms.openings(opening, seed, players)
        match = terms.play(players, [name_of(a), name_of(b)], openings, seed, bar.update)
    warn_of_flaws([match])
    return match


@dataclass(frozen=True)
class Terms:
    """What the matches of a tournament have in common."""

    games: int
    setting: Setting
    referee: Referee
    threads: int | None
    parallel: int | None

    @classmethod
    def checked(
        cls,
        games: int,
        rule: str,
        size: int | None,
        timeout: float | None,
        threads: int | None,
        parallel: int | None,
        on_fault: str | None,
    ) -> Terms:
        games, setting = inputs.count("games", games, least=1), Setting.checked(rule, size)
        if timeout is not None and not inputs.amount("timeout", timeout, math.inf):
            raise ValueError(f"timeout must be positive, not {timeout}")
        inputs.check_choice("on_fault", on_fault, [None, "lose", "raise"])
        parallel = None if parallel is None else inputs.count("parallel", parallel, least=1)
        at_once = min(games, _core.thread_count(threads), parallel or games)
        referee = Referee(timeout, on_fault, at_once)
        return cls(games, setting, referee, threads, parallel)

    def openings(
        self, opening: starts.Opening, seed: int, players: Sequence[LibraryAgent]
    ) -> list[Board]:
        """The start of each game. One that a player cannot be told is refused, not lost."""
        boards = starts.checked(opening, self.setting)
        roster = Roster(self.setting, boards if isinstance(boards, list) else ())
        for player in players:
            player._player(roster)
        if not isinstance(boards, list):
            pairs = math.ceil(self.games / 2)
            boards = starts.drawn(boards, pairs, self.setting, "match", seed, self.threads)
        return [boards[index // 2 % len(boards)] for index in range(self.games)]

    def play(
        self,
        players: Sequence[LibraryAgent],
        names: Sequence[str],
        openings: list[Board],
        seed: int,
        count_games: Callable[[int], object],
    ) -> Match:
        roster = Roster(self.setting, hosts_all=self.referee.judges_every_move)
        sides = [player._player(roster) for player in players]
        parallel = min(self.games, roster.games_in_play(self.parallel, self.referee.threads))
        played: dict[int, Game] = {}

        def take(finished: list[_core.FinishedGame]) -> bool:
            for game in finished:
                index, board = game.number, game.board
                meta = {"black": names[index % 2], "white": names[1 - index % 2]}
                meta["opening"] = " ".join(openings[index].moves)
                if fault := game.fault:
                    meta["fault"] = f"{board.to_move} ({meta[board.to_move]}): {fault}"
                record = *self.setting, board.moves, SIGN_RESULTS[game.result], meta
                played[index] = Game(*record, start=board.start)
            count_games(len(finished))
            return True

        seeds = [inputs.child_seed(seed, index, 1) for index in range(self.games)]
        with ExitStack() as stack:
            ask = self.referee.asking(roster, stack)
            host = SeriesHost(roster.evaluate, ask, take, parallel, self.threads or roster.threads)
            _core.play_match(sides, openings, seeds, host)
        return Match(names[0], names[1], [played[index] for index in range(self.games)])


def warn_of_flaws(matches: Sequence[Match]) -> None:
    """Says what would make a reader trust the figures too much."""
    warn, games = logging.getLogger("gomokit").warning, sum(len(one.games) for one in matches)
    if faults := [fault for match in matches for fault in match.faults]:
        warn("%d of %d games were lost by a fault, the first in %s", len(faults), games, faults[0])
    if (distinct := sum(match.distinct for match in matches)) < games:
        warn(
            "only %d of the %d games are distinct, and intervals rest on those; players that "
            "always choose the same move repeat their games, so give them more openings",
            distinct,
            games,
        )


def name_of(player: Player) -> str:
    return player if isinstance(player, str) else getattr(player, "__name__", None) or repr(player)
