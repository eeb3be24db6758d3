"""Any position is a start: set up, with either side to move, or reached through passes."""

import numpy as np
import pytest
from numpy.testing import assert_equal
from support import uniform

import gomokit as gk
from gomokit.pettingzoo import env as pettingzoo_env

SET_UP = gk.Board.from_stones("c3 d4 g7", "e5", "white", "renju", 9)
PASSED = gk.Board("e5 pass f6 a1", "renju", 9)
BOTH = SET_UP.copy()
BOTH.play("pass")
BOTH.play("b7")
each_start = pytest.mark.parametrize("start", [SET_UP, PASSED, BOTH], ids=["set", "pass", "both"])


def assert_begins_with(board, start):
    assert (board.start, board.moves[: len(start.moves)]) == (start.start, start.moves)


@each_start
def test_environments_start_there(start):
    options = {"rule": "renju", "size": 9, "opponent": None, "planes": "history"}
    for env, asked in [
        (gk.Env(**options, opening=[start]), None),
        (gk.Env(**options), {"board": start}),
    ]:
        assert_equal(env.reset(seed=0, options=asked)[0], start.planes("history"))
        env.step(0)
        assert_begins_with(env.board, start)
    assert env.reset()[0][:2].sum() == 0

    game = pettingzoo_env("renju", 9)
    game.reset(options={"board": start})
    assert (game.board, game.infos[game.agent_selection]["color"]) == (start, start.to_move)


def test_the_opponent_moves_first_where_it_is_its_turn():
    env = gk.Env("renju", 9, "greedy", "black")
    env.reset(options={"board": SET_UP})
    assert (len(env.board.moves), env.board.to_move) == (1, "black")


def test_chosen_games_restart_from_their_boards():
    envs = gk.VectorEnv(3, "renju", 9, None)
    envs.reset(seed=0, options={"boards": [SET_UP, PASSED, BOTH]})
    assert envs.boards == [SET_UP, PASSED, BOTH]
    mask = np.array([True, False, True])
    for boards in ([BOTH, SET_UP, PASSED], [BOTH, None, PASSED], [BOTH, PASSED]):
        planes, _ = envs.reset(options={"boards": boards, "reset_mask": mask})
        assert envs.boards == [BOTH, PASSED, PASSED]
        assert_equal(planes, gk.feature_planes(envs.boards))


@pytest.mark.parametrize(
    ("boards", "message"),
    [
        ([SET_UP], "must have 2 entries"),
        ([SET_UP, gk.Board(size=9)], "board 1: the board must be renju"),
        ([SET_UP, "a1 b1 a2 b2 a3 b3 a4 b4 a5"], "game 1 ends the game"),
        ([SET_UP, "a1 b1 a2 b2 a3 b3 e9 b4 e7"], "game 1 lets the opponent end the game"),
    ],
)
def test_a_bad_start_is_named_and_changes_no_game(boards, message):
    envs = gk.VectorEnv(2, "renju", 9, opening=3)
    envs.reset(seed=0)
    before = envs.boards
    with pytest.raises(ValueError, match=message):
        envs.reset(options={"boards": boards})
    assert envs.boards == before


@each_start
@pytest.mark.parametrize("player", ["greedy", gk.MCTS(uniform, 2)], ids=["greedy", "mcts"])
def test_self_play_and_matches_start_there(start, player):
    setting = {"rule": "renju", "size": 9, "opening": [start], "progress": False}
    data = gk.generate(None, 2, player=player, **setting)
    for game in [*data.games(), *gk.arena(player, "blocker", 2, **setting).games]:
        assert_begins_with(game.board(), start)
        assert game.result == (game.board().winner or "draw")
    first = next(data.batches(1, "history", shuffle=False))
    assert_equal(first.planes[0], start.planes("history"))
