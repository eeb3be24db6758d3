"""A recorded game, and its replay on a `Board`."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, TypeAlias

from gomokit._core import Board, IllegalMoveError
from gomokit._support.stored import stored
from gomokit.records._error import RecordError, for_terminal
from gomokit.records._notation import PASS, empty_board, move_names, typed_moves
from gomokit.records._results import CLOSINGS, OPPONENT, RESIGNATION, Result, result_of
from gomokit.records._turns import mover_after

Ending: TypeAlias = Literal[
    "row", "full", "foul", "occupied", "played_on", "resignation", "mid_turn", "stopped"
]

NO_RULE = 'the record states no rule; read it with rule=, such as rule="renju" or rule="freestyle"'


@stored("gomokit.records")
@dataclass(frozen=True)
class Setup:
    """The start of a game that states no rule, which a `Board` cannot be without."""

    black: tuple[str, ...]
    white: tuple[str, ...]
    to_move: str

    @classmethod
    def _of(cls, board: Board) -> Setup:
        stones = board.to_array().ravel()
        black, white = (tuple(map(board.name, (stones == sign).nonzero()[0])) for sign in (1, -1))
        return cls(black, white, board.to_move)

    def _on(self, empty: Board) -> Board:
        return Board.from_stones(self.black, self.white, self.to_move, empty.rule, empty.size)


class _CopiedBoard:
    """A field whose board is copied on the way in and out, so that nobody can play on it."""

    def __get__(self, game: Game | None, owner: type) -> Board | Setup | None:
        start: Board | Setup | None = None if game is None else vars(game).get("start")
        return start and copy(start)

    def __set__(self, game: Game, start: Board | Setup | None) -> None:
        if not isinstance(start, Board | Setup | None):
            raise TypeError(f"a start is a Board or None, not {type(start).__name__}")
        vars(game)["start"] = start and copy(start)


@stored()
@dataclass(frozen=True)
class Game:
    """A game as its record gives it, legal or not.

    `moves` holds names of points, and "pass". `result` is the one the record states. `start` is
    the board that was set up before them, or `None` for the usual empty one. `comments` holds text
    by the number of moves played, `meta` players, event and the like, and `source` the file and
    line; these three do not count in comparisons. `rule` is `None` if the record states none, and
    then whatever needs a board raises.

    >>> game = Game("renju", 15, ["h8", "i9", "h8"], result="white")
    >>> game.ending, game.illegal
    ('occupied', 'move 3: h8 is already occupied')
    >>> game.board().moves
    ['h8', 'i9']
    """

    rule: str | None
    size: int
    moves: list[str]
    result: Result = None
    meta: dict[str, str] = field(default_factory=dict, compare=False)
    _: KW_ONLY
    source: str | None = field(default=None, compare=False)
    start: _CopiedBoard = _CopiedBoard()
    comments: dict[int, str] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        board = empty_board(self.rule, self.size)
        if self.result not in ("black", "white", "draw", None):
            raise ValueError(f'a result is "black", "white", "draw" or None, not {self.result!r}')
        is_typed = isinstance(self.moves, str)
        moves, closing = typed_moves(str(self.moves)) if is_typed else (list(self.moves), None)
        if not (set(map(type, moves)) <= {str} and move_names(board.size).issuperset(moves)):
            moves = [PASS if str(move).lower() == PASS else board.name(move) for move in moves]
        rule = self.rule and board.rule
        vars(self).update(rule=rule, size=board.size, moves=moves, meta=dict(self.meta))
        if (start := self.start) is not None:
            vars(self)["start"] = stored_start(_fitting_start(start, rule, board), rule)
        vars(self)["comments"] = _checked_comments(self.comments, len(moves))
        vars(self)["source"] = self.source and for_terminal(str(self.source))
        if closing:
            self._close(closing)

    @classmethod
    def _unchecked(cls, **fields: object) -> Game:
        """For the lines of a tree, whose shared moves are checked once and not for each leaf."""
        game = object.__new__(cls)
        vars(game).update(fields)
        return game

    def __hash__(self) -> int:
        start = self.start and self._first_stones().key
        return hash((self.rule, self.size, *self.moves, self.result, start))

    def __repr__(self) -> str:
        names = ["rule", "size", "moves", "result", "meta"]
        names += [name for name in ("start", "comments") if getattr(self, name)]
        return f"Game({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"

    def board(self, ply: int | None = None) -> Board:
        """A new board after the first `ply` moves, or after all of them.

        The replay stops before a move that the rule does not allow; `illegal` names that move.
        """
        ply = len(self.moves) if ply is None else operator.index(ply)
        if not 0 <= ply <= len(self.moves):
            raise ValueError(f"ply must be from 0 to {len(self.moves)}, not {ply}")
        return self._replay(ply)[0]

    def positions(self) -> Iterator[tuple[Board, str]]:
        """Each stone that `board()` holds, with a board of the position that it was played in."""
        board = self._first_board()
        for move in self.moves:
            before = board.copy()
            try:
                board.play(move)
            except IllegalMoveError:
                return
            if move != PASS:
                yield before, move

    @property
    def illegal(self) -> str | None:
        """The first move that the rule does not allow, and why; `None` if there is none."""
        return self._replay(len(self.moves))[1]

    @property
    def ending(self) -> Ending:
        """How play ends.

        "row": on a winning row. "full": with no legal point left. "foul", "occupied": on an illegal
        stone. "played_on": moves follow the end. Otherwise the game is still open, after a stated
        "resignation", in "mid_turn" of Connect6, or just "stopped".
        """
        board, illegal = self._replay(len(self.moves))
        if illegal and board.is_over:
            return "played_on"
        if illegal:
            return "foul" if self.moves[len(board.moves)] in board.forbidden() else "occupied"
        if board.is_over:
            return "row" if board.winner else "full"
        if self.meta.get("reason") == RESIGNATION:
            return "resignation"
        return "mid_turn" if _is_mid_turn(board) else "stopped"

    def _repr_svg_(self) -> str | None:
        return self._repr_mimebundle_().get("image/svg+xml")

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        from gomokit._display import show

        if self.rule is None:
            return {"text/plain": f"{self!r}\nNo board is drawn: {NO_RULE}."}
        board, illegal = self._replay(len(self.moves))
        facts = {color.title(): self.meta.get(color) for color in ("black", "white")}
        facts |= {"Result": self.result, "Not shown from": illegal}
        caption = "\n".join(f"{label}: {fact}" for label, fact in facts.items() if fact)
        return show(board, caption=caption)._repr_mimebundle_(**options)

    def _close(self, closing: str) -> None:
        """Takes the result from what closes typed moves."""
        result = CLOSINGS.get(closing)
        if closing == "resign":
            result = OPPONENT[mover_after(self._first_stones(), len(self.moves))]
            self.meta["reason"] = RESIGNATION
        if result and self.result not in (None, result):
            raise ValueError(f"the moves close with the result {result!r}, not {self.result!r}")
        vars(self)["result"] = self.result or result

    def _first_board(self) -> Board:
        stated_rule(self)
        return self._first_stones()

    def _first_stones(self) -> Board:
        """The start, for its stones and its order of turns alone: it may stand in for no rule."""
        start, empty = self.start, empty_board(self.rule, self.size)
        return start._on(empty) if isinstance(start, Setup) else start or empty

    def _replay(self, stop: int) -> tuple[Board, str | None]:
        """The board after the legal ones of `stop` moves, and what is wrong with the next."""
        board = self._first_board()
        for number, move in enumerate(self.moves[:stop], 1):
            try:
                board.play(move)
            except IllegalMoveError as error:
                # Little Golem records both stones of the last turn, also where the first one wins.
                is_spare = board.is_over and number == stop and _is_mid_turn(board)
                return board, None if is_spare else f"move {number}: {error}"
        return board, None


def stated_rule(game: Game) -> str:
    if game.rule is None:
        raise RecordError(NO_RULE, game.source)
    return game.rule


def _is_mid_turn(board: Board) -> bool:
    before = board.copy()
    return bool(board.moves and before.undo()) and before.to_move == board.to_move


def _fitting_start(start: Board | Setup, rule: str | None, empty: Board) -> Board:
    if isinstance(start, Setup):
        return start._on(empty)
    if start.size != empty.size or rule not in (None, start.rule):
        raise ValueError(
            f"the start is {start.rule} on size {start.size}, "
            f"but the game is {rule or 'without a rule'} on size {empty.size}"
        )
    if start.moves:
        raise ValueError("a start has no moves: pass start=board.start, and board.moves as moves")
    return start


def stored_start(start: Board, rule: str | None) -> Board | Setup | None:
    if start == Board(rule=start.rule, size=start.size):
        return None
    return start if rule else Setup._of(start)


def _checked_comments(comments: Mapping[int, str], moves: int) -> dict[int, str]:
    checked = {}
    for ply, text in dict(comments).items():
        checked[operator.index(ply)] = text
        if not 0 <= ply <= moves:
            raise ValueError(f"a comment follows from 0 to {moves} moves, not {ply}")
        if not isinstance(text, str):
            raise TypeError(f"a comment is a str, not {type(text).__name__}")
    return checked


def as_game(game: Game | Board) -> Game:
    if isinstance(game, Game):
        return game
    if not isinstance(game, Board):
        raise TypeError(f"expected a Game or a Board, not {type(game).__name__}")
    return Game(game.rule, game.size, game.moves, result_of(game), start=game.start)
