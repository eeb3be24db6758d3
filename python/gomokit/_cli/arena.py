"""Play a match between two agents, or a tournament between more."""

from __future__ import annotations

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gomokit as gk
from gomokit._cli import options as common
from gomokit._cli import players
from gomokit._support import starts
from gomokit._support.setting import Setting
from gomokit.records._write import check_writable


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("a", help=players.KINDS)
    parser.add_argument("b", help="its opponent")
    parser.add_argument("more", nargs="*", default=[], help="more players, for a round robin")
    parser.add_argument("--games", type=int, default=100, help="for each two players")
    parser.add_argument("--anchor", help="the player rated 0 (default: greedy, or else the first)")
    parser.add_argument(
        "--on-fault",
        choices=["lose", "raise"],
        help="whether a fault loses the game or stops the match (default: only a program's loses)",
    )
    parser.add_argument("--save", metavar="FILE", help="write the games to a .sgf, .zip or .txt")
    common.add_series(parser, seed=0)
    for add in (common.add_force, common.add_game, common.add_budget, common.add_batch):
        add(parser)


def run(options: Namespace) -> None:
    names, opening = [options.a, options.b, *options.more], common.opening(options)
    is_tournament = len(names) > 2 or options.anchor is not None
    if is_tournament and len(set(names)) < len(names):
        raise ValueError("each player of a tournament must be named once")
    if options.force and not options.save:
        raise ValueError("--force is for --save")
    if options.save:
        common.check_output(options.save, options, [options.opening])
        _check_savable(options, opening, options.games * math.comb(len(names), 2))
    terms = options.games, options.rule, options.size, opening, options.seed
    manner = {name: getattr(options, name) for name in ("threads", "parallel", "on_fault")}
    manner["progress"] = common.shows_progress(options)
    result: object
    with players.printing_aside():
        agents = players.read(names, options)
        if is_tournament:
            named = dict(zip(names, agents, strict=True))
            result = table = gk.tournament(named, *terms, anchor=options.anchor, **manner)
            matches = list(table.matches.values())
            facts = {
                "anchor": table.anchor,
                "ratings": table.ratings,
                "intervals": {name: _finite(ends) for name, ends in table.intervals.items()},
                "matches": list(map(_facts, matches)),
            }
        else:
            result = match = gk.arena(agents[0], agents[1], *terms, **manner)
            matches, facts = [match], _facts(match)
    faults = [fault for match in matches for fault in match.faults]
    common.report(options, facts, "\n".join([repr(result), *faults]))
    if options.save:
        gk.write_games(options.save, [game for match in matches for game in match.games])


def _check_savable(options: Namespace, opening: Any, games: int) -> None:
    """Before the games are played, not after. Not every format holds set-up stones or passes."""
    check_writable(options.save, options.rule, games)
    boards = starts.checked(opening, Setting.checked(options.rule, options.size))
    for board in boards if isinstance(boards, list) else []:
        if "pass" in board.moves or board.start != gk.Board(rule=board.rule, size=board.size):
            with TemporaryDirectory() as folder:
                try:
                    gk.write_games(Path(folder, Path(options.save).name), board)
                except gk.RecordError as error:
                    raise ValueError(f"{options.save}: {error.reason}") from None


def _facts(match: gk.Match) -> dict[str, Any]:
    names = [
        "a",
        "b",
        "rule",
        "size",
        "score",
        "wins",
        "draws",
        "losses",
        "distinct",
        "elo",
        "faults",
    ]
    by_color = dict(zip(match.score_by_color, _finite(match.score_by_color.values()), strict=True))
    facts = {name: getattr(match, name) for name in names}
    return facts | {"score_by_color": by_color, "interval": _finite(match.interval)}


def _finite(ends: Iterable[float]) -> list[float | None]:
    return [end if math.isfinite(end) else None for end in ends]
