"""The board that a line of a tree starts from: its set-up stones, and who moves first."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from typing import TypeAlias

from gomokit._core import Board
from gomokit.records._error import RecordError, excerpt
from gomokit.records._limits import check_count
from gomokit.records._node import Header, Node, Property
from gomokit.records._notation import PASS, empty_board, grid, point_at, sgf_points
from gomokit.records._sgf_names import COLORS, SET_UP, STONES_LEFT

# Takes a kind of warning, its text and its line.
Warn: TypeAlias = Callable[[str, str, int | None], None]

PLAYERS = {"b": "black", "w": "white", "1": "black", "2": "white"}


def sets_up(node: Node) -> bool:
    return any(p.name in SET_UP and p.value.strip() for p in node.properties or ())


def start_of(header: Header, early: list[Property], colors: list[str], warn: Warn) -> Board:
    """The board after the `early` properties, for moves that begin with these `colors`."""
    empty = empty_board(header.rule, header.size)
    rule, size = empty.rule, empty.size
    stated = {p.name: p.value.strip().lower()[:1] for p in early if p.name in ("PL", STONES_LEFT)}
    stones = _stones([p for p in early if p.name in SET_UP], size)
    if not (stones or stated or colors[:1] == ["white"]):
        return empty
    black, white = ([p for p in stones if stones[p] == color] for color in COLORS.values())

    player = PLAYERS.get(stated.get("PL", ""))
    to_move = colors[0] if colors else player
    if not to_move:
        with suppress(ValueError):
            to_move = Board.from_stones(black, white, None, rule, size).to_move
        if not to_move:
            warn("PL", "neither PL nor the stones say whose move it is; taken as black's", None)
    to_move = to_move or "black"
    if stated.get("PL") and player != to_move:
        warn("PL", f"PL is not followed: {to_move} starts", None)

    left = stated.get(STONES_LEFT)
    if left not in (None, "1", "2"):
        raise RecordError(f"{STONES_LEFT} counts the stones left in a turn: 1 or 2")
    if not left and rule == "connect6" and (stones or to_move == "white"):
        left = _first_turn(colors)
    return Board.from_stones(black, white, to_move, rule, size, int(left) if left else None)


def _first_turn(colors: list[str]) -> str | None:
    """How many stones the first turn has, where the moves show it."""
    turns = [len(list(turn)) for _, turn in groupby(colors)]
    return "2" if turns and turns[0] > 1 else "1" if len(turns) > 1 else None


def set_up_points(added: Property, size: int) -> list[str]:
    """The points of one value: a point, or a range like aa:cc."""
    if not added.value.strip():
        return []
    ends = [sgf_points(corner, size, added.line) for corner in added.value.split(":", 1)]
    if any(len(end) != 1 or end == [PASS] for end in ends):
        reason = f"cannot read {excerpt(added.value)} as a point, or as a range like aa:cc"
        raise RecordError(reason, line=added.line)
    rows, cols = zip(*(divmod(grid(size).action(end[0]), size) for end in ends), strict=True)
    return [
        point_at(row, col, size, added.value)
        for row in range(min(rows), max(rows) + 1)
        for col in range(min(cols), max(cols) + 1)
    ]


def _stones(set_up: list[Property], size: int) -> dict[str, str | None]:
    stones: dict[str, str | None] = {}
    count = 0
    for added in set_up:
        points = set_up_points(added, size)
        check_count(count := count + len(points))
        stones |= dict.fromkeys(points, SET_UP[added.name])
    return {point: color for point, color in stones.items() if color}
