"""The flags that several commands have."""

from __future__ import annotations

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

import gomokit as gk
from gomokit.agents._base import Player

AGENTS = "random, blocker, greedy, engine, or the command of a Gomocup engine"


def add_game(parser: ArgumentParser, rule: str | None = "freestyle") -> None:
    parser.add_argument("--rule", default=rule, help="freestyle, standard, renju, caro, connect6")
    parser.add_argument("--size", type=int, help="the board's side (default: 15; Connect6 19)")


def add_budget(parser: ArgumentParser) -> None:
    parser.add_argument("--nodes", type=int, help="the engine's nodes for each position")
    parser.add_argument("--seconds", type=float, help="an engine's time for each position")


def add_batch(parser: ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, help="the most threads (default: every core)")
    parser.add_argument("--json", action="store_true", help="print JSON, and no progress bar")


def add_series(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--opening",
        default="balanced",
        help="balanced (default), none, renju (the 26), a number of stones, moves, or a file",
    )


def is_path(word: str) -> bool:
    """No move has a dot or a slash, so a mistyped file name is reported as one."""
    return os.path.exists(word) or bool(set(word) & set("./\\"))


def opening(options: Namespace) -> Any:
    text = options.opening
    if text.isdecimal():
        return int(text)
    named = {"balanced": text, "none": None, "renju": gk.openings.RENJU}
    if text not in named and is_path(text):
        size = gk.Board(rule=options.rule, size=options.size).size
        games = list(gk.read_games(text, size, options.rule))
        if other := next((game for game in games if game.size != size), None):
            raise ValueError(f"{other.source} is on size {other.size}, not {size}; see --size")
        return [game.moves for game in games]
    return named.get(text, text)


def player(text: str, options: Namespace, seed: int = 0) -> Player:
    if text == "engine" and (options.nodes, options.seconds) != (None, None):
        return gk.agents.Engine(options.nodes, options.seconds, seed)
    if text in gk.agents._NAMES:
        return text
    external = gk.agents.External(text, 1.0 if options.seconds is None else options.seconds)
    if not external._exists():
        raise ValueError(f"{text!r} is no agent and no program; choose from {AGENTS}")
    return external


def shows_progress(options: Namespace) -> bool:
    return not options.json and sys.stderr.isatty()


def report(options: Namespace, facts: object, text: str) -> None:
    print(json.dumps(facts, allow_nan=False) if options.json else text)


def dataset_facts(data: gk.Dataset, path: str) -> dict[str, Any]:
    counts = {"games": data.game_count, "positions": len(data)}
    return {"path": path, "rule": data.rule, "size": data.size, **counts}
