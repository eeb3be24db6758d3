"""The built-in alpha-beta engine as an agent."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs
from gomokit._support import weights as other_weights
from gomokit._support.stored import stored
from gomokit.agents._agent import NativeAgent, check_playable

if TYPE_CHECKING:
    from gomokit._search.results import Analysis
    from gomokit._search.scoring import Points

_NODES = 10_000
_FORGOTTEN = dict.fromkeys(["_analysed", "_played", "_remembered"])


@stored("gomokit.agents")
class Engine(NativeAgent):
    """Plays by the search of `gomokit.analyse`, by default with 10,000 nodes a move.

    `seed` decides its ties. With `nodes` alone, the same board always gets the same move; with
    `seconds`, each move builds on what the earlier ones found. `workers` threads search each
    position together, which needs `seconds`. `weights` replace the built-in ones: those of a file,
    or those that a `gomokit.torch.LineNetwork` has at each call.

    >>> board = Board("h8 a1 i8 a3 j8 g8 k8")
    >>> board.name(Engine(nodes=1000)(board))
    'l8'
    """

    weights = other_weights.Attribute()
    _weights: Any
    # What its analyses have found, apart from that what its moves have, and with which weights.
    _analysed: _core.Memory | None = None
    _played: _core.Memory | None = None
    _remembered: other_weights.Weights | None = None

    def __init__(
        self,
        nodes: int | None = None,
        seconds: float | None = None,
        seed: int | None = 0,
        *,
        workers: int = 1,
        weights: other_weights.Source = None,
    ) -> None:
        super().__init__(seed)
        nodes = _NODES if nodes is None and seconds is None else nodes
        self.nodes = None if nodes is None else inputs.count("nodes", nodes, least=1)
        self.seconds = None if seconds is None else inputs.amount("seconds", seconds)
        self.workers = inputs.count("workers", workers, least=1)
        self.weights = weights
        self._native()  # Refuses a bad budget now, not in the middle of a game.

    def analyse(
        self,
        board: Board,
        *,
        top: int = 1,
        moves: Points | None = None,
        exclude: Points | None = None,
        on_depth: Callable[[Analysis], object] | None = None,
    ) -> Analysis:
        """As `gomokit.analyse` with this engine's budget, but keeping what earlier calls found.

        So a position that was seen before, or one that follows from it, is searched more deeply.
        The engine's own moves are not affected.
        """
        from gomokit._search.scoring import examine

        if not isinstance(board, Board):
            raise TypeError(f"expected a Board, not {type(board).__name__}")
        networks = self._networks()
        self._analysed = self._analysed or _core.Memory()
        found = examine(
            board,
            self._search_settings()["nodes"],
            self.seconds,
            top,
            threads=1,
            moves=moves,
            exclude=exclude,
            on_depth=on_depth,
            workers=self.workers,
            memory=self._analysed,
            network=networks,
        )
        return cast("Analysis", found)

    def swap2(self, board: Board) -> str | list[int]:
        """A turn in a swap2 opening: the colour it takes, or the actions of the stones it places.

        It places three level stones on an empty board, and two more if three are level.
        """
        check_playable(board)
        game, area = _core.OpeningGame.in_swap2(board), board.size**2
        plan = game.plan(self._native())
        if plan == [area + 2]:
            plan = game.after(area + 2).plan(self._native())
        return plan if plan[0] < area else ["black", "white"][plan[0] - area]

    def _settings(self) -> dict[str, Any]:
        return self._search_settings() | {"weights": other_weights.digest(self._weights)}

    def _search_settings(self) -> dict[str, Any]:
        """Read at each move, so that assignments take effect."""
        nodes = _NODES if self.nodes is None and self.seconds is None else self.nodes
        return {
            "nodes": nodes,
            "seconds": self.seconds,
            "seed": inputs.seed(self.seed),
            "workers": inputs.count("workers", self.workers, least=1),
        }

    def _networks(self) -> _core.Weights | None:
        """Forgets what other weights have found."""
        if (now := other_weights.current(self._weights)) is not self._remembered:
            self._analysed, self._played, self._remembered = None, None, now
        return now.networks if now else None

    def _native(self) -> _core.Player:
        networks = self._networks()
        if self.seconds is not None:
            self._played = self._played or _core.Memory()
        memory = None if self.seconds is None else self._played
        return _core.Player.engine(**self._search_settings(), weights=networks, memory=memory)

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts with nothing remembered."""
        return other_weights.packed(self) | _FORGOTTEN

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(other_weights.unpacked(state) | _FORGOTTEN)
