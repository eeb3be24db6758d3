"""Exact, fast Gomoku, Renju and Connect6 for reinforcement learning.

>>> import gomokit as gk
>>> gk.Board("h8 a1 i8 a3 j9 a5 j10 a7", rule="renju").forbidden()
{'j8': 'double_three'}
"""

from gomokit import _core, agents
from gomokit._batch import (
    count_shapes,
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

__all__ = [
    "Board",
    "Env",
    "IllegalMoveError",
    "VectorEnv",
    "agents",
    "count_shapes",
    "feature_planes",
    "forbidden_points",
    "legal_masks",
    "line_shape",
    "plane_names",
    "point_shapes",
    "shape_names",
    "transform",
    "transform_policy",
    "winners",
]
