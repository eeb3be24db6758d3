"""The result of a match, and what it says about the players' strength."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist, fmean, pvariance

from gomokit._support.markup import table
from gomokit._support.stored import stored
from gomokit.records import Game

Z_95 = NormalDist().inv_cdf(0.975)


@stored()
@dataclass(frozen=True, repr=False)
class Match:
    """What `arena` returns: the games between `a` and `b`, in pairs with `a` as Black first.

    Figures are those of `a`.
    """

    a: str
    b: str
    games: list[Game]

    @property
    def wins(self) -> int:
        return self._points.count(1)

    @property
    def losses(self) -> int:
        return self._points.count(0)

    @property
    def draws(self) -> int:
        return self._points.count(0.5)

    @property
    def distinct(self) -> int:
        """How many games neither repeat nor mirror an earlier one that had the same colours."""
        return len(self._repeats)

    @property
    def score(self) -> float:
        """The share of the points, from 0 to 1."""
        return fmean(self._points)

    @property
    def score_by_color(self) -> dict[str, float]:
        """The share of the points as "black" and as "white"; NaN for a colour that it never had."""
        halves = {"black": self._points[::2], "white": self._points[1::2]}
        return {color: fmean(points or [math.nan]) for color, points in halves.items()}

    @property
    def rule(self) -> str | None:
        return self.games[0].rule

    @property
    def size(self) -> int:
        return self.games[0].size

    @property
    def elo(self) -> float:
        """How much stronger `a` is. A clean sweep counts as if a quarter point had been dropped."""
        slack = 0.25 / self._worth
        elo = _elo(min(max(self.score, slack), 1 - slack))
        low, high = self.interval
        return min(max(elo, low), high)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of `elo`; open-ended after a clean sweep."""
        low, high = self.score_interval
        return _elo(low), _elo(high)

    @property
    def score_interval(self) -> tuple[float, float]:
        """The 95% Wilson interval of `score`.

        Two games from one opening are not independent, so the number of games is replaced by the
        number of independent ones that would vary as much as the pairs do. A game that is played
        again tells nothing new.
        """
        score, count = self.score, len(self._pairs) * self._worth / len(self.games)
        # One imagined pair of the greatest variance keeps a run of equal pairs from seeming sure.
        variance = (count * pvariance(self._pairs) + 0.25) / (count + 1) / count
        weight = Z_95**2 / max(count, score * (1 - score) / variance)
        centre = (score + weight / 2) / (1 + weight)
        reach = math.sqrt(weight * score * (1 - score) + weight**2 / 4) / (1 + weight)
        return (centre - reach if score > 0 else 0.0), (centre + reach if score < 1 else 1.0)

    @property
    def faults(self) -> list[str]:
        """A line for each game that was lost by an illegal move, a crash or on time."""
        numbered = enumerate(self.games)
        return [f"game {i}: {game.meta['fault']}" for i, game in numbered if "fault" in game.meta]

    @cached_property
    def _points(self) -> list[float]:
        return [
            0.5 if game.result == "draw" else float((game.result == "white") == index % 2)
            for index, game in enumerate(self.games)
        ]

    @property
    def _pairs(self) -> list[float]:
        """The score from each opening."""
        return [fmean(self._points[first : first + 2]) for first in range(0, len(self.games), 2)]

    @cached_property
    def _repeats(self) -> list[int]:
        """How often each distinct game was played."""
        games = Counter((index % 2, _identity(game)) for index, game in enumerate(self.games))
        return list(games.values())

    @property
    def _worth(self) -> float:
        """How many games without repeats would say as much: Kish's effective sample size."""
        return len(self.games) ** 2 / sum(times**2 for times in self._repeats)

    def _rows(self) -> list[list[str]]:
        low, high = self.interval
        faults, count = self.faults, len(self.games)
        return [
            ["score", f"{self.score:.1%} (+{self.wins} ={self.draws} -{self.losses})"],
            *(
                [f"as {color.title()}", f"{score:.1%}"]
                for color, score in self.score_by_color.items()
                if not math.isnan(score)
            ),
            ["Elo", f"{self.elo:+.0f} (95%: {low:+.0f} to {high:+.0f})"],
            *([["distinct games", f"{self.distinct} of {count}"]] if self.distinct < count else []),
            *([["faults", f"{len(faults)}, the first in {faults[0]}"]] if faults else []),
        ]

    def _title(self) -> str:
        return f"{self.a} against {self.b}, {self.rule} on {self.size}x{self.size}"

    def __repr__(self) -> str:
        return f"{self._title()}: " + ", ".join(map(" ".join, self._rows()))

    def _repr_html_(self) -> str:
        return table(self._rows(), title=self._title())


def _identity(game: Game) -> Hashable:
    """The same for a game and its mirror images. A bare result is like no other game."""
    if not (game.moves or game.meta):
        return object()
    images = map(game.board().transformed, range(8))
    return game.result, min((image.start.key, *image.moves) for image in images)


def _elo(score: float) -> float:
    if score in (0, 1):
        return math.inf if score else -math.inf
    return 400 * math.log10(score / (1 - score))
