"""Which search teaches a network sooner? Gumbel against PUCT on 6x6, with three seeds each."""

import argparse
from itertools import islice
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy, mse_loss

import gomokit as gk
from gomokit.torch import Network

RULE, SIMULATIONS, ROUND_GAMES, BATCH, REUSE = "four_in_a_row", 16, 128, 128, 4
SEARCHES: dict[str, dict[str, Any]] = {
    "Gumbel": {"method": "gumbel"},
    "PUCT": {"method": "puct", "temperature": [1] * 10 + [0]},
}
SEEDS = [0, 1, 2]
# Student's t for a 95% interval of the mean of three runs.
T_95 = 4.303


def test_positions(count: int) -> tuple[list[gk.Board], NDArray[Any]]:
    """Positions in which a move can go wrong, and which moves keep the exact value."""
    games = gk.arena("blocker", "blocker", count, RULE, progress=False).games
    boards = [game.board(min(10, len(game.moves) - 1)) for game in games]
    values = gk.exact_values(boards)
    is_open = np.nanmin(values, 1) < np.nanmax(values, 1)
    is_right = values == np.nanmax(values, 1, keepdims=True)
    return [board for board, kept in zip(boards, is_open, strict=True) if kept], is_right[is_open]


def run(search: dict[str, Any], seed: int, rounds: int, test: Any) -> list[float]:
    """The share of right moves by the network alone, before training and after each round."""
    torch.manual_seed(seed)
    network, (boards, is_right) = Network(rule=RULE), test
    optimizer = torch.optim.AdamW(network.parameters(), 2e-3)
    player = gk.MCTS(network, SIMULATIONS, **search, tactics=False)

    def score() -> float:
        moves = gk.agents.Policy(network).actions(boards, [0] * len(boards))
        return float(100 * is_right[range(len(boards)), moves].mean())

    played, curve = [], [score()]
    for number in range(1000 * seed, 1000 * seed + rounds):
        played.append(gk.generate(None, ROUND_GAMES, RULE, player, seed=number, progress=False))
        batches = gk.Dataset(played[-8:]).batches(BATCH, augment=True, seed=number)
        for batch in islice(batches, REUSE * len(played[-1]) // BATCH):
            planes, legal, policy, outcome, _ = map(torch.as_tensor, batch)
            logits, values = network(planes)
            loss = cross_entropy(logits.masked_fill(~legal, -1e9), policy) + mse_loss(
                values, outcome
            )
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
        curve.append(score())
    return curve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figure", type=Path, nargs="?", default=Path("experiment.png"))
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--test-games", type=int, default=600)
    options = parser.parse_args()
    test, games = test_positions(options.test_games), ROUND_GAMES * np.arange(options.rounds + 1)

    figure, axes = plt.subplots(figsize=(6, 3.2), layout="tight")
    for name, search in SEARCHES.items():
        curves = np.array([run(search, seed, options.rounds, test) for seed in SEEDS])
        mean, reach = curves.mean(0), T_95 * curves.std(0, ddof=1) / len(SEEDS) ** 0.5
        axes.plot(games, mean, label=name)
        axes.fill_between(games, mean - reach, mean + reach, alpha=0.2)
        print(f"{name}: {mean[-1]:.1f} +- {reach[-1]:.1f}% of {len(test[0])} positions", flush=True)
    axes.set(xlabel="Games of self-play", ylabel="Moves that keep the exact value (%)")
    axes.legend()
    figure.savefig(options.figure, dpi=100)


if __name__ == "__main__":
    main()
