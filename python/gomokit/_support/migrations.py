"""Opening the pickles of version 0.1. Nothing else in the package knows their form.

They name private modules, which are made up here where they are gone. A public class in them is
looked up by its public name, and `UPGRADES` turns its state into today's. A private class becomes
an `_Old`, which only holds what was stored.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any, TypeAlias

State: TypeAlias = dict[str, Any]


class _Old:
    """`fields` are those of a named tuple, or the arguments of a constructor."""

    fields: tuple[Any, ...]

    def __new__(cls, *fields: Any) -> Any:
        old = super().__new__(cls)
        old.fields = fields
        return old


class _OldHeuristic:
    def __new__(cls, name: str, seed: int) -> Any:
        return import_module("gomokit.agents").Heuristic(name, seed)


# For each module, its classes: the public module that has one, or what stands in for it.
_CLASSES: dict[str, dict[str, str | type]] = {
    "_core": {"Agent": _OldHeuristic},
    "_match": {"Match": "gomokit"},
    "_mcts": dict.fromkeys(["MCTS", "SearchResult"], "gomokit"),
    "_review": {"MoveReview": "gomokit"},
    "_scoring": dict.fromkeys(["Analysis", "Candidate", "Solution"], "gomokit"),
    "_swap": {"Seats": _Old},
    "agents._base": dict.fromkeys(["Builtin", "Callback"], _Old),
    "agents._weights": {"Weights": _Old},
    "data._dataset": {"_Part": _Old},
    "data._parts": {"Part": _Old},
    "envs._episodes": {"Episodes": _Old},
    "envs._opponents": {"Opponents": _Old},
}


def old_names(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module that old pickles name."""

    def find(name: str) -> Any:
        if (found := _CLASSES[module].get(name)) is None:
            raise AttributeError(f"module 'gomokit.{module}' has no attribute {name!r}")
        return getattr(import_module(found), name) if isinstance(found, str) else found

    return find


for _name in _CLASSES.keys() - {"data._dataset"}:  # That one is still there, and asks by itself.
    _module = sys.modules.setdefault(f"gomokit.{_name}", ModuleType(f"gomokit.{_name}"))
    vars(_module)["__getattr__"] = old_names(_name)


def _heuristic(state: Any) -> State:
    return {"_rng": state[0]} if isinstance(state, tuple) else state


def _engine(state: State) -> State:
    if isinstance(weights := state.get("_weights"), _Old):
        state["_weights"] = weights.fields
    return {"workers": 1, "_weights": None} | state


def _external(state: State) -> State:
    if "_info" in state:
        state["info"] = dict(line.split(" ", 2)[1:] for line in state.pop("_info"))
    return {"scale": 200.0, "_started_with": None, "_is_abandoned": False} | state


def _mcts(state: State) -> State:
    if "_options" not in state:
        return state
    options = state.pop("_options") | state.pop("_given", {})
    apart = {name: state.pop(f"_{name}") for name in ("reuse", "threads") if f"_{name}" in state}
    return {**state, **options, **apart}


def _dataset(state: State) -> State:
    if "_parts" not in state:
        return state
    views = []
    for part in state.pop("_parts"):
        names = "shard", "chosen", "games", "positions", "labelled", "shift"
        view = dict(zip(names, part.fields, strict=False))
        shard = {name: value for name, value in vars(view["shard"]).items() if name != "header"}
        views.append(view | {"shard": shard | {"format": 2 if "sequel" in shard else 1}})
    return {"settings": state["settings"], "_views": views}


def _environment(state: State) -> State:
    if "_episodes" not in state:
        return state
    old = vars(state.pop("_episodes"))
    options, (is_started, sampler, games) = dict(old["_settings"]), old["games"]
    if "opponents" in old:
        opponents, options["as_dict"] = old["opponents"].by_number, old["as_dict"]
    else:
        name, is_hosted = options.pop("opponent"), options.pop("external")
        opponents, games = {0: old["opponent"] if is_hosted else name}, [(*g, 0) for g in games]
    if "autoreset_mode" in state:
        state["metadata"] = state["metadata"] | {"autoreset_mode": state.pop("autoreset_mode")}
    if mode := state.get("metadata", {}).get("autoreset_mode"):
        state |= {
            "_resets_next": mode.name == "NEXT_STEP",
            "_resets_at_once": mode.name == "SAME_STEP",
        }
    fields = "board", "rng", "player", "forfeit", "opponent"
    episodes = [dict(zip(fields, game, strict=True), is_truncated=False) for game in games]
    setting = options.pop("rule"), options.pop("size")
    options |= {"count": options["count"] if old["_batched"] else None, "max_moves": None}
    games = {"is_started": is_started, "sampler": sampler, "episodes": episodes}
    return state | {
        "_setting": setting,
        "_options": options,
        "_opponents": opponents,
        "_games": games,
    }


def _two_player_environment(state: State) -> State:
    if "_actions" in state:
        return state
    board, swap = state.pop("_board"), state.pop("_seats", None)
    actions, area = [board.action(name) for name in board.moves], board.size**2
    if swap and state["_opening_rule"]:
        if swap.black is not None:
            actions.insert(swap._stones, area + (swap.black == swap._placer))
        if swap._stones == 5:
            actions.insert(3, area + 2)
    return state | {"_first_board": board.start, "_actions": actions, "_shows_opening": False}


UPGRADES: dict[str, Callable[[Any], State]] = {
    "Dataset": _dataset,
    "Engine": _engine,
    "Env": _environment,
    "External": _external,
    "Game": lambda state: {"start": None, "comments": {}} | state,
    "Heuristic": _heuristic,
    "MCTS": _mcts,
    "MoveReview": lambda state: (
        {"proven": abs(state["after"]) == 1, "line": [state["best"]]} | state
    ),
    "SearchResult": lambda state: dict.fromkeys(["visits", "q", "prior"]) | state,
    "VectorEnv": _environment,
    "raw_env": _two_player_environment,
}
