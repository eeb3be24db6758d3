"""Exact, fast Gomoku, Renju and Connect6 for reinforcement learning.

>>> import gomokit as gk
>>> gk.Board("h8 a1 i8 a3 j9 a5 j10 a7", rule="renju").forbidden()
{'j8': 'double_three'}
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gomokit import _board as _board
from gomokit import _core, agents, openings
from gomokit._arrays.batch import (
    count_shapes,
    evaluate,
    feature_planes,
    forbidden_points,
    legal_masks,
    point_shapes,
    priors,
    winners,
)
from gomokit._arrays.symmetry import transform, transform_actions, transform_policy
from gomokit._core import Board, IllegalMoveError, line_shape, plane_names, shape_names
from gomokit._support.explanations import Explanation, Row, Shape
from gomokit.envs import Env, VectorEnv

__version__: str = _core.VERSION

# These are imported when first used, so that an environment does not wait for them.
_LAZY = {
    "arena": "_matches.arena",
    "Match": "_matches.match",
    **dict.fromkeys(["Tournament", "tournament"], "_matches.tournament"),
    "serve": "_serving.brain",
    **dict.fromkeys(["MCTS", "SearchResult"], "_search.mcts"),
    **dict.fromkeys(["Analysis", "Candidate", "Solution"], "_search.results"),
    **dict.fromkeys(["analyse", "solve"], "_search.scoring"),
    **dict.fromkeys(["Defences", "defences"], "_search.defences"),
    "exact_values": "_search.exact",
    "score": "_search.tables",
    "play": "_display.widget",
    **dict.fromkeys(["MoveReview", "Review", "review"], "_search.review"),
    **dict.fromkeys(["Dataset", "DatasetError", "convert", "generate"], "data"),
    **dict.fromkeys(["Game", "RecordError", "read_games", "write_games"], "records"),
    **dict.fromkeys(["GameTree", "read_trees"], "records"),
}

if TYPE_CHECKING:
    from gomokit._display.widget import play
    from gomokit._matches.arena import arena
    from gomokit._matches.match import Match
    from gomokit._matches.tournament import Tournament, tournament
    from gomokit._search.defences import Defences, defences
    from gomokit._search.exact import exact_values
    from gomokit._search.mcts import MCTS, SearchResult
    from gomokit._search.results import Analysis, Candidate, Solution
    from gomokit._search.review import MoveReview, Review, review
    from gomokit._search.scoring import analyse, solve
    from gomokit._search.tables import score
    from gomokit._serving.brain import serve
    from gomokit.data import Dataset, DatasetError, convert, generate
    from gomokit.records import Game, GameTree, RecordError, read_games, read_trees, write_games
else:

    def __getattr__(name: str) -> Any:
        if name in ("data", "jax", "pettingzoo", "records", "sb3", "torch"):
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
    "Candidate",
    "Dataset",
    "DatasetError",
    "Defences",
    "Env",
    "Explanation",
    "Game",
    "GameTree",
    "IllegalMoveError",
    "Match",
    "MoveReview",
    "RecordError",
    "Review",
    "Row",
    "SearchResult",
    "Shape",
    "Solution",
    "Tournament",
    "VectorEnv",
    "agents",
    "analyse",
    "arena",
    "convert",
    "count_shapes",
    "defences",
    "evaluate",
    "exact_values",
    "feature_planes",
    "forbidden_points",
    "generate",
    "legal_masks",
    "line_shape",
    "openings",
    "plane_names",
    "play",
    "point_shapes",
    "priors",
    "read_games",
    "read_trees",
    "review",
    "score",
    "serve",
    "shape_names",
    "solve",
    "tournament",
    "transform",
    "transform_actions",
    "transform_policy",
    "winners",
    "write_games",
]
