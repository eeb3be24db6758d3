"""The games that the engine's network learns from."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import gomokit as gk

FORESIGHT = 0.85  # The weight of later values in a position's target.
MOST_MOVES = 120
# A search must also judge what follows from moves that only look good. Without such branches, the
# network takes every three for the start of a winning attack, as it is in the engine's own games.
BRANCH_SHARE, BRANCH_MOVES = 0.4, 4


def openings(count: int, rule: str, size: int, rng: np.random.Generator) -> list[gk.Board]:
    """A few stones near each other, anywhere, which give neither side much of a lead."""
    points = np.indices((size, size)).reshape(2, -1)
    found: list[gk.Board] = []
    while len(found) < count:
        centres = rng.uniform(0.15, 0.85, (count, 2, 1)) * (size - 1)
        spreads = rng.uniform(1, 2.5, (count, 1))
        nearness = -((points - centres) ** 2).sum(1) / (2 * spreads**2)
        nearest = np.argsort(-nearness - rng.gumbel(size=nearness.shape))
        boards = [gk.Board(stones[: rng.integers(1, 9)], rule, size) for stones in nearest]
        is_level = abs(gk.evaluate(boards, threads=1)) < rng.uniform(0.1, 0.6, count)
        found += [board for board, level in zip(boards, is_level, strict=True) if level]
    return found[:count]


def targets(data: gk.Dataset) -> NDArray[np.float32]:
    """For each position, a blend of its value and those that follow it in its game."""
    batch = data.batch(slice(None), ["black_to_move"], extras=["game"])
    signs = 2.0 * batch.planes[:, 0, 0, 0] - 1
    values = (signs * batch.value).tolist()
    looks_ahead = (np.diff(batch.game) == 0) & (abs(batch.value[:-1]) < 1)
    for row in np.flatnonzero(looks_ahead)[::-1].tolist():
        values[row] += FORESIGHT * (values[row + 1] - values[row])
    return np.array(signs * values, np.float32)


def play(
    path: Path, engine: gk.agents.Engine, rule: str, size: int, games: int, seed: list[int]
) -> None:
    """Saves so many games and their branches as a dataset, with the column "target"."""
    rng = np.random.default_rng(seed)

    def play_from(starts: list[gk.Board], **options: Any) -> gk.Dataset:
        options.update(size=size, seed=int(rng.integers(2**63)), progress=False)
        return gk.generate(None, len(starts), rule, engine, starts, threads=1, **options)

    lines = play_from(openings(games, rule, size, rng), max_moves=MOST_MOVES)
    starts = lines.branches(BRANCH_SHARE, int(rng.integers(2**63)), weights=engine.weights)
    data = gk.Dataset([lines, play_from(starts, max_new_moves=BRANCH_MOVES)])
    data.with_columns(target=targets(data)).save(path)
