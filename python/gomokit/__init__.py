"""Exact, fast Gomoku, Renju and Connect6 for reinforcement learning.

>>> import gomokit as gk
>>> gk.Board("h8 a1 i8 a3 j9 a5 j10 a7", rule="renju").forbidden()
{'j8': 'double_three'}
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gomokit import _core, agents, openings
from gomokit._batch import (
    count_shapes,
    evaluate,
    feature_planes,
    forbidden_points,
    legal_masks,
    point_shapes,
    winners,
)
from gomokit._core import Board, IllegalMoveError, line_shape, plane_names, shape_names
from gomokit._symmetry import transform, transform_policy
from gomokit.envs import Env, VectorEnv

__version__: str = _core.VERSION

# These are imported when first used, so that an environment does not wait for them.
_LAZY = {
    "arena": "_arena",
    "Match": "_match",
    "MCTS": "_mcts",
    **dict.fromkeys(["Analysis", "Solution", "analyse", "solve"], "_scoring"),
    "play": "_widget",
    "review": "_review",
    **dict.fromkeys(["Dataset", "DatasetError", "convert", "generate"], "data"),
    **dict.fromkeys(["Game", "RecordError", "read_games", "write_games"], "records"),
}

if TYPE_CHECKING:
    from gomokit._arena import arena
    from gomokit._match import Match
    from gomokit._mcts import MCTS
    from gomokit._review import review
    from gomokit._scoring import Analysis, Solution, analyse, solve
    from gomokit._widget import play
    from gomokit.data import Dataset, DatasetError, convert, generate
    from gomokit.records import Game, RecordError, read_games, write_games
else:

    def __getattr__(name: str) -> Any:
        if name in ("data", "pettingzoo", "records", "sb3", "torch"):
            return import_module(f"gomokit.{name}")
        if name not in _LAZY:
            raise AttributeError(f"module 'gomokit' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"gomokit.{_LAZY[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return list({*globals(), *_LAZY})


__all__ = [
    "MCTS",
    "Analysis",
    "Board",
    "Dataset",
    "DatasetError",
    "Env",
    "Game",
    "IllegalMoveError",
    "Match",
    "RecordError",
    "Solution",
    "VectorEnv",
    "agents",
    "analyse",
    "arena",
    "convert",
    "count_shapes",
    "evaluate",
    "feature_planes",
    "forbidden_points",
    "generate",
    "legal_masks",
    "line_shape",
    "openings",
    "plane_names",
    "play",
    "point_shapes",
    "read_games",
    "review",
    "shape_names",
    "solve",
    "transform",
    "transform_policy",
    "winners",
    "write_games",
]
