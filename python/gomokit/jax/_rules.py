"""A step in JAX operations, for devices that cannot call the core.

This and `_renju` are the only rules outside the core, and the tests hold them to it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import and_, or_
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from gomokit.jax import _renju


class Position(NamedTuple):
    """Each array has an axis of games in front."""

    # 1 for Black, -1 for White and 0 for empty.
    grid: jax.Array
    # The mover's sign, and the stones left in its turn.
    turn: jax.Array
    # The latest actions, the latest last, with -1 for none.
    recent: jax.Array


class Stepped(NamedTuple):
    """In the order in which the core returns them."""

    grid: jax.Array
    turn: jax.Array
    recent: jax.Array
    observation: jax.Array
    mask: jax.Array
    # Whether the game is over, and the winner's sign or 0.
    outcome: jax.Array


class _Rule(NamedTuple):
    row_length: int = 5
    # Whether a longer row fails to win. In Renju, Black's is forbidden and White's wins.
    is_exact: bool = False
    # Whether a row between two opposing stones fails to win.
    can_be_blocked: bool = False
    has_fouls: bool = False
    stones_per_turn: int = 1


_RULES = {
    "freestyle": _Rule(),
    "standard": _Rule(is_exact=True),
    "renju": _Rule(has_fouls=True),
    "caro": _Rule(is_exact=True, can_be_blocked=True),
    "connect6": _Rule(row_length=6, stones_per_turn=2),
    "three_in_a_row": _Rule(row_length=3),
    "four_in_a_row": _Rule(row_length=4),
}
_STONE_PLANES = ("own", "opponent", "black_to_move", "last_stone_of_turn")


def can_write(planes: Sequence[str]) -> bool:
    return all(name in _STONE_PLANES or _age(name) for name in planes)


def step(rule_name: str, planes: Sequence[str], before: Position, actions: jax.Array) -> Stepped:
    """An action of -1 places no stone. Any other must be legal."""
    rule, (count, size, _) = _RULES[rule_name], before.grid.shape
    mover, stones_left, moves = before.turn[:, 0], before.turn[:, 1], actions >= 0
    cells = before.grid.reshape(count, size**2)
    cells = cells.at[jnp.arange(count), _index(actions, size**2)].set(mover, mode="drop")
    has_won = moves & _completes_row(rule, size, cells, actions, mover)

    next_turn = jnp.where(
        (stones_left == 1)[:, None],
        jnp.stack([-mover, jnp.full_like(mover, rule.stones_per_turn)], 1),
        jnp.stack([mover, stones_left - 1], 1),
    )
    turn = jnp.where(moves[:, None], next_turn, before.turn)
    recent = jnp.concatenate([before.recent[:, 1:], actions[:, None].astype(jnp.int16)], 1)
    recent = jnp.where(moves[:, None], recent, before.recent)

    grid, mask = cells.reshape(count, size, size), cells == 0
    if rule.has_fouls:
        mask &= ~_renju.forbidden(grid, (turn[:, 0] == 1) & ~has_won).reshape(mask.shape)
    is_over = has_won | ~_any_of(mask)
    outcome = jnp.stack([is_over.astype(jnp.int8), jnp.where(has_won, mover, 0)], 1)
    observation = _observe(planes, cells, turn, recent).reshape(*grid.shape, len(planes))
    return Stepped(grid, turn, recent, observation, mask, outcome)


def _completes_row(
    rule: _Rule, size: int, cells: jax.Array, actions: jax.Array, mover: jax.Array
) -> jax.Array:
    length = rule.row_length
    reach = length if rule.is_exact else length - 1
    points = jnp.asarray(_lines(size, reach)).at[actions].get(mode="clip")
    # Beyond the edge there is no stone, so the edge blocks nothing.
    lines = jnp.take_along_axis(cells, points, 1, mode="fill", fill_value=0) * mover[:, None]
    lines = lines.reshape(len(cells), 2 * reach + 1, 4)
    wins = []
    for start in range(reach - length + 1, reach + 1):
        is_row = reduce(and_, (lines[:, at] == 1 for at in range(start, start + length)))
        if rule.is_exact:
            behind, ahead = lines[:, start - 1], lines[:, start + length]
            is_row &= (behind != 1) & (ahead != 1)
            if rule.can_be_blocked:
                is_row &= (behind != -1) | (ahead != -1)
        wins.append(is_row)
    return reduce(or_, wins).any(1)


def _lines(size: int, reach: int) -> NDArray[Any]:
    """For each action, those up to `reach` steps away in each direction; `size**2` if none."""
    rows, cols = np.divmod(np.arange(size**2)[:, None, None], size)
    steps = np.arange(-reach, reach + 1)[:, None]
    rows, cols = rows + steps * _renju.DIRECTIONS[:, 0], cols + steps * _renju.DIRECTIONS[:, 1]
    is_on_board = (np.minimum(rows, cols) >= 0) & (np.maximum(rows, cols) < size)
    return np.where(is_on_board, rows * size + cols, size**2).astype(np.int32).reshape(size**2, -1)


def _observe(
    planes: Sequence[str], cells: jax.Array, turn: jax.Array, recent: jax.Array
) -> jax.Array:
    """`(N, S*S, C)` bool."""
    mover, stones_left = turn[:, :1], turn[:, 1:]
    filled = cells == mover, cells == -mover, mover == 1, stones_left == 1
    by_name = dict(zip(_STONE_PLANES, filled, strict=True))
    # Four planes are the bytes of a word. A short last axis would keep XLA from using vectors.
    words = [jnp.zeros(cells.shape, jnp.uint32)] * -(-len(planes) // 4)
    for index, name in enumerate(planes):
        if name in by_name:
            words[index // 4] |= by_name[name].astype(jnp.uint32) << 8 * (index % 4)
    observation = jax.lax.bitcast_convert_type(jnp.stack(words, -1), jnp.uint8) != 0
    observation = observation.reshape(*cells.shape, 4 * len(words))[..., : len(planes)]
    games = jnp.arange(len(cells))
    for index, name in enumerate(planes):
        if age := _age(name):
            points = _index(recent[:, -age], cells.shape[1])
            observation = observation.at[games, points, index].set(True, mode="drop")
    return observation


def _index(actions: jax.Array, area: int) -> jax.Array:
    """Puts -1 out of bounds, where it would otherwise be the last point."""
    return jnp.where(actions < 0, area, actions)


def _any_of(flags: jax.Array) -> jax.Array:
    """`flags.any(1)`. Long rows are folded first, which takes XLA less time than its reduction."""
    width = min(flags.shape[1], 32)
    starts = [*range(0, flags.shape[1] - width, width), flags.shape[1] - width]
    return reduce(or_, (flags[:, start : start + width] for start in starts)).any(1)


def _age(plane: str) -> int | None:
    """How many moves ago the stone that the plane shows was placed."""
    if plane.startswith("history_"):
        return int(plane.removeprefix("history_"))
    return 1 if plane == "last_move" else None
