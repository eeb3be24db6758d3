"""An analysis board: a game record, its review, and other moves to try."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from traitlets import Bool, Int, Unicode, observe, validate

from gomokit._core import IllegalMoveError, continued
from gomokit._display import show
from gomokit._display.widget import marks, remarks
from gomokit._display.widget.background import Searches
from gomokit._display.widget.curve import curve
from gomokit._display.widget.view import View
from gomokit._search.review import MoveReview, review
from gomokit._search.scoring import analyse
from gomokit._support.markup import Svg, printable

if TYPE_CHECKING:
    from gomokit._core import _Point
    from gomokit._search.results import Analysis
    from gomokit.records import Game

_RESULTS = {
    "black": "Black wins",
    "white": "White wins",
    "draw": "Draw",
    None: "No result is recorded",
}
# The nodes of each pass over the game: a glance that gives a curve at once, then `review`'s own.
_PASSES = (2_000, None)


class Replay(View):
    """Shows the board after `ply` moves and any that are tried from there. It starts at the end."""

    ply = Int().tag(sync=True)
    _last_ply = Int().tag(sync=True)
    _curve = Unicode().tag(sync=True)
    _verdict = Unicode().tag(sync=True)
    _table = Unicode().tag(sync=True)
    _comment = Unicode().tag(sync=True)
    _trying = Bool().tag(sync=True)
    _has_mistakes = Bool().tag(sync=True)
    _unreviewed = Bool().tag(sync=True)

    def __init__(self, game: Game) -> None:
        self._game = game
        self._tried: list[str] = []
        self._passes: Searches[list[MoveReview]] = Searches()
        self._analyses: Searches[Analysis] = Searches()
        super().__init__(_last_ply=len(game.moves))
        self._go(len(game.moves))

    def click(self, point: _Point) -> None:
        """Tries `point` on the board that is shown. `notice` says why a move is refused."""
        point = self._board.name(point)
        try:
            self.board.play(point)
        except IllegalMoveError as error:
            self._refuse(point, error)
            return
        is_recorded = self._game.moves[self.ply : self.ply + 1] == [point]
        # Past an illegal move, the board stays behind the record.
        if is_recorded and not self._tried and len(self._board.moves) == self.ply:
            self.ply += 1
        else:
            self._tried.append(point)
            self._draw()

    def undo(self) -> None:
        """Takes back the last move that was tried, or else steps back through the game."""
        if self._tried:
            self._tried.pop()
            self._draw()
        else:
            self._go(self.ply - 1)

    def _obey(self, message: dict[str, Any]) -> None:
        match message:
            case {"type": "click", "point": point}:
                self.click(point)
            case {"type": "go", "ply": ply}:
                self._go(ply)
            case {"type": "back"}:
                self.undo()
            case {"type": "next"} if not self._tried:
                self._go(self.ply + 1)
            case {"type": "return"}:
                self._go(self.ply)
            case {"type": "mistake"}:
                plies = [ply for ply, move in self._reviewed().items() if move.blunder]
                self._go(next(iter([ply for ply in plies if ply > self.ply] or plies), self.ply))
            case {"type": "review"}:
                self._advance()

    def _go(self, ply: int) -> None:
        ply = max(0, min(ply, self._last_ply))
        if ply == self.ply:
            self._return_to_game()
        self.ply = ply

    @validate("ply")
    def _check_ply(self, proposal: dict[str, int]) -> int:
        ply, last = proposal["value"], len(self._game.moves)
        if not 0 <= ply <= last:
            raise ValueError(f"ply must be from 0 to {last}, not {ply}")
        return ply

    @observe("ply")
    def _return_to_game(self, _change: object = None) -> None:
        self._tried.clear()
        self._draw()

    def _advance(self) -> None:
        """Gives the searches a moment: of the board that is shown, and of the whole game."""
        board, done = self.board, len(self._passes.found)
        known = done + len(self._analyses.found)
        try:
            search = partial(analyse, board, top=len(marks.LETTERS), threads=1)
            self._analyses.advance(board.key, search)
            if done < len(_PASSES):
                self._passes.advance(done, partial(review, self._game, _PASSES[done]))
        finally:
            if len(self._passes.found) + len(self._analyses.found) > known:
                self._draw_findings()

    def _reviewed(self) -> dict[int, MoveReview]:
        """The latest pass's moves, by number."""
        latest = next(filter(None, reversed(self._passes.found.values())), [])
        return {move.number: move for move in latest}

    def _draw(self) -> None:
        game, ply = self._game, self.ply
        so_far = replace(game, moves=game.moves[:ply], comments={})
        self._board = continued(so_far.board(), self._tried)
        with self.hold_sync():
            self._tell(so_far.illegal or "")
            self._comment = "" if self._tried else printable(game.comments.get(ply, ""))
            self._trying = bool(self._tried)
            self._draw_findings()

    def _draw_findings(self) -> None:
        board, reviewed = self._board, self._reviewed()
        found = self._analyses.found.get(board.key)
        last = None if self._tried else reviewed.get(self.ply)
        is_reviewing = len(self._passes.found) < len(_PASSES)
        with self.hold_sync():
            self._curve = curve(reviewed.values(), self.ply, self._last_ply, is_reviewing)
            self._has_mistakes = any(move.blunder for move in reviewed.values())
            self._unreviewed = is_reviewing or board.key not in self._analyses.found
            self._verdict = remarks.verdict(last) if last else ""
            self._table = remarks.candidates(found) if found and found.best else ""
            self.status = self._status()
            self._paint(self._picture(found, last))

    def _picture(self, found: Analysis | None, last: MoveReview | None) -> Svg:
        board, meta = self._board, self._game.meta
        players = [f"{side.title()}: {meta[side]}" for side in ("black", "white") if meta.get(side)]
        line = found.line if found and found.proven else []
        marked = [marks.better(board, last.best)] if last and remarks.had_better(last) else []
        if found and not line:
            marked += marks.candidates(board, [move for move, _ in found.candidates])
        return marks.over(show(board, line=line, caption="\n".join(players)), marked)

    def _status(self) -> str:
        game, ply = self._game, self.ply
        if self._tried:
            return f"Trying {' '.join(self._tried)} after move {ply}"
        status = f"Move {ply} of {len(game.moves)}"
        if ply > 0:
            status += f": {game.moves[ply - 1]}"
        if ply == len(game.moves):
            status += f". {_RESULTS[game.result]}"
        return status
