"""Boards to click in a notebook. Only calling `play` imports anywidget."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, overload

from gomokit import agents
from gomokit._core import Board
from gomokit._support.extras import needs

if TYPE_CHECKING:
    from gomokit._display.widget.live import LiveGame
    from gomokit._display.widget.replay import Replay
    from gomokit.records import Game, GameTree

__all__ = ["play"]


@overload
def play(
    start: Board | None = None,
    *,
    rule: str | None = None,
    size: int | None = None,
    opponent: str | Callable[[Board], Any] | None = "engine",
    color: str | None = None,
    seed: int | None = 0,
) -> LiveGame: ...
@overload
def play(start: Game | GameTree, *, rule: str | None = None) -> Replay: ...
def play(
    start: Board | Game | GameTree | None = None,
    *,
    rule: str | None = None,
    size: int | None = None,
    opponent: str | Callable[[Board], Any] | None = "engine",
    color: str | None = None,
    seed: int | None = 0,
) -> LiveGame | Replay:
    """A board to click in a notebook, or an analysis board for a game record or a tree.

    Args:
        start: A `Board` to go on from, which is copied, or a game record or a tree to study.
            The moves that are tried are added to a tree as variations.
        rule: The rule of a new game, by default "freestyle"; or of a record that states none.
        size: The side of a new game's board; by default 15, and 19 for Connect6.
        opponent: An agent's name, a callable `board -> action`, or `None` for two people.
        color: Your colour against an opponent; by default the side to move.
        seed: The seed of an agent that is given by name.

    >>> widget = play(rule="renju", opponent="greedy")
    >>> widget.click("h8")
    >>> len(widget.board.moves), widget.status
    (2, 'Black (you) to move')
    """
    with needs("notebook"):
        from gomokit._display.widget.live import LiveGame
        from gomokit._display.widget.replay import Replay
    from gomokit.records import Game, GameTree

    if isinstance(start, Game | GameTree) and start.rule is None and rule is not None:
        rule = Board(rule=rule).rule
        start = replace(start, rule=rule) if isinstance(start, Game) else start._under(rule)
    if start is None:
        start = Board(rule="freestyle" if rule is None else rule, size=size)
    elif not isinstance(start, Board | Game | GameTree):
        raise TypeError(
            f"start must be a Board, a game record or a tree, not {type(start).__name__}; "
            "choose a new game's rule with rule="
        )
    elif rule not in (None, start.rule) or size not in (None, start.size):
        raise ValueError(f"start has rule {start.rule!r} and size {start.size}; pass no others")

    if isinstance(start, Game | GameTree):
        if opponent not in ("engine", None) or color is not None or seed != 0:
            raise ValueError("a record is only replayed; to play on, pass its board()")
        return Replay(start)
    if color not in (None, "black", "white"):
        raise ValueError(f'color must be "black" or "white", not {color!r}')
    if isinstance(opponent, str):
        opponent = agents.get(opponent, seed)
    elif not (opponent is None or callable(opponent)):
        raise TypeError(f"opponent must be a name, a callable or None, not {opponent!r}")
    return LiveGame(start, opponent, color or start.to_move)
