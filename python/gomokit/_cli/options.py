"""The flags that several commands have."""

from __future__ import annotations

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

import gomokit as gk
from gomokit import _core
from gomokit._support.files import check_apart, full_path

_RULES = "freestyle, standard, renju, caro, connect6, three_in_a_row or four_in_a_row"
TABLE_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
}


def add_game(parser: ArgumentParser, rule: str | None = "freestyle") -> None:
    parser.add_argument("--rule", default=rule, help=_RULES)
    parser.add_argument("--size", type=int, help="the board's side (default: the rule's usual one)")


def add_budget(parser: ArgumentParser) -> None:
    parser.add_argument("--nodes", type=int, help="the engine's nodes for each position")
    parser.add_argument("--seconds", type=float, help="an engine's time for each position")


def add_batch(parser: ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, help="the most threads (default: every core)")
    parser.add_argument("--json", action="store_true", help="print JSON, and no progress bar")


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="replace the file if it exists")


def check_output(path: str, options: Namespace, sources: Iterable[str]) -> None:
    """Refuses, before any work is done, a file that must not be replaced."""
    for source in sources:
        check_apart(source, path)
    if full_path(path).is_file() and not options.force:
        raise ValueError(f"{path} exists; give --force to replace it")


def add_series(parser: ArgumentParser, seed: int | None) -> None:
    usual = "a new one, or the folder's" if seed is None else seed
    parser.add_argument("--seed", type=int, default=seed, help=f"default: {usual}")
    parser.add_argument("--parallel", type=int, help="the most games in play at once")
    parser.add_argument(
        "--opening",
        default="balanced",
        help="balanced (default), none, renju (the 26), a number of stones, moves, or a file",
    )


def is_path(word: str) -> bool:
    """What has a dot or a slash and is not moves is a file's name, even if it is mistyped."""
    is_moves = _core.read_moves(word.encode(errors="replace").decode())[2] is None
    return os.path.exists(word) or (bool(set(word) & set("./\\")) and not is_moves)


def opening(options: Namespace) -> Any:
    text = options.opening
    if text.isdecimal():
        return int(text)
    named = {"balanced": text, "none": None, "renju": gk.openings.RENJU}
    if text not in named and is_path(text):
        return last_positions(text, options)
    return named.get(text, text)


def last_positions(path: str, options: Namespace) -> list[gk.Board]:
    """Each game of a file, with its set-up stones, played out under `--rule`."""
    empty, boards = gk.Board(rule=options.rule, size=options.size), []
    for game in gk.read_games(path, empty.size, options.rule):
        if game.size != empty.size:
            raise ValueError(f"{game.source} is on size {game.size}, not {empty.size}; see --size")
        start = game.board(0)
        try:
            if start.rule != empty.rule:
                start = gk.Board.from_array(start.to_array(), start.to_move, empty.rule)
            boards.append(_core.continued(start, game.moves))
        except ValueError as error:
            raise ValueError(f"{game.source}: {error}") from None
    return boards


def shows_progress(options: Namespace) -> bool:
    return not options.json and sys.stderr.isatty()


def report(options: Namespace, facts: object, text: str) -> None:
    print(json.dumps(facts, allow_nan=False) if options.json else text)


def dataset_report(data: gk.Dataset, path: str) -> tuple[dict[str, Any], str]:
    """A dataset's facts, and the same as text."""
    from gomokit.data._overview import summary_rows

    summary, counts = data.summary(), {"games": data.game_count, "positions": len(data)}
    lines = [f"{name}: {text}" for name, text in summary_rows(summary, data.game_count)]
    facts = {"path": path, "rule": data.rule, "size": data.size, **counts, **summary}
    return facts, "\n".join([f"{path}: {data}", *lines])
