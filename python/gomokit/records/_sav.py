"""Yixin-Board's `.sav`: height, width and count, then row and column from 0 for each stone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gomokit.records._error import RecordError, excerpt
from gomokit.records._game import Game
from gomokit.records._notation import PASS, point_at
from gomokit.records._source import Format, Source

_PASSED = (-1, -1)


def _read(source: Source) -> Iterator[Game]:
    words = [(number, word) for number, line in source.lines_of_one_game() for word in line.split()]
    for number, word in words:
        if not re.fullmatch("-?[0-9]{1,9}", word):
            raise RecordError(f"not a sav file: {excerpt(word)} is no whole number", line=number)
    numbers = [int(word) for _, word in words]
    if len(numbers) < 3 or len(numbers) != 3 + 2 * numbers[2]:
        reason = "cut short, or not a sav file: it does not hold the moves that it announces"
        raise RecordError(reason, line=words[-1][0])
    if numbers[0] != numbers[1]:
        raise RecordError(f"the board is {numbers[0]}x{numbers[1]}, not square", line=words[0][0])
    rule, size = source.setting(size=numbers[0])
    moves = [
        PASS if (row, col) == _PASSED else point_at(row, col, size, f"{row} {col}", line)
        for row, col, (line, _) in zip(numbers[3::2], numbers[4::2], words[3::2], strict=True)
    ]
    yield source.game((rule, size), moves)


FORMAT = Format("Yixin's sav", ".sav", None, _read)
