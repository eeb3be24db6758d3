"""AlphaZero on a small board. Run it again with the same folder to resume."""

import argparse
import shutil
import time
from functools import partial
from itertools import zip_longest
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, mse_loss

import gomokit as gk
from gomokit.torch import Evaluator, Network

GAMES_PER_ROUND, ROUNDS_KEPT = 128, 3


class TimedNetwork(Network):
    seconds = 0.0

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        start = time.perf_counter()
        answer = super().forward(planes)
        self.seconds += time.perf_counter() - start
        return answer


def learn(
    network: Network, optimizer: torch.optim.Optimizer, rounds: list[Path], planes: str, seed: int
) -> None:
    """One pass over the rounds, a batch from each in turn."""
    network.train()
    streams = [gk.Dataset(path).batches(128, planes, augment=True, seed=seed) for path in rounds]
    for batches in zip_longest(*streams):
        for batch in filter(None, batches):
            inputs, legal, policy, outcome, value = map(torch.from_numpy, batch)
            logits, values = network(inputs)
            loss = cross_entropy(logits.masked_fill(~legal, -1e9), policy)
            loss += mse_loss(values, (outcome + value) / 2)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("alphazero-run"))
    parser.add_argument("--rule", default="freestyle")
    parser.add_argument("--size", type=int, default=9)
    parser.add_argument("--planes", default="patterns")
    parser.add_argument("--minutes", type=float, default=15, help="in all, without the tests")
    parser.add_argument("--test-at", type=float, nargs="*", default=[1, 2, 4, 8], metavar="MINUTE")
    parser.add_argument("--test-games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    game, planes = {"rule": options.rule, "size": options.size}, options.planes

    torch.manual_seed(options.seed)
    network = TimedNetwork(planes, options.rule, channels=64)
    optimizer = torch.optim.AdamW(network.parameters(), 1.5e-3)
    evaluator, checkpoint = Evaluator(network), options.folder / "checkpoint.pt"
    # Most lines on a small board are near a draw, so small differences in value must count.
    search = partial(gk.MCTS, evaluator, planes=planes, value_scale=1.0)
    rounds, minutes, playing, in_network = 0, 0.0, 0.0, 0.0
    if checkpoint.exists():
        weights, moments, rounds, minutes = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    book = gk.openings.balanced(2 * options.test_games, **game, seed=1)
    unseen, openings = book[: options.test_games // 2], book[options.test_games // 2 :]

    def test() -> None:
        agent, games = search(48, candidates=4), options.test_games
        match = gk.arena(agent, "greedy", games, **game, opening=unseen, progress=False)
        line = f"{minutes:4.1f} min, round {rounds}: {match.score:.1%} against greedy"
        if playing:
            line += f"; {in_network / playing:.1%} of self-play in the network"
        print(line, flush=True)

    test()
    while minutes < options.minutes:
        start, seed = time.perf_counter(), 1_000_000 * options.seed + rounds
        paths = [options.folder / f"round-{number}" for number in range(rounds + 1)]
        mcts = search(16, candidates=8)
        network.eval().seconds = 0.0
        gk.generate(
            paths[-1],
            GAMES_PER_ROUND,
            options.rule,
            mcts,
            openings,
            seed,
            progress=False,
            size=options.size,
        )
        playing, in_network = playing + time.perf_counter() - start, in_network + network.seconds
        learn(network, optimizer, paths[-ROUNDS_KEPT:], planes, seed)

        before, minutes, rounds = minutes, minutes + (time.perf_counter() - start) / 60, rounds + 1
        state = network.state_dict(), optimizer.state_dict(), rounds, minutes
        torch.save(state, unfinished := checkpoint.with_suffix(".partial"))
        unfinished.replace(checkpoint)
        for path in paths[-ROUNDS_KEPT - 1 : -ROUNDS_KEPT]:
            shutil.rmtree(path)
        if any(before < due <= minutes for due in [*options.test_at, options.minutes]):
            test()


if __name__ == "__main__":
    main()
