"""A board as SVG. It has no ids and no style sheet, so pictures on one page cannot interfere."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gomokit._core import continued
from gomokit._display import look
from gomokit._display.elements import MARGIN, centre, circle, label, square, width_in_ems
from gomokit._display.heatmap import Heatmap, digits
from gomokit._display.look import CELL, STONE, STONE_RADIUS
from gomokit._search.wording import format_value, other
from gomokit._support.markup import Svg, printable

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from gomokit._core import Board, _Points

_PIXELS = (280, 760)  # The least and the greatest width on a page.
_LEGEND_HEIGHT = 40
_LEGEND_STEPS = 41
_LISTED_POINTS = 5  # How much of a heatmap the text form gives.
_CAPTION_FONT = 14
_CAPTION_LEADING = 19


def show(
    board: Board,
    heatmap: ArrayLike | None = None,
    *,
    line: _Points = None,
    numbers: bool = True,
    caption: str | None = None,
) -> Svg:
    """The board as SVG source that displays itself in a notebook.

    Args:
        heatmap: `(S*S,)` or `(S, S)` probabilities, logits or signed values. NaN, -inf and
            masked entries are left blank.
        line: Moves that continue the game and its numbering, drawn as ghost stones.
        numbers: Whether the stones that were played carry their move numbers.
        caption: Plain text to put under the board.
    """
    if not (caption is None or isinstance(caption, str)):
        raise TypeError(f"caption must be a string, not {type(caption).__name__}")
    width = height = 2 * MARGIN + CELL * (board.size - 1)
    after = _after(board, line)
    layers = [*_forbidden(board), *_stones(board, numbers), *_ghosts(board, after)]
    text = [str(board)]
    if ahead := after.moves[len(board.moves) :]:
        text.append(f"line: {' '.join(ahead)}")
    if heatmap is None:
        layers = [*_grid(board), *layers]
    else:
        heat = Heatmap(board, heatmap)
        under = _heat_labels(board, heat) if heat.of_moves else []
        layers = [*_heat(board, heat), *_grid(board), *under, *layers]
        layers += _legend(heat, width, height)
        height += _LEGEND_HEIGHT
        text.append(_hottest(board, heat))
    if caption:
        text.append(printable(caption))
        for row in _wrapped(caption, width - MARGIN):
            layers.append(label("caption", width / 2, height + 6, row, _CAPTION_FONT))
            height += _CAPTION_LEADING
        height += 6
    scale = min(max(width, _PIXELS[0]), _PIXELS[1]) / width
    return Svg(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width * scale:.0f}" height="{height * scale:.0f}" '
        'style="max-width:100%;height:auto" font-family="Helvetica,Arial,sans-serif" '
        f'text-anchor="middle" role="img" aria-label="{_description(board)}">\n'
        f'<rect width="{width}" height="{height}" rx="6" fill="{look.WOOD}"/>\n'
        + "".join(f"{layer}\n" for layer in layers)
        + "</svg>",
        "\n".join(text),
    )


def _grid(board: Board) -> Iterator[str]:
    size = board.size
    far = MARGIN + CELL * (size - 1)
    inner = range(MARGIN + CELL, far, CELL)
    lines = "".join(f"M{MARGIN} {at}H{far}M{at} {MARGIN}V{far}" for at in inner)
    yield f'<path d="{lines}" stroke="{look.GRID}"/>'
    yield (
        f'<path d="M{MARGIN} {MARGIN}H{far}V{far}H{MARGIN}z" fill="none" '
        f'stroke="{look.GRID}" stroke-width="2"/>'
    )
    for point in look.star_points(size):
        yield circle("star", board, board.name(point), 3, f'fill="{look.GRID}"')
    for index in range(size):
        name, at = board.name((index, index)), MARGIN + CELL * index
        for edge in (MARGIN - 27, far + 27):
            yield label("coordinate", at, edge, name[0], 13)
            yield label("coordinate", edge, at, name[1:], 13)


def _forbidden(board: Board) -> Iterator[str]:
    for name, kind in look.fouls(board).items():
        x, y = centre(board, name)
        cross = f'd="M{x - 6} {y - 6}l12 12m0 -12l-12 12"'
        # The pale edge keeps the cross visible on a heatmap.
        yield (
            f'<g class="forbidden" stroke-linecap="round">'
            f"<title>{name}: {look.foul_text(kind)}</title>"
            f'<path {cross} stroke="{STONE["white"]}" stroke-width="6"/>'
            f'<path {cross} stroke="{look.FORBIDDEN}" stroke-width="3"/></g>'
        )


def _stones(board: Board, numbers: bool) -> Iterator[str]:
    colors = look.stone_colors(board)
    for name, color in colors.items():
        paint = f'fill="{STONE[color]}" stroke="{STONE["black"]}"'
        yield circle(f"stone {color}", board, name, STONE_RADIUS, paint)
    for name in board.winning_line:
        paint = f'fill="none" stroke="{look.WINNING}" stroke-width="4"'
        yield circle("winning", board, name, STONE_RADIUS + 0.5, paint)
    for name in look.last_turn(board):
        mark = look.LAST_MOVE[colors[name]]
        ring = (12, f'fill="none" stroke="{mark}" stroke-width="2"')
        yield circle("last", board, name, *(ring if numbers else (4.5, f'fill="{mark}"')))
    for number, name in look.numbered(board.moves if numbers else []):
        ink = STONE[other(colors[name])]
        yield label("number", *centre(board, name), number, 14 if number < 100 else 11.5, ink)


def _after(board: Board, line: _Points) -> Board:
    try:
        return board if line is None else continued(board, line)
    except (TypeError, ValueError) as error:
        raise type(error)(f"line: {error}") from None


def _ghosts(board: Board, after: Board) -> Iterator[str]:
    colors = look.stone_colors(after)
    for number, name in look.numbered(after.moves)[len(look.numbered(board.moves)) :]:
        color = colors[name]
        yield circle("backing", board, name, 12.5, f'fill="{look.WOOD}"')
        paint = (
            f'fill="{STONE[color]}" fill-opacity="0.66" stroke="{STONE["black"]}" '
            'stroke-width="1.5" stroke-dasharray="3 3.04"'
        )
        yield circle(f"ghost {color}", board, name, 12.5, paint)
        font = 13 if number < 100 else 11
        yield label("ghost-number", *centre(board, name), number, font, STONE[other(color)])


def _heat(board: Board, heat: Heatmap) -> Iterator[str]:
    for action, value in heat.values.items():
        name, color = board.name(action), heat.color(value)
        if color != look.WOOD:
            yield (
                f'<rect class="heat" {square(board, name)} fill="{color}" '
                f'shape-rendering="crispEdges"><title>{name}: {digits(value)}</title></rect>'
            )


def _heat_labels(board: Board, heat: Heatmap) -> Iterator[str]:
    """Numbers on a pale ground, so that a value near zero does not pass for no value."""
    for action, value in heat.values.items():
        x, y = centre(board, board.name(action))
        yield f'<rect x="{x - 15}" y="{y - 7}" width="30" height="14" rx="3" fill="#fffdf5"/>'
        yield label("value", x, y, format_value(value), 11)


def _hottest(board: Board, heat: Heatmap) -> str:
    ranked = sorted(heat.values.items(), key=lambda item: -item[1])[:_LISTED_POINTS]
    listed = ", ".join(f"{board.name(action)} {digits(value)}" for action, value in ranked)
    return f"highest in the heatmap: {listed or 'none'}"


def _legend(heat: Heatmap, width: int, top: int) -> Iterator[str]:
    step = min((width - 2 * MARGIN) // _LEGEND_STEPS, 6)
    length = step * _LEGEND_STEPS
    left = (width - length) / 2

    def value_at(share: float) -> float:
        return heat.low * (1 - share) + heat.high * share

    for index in range(_LEGEND_STEPS):
        yield (
            f'<rect x="{left + step * index:g}" y="{top + 2}" width="{step}" height="12" '
            f'fill="{heat.color(value_at(index / (_LEGEND_STEPS - 1)))}" '
            'shape-rendering="crispEdges"/>'
        )
    frame = f"M{left:g} {top + 2}h{length}v12h-{length}z"
    yield f'<path d="{frame}" fill="none" stroke="{look.GRID}"/>'
    for share in (0, 0.5, 1):
        yield label("legend", left + length * share, top + 25, digits(value_at(share)), 12)


def _wrapped(caption: str, width: int) -> Iterator[str]:
    """SVG does not wrap text."""
    for paragraph in printable(caption).splitlines():
        ems = width_in_ems(paragraph)
        columns = int(width / _CAPTION_FONT * len(paragraph) / ems) if ems else 1
        yield from textwrap.wrap(paragraph, columns)


def _description(board: Board) -> str:
    state = f"{board.winner} has won" if board.winner else "drawn"
    state = state if board.is_over else f"{board.to_move} to move"
    return f"{board.rule}, {board.size} by {board.size}, {state}"
