"""Tic-tac-toe and four in a row, with default arguments everywhere."""

import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test
from support import replayed, uniform

import gomokit as gk
from gomokit.pettingzoo import env as pettingzoo_env

each_rule = pytest.mark.parametrize("rule", ["three_in_a_row", "four_in_a_row"])
NAMES = ["random", "blocker", "greedy", "engine"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@each_rule
def test_environments(rule):
    check_env(gk.Env(rule, render_mode="rgb_array"))
    api_test(pettingzoo_env(rule), num_cycles=20)
    for opponent in NAMES:
        envs = gk.VectorEnv(2, rule, opponent=opponent, planes="history", color="random")
        envs.reset(seed=0)
        assert sum(envs.step(envs.sample_actions())[2].sum() for _ in range(20)) >= 2


@each_rule
@pytest.mark.parametrize("player", [*NAMES, gk.MCTS(uniform), gk.agents.Policy(uniform)], ids=str)
def test_self_play_and_matches(rule, player, tmp_path):
    data = gk.generate(tmp_path / "data", 3, rule, player, seed=0, progress=False)
    batch = next(data.batches(augment=True, seed=0))
    assert len(batch.value) == len(data) > 3
    assert not batch.policy[~batch.legal].any()
    match = gk.arena(player, "random", 4, rule, progress=False)
    assert not match.faults
    gk.write_games(tmp_path / "games.sgf", match.games)
    boards = [game.board() for game in gk.read_games(tmp_path / "games.sgf")]
    assert boards == [game.board() for game in match.games]
    assert "<svg" in boards[0]._repr_svg_()


@pytest.mark.parametrize("color", ["black", "white"])
@pytest.mark.parametrize("engine", [gk.agents.get("engine"), gk.agents.Engine(1)], ids=str)
def test_the_engine_never_loses_tic_tac_toe(color, engine):
    boards, endings = [gk.Board(rule="three_in_a_row")], set()
    while boards:
        if (board := boards.pop()).is_over:
            endings.add(board.winner)
        else:
            actions = [engine(board)] if board.to_move == color else board.legal_actions()
            boards += [replayed(board, [action]) for action in actions]
    assert endings == {color, None}


@each_rule
def test_what_needs_shapes_is_refused_clearly(rule):
    board = gk.Board(rule=rule)
    for call in (lambda: board.planes("patterns"), lambda: gk.count_shapes(board)):
        with pytest.raises(ValueError, match=rule):
            call()


def test_an_engine_remembers_here_too_but_has_one_worker():
    board, engine = gk.Board(rule="four_in_a_row"), gk.agents.Engine(2000)
    first = engine.analyse(board).depth
    assert max(engine.analyse(board).depth for _ in range(20)) > first
    engine = gk.agents.Engine(seconds=0.01, workers=2)
    for ask in engine, engine.analyse:
        with pytest.raises(ValueError, match="several workers"):
            ask(board)


def test_priors_favour_the_middle_and_keep_to_a_block():
    empty = gk.priors(gk.Board(rule="three_in_a_row"))
    assert (empty.argmax(), empty.sum()) == (4, pytest.approx(1))
    board = gk.Board("a1 f6 a2 f4 a3", "four_in_a_row")
    assert gk.priors(board)[board.action("a4")] == 1


def test_the_native_tree_search_holds_the_draw_at_tic_tac_toe():
    board = gk.Board("b2", "three_in_a_row")
    assert gk.exact_values(board)[gk.MCTS(None, simulations=800)(board)] == 0
