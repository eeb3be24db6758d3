"""`lax.scan` over `vmap(env.step)` on one core: `python tests/benchmarks/jax_env.py`.

The peer is freestyle Gomoku in plain JAX. Each side replays random legal moves that were drawn
beforehand, restarts its finished games, and makes an observation and a mask at every step.
"""

import argparse
from time import process_time

import jax
import jax.numpy as jnp
from peers import CELLS, jax_step
from timing import compare, cores

import gomokit.jax

BATCH, STEPS = 1024, 200


def scanned(step, start, mask_of):
    """A workload of `STEPS` steps, timed by the processor time of all threads."""
    step = jax.vmap(step)

    def explore(state, key):
        actions = jnp.argmax(jax.random.uniform(key, (BATCH, CELLS)) + mask_of(state), -1)
        return step(state, actions), actions

    # Games that start together must drift apart before they are typical.
    state = jax.tree.map(lambda leaf: jnp.stack([leaf] * BATCH), start)
    state, _ = jax.lax.scan(explore, state, jax.random.split(jax.random.key(0), STEPS))
    _, actions = jax.lax.scan(explore, state, jax.random.split(jax.random.key(1), STEPS))
    replay = jax.jit(lambda *given: jax.lax.scan(lambda s, a: (step(s, a), None), *given)[0])

    def workload():
        began = process_time()
        jax.block_until_ready(replay(state, actions))
        return BATCH * STEPS, process_time() - began

    return workload


class InOperations(gomokit.jax.Env):
    """Steps on the CPU as it does on any other device."""

    _by_ffi = gomokit.jax.Env._off_the_cpu


class ByCallback(gomokit.jax.Env):
    _by_ffi = gomokit.jax.Env._by_callback


ROUTES = {"core": gomokit.jax.Env, "operations": InOperations, "callback": ByCallback}
ROWS = [
    ("core", "freestyle", "stones"),
    ("core", "renju", "stones"),
    ("core", "renju", "history"),
    ("core", "renju", "patterns"),
    ("operations", "freestyle", "stones"),
    ("operations", "renju", "stones"),
    ("operations", "renju", "history"),
    ("callback", "renju", "patterns"),
]


def ours(route, rule, planes):
    env = ROUTES[route](rule, planes=planes)
    start = env.init(jax.random.key(0))

    def step(state, action):
        state = env.step(state, action)
        return jax.tree.map(lambda new, old: jnp.where(state.terminated, new, old), start, state)

    return scanned(step, start, lambda state: state.legal_action_mask)


def plain():
    step = jax_step()
    start = jnp.zeros(CELLS, "int8"), jnp.zeros((3, CELLS)), jnp.ones(CELLS, bool)
    return scanned(lambda state, action: step(state[0], action), start, lambda state: state[2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=5.0, help="time for each measurement")
    seconds, peer = parser.parse_args().seconds, plain()
    print(f"{'steps a second':32}{'gomokit':>12}{'plain JAX':>12}{'ratio':>8}")
    for row in ROWS:
        workload = ours(*row)
        with cores(1):
            our_rate, their_rate, ratio = compare(workload, peer, seconds)
        print(f"{', '.join(row):32}{our_rate:12,.0f}{their_rate:12,.0f}{ratio:8.2f}", flush=True)


if __name__ == "__main__":
    main()
