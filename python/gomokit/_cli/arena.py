"""Play a match between two agents."""

from __future__ import annotations

import math
from argparse import ArgumentParser, Namespace

import gomokit as gk
from gomokit._cli import options as common
from gomokit.records._write import check_writable


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("a", help=common.AGENTS)
    parser.add_argument("b", help="its opponent")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--save", metavar="FILE", help="write the games to a .sgf, .zip or .txt")
    for add in (common.add_game, common.add_series, common.add_budget, common.add_batch):
        add(parser)


def run(options: Namespace) -> None:
    if options.save:
        check_writable(options.save, options.rule, options.games)
    match = gk.arena(
        common.player(options.a, options),
        common.player(options.b, options),
        options.games,
        options.rule,
        options.size,
        common.opening(options),
        options.seed,
        threads=options.threads,
        progress=common.shows_progress(options),
    )
    names = ["a", "b", "score", "wins", "draws", "losses", "elo", "faults"]
    facts = {name: getattr(match, name) for name in names}
    facts["interval"] = [end if math.isfinite(end) else None for end in match.interval]
    common.report(options, facts, "\n".join([repr(match), *match.faults]))
    if options.save:
        gk.write_games(options.save, match.games)
