"""Play and label games into a dataset, or resume or extend one."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import gomokit as gk
from gomokit._cli import options as common
from gomokit._cli import players


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("path", help="the dataset's folder")
    parser.add_argument("--games", type=int, help="how many it should hold (default: 1000)")
    parser.add_argument("--positions", type=int, help="instead of --games")
    parser.add_argument("--player", default="engine", help=players.KINDS)
    parser.add_argument("--resign", type=float, help="the value at which to resign, such as -0.9")
    parser.add_argument("--max-moves", type=int, help="a game ends after so many moves")
    parser.add_argument(
        "--max-new-moves", type=int, help="or so many beyond its opening, unfinished"
    )
    common.add_series(parser, seed=None)
    for add in (common.add_game, common.add_budget, common.add_batch):
        add(parser)


def run(options: Namespace) -> None:
    with players.printing_aside():
        data = gk.generate(
            options.path,
            options.games,
            options.rule,
            players.read([options.player], options)[0],
            common.opening(options),
            options.seed,
            options.threads,
            progress=common.shows_progress(options),
            positions=options.positions,
            size=options.size,
            parallel=options.parallel,
            resign=options.resign,
            max_moves=options.max_moves,
            max_new_moves=options.max_new_moves,
        )
    common.report(options, *common.dataset_report(data, options.path))
