"""PlayOK: tags as in chess's PGN, then numbered moves with the swap2 choices among them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gomokit.records import _limits
from gomokit.records._error import NotGamesError, RecordError, excerpt
from gomokit.records._game import Game
from gomokit.records._limits import check_count
from gomokit.records._notation import check_length, grid
from gomokit.records._results import Result
from gomokit.records._source import Format, Source

_TAG = re.compile(r'\[\s*(\w+)\s*"((?:[^"\\]|\\.)*)"\s*\]\s*')
_MOVE_NUMBER = re.compile(r"(?<!\S)[0-9]+\.+")
_RESULTS = ("1-0", "0-1", "1/2-1/2", "*")
_FILLER = "--"
# Gomocup writes these for every game of its result.pgn.
_DUMMY_MOVES = ["d4", "d5"]


@dataclass
class _Record:
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    tag_length: int = 0
    # With their lines. The two players own them in turn, whatever colours they hold.
    words: list[tuple[int, str]] = field(default_factory=list)


def _read(source: Source) -> Iterator[Game | RecordError]:
    for record in _records(source):
        moves = [word for _, word in record.words[:-1]]
        if moves == _DUMMY_MOVES and "gametype" not in record.tags:
            reason = "a table of results for a rating program, with dummy moves; it holds no games"
            raise NotGamesError(reason, line=record.line)
        yield source.attempt(record.line, _game, record)


def _records(source: Source) -> Iterator[_Record]:
    record = None
    for number, line in source.scanner().lines():
        check_length(line)
        if record and record.words and line.startswith("["):
            yield record
            record = None
        record = record or _Record(number)
        at = 0
        while tag := _TAG.match(line, at):
            record.tags[tag[1].lower()] = re.sub(r"\\(.)", r"\1", tag[2])
            at = tag.end()
        record.tag_length += at
        if record.tag_length > _limits.RECORD_BYTES:
            reason = f"the tags are longer than the limit of {_limits.RECORD_BYTES:,} characters"
            raise RecordError(reason, line=number)
        record.words += [(number, word) for word in _MOVE_NUMBER.sub("", line[at:]).lower().split()]
        check_count(len(record.words))
    if record:
        yield record


def _game(source: Source, record: _Record) -> Game:
    last_line, outcome = record.words.pop() if record.words else (record.line, "")
    if outcome not in _RESULTS:
        raise RecordError("the game is cut short: no result follows its moves", line=last_line)
    stated = re.fullmatch(r"[0-9]+\s*,\s*([0-9]{1,2})\s*(,.*)?", record.tags.get("gametype", ""))
    rule, size = source.setting(size=int(stated[1]) if stated else None, usual_rule="standard")

    board, moves = grid(size), []
    colors: list[Result] = ["black", "white"]
    for index, (line, word) in enumerate(record.words):
        if word in colors:
            if word != colors[index % 2]:
                colors.reverse()
        elif not re.fullmatch(f"[a-z][0-9]+|{_FILLER}", word):
            reason = f"cannot read {excerpt(word)} as a move: damaged, or not a game of gomoku"
            raise RecordError(reason, line=line)
        elif word != _FILLER:
            try:
                moves.append(board.name(word))
            except ValueError as error:
                raise RecordError(str(error), line=line) from None

    # The tags and the result speak of the first and the second player as Black and White.
    meta = {key: value for key, value in record.tags.items() if key != "result"}
    for suffix in ("", "elo"):
        players = [meta.pop(f"{color}{suffix}", "") for color in ("black", "white")]
        meta |= {f"{color}{suffix}": text for color, text in zip(colors, players, strict=True)}
    results: list[Result] = [*colors, "draw", None]
    return source.game((rule, size), moves, results[_RESULTS.index(outcome)], meta)


FORMAT = Format("PlayOK", ".pgn", r'\[\s*\w+\s*"', _read)
