"""The `opening` argument, which environments, the arena and `generate` share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeAlias

from gomokit import _core
from gomokit._core import Board
from gomokit._support import inputs
from gomokit._support.setting import Setting

Opening: TypeAlias = int | str | Board | Iterable[Any] | None

# An environment restarts games far faster than a search could find openings for them.
_BOOK_SIZE = 256
_BOOKS: dict[Setting, list[Board]] = {}


def checked(opening: Opening, setting: Setting) -> int | str | list[Board]:
    """A number of random stones, "balanced", or the listed openings as boards."""
    if isinstance(opening, str):
        if opening == "balanced":
            return opening
        if opening.isalpha():  # Moves have digits, so this is a mistyped name.
            raise ValueError(f'unknown opening {opening!r}; give "balanced", or moves like "h8 i9"')
    if isinstance(opening, str | Board):
        opening = [opening]
    if not isinstance(opening, Iterable):
        stones = 0 if opening is None else opening
        if not isinstance(stones, SupportsIndex):
            raise TypeError(
                'opening must be None, an integer, "balanced" or a list of move strings, '
                f"not {opening!r}"
            )
        _core.opening_boards(setting, stones, [], 1)
        return int(stones)
    boards = [board(f"opening {index}", moves, setting) for index, moves in enumerate(opening)]
    _core.opening_boards(setting, boards, [], 1)
    return boards


def board(name: str, moves: Any, setting: Setting) -> Board:
    """Moves or a board as a board of its own. An error begins with `name`."""
    if not isinstance(moves, Board):
        try:
            return setting.board(moves)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}: {error}") from None
    if Setting.of(moves) != setting:
        raise ValueError(f"{name}: the board must be {setting}, not {Setting.of(moves)}")
    return moves.copy()


def drawn(
    opening: int | str, count: int, setting: Setting, purpose: str, seed: int, threads: int | None
) -> list[Board]:
    """Openings for "training", for a "match" or for "any" use, each from a stream of its own."""
    stream = inputs.child_seed(seed, *purpose.encode())
    seeds = [inputs.child_seed(stream, index) for index in range(inputs.count("count", count))]
    return _core.opening_boards(setting, opening, seeds, threads, purpose)


def for_environment(opening: Opening, setting: Setting, threads: int | None) -> int | list[Board]:
    start = checked(opening, setting)
    if not isinstance(start, str):
        return start
    if setting not in _BOOKS:
        found = drawn(start, _BOOK_SIZE, setting, "training", 0, threads)
        _BOOKS[setting] = [one.transformed(k) for one in found for k in range(8)]
    return _BOOKS[setting]
