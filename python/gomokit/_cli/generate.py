"""Play and label games into a dataset, or resume or extend one."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

import gomokit as gk
from gomokit._cli import options as common


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("path", help="the dataset's folder")
    parser.add_argument("--games", type=int, help="how many it should hold (default: 1000)")
    parser.add_argument("--positions", type=int, help="instead of --games")
    parser.add_argument("--player", default="engine", help=common.AGENTS)
    for add in (common.add_game, common.add_series, common.add_budget, common.add_batch):
        add(parser)


def run(options: Namespace) -> None:
    data = gk.generate(
        options.path,
        options.games,
        options.rule,
        common.player(options.player, options),
        common.opening(options),
        options.seed,
        options.threads,
        progress=common.shows_progress(options),
        positions=options.positions,
        size=options.size,
    )
    common.report(options, common.dataset_facts(data, options.path), f"{options.path}: {data}")
