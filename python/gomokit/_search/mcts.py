"""Tree search with a network, on many boards at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gomokit import _core
from gomokit._core import Board
from gomokit._search.options import Option, amount, count, flag, schedule
from gomokit._support import inputs
from gomokit._support import weights as other_weights
from gomokit._support.exclusive import exclusively
from gomokit._support.setting import Setting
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
)

if TYPE_CHECKING:
    from numpy.typing import NDArray

# By default, no more games are in play than have trees of about this size.
_TREE_BYTES = 2**30


def _method(name: str, method: str) -> str:
    inputs.check_choice(name, method, ["gumbel", "puct"])
    return method


@stored()
@dataclass(frozen=True, eq=False)
class SearchResult:
    """What a search found, with a row for each board.

    Attributes:
        actions: The moves to play, `(N,)` int64.
        policy: The policy to learn, `(N, S*S)` float32.
        value: The movers' values, `(N,)` float32.
        full: Which searches were not quick ones, `(N,)` bool.
        visits: Each move's visits, with those kept from the search before, `(N, S*S)` int64.
        q: The mover's value after each move, `(N, S*S)` float32; NaN where it has no visit.
        prior: The evaluator's probabilities, without noise, `(N, S*S)` float32.
    """

    actions: NDArray[np.int64]
    policy: NDArray[np.float32]
    value: NDArray[np.float32]
    full: NDArray[np.bool_]
    visits: NDArray[np.int64]
    q: NDArray[np.float32]
    prior: NDArray[np.float32]


@stored()
@dataclass(eq=False, repr=False)
class MCTS(LibraryAgent):
    """Monte Carlo tree search. Each call of `evaluator` gets leaves from every unfinished search.

    Args:
        evaluator: Maps float32 planes `(B, C, S, S)` to logits `(B, S*S)` and values `(B,)`.
            `None` is the built-in network, which needs no planes and never calls Python.
            A `gomokit.torch.LineNetwork` runs in the same way, with the weights that it has now.
        simulations: For each search, beside those kept from the search before.
        method: "gumbel" or "puct".
        planes: The planes that `evaluator` expects.
        noise: The scale of the Gumbel noise, by default 1; or in PUCT the weight of the Dirichlet
            noise, by default 0.25.
        temperature: Above 0, the move is drawn from `policy ** (1 / temperature)`. A list goes by
            the number of moves played, and its last entry holds from there on.
        symmetry: Whether each leaf is shown under a random symmetry.
        reuse: Whether a search keeps the subtree of the search before, where a game has gone on.
        quick_share: Playout-cap randomisation: the share of searches that have no noise and only
            `quick_simulations`, by default a quarter of `simulations`.
        candidates, value_scale, visit_constant, rescale: Gumbel search's root moves, and how much
            values count against logits; `rescale` stretches each node's values over [0, 1]. The
            scale is 1 by default, or 0.1 with `rescale`.
        exploration: PUCT's constant.
        concentration: The sum of the parameters of PUCT's Dirichlet noise.
        first_play: The value that PUCT gives an untried move, such as AlphaZero's -1. By default
            it is the node's own, less KataGo's reduction.
        forced_playouts: KataGo's `k`, usually 2, for PUCT's forced root visits and pruned policy.
        tactics: If False, no block is forced and nothing is proven: only a game's end is known.
        leaves: The most leaves from each tree in a call, beside those that are known in advance.
        pad: Whether batches are padded to a power of two, so that they have few shapes.
        weights: A file of weights for the built-in network.

    Called as an agent, it searches in full, with no noise and no temperature. Each option is also
    an attribute, and assigning to it takes effect from the next search.

    >>> uniform = lambda planes: (np.zeros((len(planes), 225)), np.zeros(len(planes)))
    >>> board = Board("h8 a1 i8 a3 j8 g8 k8")
    >>> board.name(MCTS(uniform).search([board]).actions[0])
    'l8'
    """

    evaluator: Evaluator | None
    simulations: Option[int] = Option(64, count(10_000_000))
    method: Option[str] = Option("gumbel", _method)
    planes: Option[str | Sequence[str]] = Option("stones", lambda _, names: inputs.planes(names))
    seed: Option[Any] = Option(0, lambda _, seed: inputs.seed(seed))
    _: KW_ONLY
    noise: Option[Any] = Option(None, amount(), lambda one: 0.25 if one.method == "puct" else 1.0)
    temperature: Option[float | Sequence[float]] = Option(0.0, schedule)
    symmetry: Option[bool] = Option(False, flag)
    reuse: Option[bool] = Option(True, flag)
    quick_share: Option[float] = Option(0.0, amount(0.99))
    quick_simulations: Option[Any] = Option(None, count(), lambda one: one.simulations // 4 or 1)
    candidates: Option[int] = Option(16, count(1000))
    value_scale: Option[Any] = Option(None, amount(), lambda one: 0.1 if one.rescale else 1.0)
    visit_constant: Option[float] = Option(50.0, amount())
    rescale: Option[bool] = Option(False, flag)
    exploration: Option[float] = Option(1.5, amount())
    concentration: Option[float] = Option(10.8, amount(least=0.01))
    first_play: Option[float | None] = Option(None, amount(1, least=-1))
    forced_playouts: Option[float] = Option(0.0, amount())
    tactics: Option[bool] = Option(True, flag)
    threads: Option[int | None] = Option(None, count())
    leaves: Option[int] = Option(1, count(65_536))
    pad: Option[bool] = Option(False, flag)
    weights: other_weights.Attribute = other_weights.Attribute()

    # The weights that the kept trees were grown with. Without a type, it is no field.
    _grown_with = None

    def __post_init__(self) -> None:
        self._searches = 0
        self._check()

    def search(self, boards: Board | Iterable[Board], seconds: float | None = None) -> SearchResult:
        """Searches boards of one rule and size. One board in gives no batch axis out.

        The search ends after its simulations or after `seconds`, whichever comes first. Each call
        draws new noise. A board keeps the tree of the one in its place in the last call.
        """
        if isinstance(boards, Board):
            found = self.search([boards], seconds)
            return SearchResult(*(array[0] for array in vars(found).values()))
        boards = inputs.boards(boards)
        first = inputs.child_seed(self.seed, self._searches)
        seeds = [(first + index) % 2**64 for index in range(len(boards))]
        result = self._search(boards, seeds, True, seconds, None)
        self._searches += 1
        return result

    def actions(self, boards: Sequence[Board], seeds: Sequence[int]) -> list[int]:
        return [choice.action for choice in self._labels(list(boards), seeds, THREADS.get())]

    def _labels(
        self,
        boards: list[Board],
        seeds: Sequence[int],
        threads: int | None,
        seconds: float | None = None,
    ) -> list[Choice]:
        own = _core.move_seeds(self.seed, boards, seeds).tolist()
        found = self._search(boards, own, False, seconds, threads)
        return list(map(Choice, found.actions.tolist(), found.policy, found.value.tolist()))

    def _search(
        self,
        boards: list[Board],
        seeds: list[int],
        explore: bool,
        seconds: float | None,
        threads: int | None,
    ) -> SearchResult:
        setting = Setting.of(_core.Batch.of_boards(boards, None, None))
        player = self._player(Roster(setting, explore=explore))
        weights = other_weights.current(held_weights(self)) if in_core(self.evaluator) else None
        if weights is not self._grown_with:
            self._forest, self._grown_with = _core.Forest(), weights
        forest = self._forest if explore and self.reuse else _core.Forest()
        limits = seconds, threads or self.threads
        return SearchResult(**forest.search(player, boards, seeds, self._evaluate, *limits))

    def _player(self, roster: Roster) -> _core.Player:
        self._check()
        roster.threads = min(filter(None, [roster.threads, self.threads]), default=None)
        # A kept subtree adds about half, and each leaf that waits has its planes.
        nodes = 1.5 * self.simulations + 32 * self.leaves
        games = int(_TREE_BYTES / (nodes * (4 * roster.setting.size**2 + 200)))
        if in_core(self.evaluator) and not roster.hosts_all:
            evaluator = _core.Evaluator.network(other_weights.networks(held_weights(self)))
        else:
            hosted = roster.hosted(self, max(1, min(DEVICE_GAMES, games)))
            if roster.hosts_all:
                return hosted
            host = len(roster.hosts) - 1
            as_bytes = takes_bytes(self.evaluator)
            evaluator = _core.Evaluator.hosted(host, self.planes, roster.setting.rule, as_bytes)
        return _core.Player.tree(self, evaluator, self.seed, roster.explore)

    def _evaluate(self, planes: NDArray[Any]) -> _core.Evaluations:
        assert self.evaluator is not None
        with exclusively(self.evaluator):
            return _core.Evaluations(*answers(self.evaluator, planes, self.pad))

    def _check(self) -> None:
        """Refuses options that do not go together."""
        inputs.count("quick_simulations", self.quick_simulations, 1, self.simulations)
        inputs.amount("noise", self.noise, 1 if self.method == "puct" else 1e6)
        for name in ("concentration", "first_play", "forced_playouts"):
            if self.method != "puct" and getattr(self, name) != getattr(MCTS, name):
                raise ValueError(f"{name} is for method='puct', not {self.method!r}")
        check_evaluator(self)

    def _settings(self) -> dict[str, Any]:
        names = [name for name in _OPTIONS if name not in ("threads", "pad")]
        return {name: getattr(self, name) for name in names} | network_settings(self)

    def __setattr__(self, name: str, value: Any) -> None:
        before = dict(vars(self))
        super().__setattr__(name, value)
        if name in ("evaluator", "planes", "tactics"):  # The kept trees hold other answers.
            self._forest = _core.Forest()
        if name in (*_OPTIONS, "weights") and "_searches" in before:
            try:
                self._check()
            except ValueError:
                vars(self).update(before)
                raise

    def __repr__(self) -> str:
        return f"MCTS(simulations={self.simulations}, method={self.method!r})"

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts without trees."""
        return other_weights.packed(self) | {"_forest": None, "_grown_with": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(other_weights.unpacked(state), _forest=_core.Forest())


_OPTIONS = {name: member for name, member in vars(MCTS).items() if isinstance(member, Option)}
