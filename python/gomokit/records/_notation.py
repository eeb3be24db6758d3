"""How records spell moves and rules."""

from __future__ import annotations

import re
from functools import cache

from gomokit._core import Board, read_moves
from gomokit.records import _limits
from gomokit.records._error import RecordError, excerpt

PASS = "pass"

_GOMOCUP_RULES = {"0": "freestyle", "1": "standard", "4": "renju", "9": "caro"}
# In order: "Standard Renju" is Renju, and 无禁手连珠, "Renju without fouls", is not.
_RULE_WORDS = {
    "connect6": "connect.?(6|six)|六子",
    "three_in_a_row": "three.in.a.row|tic.?tac.?toe",
    "four_in_a_row": "four.in.a.row",
    "caro": "caro",
    "renju": r"^(?!.*([无無不]|[没沒]有)禁).*(renju|\brif\b|soosyrv|taraguchi|tarannikov|yamaguchi"
    "|sakata|jonsson|连珠|連珠|禁手|有禁|山口|索索夫|塔拉|렌주|р[еэ]ндзю)",  # noqa: RUF001
    "freestyle": "free.?style|fastgame|([无無不]|[没沒]有)禁",
    "standard": "standard|swap.?2",
}


@cache
def grid(size: int) -> Board:
    """A board to name points by, under the one rule that allows every size."""
    return Board(rule="three_in_a_row", size=size)


def empty_board(rule: str | None, size: int | None) -> Board:
    """Without a rule, the board serves only to place stones of alternating colours."""
    return Board(rule="freestyle" if rule is None else rule, size=size)


@cache
def point_names(size: int) -> tuple[str, ...]:
    """The name of each action."""
    return tuple(map(grid(size).name, range(size * size)))


@cache
def move_names(size: int) -> frozenset[str]:
    return frozenset([*point_names(size), PASS])


def point_at(row: int, col: int, size: int, written: str, line: int | None = None) -> str:
    """The name of a point counted from 0 at the top left, which the file gives as `written`."""
    if not (0 <= row < size and 0 <= col < size):
        raise RecordError(f"{excerpt(written)} is off the {size}x{size} board", line=line)
    return point_names(size)[row * size + col]


@cache
def sgf_letters(rule: str | None, size: int) -> dict[str, str]:
    """What SGF writes for each move. Programs for Connect6 write capitals."""
    first = ord("A" if rule == "connect6" else "a")
    names = enumerate(point_names(size))
    return {name: chr(first + at % size) + chr(first + at // size) for at, name in names} | {
        PASS: ""
    }


@cache
def _sgf_names(size: int) -> dict[str, str]:
    passes = {"tt": PASS} if size < 20 else {}
    return {letters: name for name, letters in sgf_letters(None, size).items()} | passes


def sgf_points(value: str, size: int, line: int | None = None) -> list[str]:
    """The moves of an SGF value: "hh", or Little Golem's "k11l10"."""
    value = value.strip().lower()
    if name := _sgf_names(size).get(value):
        return [name]
    try:
        if re.fullmatch("[a-z]{2}", value):
            raise RecordError(f"{excerpt(value)} is off the {size}x{size} board")
        return [p if p == PASS else grid(size).name(p) for p in split_moves(value) or [value]]
    except ValueError as error:
        raise RecordError(str(error), line=line) from None


def typed_moves(text: str) -> tuple[list[str], str | None]:
    """The moves of "h8i9", "H8, I9" or "1. h8 2. i9 1-0", and what closes them."""
    check_length(text)
    moves, closing, word = read_moves(text)
    if word is not None:
        is_cut = len(word) == 1 and text.rstrip().lower().endswith(word)
        hint = "; the record may be cut short" if is_cut else ""
        raise RecordError(f"cannot read {excerpt(word)} as a point like h8{hint}")
    return moves, closing


def split_moves(text: str) -> list[str]:
    """Typed moves, in a format that has another place for the result."""
    moves, closing = typed_moves(text)
    if closing:
        raise RecordError(f"cannot read {excerpt(text.split()[-1])} as a point like h8")
    return moves


def check_length(record: str) -> None:
    if len(record) > _limits.RECORD_BYTES:
        raise RecordError(
            f"one game is longer than the limit of {_limits.RECORD_BYTES:,} characters"
        )


def rule_named(name: str) -> str | None:
    """The rule meant by a league, an opening rule or one of Gomocup's numbers."""
    # Every game may search the name, so a huge one would multiply the work.
    name = " ".join(name[:200].lower().split())
    found = (rule for rule, words in _RULE_WORDS.items() if re.search(words, name))
    return _GOMOCUP_RULES.get(name) or next(found, None)
