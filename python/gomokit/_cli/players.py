"""Agents as they are typed on the command line."""

from __future__ import annotations

import inspect
import os
import pkgutil
import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any

import gomokit as gk
from gomokit.agents._agent import Player
from gomokit.agents._named import NAMES

KINDS = (
    "random, blocker, greedy, engine, engine:NODES, engine:SECONDSs, perfect, MODULE:NAME, "
    "or the command of a Gomocup engine"
)

_BUDGET = re.compile(r"engine:(?:(\d+)|(\d*\.?\d+)s)", re.ASCII)
_IMPORTED = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


def read(texts: Sequence[str], options: Namespace) -> list[Player]:
    """The players of a command whose `--nodes` and `--seconds` are for them alone."""
    players = [one(text, options) for text in texts]
    uses = {"nodes": "engine" in texts, "seconds": any(map(_takes_seconds, texts))}
    for flag in (flag for flag in uses if getattr(options, flag) is not None and not uses[flag]):
        raise ValueError(f"--{flag} has no effect on these players")
    return players


def one(text: str, options: Namespace, seed: int = 0) -> Player:
    if text == "engine" and (options.nodes, options.seconds) != (None, None):
        return gk.agents.Engine(options.nodes, options.seconds, seed)
    if text in NAMES:
        return text
    if budget := _BUDGET.fullmatch(text):
        nodes, seconds = budget.groups()
        return gk.agents.Engine(
            int(nodes) if nodes else None, float(seconds) if seconds else None, seed
        )
    if _is_imported(text):
        return _imported(text)
    external = gk.agents.External(text, 1.0 if options.seconds is None else options.seconds)
    if not external._exists():
        raise ValueError(f"{text!r} is no agent and no program; choose from {KINDS}")
    return external


def printing_aside() -> AbstractContextManager[Any]:
    """What a user's agent prints must not get into the JSON."""
    return redirect_stdout(sys.stderr)


def _takes_seconds(text: str) -> bool:
    is_program = not (text in NAMES or _BUDGET.fullmatch(text) or _is_imported(text))
    return text == "engine" or is_program


def _is_imported(text: str) -> bool:
    return bool(_IMPORTED.fullmatch(text)) and not os.path.exists(text)


def _imported(text: str) -> Player:
    # `python -m gomokit` looks in the current folder, and so must the installed command.
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    try:
        found = pkgutil.resolve_name(text)
    except (ImportError, AttributeError) as error:
        raise ValueError(f"cannot load {text}: {error}") from None
    if inspect.isclass(found) or (inspect.isfunction(found) and not _takes(found, 1)):
        if not _takes(found, 0):
            raise ValueError(f"{text} needs arguments; name an agent, or a function that makes one")
        found = found()
    if not (callable(found) or isinstance(found, str)):
        raise ValueError(f"{text} is no agent, but of type {type(found).__name__}")
    agent: Player = found
    return agent


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    return True
