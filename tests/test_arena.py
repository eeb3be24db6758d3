import math
import time

import numpy as np
import pytest
from support import RULES

import gomokit as gk


def arena(*players, **options):
    return gk.arena(*players, **{"games": 8, "size": 9, "opening": 2, "progress": False, **options})


@pytest.mark.parametrize("rule", RULES)
def test_the_engine_beats_greedy(rule):
    match = gk.arena(gk.agents.Engine(3000), "greedy", 20, rule, progress=False)
    assert match.score >= 0.8
    assert not match.faults


def test_each_opening_is_played_with_both_colours():
    match = arena("greedy", "random", games=5, opening=["e5 e6", "c3"])
    assert [game.meta["opening"] for game in match.games] == ["e5 e6"] * 2 + ["c3"] * 2 + ["e5 e6"]
    assert [game.meta["black"] for game in match.games] == ["greedy", "random"] * 2 + ["greedy"]
    assert [game.result for game in match.games] == [g.board().winner for g in match.games]
    assert (match.wins, match.draws, match.losses, match.score) == (5, 0, 0, 1)
    assert -200 < match.interval[0] < match.elo < match.interval[1] == math.inf


def test_a_seed_decides_the_games_at_any_thread_count():
    players = gk.agents.Engine(300), gk.agents.get("blocker")
    games = arena(*players, seed=1, threads=1).games
    assert arena(*players, seed=1, threads=3).games == games
    assert arena(*players, seed=2).games != games


def sleeper(board):
    time.sleep(0.05)
    return board.legal_actions()[0]


@pytest.mark.parametrize(
    ("agent", "fault"),
    [
        (lambda board: board.moves[0], "already occupied"),
        (lambda board: -1, "off the 9x9 board"),
        (lambda board: None, "expected a point"),
        (lambda board: 1 / 0, "ZeroDivisionError"),
        (gk.agents.Policy(lambda planes: None), "must return"),
        (sleeper, "ran out of time"),
    ],
)
def test_a_fault_loses_the_game_and_is_reported(agent, fault):
    match = arena(
        agent, gk.agents.get("random"), games=2, timeout=0.04 if agent is sleeper else None
    )
    assert fault in match.faults[0]
    assert match.games[0].result == "white"
    assert "faults" in repr(match)


def test_an_agent_cannot_spoil_the_game_through_its_board():
    def meddler(board):
        action = board.legal_actions()[0]
        board.play(action)
        return action

    assert not arena(meddler, "greedy").faults


def test_a_subclass_plays_through_its_own_call():
    class Corner(gk.agents.Engine):
        def __call__(self, board):
            return board.legal_actions()[0]

    assert arena(Corner(), "random", games=1, opening=None).games[0].moves[0] == "a9"
    data = gk.generate(None, 1, player=Corner(), opening=None, size=9, progress=False)
    assert next(data.games()).moves[0] == "a9"
    env = gk.Env(size=9, opponent=Corner(), color="white")
    env.reset(seed=0)
    assert env.board.moves == ["a9"]


def test_intervals_cover_the_true_score():
    rng, covered = np.random.default_rng(0), 0
    results = [gk.Game("freestyle", 15, [], result) for result in ("white", "black")]
    for _ in range(400):
        # Each opening favours one colour, which a plain binomial interval would not see.
        lean = rng.uniform(-0.25, 0.25, 20).repeat(2)
        black_wins = rng.random(40) < np.tile([0.7, 0.3], 20) + lean
        match = gk.Match("a", "b", [results[won] for won in black_wins.tolist()])
        covered += match.score_interval[0] <= 0.7 <= match.score_interval[1]
    assert 0.93 <= covered / 400 < 1
    assert match.elo == pytest.approx(400 * math.log10(match.score / (1 - match.score)))


def test_progress_and_names_as_text(capsys):
    def agent(board):
        return board.legal_actions()[0]

    agent.__name__ = "<b>"
    match = arena(agent, "greedy", progress=True)
    assert "8/8" in capsys.readouterr().err
    assert "&lt;b&gt; against greedy" in match._repr_html_()


@pytest.mark.parametrize(
    ("players", "options", "error", "message"),
    [
        (["gready", "random"], {}, ValueError, "greedy"),
        ([3, "random"], {}, TypeError, "a player is"),
        (["random"] * 2, {"games": 0}, ValueError, "games must be at least 1"),
        (["random"] * 2, {"timeout": "1"}, TypeError, "timeout must be a number"),
        (["random"] * 2, {"seed": 1.5}, TypeError, "a seed is an integer"),
        (["random"] * 2, {"opening": "balance"}, ValueError, "unknown opening"),
        (["random"] * 2, {"opening": 1.5}, TypeError, "a list of move strings"),
        (["random"] * 2, {"opening": ["z9"]}, ValueError, "opening 0"),
        ([gk.agents.External("x"), "random"], {"rule": "connect6"}, ValueError, "no rule"),
    ],
)
def test_bad_arguments(players, options, error, message):
    with pytest.raises(error, match=message):
        arena(*players, **options)
