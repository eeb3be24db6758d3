"""Piskvork and Gomocup `.psq`: a header, a line `x,y,ms` for each stone, and a trailer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import cast
from urllib.parse import quote, unquote

from gomokit._core import Board
from gomokit.records._error import RecordError, excerpt
from gomokit.records._game import Game
from gomokit.records._notation import PASS, check_length, grid, point_names, rule_named
from gomokit.records._results import Result
from gomokit.records._source import Format, Source

_HEADER = re.compile(r"piskvorky\s*([0-9]{1,9})\s*x\s*([0-9]{1,9})\s*(,|$)", re.I)
_STONE = re.compile(r"0?(-?[0-9]+)\s*,\s*0?(-?[0-9]+)\s*(,\s*-?[0-9]+)?")
_CLOSING_CODE = re.compile("-?[0-9]+")
# The number is not a colour: it depends on the imposed opening, which the file does not mark.
_LEAGUE = re.compile(r"[0-2]\s*,\s*([a-z].*)", re.I)
# Our addition after the closing code, for what the format has no place for.
_TAG = re.compile(r"#([^=\s]*)=(\S*)")
_COMMENT_TAG = re.compile(r"comment\.([0-9]{1,9})")
_LEAGUE_FOLDER = re.compile(r"(freestyle|fastgame|standard|renju|caro)[-_ 0-9]*", re.I)
_NAME_WITH_RESULT = re.compile(r"[0-9]+_[0-9]+_[0-9]+_([012])\.psq", re.I)
_NAME_WITH_COUNT = re.compile(r"[0-9]+x[0-9]+-([0-9]{1,9})\([0-9]+\)\.(?:psq|rec)", re.I)
_RESULTS = {"0": "draw", "1": "black", "2": "white"}

_Lines = list[tuple[int, str]]


def _read(source: Source) -> Iterator[Game]:
    lines = source.lines_of_one_game()
    *folders, name = re.split(r"[/\\]", source.name)
    stated_size = _size(*lines.pop(0)) if lines[0][1].lower().startswith("pisk") else None
    size = stated_size or source.setting()[1]
    moves = _stones(lines, size)
    meta, tags, closed = _trailer(lines[len(moves) :])
    if not closed:
        _check_complete(name, lines, len(moves), has_header=stated_size is not None)

    in_folder = folders and _LEAGUE_FOLDER.fullmatch(folders[-1]) and rule_named(folders[-1])
    if tags:
        meta = {key[5:]: value for key, value in tags.items() if key.startswith("meta.")}
    rule = tags.get("rule") or source.rule(meta.get("league", ""))
    in_name = _NAME_WITH_RESULT.fullmatch(name)
    result = tags.get("result", _RESULTS[in_name[1]] if in_name else None) or None
    setting = source.setting(rule, size, usual_rule=in_folder or None)
    comments = {int(ply[1]): tags[ply[0]] for ply in map(_COMMENT_TAG.fullmatch, tags) if ply}
    yield source.game(setting, moves, cast(Result, result), meta, comments=comments)


def _size(number: int, header: str) -> int:
    found = _HEADER.match(header)
    if not found:
        raise RecordError("the header is cut short or gives no size like 15x15", line=number)
    if int(found[1]) != int(found[2]):
        raise RecordError(f"the board is {found[1]}x{found[2]}, not square", line=number)
    try:
        # Boards too small for five in a row have their rule in our tags.
        return int(found[1]) if found[1] in ("3", "4") else Board(size=int(found[1])).size
    except ValueError as error:
        raise RecordError(str(error), line=number) from None


@cache
def _points(size: int) -> dict[tuple[str, str], str]:
    """Names by column and row as they are written, since converting each number is slow."""
    names = enumerate(point_names(size))
    return {(str(action % size + 1), str(action // size + 1)): name for action, name in names}


def _stones(lines: _Lines, size: int) -> list[str]:
    points, moves, timed = _points(size), [], False
    for number, line in lines:
        stone = _STONE.fullmatch(line)
        if not stone:
            break
        x, y, time = stone.groups()
        if timed and not time and number == lines[-1][0]:
            raise RecordError(f"the file is cut short at {excerpt(line)}", line=number)
        if not (name := points.get((x, y))):
            raise RecordError(f"{excerpt(line)} is off the {size}x{size} board", line=number)
        moves.append(name)
        timed = bool(time)
    return moves


def _trailer(lines: _Lines) -> tuple[dict[str, str], dict[str, str], bool]:
    """Engines and league, our own tags, and whether there is a closing code."""
    meta: dict[str, str] = {}
    tags, engines, closed = {}, 0, False
    for number, line in lines:
        if _STONE.fullmatch(line):
            number, line = lines[0]
        elif _CLOSING_CODE.fullmatch(line):
            # With no engines before it, a lone coordinate is more likely than a code.
            if engines or int(line[:9]) <= 0:
                closed = True
                continue
        elif (engines or closed) and (league := _LEAGUE.fullmatch(line)):
            meta["league"] = league[1]
            continue
        elif closed and (tag := _TAG.fullmatch(line)):
            tags[unquote(tag[1])] = unquote(tag[2])
            continue
        elif engines < 2 and not re.match(r"-?[0-9]*\s*(,|$)", line):
            engines += 1
            meta[f"player{engines}"] = line
            continue
        hint = "; the file may be cut short" if number == lines[-1][0] else ""
        raise RecordError(f"cannot read {excerpt(line)} as a psq move x,y,ms{hint}", line=number)
    return meta, tags, closed


def _check_complete(name: str, lines: _Lines, moves: int, has_header: bool) -> None:
    """Whole files without a trailer exist, so only these signs show that one was lost."""
    last = lines[-1][0] if lines else 1
    if not moves:
        raise RecordError("no moves: the file is cut short, or is not psq", line=last)
    if len(lines) == moves + 1:
        raise RecordError(
            f"{excerpt(lines[-1][1])} is not a move, or the file is cut short after it", line=last
        )
    if has_header and _NAME_WITH_RESULT.fullmatch(name):
        raise RecordError("the file is cut short: Gomocup's closing code is missing", line=last)
    check_named_count(name, moves, last)


def check_named_count(name: str, moves: int, last: int) -> None:
    """Piskvork's tournaments put the number of moves in a file's name."""
    count = _NAME_WITH_COUNT.fullmatch(name)
    if count and int(count[1]) > moves:
        raise RecordError(
            f"the file is cut short: it holds {moves} moves, and its name says {count[1]}",
            line=last,
        )


def write(game: Game) -> str:
    if game.start:
        raise RecordError("the board was set up, and psq holds only moves; write SGF")
    if game.rule == "connect6" or PASS in game.moves:
        what = "a pass" if PASS in game.moves else "Connect6"
        raise RecordError(f"psq cannot hold {what}, as its colours alternate; write SGF")
    board = grid(game.size)
    points = (divmod(board.action(move), game.size) for move in game.moves)
    players = [game.meta.get(key) for key in ("player1", "player2")]
    if not all(players):
        players = [game.meta.get(color, color) for color in ("black", "white")]
    tags = {"rule": game.rule or "", "result": game.result or ""}
    tags |= {f"meta.{key}": str(value) for key, value in game.meta.items()}
    tags |= {f"comment.{ply}": text for ply, text in game.comments.items()}
    lines = [
        f"Piskvorky {game.size}x{game.size}, 11:11, 0",
        *(f"{col + 1},{row + 1},0" for row, col in points),
        # These two are for other programs, which would take a name like "8,8" for a move.
        *(re.sub("^(?![A-Za-z])|[^ -~]|,", "_", str(player)) for player in players),
        "-1",
        *(f"#{quote(key)}={quote(value)}" for key, value in tags.items()),
    ]
    check_length(text := "\r\n".join(lines) + "\r\n")
    return text


FORMAT = Format("psq", ".psq", "piskvorky", _read)
