"""The measures, colours and marks that the SVG and the pixels share."""

from itertools import product

from gomokit._core import Board

CELL = 32
STONE_RADIUS = 14.5

# A picture brings its own background, so it reads the same in light and dark themes.
WOOD = "#ecd5a3"
GRID = "#7a6238"
INK = "#3b2f1a"
STONE = {"black": "#1b1b1e", "white": "#fcfcfa"}
LAST_MOVE = {"black": "#ffc53d", "white": "#d11a1a"}
FORBIDDEN = "#d11a1a"
WINNING = "#0a9d4a"
CHOICE = "#1558d6"
BOOK = "#7a1fa2"


def channels(color: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(color.removeprefix("#")))


def star_points(size: int) -> list[tuple[int, int]]:
    inset = 3 if size >= 13 else 2
    lines = [inset, size - 1 - inset] if size >= 9 else []
    centre = [(size // 2, size // 2)] if size % 2 else []
    return [*product(lines, lines), *centre]


def stone_colors(board: Board) -> dict[str, str]:
    """The colour of the stone on each occupied point."""
    cells = board.to_array().ravel().tolist()
    return {
        board.name(action): "black" if cell > 0 else "white"
        for action, cell in enumerate(cells)
        if cell
    }


def fouls(board: Board) -> dict[str, str]:
    """The forbidden points worth marking: after the end they only distract from the result."""
    return {} if board.is_over else board.forbidden()


def foul_text(kind: str) -> str:
    return f"forbidden for black, {kind.replace('_', ' ')}"


def numbered(moves: list[str]) -> list[tuple[int, str]]:
    """The stones among `moves` with their numbers. A pass takes up a number too."""
    return [(number, name) for number, name in enumerate(moves, 1) if name != "pass"]


def last_turn(board: Board) -> list[str]:
    """The stones of the latest turn: in Connect6 there may be two, and after a pass none."""
    before, stones, color = board.copy(), [], None
    for _ in board.moves[-2:]:
        name = before.undo()
        color = color or before.to_move
        if before.to_move == color and name != "pass":
            stones.append(name)
    return stones
