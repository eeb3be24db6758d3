"""Starting positions, as lists of move strings to pass as `opening=`."""

from __future__ import annotations

from gomokit._support import inputs, starts
from gomokit._support.setting import Setting

__all__ = ["RENJU", "RENJU_NAMES", "balanced"]

_DIRECT = (
    "Kansei h10, Keigetsu i10, Sosei j10, Kagetsu i9, Zangetsu j9, Ugetsu i8, Kinsei j8, "
    "Shogetsu h7, Kyugetsu i7, Shingetsu j7, Zuisei h6, Sangetsu i6, Yusei j6"
)
_INDIRECT = (
    "Chosei j10, Kyogetsu j9, Kosei j8, Suigetsu j7, Ryusei j6, Ungetsu i8, Hogetsu i7, "
    "Rangetsu i6, Gingetsu h7, Myojo h6, Shagetsu g7, Meigetsu g6, Suisei f6"
)

RENJU_NAMES: dict[str, str] = {
    name: f"{start} {third}"
    for start, named in [("h8 h9", _DIRECT), ("h8 i9", _INDIRECT)]
    for name, third in map(str.split, named.split(", "))
}
"""The 26 Renju openings on 15x15 by their Japanese names: D1 to D13, then I1 to I13."""

RENJU: list[str] = list(RENJU_NAMES.values())


def balanced(
    count: int,
    rule: str = "freestyle",
    size: int | None = None,
    seed: int | None = 0,
    threads: int | None = None,
) -> list[str]:
    """`count` short random openings that a search finds level.

    A longer list with the same seed begins with the shorter one.

    >>> len(balanced(4, "renju"))
    4
    """
    boards = starts.drawn(
        "balanced", count, Setting.checked(rule, size), "any", inputs.seed(seed), threads
    )
    return [" ".join(board.moves) for board in boards]
