"""Workloads for the libraries that could be used instead. Each is imported only when measured."""

import os
import subprocess
from functools import partial
from importlib import import_module
from itertools import cycle
from time import perf_counter

import numpy as np
from timing import repeated, stepped

SIZE, CELLS = 15, 225


def jax_step():
    """Freestyle Gomoku in plain JAX, with three float32 planes and a mask."""
    jnp = import_module("jax.numpy")
    row, col = np.divmod(np.arange(CELLS)[:, None, None], SIZE)
    down, right = np.array([[0, 1, 1, 1], [1, 0, 1, -1]])[..., None] * np.arange(-4, 5)
    row, col = row + down, col + right
    inside = (np.minimum(row, col) >= 0) & (np.maximum(row, col) < SIZE)
    lines = jnp.asarray(np.where(inside, row * SIZE + col, CELLS))

    def one_step(board, action):  # The side to move owns +1; a finished game restarts.
        board = board.at[action].set(1)
        own = board.at[lines[action]].get(mode="fill", fill_value=0) == 1
        won = jnp.stack([own[:, i : i + 5] for i in range(5)]).all(-1).any()
        board = jnp.where(won | board.all(), 0, -board)
        return board, jnp.float32(board == jnp.int8([[1], [-1], [0]])), board == 0

    return one_step


def jax_gomoku(batch):
    jax, jnp = import_module("jax"), import_module("jax.numpy")
    batched, state = jax.jit(jax.vmap(jax_step())), [jnp.zeros((batch, CELLS), "int8")]

    def step(actions):
        state[:] = jax.block_until_ready(batched(state[0], actions))
        return np.asarray(state[2])

    return stepped(step, np.ones((batch, CELLS), bool))


def move_orders():
    return cycle([np.random.default_rng(seed).permutation(CELLS).tolist() for seed in range(64)])


def open_spiel_steps():
    """Its fastest route: an observer that refills one buffer, and a list of legal moves."""
    game = import_module("pyspiel").load_game("gomoku")
    observer = import_module("open_spiel.python.observation").make_observation(game)
    orders = move_orders()

    def workload():
        moves, start = iter(next(orders)), perf_counter()
        state = game.new_initial_state()
        while state.legal_actions():
            state.apply_action(next(moves))
            observer.set_from(state, 0)
        return state.move_number(), perf_counter() - start

    return workload


def omok_forbidden(grids):
    import_module("numba")  # Without it omok is far slower, and the ratio would flatter us.
    forbidden_moves = import_module("omok").renju.forbidden_moves
    sample = grids[np.random.default_rng(0).permutation(len(grids))[:1000]]
    boards = np.where(sample < 0, 2, sample).astype(import_module("omok").Omok().get_state().dtype)
    return repeated(lambda: [forbidden_moves(board) for board in boards], len(boards))


def numpy_copy(array):
    """The memory limit: copying `array` into memory that is in use already."""
    source, target = array.copy(), array.copy()
    return repeated(lambda: np.copyto(target, source), len(array))


def quintet_fours(puzzles):
    """`$QUINTET` names a program built on quintet's `VCFDFS` solver. It reads lines such as
    `black h8,i8/a1,a3`, solves them all, and prints the seconds that solving took."""
    if "QUINTET" not in os.environ:
        raise FileNotFoundError("QUINTET is not set")
    lines = [f"{p['to_move']} {','.join(p['black'])}/{','.join(p['white'])}\n" for p in puzzles]
    run = partial(subprocess.check_output, [os.environ["QUINTET"]], input="".join(lines), text=True)
    return lambda: (len(puzzles), float(run()))


def mctx_search(batch, simulations):
    """Batched PUCT over that Gomoku, with a constant network."""
    jax, jnp, mctx = map(import_module, ("jax", "jax.numpy", "mctx"))
    step, zeros = jax.vmap(jax_step()), jnp.zeros(batch)

    def head(boards):
        return {"prior_logits": jnp.where(boards == 0, 0.0, -1e9), "value": zeros}

    def expand(_, __, actions, boards):
        boards = step(boards, actions)[0]
        return mctx.RecurrentFnOutput(reward=zeros, discount=zeros - 1, **head(boards)), boards

    empty, key = jnp.zeros((batch, CELLS), "int8"), jax.random.PRNGKey(0)
    root = mctx.RootFnOutput(embedding=empty, **head(empty))
    search = jax.jit(lambda root: mctx.muzero_policy(None, key, root, expand, simulations).action)
    return repeated(lambda: search(root).block_until_ready(), batch * simulations)
