import json
import math
import pickle
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from support import RULES, SETTINGS, game_positions, labelled, replayed

import gomokit as gk
from gomokit._search.results import Candidate

JUDGED = labelled("values")
JUDGED_BOARDS = [gk.Board(row["moves"], row["rule"]) for row in JUDGED]


def correlation(values):
    return np.corrcoef(values, [row["value"] for row in JUDGED])[0, 1]


def test_values_follow_a_strong_engines():
    assert correlation([gk.evaluate(board) for board in JUDGED_BOARDS]) >= 0.72
    searched = [found.value for found in gk.analyse(JUDGED_BOARDS, nodes=1000)]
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
        assert found.proven == (abs(found.value) == 1) or found.value == 0
        if abs(found.value) == 1:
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
    assert len({min(board.transformed(k).key for k in range(8)) for board in boards}) >= 22
    assert all(3 <= len(board.moves) <= 7 for board in boards)
    assert np.mean([abs(found.value) for found in gk.analyse(boards, 5000)]) < 0.2


def test_environments_start_from_balanced_openings():
    envs = gk.VectorEnv(15, size=7, opponent=None, opening="balanced")
    envs.reset(seed=0)
    assert len({board.key for board in envs.boards}) > 12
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


def test_a_candidate_is_a_pair_with_a_line():
    board = gk.Board("h8 h9 k11")
    found = pickle.loads(pickle.dumps(gk.analyse(board, 3000, top=3)))
    assert found.candidates[0].line == found.line
    for candidate in found.candidates:
        move, value = candidate
        assert (candidate, candidate.line[0]) == ((move, value), move)
        assert found.values[board.action(move)] == value
    assert (found.values.dtype, np.isfinite(found.values).sum()) == (np.float32, 3)
    assert board.show(found.values) != board.show()
    assert "for White" in found._repr_html_()


def test_win_in_counts_the_winners_turns():
    for moves, turns in ("h8 a1 i8 a3 j8 a5", 2), ("h8 a1 i8 a3 j8 a5 k8", 1), ("h8", None):
        assert gk.analyse(gk.Board(moves), 2000).win_in == turns
    assert gk.analyse(gk.Board("a1 b1 a2 b2 a3 b3 a4 b4 a5")).win_in == 0
    six = gk.Board.from_stones("j10 k10 l10 m10", "a1", "white", "connect6", stones_left=1)
    assert (gk.analyse(six).value, gk.analyse(six).win_in) == (-1, 1)


@pytest.mark.parametrize("rule", [*RULES, "four_in_a_row"])
def test_moves_and_exclude_narrow_the_search(rule):
    for board in (board for board in game_positions(rule, 9, 20) if len(board.legal_actions()) > 3):
        best = gk.analyse(board, 500).best
        assert gk.analyse(board, 500, exclude=[best]).best != best
        some = list(map(board.name, board.legal_actions()[:3]))
        found = gk.analyse(board, 500, top=9, moves=iter(some), exclude=some[0])
        assert {move for move, _ in found.candidates} == set(some[1:])


def test_a_block_that_is_excluded_may_still_be_the_second_stone():
    moves = "i11 k11 l10 l12 j12 k13 k12 k10 j11 j13 h13 i13 i14 i12 k14 k15 h11 h12 l13 j15 l15 "
    board = gk.Board(moves + "i15 h14 n13 j9 f12 g13 e11 j16 g11 g12", "connect6")
    assert gk.analyse(board, 5000, moves="g14").value > -1
    assert gk.analyse(board, 5000, exclude="d12 e12").value > -1


def test_a_second_win_is_found_when_the_first_is_excluded():
    board = gk.Board.from_stones("d8 e8 f8 g8 k3 k4 k5", "c8 a1")
    assert gk.analyse(board, 2000).best == "h8"
    assert gk.analyse(board, 2000, exclude="h8").value == 1
    assert gk.analyse(board, 2000, top=2).candidates[1].value == 1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"moves": "a1 h8"}, gk.IllegalMoveError, "move 2: h8 is already occupied"),
        ({"moves": []}, ValueError, "leave no move"),
        ({"moves": "a1", "exclude": ["a1"]}, ValueError, "leave no move"),
        ({"exclude": "z1"}, gk.IllegalMoveError, "off the"),
        ({"exclude": "pass"}, gk.IllegalMoveError, "not a point"),
        ({"on_depth": 3}, TypeError, "on_depth"),
    ],
)
def test_bad_questions(options, error, message):
    with pytest.raises(error, match=message):
        gk.analyse(gk.Board("h8"), **options)


def test_on_depth_reports_and_an_interrupt_keeps_what_was_found():
    board, seen = gk.Board("h8 h9 k11"), []
    found = gk.analyse(board, 5000, on_depth=seen.append)
    assert found == gk.analyse(board, 5000)
    assert [one.depth for one in seen] == list(range(1, found.depth + 1))

    def interrupt(so_far):
        if so_far.depth == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stop:
        gk.analyse(board, 10**12, on_depth=interrupt)
    assert stop.value.analysis.depth >= 3
    assert stop.value.analysis.best
    with pytest.raises(ValueError, match="one board"):
        gk.analyse([board], on_depth=print)


def test_an_unproven_value_is_never_shown_as_one():
    found = gk.Analysis(-0.999988, "a1", ["a1"], False, [Candidate("a1", -0.999988)], 1, 1)
    for text in found._repr_html_(), repr(found):
        assert text.count("-0.99") == 2
        assert "1.0" not in text
        assert "0.9999" not in text


def exact_values(board):
    """The mover's result after each move, by trying every line."""

    @cache
    def for_black(moves):
        now = replayed(board, moves)
        if now.is_over:
            return {"black": 1, "white": -1, None: 0}[now.winner]
        results = []
        for move in map(now.name, now.legal_actions()):
            results.append(for_black((*moves, move)))
            if results[-1] == sign(now):
                break
        return (max if now.to_move == "black" else min)(results)

    def sign(position):
        return 1 if position.to_move == "black" else -1

    return {
        move: sign(board) * for_black((move,)) for move in map(board.name, board.legal_actions())
    }


def test_endgames_in_which_black_runs_out_of_points():
    for row in labelled("endgames"):
        board = gk.Board.from_stones(
            row["black"], row["white"], row["to_move"], "renju", row["size"]
        )
        exact, found = exact_values(board), gk.analyse(board, top=64)
        assert (found.proven, dict(found.candidates)) == (True, exact)
        assert abs(gk.evaluate(board)) < 1 or gk.evaluate(board) == max(exact.values())
        for nodes in 1, 10, 100:
            assert all(
                abs(v) < 1 or v == exact[m] for m, v in gk.analyse(board, nodes, top=3).candidates
            )


def test_a_board_with_no_room_for_a_row_is_a_proven_draw():
    board = gk.Board.from_stones("a1 b3 c5 d2 e4", "a4 b2 c3 d5 e1", size=5)
    found = gk.analyse(board, 500)
    assert (found.value, found.proven, found.win_in) == (0, True, None)
    assert "proven draw" in found._repr_html_()


def test_a_win_that_needs_a_move_which_threatens_nothing():
    path = Path(__file__).parents[3] / "shared/data/records/games.jsonl"
    if not path.exists():
        pytest.skip("the sample records are not beside the repository")
    game = json.loads(path.read_text().splitlines()[468])
    board = gk.Board(game["moves"].split()[:-13], game["rule"], game["size"])
    assert gk.solve(board, "threats").status == "no_win"
    assert gk.analyse(board, 2_000_000).value == 1


@pytest.mark.parametrize("rule", ["freestyle", "renju", "connect6"])
def test_priors_are_probabilities_of_legal_moves_under_any_symmetry(rule):
    boards = [board for board in game_positions(rule, 15, 20) if not board.is_over]
    priors = gk.priors(boards)
    assert priors.dtype == np.float32
    assert np.allclose(priors.sum(1), 1, atol=1e-5)
    assert not priors[~gk.legal_masks(boards)].any()
    turned = gk.priors([board.transformed(5) for board in boards])
    assert np.allclose(turned, gk.transform_policy(priors, 5), atol=1e-6)


def test_priors_block_one_end_of_an_open_four():
    board = gk.Board("h8 a1 i8 a3 j8 a5 k8")
    assert [board.name(action) for action in np.flatnonzero(gk.priors(board))] == ["g8", "l8"]


def test_priors_know_a_forced_block_and_a_finished_game():
    board = gk.Board("h8 g8 i8 a1 j8 a3 k8")
    assert gk.priors(board)[board.action("l8")] == 1
    assert not gk.priors(gk.Board("h8 g8 i8 a1 j8 a3 k8 a5 l8")).any()


def test_an_engine_remembers_its_analyses_but_not_in_its_copies():
    engine, board = gk.agents.Engine(nodes=5000), gk.Board("h8 h9 j10")
    first = engine.analyse(board)
    assert max(engine.analyse(board).depth for _ in range(8)) > first.depth
    assert pickle.loads(pickle.dumps(engine)).analyse(board) == first


def test_several_workers_find_the_only_defence_and_need_a_time():
    board = gk.Board("h8 a1 i8 a3 j8 g8 k8")
    engine = gk.agents.Engine(seconds=0.05, workers=3)
    assert engine.analyse(board).best == board.name(engine(board)) == "l8"
    assert engine.analyse(gk.Board("h8 a1 i8 a3 j9 a5 j10 a8")).value == 1
    with pytest.raises(ValueError, match="need seconds"):
        gk.agents.Engine(nodes=1000, workers=2)
