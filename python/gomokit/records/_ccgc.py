"""The Chinese computer games championship: `{[C6][team][team][result][date][event];B(J,10)}`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gomokit.records import _limits
from gomokit.records._error import RecordError, excerpt
from gomokit.records._game import Game
from gomokit.records._limits import check_count
from gomokit.records._notation import empty_board, grid
from gomokit.records._results import Result, result_named
from gomokit.records._scanner import Scanner
from gomokit.records._sgf_names import COLORS
from gomokit.records._source import Format, Source
from gomokit.records._turns import add_in_turn, opens_like_connect6, turn_order

# A field may hold a bracketed part of its own, as in a team called "[AI] Lab".
_FIELD = re.compile(r"\s*\[((?:[^\[\]]|\[[^\[\]]*\])*)\]")
_STONE = re.compile(
    r"[\s;]*([BW])\s*\(\s*([A-Z])\s*,\s*([0-9]+)\s*\)(?:\s*(MARK\s*\[[^\[\]]*\]))?", re.I | re.A
)
_END = re.compile(r"[\s;]*\}")
_WORD = re.compile(r"[^\s;]\S{0,30}")
_OPEN, _CLOSE = re.compile(r"\{"), re.compile(r"\}")
_TEAM = re.compile(r"(?:(.*)\s)?([BW])", re.I | re.S)
_RESULT_FIELD = 2

_Record = tuple[list[str], list[tuple[str, ...]]]


def _read(source: Source) -> Iterator[Game | RecordError]:
    scanner = source.scanner()
    while word := scanner.skip_to(_WORD):
        line = scanner.line
        if not scanner.take(_OPEN):
            raise RecordError(f"{excerpt(word[0])} stands outside any record", line=line)
        fields = [field[0].strip() for field in _repeated(_FIELD, scanner)]
        stones = _repeated(_STONE, scanner)
        if not scanner.take(_END):
            rest, line = scanner.skip_to(_WORD), scanner.line
            if rest and scanner.skip_to(_CLOSE):
                raise RecordError(f"cannot read {excerpt(rest[0])} as a move B(J,10)", line=line)
            raise RecordError("the file is cut short: a '{' is never closed", line=line)
        yield source.attempt(line, _game, (fields, stones))


def _repeated(pattern: re.Pattern[str], scanner: Scanner) -> list[tuple[str, ...]]:
    matches, length = [], 0
    while found := scanner.take(pattern):
        matches.append(found.groups(""))
        check_count(len(matches))
        if (length := length + len(found[0])) > _limits.RECORD_BYTES:
            reason = f"one game is longer than the limit of {_limits.RECORD_BYTES:,} characters"
            raise RecordError(reason, line=scanner.line)
    return matches


def _game(source: Source, record: _Record) -> Game:
    fields, stones = record
    colors = ["black" if stone[0] in "Bb" else "white" for stone in stones]
    kind = fields.pop(0).upper() if fields and re.fullmatch("[A-Za-z0-9]*", fields[0]) else ""
    if kind not in ("C5", "C6", ""):
        raise RecordError(f"{excerpt(kind)} is another game than C5 or C6")
    if kind == "C6" or (not kind and opens_like_connect6(colors)):
        rule, size = source.setting("connect6", 19)
    else:
        rule, size = source.setting(size=15, usual_rule="renju")

    moves, order = list[str](), turn_order(empty_board(rule, size))
    for color, (_, column, row, _) in zip(colors, stones, strict=True):
        add_in_turn(moves, order, color, grid(size).name(column + row))
    marks = {ply: stone[3] for ply, stone in enumerate(stones, 1) if stone[3]}
    return source.game((rule, size), moves, *_header(source, fields), comments=marks)


def _header(source: Source, fields: list[str]) -> tuple[Result, dict[str, str]]:
    # Fields may be missing, so the others are placed by where the result stands.
    known = [i for i, field in enumerate(fields) if not field.isascii() and result_named(field)[0]]
    at = known[-1] if known else _RESULT_FIELD
    teams, verdict, rest = fields[:at], "".join(fields[at : at + 1]), fields[at + 1 :]
    meta = dict(zip(("date", "event"), rest, strict=False))
    # A last letter is a colour only if the other team has the other one: "Team B" is a name.
    marked = [found for team in teams[:2] if (found := _TEAM.fullmatch(team))]
    if sorted(found[2].upper() for found in marked) == ["B", "W"]:
        meta |= {COLORS[found[2].upper()]: (found[1] or "").strip() for found in marked}
    else:
        meta |= zip(("black", "white"), teams, strict=False)
    result, meta["reason"] = source.result(verdict, meta)
    return result, meta


FORMAT = Format("C5/C6 text", None, r"\{\s*(\[|;|[bw]\s*\()", _read, holds_connect6=True)
