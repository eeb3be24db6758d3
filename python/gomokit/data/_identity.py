"""Telling one network from another by its answers, so that a folder never mixes their games."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from gomokit import _core
from gomokit._arrays.batch import feature_planes
from gomokit._core import Board
from gomokit._support.exclusive import exclusively
from gomokit._support.setting import Setting
from gomokit.agents._agent import Roster, ask
from gomokit.agents._evaluator import answers, in_core

# The setting that holds them, with an entry for each player that lives in Python.
ANSWERS = "player answers"

# Rows of numbers for some positions, and then how much each column varied between tries. `None` is
# for a player that is not known so: a program, an agent that moves at random, or the built-in
# network, whose weights have a digest.
_Answers: TypeAlias = list[list[float]] | None

_STONES, _TRIES = [1, 2, 5, 6], 4
# One network's answers differ a little with the threads and the processor.
_TOLERANCE = 1e-4
_LEAST_LOGIT = -50


def answers_of(roster: Roster, parallel: int, asks_agents: bool) -> list[_Answers]:
    boards = _positions(roster.setting)
    found: list[_Answers] = []
    for agent, _, is_program in roster.hosts:
        if hasattr(agent, "evaluator") and in_core(agent.evaluator):
            found.append(None)
        elif hasattr(agent, "evaluator"):
            tries = [_evaluations(agent, boards[: len(_STONES)], parallel) for _ in range(_TRIES)]
            rows = np.vstack([tries[0], np.ptp(tries, axis=0).max(0)])
            found.append(rows.round(6).tolist())
        elif asks_agents and not is_program and (moves := _moves(agent, boards)):
            found.append([moves, [0] * len(moves)] if moves == _moves(agent, boards) else None)
        else:
            found.append(None)
    return found


def reconciled(settings: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """`settings`, with the `stored` answers if they may be those of the same players."""
    ours, theirs = settings.get(ANSWERS, []), stored.get(ANSWERS, [])
    is_same = len(ours) == len(theirs) > 0 and all(map(_agree, ours, theirs))
    return settings | {ANSWERS: theirs} if is_same else settings


def _agree(ours: _Answers, theirs: _Answers) -> bool:
    if ours is None or theirs is None:
        return True
    if np.shape(ours) != np.shape(theirs):
        return False
    slack = _TOLERANCE + 2 * np.add(ours[-1], theirs[-1])
    return bool(np.isclose(ours[:-1], theirs[:-1], _TOLERANCE, slack).all())


def _positions(setting: Setting) -> list[Board]:
    stones = [min(count, setting.size**2 // 3) for count in _STONES * 2]
    return [_core.opening_boards(setting, n, [seed], 1)[0] for seed, n in enumerate(stones)]


def _evaluations(agent: Any, boards: list[Board], parallel: int) -> list[list[float]]:
    """For each board the value, and two fixed mixtures of the logits."""
    area = boards[0].size ** 2
    draws = _core.uniforms(np.arange(2 * area, dtype=np.uint64)).reshape(area, 2)
    mixtures, found = (2 * draws - 1) / area**0.5, []
    for first in range(0, len(boards), parallel):
        planes = feature_planes(boards[first : first + parallel], agent.planes, np.float32)
        with exclusively(agent.evaluator):
            logits, values = answers(agent.evaluator, planes, getattr(agent, "pad", False))
            _core.check_answers(logits, values)
            logits = np.nan_to_num(logits.astype(np.float64), neginf=-1e30)
            mixed = (logits - logits.max(1, keepdims=True)).clip(_LEAST_LOGIT) @ mixtures
            found += np.column_stack([values, mixed]).tolist()
    return found


def _moves(agent: Any, boards: list[Board]) -> list[float] | None:
    try:
        return [board.action(ask(agent, [board], [0], 1)[0]) for board in boards]
    except Exception:  # It may know only its own games. A real fault will show in those.
        return None
