import doctest
import os
import pickle
import re
import runpy
import subprocess
import sys
from pathlib import Path

import jax
import jax.export
import jax.numpy as jnp
import numpy as np
import pytest
from support import labelled

import gomokit as gk
import gomokit.jax
from gomokit.jax import Env, _renju

ROOT = Path(__file__).parents[2]
KEY = jax.random.key(0)


class InOperations(Env):
    """Steps on the CPU as it does on any other device."""

    _by_ffi = Env._off_the_cpu


class ByCallback(Env):
    _by_ffi = Env._by_callback


def batch_of(env, count):
    return jax.vmap(env.init)(jax.random.split(KEY, count))


def bits(has_64):
    return (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(has_64)


def assert_same(one, other):
    jax.tree.map(np.testing.assert_array_equal, one, other)


@pytest.mark.parametrize(
    ("route", "rule", "size", "planes"),
    [
        (Env, "renju", None, "stones"),
        (Env, "renju", 9, "patterns"),
        (Env, "freestyle", 7, "history"),
        (Env, "standard", 17, ["own", "last_move", "legal"]),
        (Env, "caro", 8, "patterns"),
        (Env, "connect6", 8, "stones"),
        (Env, "connect6", 26, ["history", "patterns"]),
        (Env, "three_in_a_row", None, "stones"),
        (Env, "four_in_a_row", None, "history"),
        (ByCallback, "renju", 7, "patterns"),
        (InOperations, "freestyle", None, "stones"),
        (InOperations, "freestyle", 5, ["history_8", "opponent", "opponent"]),
        (InOperations, "standard", 9, "history"),
        (InOperations, "renju", 9, "history"),
        (InOperations, "caro", 9, "stones"),
        (InOperations, "connect6", 9, "stones"),
        (InOperations, "connect6", 26, "history"),
        (InOperations, "three_in_a_row", None, "history"),
        (InOperations, "four_in_a_row", None, ["black_to_move"]),
    ],
)
def test_it_equals_the_vector_environment_move_for_move(route, rule, size, planes):
    env, rng, games = route(rule, size, planes), np.random.default_rng(0), np.arange(16)
    envs = gk.VectorEnv(16, rule, size, opponent=None, planes=planes, illegal="lose")
    observations, info = envs.reset(seed=0)
    step, start = jax.jit(jax.vmap(env.step)), batch_of(env, 16)
    state, black, was_done, endings = start, np.asarray(start.current_player), games < 0, 0
    for _ in range(200):
        actions = np.where(
            rng.random(16) < 0.01, rng.integers(env.num_actions, size=16), envs.sample_actions()
        )
        mover = np.asarray(state.current_player)
        observations, rewards, done, _, info = envs.step(actions)
        state = jax.tree.map(
            lambda new, old, done=was_done: np.where(done, np.asarray(new).T, np.asarray(old).T).T,
            start,
            step(state, actions),
        )
        assert (state.observation == observations.transpose(0, 2, 3, 1)).all()
        assert (state.legal_action_mask == (info["action_mask"] == 1) | done[:, None]).all()
        assert (state.terminated == done).all()
        assert (state.rewards[games, mover] == rewards).all()
        assert (state.rewards[games, 1 - mover] == -rewards).all()
        assert ((state.current_player == black) == (info["to_move"] == 1)).all()
        was_done, endings = done, endings + done.sum()
    assert endings >= 4


def test_the_first_state_follows_pgx():
    env = Env()
    state = batch_of(env, 32)
    assert (env.num_actions, env.num_players, env.observation_shape) == (225, 2, (15, 15, 4))
    assert (env.id, env.version) == ("renju_15x15", "v0")
    assert set(state.current_player.tolist()) == {0, 1}
    assert (state.observation.dtype, state.rewards.dtype) == (jnp.bool_, jnp.float32)
    after = jax.vmap(env.step)(state, jnp.arange(32), jax.random.split(KEY, 32))
    assert jax.tree.map(jax.typeof, after) == jax.tree.map(jax.typeof, state)
    assert_same(pickle.loads(pickle.dumps(env)).step(state, jnp.arange(32)), after)


@pytest.mark.parametrize(
    "action", ["h8", "j8", -1, 225, 2**32 + 1, np.int64(2**32 + 1), jnp.uint8(255), jnp.int8(-3)]
)
def test_an_illegal_action_loses_and_the_end_is_final(action):
    env, board = Env(), gk.Board("h8 a1 i8 a3 j9 a5 j10 a7", "renju")
    lost = env.step(env.from_board(board), board.action(action) if type(action) is str else action)
    assert (lost.rewards.tolist(), lost.terminated, env.to_board(lost)) == ([-1, 1], True, board)
    assert lost.legal_action_mask.all()
    assert_same(env.step(lost, 0), lost.replace(rewards=jnp.zeros(2)))


def test_a_narrow_dtype_reaches_all_that_it_can_hold():
    env = Env(size=19)
    for action in jnp.uint8(255), jnp.int8(127), np.int8(127):
        assert env.to_board(env.step(env.init(KEY), action)).to_array().ravel()[int(action)] == 1


def test_a_truncated_game_stands_still():
    state = Env().init(KEY).replace(truncated=jnp.bool_(True))
    assert_same(Env().step(state, 3), state)


def test_any_position_is_a_start():
    board = gk.Board.from_stones("c3 c4", "d4", "white", "connect6", 9, stones_left=1)
    env = Env("connect6", 9, "history")
    for move in ("e5", "pass"):
        board.play(move)
    state = env.step(env.from_board(board), 0)
    board.play(0)
    assert (env.to_board(state), state.current_player) == (board, 1)
    assert (state.observation == board.planes("history").transpose(1, 2, 0)).all()
    won = Env("three_in_a_row").from_board(gk.Board("a1 b1 a2 b2 a3", "three_in_a_row"))
    assert won.terminated


def test_vmap_makes_one_native_call_also_when_nested_or_empty():
    env, actions = Env(), jnp.arange(6).reshape(2, 3)
    step = jax.jit(jax.vmap(jax.vmap(env.step, (None, 0)), (0, 0)))
    program = step.lower(state := batch_of(env, 2), actions).compile().as_text()
    assert re.findall(r'custom_call_target="(\w+)"| while\(', program) == ["gomokit_step"]
    one = env.step(jax.tree.map(lambda leaf: leaf[1], state), 5)
    assert_same(jax.tree.map(lambda leaf: leaf[1, 2], step(state, actions)), one)
    assert env.step(batch_of(env, 0), jnp.arange(0)).rewards.shape == (0, 2)


@pytest.mark.parametrize("rule", ["freestyle", "standard", "renju", "caro", "connect6"])
def test_the_operations_end_crowded_games_as_the_core_does(rule):
    """Small boards played to the end have the overlines, blocked fives and draws."""
    env, count = Env(rule, 7), 2000
    steps = [jax.jit(jax.vmap(route(rule, 7).step)) for route in (Env, InOperations)]
    state, rng, wins = batch_of(env, count), np.random.default_rng(1), 0
    for _ in range(env.num_actions):
        actions = (rng.random((count, env.num_actions)) + state.legal_action_mask).argmax(1)
        state, other = (step(state, actions) for step in steps)
        assert_same(other, state)
        wins += int((state.rewards == 1).sum())
    assert state.terminated.all()
    assert 0 < wins < count


def forbidden_in_operations(grids):
    return np.asarray(jax.jit(_renju.forbidden)(grids, np.ones(len(grids), bool)))


def test_the_operations_find_every_labelled_foul():
    rows = labelled("renju_forbidden")
    for size in {row["size"] for row in rows}:
        chosen = [row for row in rows if row["size"] == size]
        boards = [
            gk.Board.from_stones(row["black"], row["white"], 1, "renju", size) for row in chosen
        ]
        found = forbidden_in_operations(np.array([board.to_array() for board in boards]))
        for row, board, points in zip(chosen, boards, found, strict=True):
            assert set(map(board.name, np.flatnonzero(points))) == set(row["forbidden"]), row["id"]


@pytest.mark.parametrize("size", [5, 16, 26])
def test_the_operations_find_the_cores_fouls_among_many_black_stones(size):
    rng, shape = np.random.default_rng(size), (300, size, size)
    is_black = rng.random(shape) < rng.uniform(0.1, 0.4, (300, 1, 1))
    grids = np.where(is_black, 1, -1 * (rng.random(shape) < 0.03)).astype(np.int8)
    rows, cols = np.mgrid[:size, :size]
    # In these stripes nearly every point needs a deep recursion.
    grids[:2] = [((cols - slope * rows + 3) % 6 < 2) & (abs(cols - rows) < 21) for slope in (0, 1)]
    assert (forbidden_in_operations(grids) == (gk.forbidden_points(grids) != 0)).all()


@pytest.mark.parametrize("platform", ["cuda", "tpu"])
@pytest.mark.parametrize(
    ("rule", "planes"), [("renju", "history"), ("connect6", "stones"), ("caro", "stones")]
)
def test_a_step_exported_for_a_device_calls_nothing_outside_xla(platform, rule, planes):
    env = Env(rule, planes=planes)

    def first_moves(actions):
        state = jax.vmap(env.step)(batch_of(env, 8), actions)
        return jax.tree.leaves(state), env.observe(state, 0)

    exported = jax.export.export(jax.jit(first_moves), platforms=[platform])(jnp.arange(8))
    calls = set(re.findall(r"custom_call @(\w+)", exported.mlir_module()))
    assert not [name for name in calls if "callback" in name or "gomokit" in name]


@pytest.mark.parametrize("planes", ["history", "patterns", ["own", "forbidden"]])
def test_only_the_pattern_planes_call_back(planes):
    env = InOperations("caro", planes=planes)
    program = jax.jit(env.step).lower(env.init(KEY), 0).as_text()
    assert ("callback" in program) == (planes != "history")


@pytest.mark.parametrize("route", [Env, InOperations])
@pytest.mark.parametrize("has_64_bits", [False, True])
def test_it_works_under_strict_promotion(route, has_64_bits):
    env = route("renju", 6, "history")
    with jax.numpy_dtype_promotion("strict"), jax.numpy_rank_promotion("raise"), bits(has_64_bits):
        state = batch_of(env, 3)
        after = jax.vmap(env.step)(state, jnp.array([0, 7, 40], jnp.uint8))
        assert jax.tree.map(jax.typeof, after) == jax.tree.map(jax.typeof, state)
        assert after.terminated.tolist() == [False, False, True]
        assert (Env("renju", 6, "history").observe(after, 1) == state.observation).any()


@pytest.mark.parametrize("route", [Env, InOperations])
def test_either_player_can_observe(route):
    env, board = route("connect6", 9), gk.Board("e5 a1", "connect6", 9)
    state = env.from_board(board)
    assert env.observe(state) is state.observation
    assert (env.observe(state, 1) == state.observation).all()
    blacks = env.observe(state, 0)
    assert (blacks[..., 0] == (board.to_array() == 1)).all()
    assert (blacks[..., 1] == (board.to_array() == -1)).all()
    assert blacks[..., 3].all()
    both = jax.vmap(env.observe, (None, 0))(state, jnp.arange(2))
    assert (both == jnp.stack([blacks, state.observation])).all()


def test_on_several_devices():
    """JAX fixes the number of devices as it starts, so those tests get a process of their own."""
    devices = {"XLA_FLAGS": "--xla_force_host_platform_device_count=2", "JAX_PLATFORMS": "cpu"}
    command = [sys.executable, "-m", "pytest", "-q", Path(__file__).with_name("jax_devices.py")]
    done = subprocess.run(command, env=os.environ | devices, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_environments_take_turns_in_one_program():
    small, large = Env("three_in_a_row"), Env("connect6")
    both = jax.jit(
        lambda: [
            env.step(env.init(KEY), 1).legal_action_mask.sum() for env in (small, large, small)
        ]
    )
    assert both() == [8, 360, 8]


def test_it_works_with_64_bits_enabled():
    with bits(True):
        state = Env().init(KEY)
        after = Env().step(state, jnp.int64(2**32))
        assert jax.tree.map(jax.typeof, after) == jax.tree.map(jax.typeof, state)
        assert after.terminated


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda state: Env("go"), ValueError, "unknown rule"),
        (lambda state: Env("four_in_a_row", planes="patterns"), ValueError, "needs the shapes"),
        (lambda state: Env().step(state, 1.5), TypeError, "must be an integer"),
        (lambda state: Env().step(state, True), TypeError, "must be an integer"),
        (lambda state: Env().step(state, jnp.arange(2)), ValueError, "must have shape"),
        (lambda state: Env(size=9).step(state, 0), ValueError, "not one of"),
        (lambda state: Env().observe(state, 2), ValueError, "id is 0 or 1"),
        (lambda state: Env().from_board(gk.Board()), ValueError, "must be renju"),
        (lambda state: Env().to_board(batch_of(Env(), 2)), ValueError, "one game"),
        (lambda state: setattr(Env(), "size", 9), AttributeError, "cannot assign"),
        (lambda state: Env().step(state.replace(_grid=state._grid + 5), 0), Exception, "holds 5"),
        (lambda state: Env().step(state.replace(_grid=state._grid[1:]), 0), Exception, "15x15"),
        (lambda state: Env().step(state.replace(_grid=state._grid * 1.0), 0), Exception, "dtype"),
    ],
)
def test_mistakes_are_named(call, error, message):
    with pytest.raises(error, match=message):
        jax.block_until_ready(call(Env().init(KEY)))


def test_the_manual():
    text = (ROOT / "docs/jax.md").read_text().replace("```", "")
    runner = doctest.DocTestRunner()
    runner.run(doctest.DocTestParser().get_doctest(text, {}, "jax.md", None, 0))
    assert (runner.failures, runner.tries > 0, doctest.testmod(gomokit.jax).failed) == (0, True, 0)


def test_the_example_learns():
    pytest.importorskip("mctx")
    example = runpy.run_path(str(ROOT / "examples/jax_mctx.py"))
    untrained, trained = (example["score"](example["train"](rounds)) for rounds in (0, 20))
    assert trained > untrained + 0.2
