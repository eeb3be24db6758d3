"""SGF: five in a row, and Connect6 as Little Golem and the Taiwanese programs write it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from gomokit._core import Board
from gomokit.records._error import RecordError, excerpt
from gomokit.records._game import Game, Result
from gomokit.records._notation import PASS, point_at, rule_named, split_moves
from gomokit.records._sgf_syntax import Property, escape, main_lines
from gomokit.records._source import Format, Source, check_count
from gomokit.records._turns import add_move, opens_like_connect6, turn_at

_COLORS: dict[str, Result] = {"B": "black", "W": "white"}
_GOMOKU, _CONNECT6 = "4", "511"
# Editors made for Go write 1, and some Renju programs 5.
_GAMES = ("", "1", _GOMOKU, "5", _CONNECT6)
_META = {
    "PB": "black",
    "PW": "white",
    "EV": "event",
    "RO": "round",
    "DT": "date",
    "PC": "place",
    "GN": "name",
    "SO": "origin",
    "CP": "copyright",
    "C": "comment",
}
# Our property for the rest of `meta`, with values `key:text`.
_OTHER_META = "XM"
_REASONS = {"R": "resignation", "T": "time", "F": "forfeit"}


def _read(source: Source) -> Iterator[Game | RecordError]:
    return (source.attempt(line, _game, tree) for line, tree in main_lines(source.text))


def _game(source: Source, tree: list[Property]) -> Game:
    played = [move for move in tree if move.name in _COLORS]
    check_count(len(played))
    # Where the first node is already a move, its comment is about that move.
    has_root = not (played and played[0].in_root and tree[0] is played[0])
    info = {p.name: p.value for p in tree if p.name != "C" or (p.in_root and has_root)}
    for setup in tree:
        if setup.name in ("AB", "AW", "AE") and setup.value.strip():
            reason = f"stones that are set up ({setup.name}) are a position, not a game's moves"
            raise RecordError(reason, line=setup.line)

    setting = _setting(source, info, played)
    meta = {key: info[name] for name, key in _META.items() if name in info}
    result, meta["reason"] = _result(info.get("RE", ""))
    meta["reason"] = meta["reason"] or info.get("TE", "")
    if info.get("RU", "").strip().lower() != setting[0]:
        meta["rules"] = info.get("RU", "")
    for key, _, text in (p.value.partition(":") for p in tree if p.name == _OTHER_META):
        meta[unquote(key)] = text
    if played and played[-1].value.strip().lower() == "resign":
        result = "white" if played.pop().name == "B" else "black"
        meta["reason"] = "resignation"
    return source.game(setting, _moves(played, *setting), result, meta)


def _setting(source: Source, info: dict[str, str], played: list[Property]) -> tuple[str, int]:
    kind = info.get("GM", "").strip()
    if kind not in _GAMES:
        raise RecordError(f"GM[{excerpt(kind)[1:-1]}] is another game than Gomoku or Connect6")
    stated = re.fullmatch(r"([0-9]{1,9})(\s*:\s*\1)?|", info.get("SZ", "").strip())
    if not stated:
        raise RecordError(f"the size {excerpt(info['SZ'])} is not that of a square board")
    size = int(stated[1]) if stated[1] else None

    rule = rule_named(info.get("RU", ""))
    if kind == _CONNECT6 or (not rule and kind != _GOMOKU and _is_connect6(info, played)):
        rule = "connect6"
    has_komi = re.search("[1-9]", info.get("KM", ""))
    if kind in ("", "1") and has_komi and size != 15 and not (rule or source.options.rule):
        raise RecordError("this has a komi, so it looks like Go; pass rule= if it is not")
    return source.setting(rule, size)


def _is_connect6(info: dict[str, str], played: list[Property]) -> bool:
    if any(re.search("[0-9][a-z]", move.value, re.I) for move in played):
        return True
    if len(played) >= 3:
        colors = [str(_COLORS[move.name]) for move in played]
        return opens_like_connect6(colors) and colors[3:5] != ["black", "white"]
    # Too short for the colours to tell, which leaves the habits of the two dialects.
    if rule_named(info.get("EV", "")) == "connect6":
        return True
    bare = not info.keys() & {"GM", "SZ"}
    return bare and any(re.fullmatch("[A-Z]{2}|[A-Za-z][0-9]+", move.value) for move in played)


def _moves(played: list[Property], rule: str, size: int) -> list[str]:
    board = Board(size=size)
    moves: list[str] = []
    for name, value, line, _ in played:
        value = value.strip().lower()
        try:
            if not value or (value == "tt" and size < 20):
                points = [PASS]
            elif re.fullmatch("[a-z]{2}", value):
                col, row = (ord(letter) - ord("a") for letter in value)
                points = [point_at(row, col, size, value)]
            else:
                points = [p if p == PASS else board.name(p) for p in split_moves(value) or [value]]
            for point in points:
                add_move(moves, rule, str(_COLORS[name]), point)
        except ValueError as error:
            raise RecordError(str(error), line=line) from None
    return moves


def _result(text: str) -> tuple[Result, str]:
    text = text.strip().upper()
    if text in ("0", "D", "DRAW", "JIGO"):
        return "draw", ""
    won = re.match(r"([BW])(?:LACK|HITE)?\s*(?:\+\s*(.?)|$)", text)
    return (_COLORS[won[1]], _REASONS.get(won[2], "")) if won else (None, "")


def write(game: Game) -> str:
    meta = {key: str(value) for key, value in game.meta.items()}
    connect6 = game.rule == "connect6"
    root = {"FF": "4", "GM": _CONNECT6 if connect6 else _GOMOKU, "CA": "UTF-8"}
    root |= {"SZ": str(game.size), "RU": game.rule}
    if game.result == "draw":
        root["RE"] = "0"
    elif game.result:
        letters = [letter for letter, reason in _REASONS.items() if reason == meta.get("reason")]
        root["RE"] = f"{game.result[0].upper()}+{''.join(letters)}"
    root |= {name: meta.pop(key) for name, key in _META.items() if key in meta}
    text = "".join(f"{name}[{escape(value)}]" for name, value in root.items())
    if meta:
        text += _OTHER_META + "".join(f"[{quote(key)}:{escape(meta[key])}]" for key in meta)

    board, first = Board(size=game.size), ord("A" if connect6 else "a")
    for ply, move in enumerate(game.moves):
        point = () if move == PASS else divmod(board.action(move), game.size)
        value = "".join(chr(first + index) for index in reversed(point))
        text += f";{turn_at(game.rule, ply).to_move[0].upper()}[{value}]"
    return f"(;{text})\n"


FORMAT = Format("SGF", ".sgf", r"\(\s*(;|[a-z]+\[)", _read, holds_connect6=True)
