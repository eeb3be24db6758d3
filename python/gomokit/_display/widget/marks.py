"""What the widgets draw over a picture of the board."""

from collections.abc import Iterable, Iterator

from gomokit._core import Board
from gomokit._display import look
from gomokit._display.elements import centre, circle, label, square
from gomokit._support.markup import Svg

LETTERS = "ABC"


def over(picture: Svg, marks: Iterable[str]) -> Svg:
    return Svg(picture.removesuffix("</svg>") + "".join(marks) + "</svg>", repr(picture))


def targets(board: Board) -> Iterator[str]:
    """Invisible squares to click, in the order of actions, with the point in `data-point`."""
    notes = {name: f"{color} stone" for name, color in look.stone_colors(board).items()}
    notes |= {name: look.foul_text(kind) for name, kind in look.fouls(board).items()}
    for name in map(board.name, range(board.size**2)):
        title = f"{name}: {notes[name]}" if name in notes else name
        yield (
            f'<rect data-point="{name}" {square(board, name)} fill="none" '
            f'pointer-events="all"><title>{title}</title></rect>'
        )


def candidates(board: Board, names: Iterable[str]) -> Iterator[str]:
    for letter, name in zip(LETTERS, names, strict=False):
        yield circle("candidate", board, name, 10, f'fill="{look.CHOICE}"')
        yield label("letter", *centre(board, name), letter, 13, "#fff")


def better(board: Board, name: str) -> str:
    """A frame, so that a candidate or a stone of a line on the same point still shows."""
    paint = f'fill="none" stroke="{look.WINNING}" stroke-width="3" rx="5"'
    return f'<rect class="better" {square(board, name)} {paint}/>'


def rings(board: Board, names: Iterable[str]) -> Iterator[str]:
    paint = f'fill="none" stroke="{look.FORBIDDEN}" stroke-width="3"'
    for name in names:
        yield circle("cause", board, name, look.STONE_RADIUS + 1, paint)
