"""Users' own labels, as games of one labelled position each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from gomokit._arrays.batch import legal_masks
from gomokit._core import Board
from gomokit._support import inputs
from gomokit.data._table import MOST_MOVES, Labels, table_of
from gomokit.records._results import RESULT_SIGNS, result_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_SHARD_POSITIONS = 4096
# A softmax in half precision adds up to 1 only about this well.
_SUM_SLACK = 0.01


def tables_of(
    boards: list[Board], values: ArrayLike, policies: ArrayLike | None
) -> Iterator[pa.Table]:
    _check_boards(boards)
    count, size = len(boards), boards[0].size
    scores = _numbers("values", values, [(count,), (count, 1)]).reshape(count)
    if not (is_within := abs(scores.astype(np.float64)) <= 1).all():
        place = is_within.argmin()
        raise ValueError(f"position {place}: the value must be from -1 to 1, not {scores[place]}")
    if policies is not None:
        policies = _numbers("policies", policies, [(count, size**2), (count, size, size)])
    for first in range(0, count, _SHARD_POSITIONS):
        rows = slice(first, first + _SHARD_POSITIONS)
        some = boards[rows]
        shares = np.zeros((len(some), 0), np.float32)
        if policies is not None:
            shares = _shares(some, policies[rows].reshape(len(some), -1), first)
        is_listed = shares > 0
        labels = Labels(
            counts=np.ones(len(some), np.int64),
            plies=np.array([len(board.moves) for board in some], np.uint16),
            values=scores[rows].astype(np.float32),
            widths=is_listed.sum(1),
            actions=is_listed.nonzero()[1].astype(np.uint16),
            shares=shares[is_listed],
        )
        yield table_of(some, [RESULT_SIGNS[result_of(board)] for board in some], labels, first)


def _check_boards(boards: list[Board]) -> None:
    if not boards:
        raise ValueError("a dataset needs at least one position")
    for place, board in enumerate(boards):
        if not isinstance(board, Board):
            raise TypeError(f"position {place} must be a Board, not {type(board).__name__}")
        if (board.rule, board.size) != (boards[0].rule, boards[0].size):
            raise ValueError(
                f"position {place} is {board.rule} on size {board.size}, but the first is "
                f"{boards[0].rule} on size {boards[0].size}; a dataset has one rule and size"
            )
        if len(board.moves) > MOST_MOVES:
            raise ValueError(f"position {place} has more than {MOST_MOVES:,} moves")


def _numbers(name: str, given: ArrayLike, shapes: list[tuple[int, ...]]) -> NDArray[Any]:
    array = inputs.as_array(name, given)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be numbers, not {array.dtype}")
    if array.shape not in shapes:
        raise ValueError(f"{name} must have shape {shapes[0]}, a row a board, not {array.shape}")
    return array


def _shares(boards: list[Board], policies: NDArray[Any], first: int) -> NDArray[np.float32]:
    """The policies, each adding up to 1 as closely as float32 allows."""
    policies, legal = policies.astype(np.float64), legal_masks(boards, threads=1)
    for is_wrong, fault in [
        (~np.isfinite(policies) | (policies < 0), "is no probability"),
        ((policies > 0) & ~legal, "is not a legal move"),
    ]:
        if is_wrong.any():
            row, action = divmod(int(is_wrong.argmax()), legal.shape[1])
            raise ValueError(
                f"position {first + row}: the policy has {policies[row, action]:.3g} on "
                f"{boards[row].name(action)}, which {fault}"
            )
    totals = policies.sum(1)
    if (is_off := legal.any(1) & (abs(totals - 1) > _SUM_SLACK)).any():
        row = int(is_off.argmax())
        raise ValueError(
            f"position {first + row}: the policy adds up to {totals[row]:.4g}, not 1; "
            "divide it by its sum"
        )
    divisors = np.where((abs(totals - 1) > 1e-6) & (totals > 0), totals, 1)
    shares: NDArray[np.float32] = (policies / divisors[:, None]).astype(np.float32)
    return shares
