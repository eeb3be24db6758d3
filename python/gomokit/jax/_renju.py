"""Black's forbidden points in JAX operations. The core's `game/renju` is the authority.

A set of points is an array of words: one for each row, with a bit for each column.
"""

# mypy: no-warn-return-any

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations
from operator import and_, or_
from typing import Any, NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from gomokit.jax._batching import varying_as

Points: TypeAlias = jax.Array

DIRECTIONS = np.array([(0, 1), (1, 0), (1, 1), (1, -1)], np.int32)
# Both ways along each direction.
_WAYS = np.stack([DIRECTIONS, -DIRECTIONS], 1).reshape(8, 2)
# What is known of a point that would extend a three to a straight four.
_UNTRIED, _PLAYABLE, _UNPLAYABLE, _TOO_DEEP = np.arange(4, dtype=np.int8)
# In random play fewer than one game in 300 has a doubtful point, so one round is usually enough.
_GAMES_PER_SEARCH = 128


class _Scan(NamedTuple):
    """What a black stone would make on each empty point."""

    forbidden: Points
    # Two threes, of which one may be false because its extension may be a double three itself.
    doubtful: Points
    five: Points
    # One set for each direction.
    straight_fours: list[Points]


class _Stack(NamedTuple):
    """A recursion. Level 0 waits for the verdict, and each later level has placed a stone."""

    level: jax.Array
    black: Points
    # For each level: its stone, which of its parent's eight extensions that is, and what is known
    # of its own.
    stones: jax.Array
    ways: jax.Array
    marks: jax.Array


def forbidden(grid: jax.Array, is_wanted: jax.Array) -> jax.Array:
    """Of `(N, S, S)` boards, as `(N, S, S)` bool. A game that is not wanted has none."""
    # Each `cond` also keeps XLA from fusing across it, which would repeat work and undo the layout:
    # with the games as the last axis, one vector instruction serves many of them.
    fouls, doubtful = jax.lax.cond(
        is_wanted.any(),
        lambda black, empty: _scan(black, empty)[:2],
        lambda black, empty: varying_as(black, (jnp.zeros_like(black),) * 2),
        _packed(grid == 1).T,
        jnp.where(is_wanted[:, None], _packed(grid == 0), 0).T,
    )
    return jax.lax.cond(
        (fouls | doubtful).any(),
        lambda: _unpacked(_settle(grid, fouls.T, doubtful.T)),
        lambda: varying_as(grid, jnp.zeros(grid.shape, bool)),
    )


def _scan(black: Points, empty: Points) -> _Scan:
    """Any axis of games comes after that of the rows."""
    fives, long_rows, fours, double_fours, straight_fours, extensions = [], [], [], [], [], []
    for direction in DIRECTIONS:
        own, gap = _along(black, direction), _along(empty, direction)
        # The five windows of five points around the new stone. A black stone that touches a
        # window would make an overline of it.
        has_four = []
        for start in range(-4, 1):
            a, b, c, d = (at for at in range(start, start + 5) if at)
            is_exact = ~(own[start - 1] | own[start + 5])
            long_rows.append(own[a] & own[b] & own[c] & own[d])
            fives.append(long_rows[-1] & is_exact)
            gap_is_late = own[a] & own[b] & (own[c] & gap[d] | gap[c] & own[d])
            gap_is_early = own[c] & own[d] & (own[a] & gap[b] | gap[a] & own[b])
            has_four.append(is_exact & (gap_is_late | gap_is_early))
        fours.append(_any(has_four))
        # Neighbouring windows are the two ends of one straight four.
        double_fours += [has_four[first] & _any(has_four[first + 2 :]) for first in range(3)]

        # The four places of a straight four:    ? . X X X X . ?    where ? is anything but X
        straight, by_extension = [], []
        for start in range(-3, 1):
            others = [at for at in range(start, start + 4) if at]
            is_open = gap[start - 1] & gap[start + 4] & ~(own[start - 2] | own[start + 5])
            straight.append(is_open & _all(own[at] for at in others))
            for extension in others:
                stones = _all(own[at] for at in others if at != extension)
                by_extension.append((extension, is_open & stones & gap[extension]))
        straight_fours.append(empty & _any(straight))
        extensions.append(by_extension)

    def threes(allowed: Points) -> list[Points]:
        """For each direction, the points that make a three with an extension in `allowed`."""
        nearby = (_along(allowed, direction) for direction in DIRECTIONS)
        return [
            _any(points & near[at] for at, points in by_extension)
            for near, by_extension in zip(nearby, extensions, strict=True)
        ]

    # An extension is unplayable if another line gives it a four or more. It is playable if fewer
    # than two other lines give it a three.
    makes_no_four = ~_any(long_rows + fours)
    by_shape = [_any(points for _, points in by_extension) for by_extension in extensions]
    playable = makes_no_four & ~_in_at_least(3, by_shape)
    foul = _any(long_rows + double_fours) | _in_at_least(2, fours)
    foul |= _in_at_least(2, threes(playable))
    possible, five = _in_at_least(2, threes(makes_no_four)), _any(fives)
    return _Scan(empty & foul & ~five, empty & possible & ~(foul | five), five, straight_fours)


def _settle(grid: jax.Array, fouls: Points, doubtful: Points) -> Points:
    """Adds the doubtful points that are double threes. Only the games that have one do any work."""
    count = len(grid)

    def search_some(sets: tuple[Points, Points]) -> tuple[Points, Points]:
        fouls, doubtful = sets
        most = -(-count // _GAMES_PER_SEARCH)
        [games] = jnp.nonzero(doubtful.any(1), size=most, fill_value=count)
        grids, points = (one.at[games].get(mode="fill", fill_value=0) for one in (grid, doubtful))
        point, foul = jax.vmap(_settle_one)(_packed(grids == 1), _packed(grids == 0), points)
        return (
            fouls.at[games].add(foul, mode="drop"),
            doubtful.at[games].subtract(point, mode="drop"),
        )

    return jax.lax.while_loop(lambda sets: sets[1].any(), search_some, (fouls, doubtful))[0]


def _settle_one(black: Points, empty: Points, doubtful: Points) -> tuple[Points, Points]:
    """One game's first doubtful point as a set, and the same set if it is a foul."""
    row = _first(doubtful != 0)
    col = jax.lax.population_count(~doubtful[row] & (doubtful[row] - 1)).astype(jnp.int32)
    point = jnp.stack([row, col])
    # Each level adds a stone, so the stack cannot overflow.
    levels = len(black) ** 2 + 2
    start = _Stack(
        level=jnp.int32(1),
        black=black | _only(point, black),
        stones=jnp.zeros((levels, 2), jnp.int32).at[1].set(point),
        ways=jnp.zeros(levels, jnp.int32),
        marks=jnp.full((levels, 8), _UNTRIED),
    )

    # The recursion can wander far before it ends. A short proof nearly always exists, so the depth
    # allowed grows until there is an answer.
    def deepen(attempt: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        depth = attempt[0] + 1
        end = jax.lax.while_loop(
            lambda stack: stack.level > 0,
            lambda stack: _descend_or_return(stack, black | empty, depth),
            varying_as(black, start),
        )
        return depth, end.marks[0, 0]

    first = varying_as(black, (jnp.int32(0), jnp.asarray(_TOO_DEEP)))
    _, verdict = jax.lax.while_loop(lambda attempt: attempt[1] == _TOO_DEEP, deepen, first)
    settled = _only(point, black) & doubtful
    return settled, jnp.where(verdict == _UNPLAYABLE, settled, 0)


def _descend_or_return(stack: _Stack, not_white: Points, depth: jax.Array) -> _Stack:
    level, black, stone = stack.level, stack.black, stack.stones[stack.level]
    scan = _scan(black, not_white & ~black)

    # Each way, only the first point past the stone's own row can extend a three.
    extensions = stone[None] + _WAYS
    for _ in range(2):
        extensions += jnp.where(_holds(black, extensions)[:, None], _WAYS, 0)
    extends = jax.vmap(_holds)(jnp.stack(scan.straight_fours), extensions.reshape(4, 2, 2)).ravel()
    marks = jnp.where(_holds(scan.doubtful, extensions), stack.marks[level], _PLAYABLE)
    marks = jnp.where(extends & ~_holds(scan.forbidden | scan.five, extensions), marks, _UNPLAYABLE)

    is_real = (marks == _PLAYABLE).reshape(4, 2).any(1)
    is_possible = (marks != _UNPLAYABLE).reshape(4, 2).any(1)
    verdict = jnp.where(is_possible.sum() < 2, _PLAYABLE, _TOO_DEEP)
    verdict = jnp.where(is_real.sum() >= 2, _UNPLAYABLE, verdict)
    untried = (marks == _UNTRIED) & ~jnp.repeat(is_real, 2)
    way = _first(untried)

    descended = _Stack(
        level=level + 1,
        black=black | _only(extensions[way], black),
        stones=stack.stones.at[level + 1].set(extensions[way]),
        ways=stack.ways.at[level + 1].set(way),
        marks=stack.marks.at[level + 1].set(_UNTRIED),
    )
    returned = stack._replace(
        level=level - 1,
        black=black & ~_only(stone, black),
        marks=stack.marks.at[level - 1, stack.ways[level]].set(verdict),
    )
    descends = (verdict == _TOO_DEEP) & untried.any() & (level < depth)
    return jax.tree.map(lambda down, up: jnp.where(descends, down, up), descended, returned)


def _packed(cells: jax.Array) -> Points:
    bits = _column_bits(cells.shape[-1])
    return _any(jnp.where(cells[..., col], bit, 0) for col, bit in enumerate(bits))


def _unpacked(points: Points) -> jax.Array:
    return points[:, :, None] & _column_bits(points.shape[-1])[None, None] != 0


def _column_bits(size: int) -> NDArray[Any]:
    return (1 << np.arange(size)).astype(np.uint16 if size <= 16 else np.uint32)


def _along(points: Points, direction: Iterable[int]) -> dict[int, Points]:
    """Entry `k` holds the points from which `k` steps lead into the set, for up to five steps."""
    down, right = map(int, direction)
    padded = jnp.pad(points, [(5, 5)] + [(0, 0)] * (points.ndim - 1))
    rows = {k: padded[5 + k * down :][: len(points)] for k in range(-5, 6) if k}
    return {k: row >> k * right if k * right >= 0 else row << -k * right for k, row in rows.items()}


def _only(point: jax.Array, like: Points) -> Points:
    bit = jnp.ones((), like.dtype) << point[1].astype(like.dtype)
    return jnp.where(jnp.arange(len(like), dtype=jnp.int32) == point[0], bit, 0)


def _holds(points: Points, places: jax.Array) -> jax.Array:
    """Whether one game's set holds each `(row, col)`, which may be off the board."""
    is_on_board = ((places >= 0) & (places < len(points))).all(-1)
    row, col = places[:, 0], places[:, 1].astype(points.dtype)
    return is_on_board & (points.at[row].get(mode="clip") >> col & 1 != 0)


def _first(flags: jax.Array) -> jax.Array:
    """The index of the first that is true, or else the last. `argmax` fails in jax 0.6's
    `shard_map`."""
    return jnp.where(flags, jnp.arange(len(flags), dtype=jnp.int32), len(flags) - 1).min()


def _all(sets: Iterable[Points]) -> Points:
    return reduce(and_, sets)


def _any(sets: Iterable[Points]) -> Points:
    return reduce(or_, sets)


def _in_at_least(count: int, sets: Sequence[Points]) -> Points:
    return _any(map(_all, combinations(sets, count)))
