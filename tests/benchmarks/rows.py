"""What is measured. Each function makes a workload, through the public interface."""

import json
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np
import peers
from timing import repeated, stepped

import gomokit as gk

RECORDS = Path(__file__).parents[3] / "shared/data/records/games.jsonl"
BATCH = 1024


@cache
def renju_grids():
    """Every position of the tournament Renju games, or of `greedy` games where they are absent."""
    if RECORDS.exists():
        records = map(json.loads, RECORDS.read_text().splitlines())
        boards = [gk.Board(game["moves"], "renju") for game in records if game["rule"] == "renju"]
    else:
        print("No tournament records here; using games between greedy agents.", file=sys.stderr)
        agent, boards = gk.agents.get("greedy"), [gk.Board(rule="renju") for _ in range(167)]
        for board in boards:
            while not board.is_over:
                board.play(agent(board))
    grids = []
    for board in boards:
        while board.moves:
            board.undo()
            grids.append(board.to_array())
    return np.array(grids)


def vector_steps(count=BATCH, opponent=None, warm_up=200, **options):
    envs = gk.VectorEnv(count, opponent=opponent, **options)
    latest = [envs.reset(seed=0)]

    def step(actions):
        latest[0] = envs.step(actions)  # Held across the next step, as in a training loop.
        return latest[0][4]["action_mask"]

    return stepped(step, latest[0][1]["action_mask"], warm_up)


def observation_copy(count=BATCH, **options):
    return peers.numpy_copy(gk.VectorEnv(count, **options).reset(seed=0)[0])


def single_steps():
    env, orders = gk.Env(opponent=None), peers.move_orders()

    def workload():
        moves, steps, done, start = iter(next(orders)), 0, False, perf_counter()
        env.reset()
        while not done:
            done = env.step(next(moves))[2]
            steps += 1
        return steps, perf_counter() - start

    return workload


def on_grids(function, threads=1, **options):
    grids = renju_grids()
    return repeated(lambda: function(grids, rule="renju", threads=threads, **options), len(grids))


def puzzles(rule=None):
    lines = (Path(__file__).parents[1] / "data/vcf.jsonl").read_text().splitlines()
    return [puzzle for puzzle in map(json.loads, lines) if rule in (None, puzzle["rule"])]


def solving(only=None):
    by_rule = {}
    for puzzle in puzzles(only):
        stones = [puzzle[field] for field in ("black", "white", "to_move", "rule")]
        by_rule.setdefault(puzzle["rule"], []).append(gk.Board.from_stones(*stones))
    batches = by_rule.values()
    return repeated(
        lambda: [gk.solve(boards, "vcf", threads=1) for boards in batches], len(puzzles(only))
    )


def middlegames(count=64):
    """Renju positions of 16 to 40 stones in which nobody has a four."""
    grids = renju_grids()
    stones, fours = np.count_nonzero(grids, (1, 2)), gk.count_shapes(grids, rule="renju")[..., :4]
    grids = grids[(stones >= 16) & (stones <= 40) & ~fours.any((1, 2))]
    chosen = np.random.default_rng(0).permutation(grids)[:count]
    return [gk.Board.from_array(grid, rule="renju") for grid in chosen]


def tree_search(method, simulations=200, boards=lambda: [gk.Board()] * 64):
    logits, values, boards = np.zeros((64, 225), np.float32), np.zeros(64, np.float32), boards()
    # The scale shapes the trees, so a release must not search with a default of its own.
    mcts = gk.MCTS(
        lambda seen: (logits[: len(seen)], values[: len(seen)]), simulations, method, value_scale=1
    )
    return repeated(lambda: mcts.search(boards), 64 * simulations)


@cache
def greedy_games():
    return gk.generate(None, 2000, "renju", "greedy", opening=4, seed=0, progress=False)


def streaming():
    data = greedy_games()
    return repeated(lambda: sum(1 for _ in data.batches(256, augment=True)), len(data))


def sequences():
    """Only the valid positions count."""
    data = greedy_games()

    def one_pass():
        return sum(int(batch.valid.sum()) for batch in data.sequences(64, length=6, augment=True))

    return repeated(one_pass, one_pass())


def shaped_steps():
    envs = gk.VectorEnv(BATCH, opponent=None)

    def step(actions):
        masks = envs.step(actions)[4]["action_mask"]
        gk.count_shapes(envs)
        return masks

    return stepped(step, envs.reset(seed=0)[1]["action_mask"])


def self_play(rule, opening, games=128):
    player = gk.MCTS(None, 16)
    return repeated(lambda: gk.generate(None, games, rule, player, opening, progress=False), games)


def line_network_games(is_module, games=64):
    """Both searches play the same games."""
    network = import_module("gomokit.torch").LineNetwork.pretrained("renju") if is_module else None
    options = {"player": gk.MCTS(network, 16), "opening": 4, "seed": 0, "progress": False}
    return repeated(lambda: gk.generate(None, games, "renju", **options), games)


def labelled_positions(games=32):
    """With the default openings, whose cost is part of it."""
    player = gk.MCTS(None, 16)

    def workload():
        start = perf_counter()
        data = gk.generate(None, games, "renju", player, progress=False)
        return len(data), perf_counter() - start

    return workload


def leaves(planes, games=2048):
    """Those that self-play sends to an evaluator which takes no time."""
    logits, values = np.zeros((games, 225), np.float32), np.zeros(games, np.float32)
    counts = []

    def constant(seen):
        counts.append(len(seen))
        return logits[: len(seen)], values[: len(seen)]

    def workload():
        start, player = perf_counter(), gk.MCTS(constant, 16, planes=planes)
        counts.clear()
        gk.generate(None, games, "renju", player, 4, max_moves=24, progress=False)
        return sum(counts), perf_counter() - start

    return workload


def spellings(name, count=BATCH):
    """An opponent as an object and in a pool, each beside its name."""
    steps = partial(vector_steps, count, warm_up=count // 5)
    forms = {"object": lambda: gk.agents.get(name), "pool": lambda: gk.agents.Pool([name])}
    return [
        Row(
            f"Opponent {name}, {form}",
            lambda make=make: steps(make()),
            "its name",
            partial(steps, name),
            2 / 3,
        )
        for form, make in forms.items()
    ]


def league(members):
    """256 games against that many untrained networks."""
    network = import_module("gomokit.torch").Network
    import_module("torch").set_num_threads(1)
    policies = [gk.agents.Policy(network(), temperature=1) for _ in range(members)]
    return vector_steps(256, gk.agents.Pool(policies) if members > 1 else policies[0], warm_up=5)


class Row(NamedTuple):
    """`target` is the least ratio wanted to the peer. A new row does what no release could."""

    work: str
    ours: Callable
    peer: str | None
    theirs: Callable | None
    target: float | None = None
    is_new: bool = False


def against_copy(label, target=None, **options):
    ours, copy = partial(vector_steps, **options), partial(observation_copy, **options)
    return Row(f"VectorEnv.step, {label}", ours, "numpy copy", copy, target)


def rows():
    jax = "JAX Gomoku", partial(peers.jax_gomoku, BATCH)
    omok = "omok", lambda: peers.omok_forbidden(renju_grids())
    mctx = "mctx", partial(peers.mctx_search, 64, 200)
    quintet = "quintet", lambda: peers.quintet_fours(puzzles("renju"))
    one_policy = "one Policy", partial(league, 1)
    patterns = partial(on_grids, gk.feature_planes, planes="patterns")

    def patterns_copy():
        return peers.numpy_copy(gk.feature_planes(renju_grids(), "patterns", rule="renju"))

    return [
        Row("VectorEnv.step, freestyle", vector_steps, *jax, 8),
        against_copy("uint8 planes", 0.45),
        against_copy("float32 planes", 0.5, dtype=np.float32),
        Row("VectorEnv.step, Renju", partial(vector_steps, rule="renju"), *jax, 5),
        against_copy("Renju with patterns", rule="renju", planes="patterns"),
        against_copy("20x20", size=20),
        against_copy("Connect6 19x19", rule="connect6"),
        against_copy("against blocker", opponent="blocker"),
        against_copy("against greedy", opponent="greedy"),
        *[against_copy(f"batch of {count:,}", count=count) for count in (1, 64, 10_240, 65_536)],
        Row("VectorEnv.step, pool of four", partial(league, 4), *one_policy, 0.8),
        Row("Env.step, freestyle", single_steps, "OpenSpiel", peers.open_spiel_steps, 2.5),
        Row("forbidden_points", partial(on_grids, gk.forbidden_points), *omok, 60),
        Row("count_shapes", partial(on_grids, gk.count_shapes), *omok),
        Row("point_shapes", partial(on_grids, gk.point_shapes), *omok),
        Row("evaluate", partial(on_grids, gk.evaluate), *omok),
        Row("patterns planes", patterns, "numpy copy", patterns_copy, 1 / 6),
        Row("patterns planes, two threads", partial(patterns, 2), "one thread", patterns, 1.6),
        Row("solve, Renju wins by fours", partial(solving, "renju"), *quintet, 4),
        Row("solve, all wins by fours", solving, None, None),
        Row("MCTS simulations, PUCT", partial(tree_search, "puct"), *mctx, 40),
        Row("MCTS simulations, Gumbel", partial(tree_search, "gumbel"), *mctx, 40),
        Row("MCTS, Renju middlegames", partial(tree_search, "gumbel", 64, middlegames), None, None),
        Row("Dataset.batches", streaming, "numpy copy", partial(observation_copy, 256)),
        Row("Dataset.sequences", sequences, "batches", streaming, 0.5, True),
        Row(
            "VectorEnv.step with count_shapes", shaped_steps, "bare steps", vector_steps, None, True
        ),
        Row(
            "generate, balanced openings",
            partial(self_play, "renju", "balanced"),
            "4 stones",
            partial(self_play, "renju", 4),
            0.8,
        ),
        Row(
            "generate, LineNetwork",
            partial(line_network_games, True),
            "MCTS(None)",
            partial(line_network_games, False),
            0.9,
            True,
        ),
        Row("generate, labelled positions", labelled_positions, None, None),
        Row("generate, leaves with stones", partial(leaves, "stones"), None, None),
        Row("generate, leaves with patterns", partial(leaves, "patterns"), None, None),
        *spellings("random"),
        *spellings("greedy"),
        *spellings("engine", 16),
    ]
