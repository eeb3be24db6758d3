"""Move strings: one game a line, as `h8i9g7` or `h8 i9 g7`, or one game over several lines.

The core reads the moves. This file only decides which lines belong together.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from operator import itemgetter

from gomokit._core import read_moves
from gomokit.records import _limits
from gomokit.records._error import RecordError
from gomokit.records._game import Game
from gomokit.records._notation import PASS, check_length, move_names
from gomokit.records._scanner import ASIDE, Scanner
from gomokit.records._source import Format, Source

# A blank line could not be told from spacing.
_NO_MOVES = "-"
# The number of a move, "12." or "12)", also as Chinese and Japanese keyboards type it.
_MARK = r"[.)…、。\uff0e\uff09]"
_NUMBER = re.compile(rf"(?<![^\s,;(\uff08\uff0c\uff1b])(\d{{1,9}}){_MARK}")
_AFTER_SHEET = re.compile(rf"\n(?![ \t]*(\n|[(\uff08]?(?!1\D)\d+{_MARK}))")
# A line of a column holds a move or two and perhaps a result.
_COLUMN_WIDTH = 40
_HEADING_WIDTH = 200

# Our comment for the games below it. Other programs pass over it.
_HEADING = re.compile(r"#\s*(?:rule\s*=\s*(\w+)[\s,]*)?(?:size\s*=\s*([0-9]{1,9}))?[\s,;]*", re.I)
_CLOSINGS = {"black": "1-0", "white": "0-1", "draw": "1/2-1/2"}
_RESULT_FIRST = re.compile(r"(black|white|draw|1-0|0-1|1/2-1/2)[\s:,;]+(?=[a-z][0-9])", re.I)
_DASHES = re.compile(r"(?<![^\s,;])--(?![^\s,;])")

_Lines = Iterator[tuple[int, str]]
_Setting = tuple[str | None, int]


def _read(source: Source) -> Iterator[Game | RecordError]:
    scanner = source.scanner()
    for heading, group in groupby(_under_headings(scanner), key=itemgetter(0)):
        lines: _Lines = ((number, _in_usual_form(line)) for _, number, line in group)
        rule, size = heading or (None, None)
        setting = source.setting(rule and rule.lower(), int(size) if size else None)
        if not heading:
            lines = _joined_columns(source, lines)
        for number, text in _joined_sheets(lines, scanner):
            yield source.attempt(number, _game, (setting, text))


def _under_headings(scanner: Scanner) -> Iterator[tuple[tuple[str, ...] | None, int, str]]:
    """The numbered lines, each with the rule and size of the last heading above it."""
    heading = None
    for number, line in scanner.lines(aside=None):
        if not ASIDE.match(line):
            yield heading, number, line
        elif len(line) < _HEADING_WIDTH and (found := _HEADING.fullmatch(line)) and found.lastindex:
            heading = found.groups()


def _in_usual_form(line: str) -> str:
    """The line with spaces for underscores, "pass" for "--", and a leading result at its end."""
    if len(line) > _limits.RECORD_BYTES:
        return line
    line = line.replace("_", " ")
    line = _DASHES.sub(PASS, line) if "--" in line else line
    if first := _RESULT_FIRST.match(line):
        moves = line[first.end() :]
        # Before the stones of one turn, a colour says who played them.
        if len(read_moves(moves)[0]) > 2:
            return f"{moves} {_CLOSINGS.get(first[1].lower(), first[1])}"
    return line


def _joined_columns(source: Source, lines: _Lines) -> _Lines:
    column: list[tuple[int, str]] = []
    for number, line in lines:
        column.append((number, line))
        if not _fits_a_column(line) or len(column) > _limits.MOVES:
            break
    else:
        column = _joined_column(source, column)
    return chain(column, lines)


def _game(source: Source, record: tuple[_Setting, str]) -> Game:
    setting, text = record
    check_length(text)
    is_empty = text.partition(" ")[::2] in [(_NO_MOVES, end) for end in ("", *_CLOSINGS.values())]
    return source.game(setting, text.removeprefix(_NO_MOVES) if is_empty else text)


def _fits_a_column(line: str) -> bool:
    if len(line) > _COLUMN_WIDTH or _NUMBER.search(line):
        return False
    moves, _, unreadable = read_moves(line)
    return len(moves) <= 2 and not unreadable


def _joined_column(source: Source, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A file of short lines is a game written downwards, or else a list of short openings."""
    widths = [len(read_moves(line)[0]) for _, line in lines]
    if sum(map(bool, widths)) < 2:
        return lines
    # A result ends a game, and so does a wider gap than the lines otherwise have.
    spacing = min(below[0] - above[0] for above, below in pairwise(lines))
    games = lines[:1]
    for (above, previous), (number, line) in pairwise(lines):
        if read_moves(previous)[1] or (number - above > spacing and read_moves(line)[0]):
            games.append((number, line))
        else:
            games[-1] = games[-1][0], f"{games[-1][1]} {line}"
    if len(games) == len(lines):
        return lines
    is_playable = all(_is_playable(text, source.setting()[1]) for _, text in games)
    if is_playable and max(widths) == 1:
        source.warn_once('one move a line was read as a game; write "1. h8" for a one-stone game')
        return games
    if is_playable or max(widths) == 1:
        source.warn_once("each line was read as a game; put the moves of one game on one line")
    return lines


def _is_playable(text: str, size: int) -> bool:
    stones = [move for move in read_moves(text)[0] if move != PASS]
    return len(move_names(size).intersection(stones)) == len(stones)


def _joined_sheets(lines: _Lines, scanner: Scanner) -> _Lines:
    """The lines, with those of a numbered score sheet made into one."""
    first, held, length = 0, list[str](), 0
    for number, line in lines:
        if held and not _goes_on(held[-1], line):
            yield first, " ".join(held)
            held, length = [], 0
        first = first if held else number
        held.append(line)
        length += len(line) + 1
        # Such a game will be refused, so the rest of it need not be kept or read.
        if len(held) > _limits.MOVES + 1 or length > _limits.RECORD_BYTES + 1:
            yield first, " ".join(held)
            held, length = [], 0
            scanner.skip_to(_AFTER_SHEET)
    if held:
        yield first, " ".join(held)


def _goes_on(previous: str, line: str) -> bool:
    if len(line) <= _COLUMN_WIDTH and _is_only_a_result(line):
        return not read_moves(previous)[1]
    is_plain_game = len(line) > _COLUMN_WIDTH and not re.search(_MARK, line)
    if is_plain_game or len(line) > _limits.RECORD_BYTES:
        return False
    number, above = _NUMBER.search(line), _moves_by_number(previous)
    if number:
        # More than two moves after a number make it an item of a list.
        is_sheet = max(*above, *_moves_by_number(line), 0) <= 2
        return int(number[1]) != 1 and is_sheet and not read_moves(previous)[1]
    # A sheet that was wrapped before its last move.
    is_unfinished = len(above) > 1 and above[-1] < max(above) <= 2 and not read_moves(previous)[1]
    return is_unfinished and _fits_a_column(line)


def _is_only_a_result(line: str) -> bool:
    moves, closing, unreadable = read_moves(line)
    return bool(closing) and not moves and not unreadable


def _moves_by_number(line: str) -> list[int]:
    """How many moves follow each number."""
    return [len(read_moves(text)[0]) for text in _NUMBER.split(line, _limits.MOVES)[2::2]]


def heading(game: Game) -> str:
    rule = f"rule={game.rule} " if game.rule else ""
    return f"# {rule}size={game.size}\n"


def write(game: Game) -> str:
    if game.start:
        raise RecordError("the board was set up, and move strings hold only moves; write SGF")
    closing = [_CLOSINGS[game.result]] if game.result else []
    return " ".join([*(game.moves or [_NO_MOVES]), *closing]) + "\n"


_SIGNATURE = (
    rf"(\(?1{_MARK}+\s*|{_RESULT_FIRST.pattern})?([a-z][0-9]|pass(\b|_|[a-z][0-9]|pass))"
    rf"|-( ({'|'.join(_CLOSINGS.values())}))?[ \t]*(\n|$)"
)
FORMAT = Format("move strings", None, _SIGNATURE, _read, holds_connect6=True)
