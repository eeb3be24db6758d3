"""`info["illegal_move"]`: text that Gymnasium's array conversions pass on as it is."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np


class Reason(str):
    __slots__ = ()


class Reasons(np.ndarray[Any, Any]):
    """For each game its reason, or `None`."""


def describe_forfeit(texts: Sequence[str]) -> dict[str, Any]:
    _spare_from_conversion()
    return {"illegal_move": Reason(texts[0])}


def describe_forfeits(texts: Sequence[str | None]) -> dict[str, Any]:
    _spare_from_conversion()
    reasons = np.array(texts, object).view(Reasons)
    return {"illegal_move": reasons, "_illegal_move": np.array(texts, bool)}


def _spare_from_conversion() -> None:
    """`NumpyToTorch` and its like know no text, but take new types. They are loaded if in use."""
    if module := sys.modules.get("gymnasium.wrappers.array_conversion"):
        for kind in {Reason, Reasons} - set(module.array_conversion.registry):
            module.array_conversion.register(kind, lambda value, *_, **__: value)
