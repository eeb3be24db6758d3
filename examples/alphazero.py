"""AlphaZero from random weights. Run it again with the same folder to resume.

python examples/alphazero.py first-run                          # 6x6 four in a row, two minutes
python examples/alphazero.py renju --rule renju --minutes 60    # the real board
"""

import argparse
import shutil
import time
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy, mse_loss

import gomokit as gk
from gomokit.data import Batch
from gomokit.torch import Network

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# A GPU needs many games at once to be kept busy. A CPU gains more from short rounds.
ROUND_GAMES = 4096 if DEVICE == "cuda" else 128
WINDOW_ROUNDS, BATCH, LEARNING_RATE = 8, 128, 2e-3
REUSE = 3  # How often each position is trained on, on average.
EXACT_POSITIONS = 500  # On 6x6 four in a row, moves are also judged against perfect play.


def learn(network: Network, optimizer: torch.optim.Optimizer, batches: Iterable[Batch]) -> None:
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
    parser.add_argument("--planes", help='"patterns" by default, where the rule has shapes')
    parser.add_argument("--minutes", type=float, default=2, help="in all, without the tests")
    parser.add_argument(
        "--tests", type=int, default=4, help="against greedy; the last is always run"
    )
    parser.add_argument("--test-games", type=int, default=200)
    parser.add_argument("--value-scale", type=float, default=1.0)
    parser.add_argument("--rescale", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    game = {"rule": options.rule, "size": options.size, "progress": False}
    planes = options.planes or ("stones" if options.rule.endswith("in_a_row") else "patterns")
    constants = {"value_scale": options.value_scale, "rescale": options.rescale}

    torch.manual_seed(options.seed)
    network = Network(planes, options.rule).to(DEVICE)
    optimizer = torch.optim.AdamW(network.parameters(), LEARNING_RATE)
    search = partial(gk.MCTS, network, planes=planes, **constants)
    checkpoint, rounds, minutes = options.folder / "checkpoint.pt", 0, 0.0
    if checkpoint.exists():
        weights, moments, rounds, minutes = torch.load(checkpoint, DEVICE)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)

    is_solved = options.rule == "four_in_a_row" and options.size in (None, 6)
    solved = solved_positions() if is_solved else None

    def test() -> None:
        player = search(simulations=64, candidates=8)
        score = gk.arena(player, "greedy", options.test_games, **game).score
        report = f"{minutes:4.1f} min, {rounds * ROUND_GAMES} games: {score:.1%} against greedy"
        if solved:
            boards, keeps = solved
            share = keeps[range(len(boards)), player.actions(boards, range(len(boards)))].mean()
            report += f"; keeps the exact value in {share:.1%} of {len(boards)} positions"
        print(report, flush=True)

    test()
    while minutes < options.minutes:
        start, seed = time.perf_counter(), 1_000_000 * (options.seed + 1) + rounds
        paths = [options.folder / f"round-{number}" for number in range(rounds + 1)]
        player = search(simulations=16, candidates=8)
        new = gk.generate(paths[-1], ROUND_GAMES, player=player, seed=seed, max_moves=120, **game)

        window = gk.Dataset(paths[-WINDOW_ROUNDS:]).batches(BATCH, planes, augment=True, seed=seed)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - 0.9 * minutes / options.minutes)
        learn(network, optimizer, islice(window, REUSE * len(new) // BATCH))

        before, minutes, rounds = minutes, minutes + (time.perf_counter() - start) / 60, rounds + 1
        state = network.state_dict(), optimizer.state_dict(), rounds, minutes
        torch.save(state, unfinished := checkpoint.with_suffix(".partial"))
        unfinished.replace(checkpoint)
        for path in paths[-WINDOW_ROUNDS : 1 - WINDOW_ROUNDS]:
            shutil.rmtree(path)
        between_tests = options.minutes / max(1, options.tests)
        if before // between_tests < minutes // between_tests or minutes >= options.minutes:
            test()


if __name__ == "__main__":
    main()
