"""What an agent is: for users, and for the environments, matches and self-play that it plays in."""

from __future__ import annotations

import inspect
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, TypeAlias

import numpy as np

from gomokit import _core
from gomokit._arrays.batch import evaluate
from gomokit._core import Board, IllegalMoveError
from gomokit._support import inputs
from gomokit._support.attributes import CheckedAttributes
from gomokit._support.exclusive import exclusively
from gomokit._support.setting import Setting

if TYPE_CHECKING:
    from numpy.typing import NDArray

Player: TypeAlias = str | Callable[[Board], Any]

# The limit that the caller of an agent has set. It reaches agents inside other agents too.
THREADS: ContextVar[int | None] = ContextVar("threads", default=None)

# Two batches of 1,024 keep an accelerator busy.
DEVICE_GAMES = 2048
_GAMES_WITHOUT_A_DEVICE = 256


class Choice(NamedTuple):
    """A move, the policy `(S*S,)` to learn there, and the mover's value."""

    action: int
    policy: NDArray[np.float32]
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
        return board.action(ask(self, [board], [0], 1)[0])

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class LibraryAgent(CheckedAttributes, BatchAgent):
    """The protocol of every player. A user's own gets it from the wrapper `UserAgent`."""

    @abstractmethod
    def _player(self, roster: Roster) -> _core.Player:
        """Describes it to the core, with its options as they are now."""

    @abstractmethod
    def _settings(self) -> dict[str, Any]:
        """What decides its play, as far as plain values can say."""

    def _labels(
        self, boards: list[Board], seeds: Sequence[int], threads: int | None
    ) -> list[Choice]:
        """The best moves, with what there is to learn."""
        return one_hot_choices(boards, ask(self, boards, seeds, threads))

    def _refusal(self, name: str) -> str | None:
        is_known = hasattr(type(self), name) or name in _parameters(type(self))
        return None if is_known else f"{type(self).__name__} has no option {name!r}"

    def __repr__(self) -> str:
        shown = {
            k: v for k, v in self._settings().items() if v is not None and (k, v) != ("workers", 1)
        }
        settings = (f"{name}={value!r}" for name, value in shown.items())
        return f"{type(self).__name__}({', '.join(settings)})"


_parameters = cache(lambda cls: inspect.signature(cls).parameters)


class NativeAgent(LibraryAgent):
    """An agent that lives in the core."""

    @abstractmethod
    def _native(self) -> _core.Player: ...

    def actions(self, boards: Sequence[Board], seeds: Sequence[int]) -> list[int]:
        return self._native().actions(boards, seeds, THREADS.get())

    def _player(self, roster: Roster) -> _core.Player:
        return roster.hosted(self) if roster.hosts_all else self._native()

    def _labels(
        self, boards: list[Board], seeds: Sequence[int], threads: int | None
    ) -> list[Choice]:
        return [Choice(**one) for one in self._native().choices(boards, seeds, threads)]


class UserAgent(LibraryAgent):
    """Any other callable, a subclass of ours that chooses its own moves included. Its answers are
    checked only when they are played."""

    def __init__(self, agent: Any) -> None:
        self.agent = agent
        # One with its own `__call__` must be asked through that.
        self._is_batched = isinstance(agent, BatchAgent) and is_ours(type(agent).__call__)

    def actions(self, boards: Sequence[Board], seeds: Sequence[int]) -> list[Any]:
        with exclusively(self.agent):
            if self._is_batched:
                return ask(self.agent, boards, seeds, THREADS.get())
            return [self.agent(board) for board in boards]

    def _player(self, roster: Roster) -> _core.Player:
        return roster.hosted(self, DEVICE_GAMES if self._is_batched else None)

    def _settings(self) -> dict[str, Any]:
        return self.agent._settings() if isinstance(self.agent, LibraryAgent) else {}

    def __repr__(self) -> str:
        return getattr(self.agent, "__qualname__", None) or repr(self.agent)


class Host(NamedTuple):
    """A player that the core asks for moves or evaluations.

    `batch` is how many games it is best asked about at once, if it gains from batches. A program
    plays one game at a time, so each series of games needs its own copy.
    """

    agent: Any
    batch: int | None
    is_program: bool


@dataclass
class Roster:
    """The players of some games. The core knows those in Python by their place in `hosts`.

    Attributes:
        starts: Positions that the players must accept.
        explore: Whether searches explore, as in self-play.
        hosts_all: Whether every move is asked for from Python, so that it can be timed or fail.
        threads: The lowest of the players' own limits.
    """

    setting: Setting
    starts: Sequence[Board] = ()
    explore: bool = False
    hosts_all: bool = False
    hosts: list[Host] = field(default_factory=list)
    threads: int | None = None

    def hosted(
        self, agent: LibraryAgent, batch: int | None = None, is_program: bool = False
    ) -> _core.Player:
        self.hosts.append(Host(agent, batch, is_program))
        return _core.Player.hosted(len(self.hosts) - 1)

    def games_in_play(self, parallel: int | None, programs: int) -> int:
        """What `parallel=` stands for, if so many copies of a program may run."""
        if parallel is not None:
            return inputs.count("parallel", parallel, least=1)
        has_program = any(host.is_program for host in self.hosts)
        usual = programs if has_program else _GAMES_WITHOUT_A_DEVICE
        return min((host.batch for host in self.hosts if host.batch), default=usual)

    @property
    def fills_a_device(self) -> bool:
        return any(host.batch for host in self.hosts)

    def evaluate(self, host: int, planes: NDArray[Any]) -> _core.Evaluations:
        evaluations: _core.Evaluations = self.hosts[host].agent._evaluate(planes)
        return evaluations


class SeriesHost(NamedTuple):
    """What a series of games calls in Python, and how much it does at once. `take` gets the games
    as they end, in any order, and stops the series by returning False."""

    evaluate: Callable[[int, NDArray[Any]], _core.Evaluations]
    ask: Callable[[int, list[Board], list[int]], Sequence[int | str | Choice]]
    take: Callable[[list[_core.FinishedGame]], bool]
    parallel: int
    threads: int | None


def is_ours(function: object) -> bool:
    return str(getattr(function, "__module__", "")).startswith("gomokit.")


def ask(
    agent: BatchAgent, boards: Sequence[Board], seeds: Sequence[int], threads: int | None
) -> list[Any]:
    """The agent's answers, one for each board. They are checked only when they are played."""
    token = THREADS.set(threads)
    try:
        answer = agent.actions([board.copy() for board in boards], seeds)
        if not isinstance(answer, Iterable):
            raise TypeError(f"{agent!r} must return an action for each board, not {answer!r}")
        actions = list(answer)
    finally:
        THREADS.reset(token)
    if len(actions) != len(boards):
        raise ValueError(f"{agent!r} returned {len(actions)} actions for {len(boards)} boards")
    return actions


def described(agent: LibraryAgent) -> dict[str, Any]:
    """An agent's public name and settings, as shards store them."""
    own = agent.agent if isinstance(agent, UserAgent) else agent
    settings = agent._settings()
    name = settings.pop("name", None) or getattr(own, "__qualname__", type(own).__qualname__)
    named = {"player": name} | {f"player {option}": value for option, value in settings.items()}
    # As they come back from a shard, so that the two compare equal.
    stored: dict[str, Any] = json.loads(json.dumps(named))
    return stored


def check_playable(board: Board) -> None:
    if not isinstance(board, Board):
        raise TypeError(f"expected a Board, not {type(board).__name__}")
    if board.is_over:
        raise IllegalMoveError("there is no move: the game is over")


def one_hot_choices(boards: list[Board], points: Sequence[Any]) -> list[Choice]:
    """For moves with no search behind them: the move itself as the policy, and a static value."""
    actions = [board.action(point) for board, point in zip(boards, points, strict=True)]
    policy = np.zeros((len(boards), boards[0].size ** 2), np.float32)
    policy[np.arange(len(boards)), actions] = 1
    return list(map(Choice, actions, policy, evaluate(boards, threads=1).tolist()))
