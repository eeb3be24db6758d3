import pickle
import sys
import tracemalloc

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector as wrappers
from numpy.testing import assert_array_equal
from support import RULES, run_python

import gomokit as gk


def assert_same(ours, theirs):
    """Equal values in the same structure; Gymnasium's own stacking picks wider dtypes."""
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        assert_same([ours[key] for key in ours], [theirs[key] for key in ours])
    elif isinstance(ours, tuple | list) or getattr(ours, "dtype", None) == np.dtype(object):
        for one, other in zip(ours, theirs, strict=True):
            assert_same(one, other)
    elif getattr(ours, "dtype", None) == np.float32 != theirs.dtype:
        # Before NumPy 2, a wrapper's arithmetic on float32 rewards stays in float32.
        np.testing.assert_allclose(ours, theirs, rtol=1e-6)
    else:
        assert np.array_equal(ours, theirs)


def first_legal(board):
    return board.legal_actions()[0]


def started(count=4, **options):
    envs = gk.VectorEnv(count, **options)
    envs.reset(seed=0)
    return envs


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "options",
    [
        {"opponent": None},
        {"opponent": "greedy", "color": "random", "opening": 3, "observation": "dict"},
        {"opponent": "random", "color": "white", "planes": "patterns", "dtype": np.float32},
        {"opponent": first_legal, "color": "random", "opening": ["a1", "b2 c3"]},
    ],
)
def test_equals_single_envs_move_for_move(rule, mode, options):
    ours = gk.VectorEnv(5, rule, 6, autoreset_mode=mode, copy=rule != "caro", **options)
    theirs = SyncVectorEnv([lambda: gk.Env(rule, 6, **options)] * 5, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] is ours.autoreset_mode is mode
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert_same(ours.reset(seed=7), theirs.reset(seed=7))
    rng, episodes = np.random.default_rng(0), 0
    for _ in range(80):
        actions = np.where(rng.random(5) < 0.04, rng.integers(36, size=5), ours.sample_actions())
        step = ours.step(actions)
        assert_same(step, theirs.step(actions))
        assert step[0] in ours.observation_space
        assert_array_equal(ours.action_masks(), step[4]["action_mask"])
        episodes += step[2].sum()
        if mode is AutoresetMode.DISABLED and step[2].any():
            resets = [envs.reset(options={"reset_mask": step[2]})[0] for envs in (ours, theirs)]
            assert_same(*resets)
    assert episodes >= 5


@pytest.mark.parametrize("mode", ["NextStep", "same_step"])
def test_any_thread_count_gives_the_same(mode):
    options = {"rule": "renju", "opponent": "greedy", "color": "random", "autoreset_mode": mode}
    one, many = (started(1500, threads=threads, opening=2, **options) for threads in (1, 5))
    for _ in range(12):
        assert_same(one.step(one.sample_actions()), many.step(many.sample_actions()))


def test_a_seed_repeats_the_games_and_the_sampled_actions():
    envs = gk.VectorEnv(4, opponent="random", opening=2)
    runs = [(envs.reset(seed=3), envs.step(envs.sample_actions())) for _ in range(2)]
    assert_same(*runs)


def test_seeds_one_by_one():
    envs = gk.VectorEnv(3, opening=6)
    planes = envs.reset(seed=[9, 4, 9])[0]
    assert_array_equal(
        planes[[0, 2, 1]], [*[envs.reset(seed=9)[0][0]] * 2, envs.reset(seed=3)[0][1]]
    )
    assert len({board.key for board in envs.boards}) == 3
    assert not np.array_equal(*[gk.VectorEnv(3, opening=6).reset()[0] for _ in range(2)])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_episode_statistics_add_up(mode):
    envs = wrappers.RecordEpisodeStatistics(
        gymnasium.make_vec("gomokit/Renju-v0", 8, size=7, opponent=None, autoreset_mode=mode)
    )
    envs.reset(seed=0)
    ended = sum(envs.step(envs.unwrapped.sample_actions())[2].sum() for _ in range(150))
    assert envs.episode_count == ended > 8
    assert set(envs.return_queue) <= {0, 1}
    assert min(envs.length_queue) >= 9


@pytest.mark.parametrize(
    "wrap",
    [
        wrappers.FlattenObservation,
        wrappers.NormalizeObservation,
        wrappers.NormalizeReward,
        wrappers.DictInfoToList,
        lambda envs: wrappers.DtypeObservation(envs, np.float32),
        lambda envs: wrappers.RescaleObservation(envs, np.float32(-1), np.float32(1)),
        lambda envs: wrappers.ClipReward(envs, 0, 1),
    ],
)
def test_stock_wrappers_give_what_they_give_over_gymnasiums_own_vector_env(wrap):
    ours, theirs = (
        wrap(gymnasium.make_vec("gomokit/Gomoku-v0", 3, mode, size=6, dtype=np.float32))
        for mode in (None, "sync")
    )
    assert_same(ours.reset(seed=1), theirs.reset(seed=1))
    for _ in range(30):
        actions = ours.unwrapped.sample_actions()
        assert_same(ours.step(actions), theirs.step(actions))


@pytest.mark.parametrize(
    "convert",
    [
        list,
        np.uint8,
        np.int32,
        lambda actions: np.array(actions, ">i8"),
        lambda actions: np.array(actions[::-1])[::-1],
        lambda actions: np.array([(0, a) for a in actions], "u1, i8")["f1"],
    ],
)
def test_actions_of_any_integer_type_and_layout(convert):
    envs = started(opponent=None)
    envs.step(convert([0, 1, 2, 224]))
    assert [board.moves for board in envs.boards] == [["a15"], ["b15"], ["c15"], ["o1"]]


@pytest.mark.parametrize(
    ("actions", "error", "message"),
    [
        ([1, 1, 1, 112], gk.IllegalMoveError, "game 3: h8 is already occupied"),
        ([1, 1, -1, 1], gk.IllegalMoveError, "game 2: action -1 is off"),
        (np.int32([1, 225, 1, 1]), gk.IllegalMoveError, "game 1: action 225 is off"),
        ([1, 1, 1, 65537], gk.IllegalMoveError, "game 3"),
        ([1, 1, 1, -(2**63)], gk.IllegalMoveError, "game 3"),
        ([1, 1, 1, 3.7], TypeError, "integers"),
        ([True] * 4, TypeError, "integers"),
        (np.ones(3, int), ValueError, r"shape \(4,\)"),
        (np.ones((4, 1), int), ValueError, r"shape \(4,\)"),
    ],
)
def test_one_refused_action_steps_no_game(actions, error, message):
    envs = started(opponent=None, opening="h8", illegal="raise")
    with pytest.raises(error, match=message):
        envs.step(actions)
    assert envs.boards == [gk.Board("h8")] * 4


def test_a_finished_game_must_be_reset_when_autoreset_is_disabled():
    envs = started(2, opponent=None, opening="h8", autoreset_mode=AutoresetMode.DISABLED)
    assert envs.step([0, 112])[2].tolist() == [False, True]
    with pytest.raises(gk.IllegalMoveError, match="game 1: the game is over"):
        envs.step([1, 1])
    with pytest.raises(ValueError, match="reset_mask"):
        envs.reset(options={"reset_mask": np.array([True])})
    envs.reset(options={"reset_mask": np.array([False, True])})
    assert [board.moves for board in envs.boards] == [["h8", "a15"], ["h8"]]


def test_an_opponent_that_fails_in_the_next_episode_undoes_the_whole_step():
    replies = ["h8", "h8", "h9"]
    envs = started(2, opponent=lambda _: replies.pop(0), color="white", autoreset_mode="SameStep")
    with pytest.raises(IndexError):
        envs.step([0, 112])
    assert envs.boards == [gk.Board("h8")] * 2


@pytest.mark.parametrize("hold", [lambda array: array, lambda array: array[1:, ::2], memoryview])
def test_results_that_are_still_held_are_never_overwritten(hold):
    envs, held = started(opponent=None), []
    for _ in range(12):
        planes, _, _, _, info = envs.step(envs.sample_actions())
        held += [(hold(array), np.array(hold(array))) for array in (planes, info["action_mask"])]
    for kept, original in held:
        assert_array_equal(kept, original)


def test_results_changed_in_place_do_not_leak_into_later_ones():
    envs, twin = started(opponent=None), started(opponent=None)
    for step in range(8):
        planes = envs.step(envs.sample_actions())[0]
        assert_array_equal(planes, twin.step(twin.sample_actions())[0], strict=True)
        planes[:] = 9
        planes.resize((4, 900)) if step % 2 else planes.setflags(write=False)


def test_copy_false_reuses_its_buffers():
    envs = started(copy=False)
    assert envs.step(envs.sample_actions())[0] is envs.step(envs.sample_actions())[0]


def test_the_batched_spaces_store_no_bounds():
    tracemalloc.start()
    envs = gk.VectorEnv(10_000, planes="patterns", dtype=np.float32)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert envs.observation_space.high.shape == (10_000, 28, 15, 15)
    assert peak < 10_000 * 100


def test_a_pickled_env_plays_on_alike():
    envs = started(opponent="random", size=5, opening=2)
    twin = pickle.loads(pickle.dumps(envs))
    for _ in range(30):
        assert_same(envs.step(envs.sample_actions()), twin.step(twin.sample_actions()))


@pytest.mark.parametrize(
    "options", [{"num_envs": 0}, {"threads": -1}, {"autoreset_mode": "sometimes"}]
)
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        gk.VectorEnv(**{"num_envs": 2, **options})


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_games_that_a_reset_replaced_are_freed():
    code = """
import resource, gomokit as gk
used = lambda: int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
envs = gk.VectorEnv(200_000, size=5, opponent=None, copy=False)
for _ in range(2):
    envs.reset(seed=0)
    after_reset = used()
    for _ in range(3):
        envs.step(envs.sample_actions())
print((after_reset - used()) // envs.num_envs)
"""
    assert int(run_python(code)) > 100


def first_legal_action(board):
    return board.legal_actions()[0]


@pytest.mark.parametrize("opponent", [None, "random", first_legal_action])
def test_max_moves_truncates_where_the_player_is_to_move(opponent):
    envs = gk.VectorEnv(3, opponent=opponent, max_moves=5)
    envs.reset(seed=0)
    for _ in range(2 if opponent else 4):
        assert not envs.step(envs.sample_actions())[3].any()
    _, rewards, terminated, truncated, info = envs.step(envs.sample_actions())
    assert (rewards.any(), terminated.any(), truncated.all()) == (False, False, True)
    assert {len(board.moves) for board in envs.boards} == {6 if opponent else 5}
    assert (info["action_mask"] == gk.legal_masks(envs)).all()
    envs = pickle.loads(pickle.dumps(envs))
    assert not envs.step(envs.sample_actions())[3].any()
    assert envs.boards == [gk.Board()] * 3


def test_a_truncated_episode_ends_like_any_other():
    envs = gk.VectorEnv(2, opponent=None, max_moves=1, autoreset_mode="same_step")
    envs.reset()
    *_, info = envs.step([0, 1])
    assert (info["_final_obs"].all(), info["final_obs"][1][1].sum()) == (True, 1)
    env = gk.Env("three_in_a_row", opponent=None, max_moves=5, opening="a1 b1 a2 b2")
    for action, ends in (0, (True, False)), (2, (False, True)):
        env.reset()
        assert env.step(action)[2:4] == ends
        with pytest.raises(gk.IllegalMoveError, match="reset"):
            env.step(5)


@pytest.mark.parametrize("function", [gk.count_shapes, gk.feature_planes, gk.evaluate, gk.winners])
def test_batch_functions_take_an_environment(function):
    envs, env = gymnasium.make_vec("gomokit/Renju-v0", 5, opening=8), gk.Env(opening=8)
    envs.reset(seed=0), env.reset(seed=0)
    np.testing.assert_array_equal(function(envs), function(envs.unwrapped.boards))
    np.testing.assert_array_equal(function(env), function(env.board))
    with pytest.raises(ValueError, match="renju"):
        function(envs, rule="caro")
