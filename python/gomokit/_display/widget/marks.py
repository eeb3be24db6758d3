"""What the widgets draw over a picture of the board."""

from collections.abc import Container, Iterable, Iterator, Mapping

from gomokit._core import Board
from gomokit._display import look
from gomokit._display.elements import centre, circle, label, square, width_in_ems
from gomokit._support.markup import Svg

LETTERS = "ABC"
_LABEL_EMS = 2.8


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


def candidates(board: Board, names: Iterable[str], taken: Container[str]) -> Iterator[str]:
    """Where the point is `taken` by a book's mark, the letter moves to its corner."""
    for letter, name in zip(LETTERS, names, strict=False):
        x, y = centre(board, name)
        x, y, radius, font = (x + 13, y - 13, 7, 10) if name in taken else (x, y, 10, 13)
        yield f'<circle class="candidate" cx="{x}" cy="{y}" r="{radius}" fill="{look.CHOICE}"/>'
        yield label("letter", x, y, letter, font, "#fff")


def continuations(board: Board, texts: Mapping[str, str]) -> Iterator[str]:
    """Squares, where the engine's letters are round."""
    paint = f'fill="#fff" stroke="{look.BOOK}" stroke-width="2"'
    for name, text in texts.items():
        x, y = centre(board, name)
        yield f'<rect class="book" x="{x - 13}" y="{y - 11}" width="26" height="22" {paint}/>'
        yield _fitted("book-label", x, y, text or "\N{BULLET}")


def labels(board: Board, texts: Mapping[str, str]) -> Iterator[str]:
    """A book's texts on points that it has no move for. On a stone, they leave the number free."""
    stones = look.stone_colors(board)
    for name, text in texts.items():
        x, y = centre(board, name)
        y += 14 * (name in stones)
        yield f'<rect x="{x - 13}" y="{y - 7}" width="26" height="14" rx="3" fill="{look.WOOD}"/>'
        yield _fitted("point-label", x, y, text)


def _fitted(kind: str, x: int, y: int, text: str) -> str:
    """As much of `text` as a point has room for."""
    text = " ".join(text[:100].split())
    if width_in_ems(text) > _LABEL_EMS:
        while width_in_ems(text) > _LABEL_EMS - 0.6:
            text = text[:-1]
        text += "\N{HORIZONTAL ELLIPSIS}"
    return label(kind, x, y, text, round(min(14, 24 / max(width_in_ems(text), 1)), 1), look.BOOK)


def foul(board: Board, name: str) -> Iterator[str]:
    """A forbidden stone that was played, which no board can hold."""
    x, y = centre(board, name)
    paint = f'stroke="{look.FORBIDDEN}" stroke-width="3"'
    yield circle("foul", board, name, look.STONE_RADIUS, f'fill="{look.STONE["black"]}" {paint}')
    yield f'<path d="M{x - 6} {y - 6}l12 12m0 -12l-12 12" stroke="#fff" stroke-width="3"/>'


def better(board: Board, name: str) -> str:
    """A frame, so that a candidate or a stone of a line on the same point still shows."""
    paint = f'fill="none" stroke="{look.WINNING}" stroke-width="3" rx="5"'
    return f'<rect class="better" {square(board, name)} {paint}/>'


def rings(board: Board, names: Iterable[str]) -> Iterator[str]:
    paint = f'fill="none" stroke="{look.FORBIDDEN}" stroke-width="3"'
    for name in names:
        yield circle("cause", board, name, look.STONE_RADIUS + 1, paint)
