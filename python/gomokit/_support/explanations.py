"""What `Board.explain` and `Board.shapes` return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from gomokit._support.stored import stored


@stored()
class Shape(NamedTuple):
    """One of `gomokit.shape_names`, whose it is, and its stones in order along their line."""

    name: str
    color: str
    stones: list[str]


@stored()
class Row(NamedTuple):
    """What a black stone would make on one line. The stone is among `stones`.

    For a three, `extensions` holds each point that makes it a straight four, with the reason why
    that point does not count ("five", or its foul), or `None` if it does. A three is false if
    none counts.
    """

    kind: Literal["five", "overline", "four", "three", "false_three"]
    stones: list[str]
    extensions: dict[str, str | None]


@stored()
@dataclass(frozen=True)
class Explanation:
    """Why a point is or is not forbidden for Black. Its `str` is `text`.

    Attributes:
        point: The point's name.
        forbidden: The kind of foul, as in `Board.forbidden`, or `None`.
        lines: What a black stone there would make, the strongest first.
        text: The reason, in a sentence or two.
    """

    point: str
    forbidden: str | None
    lines: list[Row]
    text: str

    def __str__(self) -> str:
        return self.text

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.text)
