"""The options of `MCTS`: attributes that are checked when they are assigned."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeAlias, TypeVar

from gomokit._support import inputs

_Value = TypeVar("_Value")
Check: TypeAlias = Callable[[str, Any], Any]


class Option(Generic[_Value]):
    """A field of a dataclass. Where its `default` is `None`, `usual` says what that stands for
    given the other options."""

    def __init__(
        self, default: _Value, check: Check, usual: Callable[[Any], Any] | None = None
    ) -> None:
        self._default, self._check, self._usual = default, check, usual

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, search: Any, owner: type) -> _Value:
        if search is None:
            return self._default
        value: _Value = vars(search).get(self._name, self._default)
        return self._usual(search) if value is None and self._usual else value

    def __set__(self, search: Any, value: _Value) -> None:
        if value is not None or self._default is not None:
            value = self._check(self._name, value)
        vars(search)[self._name] = value


def count(most: int = 2**62) -> Check:
    return lambda name, value: inputs.count(name, value, 1, most)


def amount(most: float = 1e6, least: float = 0) -> Check:
    return lambda name, value: inputs.amount(name, value, most, least)


def schedule(name: str, values: Any) -> float | tuple[float, ...]:
    if not isinstance(values, Iterable):
        return inputs.amount(name, values)
    if not (checked := tuple(inputs.amount(name, value) for value in values)):
        raise ValueError(f"a schedule for {name} needs at least one entry")
    return checked


def flag(name: str, value: Any) -> bool:
    inputs.check_choice(name, value, [False, True])
    return bool(value)
