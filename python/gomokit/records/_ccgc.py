"""The Chinese computer games championship: `{[C6][team][team][result][date][event];B(J,10)}`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gomokit._core import Board
from gomokit.records import _limits
from gomokit.records._error import RecordError, excerpt
from gomokit.records._game import Game, Result
from gomokit.records._source import Format, Source, check_count
from gomokit.records._turns import add_move, opens_like_connect6

# A field may hold a bracketed part of its own, as in a team called "[AI] Lab".
_FIELD = re.compile(r"\s*\[((?:[^\[\]]|\[[^\[\]]*\])*)\]")
_STONE = re.compile(
    r"[\s;]*([BW])\s*\(\s*([A-Z])\s*,\s*([0-9]+)\s*\)(?:\s*MARK\s*\[[^\[\]]*\])?", re.I | re.A
)
_END = re.compile(r"[\s;]*\}")
_WORD = re.compile(r"[^\s;]\S{0,30}")
_RESULTS: dict[str, Result] = {
    "先手胜": "black",
    "黑胜": "black",
    "后手胜": "white",
    "白胜": "white",
    "平局": "draw",
    "和棋": "draw",
}
_RESULT_FIELD = 2

_Record = tuple[list[str], list[re.Match[str]]]


def _read(source: Source) -> Iterator[Game | RecordError]:
    text, at, line = source.text, 0, 1
    while word := _WORD.search(text, at):
        line += text.count("\n", at, word.start())
        fields, at = _repeated(_FIELD, text, word.start() + 1)
        stones, at = _repeated(_STONE, text, at)
        end = _END.match(text, at)
        if not word[0].startswith("{"):
            raise RecordError(f"{excerpt(word[0])} stands outside any record", line=line)
        if not end:
            rest = _WORD.search(text, at)
            line += text.count("\n", word.start(), rest.start() if rest else at)
            if rest and text.find("}", at) >= 0:
                raise RecordError(f"cannot read {excerpt(rest[0])} as a move B(J,10)", line=line)
            raise RecordError("the file is cut short: a '{' is never closed", line=line)
        yield source.attempt(line, _game, ([field[1].strip() for field in fields], stones))
        at = end.end()
        line += text.count("\n", word.start(), at)


def _repeated(pattern: re.Pattern[str], text: str, at: int) -> tuple[list[re.Match[str]], int]:
    matches: list[re.Match[str]] = []
    stop = at + _limits.RECORD_BYTES
    while found := pattern.match(text, at, stop):
        matches.append(found)
        check_count(len(matches))
        at = found.end()
    return matches, at


def _game(source: Source, record: _Record) -> Game:
    fields, stones = record
    colors = ["black" if stone[1] in "Bb" else "white" for stone in stones]
    kind = fields.pop(0).upper() if fields and re.fullmatch("[A-Za-z0-9]*", fields[0]) else ""
    if kind not in ("C5", "C6", ""):
        raise RecordError(f"{excerpt(kind)} is another game than C5 or C6")
    if kind == "C6" or (not kind and opens_like_connect6(colors)):
        rule, size = source.setting("connect6", 19)
    else:
        rule, size = source.setting(size=15, usual_rule="renju")

    board = Board(size=size)
    moves: list[str] = []
    for color, stone in zip(colors, stones, strict=True):
        add_move(moves, rule, color, board.name(stone[2] + stone[3]))
    return source.game((rule, size), moves, *_header(fields))


def _header(fields: list[str]) -> tuple[Result, dict[str, str]]:
    # Fields may be missing, so the others are placed by where the result stands.
    known = [index for index, field in enumerate(fields) if field in _RESULTS]
    at = known[-1] if known else _RESULT_FIELD
    teams, verdict, rest = fields[:at], "".join(fields[at : at + 1]), fields[at + 1 :]
    meta = dict(zip(("date", "event"), rest, strict=False))
    for color, team in zip(("black", "white"), teams, strict=False):
        marked = re.fullmatch(r"(?:(.*)\s)?([BW])", team, re.I | re.S)
        if marked:
            color, team = "black" if marked[2] in "Bb" else "white", (marked[1] or "").strip()
        meta[color] = team
    if verdict not in _RESULTS:
        meta["verdict"] = verdict
    return _RESULTS.get(verdict), meta


FORMAT = Format("C5/C6 text", None, r"\{\s*(\[|;|[bw]\s*\()", _read, holds_connect6=True)
