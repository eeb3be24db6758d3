"""Move strings: one game or opening a line, as `h8i9g7` or `h8 i9 g7`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gomokit.records._error import RecordError
from gomokit.records._game import Game
from gomokit.records._notation import split_moves
from gomokit.records._source import Format, Source

# A blank line could not be told from spacing.
_NO_MOVES = "-"
# A later line of a score sheet. More than two moves after the number make it an item of a list.
_GOES_ON = re.compile(r"(?!1\.)[0-9]+\.([\s,;]*([a-z][0-9]+|pass)){1,2}[\s,;]*($|[0-9]+\.)", re.I)


def lines(source: Source) -> Iterator[tuple[int, str]]:
    """The numbered lines that are neither blank nor comments."""
    for number, found in enumerate(re.finditer("(?m)^.*", source.text), 1):
        line = found[0].strip()
        if line and not line.startswith("#"):
            yield number, line


def _read(source: Source) -> Iterator[Game | RecordError]:
    first, held = 0, list[str]()
    for number, line in lines(source):
        if held and not _GOES_ON.match(line):
            yield source.attempt(first, _game, " ".join(held))
            held = []
        first = first if held else number
        held.append(line)
    if held:
        yield source.attempt(first, _game, " ".join(held))


def _game(source: Source, line: str) -> Game:
    return source.game(source.setting(), [] if line == _NO_MOVES else split_moves(line))


def write(game: Game) -> str:
    return (" ".join(game.moves) or _NO_MOVES) + "\n"


_SIGNATURE = r"(1\.\s*)?([a-z][0-9]|pass\b)|-[ \t]*(\n|$)"
FORMAT = Format("move strings", None, _SIGNATURE, _read, holds_connect6=True)
