"""The rows of the network's tables of lines and knights, and what similar lines have in common."""

from __future__ import annotations

from functools import cache
from itertools import combinations_with_replacement

from gomokit._core import line_shape, shape_names

REACH, SIDES = 5, 64
# The two sides of each row. A line is the same as its mirror image.
LINES = list(combinations_with_replacement(range(1, SIDES), 2))
# Clockwise, as the bits of a ring are.
KNIGHT_MOVES = [(-2, 1), (-1, 2), (1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1)]


def row_length(rule: str) -> int:
    return 6 if rule == "connect6" else 5


@cache
def ring_rows() -> list[int]:
    """For each ring of knights, its row. Those are in the order of their smallest images."""

    def least(ring: int) -> int:
        texts = [2 * f"{ring:08b}", 2 * f"{ring:08b}"[::-1]]
        return min(int(text[turn : turn + 8], 2) for text in texts for turn in (0, 2, 4, 6))

    images = [least(ring) for ring in range(256)]
    return [sorted(set(images)).index(image) for image in images]


def _text(side: int) -> str:
    """The points of a side, outwards."""
    points = f"{side:b}"[:0:-1].replace("1", "X").replace("0", ".")
    return points + "O" * (len(points) < REACH)


@cache
def line_kinds(rule: str) -> list[tuple[int, int]]:
    """Two numbers for each line: for the shape that it makes, and for its fullest windows. Both are
    0 if it has no stone or no room for a winning row, and below `KINDS` otherwise."""
    length, shapes, kinds = row_length(rule), [None, *shape_names(rule)], []
    for behind, ahead in LINES:
        text = f"{_text(behind)[::-1]}*{_text(ahead)}"
        windows = [text[start : start + length] for start in range(len(text) - length + 1)]
        counts = [one.count("X") for one in windows if "*" in one and "O" not in one]
        if not counts or "X" not in text:
            kinds.append((0, 0))
            continue
        most = max(counts)
        fullest = 36 * most + 6 * (counts.count(most) - 1) + counts.count(most - 1)
        kinds.append((1 + shapes.index(line_shape(text, rule)), 16 + fullest))
    return kinds


KINDS = 16 + 6**3
