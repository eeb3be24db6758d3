"""Fitting the networks of several rules together."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from tqdm import tqdm

import gomokit as gk
from gomokit.data import Batch
from gomokit.torch import LineNetwork

BATCH = 1024
# The weights of the four losses, and in that of the score for searches, of the decided positions.
LOSS_WEIGHTS = (0.3, 1.0, 6.0, 0.05)
DECIDED, DECIDED_WEIGHT = 0.95, 0.7
# Quickly searched branches are what a search sees, but the policy and `evaluate` serve games too.
QUICK_POLICY_WEIGHT, QUICK_VALUE_WEIGHT = 0.25, 0.1
WARM_UP_STEPS, WEIGHT_DECAY = 200, 0.01
# Rounding makes the tables jump from step to step. At the end they rest, and the layers settle.
SETTLING_SHARE = 0.02
ROUNDED = ("kinds", "lines", "knights", "thresholds")


def losses(network: LineNetwork, batch: Batch) -> Tensor:
    """Those of the policy, the score for searches, that for `evaluate`, and the doubts."""
    device = network.kinds.device
    tensors = (torch.as_tensor(array, device=device) for array in batch)
    planes, legal, policy, _, values, targets, is_quick = tensors
    logits, scores = network.logits_and_scores(planes)
    # Where every move loses, none is worth learning.
    weights = (values > -1) * torch.where(is_quick, QUICK_POLICY_WEIGHT, 1.0)
    of_moves = cross_entropy(logits.masked_fill(~legal, -1e4), policy, reduction="none")
    choosing = (of_moves * weights).mean()
    weights = torch.where(values.abs() > DECIDED, DECIDED_WEIGHT, 1.0)
    searching = binary_cross_entropy_with_logits(2 * scores[:, 0], (1 + targets) / 2, weights)
    # Guessing at forced wins helps a search, but makes the values of open games overconfident.
    weights = (1.01 - targets**2) * torch.where(is_quick, QUICK_VALUE_WEIGHT, 1.0)
    calibrated = ((scores[:, 1].tanh() - targets) ** 2 * weights).mean()
    # How far the search raised and lowered the score, each as if exponentially distributed.
    guesses, doubts = scores[:, :1].detach(), scores[:, 2:]
    change = values[:, None].clamp(-0.995, 0.995).atanh() - guesses
    changes = torch.cat([change, -change], 1).clamp(0.02, 1) / 0.2
    doubting = ((doubts + changes * (-doubts).exp()) * (guesses.abs() < 1.5)).mean()
    return torch.stack([choosing, searching, calibrated, doubting])


def endless(data: gk.Dataset, seed: int) -> Iterator[Batch]:
    extras = ["target", "is_quick"]
    batches = data.batches(BATCH, seed=seed, extras=extras, drop_last=len(data) > BATCH)
    while True:
        yield from batches


def fit(
    networks: dict[str, LineNetwork],
    parts: list[gk.Dataset],
    passes: float,
    rate: float,
    rng: np.random.Generator,
) -> list[float]:
    """Returns the mean `losses` of the last tenth of the steps. The networks must be fresh from a
    file, and have rows of one length: they learn from each other's games."""
    first, *others = networks.values()
    for network in others:
        network.shared, network.kinds = first.shared, first.kinds
    parameters = dict(torch.nn.ModuleDict(networks).named_parameters())
    optimizer = torch.optim.AdamW(
        parameters.values(), rate, (0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True
    )
    # Each step takes another part, since the batches of one come from the same few games.
    streams = [endless(data, int(rng.integers(2**63))) for data in parts]
    counts = [np.ceil(passes * len(data) / BATCH).astype(int) for data in parts]
    places, history = rng.permutation(np.arange(len(parts)).repeat(counts)), []
    for step, place in enumerate(tqdm(places, "learning", unit="step")):
        progress = step / len(places)
        optimizer.param_groups[0]["lr"] = rate * min(1, (step + 1) / WARM_UP_STEPS) * (1 - progress)
        found = losses(networks[parts[place].rule], next(streams[place]))
        optimizer.zero_grad()
        (found @ found.new_tensor(LOSS_WEIGHTS)).backward()
        for name, parameter in parameters.items():
            if progress > 1 - SETTLING_SHARE and name.endswith(ROUNDED):
                parameter.grad = None
        optimizer.step()
        history.append(found.tolist())
    means: list[float] = np.mean(history[-len(places) // 10 :], 0).tolist()
    return means
