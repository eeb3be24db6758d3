"""A pickle names the modules of its classes and functions, so those of past releases must exist."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_BATCH = "count_shapes evaluate feature_planes forbidden_points legal_masks point_shapes winners"
# Each old module, with the one that now has its classes and functions, and their names.
_MOVED = {
    "_arena": ("_matches.arena", ["arena"]),
    "_batch": ("_arrays.batch", _BATCH.split()),
    "_match": ("_matches.match", ["Match"]),
    "_mcts": ("_search.mcts", ["MCTS", "SearchResult"]),
    "_pictures": ("_display", []),
    "_pictures._markup": ("_support.markup", ["Svg"]),
    "_review": ("_search.review", ["MoveReview", "review"]),
    "_swap": ("pettingzoo", ["Seats"]),
    "_scoring": ("_search.scoring", ["Analysis", "Candidate", "Solution", "analyse", "solve"]),
    "_symmetry": ("_arrays.symmetry", ["transform", "transform_policy"]),
    "_widget": ("_display.widget", ["play"]),
}


class _Moved(ModuleType):
    def __getattr__(self, name: str) -> Any:
        module, names = _MOVED[self.__name__.removeprefix("gomokit.")]
        if name not in names:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"gomokit.{module}"), name)


def keep_old_modules() -> None:
    sys.modules.update({f"gomokit.{name}": _Moved(f"gomokit.{name}") for name in _MOVED})
