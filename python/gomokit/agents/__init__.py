"""Players. An agent is any callable that takes a `Board` and returns the mover's action."""

from gomokit.agents._agent import BatchAgent
from gomokit.agents._engine import Engine
from gomokit.agents._external import EngineError, External
from gomokit.agents._named import Heuristic, get
from gomokit.agents._perfect import Perfect
from gomokit.agents._policy import Policy
from gomokit.agents._pool import Pool

__all__ = [
    "BatchAgent",
    "Engine",
    "EngineError",
    "External",
    "Heuristic",
    "Perfect",
    "Policy",
    "Pool",
    "get",
]
