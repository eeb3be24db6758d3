"""Self-play: positions, each with the move that a search chose and a value to learn."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

import gomokit as gk

Arrays: TypeAlias = dict[str, NDArray[Any]]

FORESIGHT = 0.85  # The weight of later values in a position's target.
MOST_STONES = 120
# A search must also judge what follows from moves that only look good. Without such branches, the
# network takes every three for the start of a winning attack, as it is in the engine's own games.
BRANCH_SHARE, BRANCH_LENGTH, BRANCH_TEMPERATURE = 0.25, 4, 1.5


class Step(NamedTuple):
    board: gk.Board
    best: int
    value: float


def opening(rule: str, size: int, rng: np.random.Generator) -> gk.Board:
    """A few stones near each other, which give neither side much of a lead."""
    points, most_lead = np.indices((size, size)).reshape(2, -1), rng.uniform(0.1, 0.6)
    while True:
        centre, spread = rng.uniform(0.15, 0.85, (2, 1)) * (size - 1), rng.uniform(1, 2.5)
        nearness = rng.gumbel(size=size**2) - ((points - centre) ** 2).sum(0) / (2 * spread**2)
        board = gk.Board(np.argsort(-nearness)[: rng.integers(1, 9)], rule, size)
        if abs(gk.evaluate(board)) < most_lead:
            return board


def best_play(
    engine: gk.agents.Engine, board: gk.Board, rng: np.random.Generator
) -> Iterator[Step]:
    """Plays on `board`, usually only until the rest is a matter of fours."""
    while not board.is_over and len(board.moves) < MOST_STONES:
        found = engine.analyse(board)
        best = board.action(found.line[0])
        yield Step(board.copy(), best, found.value)
        if found.proven and found.depth < 2 and rng.random() < 0.5:
            return
        board.play(best)


def branch(step: Step, rng: np.random.Generator) -> gk.Board:
    """The board after a likely move that is not the best, and perhaps a likely reply."""
    board = step.board.copy()
    for stone in range(rng.integers(1, 3)):
        odds = gk.priors(board).astype(float) ** (1 / BRANCH_TEMPERATURE)
        if stone == 0:
            odds[step.best] *= 1e-6
        if odds.any():
            board.play(rng.choice(len(odds), p=odds / odds.sum()))
    return board


def labelled(line: list[Step]) -> Iterator[tuple[Any, ...]]:
    """A position's target blends its own value with those that follow it."""
    for_black = None
    for board, best, value in reversed(line):
        sign, target = 1 if board.to_move == "black" else -1, value
        if for_black is not None and abs(value) < 1:
            target += FORESIGHT * (sign * for_black - value)
        for_black = sign * target
        yield board.to_array(), sign, board.stones_left, best, value, target


def play(engine: gk.agents.Engine, rule: str, size: int, positions: int, seed: list[int]) -> Arrays:
    """At least so many `positions`."""
    rng = np.random.default_rng(seed)
    rows: list[tuple[Any, ...]] = []
    while len(rows) < positions:
        line = list(best_play(engine, opening(rule, size, rng), rng))
        rows += labelled(line)
        for step in line:
            if abs(step.value) < 1 and rng.random() < BRANCH_SHARE:
                aside = best_play(engine, branch(step, rng), rng)
                rows += labelled(list(islice(aside, BRANCH_LENGTH)))
    types = {"grids": "i1", "movers": "i1", "stones_left": "i1", "best": "i2"}
    types |= {"values": "f4", "targets": "f4"}
    columns = zip(types.items(), zip(*rows, strict=True), strict=True)
    return {name: np.array(column, kind) for (name, kind), column in columns}


def save_games(path: Path, *job: Any) -> None:
    """`play`, into a file that is either whole or absent."""
    with (unfinished := path.with_suffix(".part")).open("wb") as file:
        arrays: dict[str, Any] = play(*job)
        np.savez_compressed(file, **arrays)
    unfinished.replace(path)
