"""Pairs of numbers: opening lists of offsets from the centre, `dx,dy, dx,dy`, or points `x,y`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from statistics import fmean

from gomokit.records._error import RecordError, excerpt
from gomokit.records._game import Game
from gomokit.records._notation import check_length, point_at
from gomokit.records._scanner import ASIDE
from gomokit.records._source import Format, Source

_GOMOCUP_FREESTYLE_SIZE = 20
_NUMBER = re.compile(r"[^\s,;、]+")
_ASIDE_LINE = re.compile(rf"^[^\S\n]*(?:{ASIDE.pattern}).*", re.M)
_THREE_IN_A_LINE = re.compile(r"[0-9](?:(?:[^\S\n]|[^\w\s])+[0-9]+){2}")
_JOINED_BY_COMMAS = re.compile(r"([,;\t]) *[0-9]+ *\1 *[0-9]")


def _read(source: Source) -> Iterator[Game | RecordError]:
    start, lines = _plain(_ASIDE_LINE.sub("", source.first_piece)), source.scanner().lines()
    # Only offsets have signs.
    is_ambiguous = not re.search("[-+]", start)
    if not (is_ambiguous and _looks_like_points(source, start)):
        if is_ambiguous:
            source.warn_once("the numbers were read as offsets dx,dy from the centre")
        return (source.attempt(number, _opening, line) for number, line in lines)

    source.warn_once("the numbers were read as points x,y, counted from 0 at the top left")
    if source.is_one_piece and start.strip().count("\n") and not _THREE_IN_A_LINE.search(start):
        source.warn_once("one point a line was read as a game")
        return iter([source.attempt(next(lines)[0], _game, start)])
    return (source.attempt(number, _game, line) for number, line in lines)


def _plain(text: str) -> str:
    """Without full-width signs, the true minus, and the quotes of a spreadsheet."""
    return unicodedata.normalize("NFKC", text).replace("\u2212", "-").replace('"', "")


def _looks_like_points(source: Source, text: str) -> bool:
    numbers = [int(number) for number in re.findall("[0-9]{1,9}", text)] or [0]
    # Gomocup's lists have a comma between the pairs too. Play starts near the centre.
    if _JOINED_BY_COMMAS.search(text):
        return fmean(numbers) > (_opening_setting(source)[1] - 1) // 2
    return fmean(numbers) > source.setting()[1] // 2 / 2


def _opening_setting(source: Source) -> tuple[str | None, int]:
    rule, size = source.setting()
    if rule in (None, "freestyle") and source.options.size is None:
        size = _GOMOCUP_FREESTYLE_SIZE
    return rule, size


def _opening(source: Source, line: str) -> Game:
    rule, size = _opening_setting(source)
    return source.game((rule, size), _points(line, size, origin=size // 2))


def _game(source: Source, text: str) -> Game:
    rule, size = source.setting()
    return source.game((rule, size), _points(text, size, origin=0))


def _points(text: str, size: int, origin: int) -> list[str]:
    check_length(text)
    numbers = _NUMBER.findall(_plain(text))
    if len(numbers) % 2 or text.endswith("-"):
        raise RecordError("the line does not hold whole pairs of numbers; it may be cut short")
    for number in numbers:
        if not re.fullmatch(r"[-+]?\d{1,9}", number):
            raise RecordError(f"cannot read {excerpt(number)} as a whole number")
    return [
        point_at(int(y) + origin, int(x) + origin, size, f"{x},{y}")
        for x, y in zip(numbers[::2], numbers[1::2], strict=True)
    ]


# With a spreadsheet's separators, the line must hold nothing but numbers: it may be any table.
_SIGNATURE = (
    r'"?[-+\u2212]?[0-9]+"?'
    r'(?:[ \t]*,[ \t"]*[-+\u2212]?[0-9]|[;\t][ \t"]*[-+\u2212]?[0-9][-+\u22120-9;\t "]*(\n|$))'
)
FORMAT = Format("an opening list", None, _SIGNATURE, _read, holds_connect6=True)
