"""SVG elements at the points of a board."""

import unicodedata

from gomokit._core import Board
from gomokit._display import look
from gomokit._display.look import CELL
from gomokit._support.markup import escape

MARGIN = 40  # From the picture's edge to the outer lines.


def centre(board: Board, name: str) -> tuple[int, int]:
    row, col = divmod(board.action(name), board.size)
    return MARGIN + CELL * col, MARGIN + CELL * row


def square(board: Board, name: str) -> str:
    x, y = centre(board, name)
    return f'x="{x - CELL // 2}" y="{y - CELL // 2}" width="{CELL}" height="{CELL}"'


def circle(kind: str, board: Board, name: str, radius: float, paint: str) -> str:
    x, y = centre(board, name)
    return f'<circle class="{kind}" cx="{x}" cy="{y}" r="{radius}" {paint}/>'


def label(kind: str, x: float, y: float, text: object, font: float, ink: str = look.INK) -> str:
    # Centred by hand, because many converters ignore `dominant-baseline`.
    return (
        f'<text class="{kind}" x="{x:g}" y="{y + 0.35 * font:.1f}" font-size="{font}" '
        f'fill="{ink}">{escape(text)}</text>'
    )


def width_in_ems(text: str) -> float:
    """An overestimate, since the reader's font is unknown."""
    return sum(map(_ems, text))


def _ems(character: str) -> float:
    if character in "MWmw@%" or unicodedata.east_asian_width(character) in "WFA":
        return 1.0
    return 0.75 if character.isupper() else 0.55
