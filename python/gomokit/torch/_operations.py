"""The built-in network in plain operations, for any device. docs/engine.md defines it, and on a
processor the core computes the same many times sooner."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding, pad

from gomokit.torch._tables import KNIGHT_MOVES, LINES, REACH, SIDES, ring_rows

_DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]
_EDGE, _MOST_GAPS = 2, 4


class _Geometry(NamedTuple):
    """A point is given by its action, and `S*S` stands for any off the board."""

    sides: NDArray[Any]  # (S*S, 4, 2, REACH)
    knights: NDArray[Any]  # (S*S, 8)
    windows: NDArray[Any]  # (W, S*S), true for the points of each
    off_centre: NDArray[Any]  # (S*S,)


@cache
def _geometry(size: int, length: int) -> _Geometry:
    points = np.indices((size, size)).reshape(2, -1).T

    def reached(moves: NDArray[Any]) -> NDArray[Any]:
        ends = points.reshape(-1, *[1] * (moves.ndim - 1), 2) + moves
        return np.where(((ends >= 0) & (ends < size)).all(-1), ends @ [size, 1], size**2)

    steps = np.array(_DIRECTIONS)[:, None, :]
    sides = steps[:, None] * np.outer([1, -1], range(1, REACH + 1))[:, :, None]
    stretches = reached(steps * np.arange(length)[:, None]).reshape(-1, length)
    windows = np.eye(size**2, dtype=bool)[stretches[(stretches < size**2).all(1)]].any(1)
    off_centre = ((points - (size - 1) / 2) ** 2).sum(1, dtype=np.float32)
    return _Geometry(reached(sides), reached(np.array(KNIGHT_MOVES)), windows, off_centre)


def _at_most(numbers: Tensor, most: int) -> Tensor:
    """Unlike `clamp`, and like the core, it gives no gradient to a number at the limit."""
    return torch.where(numbers < most, numbers, most)


def _channels(parts: dict[str, Tensor], cells: Tensor, is_white: Tensor, at: _Geometry) -> Tensor:
    """`(B, S*S, 64)`, from `cells` that hold 1 for the mover and -1 for the opponent."""
    bordered, device = pad(cells, (0, 1), value=_EDGE), cells.device
    seen, around = (bordered[:, torch.as_tensor(one, device=device)] for one in at[:2])
    bits = 2 ** torch.arange(8, device=device)
    lines = knights = torch.zeros((), device=device)
    for side, sign in enumerate((1, -1)):
        table = (is_white ^ side) % len(parts["lines"])
        is_open = ((seen == sign) | (seen == 0)).cumprod(-1)
        codes = ((1 + (seen == sign)) * is_open * bits[:REACH]).sum(-1) + 1
        less, more = codes.amin(-1), codes.amax(-1)
        rows = (less - 1) * (2 * SIDES - less) // 2 + more - less
        entries = parts["lines"].flatten(0, 1).roll(32 * side, 1)
        for direction in (rows + len(LINES) * table[:, None, None]).unbind(-1):
            lines = lines + embedding(direction, entries)
        rows = torch.tensor(ring_rows(), device=device)[((around == sign) * bits).sum(-1)]
        entries = parts["knights"].flatten(0, 1).roll(32 * side, 1)
        knights = knights + embedding(rows + parts["knights"].shape[1] * table[:, None], entries)
    lines = lines + (lines.clamp(-128, 127) - lines).detach()
    channels = (_at_most(lines + knights, 127) - parts["thresholds"].repeat(2)).relu()
    return channels * (cells == 0)[:, :, None]


def _layer(weights: Tensor, role: Tensor, inputs: Tensor) -> Tensor:
    """Each role has a row of `weights` for each input, and last the bias."""
    outputs = inputs @ weights[:, :-1] + weights[:, -1:]
    return torch.where(role[:, None] == 0, outputs[0], outputs[-1])


def logits_and_scores(
    parts: dict[str, Tensor], planes: Tensor, row_length: int
) -> tuple[Tensor, Tensor]:
    """`planes` are the set "stones", as bool."""
    flat, at, like = planes.flatten(2), _geometry(planes.shape[-1], row_length), parts["first"]
    cells = flat[:, 0].to(torch.int8) - flat[:, 1].to(torch.int8)
    # The last plane tells the roles apart, where there are two: White, or two stones left, is 1.
    is_white, role = (~flat[:, 3, 0]).long(), (~flat[:, -1, 0]).long() % len(like)
    points = _channels(parts, cells, is_white, at)

    windows = torch.as_tensor(at.windows).to(like)
    own, opposing = (flat[:, :2].to(like) @ windows.T).long().unbind(1)
    gaps = row_length - own - opposing
    is_counted = (own * opposing == 0) & (gaps >= 1) & (gaps <= _MOST_GAPS)
    kinds = ((2 * role[:, None] + (own == 0)) * _MOST_GAPS + gaps - 1) * is_counted
    thresholds = embedding(kinds, parts["window_thresholds"].flatten(0, 2))
    channels = (_at_most(windows @ points, 255) - thresholds).relu() * is_counted[:, :, None]

    of_sides = [(channels * (stones > 0)[:, :, None]).sum(1) for stones in (own, opposing)]
    roots = (torch.cat([points.sum(1), *of_sides], 1) + 16).sqrt() - 8
    first = _layer(parts["first"], role, roots).relu()
    scores = _layer(parts["scores"].mT, role, _layer(parts["second"], role, first).relu())

    policy = _layer(parts["policy"], role, first[:, : parts["policy"].shape[1] - 1]).clamp(-8, 8)
    of_windows = (channels * embedding(kinds, parts["window_policy"].flatten(0, 2))).sum(2)
    logits = (points * policy[:, None]).sum(2) + (of_windows @ windows) * (cells == 0)
    central = torch.as_tensor(-at.off_centre / 4).to(like)
    return torch.where((cells == 0).all(1, keepdim=True), central, logits), scores
