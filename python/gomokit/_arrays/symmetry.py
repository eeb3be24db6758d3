"""The board's eight symmetries, applied to arrays."""

from __future__ import annotations

import math
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from gomokit import _core
from gomokit._support import inputs

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_sources = cache(_core.symmetries)


def transform(planes: ArrayLike, k: ArrayLike, *, directions: bool = False) -> NDArray[Any]:
    """A new array with the last two axes of `planes` moved as by `Board.transformed(k)`.

    `k` is from 0 to 7, or an array with one entry for each row of the first axis. With
    `directions=True` the axis before those two is one of the four directions, as in the result of
    `point_shapes`, and turns too.

    >>> board = _core.Board("h8 a2")
    >>> np.array_equal(transform(board.planes(), 3), board.transformed(3).planes())
    True
    """
    array = np.asarray(planes)
    if (mask := inputs.mask_of(planes)) is not None:
        parts = (
            transform(array, k, directions=directions),
            transform(mask, k, directions=directions),
        )
        return np.ma.MaskedArray(*parts)
    if array.ndim < 2 or array.shape[-1] != array.shape[-2]:
        raise ValueError(f"the last two axes must be a square board, not shape {array.shape}")
    size = array.shape[-1]
    moved = transform_policy(array.reshape(*array.shape[:-2], size * size), k).reshape(array.shape)
    return _turn_directions(moved, inputs.integers("k", k)) if directions else moved


def _turn_directions(array: NDArray[Any], ks: NDArray[Any]) -> NDArray[Any]:
    if array.ndim < 3 + ks.ndim or array.shape[-3] != 4:
        raise ValueError(f"the third last axis must be the 4 directions, not shape {array.shape}")
    # A quarter turn exchanges the rows and columns, and it or a mirror the two diagonals.
    straight, diagonal = ks % 2, (ks + ks // 4) % 2
    sources = np.stack([straight, 1 - straight, 2 + diagonal, 3 - diagonal], -1)
    lead = (*ks.shape, *[1] * (array.ndim - 3 - ks.ndim))
    return np.take_along_axis(array, sources.reshape(*lead, 4, 1, 1), -3)


def transform_policy(policy: ArrayLike, k: ArrayLike) -> NDArray[Any]:
    """As `transform`, for an array whose last axis has one entry for each action.

    >>> int(transform_policy(np.arange(225) == 0, 2).argmax())
    224
    """
    array = np.asarray(policy)
    if (mask := inputs.mask_of(policy)) is not None:
        return np.ma.MaskedArray(transform_policy(array, k), transform_policy(mask, k))
    if array.ndim < 1 or math.isqrt(array.shape[-1]) ** 2 != array.shape[-1]:
        raise ValueError(f"the last axis must have S*S actions, not shape {array.shape}")
    sources = _sources(math.isqrt(array.shape[-1]))
    ks = _checked(k)
    if ks.ndim == 0:
        return array.take(sources[ks], axis=-1)
    if array.ndim < 2 or ks.shape != array.shape[:1]:
        raise ValueError(f"k must be one number or one for each row, not shape {ks.shape}")
    moved = np.empty(array.shape, array.dtype)
    for symmetry, source in enumerate(sources):
        rows = ks == symmetry
        moved[rows] = array[rows].take(source, axis=-1)
    return moved


def transform_actions(actions: ArrayLike, k: ArrayLike, size: int) -> NDArray[np.int64]:
    """As `transform_policy`, for integers: where each action goes on a board of that `size`.

    `k` is one symmetry, or one for each row of the first axis. -1, which stands for no move, stays.

    >>> transform_actions([0, 112, -1], 2, 15).tolist()
    [224, 112, -1]
    """
    array, ks, targets = inputs.integers("actions", actions), _checked(k), _targets(size)
    given = np.asarray(actions)  # The largest unsigned integer must not pass for -1.
    if (outside := (given >= size * size) | (array < -1)).any():
        raise ValueError(f"action {given[outside][0]} is off the {size}x{size} board")
    if ks.ndim and ks.shape != array.shape[:1]:
        raise ValueError(f"k must be one number or one for each row, not shape {ks.shape}")
    moved: NDArray[np.int64] = targets[ks.reshape(ks.shape + (1,) * (array.ndim - ks.ndim)), array]
    return moved


@cache
def _targets(size: int) -> NDArray[np.int64]:
    """For each symmetry, where it takes each action, and last of all -1."""
    return np.column_stack([_sources(size).argsort(1), np.full(8, -1)]).astype(np.int64)


def _checked(k: ArrayLike) -> NDArray[np.int64]:
    ks = inputs.integers("k", k)
    if (outside := (ks < 0) | (ks > 7)).any():
        raise ValueError(f"k must be from 0 to 7, not {ks[outside][0]}")
    return ks
