"""The games that the engine's network learns from."""

from __future__ import annotations

import math
from collections.abc import Iterator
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
# Most of what it judges comes after many such moves. So branches get branches in turn, while they
# are level enough for a search to go on there. These are many and short, and are searched quickly.
GENERATIONS, GENERATION_SHARE, GENERATION_MOVES, MOST_LEAD = 12, 0.5, 2, 0.7
QUICK_SHARE = 0.15  # Of the nodes.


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


def play_from(
    starts: list[gk.Board], engine: gk.agents.Engine, rng: np.random.Generator, **options: Any
) -> gk.Dataset:
    rule, size, seed = starts[0].rule, starts[0].size, int(rng.integers(2**63))
    options.update(size=size, seed=seed, threads=1, progress=False)
    return gk.generate(None, len(starts), rule, engine, starts, **options)


def generations(
    games: gk.Dataset, engine: gk.agents.Engine, rng: np.random.Generator
) -> Iterator[gk.Dataset]:
    """Branches from the games, then branches from those, and so on."""
    last = games
    for _ in range(GENERATIONS):
        level = last.filter(abs(last.batch(slice(None), ["black_to_move"]).value) < MOST_LEAD)
        share = min(1, GENERATION_SHARE * len(games) / max(1, len(level)))
        if not (starts := level.branches(share, int(rng.integers(2**63)), weights=engine.weights)):
            return
        yield (last := play_from(starts, engine, rng, max_new_moves=GENERATION_MOVES))


def play(
    path: Path, weights: Path | None, nodes: int, rule: str, size: int, games: int, seed: list[int]
) -> None:
    """Saves so many games and their branches, with the columns "target" and "is_quick"."""
    rng, engine = np.random.default_rng(seed), gk.agents.Engine(nodes, weights=weights)
    lines = play_from(openings(games, rule, size, rng), engine, rng, max_moves=MOST_MOVES)
    starts = lines.branches(BRANCH_SHARE, int(rng.integers(2**63)), weights=weights)
    deep = gk.Dataset([lines, play_from(starts, engine, rng, max_new_moves=BRANCH_MOVES)])
    engine.nodes = math.ceil(QUICK_SHARE * nodes)
    data = gk.Dataset([deep, *generations(lines, engine, rng)])
    is_quick = np.arange(len(data)) >= len(deep)
    data.with_columns(target=targets(data), is_quick=is_quick).save(path)
