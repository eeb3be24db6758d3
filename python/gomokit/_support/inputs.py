"""The one way in for users' arrays and seeds: checked, and never silently rounded or wrapped."""

from __future__ import annotations

import operator
import os
import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from numbers import Real
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

from gomokit import _core
from gomokit._core import Board

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_SIGNS = {"black": 1, "white": -1}


def mask_of(values: Any) -> NDArray[np.bool_] | None:
    """Which cells of a masked array, or of a list of them, are masked; `None` if none is."""
    masked = sys.modules.get("numpy.ma")
    if masked is None or type(values) is np.ndarray:
        return None
    parts = values if isinstance(values, list | tuple) else [values]
    if not any(isinstance(part, masked.MaskedArray) and masked.is_masked(part) for part in parts):
        return None
    mask: NDArray[np.bool_] = masked.getmaskarray(masked.asarray(values))
    return mask


def as_array(name: str, values: Any) -> NDArray[Any]:
    """For arrays in which a masked cell has no meaning."""
    if mask_of(values) is not None:
        raise ValueError(f"the mask of {name} can have no meaning here; call filled()")
    return np.asarray(values)


def grids(cells: ArrayLike) -> NDArray[np.int8]:
    """A grid or a batch of grids as C-order int8. The core checks the values of int8 input."""
    array = as_array("the grids", cells)
    if array.dtype.kind not in "iuf":
        raise TypeError(
            f"expected Boards, moves, or grids of integers or floats, not {array.dtype}"
        )
    if array.ndim not in (2, 3):
        raise ValueError(f"expected a grid (S, S) or a batch (N, S, S), not shape {array.shape}")
    if array.dtype == np.int8:
        return np.ascontiguousarray(array)
    with np.errstate(invalid="ignore"):
        narrowed = array.astype(np.int8, order="C")
    changed = narrowed != array
    if changed.any():
        *batch, row, col = index = np.unravel_index(changed.argmax(), array.shape)
        place = "".join(f"position {position}: " for position in batch)
        raise ValueError(
            f"{place}cell ({row}, {col}) holds {array[index]}; "
            "a cell must be 1 (black), -1 (white) or 0"
        )
    return narrowed


def one_grid(cells: ArrayLike) -> NDArray[np.int8]:
    grid = grids(cells)
    if grid.ndim != 2:
        raise ValueError(f"expected one grid (S, S), not shape {grid.shape}")
    return grid


def movers(to_move: str | ArrayLike, count: int) -> NDArray[np.int8]:
    """One colour, or one for each position, as `count` signs."""
    if isinstance(to_move, str):
        if to_move not in _SIGNS:
            raise ValueError(f'to_move must be "black" or "white", not {to_move!r}')
        to_move = _SIGNS[to_move]
    signs = as_array("to_move", to_move)
    if signs.dtype.kind not in "iuf":
        raise TypeError(f"to_move must be a colour or an array of 1 and -1, not {signs.dtype}")
    if signs.shape not in ((), (count,)):
        raise ValueError(f"to_move has shape {signs.shape}, but there are {count} positions")
    wrong = np.abs(signs) != 1
    if wrong.any():
        raise ValueError(f"to_move must hold 1 (black) or -1 (white), not {signs[wrong][0]}")
    return np.full(count, signs, np.int8)


def integers(name: str, values: Any) -> NDArray[np.int64]:
    """Integers of any width as aligned, contiguous int64."""
    array = as_array(name, values)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers, not {array.dtype}")
    return array.astype(np.int64, order="C")


def actions(values: Any, count: int) -> NDArray[np.int64]:
    array = integers("actions", values)
    if array.shape != (count,):
        raise ValueError(f"actions must have shape ({count},), not {array.shape}")
    return array


def seed(value: SupportsIndex | None) -> int:
    """A seed of any size as 64 bits; `None` draws one from the system."""
    if value is None:
        return int.from_bytes(os.urandom(8), "little")
    if not isinstance(value, SupportsIndex):
        raise TypeError(f"a seed is an integer or None, not {value!r}")
    number = operator.index(value)
    if number < 0:
        raise ValueError(f"a seed cannot be negative, but got {number}")
    return number % 2**64


def child_seed(seed: int, *path: int) -> int:
    """The seed of one part of a job, unrelated to those of other parts and other jobs."""
    for step in path:
        seed = _core.scramble(_core.scramble(seed) ^ step)
    return seed


def count(name: str, value: SupportsIndex, least: int = 0, most: int = 2**62) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not least <= (number := operator.index(value)) <= most:
        bound = f"at least {least}" if number < least else f"at most {most:,}"
        raise ValueError(f"{name} must be {bound}, not {number}")
    return number


def amount(name: str, value: float, most: float = 1e6, least: float = 0) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most:,.10g}, not {value}")
    return float(value)


def boards(boards: Iterable[Board]) -> list[Board]:
    if isinstance(boards, str) or not isinstance(boards, Iterable):
        raise TypeError(f"expected a Board or a sequence of Boards, not {type(boards).__name__}")
    return list(boards)


def planes(planes: str | Sequence[str]) -> str | list[str]:
    """A choice of planes that waits for its rule; only a set's name can be checked before that."""
    if isinstance(planes, str):
        _core.plane_names(planes)
        return planes
    names = list(islice(planes, 10_001))  # The core refuses so many, and there may be no end.
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"planes must be a set's name or a list of names, not {planes!r:.40}")
    return names


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
