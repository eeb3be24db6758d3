"""Other weights for the built-in network: those of a file, or of a `LineNetwork`."""

from __future__ import annotations

import os
import sys
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from gomokit import _core

if TYPE_CHECKING:
    from gomokit.torch import LineNetwork

Source: TypeAlias = "str | os.PathLike[str] | LineNetwork | None"

MOST_BYTES = 8 << 20


class Weights(NamedTuple):
    """As the core takes them, and as datasets name them."""

    networks: _core.Weights
    digest: str

    @classmethod
    def of(cls, contents: bytes) -> Weights:
        import hashlib

        return cls(_core.Weights(contents), hashlib.sha256(contents).hexdigest()[:16])


# The batch functions read their file again at each call.
_recent = lru_cache(2)(Weights.of)


class File(NamedTuple):
    path: str | os.PathLike[str]
    contents: bytes
    weights: Weights

    @classmethod
    def of(cls, path: str | os.PathLike[str], contents: bytes) -> File:
        try:
            return cls(path, contents, _recent(contents))
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)}: {error}") from None

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> File:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(
                "weights must be the path of a file, or a LineNetwork without hooks or a forward "
                f"of its own, not {type(path).__name__}"
            )
        with open(os.path.expanduser(path), "rb") as file:
            contents = file.read(MOST_BYTES + 1)
        if len(contents) > MOST_BYTES:
            raise ValueError(f"{os.fspath(path)}: weights take at most {MOST_BYTES >> 20} MB")
        return cls.of(path, contents)


def runs_in_core(network: Any) -> bool:
    ours = getattr(sys.modules.get("gomokit.torch"), "LineNetwork", ())
    return isinstance(network, ours) and bool(network._is_as_in_core())


def opened(source: Any) -> File | LineNetwork | None:
    return source if source is None or runs_in_core(source) else File.read(source)


def current(held: Any) -> Weights | None:
    """The weights that something `opened` has now."""
    if held is None:
        return None
    weights: Weights = held.weights if isinstance(held, File) else held._weights()
    return weights


def networks(held: Any) -> _core.Weights | None:
    return found.networks if (found := current(held)) else None


def digest(held: Any) -> str | None:
    return found.digest if (found := current(held)) else None


class Attribute:
    """An agent's `weights`: the path or the network that was given. Assigning a path reads the
    file, and what is `opened` is kept as `_weights`."""

    def __get__(self, agent: Any, owner: type) -> Source:
        held = None if agent is None else vars(agent).get("_weights")
        return held.path if isinstance(held, File) else held

    def __set__(self, agent: Any, source: Source) -> None:
        vars(agent)["_weights"] = opened(source)


def packed(agent: object) -> dict[str, Any]:
    """An agent's state, which needs no file."""
    held = vars(agent)["_weights"]
    return vars(agent) | {"_weights": held[:2] if isinstance(held, File) else held}


def unpacked(state: dict[str, Any]) -> dict[str, Any]:
    held = state.get("_weights")
    return state | {"_weights": File.of(*held) if isinstance(held, tuple) else held}
