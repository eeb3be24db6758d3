"""Games spread over two CPU devices. `test_jax.py` runs this in a process that has them."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AxisType, Mesh, NamedSharding
from jax.sharding import PartitionSpec as P
from test_jax import KEY, ByCallback, InOperations, assert_same, batch_of

from gomokit.jax import Env
from gomokit.jax._batching import _shard_map

MESH = Mesh(np.array(jax.devices()), ("games",))
EXPLICIT = Mesh(MESH.devices, ("games",), axis_types=(AxisType.Explicit,))
GAMES = P("games")
shard_map = partial(_shard_map, mesh=MESH)
routes = pytest.mark.parametrize("route", [Env, InOperations, ByCallback])


def played(env, state, actions):
    """Each game makes its row of `actions`."""
    return jax.lax.scan(lambda s, a: (jax.vmap(env.step)(s, a), None), state, actions.T)[0]


def random_games(area):
    return jnp.asarray([np.random.default_rng(game).permutation(area)[:24] for game in range(8)])


@routes
def test_gradients_under_shard_map_are_those_of_one_device(route):
    assert MESH.size == 2
    env = route("three_in_a_row", planes=["opponent"])
    given = jnp.zeros(9), batch_of(env, 4), jnp.arange(4), jnp.arange(1.0, 5.0)

    def loss(weights, state, actions, targets):
        seen = jax.vmap(env.step)(state, actions).observation.reshape(-1, 9)
        return jax.lax.psum(((seen.astype(float) @ weights - targets) ** 2).sum(), "games")

    spread = partial(shard_map, in_specs=(P(), GAMES, GAMES, GAMES), out_specs=P())
    for gradient in jax.grad(spread(loss)), spread(jax.grad(loss)):
        assert jax.jit(gradient)(*given).tolist() == [-2, -4, -6, -8, 0, 0, 0, 0, 0]


@routes
def test_games_start_and_scan_under_shard_map(route):
    env, keys, actions = route("renju", 7), jax.random.split(KEY, 8), random_games(49)
    play = shard_map(
        lambda keys, actions: played(env, jax.vmap(env.init)(keys), actions),
        in_specs=GAMES,
        out_specs=GAMES,
    )
    assert_same(jax.jit(play)(keys, actions), played(Env("renju", 7), batch_of(env, 8), actions))


@routes
def test_an_explicit_mesh_keeps_each_game_on_its_device(route):
    env, sharding = route("renju", 7), NamedSharding(EXPLICIT, GAMES)
    given = batch_of(env, 8), random_games(49)
    expected = played(Env("renju", 7), *given)
    given = jax.device_put(given, sharding)
    with (jax.set_mesh if hasattr(jax, "set_mesh") else jax.sharding.use_mesh)(EXPLICIT):
        program = jax.jit(partial(played, env)).lower(*given).compile()
        found = program(*given)
    assert "all-" not in program.as_text()
    assert all(
        leaf.sharding.is_equivalent_to(sharding, leaf.ndim) for leaf in jax.tree.leaves(found)
    )
    assert_same(found, expected)


@pytest.mark.parametrize("route", [Env, InOperations])
def test_an_explicit_mesh_takes_batches_and_shared_states(route):
    env, sharding = route("caro", 7), NamedSharding(EXPLICIT, GAMES)
    actions, one = jnp.arange(8).reshape(4, 2), env.init(KEY)
    step = jax.jit(jax.vmap(jax.vmap(env.step, (None, 0)), (None, 0)))
    assert_same(step(one, jax.device_put(actions, sharding)), step(one, actions))
    given = batch_of(env, 8), actions.ravel()
    assert_same(env.step(*jax.device_put(given, sharding)), env.step(*given))


@pytest.mark.parametrize("route", [Env, InOperations])
def test_games_play_under_pmap_and_an_automatic_mesh(route):
    env = route("standard", 7)
    given = batch_of(env, 8), random_games(49)
    expected = played(env, *given)
    spread = jax.device_put(given, NamedSharding(MESH, GAMES))
    assert_same(jax.jit(partial(played, env))(*spread), expected)
    halves = partial(jax.tree.map, lambda leaf: np.reshape(leaf, (2, 4, *leaf.shape[1:])))
    assert_same(jax.pmap(partial(played, env))(*halves(given)), halves(expected))
