"""The Gomocup (Piskvork) protocol: what the manager's side and the engine's side share."""

from __future__ import annotations

import re

from gomokit._core import Board

RULE_NUMBERS = {"freestyle": 0, "standard": 1, "renju": 4, "caro": 9}
# To Yixin's programs this number is Renju, and to all others a continuous game.
YIXIN_RENJU = 2
_CARO_WITH_OVERLINES = 8

_POINT = re.compile(r"(-?\d{1,9})\s*,\s*(-?\d{1,9})", re.ASCII)


class EngineError(ValueError):
    """An external engine did not start, refused the game, died, ran out of time or made an illegal
    move."""


def rule_named(number: str, is_yixin: bool) -> str:
    """The rule that `INFO rule` stands for."""
    code = int(number) if re.fullmatch(r"\d{1,9}", number, re.ASCII) else None
    if code == YIXIN_RENJU and is_yixin:
        return "renju"
    for rule, known in RULE_NUMBERS.items():
        if code == known:
            return rule
    what = ""
    if code == _CARO_WITH_OVERLINES:
        what = ": it is a caro in which an overline wins, and in gomokit's caro it does not"
    elif code is not None and code & YIXIN_RENJU:
        what = ": it is a continuous game, which goes on after a five"
    choices = ", ".join(f"{known} for {rule}" for rule, known in RULE_NUMBERS.items())
    raise ValueError(f"rule {ascii(number[:40])[1:-1]} is not supported{what}. Use {choices}")


def check_position(board: Board) -> None:
    """Refuses what the protocol cannot say."""
    if board.rule not in RULE_NUMBERS:
        raise ValueError(f"the Gomocup protocol has no rule for {board.rule}")
    # Under the other rules the colours are alike, so an engine may take itself for either.
    if board.rule == "renju" and board.to_array().sum() != (board.to_move == "white"):
        black, white = ((board.to_array() == sign).sum() for sign in (1, -1))
        raise ValueError(
            "a Gomocup engine knows its colour only from the numbers of stones, so it cannot play "
            f"Renju as {board.to_move} with {black} black and {white} white stones on the board"
        )


def read_point(text: str) -> tuple[int, int] | None:
    """`x,y` as `(row, col)`, or `None` if the text is anything else."""
    match = _POINT.fullmatch(text.strip())
    return (int(match[2]), int(match[1])) if match else None


def write_point(action: int, size: int) -> str:
    return f"{action % size},{action // size}"
