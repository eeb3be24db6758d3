"""Describes the installed gomokit in plain values, so that two releases can be compared."""

import argparse
import dataclasses
import hashlib
import inspect
from importlib import import_module
from unittest import mock

import gymnasium
import numpy as np

import gomokit as gk

MODULES = ["", ".agents", ".data", ".envs", ".openings", ".pettingzoo", ".records"]
TORCH_MODULES = [".sb3", ".torch"]
RULES = ["freestyle", "standard", "renju", "caro", "connect6"]


def parameters(function):
    """Each as its name, its kind and its default."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [[p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in found]


def signatures(modules):
    """The parameters of every public name, and of the public members of the classes."""
    found = {}
    for module in (import_module(f"gomokit{suffix}") for suffix in modules):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}:{name}"
            found[path] = parameters(thing)
            bases = inspect.getmro(thing) if inspect.isclass(thing) else []
            for base in (base for base in bases if base.__module__.startswith("gomokit")):
                members = [member for member in vars(base) if not member.startswith("_")]
                found |= {f"{path}.{m}": parameters(getattr(thing, m)) for m in members}
            if dataclasses.is_dataclass(thing):
                found |= {f"{path}.{field.name}": [] for field in dataclasses.fields(thing)}
    return found


def flags():
    """For each command, the default of each of its flags."""
    with mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True) as parse:
        parse.side_effect = LookupError
        try:
            import_module("gomokit._cli").main([])
        except LookupError:
            commands = parse.call_args.args[0]._subparsers._group_actions[0].choices
    return {
        name: {flag: action.default for action in parser._actions for flag in action.option_strings}
        for name, parser in commands.items()
    }


def environment_ids():
    specs = gymnasium.registry.items()
    return {name: spec.kwargs for name, spec in specs if name.startswith("gomokit/")}


def planes(games):
    """For each rule and set, its planes in order, each with a hash of it through `games`."""
    found = {}
    for rule in RULES:
        lines = [moves.split() for moves in games[rule]]
        boards = [gk.Board(line[:ply], rule) for line in lines for ply in range(len(line) + 1)]
        for name in "stones", "patterns", "history":
            stacks = gk.feature_planes(boards, name).swapaxes(0, 1)
            hashes = [hashlib.sha256(stack.tobytes()).hexdigest()[:12] for stack in stacks]
            pairs = zip(gk.plane_names(name, rule), hashes, strict=True)
            found[f"{rule} {name}"] = " ".join(map(":".join, pairs))
    return found


def plain(thing):
    """What a program would look at in an object, or get from using it, as JSON values."""
    if isinstance(thing, gk.Board):
        return [thing.rule, thing.moves, thing.to_move, thing.stones_left, thing.key]
    if isinstance(thing, gk.Game):
        return [thing.rule, thing.size, thing.moves, thing.result, thing.meta]
    if isinstance(thing, gk.Match):
        return [thing.a, thing.score, plain(thing.games)]
    if hasattr(thing, "ratings"):
        return [thing.anchor, thing.ratings, plain(list(thing.matches.values()))]
    if hasattr(thing, "annotated"):
        return [plain(thing.game), [[move.move, move.best, move.after] for move in thing]]
    if isinstance(thing, gk.Dataset):
        batches = thing.batches(10_000, "history", shuffle=False)
        return [plain(list(thing.games())), *map(plain, batches)]
    if isinstance(thing, gk.Env):
        # Where the engine replies is no part of what was stored.
        shown = 1 if isinstance(thing.opponent, gk.agents.Engine) else None
        return plain([thing.step(0)[0][:shown], thing.reset()[0], thing.board])
    if isinstance(thing, gk.VectorEnv):
        return plain([thing.step(thing.sample_actions())[0], thing.reset()[0], thing.boards])
    if hasattr(thing, "agent_selection"):
        thing.step(int(thing.observe(thing.agent_selection)["action_mask"].argmax()))
        return [thing.agent_selection, thing.infos, plain(thing.observe("player_0")["action_mask"])]
    if callable(thing):
        return thing(gk.Board("h8 a1 i8 a3 j8 g8 k8"))
    if isinstance(thing, np.ndarray):
        return hashlib.sha256(thing.tobytes()).hexdigest()[:12]
    if isinstance(thing, list | tuple):
        return [plain(item) for item in thing]
    return thing


def first_point(board):
    return board.legal_actions()[0]


def uniform(planes):
    return np.zeros((len(planes), planes[0, 0].size)), np.zeros(len(planes))
