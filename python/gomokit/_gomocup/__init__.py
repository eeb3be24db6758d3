"""The Gomocup (Piskvork) protocol: what the manager's side and the engine's side share."""

from __future__ import annotations

import re

RULE_NUMBERS = {"freestyle": 0, "standard": 1, "renju": 4, "caro": 9}

_POINT = re.compile(r"(-?\d{1,9})\s*,\s*(-?\d{1,9})", re.ASCII)


def read_point(text: str) -> tuple[int, int] | None:
    """`x,y` as `(row, col)`, or `None` if the text is anything else."""
    match = _POINT.fullmatch(text.strip())
    return (int(match[2]), int(match[1])) if match else None


def write_point(action: int, size: int) -> str:
    return f"{action % size},{action // size}"
