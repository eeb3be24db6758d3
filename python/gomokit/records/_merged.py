"""Many games as one tree, in which a line stands for its mirror images too.

Most of such a tree's nodes belong to a single game and are never looked at. So a node keeps the
games that pass through it, and makes its children when they are asked for.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple, TypeAlias

from gomokit._core import Board
from gomokit.openings import RENJU_NAMES
from gomokit.records._error import RecordError
from gomokit.records._game import NO_RULE, Game, as_game
from gomokit.records._limits import MOVES, check_count
from gomokit.records._line import root_of
from gomokit.records._node import Header, Node, Tally
from gomokit.records._notation import PASS, grid, point_names
from gomokit.records._results import Result, result_of
from gomokit.records._turns import movers

# Where one of the board's symmetries takes each move.
Turn: TypeAlias = dict[str, str]

_OPENING_MOVES = 3


@cache
def all_turns(size: int) -> tuple[Turn, ...]:
    """The eight symmetries, the identity first."""
    names = point_names(size)
    boards = [Board([name], grid(size).rule, size) for name in names]
    images = ([board.transformed(k).moves[0] for board in boards] for k in range(8))
    return tuple(dict(zip(names, image, strict=True)) | {PASS: PASS} for image in images)


def turns_keeping(start: Board) -> tuple[Turn, ...]:
    return tuple(
        turn for k, turn in enumerate(all_turns(start.size)) if start.transformed(k) == start
    )


class _Played(NamedTuple):
    moves: tuple[str, ...]
    result: Result
    # Each takes the game's moves so far to those of the node that holds it.
    turns: tuple[Turn, ...]


@dataclass(frozen=True)
class _Shared:
    """What all nodes of a tree need to make their children."""

    colors: list[str]
    openings: dict[tuple[str, ...], str]


class _MergedNode(Node):
    __slots__ = ("_games", "_ply", "_shared")

    def fill(self, games: list[_Played], ply: int, shared: _Shared) -> _MergedNode:
        self._games: list[_Played] | None = games
        self._ply, self._shared = ply, shared
        is_same = isinstance(self.parent, _MergedNode) and len(games) == sum(self.parent.tally)
        if self.parent and is_same:
            self.tally = self.parent.tally
        else:
            self.tally = Tally.of([game.result for game in games])
        if ply == _OPENING_MOVES:
            self.comment = shared.openings.get(games[0].moves[:ply], "")
        return self

    def branches(self, keep: bool = True) -> list[Node]:
        if self._games is None:
            return self.children
        color, ply, children = self._shared.colors[self._ply], self._ply, list[Node]()
        groups = _by_next_move(self._games, ply)
        for move in sorted(groups, key=lambda move: -len(groups[move])):
            child = _MergedNode(self, color, move).fill(groups[move], ply + 1, self._shared)
            child.is_variation = bool(children)
            children.append(child)
        if keep:
            self.children, self._games = children, None
        return children


def _by_next_move(games: list[_Played], ply: int) -> dict[str, list[_Played]]:
    """Of moves that mirror each other, the first that was played stands for all."""
    groups: dict[str, list[_Played]] = {}
    for game in games:
        if len(game.moves) == ply:
            continue
        played, turns = game.moves[ply], game.turns
        move = turns[0][played]
        if len(turns) > 1:
            move = next((turn[played] for turn in turns if turn[played] in groups), move)
            game = game._replace(turns=tuple(turn for turn in turns if turn[played] == move))
        groups.setdefault(move, []).append(game)
    return groups


def merged(games: Iterable[Game | Board]) -> tuple[Header, Node]:
    first, played = None, []
    for game in map(as_game, games):
        if first is None:
            first, turns = game, turns_keeping(game._first_stones())
        _check_alike(game, first)
        check_count(len(game.moves))
        # All games share one string for each point.
        moves = tuple(map(turns[0].__getitem__, game.moves))
        played.append(_Played(moves, _result(game), turns))
    if first is None:
        raise ValueError("there are no games to merge")

    is_renju = (first.rule, first.size, first.start) == ("renju", 15, None)
    colors = list(islice(movers(first._first_stones()), MOVES + 1))
    root = _MergedNode().fill(played, 0, _Shared(colors, _renju_openings() if is_renju else {}))
    root.properties = root_of(Game(first.rule, first.size, [], start=first.start)).properties
    return Header(first.rule, first.size, is_merged=True), root


def _result(game: Game) -> Result:
    """The stated result, or else the one on the board."""
    return game.result or (result_of(game.board()) if game.rule else None)


def _check_alike(game: Game, first: Game) -> None:
    if game.rule != first.rule and None in (game.rule, first.rule):
        raise RecordError(NO_RULE, (first if game.rule else game).source)
    if (game.rule, game.size) != (first.rule, first.size):
        raise RecordError(
            f"this game is {game.rule} on size {game.size}, but the first is {first.rule} on "
            f"size {first.size}; a tree has one rule and size",
            game.source,
        )
    if game.start != first.start:
        raise RecordError("this game has another start than the first; a tree has one", game.source)


@cache
def _renju_openings() -> dict[tuple[str, ...], str]:
    return {
        tuple(turn[move] for move in moves.split()): name
        for name, moves in RENJU_NAMES.items()
        for turn in all_turns(15)
    }
