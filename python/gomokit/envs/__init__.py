"""Gymnasium environments. Importing this registers their ids."""

import gymnasium

from gomokit.envs._single import Env
from gomokit.envs._vector import VectorEnv

__all__ = ["Env", "VectorEnv"]

for _name, _rule in {"Gomoku": "freestyle", "Renju": "renju", "Connect6": "connect6"}.items():
    gymnasium.register(
        f"gomokit/{_name}-v0",
        entry_point="gomokit.envs:Env",
        vector_entry_point="gomokit.envs:VectorEnv",
        kwargs={"rule": _rule},
    )
