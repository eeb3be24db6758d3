"""What both widgets share: a picture, lines of plain text, and requests from the browser."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from anywidget import AnyWidget
from traitlets import Dict, Unicode

from gomokit._core import Board, IllegalMoveError
from gomokit._display import look
from gomokit._display.widget import marks
from gomokit._display.widget.saved import SavedPicture
from gomokit._support.markup import printable

if TYPE_CHECKING:
    from collections.abc import Iterable

    from gomokit._support.markup import Svg

_HERE = Path(__file__).parent
_WIDGET = "application/vnd.jupyter.widget-view+json"


class View(AnyWidget):
    _esm = (_HERE / "view.js").read_text("utf-8")
    _css = (_HERE / "view.css").read_text("utf-8")

    _svg = Unicode().tag(sync=True)
    status = Unicode().tag(sync=True)
    notice = Unicode().tag(sync=True)
    _reason = Unicode().tag(sync=True)
    _saved_id = Unicode().tag(sync=True)
    _saved_output = Dict(Unicode(), Unicode()).tag(sync=True)

    _board: Board
    _painted: Svg
    _ringed: list[str]

    def __init__(self, **traits: Any) -> None:
        self._saved = SavedPicture()
        super().__init__(_saved_id=self._saved.id, **traits)
        self.on_msg(self._receive)

    @property
    def board(self) -> Board:
        """A copy of the board that is shown."""
        return self._board.copy()

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        try:
            self._obey(message)
        # Raised from here, these would go to a log that a notebook's user does not see.
        except (Exception, KeyboardInterrupt) as error:
            self._tell(f"That failed ({cause(error)}).")
        finally:
            self.send({"id": message.get("id")})

    def _obey(self, message: dict[str, Any]) -> None:
        raise NotImplementedError

    def _paint(self, picture: Svg, passing: Iterable[str] = ()) -> None:
        """The `passing` marks go with what was last told, and a refused click removes both."""
        self._painted = picture
        picture = marks.over(picture, [*passing, *marks.rings(self._board, self._ringed)])
        self._svg = str(marks.over(picture, marks.targets(self._board)))
        self._saved.update(picture, self.status)
        self._saved_output = self._saved.bundle()

    def _tell(self, notice: str, reason: str = "", ringed: Iterable[str] = ()) -> None:
        self.notice, self._reason, self._ringed = printable(notice), reason, sorted(ringed)

    def _refuse(self, point: str, error: IllegalMoveError) -> None:
        """Says why `point` cannot be played, and rings the stones that make it forbidden."""
        board = self._board
        with self.hold_sync():
            if board.to_move == "black" and point in look.fouls(board):
                why = board.explain(point)
                rows = [row for row in why.lines if row.kind != "false_three"]
                stones = {stone for row in rows for stone in row.stones} - {point}
                # The text begins by naming the foul, as the error does.
                reason = why.text.split(": ", 1)[-1]
                self._tell(str(error), reason[0].upper() + reason[1:], stones)
            else:
                self._tell(str(error))
            self._paint(self._painted)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return data | self._saved.bundle(), metadata

    def _ipython_display_(self) -> None:
        from IPython.display import display

        data, metadata = self._repr_mimebundle_()
        display({_WIDGET: data[_WIDGET], "text/plain": ""}, metadata=metadata, raw=True)
        self._saved.display()

    def __repr__(self) -> str:
        """What is shown where widgets are not."""
        return str(self._board)


def cause(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
