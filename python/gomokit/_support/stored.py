"""Classes whose objects users may keep in pickles."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from gomokit._support.migrations import UPGRADES

_Class = TypeVar("_Class", bound=type)


def _restore(thing: Any, state: dict[str, Any]) -> None:
    vars(thing).update(state)


def stored(module: str = "gomokit") -> Callable[[_Class], _Class]:
    """Makes pickles name the class in that public module, and upgrades the states of old ones."""

    def decorate(cls: Any) -> Any:
        cls.__module__ = module
        if upgrade := UPGRADES.get(cls.__name__):
            restore = getattr(cls, "__setstate__", _restore)
            cls.__setstate__ = lambda self, state: restore(self, upgrade(state))
        return cls

    return decorate
