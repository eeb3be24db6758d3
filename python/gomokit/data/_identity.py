"""Telling one network from another by its answers, so that a folder never mixes their games."""

from __future__ import annotations

from typing import Any

import numpy as np

from gomokit import _core
from gomokit._arrays.batch import feature_planes
from gomokit._core import Board
from gomokit._support.exclusive import exclusively
from gomokit._support.setting import Setting
from gomokit.agents._agent import Roster, ask
from gomokit.agents._evaluator import answers

# The setting that holds them: a list of numbers for each player that lives in Python.
ANSWERS = "player answers"

_STONES = [1, 2, 5, 6]
# One network's answers differ a little with the threads and the processor.
_TOLERANCE = 1e-4
_MOST_LOGIT = 50


def answers_of(roster: Roster, parallel: int, asks_agents: bool) -> list[list[float] | None]:
    """`None` is for a player that cannot be known so: a program, or one that draws at random."""
    boards, found = _positions(roster.setting), []
    for agent, _, is_program in roster.hosts:
        tries: list[list[float] | None] = [None]
        if hasattr(agent, "evaluator"):
            tries = [_evaluations(agent, boards[: len(_STONES)], parallel) for _ in range(2)]
        elif asks_agents and not is_program:
            tries = [_moves(agent, boards) for _ in range(2)]
        found.append(tries[0] if _agree(tries[0], tries[-1]) else None)
    return found


def reconciled(settings: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """`settings`, with the `stored` answers if they may be those of the same players."""
    ours, theirs = settings.get(ANSWERS, []), stored.get(ANSWERS, [])
    is_same = len(ours) == len(theirs) > 0 and all(map(_agree, ours, theirs))
    return settings | {ANSWERS: theirs} if is_same else settings


def _agree(ours: list[float] | None, theirs: list[float] | None) -> bool:
    if ours is None or theirs is None:
        return True
    return len(ours) == len(theirs) and np.allclose(ours, theirs, _TOLERANCE, _TOLERANCE)


def _positions(setting: Setting) -> list[Board]:
    stones = [min(count, setting.size**2 // 3) for count in _STONES * 2]
    return [_core.opening_boards(setting, n, [seed], 1)[0] for seed, n in enumerate(stones)]


def _evaluations(agent: Any, boards: list[Board], parallel: int) -> list[float]:
    """For each board the value, and two fixed mixtures of the logits."""
    area = boards[0].size ** 2
    draws = _core.uniforms(np.arange(2 * area, dtype=np.uint64)).reshape(area, 2)
    mixtures, found = (2 * draws - 1) / area**0.5, []
    for first in range(0, len(boards), parallel):
        planes = feature_planes(boards[first : first + parallel], agent.planes, np.float32)
        with exclusively(agent.evaluator):
            logits, values = answers(agent.evaluator, planes, getattr(agent, "pad", False))
            mixed = logits.clip(-_MOST_LOGIT, _MOST_LOGIT) @ mixtures
            found += np.column_stack([values, mixed]).round(6).ravel().tolist()
    return found


def _moves(agent: Any, boards: list[Board]) -> list[float] | None:
    try:
        return [board.action(ask(agent, [board], [0], 1)[0]) for board in boards]
    except Exception:  # It may know only its own games. A real fault will show in those.
        return None
