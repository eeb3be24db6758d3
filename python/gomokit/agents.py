"""Players. An agent is any callable that takes a `Board` and returns the mover's action."""

from collections.abc import Callable

from gomokit import _core, _inputs

__all__ = ["get"]


def get(name: str, seed: int | None = 0) -> Callable[[_core.Board], int]:
    """The built-in agent "random", "blocker" or "greedy". `seed` decides its ties.

    >>> board = _core.Board("h8 a1 h9 a3 h10 a5 h11 h7")
    >>> board.name(get("blocker")(board))
    'h12'
    """
    return _core.Agent(name, _inputs.seed(seed))
