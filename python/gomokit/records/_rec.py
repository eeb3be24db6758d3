"""Piskvork's `.rec`: two names, a line `x,y,ms` for each stone, from 0, and a closing code."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gomokit.records._error import RecordError, excerpt
from gomokit.records._game import Game
from gomokit.records._notation import point_at
from gomokit.records._psq import check_named_count
from gomokit.records._source import Format, Source

_STONE = re.compile(r"([0-9]{1,9})\s*,\s*([0-9]{1,9})\s*,\s*-?[0-9]+")


def _read(source: Source) -> Iterator[Game]:
    lines = source.lines_of_one_game()
    last, code = lines.pop()
    if len(lines) < 2 or not re.fullmatch("-?[0-9]+", code):
        raise RecordError("cut short, or not a rec file: no closing code ends it", line=last)
    players = {f"player{number}": name for number, (_, name) in enumerate(lines[:2], 1)}
    if any(map(_STONE.fullmatch, players.values())):
        raise RecordError("not a rec file: it does not start with two names", line=lines[0][0])
    rule, size = source.setting()
    if source.options.size is None:
        source.warn_once(f"a rec file gives no size, so {size} was taken; size= names another")
    moves = []
    for number, line in lines[2:]:
        if not (stone := _STONE.fullmatch(line)):
            raise RecordError(f"cannot read {excerpt(line)} as a move x,y,ms", line=number)
        moves.append(point_at(int(stone[2]), int(stone[1]), size, line, number))
    check_named_count(re.split(r"[/\\]", source.name)[-1], len(moves), last)
    yield source.game((rule, size), moves, meta=players)


FORMAT = Format("Piskvork's rec", ".rec", None, _read)
