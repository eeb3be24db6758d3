"""Tree search with a network, on many boards at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs
from gomokit.agents._base import THREADS, BatchAgent, Choice
from gomokit.agents._evaluator import Evaluator, answers, check_evaluator

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MOST_SIMULATIONS = 10_000_000
_METHODS = ["gumbel", "puct"]
IN_EARNEST = {"noise": 0.0, "temperature": 0.0, "quick_share": 0.0, "reuse": False}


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
    # The defaults serve pickles that are older than these fields.
    visits: NDArray[np.int64] = None  # type: ignore[assignment]
    q: NDArray[np.float32] = None  # type: ignore[assignment]
    prior: NDArray[np.float32] = None  # type: ignore[assignment]


class MCTS(BatchAgent):
    """Monte Carlo tree search. Each call of `evaluator` gets leaves from every unfinished search.

    Args:
        evaluator: Maps float32 planes `(B, C, S, S)` to logits `(B, S*S)` and values `(B,)`.
            `None` is the built-in network, which needs no planes and never calls Python.
        simulations: For each search, beside those kept from the search before.
        method: "gumbel" or "puct".
        planes: The planes that `evaluator` expects.
        noise: The scale of the Gumbel noise, by default 1; or in PUCT the weight of the Dirichlet
            noise, by default 0.25.
        temperature: Above 0, the move is drawn from `policy ** (1 / temperature)`.
        symmetry: Whether each leaf is shown under a random symmetry.
        reuse: Whether a search keeps the subtree of the search before, where a game has gone on.
        quick_share: Playout-cap randomisation: the share of searches that have no noise and only
            `quick_simulations`, by default a quarter of `simulations`.
        candidates, value_scale, visit_constant, rescale: Gumbel search's root moves, and how much
            values count against logits; `rescale` stretches each node's values over [0, 1].
        exploration: PUCT's constant.
        leaves: The most leaves from each tree in a call.
        pad: Whether batches are padded to a power of two, so that they have few shapes.

    Called as an agent, it searches in full, with no noise and no temperature. Each option is also
    an attribute, and assigning to it takes effect from the next search.

    >>> uniform = lambda planes: (np.zeros((len(planes), 225)), np.zeros(len(planes)))
    >>> board = Board("h8 a1 i8 a3 j8 g8 k8")
    >>> board.name(MCTS(uniform).search([board]).actions[0])
    'l8'
    """

    def __init__(
        self,
        evaluator: Evaluator | None,
        simulations: int = 64,
        method: str = "gumbel",
        planes: str | Sequence[str] = "stones",
        seed: int | None = 0,
        *,
        noise: float | None = None,
        temperature: float = 0.0,
        symmetry: bool = False,
        reuse: bool = True,
        quick_share: float = 0.0,
        quick_simulations: int | None = None,
        candidates: int = 16,
        value_scale: float = 0.1,
        visit_constant: float = 50.0,
        rescale: bool = False,
        exploration: float = 1.5,
        threads: int | None = None,
        leaves: int = 1,
        pad: bool = False,
    ) -> None:
        super().__init__(seed)
        self.evaluator, self.planes = (
            None if evaluator is None else check_evaluator(evaluator),
            inputs.planes(planes),
        )
        self._forest, self._searches = _core.Forest(), 0
        self._configure(
            simulations=simulations,
            method=method,
            noise=noise,
            temperature=temperature,
            symmetry=symmetry,
            reuse=reuse,
            quick_share=quick_share,
            quick_simulations=quick_simulations,
            candidates=candidates,
            value_scale=value_scale,
            visit_constant=visit_constant,
            rescale=rescale,
            exploration=exploration,
            threads=threads,
            leaves=leaves,
            pad=pad,
        )
        self._shown_planes()

    def search(self, boards: Board | Iterable[Board], seconds: float | None = None) -> SearchResult:
        """Searches boards of one rule and size. One board in gives no batch axis out.

        The search ends after its simulations or after `seconds`, whichever comes first. Each call
        draws new noise. A board keeps the tree of the one in its place in the last call.
        """
        if isinstance(boards, Board):
            found = self.search([boards], seconds)
            return SearchResult(*(array[0] for array in vars(found).values()))
        boards = inputs.boards(boards)
        first = inputs.child_seed(inputs.seed(self.seed), self._searches)
        games = [(index, (first + index) % 2**64) for index in range(len(boards))]
        forest = self._forest if self._options["reuse"] else _core.Forest()
        result = self._run(forest, boards, games, self._options, seconds, None)
        self._searches += 1
        return result

    def actions(self, boards: Sequence[Board], seeds: Sequence[int]) -> list[int]:
        options = {**self._options, **IN_EARNEST}
        actions: list[int] = self._fresh(boards, seeds, options, THREADS.get()).actions.tolist()
        return actions

    def _choices(
        self, boards: list[Board], seeds: Sequence[int], threads: int | None
    ) -> list[Choice]:
        found = self._fresh(boards, seeds, self._options, threads)
        rows = zip(
            found.actions.tolist(), found.policy, found.value.tolist(), found.full, strict=True
        )
        return [Choice(a, dense if is_full else None, value) for a, dense, value, is_full in rows]

    def _native(self, in_earnest: bool) -> dict[str, Any] | None:
        options = {**self._options, **(IN_EARNEST if in_earnest else {})}
        return {
            "options": options,
            "planes": self._shown_planes(),
            "reuse": options["reuse"],
            "seed": inputs.seed(self.seed),
            "evaluate": lambda planes: (*self._evaluate(planes), []),
        }

    def _most_threads(self) -> int | None:
        threads: int | None = self._options["threads"]
        return threads

    def _tree_bytes(self, size: int) -> int:
        # A kept subtree adds about half, and each leaf that waits has its planes.
        options = self._options
        nodes = 1.5 * options["simulations"] + 32 * options["leaves"]
        return int(nodes * (4 * size**2 + 200))

    def _fresh(
        self,
        boards: Sequence[Board],
        seeds: Sequence[int],
        options: dict[str, Any],
        threads: int | None,
    ) -> SearchResult:
        games = list(enumerate(self._move_seeds(boards, seeds).tolist()))
        return self._run(_core.Forest(), list(boards), games, options, None, threads)

    def _run(
        self,
        forest: _core.Forest,
        boards: list[Board],
        games: list[tuple[int, int]],
        options: dict[str, Any],
        seconds: float | None,
        threads: int | None,
    ) -> SearchResult:
        limits = seconds, threads or options["threads"]
        found = forest.search(boards, games, self._evaluate, self._shown_planes(), options, *limits)
        return SearchResult(*found)

    def _evaluate(self, planes: NDArray[np.float32]) -> tuple[NDArray[Any], NDArray[Any]]:
        assert self.evaluator is not None
        return answers(self.evaluator, planes, self._options["pad"])

    def _shown_planes(self) -> str | Sequence[str] | None:
        """`None` tells the core to use the built-in network."""
        if self.evaluator is not None:
            return self.planes
        if self.planes != "stones" or self._options["pad"]:
            raise ValueError(
                "planes and pad are for an evaluator; the built-in network has its own"
            )
        return None

    def _configure(self, **given: Any) -> None:
        """`given` keeps the `None` of a default that follows another option."""
        vars(self).update(_options=_checked(given), _given=given)

    def _settings(self) -> dict[str, Any]:
        # Shards store these. What cannot change a game is left out, and so is the usual one leaf.
        options = {**self._options, "planes": self._shown_planes(), "seed": self.seed}
        unstored = ["threads", "pad", *(["leaves"] if options["leaves"] == 1 else [])]
        return {name: value for name, value in options.items() if name not in unstored}

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_options", ()):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self._options[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self).get("_options", ()):
            self._configure(**{**self._given, name: value})
            return
        super().__setattr__(name, value)
        if name in ("evaluator", "planes"):  # The kept trees hold another network's answers.
            self._forest = _core.Forest()

    def __repr__(self) -> str:
        return "MCTS(simulations={simulations}, method={method!r})".format_map(self._options)

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts without trees."""
        return {**vars(self), "_forest": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _forest=_core.Forest())
        if "_given" not in state:  # The first release kept two options apart, and lacked two.
            apart = {name: vars(self).pop(f"_{name}") for name in ("reuse", "threads")}
            self._configure(**self._options, **apart, leaves=1, pad=False)


def _checked(given: dict[str, Any]) -> dict[str, Any]:
    inputs.check_choice("method", given["method"], _METHODS)
    _core.thread_count(given["threads"])
    simulations = inputs.count("simulations", given["simulations"], 1, _MOST_SIMULATIONS)
    usual_noise, most_noise = (1.0, 1e6) if given["method"] == "gumbel" else (0.25, 1.0)
    usual = {"noise": usual_noise, "quick_simulations": max(1, simulations // 4)}
    options = {**given, **{name: usual[name] for name in usual if given[name] is None}}
    amounts = {"noise": most_noise, "quick_share": 0.99}
    amounts |= dict.fromkeys(["temperature", "value_scale", "visit_constant", "exploration"], 1e6)
    counts = {"quick_simulations": simulations, "candidates": 1000, "leaves": 65_536}
    options |= {name: inputs.amount(name, options[name], most) for name, most in amounts.items()}
    options |= {name: inputs.count(name, options[name], 1, most) for name, most in counts.items()}
    options |= {name: bool(options[name]) for name in ("symmetry", "reuse", "rescale", "pad")}
    return {**options, "simulations": simulations}
