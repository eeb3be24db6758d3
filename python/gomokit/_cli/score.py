"""Score a position, a table of positions, or each move of the games in record files."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import gomokit as gk
from gomokit._cli import options as common
from gomokit._search.wording import format_value
from gomokit._support.files import holds_shards

_TOP = 3


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "moves",
        nargs="*",
        help='moves such as "h8 i9 i7"; a table, or - for one on standard input; '
        "or record files, folders or datasets",
    )
    parser.add_argument("--top", type=int, help=f"how many moves to list (default: {_TOP})")
    parser.add_argument("--column", help="the table's column of positions (default: moves)")
    parser.add_argument("--out", metavar="FILE", help="write a table: .csv, .tsv, .jsonl, .parquet")
    parser.add_argument("--resume", metavar="FOLDER", help="keep finished rows here, to go on from")
    parser.add_argument("--encoding", help="the file's (default: detected)")
    common.add_force(parser)
    common.add_game(parser, rule=None)
    common.add_budget(parser)
    common.add_batch(parser)


def run(options: Namespace) -> None:
    words = options.moves
    has_table = any(
        word == "-" or Path(word).suffix.lower() in common.TABLE_FORMATS for word in words
    )
    has_files = has_table or any(map(common.is_path, words))
    if options.top is not None and (has_files or options.out):
        raise ValueError("--top has no effect on whole games and tables")
    if options.encoding and not has_files:
        raise ValueError("--encoding is for files")
    if options.force and not options.out:
        raise ValueError("--force is for --out")
    if has_table or options.out or options.column or options.resume:
        from gomokit._cli import score_table

        files = [_games(path, options) for path in words if has_files and not has_table]
        score_table.run(options, chain.from_iterable(files) if files else None)
    elif has_files:
        for game in chain.from_iterable([_games(path, options) for path in words]):
            if game.moves:
                _score_game(game, options)
            else:
                _score_position(game.board(), options, game.source)
    else:
        board = gk.Board(" ".join(words), options.rule or "freestyle", options.size)
        _score_position(board, options)


def _games(path: str, options: Namespace) -> Iterator[gk.Game]:
    if holds_shards(path):
        data = gk.Dataset(path)
        if options.rule not in (None, data.rule) or options.size not in (None, data.size):
            raise ValueError(f"{path} is {data.rule} on size {data.size}, against --rule or --size")
        return data.games()
    return gk.read_games(path, options.size, options.rule, options.encoding)


def _score_position(board: gk.Board, options: Namespace, source: str | None = None) -> None:
    found = gk.analyse(
        board, options.nodes, options.seconds, _TOP if options.top is None else options.top
    )
    facts = {**asdict(found), "candidates": [move._asdict() for move in found.candidates]}
    facts |= {"rule": board.rule, "size": board.size, "to_move": board.to_move}
    facts |= {"forbidden": board.forbidden(), "winner": board.winner}
    facts |= {"source": source} if source else {}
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
    common.report(options, facts, "\n".join([*filter(None, [source]), str(board), *lines]))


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
