"""A network's policy as an agent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gomokit import _core
from gomokit._arrays.batch import feature_planes, legal_masks, network_answers
from gomokit._core import Board, IllegalMoveError
from gomokit._support import inputs
from gomokit._support import weights as other_weights
from gomokit._support.exclusive import exclusively
from gomokit._support.stored import stored
from gomokit.agents._agent import DEVICE_GAMES, THREADS, Choice, LibraryAgent, Roster
from gomokit.agents._evaluator import (
    Evaluator,
    answers,
    check_evaluator,
    held_weights,
    in_core,
    network_settings,
    takes_bytes,
    unproven,
)

if TYPE_CHECKING:
    from numpy.typing import NDArray


@stored("gomokit.agents")
class Policy(LibraryAgent):
    """Plays the legal move with the evaluator's highest logit, without search; or, with a
    `temperature`, draws it from the softmax of `logits / temperature`.

    In a vector environment, the arena and `generate`, one call serves all waiting games.
    The evaluator `None` is the built-in network, with its own `weights` or those of a file. Unlike
    `priors`, it does not look ahead, and is not made to take a win or to block one.

    >>> corner = lambda planes: (-np.arange(225.0)[None], np.zeros(1))
    >>> Policy(corner)(Board("a15"))
    1
    """

    weights = other_weights.Attribute()

    def __init__(
        self,
        evaluator: Evaluator | None,
        planes: str | Sequence[str] = "stones",
        temperature: float = 0.0,
        seed: int | None = 0,
        *,
        weights: other_weights.Source = None,
    ) -> None:
        super().__init__(seed)
        self.evaluator, self.planes, self.weights = evaluator, inputs.planes(planes), weights
        self.temperature = inputs.amount("temperature", temperature)
        check_evaluator(self)

    def actions(self, boards: Sequence[Board], seeds: Sequence[int]) -> list[int]:
        return self._judge(list(boards), seeds, THREADS.get())[0]

    def _player(self, roster: Roster) -> _core.Player:
        return roster.hosted(self, DEVICE_GAMES)

    def _labels(
        self, boards: list[Board], seeds: Sequence[int], threads: int | None
    ) -> list[Choice]:
        actions, logits, values = self._judge(boards, seeds, threads)
        odds = np.exp(logits, dtype=np.float64)
        policy = (odds / odds.sum(1, keepdims=True)).astype(np.float32)
        return list(map(Choice, actions, policy, unproven(values).tolist()))

    def _judge(
        self, boards: list[Board], seeds: Sequence[int], threads: int | None
    ) -> tuple[list[int], NDArray[Any], NDArray[Any]]:
        """The moves, the logits with the best legal one at 0, and the values."""
        if not boards:
            return [], np.empty((0, 0)), np.empty(0)
        raw, values = self._answers(boards, threads)
        legal = legal_masks(boards, threads=threads)
        if not legal.any(1).all():
            raise IllegalMoveError("there is no move: the game is over")
        logits = np.where(legal, np.maximum(raw, np.float32(-1e30)), np.float32(-np.inf))
        with np.errstate(over="ignore"):
            logits -= logits.max(1, keepdims=True)
        if not inputs.amount("temperature", self.temperature):
            return logits.argmax(1).tolist(), logits, values
        totals = np.exp(logits.astype(np.float64) / self.temperature).cumsum(1)
        draws = 0.999999 * _core.uniforms(_core.move_seeds(inputs.seed(self.seed), boards, seeds))
        return (totals > draws[:, None] * totals[:, -1:]).argmax(1).tolist(), logits, values

    def _answers(
        self, boards: list[Board], threads: int | None
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        check_evaluator(self)
        if in_core(self.evaluator):
            return network_answers(boards, other_weights.networks(held_weights(self)), threads)
        assert self.evaluator is not None
        dtype = np.uint8 if takes_bytes(self.evaluator) else np.float32
        planes = feature_planes(boards, self.planes, dtype, threads=threads)
        with exclusively(self.evaluator):
            logits, values = answers(self.evaluator, planes)
            _core.check_answers(logits, values)
            return logits.copy(), values.copy()

    def _settings(self) -> dict[str, Any]:
        settings = {"planes": self.planes, "temperature": self.temperature, "seed": self.seed}
        return settings | (network_settings(self) if in_core(self.evaluator) else {})

    def __getstate__(self) -> dict[str, Any]:
        return other_weights.packed(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(other_weights.unpacked(state))
