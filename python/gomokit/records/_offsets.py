"""Opening lists: one opening a line, as offsets from the centre, `dx,dy, dx,dy`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gomokit.records._error import RecordError, excerpt
from gomokit.records._game import Game
from gomokit.records._moves import lines
from gomokit.records._notation import check_length, point_at
from gomokit.records._source import Format, Source

_GOMOCUP_FREESTYLE_SIZE = 20


def _read(source: Source) -> Iterator[Game | RecordError]:
    return (source.attempt(number, _opening, line) for number, line in lines(source))


def _opening(source: Source, line: str) -> Game:
    check_length(line)
    rule, size = source.setting()
    if rule == "freestyle" and source.options.size is None:
        size = _GOMOCUP_FREESTYLE_SIZE
    numbers = re.findall(r"[^\s,;]+", line)
    if len(numbers) % 2 or line.endswith("-"):
        raise RecordError("the line does not hold whole pairs of offsets; it may be cut short")
    for number in numbers:
        if not re.fullmatch("[-+]?[0-9]{1,9}", number):
            raise RecordError(f"cannot read {excerpt(number)} as an offset")
    moves = [
        point_at(int(dy) + size // 2, int(dx) + size // 2, size, f"{dx},{dy}")
        for dx, dy in zip(numbers[::2], numbers[1::2], strict=True)
    ]
    return source.game((rule, size), moves)


_SIGNATURE = r"[-+]?[0-9]+[ \t]*,[ \t]*[-+]?[0-9]"
FORMAT = Format("an opening list", None, _SIGNATURE, _read, holds_connect6=True)
