"""Scoring a game move by move."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any, overload

from gomokit import _core
from gomokit._core import Board
from gomokit._search.results import Analysis
from gomokit._search.scoring import analyse
from gomokit._search.wording import format_value, short_repr
from gomokit._support import inputs
from gomokit._support.markup import table
from gomokit._support.stored import stored
from gomokit.records._game import Game, as_game
from gomokit.records._tree import GameTree, tree_of

# A line that `annotated` wrote.
_ANNOTATION = re.compile(
    r"(Black|White) [-+][01]\.[0-9]{2}(, [a-z ]+)*\.( Better: [a-z0-9 ]+ \([-+][01]\.[0-9]{2}\)\.)?"
)
_LISTED_GAMES = 20


@stored()
@dataclass(frozen=True)
class MoveReview:
    """One stone. `before` and `after` are the values of the side that placed it.

    `proven` says whether `after` is the certain result. `line` is the play expected from `best`.
    `foul` names what forbids the stone, such as "double_three", if it does; that loses the game.
    """

    number: int
    color: str
    move: str
    best: str
    before: float
    after: float
    blunder: bool
    _: KW_ONLY
    proven: bool = False
    line: list[str] = field(default_factory=list, hash=False)
    foul: str | None = field(default=None, repr=False)

    def __repr__(self) -> str:
        return short_repr(self)

    def _remark(self) -> str:
        if self.foul:
            return f"forbidden, {self.foul.replace('_', ' ')}, loses the game"
        if not self.blunder:
            return ""
        if self.after == -1:
            return "blunder, loses the game"
        return "blunder, gives up a proven win" if self.before == 1 else "blunder"

    def _better_line(self) -> str:
        is_better = self.best != self.move and self.before > self.after
        return " ".join(self.line) if is_better else ""


@stored()
class Review(list[MoveReview]):
    """The reviewed moves of `game`, in order."""

    def __init__(self, moves: Iterable[MoveReview], game: Game) -> None:
        super().__init__(moves)
        self.game = game

    def annotated(self) -> Game:
        """The game with each move's value, and any better line, added to its `comments`.

        They take the place of those of an earlier review.
        """
        comments = dict(self.game.comments)
        for move in self:
            notes = [f"{move.color.capitalize()} {format_value(move.after)}"]
            notes += filter(None, ["proven" * move.proven, move._remark()])
            text = ", ".join(notes) + "."
            if line := move._better_line():
                text += f" Better: {line} ({format_value(move.before)})."
            lines = comments[move.number].split("\n") if comments.get(move.number) else []
            own = [line for line in lines if not _ANNOTATION.fullmatch(line)]
            comments[move.number] = "\n".join([*own, text])
        return replace(self.game, comments=comments)

    def tree(self) -> GameTree:
        """The annotated game as the main line, with each better line as a variation."""
        tree = tree_of(self.annotated())
        for move in self:
            if line := move._better_line().split():
                node = tree[self.game.moves[: move.number - 1]].add(line[0])
                node.comment = f"{move.color.capitalize()} {format_value(move.before)}."
                for stone in line[1:]:
                    node = node.add(stone)
        return tree

    def _repr_html_(self) -> str:
        rows = [
            [
                *(move.number, move.color.capitalize(), move.move),
                *map(format_value, (move.before, move.after)),
                *(move._remark(), move._better_line()),
            ]
            for move in self
        ]
        header = ["#", "side", "move", "before", "after", "", "better"]
        return table(rows, header, f"{self._turning_point()}Values are for the side that moved.")

    def _turning_point(self) -> str:
        """The last move that turned an open game into a proven loss, as a sentence."""
        for move in reversed(self):
            if move.blunder and move.after == -1 < move.before:
                side = move.color.capitalize()
                return f"{side} is lost after move {move.number}, {move.move}. "
        return ""


class Reviews(list[Review]):
    """The reviews of several games."""

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def _repr_html_(self) -> str:
        rows: list[list[object]] = []
        for index, moves in enumerate(self[:_LISTED_GAMES]):
            game, sides = moves.game, ("black", "white")
            blunders = [sum(m.blunder and m.color == side for m in moves) for side in sides]
            players = [game.meta.get(side) for side in sides]
            turning_point = moves._turning_point().strip()
            rows.append([index, *players, game.result, len(game.moves), *blunders, turning_point])
        header = ["", "Black", "White", "result", "moves", "Black's blunders", "White's", ""]
        shown = f"; the first {_LISTED_GAMES}" * (len(self) > _LISTED_GAMES)
        return table(rows, header, f"{len(self):,} reviewed game{'s' * (len(self) != 1)}{shown}")


@overload
def review(
    game: Game | Board,
    nodes: int | None = ...,
    seconds: float | None = ...,
    *,
    blunder: float = ...,
    threads: int | None = ...,
    opening: int | None = ...,
) -> Review: ...
@overload
def review(
    game: Iterable[Game | Board],
    nodes: int | None = ...,
    seconds: float | None = ...,
    *,
    blunder: float = ...,
    threads: int | None = ...,
    opening: int | None = ...,
) -> list[Review]: ...
def review(
    game: Game | Board | Iterable[Game | Board],
    nodes: int | None = None,
    seconds: float | None = None,
    *,
    blunder: float = 0.5,
    threads: int | None = None,
    opening: int | None = None,
) -> Review | list[Review]:
    """Analyses the position before and after each stone of one game, or of each of many,
    with the budget of `analyse`.

    A blunder is a stone other than the best that costs its side at least `blunder` of value, or
    that turns an open game into a proven loss, or a forbidden stone. The first `opening` moves are
    left out: by default those that were imposed on the players, which `game.meta["opening"]`
    lists.

    >>> [move.move for move in review(Board("h8 h4 i8 i4 j8 j4 a1"), 5000) if move.blunder][-1:]
    ['a1']
    """
    blunder = inputs.amount("blunder", blunder)
    opening = None if opening is None else inputs.count("opening", opening)
    search = partial(analyse, nodes=nodes, seconds=seconds, threads=threads)
    if isinstance(game, Iterable) and not isinstance(game, str | bytes):
        return Reviews(_review(as_game(one), search, blunder, opening) for one in game)
    return _review(as_game(game), search, blunder, opening)


def _imposed_moves(game: Game) -> int:
    """Some records keep an opening's name in the same place; it does not begin their moves."""
    names, _, unreadable = _core.read_moves(str(game.meta.get("opening", "")))
    is_start = unreadable is None and [name.lower() for name in names] == game.moves[: len(names)]
    return len(names) if is_start else 0


def _review(game: Game, search: Callable[..., Any], blunder: float, opening: int | None) -> Review:
    first = _imposed_moves(game) if opening is None else opening
    end = game.board()
    moves = end.moves[first:]
    boards = [_core.continued(end.start, end.moves[:first])]
    for move in moves:
        boards.append(_core.continued(boards[-1], [move]))
    has_foul = game.ending == "foul" and first <= len(end.moves)
    found: list[Analysis] = search(boards if moves or has_foul else [])
    steps = [ply for ply, move in enumerate(moves) if move != "pass"]

    def sign(ply: int) -> int:
        return 1 if boards[ply].to_move == boards[ply + 1].to_move else -1

    # What is proven of one position holds for its neighbours, whose searches may have missed it.
    for ply in reversed(steps):
        after = found[ply + 1]
        found[ply] = _with_hindsight(boards[ply], found[ply], moves[ply], after, sign(ply), search)
    reviews = []
    for ply in steps:
        before, move = found[ply], moves[ply]
        follows = before.proven and (before.value == -1 or move == before.best)
        if follows and not found[ply + 1].proven:
            found[ply + 1] = _foreseen(found[ply + 1], before, move, sign(ply))
        value, proven = sign(ply) * found[ply + 1].value + 0.0, found[ply + 1].proven
        proven, value = proven or follows, before.value if follows else value
        loses = value == -1 < before.value
        is_blunder = move != before.best and (loses or before.value - value >= blunder)
        facts = boards[ply].to_move, move, str(before.best), before.value, value, is_blunder
        reviews.append(MoveReview(first + ply + 1, *facts, proven=proven, line=before.line))
    if has_foul:
        last, move = found[-1], game.moves[len(end.moves)]
        facts = end.to_move, move, str(last.best), last.value, -1.0, True
        foul = end.forbidden()[move]
        reviews.append(
            MoveReview(len(end.moves) + 1, *facts, proven=True, line=last.line, foul=foul)
        )
    return Review(reviews, game)


def _with_hindsight(
    board: Board, found: Analysis, move: str, after: Analysis, sign: int, search: Callable[..., Any]
) -> Analysis:
    """What was `found` on a board, corrected by what is proven `after` the move that was played."""
    value = sign * after.value + 0.0
    if found.proven or not after.proven:
        return found
    if value == 1 or len(board.legal_actions()) == 1:
        return replace(found, value=value, proven=True, best=move, line=[move, *after.line])
    if value == -1 and move == found.best:
        others: Analysis = search(board, exclude=[move])
        return replace(found, value=-1.0, proven=True) if others.value == -1 else others
    return found


def _foreseen(found: Analysis, before: Analysis, move: str, sign: int) -> Analysis:
    """What was `found` after a move, corrected by the proof in the position `before` it."""
    value, line = sign * before.value + 0.0, before.line[1:] if move == before.best else []
    if line:
        return replace(found, value=value, proven=True, best=line[0], line=line)
    # Without the proof's next move, a win cannot be credited to the move that the search liked.
    return replace(found, value=value, proven=True) if value == -1 else found
