import math
import sys
import time

import numpy as np
import pytest
from support import RULES, shape_evaluator, uniform

import gomokit as gk


def arena(*players, **options):
    return gk.arena(*players, **{"games": 8, "size": 9, "opening": 2, "progress": False, **options})


@pytest.mark.parametrize("rule", RULES)
def test_the_engine_beats_greedy(rule):
    match = gk.arena(gk.agents.Engine(500), "greedy", 20, rule, progress=False)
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


@pytest.mark.parametrize(
    "make",
    [
        lambda: gk.agents.Policy(shape_evaluator, "patterns", temperature=1),
        lambda: gk.MCTS(shape_evaluator, 8, planes="patterns", symmetry=True),
        lambda: gk.agents.Pool(["blocker", gk.agents.Engine(50)]),
    ],
)
def test_the_games_do_not_depend_on_how_many_are_in_play(make):
    games = arena(make(), "greedy", parallel=1, threads=1).games
    for options in {"parallel": 3, "threads": 2}, {"threads": 3}, {"timeout": 999}:
        assert arena(make(), "greedy", **options).games == games


def test_parallel_bounds_a_batch():
    sizes = []
    policy = gk.agents.Policy(lambda planes: sizes.append(len(planes)) or uniform(planes))
    arena(policy, "greedy", games=20, parallel=4)
    assert 1 < max(sizes) <= 4


def test_repeated_games_do_not_narrow_the_interval(caplog):
    logits = np.random.default_rng(0).normal(size=(2, 225))
    a, b = (
        gk.agents.Policy(
            lambda planes, row=row: (np.tile(row, (len(planes), 1)), uniform(planes)[1])
        )
        for row in logits
    )
    options = {"rule": "renju", "size": 15, "opening": gk.openings.RENJU}
    once = arena(a, b, games=52, **options)
    assert (once.distinct, caplog.text, "distinct" in repr(once)) == (52, "", False)
    often = arena(a, b, games=260, **options)
    assert (often.elo, *often.interval) == pytest.approx((once.elo, *once.interval))
    assert "only 52 of the 260 games are distinct" in caplog.text
    assert "distinct games 52 of 260" in repr(often)
    low, high = gk.Match("a", "b", often.games[:80]).score_interval
    assert high - low >= 0.95 * (once.score_interval[1] - once.score_interval[0])


def test_a_repeated_sweep_is_worth_no_more():
    games = arena("greedy", "random", games=4).games
    once, often = gk.Match("a", "b", games), gk.Match("a", "b", 50 * games)
    assert (often.elo, *often.interval) == pytest.approx((once.elo, *once.interval))


def test_a_mirror_image_is_a_repeat_but_the_other_colour_is_not():
    board = gk.Board("a1 b1 a2 b2 a3 b3 a4 b4 a5")
    games = [gk.Game("freestyle", 15, board.transformed(k).moves, "black") for k in range(8)]
    assert gk.Match("a", "b", games).distinct == 2


def test_games_start_from_set_up_stones_and_passes():
    set_up = gk.Board.from_stones("c3 c4 c5", "g7", "white", size=9)
    match = arena("greedy", "blocker", games=4, opening=[set_up, "e5 pass"])
    assert [game.board(0) for game in match.games[:2]] == [set_up] * 2
    assert [game.moves[:2] for game in match.games[2:]] == [["e5", "pass"]] * 2
    assert all(game.result == (game.board().winner or "draw") for game in match.games)


@pytest.mark.parametrize("rule", ["three_in_a_row", "four_in_a_row"])
def test_the_small_games_with_default_arguments(rule):
    match = gk.arena("engine", "random", 6, rule, progress=False)
    assert (match.losses, match.faults) == (0, [])


def exhausted(planes):
    raise MemoryError("the device is full")


@pytest.mark.parametrize(
    ("agent", "error"),
    [
        (gk.agents.Policy(exhausted), MemoryError),
        (gk.MCTS(exhausted), MemoryError),
        (lambda board: 1 / 0, ZeroDivisionError),
        (lambda board: board.moves[0], gk.IllegalMoveError),
    ],
)
def test_an_agents_own_fault_raises_unless_it_is_to_lose(agent, error, caplog):
    with pytest.raises(error):
        arena(agent, "greedy")
    assert arena(agent, "greedy", on_fault="lose").losses == 8
    assert "8 of 8 games were lost by a fault" in caplog.text


def test_a_late_move_can_end_the_match():
    with pytest.raises(TimeoutError, match="ran out of time"):
        arena(sleeper, "greedy", timeout=0.01, on_fault="raise")


@pytest.mark.parametrize("kind", [gk.agents.Policy, lambda network: gk.MCTS(network, 4)])
def test_a_fault_loses_only_the_games_that_it_is_in(kind):
    def network(planes):
        return exhausted(planes) if planes[:, :2, -1, -1].any() else uniform(planes)

    openings = ["i1 e5", "a9 a1 b9 c1 c9 e1 d9 g1"]
    match = arena(kind(network), "greedy", games=3, opening=openings, on_fault="lose")
    assert ["fault" in game.meta for game in match.games] == [True, True, False]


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
    options = {"timeout": 0.04} if agent is sleeper else {"on_fault": "lose"}
    match = arena(agent, gk.agents.get("random"), games=2, **options)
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
        (["random"] * 2, {"on_fault": "win"}, ValueError, "on_fault must be"),
        (["random"] * 2, {"parallel": 0}, ValueError, "parallel must be at least 1"),
        (["random"] * 2, {"seed": 1.5}, TypeError, "a seed is an integer"),
        (["random"] * 2, {"opening": "balance"}, ValueError, "unknown opening"),
        (["random"] * 2, {"opening": 1.5}, TypeError, "a list of move strings"),
        (["random"] * 2, {"opening": ["z9"]}, ValueError, "opening 0"),
        ([gk.agents.External("x"), "random"], {"rule": "connect6"}, ValueError, "no rule"),
        ([gk.agents.External("x"), "random"], {"rule": "four_in_a_row"}, ValueError, "no rule"),
        (
            [gk.agents.External("x"), "random"],
            {"rule": "renju", "opening": "e5 pass"},
            ValueError,
            "as black with 1 black and 0 white",
        ),
    ],
)
def test_bad_arguments(players, options, error, message):
    with pytest.raises(error, match=message):
        arena(*players, **options)


def test_a_match_gives_its_rule_and_its_score_by_colour():
    match = gk.arena("greedy", "greedy", 4, "renju", opening="h8 a1 i8 a3 j8 a5", progress=False)
    assert (match.rule, match.score_by_color) == ("renju", {"black": 1, "white": 0})
    assert "renju on 15x15" in repr(match)
    assert "as Black 100.0%, as White 0.0%" in repr(match)


def test_only_a_programs_faults_lose_in_a_pool_too():
    dead = gk.agents.External([sys.executable, "-c", ""])
    assert arena(gk.agents.Pool([dead]), "random", games=2).losses == 2
    with pytest.raises(gk.agents.EngineError):
        arena(dead, "random", games=2, on_fault="raise")
