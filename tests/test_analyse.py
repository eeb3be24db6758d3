import math
import pickle

import numpy as np
import pytest
from support import RULES, SETTINGS, game_positions, labelled, replayed

import gomokit as gk

JUDGED = labelled("values")
JUDGED_BOARDS = [gk.Board(row["moves"], row["rule"]) for row in JUDGED]


def correlation(values):
    return np.corrcoef(values, [row["value"] for row in JUDGED])[0, 1]


def test_values_follow_a_strong_engines():
    assert correlation([gk.evaluate(board) for board in JUDGED_BOARDS]) >= 0.65
    searched = [found.value for found in gk.analyse(JUDGED_BOARDS, nodes=20_000)]
    assert correlation(searched) >= correlation([row["quick_value"] for row in JUDGED])


@pytest.mark.parametrize(("rule", "size"), SETTINGS)
def test_evaluate_is_the_same_for_boards_grids_and_symmetries(rule, size):
    boards = game_positions(rule, size)
    values = gk.evaluate(boards)
    assert values.dtype == np.float32
    assert abs(values).max() <= 1
    for k in range(8):
        grids = gk.transform(np.array([board.to_array() for board in boards]), k)
        assert gk.evaluate(grids, rule=rule).tolist() == values.tolist()


def test_evaluate_knows_whose_move_it_is():
    grid = gk.Board.from_stones("h8 i8 j8", "h4 i4 j4").to_array()
    assert gk.evaluate([grid, grid], to_move=[1, -1]).tolist() == [1, 1]
    grid = gk.Board.from_stones("h8 i8 h9 i9", "a1").to_array()
    black, white = gk.evaluate([grid, grid], to_move=[1, -1])
    assert black > -white > 0


def test_evaluate_respects_forbidden_points():
    double_four = "e8 f8 g8 h9 h10 h11", "d8 h12"
    assert gk.evaluate(gk.Board.from_stones(*double_four)) == 1
    assert gk.evaluate(gk.Board.from_stones(*double_four, rule="renju")) < 1
    trap = "f8 g8 h9 h10 m3", "i7 j6 k5 l4"
    assert gk.evaluate(gk.Board.from_stones(*trap)) > -1
    assert gk.evaluate(gk.Board.from_stones(*trap, rule="renju")) == -1


def test_a_finished_game_has_its_result_and_no_move():
    board = gk.Board("a1 b1 a2 b2 a3 b3 a4 b4 a5")
    found = gk.analyse(board)
    assert (found.value, found.best, found.proven, found.candidates) == (-1, None, True, [])
    assert gk.evaluate(board) == -1
    six = gk.Board("a1 s1 s3 a2 a3 s5 s7 a4 a5 q1 q3 a6", "connect6")
    assert (six.to_move, gk.evaluate(six), gk.analyse(six).value) == ("black", 1, 1)


@pytest.mark.parametrize(("rule", "size"), SETTINGS)
@pytest.mark.parametrize(("nodes", "top"), [(1, 2), (40, 1), (3000, 4)])
def test_analyses_are_consistent_and_playable(rule, size, nodes, top):
    boards = [board for board in game_positions(rule, size) if not board.is_over]
    boards.append(gk.Board(rule=rule, size=size))
    analyses = gk.analyse(boards, nodes, top=top, threads=3)
    assert analyses == [gk.analyse(board, nodes, top=top) for board in boards]
    for board, found in zip(boards, analyses, strict=True):
        moves, values = zip(*found.candidates, strict=True)
        assert (found.best, found.value) == (found.line[0], values[0]) == found.candidates[0]
        assert len(set(moves)) == min(top, len(board.legal_actions()))
        assert list(values) == sorted(values, reverse=True)
        assert all(board.legal_mask()[board.action(move)] for move in moves)
        assert found.nodes <= nodes
        end = replayed(board, found.line)
        assert found.proven == (abs(found.value) == 1)
        if found.proven:
            assert gk.evaluate(end) * (1 if end.to_move == board.to_move else -1) == found.value


def test_the_only_defence_is_found():
    board = gk.Board("h8 g8 i8 a1 j8 a3 k8")
    found = gk.analyse(board, 2000, top=2)
    assert found.best == "l8"
    assert found.candidates[1].value == -1


def test_a_time_limit_ends_a_search_that_nodes_would_not():
    found = gk.analyse(gk.Board("h8 h9 k11"), nodes=10**12, seconds=0.02)
    assert 0 < found.nodes < 10**8
    assert pickle.loads(pickle.dumps(found)) == found
    assert found.best in found._repr_html_()


@pytest.mark.parametrize(
    "options",
    [{"nodes": 0}, {"seconds": 0}, {"seconds": -1}, {"seconds": math.nan}, {"top": 0}],
    ids=str,
)
def test_bad_budgets(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        gk.analyse(gk.Board(), **options)


@pytest.mark.parametrize("rule", RULES)
def test_the_engine_is_an_opponent_in_single_and_vector_environments_alike(rule):
    options = {"size": 9, "opponent": "engine", "color": "random", "opening": 2}
    envs = gk.VectorEnv(2, rule, **options)
    singles = [gk.Env(rule, **options) for _ in range(2)]
    planes, _ = envs.reset(seed=5)
    assert np.array_equal(planes, [env.reset(seed=5 + i)[0] for i, env in enumerate(singles)])
    for _ in range(3):
        actions = envs.sample_actions()
        planes = envs.step(actions)[0]
        assert np.array_equal(planes, [e.step(a)[0] for e, a in zip(singles, actions, strict=True)])


@pytest.mark.parametrize("rule", RULES)
def test_balanced_openings_are_varied_short_and_level(rule):
    openings = gk.openings.balanced(24, rule, seed=3)
    assert gk.openings.balanced(5, rule, seed=3, threads=1) == openings[:5]
    boards = [gk.Board(moves, rule) for moves in openings]
    assert len({min(board.transformed(k).key for k in range(8)) for board in boards}) == 24
    assert all(3 <= len(board.moves) <= 7 for board in boards)
    assert np.mean([abs(found.value) for found in gk.analyse(boards, 30_000)]) < 0.2


def test_environments_start_from_balanced_openings():
    envs = gk.VectorEnv(50, size=7, opponent=None, opening="balanced")
    envs.reset(seed=0)
    assert len({board.key for board in envs.boards}) > 40
    assert abs(gk.evaluate(envs.boards)).max() < 0.3


def test_the_26_renju_openings_are_all_those_up_to_symmetry():
    def canonical(moves):
        return min(gk.Board(moves, "renju").transformed(k).key for k in range(8))

    near = [f"{col}{row}" for col in "fghij" for row in range(6, 11)]
    every = {
        canonical(["h8", second, third])
        for second in ("h9", "i9")
        for third in near
        if third not in ("h8", second)
    }
    assert sorted(map(canonical, gk.openings.RENJU)) == sorted(every)
    assert gk.openings.RENJU_NAMES["Hogetsu"] == "h8 i9 i7"


def test_review_marks_the_move_that_throws_the_game_away():
    board = gk.Board("h8 g8 h7 h9 i9 a1 j10")
    reviews = gk.review(board, 5000)
    assert [review.move for review in reviews] == board.moves
    assert gk.review(gk.Game("freestyle", 15, board.moves), 5000) == reviews
    ignored = gk.review(gk.Board("a1 h8 a15 i8 o1 j8 o15"), 5000)
    assert (ignored[-1].after, ignored[-1].color) == (-1, "black")
    missed = gk.review(gk.Board("h8 h4 i8 i4 j8 j4 a1"), 5000)[-1]
    assert (missed.before, missed.after, missed.blunder) == (1, -1, True)


def test_review_counts_passes_in_its_numbers():
    assert [move.number for move in gk.review(gk.Game("renju", 15, "h8 pass i8"), 50)] == [1, 3]
