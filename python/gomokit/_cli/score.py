"""Score a position, or each move of the games in record files."""

from __future__ import annotations

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain

import gomokit as gk
from gomokit._cli import options as common
from gomokit._search.wording import format_value
from gomokit._support.files import holds_shards

_TOP = 3


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "moves", nargs="*", help='moves such as "h8 i9 i7", or record files, folders or datasets'
    )
    parser.add_argument(
        "--top", type=int, default=_TOP, help="how many moves to list for a position"
    )
    parser.add_argument("--encoding", help="that of the file (default: detected)")
    common.add_game(parser, rule=None)
    common.add_budget(parser)
    common.add_batch(parser)


def run(options: Namespace) -> None:
    if any(map(common.is_path, options.moves)):
        if options.top != _TOP:
            logging.getLogger("gomokit").warning("--top has no effect on whole games")
        files = [_games(path, options) for path in options.moves]
        for game in chain.from_iterable(files):
            _score_game(game, options)
    else:
        _score_position(
            gk.Board(" ".join(options.moves), options.rule or "freestyle", options.size), options
        )


def _games(path: str, options: Namespace) -> Iterator[gk.Game]:
    if holds_shards(path):
        return gk.Dataset(path).games()
    return gk.read_games(path, options.size, options.rule, options.encoding)


def _score_position(board: gk.Board, options: Namespace) -> None:
    found = gk.analyse(board, options.nodes, options.seconds, options.top)
    facts = {**asdict(found), "candidates": [move._asdict() for move in found.candidates]}
    facts |= {"rule": board.rule, "size": board.size, "to_move": board.to_move}
    facts |= {"forbidden": board.forbidden(), "winner": board.winner}
    verdict = {1: "proven win", -1: "proven loss", 0: "draw"}[round(found.value)]
    details = {
        "value": f"{format_value(found.value, 3)} for {board.to_move}",
        "best": ", ".join(f"{move} {format_value(value, 3)}" for move, value in found.candidates),
        "forbidden": ", ".join(
            f"{p} ({k.replace('_', ' ')})" for p, k in board.forbidden().items()
        ),
        verdict if found.proven else "expected": " ".join(found.line),
        "distance": found._verdict() if found.win_in else "",
    }
    lines = [f"{name}: {detail}" for name, detail in details.items() if detail]
    common.report(options, facts, "\n".join([str(board), *lines]))


def _score_game(game: gk.Game, options: Namespace) -> None:
    moves = gk.review(game, options.nodes, options.seconds, threads=options.threads)
    facts = {name: getattr(game, name) for name in ("source", "rule", "size", "result", "ending")}
    facts |= {"illegal": game.illegal, "moves": list(map(asdict, moves))}
    lines = [game.source or "", str(game.board()), "  # side  move  before   after  best"]
    for one in moves:
        values = f"{format_value(one.before):>6}  {format_value(one.after):>6}"
        mark = "?? blunder" if one.blunder else ""
        line = f"{one.number:3} {one.color} {one.move:5} {values}  {one.best:4} {mark}"
        lines.append(line.rstrip())
    lines.append(f"result: {game.result or 'not stated'}; ending: {game.illegal or game.ending}\n")
    common.report(options, facts, "\n".join(lines))
