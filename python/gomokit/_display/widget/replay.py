"""An analysis board: a game record or a tree, its review, and other moves to try."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from traitlets import Bool, Int, Unicode, observe, validate

from gomokit._core import IllegalMoveError
from gomokit._display import show
from gomokit._display.widget import marks, remarks
from gomokit._display.widget.background import Searches
from gomokit._display.widget.curve import curve
from gomokit._display.widget.study import Study
from gomokit._display.widget.view import View
from gomokit._search.review import MoveReview, review
from gomokit._search.scoring import analyse
from gomokit._support.markup import Svg, printable
from gomokit.records._results import result_of

if TYPE_CHECKING:
    from gomokit._core import _Point
    from gomokit._search.results import Analysis
    from gomokit.records import Game, GameTree

_RESULTS = {"black": "Black wins", "white": "White wins", "draw": "Draw"}
# The nodes of each pass over the game: a glance that gives a curve at once, then `review`'s own.
_PASSES = (2_000, None)


class Replay(View):
    """Shows the board after `ply` moves of a line, and any moves that are tried from there."""

    ply = Int().tag(sync=True)
    _last_ply = Int().tag(sync=True)
    _curve = Unicode().tag(sync=True)
    _verdict = Unicode().tag(sync=True)
    _book = Unicode().tag(sync=True)
    _table = Unicode().tag(sync=True)
    _comment = Unicode().tag(sync=True)
    _trying = Bool().tag(sync=True)
    _has_mistakes = Bool().tag(sync=True)
    _unreviewed = Bool().tag(sync=True)

    def __init__(self, start: Game | GameTree) -> None:
        # Raises for a record without a rule, before any widget is made.
        start.board()
        self._study = Study(start)
        self._passes: Searches[list[MoveReview]] = Searches()
        self._analyses: Searches[Analysis] = Searches()
        super().__init__()
        self._go(self._study.first_ply)

    @property
    def tree(self) -> GameTree:
        """The root of the record or the tree, with the moves that were tried as variations."""
        return self._study.line[0]._top()

    def click(self, point: _Point) -> None:
        """Follows or tries `point` on the board that is shown. `notice` says why it is refused.

        On the green frame, it plays the better move in the place of the last one.
        """
        study, point = self._study, self._board.name(point)
        if point == self._framed():
            self._go(self.ply - 1)
        elif self._is_stuck():
            self._go(len(self._board.moves))
        if study.tried or point not in study.line[self.ply]:
            try:
                self.board.play(point)
            except IllegalMoveError as error:
                self._refuse(point, error)
                return
        ply = study.play(self.ply, point)
        if study.tried:
            self._draw()
        else:
            self._go(ply)

    def undo(self) -> None:
        """Steps back by the last move that was tried, or else through the game."""
        if self._study.tried:
            self._study.tried.pop()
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
            case {"type": "next"} if not self._study.tried:
                self._go(self.ply + 1)
            case {"type": "return"}:
                self._go(self.ply)
            case {"type": "mistake"}:
                plies = [ply for ply, move in self._reviewed().items() if move.blunder]
                self._go(next(iter([ply for ply in plies if ply > self.ply] or plies), self.ply))
            case {"type": "review"}:
                self._advance()

    def _go(self, ply: int) -> None:
        with self.hold_sync():
            self._last_ply = len(self._study.line) - 1
            ply = max(0, min(ply, self._last_ply))
            if ply == self.ply:
                self._return_to_game()
            self.ply = ply

    @validate("ply")
    def _check_ply(self, proposal: dict[str, int]) -> int:
        if not 0 <= (ply := proposal["value"]) <= self._last_ply:
            raise ValueError(f"ply must be from 0 to {self._last_ply}, not {ply}")
        return ply

    @observe("ply")
    def _return_to_game(self, _change: object = None) -> None:
        self._study.tried.clear()
        self._draw()

    def _advance(self) -> None:
        """Gives the searches a moment: of the board that is shown, and of the whole line."""
        board, game = self.board, self._study.game
        known = len(self._passes.found) + len(self._analyses.found)
        try:
            search = partial(analyse, board, top=len(marks.LETTERS), threads=1)
            self._analyses.advance(board.key, search)
            for nodes in self._passes_left()[:1]:
                self._passes.advance((game, nodes), partial(review, game, nodes))
        finally:
            if len(self._passes.found) + len(self._analyses.found) > known:
                self._draw_findings()

    def _passes_left(self) -> list[int | None]:
        return [nodes for nodes in _PASSES if (self._study.game, nodes) not in self._passes.found]

    def _reviewed(self) -> dict[int, MoveReview]:
        """The latest pass's moves, by number."""
        passes = (self._passes.found.get((self._study.game, nodes)) for nodes in _PASSES[::-1])
        return {move.number: move for move in next(filter(None, passes), [])}

    def _last_reviewed(self) -> MoveReview | None:
        return None if self._study.tried else self._reviewed().get(self.ply)

    def _framed(self) -> str | None:
        """The move that was better than the last, unless a click there follows the book."""
        study, last = self._study, self._last_reviewed()
        if not (last and remarks.had_better(last)):
            return None
        return None if study.is_book and last.best in study.continuations(self.ply) else last.best

    def _is_stuck(self) -> bool:
        """Past an illegal move, the board stays behind the record."""
        return not self._study.tried and len(self._board.moves) < self.ply

    def _draw(self) -> None:
        study = self._study
        node = study.node(self.ply)
        so_far = node._game()
        self._board = so_far.board()
        self._foul = so_far.moves[len(self._board.moves)] if so_far.ending == "foul" else None
        with self.hold_sync():
            self._tell(so_far.illegal or "")
            self._comment = printable(node.comment)
            self._book = ""
            if study.continuations(self.ply):
                self._book = remarks.book_table(node, self._board, study.is_book)
            self._trying = bool(study.tried)
            self._draw_findings()

    def _draw_findings(self) -> None:
        board, reviewed, last = self._board, self._reviewed(), self._last_reviewed()
        # After a foul the game is over, whatever the stones before it were worth.
        found = None if self._foul else self._analyses.found.get(board.key)
        is_reviewing = bool(self._passes_left())
        book = remarks.book_marks(self._study.node(self.ply), self._study.continuations(self.ply))
        line = found.line if found and found.proven and not book else []
        with self.hold_sync():
            self._curve = curve(reviewed.values(), self.ply, self._last_ply, is_reviewing)
            self._has_mistakes = any(move.blunder for move in reviewed.values())
            self._unreviewed = is_reviewing or board.key not in self._analyses.found
            self._verdict = remarks.verdict(last, bool(self._framed())) if last else ""
            self._table = remarks.candidates(found, not line) if found and found.best else ""
            self.status = self._status()
            best = [move for move, _ in found.candidates] if found and not line else []
            self._paint(self._picture(line, best, book))

    def _picture(self, line: list[str], best: list[str], book: dict[str, str]) -> Svg:
        board, meta = self._board, self._study.game.meta
        labels = self._study.node(self.ply).labels
        marked = [
            *marks.labels(board, {at: text for at, text in labels.items() if at not in book}),
            *marks.continuations(board, book),
            *marks.candidates(board, best, {*book, *labels}),
        ]
        if better := self._framed():
            marked.append(marks.better(board, better))
        if self._foul:
            marked += marks.foul(board, self._foul)
        players = [f"{side.title()}: {meta[side]}" for side in ("black", "white") if meta.get(side)]
        caption = "\n".join([*players, remarks.rule(board)])
        return marks.over(show(board, line=line, caption=caption), marked)

    def _status(self) -> str:
        study, ply = self._study, self.ply
        result = "white" if self._foul else result_of(self._board)
        if study.tried:
            status = f"Trying {' '.join(str(node.move) for node in study.tried)} after move {ply}"
        else:
            status = f"Move {ply} of {self._last_ply}" + f": {study.line[ply].move}" * (ply > 0)
            if ply == self._last_ply:
                result = study.game.result or result
                if not (result or study.is_book):
                    return f"{status}. No result is recorded"
        return f"{status}. {_RESULTS[result]}" if result else status
