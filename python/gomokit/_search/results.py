"""What `solve` and `analyse` return."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from gomokit._core import Board
from gomokit._search.wording import format_value, other, short_repr, wins
from gomokit._support.markup import table
from gomokit._support.stored import stored

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gomokit.records import GameTree


@stored()
@dataclass(frozen=True)
class Solution:
    """What `solve` found.

    Attributes:
        status: "win", "no_win" if no win of that method exists, or "unknown" if the budget ran out.
        line: A win's stones, both sides'. It ends with the winning stone, or with the four that
            Black may not block.
        shortest: Whether it was proven that the method has no quicker win.
        nodes: How much of the budget was used.
        turns: The attacker's turns against the longest defence, the winning one included; `None`
            without a win.
        to_move: The attacker.
        method: The kind of win that was looked for.
        board: The position that was solved.
    """

    status: Literal["win", "no_win", "unknown"]
    line: list[str]
    shortest: bool
    nodes: int
    _: KW_ONLY
    turns: int | None = None
    to_move: str | None = field(default=None, compare=False)
    method: str | None = None
    board: Board | None = field(default=None, compare=False, repr=False)

    def tree(self) -> GameTree:
        """The proof of a win: every defence that does not lose to fours, each with its answer.

        The root is the position that was solved, and the main line is `line`.
        """
        from gomokit._search.proof import proof_tree

        return proof_tree(self)

    def _repr_html_(self) -> str:
        side = self.to_move or "the mover"
        title = {
            "win": wins(side, self.turns) + (", and no sooner by this method" * self.shortest),
            "no_win": f"{side.capitalize()} has no win by this method",
            "unknown": f"No win found for {side.capitalize()} within the budget",
        }[self.status]
        row = [self.status, self.turns, " ".join(self.line), f"{self.nodes:,}"]
        return table([row], ["status", "turns", "line", "nodes"], title)


class _MoveAndValue(NamedTuple):
    move: str
    value: float


@stored()
class Candidate(_MoveAndValue):
    """A move and the mover's value after it, as a pair. `line` is the play expected from it, and
    `proven` whether the value is the certain result."""

    _line: list[str] | None = None
    _is_final = False

    def __new__(
        cls, move: str, value: float, line: Iterable[str] | None = None, proven: bool = False
    ) -> Candidate:
        candidate = super().__new__(cls, move, value)
        candidate._line = None if line is None else list(line)
        candidate._is_final = proven
        return candidate

    @property
    def proven(self) -> bool:
        return self._is_final or abs(self.value) == 1

    @property
    def line(self) -> list[str]:
        """Both sides' stones, beginning with `move`."""
        return self._line or [self.move]

    def __repr__(self) -> str:
        return f"Candidate(move={self.move!r}, value={format_value(self.value, 3)})"


@stored()
@dataclass(frozen=True)
class Analysis:
    """What `analyse` found.

    Attributes:
        value: The mover's, from -1 to 1. Only a proven result is exactly 1 or -1.
        best: The best move, or `None` if the game is over.
        line: The expected play, from `best` on.
        proven: Whether `value` is the certain result.
        candidates: The `top` best moves, the best first.
        depth: The deepest search that was finished; 0 if the solver gave the answer.
        nodes: How much of the budget was used.
        win_in: In a proven win or loss, the winner's turns against the longest defence, the winning
            one included; otherwise `None`.
        to_move: The side whose values these are.
        size: The board's.
    """

    value: float
    best: str | None
    line: list[str]
    proven: bool
    candidates: list[Candidate]
    depth: int
    nodes: int
    _: KW_ONLY
    win_in: int | None = None
    to_move: str | None = field(default=None, compare=False)
    size: int | None = field(default=None, compare=False, repr=False)

    @property
    def values(self) -> NDArray[np.float32]:
        """The candidates' values as `(S*S,)` float32, and NaN elsewhere. `Board.show` takes it."""
        if self.size is None:
            raise AttributeError(
                "this analysis has no values, as it does not know its board's size"
            )
        # The rule that fits every size.
        board = Board(rule="three_in_a_row", size=self.size)
        values = np.full(self.size**2, np.nan, np.float32)
        for move, value in self.candidates:
            values[board.action(move)] = value
        return values

    def __repr__(self) -> str:
        return short_repr(self)

    def _verdict(self) -> str:
        """Such as "+0.25 for Black, at depth 7" or "Black wins in 3 turns"."""
        side = self.to_move or "the mover"
        if not self.proven:
            return f"{format_value(self.value)} for {side.capitalize()}, at depth {self.depth}"
        if self.value == 0:
            return "A proven draw"
        opponent = other(self.to_move) if self.to_move else "the opponent"
        return wins(side if self.value > 0 else opponent, self.win_in)

    def _repr_html_(self) -> str:
        rows: list[list[Any]] = [
            [one.move, format_value(one.value), " ".join(one.line)] for one in self.candidates
        ]
        for row in rows[:1]:
            row[2] = " ".join(self.line)
        whose = f"value for {self.to_move.capitalize()}" if self.to_move else "value"
        return table(rows, ["move", whose, "line"], self._verdict())
