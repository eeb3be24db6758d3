"""Teaches a network to play like the built-in engine, from a generated dataset."""

import argparse

import torch
from torch.nn.functional import cross_entropy, mse_loss
from torch.utils.data import DataLoader

import gomokit as gk
from gomokit.torch import Evaluator, Network

DEVICE = (
    "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="supervised-data")
    parser.add_argument("--rule", default="renju")
    parser.add_argument("--size", type=int, default=15)
    parser.add_argument("--positions", type=int, default=50_000)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--test-games", type=int, default=200)
    options = parser.parse_args()
    game = {"rule": options.rule, "size": options.size}

    data = gk.generate(options.folder, positions=options.positions, **game)
    train, test = data.split(0.05)
    network = Network("patterns", options.rule).to(DEVICE)
    optimizer = torch.optim.AdamW(network.parameters(), 2e-3)
    evaluator = Evaluator(network)
    agent = gk.agents.Policy(evaluator, "patterns")

    for epoch in range(options.epochs):
        batches = train.batches(128, "patterns", augment=True)
        for batch in DataLoader(batches, batch_size=None):  # type: ignore[arg-type, var-annotated]
            planes, legal, policy, _, value = (tensor.to(DEVICE) for tensor in batch)
            logits, values = network(planes)
            loss = cross_entropy(logits.masked_fill(~legal, -1e9), policy) + mse_loss(values, value)
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()

        agreed = 0
        for held_out in test.batches(1024, "patterns", dtype="float32"):
            chosen = (evaluator(held_out.planes)[0] - 1e9 * ~held_out.legal).argmax(1)
            agreed += (chosen == held_out.policy.argmax(1)).sum()
        scores = [f"the engine's move in {agreed / len(test):.1%} of unseen positions"]
        for opponent in ("blocker", "greedy"):
            match = gk.arena(agent, opponent, options.test_games, **game, progress=False)
            scores.append(f"{match.score:.1%} against {opponent}")
        print(f"epoch {epoch + 1}: {', '.join(scores)}", flush=True)


if __name__ == "__main__":
    main()
