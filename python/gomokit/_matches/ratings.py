"""Ratings and their intervals, from the matches of a round robin.

A player rated `d` logits above another is expected to score `1 / (1 + exp(-d))` against it: the
Bradley-Terry model, of which Elo is a scale. The ratings are the most likely ones. An interval
holds the ratings whose profile likelihood is high enough, so it may be lopsided or open-ended.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from gomokit._matches.match import Z_95, Match

if TYPE_CHECKING:
    from numpy.typing import NDArray

_Floats: TypeAlias = "NDArray[np.float64]"

_ELO_PER_LOGIT = 400 / math.log(10)
# A sweep's interval ends where it would happen one time in 40, were each pair of games one game.
_FALL_AFTER_A_SWEEP = 2 * math.log(40)
# The likelihood is nearly flat far from its top, where Newton's method would leap.
_LONGEST_STEP, _PRECISION, _MOST_STEPS = 2.0, 1e-5, 200


class Rating(NamedTuple):
    elo: float
    low: float
    high: float


@dataclass(frozen=True)
class _Likelihood:
    """`points[i, j]` is what player `i` scored against player `j`."""

    points: _Floats

    def at(self, ratings: _Floats) -> float:
        return float(-(self.points * np.logaddexp(0, ratings - ratings[:, None])).sum())

    def slopes(self, ratings: _Floats) -> tuple[_Floats, _Floats]:
        """The gradient, and Fisher's information."""
        expected, games = _expected(ratings), self.points + self.points.T
        variances = games * expected * expected.T
        return (self.points - games * expected).sum(1), np.diag(variances.sum(1)) - variances

    def top(self, start: _Floats, held: list[int]) -> _Floats:
        """The most likely ratings, with those of `held` as they are in `start`."""
        ratings, free = start, np.delete(np.arange(len(start)), held)
        for _ in range(_MOST_STEPS):
            gradient, information = self.slopes(ratings)
            step = np.zeros_like(ratings)
            step[free] = np.linalg.lstsq(information[free][:, free], gradient[free], rcond=None)[0]
            step /= max(1, abs(step).max() / _LONGEST_STEP)
            while abs(step).max() > _PRECISION and self.at(ratings + step) <= self.at(ratings):
                step /= 2
            ratings = ratings + step
            if abs(step).max() <= _PRECISION:
                break
        return ratings

    def reach(self, start: _Floats, anchor: int, player: int, step: float, level: float) -> float:
        """The player's rating, in the direction of `step`, at which the top has sunk to `level`."""
        ratings, way = start.copy(), math.copysign(1, step)
        for _ in range(_MOST_STEPS):
            ratings[player] += min(max(step, -_LONGEST_STEP), _LONGEST_STEP)
            if abs(step) <= _PRECISION:
                break
            ratings = self.top(ratings, [anchor, player])
            fall = max(-way * self.slopes(ratings)[0][player], 1e-12)
            step = way * (self.at(ratings) - level) / fall
        return float(ratings[player])

    def dropping(self, sweeps: list[tuple[int, int]], dropped: float) -> _Likelihood:
        points = self.points.copy()
        for winner, loser in sweeps:
            points[winner, loser] -= dropped
            points[loser, winner] += dropped
        return replace(self, points=points)


def fit(count: int, matches: Mapping[tuple[int, int], Match], anchor: int) -> list[Rating]:
    """The ratings of `count` players, of whom each two have played a match from shared openings."""
    scores, worth = np.zeros((count, count)), np.zeros((count, count))
    for (a, b), match in matches.items():
        scores[a, b], scores[b, a] = match.score, 1 - match.score
        worth[a, b] = worth[b, a] = match._worth
    # Where all above a line swept all below it, the gap has no most likely size. There, as in
    # `Match.elo`, a quarter point counts as dropped, between the two players next to the line.
    order = np.argsort(-scores.sum(1), kind="stable").tolist()
    lines = [k for k in range(1, count) if not scores[order[k:]][:, order[:k]].any()]
    sweeps = [(order[k - 1], order[k]) for k in lines]
    tiers = np.searchsorted(lines, np.argsort(order), side="right")
    played = _Likelihood(scores * worth)
    softened, exact = played.dropping(sweeps, 0.25), played.dropping(sweeps, 1e-6)

    ratings = softened.top(np.zeros(count), [anchor])
    highest = exact.at(exact.top(ratings, [anchor]))
    covariance, free = np.zeros((count, count)), np.delete(np.arange(count), anchor)
    covariance[np.ix_(free, free)] = np.linalg.inv(softened.slopes(ratings)[1][np.ix_(free, free)])
    observed = ((_surprises(matches, ratings) @ covariance) ** 2).sum(0)

    def rated(player: int) -> Rating:
        variance = covariance[player, player]
        # How much more the rating varies from opening to opening than independent games would make
        # it. Where there is little to go by, this tends to 2, as if a pair were one game.
        dispersion = (observed[player] / variance**2 + 2) / (1 / variance + 1)
        fall = dispersion * Z_95**2 / 2 if tiers[player] == tiers[anchor] else _FALL_AFTER_A_SWEEP
        level, step = highest - fall, Z_95 * math.sqrt(variance)
        low, high = (
            way * math.inf
            if way * (tiers[anchor] - tiers[player]) > 0
            else exact.reach(ratings, anchor, player, way * step, level) * _ELO_PER_LOGIT
            for way in (-1, 1)
        )
        return Rating(min(max(float(ratings[player]) * _ELO_PER_LOGIT, low), high), low, high)

    return [Rating(0.0, 0.0, 0.0) if player == anchor else rated(player) for player in range(count)]


def _expected(ratings: _Floats) -> _Floats:
    """Each player's score against each other."""
    scores: _Floats = np.exp(-np.logaddexp(0, ratings - ratings[:, None]))
    return scores


def _surprises(matches: Mapping[tuple[int, int], Match], ratings: _Floats) -> _Floats:
    """For each opening and player, its points beyond those expected, over all of its matches. An
    opening that suits a player does so against everyone, so these are what is independent."""
    expected, openings = _expected(ratings), len(next(iter(matches.values()))._pairs)
    surprises = np.zeros((openings, len(ratings)))
    for (a, b), match in matches.items():
        # The scale makes a match with repeats vary as one of its distinct games would.
        scale = math.sqrt(match._worth * len(match.games)) / openings
        gains = scale * (np.array(match._pairs) - expected[a, b])
        surprises[:, a] += gains
        surprises[:, b] -= gains
    distinct = openings * max(match._worth / len(match.games) for match in matches.values())
    if distinct < 2:
        return surprises
    centred: _Floats = surprises - surprises.mean(0)
    return centred * math.sqrt(distinct / (distinct - 1))
