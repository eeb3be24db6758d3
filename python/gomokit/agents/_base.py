"""Agents that choose for many boards at once."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, TypeAlias, TypeGuard

import numpy as np

from gomokit import _core
from gomokit._arrays.batch import evaluate
from gomokit._core import Board, IllegalMoveError
from gomokit._support import inputs

if TYPE_CHECKING:
    from numpy.typing import NDArray

Player: TypeAlias = str | Callable[[Board], Any]

# The limit that the caller of an agent has set. It reaches agents inside other agents too.
THREADS: ContextVar[int | None] = ContextVar("threads", default=None)


# Two batches of 1,024 keep an accelerator busy. Large searches get fewer, to fit this much memory.
_GAMES_IN_PLAY, _TREE_BYTES = 2048, 2**30
_GAMES_WITHOUT_A_DEVICE = 256


class Choice(NamedTuple):
    """A move, the policy `(S*S,)` to learn there if there is one, and the mover's value."""

    action: int
    policy: NDArray[np.float32] | None
    value: float


class BatchAgent(ABC):
    """An agent that moves in many games at once. Environments, `arena` and `generate` ask it once
    for all the games that wait for it. Called with one board, it gives one action.

    >>> class FirstPoint(BatchAgent):
    ...     def actions(self, boards, seeds):
    ...         return [board.legal_actions()[0] for board in boards]
    >>> FirstPoint()(Board("a15"))
    1
    """

    seed = 0
    # Whether it gains from large batches, as a network does.
    _FILLS_A_DEVICE = True

    def __init_subclass__(cls) -> None:
        # A subclass with its own `actions` is asked through that, not by its parent's shortcuts.
        for shortcut in ("_choices", "_native") if "actions" in vars(cls) else ():
            if shortcut not in vars(cls):
                setattr(cls, shortcut, getattr(BatchAgent, shortcut))

    def __init__(self, seed: int | None = 0) -> None:
        self.seed = inputs.seed(seed)

    @abstractmethod
    def actions(self, boards: Sequence[Board], seeds: Sequence[int]) -> Iterable[SupportsIndex]:
        """One action for each board. The boards are copies, of one rule and size, and none is over.

        A game keeps its 64-bit seed from move to move. Draw any random choice from that seed and
        the board, such as from `seed ^ board.key`, and results will not depend on the batches.
        """

    def __call__(self, board: Board) -> int:
        check_playable(board)
        return board.action(ask(self, [board.copy()], [0], 1)[0])

    def _choices(
        self, boards: list[Board], seeds: Sequence[int], threads: int | None
    ) -> list[Choice]:
        """The moves to learn from."""
        return plain_choices(boards, ask(self, [board.copy() for board in boards], seeds, threads))

    def _native(self, in_earnest: bool) -> dict[str, Any] | None:
        """What the core needs to play for it, in a match or in self-play, if the core can."""
        return None

    def _tree_bytes(self, size: int) -> int:
        """About how much memory it needs for each game in play."""
        return 0

    def _most_threads(self) -> int | None:
        """Its own limit, for a series of games that sets none."""
        return None

    def _deciders(self) -> list[BatchAgent]:
        """The agents that choose its moves."""
        return [self]

    def _settings(self) -> dict[str, Any]:
        """What decides its play, as far as plain values can say."""
        return {}

    def _move_seeds(self, boards: Sequence[Board], seeds: Sequence[int]) -> NDArray[np.uint64]:
        return _core.move_seeds(inputs.seed(self.seed), boards, seeds)

    def __repr__(self) -> str:
        settings = (f"{k}={v!r}" for k, v in self._settings().items() if v is not None)
        return f"{type(self).__name__}({', '.join(settings)})"


class Native(BatchAgent):
    """An agent that lives in the core, which knows it by its settings."""

    _FILLS_A_DEVICE = False

    def actions(self, boards: Sequence[Board], seeds: Sequence[int]) -> list[int]:
        return _core.native_actions(self._for_the_core(), boards, seeds, THREADS.get())

    def _choices(
        self, boards: list[Board], seeds: Sequence[int], threads: int | None
    ) -> list[Choice]:
        choices = _core.native_choices(self._for_the_core(), boards, seeds, threads)
        return [Choice(*choice) for choice in choices]

    def _native(self, in_earnest: bool) -> dict[str, Any] | None:
        return self._for_the_core()

    def _for_the_core(self) -> dict[str, Any]:
        return self._settings()


class Builtin(Native):
    """One of the core's heuristic agents, with its random stream replaced by the games' seeds."""

    def __init__(self, agent: _core.Agent) -> None:
        self.name, seed = agent.__getnewargs__()
        super().__init__(seed)

    def _settings(self) -> dict[str, Any]:
        return {"name": self.name, "seed": self.seed}


class Callback(BatchAgent):
    """Any other callable. Its answers are checked only when they are played."""

    _FILLS_A_DEVICE = False

    def __init__(self, choose: Callable[[Board], Any]) -> None:
        super().__init__(0)
        self.choose = choose

    def actions(self, boards: Sequence[Board], seeds: Sequence[int]) -> list[int]:
        return [self.choose(board) for board in boards]

    def _settings(self) -> dict[str, Any]:
        named: Any = self.choose if hasattr(self.choose, "__qualname__") else type(self.choose)
        return {"name": named.__qualname__}


def ask(
    agent: BatchAgent, boards: list[Board], seeds: Sequence[int], threads: int | None
) -> list[Any]:
    """The agent's answers, one for each board. They are checked only when they are played."""
    token = THREADS.set(threads)
    try:
        answer = agent.actions(boards, seeds)
        if not isinstance(answer, Iterable):
            raise TypeError(f"{agent!r} must return an action for each board, not {answer!r}")
        actions = list(answer)
    finally:
        THREADS.reset(token)
    if len(actions) != len(boards):
        raise ValueError(f"{agent!r} returned {len(actions)} actions for {len(boards)} boards")
    return actions


def games_in_play(parallel: int | None, players: Sequence[BatchAgent], size: int) -> int:
    """What `parallel=` stands for."""
    if parallel is not None:
        return inputs.count("parallel", parallel, least=1)
    players = [decider for player in players for decider in player._deciders()]
    if not any(player._FILLS_A_DEVICE for player in players):
        return _GAMES_WITHOUT_A_DEVICE
    needed = max(1, *(player._tree_bytes(size) for player in players))
    return max(1, min(_GAMES_IN_PLAY, _TREE_BYTES // needed))


def series_threads(threads: int | None, players: Sequence[BatchAgent]) -> int | None:
    """The players of a series share its threads, so the lowest of their own limits counts."""
    return threads or min(filter(None, (one._most_threads() for one in players)), default=None)


def is_batched(agent: object) -> TypeGuard[BatchAgent]:
    """A user's subclass with its own `__call__` must be asked through that, board by board."""
    return isinstance(agent, BatchAgent) and type(agent).__call__ is BatchAgent.__call__


def check_playable(board: Board) -> None:
    if not isinstance(board, Board):
        raise TypeError(f"expected a Board, not {type(board).__name__}")
    if board.is_over:
        raise IllegalMoveError("there is no move: the game is over")


def plain_choices(boards: list[Board], points: Sequence[Any]) -> list[Choice]:
    """For moves with no search behind them: the move itself as the policy, and a static value."""
    actions = [board.action(point) for board, point in zip(boards, points, strict=True)]
    policy = np.zeros((len(boards), boards[0].size ** 2), np.float32)
    policy[np.arange(len(boards)), actions] = 1
    return list(map(Choice, actions, policy, evaluate(boards, threads=1).tolist()))
