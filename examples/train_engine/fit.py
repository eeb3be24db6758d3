"""Fitting the network to batches of positions."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from batches import Batch
from network import Network
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

# The weights of the three losses, and in that of the score for searches, of the decided positions.
LOSS_WEIGHTS = (0.12, 1.0, 1.5)
DECIDED, DECIDED_WEIGHT = 0.95, 0.7
# Rounding makes the tables jump from step to step. At the end they rest, and the heads settle.
SETTLING_SHARE = 0.03


def losses(network: Network, batch: Batch) -> Tensor:
    """Those of the policy, the score for searches, and the score for `evaluate`."""
    logits, scores = network(batch)
    best, values, targets = map(torch.from_numpy, batch.labels.values())
    # Where every move loses, none is worth learning.
    policy = (cross_entropy(logits, best.long(), reduction="none") * (values > -1)).mean()
    weights = torch.where(values.abs() > DECIDED, DECIDED_WEIGHT, 1.0)
    searching = binary_cross_entropy_with_logits(2 * scores[:, 0], (1 + targets) / 2, weights)
    # Guessing at forced wins helps a search, but makes the values of open games overconfident.
    calibrated = ((scores[:, 1].tanh() - targets) ** 2 * (1.01 - targets**2)).mean()
    return torch.stack([policy, searching, calibrated])


def endless(batches: list[Batch], rng: np.random.Generator) -> Iterator[Batch]:
    while True:
        yield from (batches[index] for index in rng.permutation(len(batches)))


def fit(
    network: Network, batches: list[Batch], steps: int, rate: float, rng: np.random.Generator
) -> list[float]:
    """Returns the mean `losses` of the last tenth of the steps."""
    optimizer = torch.optim.AdamW(network.parameters(), rate, (0.9, 0.99), weight_decay=0.02)
    tables = [*network.line_units.parameters(), *network.line_channels.parameters()]
    history = []
    for step, batch in enumerate(islice(endless(batches, rng), steps)):
        optimizer.param_groups[0]["lr"] = rate * min(1, (step + 1) / 100) * (1 - step / steps)
        found = losses(network, batch)
        optimizer.zero_grad()
        (found @ torch.tensor(LOSS_WEIGHTS)).backward()
        if step > (1 - SETTLING_SHARE) * steps:
            for parameter in [*tables, network.quirks, network.raw_thresholds]:
                parameter.grad = None
        optimizer.step()
        history.append(found.tolist())
    means: list[float] = np.mean(history[-steps // 10 :], 0).tolist()
    return means
