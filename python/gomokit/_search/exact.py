"""What each move leads to under perfect play."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gomokit._arrays.positions import as_batch

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gomokit._arrays.batch import Movers, Positions


def exact_values(
    positions: Positions,
    nodes: int | None = None,
    *,
    rule: str | None = None,
    size: int | None = None,
    to_move: Movers = None,
    threads: int | None = None,
) -> NDArray[np.float32]:
    """The mover's result after each move under perfect play, `(N, S*S)` float32.

    It is 1, 0 or -1, and NaN where the move is illegal. `nodes` is the budget for each position, by
    default 100,000,000. If it runs out, a `ValueError` names the position.

    >>> from gomokit import Board
    >>> exact_values(Board("b2", rule="three_in_a_row")).tolist()
    [0.0, -1.0, 0.0, -1.0, nan, -1.0, 0.0, -1.0, 0.0]
    """
    batch, lead = as_batch(positions, rule, size, to_move, threads)
    batch.exact_values(values := np.empty((*lead, batch.size**2), np.float32), nodes)
    return values
