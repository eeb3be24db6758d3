"""The arrays that Rapfi's trainer reads as its `katago_numpy` type."""

from __future__ import annotations

import logging
import os

import numpy as np

from gomokit._support.files import atomically
from gomokit.data._batches import Batches, batch_of

PLANES = ["own", "opponent", "black_to_move"]
_VISITS = 4096


def write_npz(batches: Batches, path: str | os.PathLike[str]) -> None:
    """The batches must have the `PLANES`."""
    count, area, start = batches.positions, batches.layout.setting.size**2, 0
    inputs = np.zeros((count, 3, (area + 7) // 8), np.uint8)
    inputs[:, 0] = np.packbits(np.ones(area, bool))
    colors, targets = np.zeros((count, 1), np.float32), np.zeros((count, 3), np.float32)
    visits = np.zeros((count, 1, area + 1), np.int16)
    for whole in batches:
        batch = batch_of((), [field[~np.isnan(whole.outcome)] for field in whole])
        rows = slice(start, start := start + len(batch.value))
        inputs[rows, 1:] = np.packbits(batch.planes[:, :2].reshape(-1, 2, area), axis=2)
        colors[rows, 0] = np.where(batch.planes[:, 2, 0, 0], -1, 1)
        targets[rows, :2] = (batch.outcome[:, None] * [1, -1]).clip(0)
        targets[rows, 2] = 1 - abs(batch.outcome)
        visits[rows, 0, :area] = np.rint(batch.policy * _VISITS)
    if start < count:
        left_out = "%d of %d positions are left out, as their games have no known result"
        logging.getLogger("gomokit").warning(left_out, count - start, count)
    with atomically(path) as file:
        np.savez_compressed(
            file,
            binaryInputNCHWPacked=inputs[:start],
            globalInputNC=colors[:start],
            globalTargetsNC=targets[:start],
            policyTargetsNCMove=visits[:start],
        )
