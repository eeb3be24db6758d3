"""Functions of many positions at once.

`positions` is a grid `(S, S)`, a batch `(N, S, S)`, a `Board` or a move string, a sequence or
column of those, or an environment. Grids hold +1 (black), -1 (white) and 0.
One position in gives no batch axis out.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gomokit import _core
from gomokit._arrays.positions import as_batch
from gomokit._core import Board
from gomokit._support.weights import Source, networks, opened

if TYPE_CHECKING:
    from gymnasium import Env
    from gymnasium.vector import VectorEnv
    from numpy.typing import ArrayLike, DTypeLike, NDArray

    Positions: TypeAlias = (
        Board | Sequence[Board | str] | ArrayLike | Env[Any, Any] | VectorEnv[Any, Any, Any]
    )
    Movers: TypeAlias = str | ArrayLike | None


def feature_planes(
    positions: Positions,
    planes: str | Sequence[str] = "stones",
    dtype: DTypeLike | None = None,
    out: NDArray[Any] | None = None,
    *,
    rule: str | None = None,
    size: int | None = None,
    to_move: Movers = None,
    threads: int | None = None,
) -> NDArray[Any]:
    """The mover's feature planes, `(N, C, S, S)`; `plane_names` lists them.

    `dtype` is uint8 or float32; the default is that of `out`, or else uint8. From grids, the
    planes of past moves are zero.

    >>> feature_planes(np.zeros((8, 15, 15)), "patterns", rule="renju").shape
    (8, 28, 15, 15)
    """
    batch, lead = as_batch(positions, rule, size, to_move, threads)
    shape = (*lead, batch.plane_count(planes), batch.size, batch.size)
    if out is None:
        out = _core.planes_buffer(shape, np.uint8 if dtype is None else dtype)
        batch.planes(planes, out)
        return out

    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a numpy array, not {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"out must have shape {shape}, not {out.shape}")
    if dtype is not None and out.dtype != np.dtype(dtype):
        raise ValueError(f"out must have dtype {np.dtype(dtype)}, not {out.dtype}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    overlaps = isinstance(positions, np.ndarray) and np.may_share_memory(out, positions)
    if out.flags.c_contiguous and out.flags.aligned and not overlaps:
        batch.check_planes(planes)  # A bad position must not leave `out` half written.
        batch.planes(planes, out)
    else:
        batch.planes(planes, ordered := np.empty(shape, out.dtype))
        out[...] = ordered
    return out


def legal_masks(
    positions: Positions,
    *,
    rule: str | None = None,
    size: int | None = None,
    to_move: Movers = None,
    threads: int | None = None,
) -> NDArray[np.bool_]:
    """The mover's legal actions, `(N, S*S)` bool; all False where the game is over.

    >>> int(legal_masks(Board("h8 i9")).sum())
    223
    """
    batch, lead = as_batch(positions, rule, size, to_move, threads)
    return _written(batch.legal_masks, (*lead, batch.size**2), np.bool_)


def forbidden_points(
    positions: Positions,
    *,
    rule: str | None = None,
    size: int | None = None,
    to_move: Movers = None,
    threads: int | None = None,
) -> NDArray[np.uint8]:
    """Black's forbidden points under Renju, whatever the rule and the mover, `(N, S, S)` uint8.

    0 is none, 1 a double three, 2 a double four and 3 an overline.

    >>> np.argwhere(forbidden_points(Board.from_stones("h8 i8 j9 j10"))).tolist()
    [[7, 9]]
    """
    batch, lead = as_batch(positions, rule, size, to_move, threads)
    return _written(batch.forbidden_points, (*lead, batch.size, batch.size), np.uint8)


def winners(
    positions: Positions,
    *,
    rule: str | None = None,
    size: int | None = None,
    to_move: Movers = None,
    threads: int | None = None,
) -> NDArray[np.int8]:
    """Who has a winning row, `(N,)` int8: +1 black, -1 white, 0 neither.

    >>> winners([Board("a1 b1 a2 b2 a3 b3 a4 b4 a5"), Board()]).tolist()
    [1, 0]
    """
    batch, lead = as_batch(positions, rule, size, to_move, threads)
    return _written(batch.winners, lead, np.int8)


def count_shapes(
    positions: Positions,
    *,
    rule: str | None = None,
    size: int | None = None,
    to_move: Movers = None,
    threads: int | None = None,
) -> NDArray[np.int32]:
    """The shapes on each board, `(N, 2, K)` int32: Black then White, by `shape_names(rule)`.

    >>> count_shapes(Board.from_stones("h8 i8 j8"))[0].tolist()
    [0, 0, 0, 0, 1, 0, 0, 0]
    """
    batch, lead = as_batch(positions, rule, size, to_move, threads)
    return _written(batch.count_shapes, (*lead, 2, len(_core.shape_names(batch.rule))), np.int32)


def point_shapes(
    positions: Positions,
    *,
    rule: str | None = None,
    size: int | None = None,
    to_move: Movers = None,
    threads: int | None = None,
) -> NDArray[np.uint8]:
    """What a stone would make on each empty point, `(N, 2, 4, S, S)` uint8.

    The axes are colour (Black, White) and direction (horizontal, vertical, down to the right, down
    to the left). 0 is nothing; any other value is 1 + an index into `shape_names(rule)`. To apply a
    symmetry to the result, give `transform` its `directions=True`.

    >>> point_shapes(Board.from_stones("h8 i8"))[0, :, 7, 9].tolist()
    [5, 0, 0, 0]
    """
    batch, lead = as_batch(positions, rule, size, to_move, threads)
    return _written(batch.point_shapes, (*lead, 2, 4, batch.size, batch.size), np.uint8)


def evaluate(
    positions: Positions,
    *,
    rule: str | None = None,
    size: int | None = None,
    to_move: Movers = None,
    threads: int | None = None,
    weights: Source = None,
) -> NDArray[np.float32]:
    """The mover's value without search, `(N,)` float32 in [-1, 1].

    It is exactly 1 or -1 only where the game is over or one threat decides it. `weights`, a file
    or a `gomokit.torch.LineNetwork`, replace the built-in ones.

    >>> evaluate([Board("h8 a1 i8 a3 j8 a5"), Board("h8 a1 i8 a3 j8 a5 k8")]).tolist()
    [1.0, -1.0]
    """
    batch, lead = as_batch(positions, rule, size, to_move, threads)
    return _written(partial(batch.evaluate, weights=networks(opened(weights))), lead, np.float32)


def priors(
    positions: Positions,
    *,
    rule: str | None = None,
    size: int | None = None,
    to_move: Movers = None,
    threads: int | None = None,
    weights: Source = None,
) -> NDArray[np.float32]:
    """The built-in network's probability for each of the mover's moves, `(N, S*S)` float32.

    Where the mover can win, or stop a win or else a part of one, no other move gets any. All are 0
    if the game is over. `weights` are as for `evaluate`.

    >>> board = Board("h8 a1 i8 a3 j8 g8 k8")
    >>> board.name(priors(board).argmax())
    'l8'
    """
    batch, lead = as_batch(positions, rule, size, to_move, threads)
    return _written(
        partial(batch.priors, weights=networks(opened(weights))), (*lead, batch.size**2), np.float32
    )


def network_answers(
    boards: list[Board], weights: _core.Weights | None, threads: int | None
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The built-in network's logits and values, with no regard to threats."""
    batch, lead = as_batch(boards, None, None, None, threads)
    rows = _written(partial(batch.answers, weights=weights), (*lead, batch.size**2 + 1), np.float32)
    return rows[:, :-1], rows[:, -1]


def _written(
    write: Callable[[NDArray[Any]], None], shape: tuple[int, ...], dtype: DTypeLike
) -> NDArray[Any]:
    write(out := np.empty(shape, dtype))
    return out if shape else out[()]
