"""Which game is played."""

from __future__ import annotations

from typing import Any, NamedTuple

from gomokit._core import Board


class Setting(NamedTuple):
    rule: str
    size: int

    @classmethod
    def checked(cls, rule: str, size: int | None) -> Setting:
        """`None` is the rule's usual size."""
        return cls.of(Board(rule=rule, size=size))

    @classmethod
    def of(cls, game: Any) -> Setting:
        """The setting of a board, a game or a dataset."""
        return cls(game.rule, game.size)

    def board(self, moves: Any = None) -> Board:
        return Board(moves, self.rule, self.size)

    def __str__(self) -> str:
        return f"{self.rule} on size {self.size}"
