"""The swap and swap2 openings, which decide who gets which colour."""

from __future__ import annotations

from gomokit._core import Board

BLACK, WHITE, TWO_MORE = CHOICES = ("black", "white", "two_more")


class Seats:
    """Which of the players 0 and 1 acts. Player 0 places three stones, and player 1 picks a
    colour; or, in swap2, places two more and lets player 0 pick."""

    def __init__(self, opening_rule: str | None) -> None:
        self.black: int | None = None if opening_rule else 0
        self._may_add = opening_rule == "swap2"
        self._placer, self._stones = 0, 3

    def choices(self, board: Board) -> tuple[str, ...]:
        """What is to be chosen now; nothing if a stone is to be placed."""
        if self.black is not None or len(board.moves) < self._stones:
            return ()
        return CHOICES if self._may_add else (BLACK, WHITE)

    def actor(self, board: Board) -> int:
        if self.black is None:
            return self._placer ^ bool(self.choices(board))
        return self.black ^ (board.to_move == WHITE)

    def choose(self, choice: str) -> None:
        chooser = 1 - self._placer
        if choice == TWO_MORE:
            self._placer, self._stones, self._may_add = chooser, 5, False
        else:
            self.black = chooser ^ (choice == WHITE)

    def color(self, player: int) -> str | None:
        return None if self.black is None else BLACK if player == self.black else WHITE
