"""A round robin, and its table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from gomokit._core import Board
from gomokit._matches import ratings
from gomokit._matches.arena import Terms, name_of, warn_of_flaws
from gomokit._matches.match import Match
from gomokit._support import inputs, starts
from gomokit._support.markup import table
from gomokit._support.progress import progress_bar
from gomokit._support.stored import stored
from gomokit.agents._agent import Player
from gomokit.agents._named import as_agent

_HEADER = ["player", "Elo", "95% from", "to", "score"]


@stored()
@dataclass(frozen=True, repr=False)
class Tournament:
    """What `tournament` returns.

    Attributes:
        ratings: Each player's Elo above `anchor`, the strongest first.
        intervals: The 95% confidence interval of each rating; open-ended where only clean sweeps
            link a player to the anchor.
        matches: The `Match` of each two names, in the order in which the players were given.
        anchor: The player whose rating is 0.
    """

    ratings: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    matches: dict[tuple[str, str], Match]
    anchor: str

    def _rows(self) -> list[list[str]]:
        rows = []
        for name, elo in self.ratings.items():
            own = [match for pair, match in self.matches.items() if name in pair]
            score = fmean(match.score if match.a == name else 1 - match.score for match in own)
            ends = ["" if name == self.anchor else f"{end:+.0f}" for end in self.intervals[name]]
            rows.append([name, f"{elo:+.0f}", *ends, f"{score:.1%}"])
        return rows

    def _title(self) -> str:
        matches = self.matches.values()
        games, distinct = sum(len(one.games) for one in matches), sum(m.distinct for m in matches)
        notes = [f"{games:,} games", *[f"{distinct:,} distinct"] * (distinct < games)]
        if faults := sum(len(match.faults) for match in matches):
            notes.append(f"{faults:,} lost by a fault")
        return f"Ratings above {self.anchor}, from {', '.join(notes)}"

    def __repr__(self) -> str:
        rows = [_HEADER, *self._rows()]
        first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = ("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows)
        return "\n".join([self._title(), *lines])

    def _repr_html_(self) -> str:
        return table(self._rows(), _HEADER, self._title())


def tournament(
    players: Mapping[str, Player] | Iterable[Player],
    games: int = 100,
    rule: str = "freestyle",
    size: int | None = None,
    opening: starts.Opening = "balanced",
    seed: int | None = 0,
    *,
    anchor: str | None = None,
    timeout: float | None = None,
    threads: int | None = None,
    progress: bool = True,
    parallel: int | None = None,
    on_fault: str | None = None,
    known: Tournament | None = None,
) -> Tournament:
    """Plays a match of `games` games between each two players, all from the same openings, and
    fits a rating to each player.

    `players` is a dict of agents by name, or a list. The rating of `anchor` is 0; by default that
    is the player named "greedy", or else the first. The other arguments are those of `arena`.
    The matches that a `known` table has between the same names are not played again.

    >>> table = tournament(["random", "blocker", "greedy"], games=20, opening=4, progress=False)
    >>> list(table.ratings), table.ratings["greedy"]
    (['greedy', 'blocker', 'random'], 0.0)
    """
    named = _named(players)
    names, entrants = list(named), list(map(as_agent, named.values()))
    if anchor is None:
        anchor = "greedy" if "greedy" in names else names[0]
    inputs.check_choice("anchor", anchor, names)
    terms = Terms.checked(games, rule, size, timeout, threads, parallel, on_fault)
    seed, pairs = inputs.seed(seed), list(combinations(range(len(names)), 2))
    if not isinstance(known, Tournament | None):
        raise TypeError(f"known must be the result of an earlier tournament, not {known!r:.60}")
    matches = {}
    with progress_bar(len(pairs) * terms.games, "game", progress) as bar:
        openings = terms.openings(opening, seed, entrants)
        for a, b in pairs:
            if known and (match := _known_match(known, names[a], names[b], openings)):
                matches[a, b] = match
                bar.update(terms.games)
                continue
            sides = [entrants[a], entrants[b]], [names[a], names[b]]
            matches[a, b] = terms.play(*sides, openings, inputs.child_seed(seed, a, b), bar.update)
    warn_of_flaws(list(matches.values()))
    fitted = zip(names, ratings.fit(len(names), matches, names.index(anchor)), strict=True)
    ranked = sorted(fitted, key=lambda entry: -entry[1].elo)
    return Tournament(
        {name: rating.elo for name, rating in ranked},
        {name: (rating.low, rating.high) for name, rating in ranked},
        {(match.a, match.b): match for match in matches.values()},
        anchor,
    )


def _known_match(known: Tournament, a: str, b: str, openings: list[Board]) -> Match | None:
    """The ratings need all matches from the same openings, and `a` as Black first."""
    if (match := known.matches.get((a, b)) or known.matches.get((b, a))) is None:
        return None
    played = [game.board(len(game.meta["opening"].split())) for game in match.games]
    if played != openings:
        raise ValueError(
            "the known table has another rule, size, number of games or openings; "
            "give the arguments that made it, under the same version of gomokit"
        )
    if match.a == a:
        return match
    pairs = zip(match.games[1::2], match.games[::2], strict=False)
    return None if len(openings) % 2 else Match(a, b, [game for pair in pairs for game in pair])


def _named(players: Mapping[str, Player] | Iterable[Player]) -> dict[str, Player]:
    if isinstance(players, str) or not isinstance(players, Iterable):
        raise TypeError(f"players must be a dict of agents by name, or a list, not {players!r}")
    entries = (
        players.items() if isinstance(players, Mapping) else [(name_of(p), p) for p in players]
    )
    named: dict[str, Player] = {}
    for name, player in entries:
        if not isinstance(name, str):
            raise TypeError(f"a player's name must be a string, not {name!r}")
        if name in named:
            raise ValueError(f"two players are called {name!r}; give a dict of agents by name")
        named[name] = player
    if len(named) < 2:
        raise ValueError(f"a tournament needs at least two players, not {len(named)}")
    return named
