"""Positions in the form in which the network learns from them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from games import Arrays
from lines import LINES, SIDES, lines_of
from numpy.typing import NDArray

ROW_OF_LINE = np.zeros(SIDES * SIDES, np.uint16)
for _row, (_behind, _ahead) in enumerate(LINES):
    ROW_OF_LINE[[_behind * SIDES + _ahead, _ahead * SIDES + _behind]] = _row


@dataclass(frozen=True)
class Batch:
    """Positions of one rule, size and role. Only the *active* points are listed, which see a stone.

    A role is the mover's colour in Renju, and otherwise one less than its stones left.
    """

    rule: str
    role: int
    empty: NDArray[np.bool_]  # (N, S*S)
    active: NDArray[np.bool_]  # (N, S*S)
    line_counts: NDArray[np.uint8]  # For each active point.
    # Their lines end to end, as rows of four tables: the mover's, the opponent's, and both again
    # for the first line of each point, which brings the thresholds with it.
    rows: NDArray[np.uint16]
    labels: Arrays

    @classmethod
    def of(cls, rule: str, role: int, positions: Arrays) -> Batch:
        grids = positions["grids"] * positions["movers"][:, None, None]
        lines = lines_of(grids)
        places = np.flatnonzero(lines != 0)
        rows = ROW_OF_LINE[lines.ravel()[places]] + (places & 4 > 0) * np.uint16(len(LINES))
        counts = np.bincount(places >> 3, minlength=grids.size).reshape(len(grids), -1)
        line_counts = counts[counts > 0]
        rows[line_counts.cumsum() - line_counts] += 2 * len(LINES)
        labels = {name: positions[name] for name in ("best", "values", "targets")}
        empty = grids.reshape(len(grids), -1) == 0
        return cls(rule, role, empty, counts > 0, line_counts.astype(np.uint8), rows, labels)


def batches(rule: str, positions: Arrays, length: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Shuffled. The network is symmetric by its design, so no position needs turning."""
    roles = positions["movers"] < 0 if rule == "renju" else positions["stones_left"] - 1
    for role in range(roles.max() + 1):
        chosen = rng.permutation(np.flatnonzero(roles == role))
        for part in np.array_split(chosen, len(chosen) // length + 1):
            yield Batch.of(rule, role, {name: array[part] for name, array in positions.items()})
