import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from numpy.testing import assert_array_equal
from support import RULES

import gomokit as gk

FOUR_EACH = "a1 b1 a2 b2 a3 b3 a4 b4"


def started(*arguments, **options):
    env = gk.Env(*arguments, **options)
    env.reset(seed=0)
    return env


def play(env, name):
    return env.step(env.board.action(name))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"opponent": None, "planes": "patterns", "dtype": np.float32, "render_mode": "ansi"},
        {"opponent": "greedy", "color": "random", "observation": "dict", "opening": 3, "size": 7},
    ],
)
def test_check_env(rule, options):
    check_env(gymnasium.make("gomokit/Gomoku-v0", rule=rule, **options).unwrapped)


@pytest.mark.parametrize(
    ("name", "rule"), [("Gomoku", "freestyle"), ("Renju", "renju"), ("Connect6", "connect6")]
)
def test_registered_ids(name, rule):
    env = gymnasium.make(f"gomokit/{name}-v0", size=9, render_mode="ansi")
    env.reset()
    assert env.render() == str(gk.Board(rule=rule, size=9))
    envs = gymnasium.make_vec(f"gomokit/{name}-v0", num_envs=2, size=9, render_mode="ansi")
    envs.reset()
    assert (type(envs), envs.render()) == (gk.VectorEnv, (env.render(),) * 2)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("opponent", [None, "random", "blocker", "greedy", gk.agents.get("random")])
def test_episodes_follow_their_board(rule, opponent):
    env, agent = gk.Env(rule, 7, opponent, "random", "history"), gk.agents.get("blocker")
    for seed in range(10):
        (planes, info), done = env.reset(seed=seed), False
        player = env.board.to_move
        while True:
            board = env.board
            assert_array_equal(planes, board.planes("history"), strict=True)
            assert_array_equal(info["action_mask"], board.legal_mask().view(np.int8), strict=True)
            assert_array_equal(env.action_masks(), board.legal_mask(), strict=True)
            assert info["to_move"] == (1 if board.to_move == "black" else -1)
            assert done == board.is_over
            if done:
                break
            assert opponent is None or board.to_move == player
            planes, reward, done, truncated, info = env.step(agent(board))
            assert reward == {None: 0, board.to_move: 1}.get(env.board.winner, -1)
            assert not truncated


def test_rewards_go_to_the_side_that_acted():
    assert play(started(opponent=None, opening=[FOUR_EACH + " h8"]), "b5")[1:3] == (1, True)
    assert play(started(opening=[FOUR_EACH]), "h8")[1:3] == (-1, True)
    env = started(opening=[FOUR_EACH])
    assert play(env, "a5")[1:3] == (1, True)
    assert env.board.moves[-1] == "a5"


def test_a_draw_pays_nothing():
    rows = ["XXOOX", "OOXXO", "XXOOX", "OOXXO", "XXOOX"]
    black, white = (np.flatnonzero(np.array(list("".join(rows))) == side) for side in "XO")
    env = started(size=5, opponent=None, opening=[np.stack([black[:-1], white], 1).ravel()])
    assert env.step(black[-1])[1:3] == (0, True)


def test_an_illegal_move_loses_and_says_why():
    env = started("renju", opening="h8 a1 i8 a3 j9 a5 j10 a7")
    before = env.board
    _, reward, done, _, info = play(env, "j8")
    assert (reward, done, env.board) == (-1, True, before)
    assert info["illegal_move"] == "j8 is forbidden for black: double three"
    assert not info["action_mask"].any()
    with pytest.raises(gk.IllegalMoveError, match="reset"):
        play(env, "o1")
    assert "illegal_move" not in env.reset()[1]
    assert play(env, "o1")[1:3] == (0, False)


@pytest.mark.parametrize(
    ("illegal", "action", "error"),
    [
        ("raise", 112, gk.IllegalMoveError),
        ("lose", -1, gk.IllegalMoveError),
        ("lose", 225, gk.IllegalMoveError),
        ("lose", 2**70, gk.IllegalMoveError),
        ("lose", 3.7, TypeError),
        ("lose", True, TypeError),
    ],
)
def test_a_refused_action_changes_nothing(illegal, action, error):
    env = started(color="white", illegal=illegal)
    with pytest.raises(error):
        env.step(action)
    assert env.board.moves == ["h8"]
    assert not env.step(np.uint8(0))[2]
    assert not env.step(np.array(224))[2]


def test_step_needs_a_reset():
    with pytest.raises(ValueError, match="reset"):
        gk.Env().step(0)


@pytest.mark.parametrize(
    ("opponent", "error", "message"),
    [
        (lambda board: board.moves[0], gk.IllegalMoveError, "opponent's move: a15 is already"),
        (lambda board: 1.5, TypeError, "opponent's move"),
        (lambda board: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_failing_opponent_undoes_the_step(opponent, error, message):
    env = started(opponent=opponent)
    with pytest.raises(error, match=message):
        env.step(0)
    assert env.board == gk.Board()


def test_openings():
    env, seen = started(opponent=None, opening=4), set()
    for _ in range(20):
        env.reset()
        assert np.count_nonzero(env.board.to_array()[5:10, 5:10]) == len(env.board.moves) == 4
        seen.add(env.board.key)
    assert len(seen) == 20
    env = started(opponent=None, opening=["h8 h9", "a1"])
    assert {env.reset() and tuple(env.board.moves) for _ in range(30)} == {("h8", "h9"), ("a1",)}


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"opponent": "nobody"}, ValueError, "unknown agent"),
        ({"opponent": 3}, TypeError, "opponent"),
        ({"color": "red"}, ValueError, "color"),
        ({"observation": "flat"}, ValueError, "observation"),
        ({"illegal": "ignore"}, ValueError, "illegal"),
        ({"render_mode": "braille"}, ValueError, "render_mode"),
        ({"dtype": np.float64}, ValueError, "uint8 or float32"),
        ({"opening": -1}, ValueError, "0 to 75 stones"),
        ({"opening": 76}, ValueError, "0 to 75 stones"),
        ({"opening": 2.5}, TypeError, "integer"),
        ({"opening": []}, ValueError, "empty"),
        ({"opening": ["h8", "h8 h8"]}, ValueError, "opening 1: move 2"),
        ({"opening": [FOUR_EACH + " a5"]}, ValueError, "ends the game"),
        ({"opening": [FOUR_EACH], "color": "random"}, ValueError, "lets the opponent end"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        gk.Env(**options)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alike(clone):
    env = started(opponent="random", color="random", opening=["h8 i9", "h8"])
    env.step(0)
    twin = clone(env)
    for method, *arguments in [("step", 1), ("reset",), ("step", 2)]:
        ours, theirs = (getattr(one, method)(*arguments) for one in (env, twin))
        assert data_equivalence(ours, theirs, exact=True)
