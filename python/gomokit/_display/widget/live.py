"""A game that is played by clicking."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from traitlets import Bool

from gomokit._core import Board, IllegalMoveError
from gomokit._display import show
from gomokit._display.widget import marks, remarks
from gomokit._display.widget.view import View, cause
from gomokit._search.scoring import analyse
from gomokit._support.markup import Svg

if TYPE_CHECKING:
    from gomokit._core import _Point


class LiveGame(View):
    """Two people, or one of `color` against `opponent`."""

    _thinking = Bool().tag(sync=True)
    _can_undo = Bool().tag(sync=True)
    _is_over = Bool().tag(sync=True)

    def __init__(self, start: Board, opponent: Callable[[Board], Any] | None, color: str) -> None:
        self._start, self._board = start.copy(), start.copy()
        self._opponent, self._color = opponent, color
        self._before_clicks: list[Board] = []
        super().__init__()
        self._answer()

    def click(self, point: _Point) -> None:
        """Plays `point` and lets the opponent answer. `notice` says why a move is refused."""
        point = self._board.name(point)
        # The turn stays the opponent's only if it failed, and then a click asks it again.
        if not self._is_opponents_turn():
            before = self._board.copy()
            try:
                self._board.play(point)
            except IllegalMoveError as error:
                self._refuse(point, error)
                return
            self._before_clicks.append(before)
        self._answer()

    def undo(self) -> None:
        """Takes back the last stone that was clicked, and the opponent's answer to it."""
        if self._before_clicks:
            self._board = self._before_clicks.pop()
            self._draw()

    def restart(self) -> None:
        """Returns to the starting position."""
        self._board = self._start.copy()
        self._before_clicks.clear()
        self._answer()

    def hint(self) -> str | None:
        """Marks the engine's best move on the board and returns it; `None` if the game is over."""
        if self._board.is_over:
            return None
        self._draw(task="Looking for a hint")
        try:
            found = analyse(self.board)
        finally:
            self._draw()
        with self.hold_sync():
            self._tell("", remarks.hint(found))
            self._paint(self._painted, [marks.better(self._board, str(found.best))])
        return found.best

    def _obey(self, message: dict[str, Any]) -> None:
        match message:
            case {"type": "click", "point": point}:
                self.click(point)
            case {"type": "undo"}:
                self.undo()
            case {"type": "restart"}:
                self.restart()
            case {"type": "hint"}:
                self.hint()

    def _is_opponents_turn(self) -> bool:
        board = self._board
        return self._opponent is not None and not board.is_over and board.to_move != self._color

    def _answer(self) -> None:
        notice = ""
        try:
            while self._opponent is not None and self._is_opponents_turn():
                self._draw(task=f"{self._side(self._board.to_move)} is thinking")
                self._board.play(self._opponent(self.board))
        # Raised from a click, these would go to a log that a notebook's user does not see.
        except (Exception, KeyboardInterrupt) as error:
            notice = f"The opponent failed ({cause(error)}). Click the board to ask it again."
        finally:
            self._draw(notice=notice)

    def _draw(self, notice: str = "", task: str = "") -> None:
        """While there is a `task`, the status names it and the browser drops clicks."""
        with self.hold_sync():
            self.status = f"{task}\N{HORIZONTAL ELLIPSIS}" if task else self._status()
            self._tell(notice)
            # The board's own text names the rule already.
            picture = show(self._board, caption=remarks.rule(self._board))
            self._paint(Svg(picture, str(self._board)))
            self._is_over = self._board.is_over
            self._thinking = bool(task)
            self._can_undo = bool(self._before_clicks)

    def _status(self) -> str:
        board = self._board
        if board.is_over:
            return f"{self._side(board.winner)} wins" if board.winner else "Draw"
        stones = ", 2 stones" if board.stones_left == 2 else ""
        return f"{self._side(board.to_move)} to move{stones}"

    def _side(self, color: str) -> str:
        is_you = self._opponent is not None and color == self._color
        return color.capitalize() + (" (you)" if is_you else "")
