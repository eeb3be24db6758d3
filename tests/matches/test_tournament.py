import math
import pickle
from itertools import combinations

import numpy as np
import pytest

import gomokit as gk
from gomokit._matches.ratings import fit

RESULTS = [gk.Game("freestyle", 15, [], result) for result in ("white", "black")]


def tournament(players, **options):
    return gk.tournament(
        players, **{"games": 8, "size": 9, "opening": 2, "progress": False, **options}
    )


def match(wins):
    """Of games that `a` won or lost, as Black and White in turn."""
    return gk.Match("a", "b", [RESULTS[bool(won) != index % 2] for index, won in enumerate(wins)])


def simulated(rng, elos, openings, lean=0.0, taste=0.0):
    """Each opening favours a colour by up to `lean`, and each player by up to `taste`. Both are
    added to the chance of a win, so that the players' true ratings stay as they are."""
    leans = np.outer(rng.uniform(-lean, lean, openings), [1, -1]).ravel()
    tastes = rng.choice([-taste, taste], (len(elos), openings)).repeat(2, 1)
    matches = {}
    for a, b in combinations(range(len(elos)), 2):
        chance = 1 / (1 + 10 ** ((elos[b] - elos[a]) / 400)) + leans + tastes[a] - tastes[b]
        matches[a, b] = match(rng.random(2 * openings) < chance)
    return matches


@pytest.mark.parametrize(
    ("elos", "openings", "lean", "taste"),
    [
        ([0, 150, -200], 20, 0, 0),
        ([0, 30, -30], 20, 0.4, 0),
        ([0, 20, -20, 0], 20, 0, 0.2),
        ([0, 500, -700], 10, 0, 0),
    ],
)
def test_intervals_cover_the_true_ratings(elos, openings, lean, taste):
    rng, truth = np.random.default_rng(0), np.array(elos[1:])
    fits = [fit(len(elos), simulated(rng, elos, openings, lean, taste), 0)[1:] for _ in range(100)]
    found, low, high = np.moveaxis(np.array(fits), -1, 0)
    assert 0.91 <= ((low <= truth) & (truth <= high)).mean() < 1
    if np.isfinite(high - low).all():
        assert np.median(high - low) / (2 * 1.96 * found.std(0).mean()) < 1.3
        assert (abs(found.mean(0) - truth) < 0.35 * found.std(0)).all()


def test_the_fit_expects_each_player_to_score_what_it_did():
    matches = simulated(np.random.default_rng(1), [0, 100, 250, -120, 60], 25)
    elos = [rating.elo for rating in fit(5, matches, 2)]
    surplus = np.zeros(5)
    for (a, b), played in matches.items():
        gain = played.score - 1 / (1 + 10 ** ((elos[b] - elos[a]) / 400))
        surplus[[a, b]] += gain, -gain
    assert (elos[2], *surplus) == pytest.approx([0] * 6, abs=1e-5)


@pytest.mark.parametrize("wins", [[1, 1, 0, 1, 0, 0, 1, 1] * 10, [1] * 30, [0] * 30])
def test_two_players_are_rated_as_in_a_match(wins):
    played = match(wins)
    elo, *interval = fit(2, {(0, 1): played}, 1)[0]
    assert elo == pytest.approx(played.elo, abs=0.01)
    assert interval == pytest.approx(played.interval, abs=20)


def test_only_an_interval_across_clean_sweeps_is_open():
    level, sweep = match([1, 0, 0, 1] * 5), match([1] * 20)
    _, second, third = fit(3, {(0, 1): level, (0, 2): sweep, (1, 2): sweep}, 0)
    assert -math.inf < second.low < second.elo < second.high < math.inf
    assert -math.inf == third.low < third.elo < third.high < -200
    linked = fit(3, {(0, 1): match([1, 1, 1, 0] * 5), (0, 2): sweep, (1, 2): level}, 0)
    assert np.isfinite(linked).all()


def test_repeated_games_do_not_narrow_the_intervals(caplog):
    players = {
        str(step): lambda board, step=step: (legal := board.legal_actions())[
            board.key * step % len(legal)
        ]
        for step in (1, 7, 11)
    }
    openings = ["e5", "c3", "d5", "b2", "a1", "c5"]
    once = tournament(players, games=12, opening=openings)
    often = tournament(players, games=60, opening=openings)
    assert often.ratings == pytest.approx(once.ratings, abs=0.01)
    for name in players:
        assert often.intervals[name] == pytest.approx(once.intervals[name], abs=0.01)
    assert "only 36 of the 180 games are distinct" in caplog.text


def test_a_round_robin_from_shared_openings():
    players = {"<new>": gk.agents.Engine(1000), "old": "random", "greedy": "greedy"}
    table = tournament(players)
    assert list(table.matches) == [("<new>", "old"), ("<new>", "greedy"), ("old", "greedy")]
    assert len({str([g.meta["opening"] for g in m.games]) for m in table.matches.values()}) == 1
    assert table.matches["old", "greedy"].games[0].meta["black"] == "old"
    assert list(table.ratings) == list(table.intervals) == ["<new>", "greedy", "old"]
    assert (table.ratings["greedy"], table.intervals["greedy"]) == (0, (0, 0))
    assert "&lt;new&gt;" in table._repr_html_()
    assert repr(table).splitlines()[-1].split()[::2] == ["old", "-inf", "0.0%"]
    assert tournament(players, threads=1, parallel=3) == pickle.loads(pickle.dumps(table))
    moved = tournament(players, anchor="old").ratings
    assert moved["greedy"] == pytest.approx(-table.ratings["old"], abs=0.01)


def test_faults_are_shown_or_raised():
    players = {"broken": lambda board: 1 / 0, "random": "random"}
    assert "8 lost by a fault" in repr(tournament(players, on_fault="lose"))
    with pytest.raises(ZeroDivisionError):
        tournament(players)


@pytest.mark.parametrize(
    ("players", "options", "error", "message"),
    [
        ("greedy", {}, TypeError, "players must be"),
        (["greedy"], {}, ValueError, "at least two"),
        (["greedy", "greedy"], {}, ValueError, "two players are called"),
        ({1: "greedy", 2: "random"}, {}, TypeError, "must be a string"),
        (["blocker", "random"], {"anchor": "greedy"}, ValueError, "anchor must be one of"),
    ],
)
def test_bad_arguments(players, options, error, message):
    with pytest.raises(error, match=message):
        tournament(players, **options)


def test_a_known_table_spares_its_matches():
    def gone(board):
        raise AssertionError("asked again")

    earlier = tournament(["random", "blocker"])
    assert tournament(["random", "blocker", "greedy"], known=earlier) == tournament(
        ["random", "blocker", "greedy"]
    )
    turned = tournament({"blocker": gone, "random": gone}, known=earlier)
    assert (
        turned.matches["blocker", "random"].score == 1 - earlier.matches["random", "blocker"].score
    )
    for other in {"seed": 1}, {"rule": "renju"}:
        with pytest.raises(ValueError, match="known table has another"):
            tournament(["random", "blocker"], known=earlier, **other)
