"""What the network sees: for each empty point, direction and colour, the line through the point.

One side of a line runs for up to five points, until an opposing stone or the edge. Its number has
a bit for each own stone, the nearest lowest, and one more bit for where it ends:

    O . X * X X . . .    behind 0b101, ahead 0b100011
"""

from __future__ import annotations

from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gomokit as gk

REACH, SIDES = 5, 64
DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]
# The rows of a table of lines. A line is the same as its mirror image.
LINES = list(combinations_with_replacement(range(1, SIDES), 2))


def text_of(side: int) -> str:
    """The points of a side, outwards."""
    points = f"{side:b}"[:0:-1].replace("1", "X").replace("0", ".")
    return points + "O" * (len(points) < REACH)


def is_alive(line: tuple[int, int], row_length: int) -> bool:
    """Whether it has an own stone, and room for a winning row."""
    has_stone = any(side.bit_count() > 1 for side in line)
    return has_stone and sum(side.bit_length() for side in line) > row_length


def traits(rule: str) -> NDArray[np.float32]:
    """For each line, what it has in common with others, so that rare lines borrow from them."""
    length, shapes = 6 if rule == "connect6" else 5, [None, *gk.shape_names(rule)]
    sides = np.zeros((len(LINES), SIDES), np.float32)
    shape = np.zeros((len(LINES), len(shapes)), np.float32)
    windows = np.zeros((len(LINES), length), np.float32)
    for row, (behind, ahead) in enumerate(LINES):
        text = f"{text_of(behind)[::-1]}*{text_of(ahead)}"
        np.add.at(sides[row], [behind, ahead], 0.5)
        shape[row, shapes.index(gk.line_shape(text, rule))] = 1
        for start in range(len(text) - length + 1):
            window = text[start : start + length]
            if "*" in window and "O" not in window:
                windows[row, window.count("X")] += 0.5
    return np.hstack([sides, shape, windows])


def lines_of(grids: NDArray[Any]) -> NDArray[np.uint16]:
    """`(N, S*S, 2, 4)` for Black and White: `behind * SIDES + ahead`, or 0 without an own stone.

    A point that holds a stone has no lines.
    """
    count, size, _ = grids.shape
    # With the positions on the last axis, numpy works on long runs of bytes.
    cells = np.ascontiguousarray(grids.transpose(1, 2, 0))
    margin = [(0, 0), (REACH, REACH), (REACH, REACH), (0, 0)]
    own = np.pad(np.stack([cells == 1, cells == -1]).view(np.uint8), margin)
    free = np.pad(np.stack([cells != -1, cells != 1]).view(np.uint8), margin)

    def bits(planes: NDArray[np.uint8], down: int, right: int) -> NDArray[np.uint8]:
        found = np.zeros((2, size, size, count), np.uint8)
        for steps in range(REACH, 0, -1):
            row, col = REACH + steps * down, REACH + steps * right
            found += found
            found += planes[:, row : row + size, col : col + size]
        return found

    lines = np.empty((size, size, 2, 4, count), np.uint16)
    for direction, (down, right) in enumerate(DIRECTIONS):
        sides, stones = [], np.zeros((2, size, size, count), np.uint8)
        for sign in (-1, 1):
            open_points = bits(free, sign * down, sign * right)
            end = (open_points + 1) & ~open_points
            seen = bits(own, sign * down, sign * right) & (end - 1)
            sides.append(seen | end)
            stones |= seen
        line = (sides[0].astype(np.uint16) * SIDES + sides[1]) * ((stones > 0) & (cells == 0))
        lines[:, :, :, direction] = line.transpose(1, 2, 0, 3)
    return np.ascontiguousarray(lines.reshape(-1, count).T).reshape(count, -1, 2, 4)
