"""AlphaZero from random weights. Run it again with the same folder to resume.

python examples/alphazero.py first-run                          # 6x6 four in a row, two minutes
python examples/alphazero.py renju --rule renju --minutes 60    # the real board

The real boards get the built-in network, which runs in the core. With `--network convolutional`,
and for rows of three and four, a residual network runs in PyTorch.
"""

import argparse
import shutil
import time
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy, mse_loss

import gomokit as gk
from gomokit.data import Batch
from gomokit.torch import LineNetwork, Network


class Recipe(NamedTuple):
    round_games: int
    simulations: int
    batch: int
    learning_rate: float
    reuse: float  # How often each position is trained on, on average.


DEVICE = (
    "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
)
RECIPES = {
    "line": Recipe(512, 64, 512, 4e-3, 2),
    # A GPU needs many games at once to be kept busy. A CPU gains more from short rounds.
    "convolutional": Recipe(128 if DEVICE == "cpu" else 4096, 16, 128, 2e-3, 3),
}
WINDOW_ROUNDS = 8
EXACT_POSITIONS = 500  # On 6x6 four in a row, moves are also judged against perfect play.


def learn(
    network: torch.nn.Module, optimizer: torch.optim.Optimizer, batches: Iterable[Batch]
) -> None:
    for batch in batches:
        planes, legal, policy, outcome, value = (torch.as_tensor(a, device=DEVICE) for a in batch)
        logits, values = network(planes)
        loss = cross_entropy(logits.masked_fill(~legal, -1e9), policy)
        loss += mse_loss(values, (outcome + value) / 2)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()


def solved_positions() -> tuple[list[gk.Board], NDArray[np.bool_]]:
    """Positions of 6x6 four in a row, and the moves that keep their exact values.

    Each has a wrong move, but no row to finish or block, which the search sees without a network.
    """
    agent = gk.agents.get("blocker", seed=0)
    found: dict[int, tuple[gk.Board, NDArray[np.bool_]]] = {}
    while len(found) < EXACT_POSITIONS:
        board = gk.Board(rule="four_in_a_row", size=6)
        while not board.is_over:
            if len(board.moves) >= 6 and (gk.priors(board) > 0).sum() == len(board.legal_actions()):
                values = gk.exact_values(board)
                if np.nanmin(values) < np.nanmax(values):
                    found[board.key] = board.copy(), values == np.nanmax(values)
            board.play(agent(board))
    boards, keeps = zip(*islice(found.values(), EXACT_POSITIONS), strict=True)
    return list(boards), np.array(keeps)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, nargs="?", default=Path("alphazero-run"))
    parser.add_argument("--rule", default="four_in_a_row")
    parser.add_argument("--size", type=int)
    parser.add_argument("--network", choices=RECIPES)
    parser.add_argument(
        "--planes", help='for the convolutional network; by default "patterns", or "stones"'
    )
    parser.add_argument("--minutes", type=float, default=2, help="in all, without the tests")
    parser.add_argument(
        "--tests", type=int, default=4, help="against greedy; the last is always run"
    )
    parser.add_argument("--test-games", type=int, default=200)
    parser.add_argument("--value-scale", type=float)
    parser.add_argument("--rescale", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    game = {"rule": options.rule, "size": options.size, "progress": False}
    constants = {"value_scale": options.value_scale, "rescale": options.rescale}
    checkpoint, rounds, minutes = options.folder / "checkpoint.pt", 0, 0.0
    saved = torch.load(checkpoint, DEVICE) if checkpoint.exists() else None

    has_shapes = not options.rule.endswith("in_a_row")
    is_line = "kinds" in saved[0] if saved else has_shapes and not options.planes
    kind = options.network or ("line" if is_line else "convolutional")
    planes = options.planes or ("patterns" if has_shapes and kind != "line" else "stones")
    torch.manual_seed(options.seed)
    network = LineNetwork(options.rule) if kind == "line" else Network(planes, options.rule)
    recipe = RECIPES[kind]
    optimizer = torch.optim.AdamW(network.to(DEVICE).parameters(), recipe.learning_rate, fused=True)
    search = partial(gk.MCTS, network, planes=planes, candidates=8, **constants)
    if saved:
        weights, moments, rounds, minutes = saved
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)

    is_solved = options.rule == "four_in_a_row" and options.size in (None, 6)
    solved = solved_positions() if is_solved else None

    def test() -> None:
        player = search(simulations=64)
        score = gk.arena(player, "greedy", options.test_games, **game).score
        games = rounds * recipe.round_games
        report = f"{minutes:4.1f} min, {games} games: {score:.1%} against greedy"
        if solved:
            boards, keeps = solved
            share = keeps[range(len(boards)), player.actions(boards, range(len(boards)))].mean()
            report += f"; keeps the exact value in {share:.1%} of {len(boards)} positions"
        print(report, flush=True)
        options.folder.mkdir(parents=True, exist_ok=True)
        torch.save(network.state_dict(), options.folder / f"minute-{minutes:.1f}.pt")

    test()
    while minutes < options.minutes:
        start, seed = time.perf_counter(), 1_000_000 * (options.seed + 1) + rounds
        paths = [options.folder / f"round-{number}" for number in range(rounds + 1)]
        player = search(simulations=recipe.simulations)
        new = gk.generate(
            paths[-1], recipe.round_games, player=player, seed=seed, max_moves=120, **game
        )

        window = gk.Dataset(paths[-WINDOW_ROUNDS:]).batches(
            recipe.batch, planes, augment=True, seed=seed
        )
        optimizer.param_groups[0]["lr"] = recipe.learning_rate * (
            1 - 0.9 * minutes / options.minutes
        )
        learn(network, optimizer, islice(window, int(recipe.reuse * len(new) / recipe.batch)))

        before, minutes, rounds = minutes, minutes + (time.perf_counter() - start) / 60, rounds + 1
        state = network.state_dict(), optimizer.state_dict(), rounds, minutes
        torch.save(state, unfinished := checkpoint.with_suffix(".partial"))
        unfinished.replace(checkpoint)
        if isinstance(network, LineNetwork):  # For `weights=`, which needs no PyTorch.
            network.save(options.folder / "weights.safetensors")
        for path in paths[-WINDOW_ROUNDS : 1 - WINDOW_ROUNDS]:
            shutil.rmtree(path)
        between_tests = options.minutes / max(1, options.tests)
        if before // between_tests < minutes // between_tests or minutes >= options.minutes:
            test()


if __name__ == "__main__":
    main()
