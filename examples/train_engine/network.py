"""The engine's network in PyTorch. docs/engine.md describes it, and the file of its weights."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from batches import Batch
from games import Arrays
from lines import LINES, is_alive, traits
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

CHANNELS, FIRST, SECOND = 64, 32, 16
MOST_ENTRY, SUM_OFFSET = 31, 16
LINE_UNITS, POLICY_RANK = 96, 8
# Most of the time goes to moving the points' channels, and these small integers are exact in it.
POINT_TYPE = torch.bfloat16


class Sums(torch.autograd.Function):
    """Sums of consecutive groups of a table's `rows`. This is `embedding_bag`, whose own gradient
    is thirty times slower on a processor than summing the other way round."""

    @staticmethod
    def forward(context: Any, table: Tensor, rows: NDArray[Any], counts: NDArray[Any]) -> Tensor:
        context.listed = len(table), rows, counts
        starts = counts.cumsum(dtype=np.int32) - counts.astype(np.int32)
        indices = torch.from_numpy(rows.astype(np.int32))
        return embedding_bag(indices, table.detach(), torch.from_numpy(starts), mode="sum")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        length, rows, counts = context.listed
        groups = np.arange(len(counts), dtype=np.int32).repeat(counts)[rows.argsort(kind="stable")]
        uses = np.bincount(rows, minlength=length)
        return Sums.apply(gradient.contiguous(), groups, uses), None, None


class Layer(nn.Module):
    """A linear layer whose weights are shared by its `variants`, but for a difference for each."""

    def __init__(self, inputs: int, outputs: int, variants: int, scale: float = 1.0) -> None:
        super().__init__()
        self.shared = nn.Parameter(torch.randn(inputs + 1, outputs) * scale / inputs**0.5)
        self.differences = nn.ParameterList(torch.zeros_like(self.shared) for _ in range(variants))

    def weights(self, variant: int) -> Tensor:
        """The last row is the bias."""
        weights: Tensor = self.shared + 0.3 * self.differences[variant]
        return weights

    def forward(self, inputs: Tensor, variant: int) -> Tensor:
        weights = self.weights(variant)
        return torch.addmm(weights[-1], inputs, weights[:-1])


class Scorer(nn.Module):
    """From the square roots of the sums to a score."""

    def __init__(self, variants: int) -> None:
        super().__init__()
        self.first = Layer(CHANNELS, FIRST, variants, 0.5)
        self.second = Layer(FIRST, SECOND, variants)
        self.last = Layer(SECOND, 1, variants, 0.3)

    def forward(self, roots: Tensor, variant: int) -> tuple[Tensor, Tensor]:
        """The score `(N, 1)`, and the first layer."""
        first = self.first(roots / 8 - 1, variant).relu()
        return self.last(self.second(first, variant).relu(), variant), first

    def export(self, variant: int) -> dict[str, Tensor]:
        first = self.first.weights(variant)
        return {
            "first": torch.vstack([first[:-1] / 8, first[-1] - first[:-1].sum(0)]),
            "second": self.second.weights(variant),
            "scores": self.last.weights(variant)[:, 0],
        }


def rounded(numbers: Tensor) -> Tensor:
    return numbers + (numbers.round() - numbers).detach()


class Network(nn.Module):
    """For several rules with rows of one length, which learn from each other's games."""

    traits: Tensor
    alive: Tensor

    def __init__(self, rules: list[str]) -> None:
        super().__init__()
        roles = {rule: 2 if rule in ("renju", "connect6") else 1 for rule in rules}
        self.variants = [(rule, role) for rule in rules for role in range(roles[rule])]
        count = len(self.variants)
        # White's shapes in Renju are those of freestyle.
        shapes = ["freestyle" if one == ("renju", 1) else one[0] for one in self.variants]
        self.register_buffer("traits", torch.from_numpy(np.stack([traits(one) for one in shapes])))
        alive = [[is_alive(line, 6 if "connect6" in rules else 5)] for line in LINES]
        self.register_buffer("alive", torch.tensor(alive).float())
        self.line_units = Layer(self.traits.shape[2], LINE_UNITS, count, 4.0)
        self.line_channels = Layer(LINE_UNITS, CHANNELS, count)
        # What the traits do not say of a line.
        self.quirks = nn.Parameter(torch.zeros(len(LINES), CHANNELS))
        self.raw_thresholds = nn.Parameter(torch.full([CHANNELS // 2], 0.2))
        self.searching, self.calibrated = Scorer(count), Scorer(count)
        # The weights of the policy depend on the position, as a mixture of a few.
        self.mixture = Layer(FIRST, POLICY_RANK, count, 0.5)
        self.policies = nn.Parameter(torch.randn(POLICY_RANK, CHANNELS) * 0.1)

    def table(self, rule: str, color: int) -> Tensor:
        variant = self.variants.index((rule, color if rule == "renju" else 0))
        with torch.autocast("cpu", POINT_TYPE):
            units = self.line_units(self.traits[variant], variant).relu()
            entries = self.line_channels(units, variant).float() / 4 + self.quirks / 8
        return rounded(entries * (1 + entries * entries).rsqrt() * (MOST_ENTRY * self.alive))

    def thresholds(self) -> Tensor:
        return rounded((16 * self.raw_thresholds).abs().clamp(max=64))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The logits `(N, S*S)`, and the scores `(N, 2)` for searches and for `evaluate`."""
        variant = self.variants.index((batch.rule, batch.role))
        own = self.table(batch.rule, batch.role)
        opposing = self.table(batch.rule, 1 - batch.role) if batch.rule == "renju" else own
        tables = torch.cat([own, opposing.roll(CHANNELS // 2, 1)])
        tables = torch.cat([tables, tables - self.thresholds().repeat(2)]).to(POINT_TYPE)
        points = Sums.apply(tables, batch.rows, batch.line_counts).relu_()

        counts = batch.active.sum(1)
        sums = Sums.apply(points, np.arange(len(points), dtype=np.int32), counts).float()
        roots = (sums + SUM_OFFSET).sqrt()
        score, first = self.searching(roots, variant)
        scores = torch.hstack([score, self.calibrated(roots, variant)[0]])

        positions = np.arange(len(counts), dtype=np.uint16).repeat(counts)
        mixture = Sums.apply(self.mixture(first, variant), positions, np.ones_like(positions))
        of_active = ((points @ self.policies.T.to(POINT_TYPE)) * mixture).sum(1) / 16
        logits = torch.from_numpy(np.where(batch.empty, np.float32(0), np.float32(-np.inf)))
        places = torch.from_numpy(np.flatnonzero(batch.active))
        return logits.flatten().scatter(0, places, of_active).view_as(logits), scores

    def export(self) -> Arrays:
        """The tensors of a file of weights."""
        tensors = {}
        for rule in dict(self.variants):
            roles = [number for number, one in enumerate(self.variants) if one[0] == rule]
            lines = [self.table(rule, color) for color in range(2 if rule == "renju" else 1)]
            mixture = torch.stack([self.mixture.weights(variant) for variant in roles])
            tensors[f"{rule}.lines"] = torch.stack(lines).round().to(torch.int8)
            tensors[f"{rule}.thresholds"] = self.thresholds().round().to(torch.int8)
            tensors[f"{rule}.policy"] = mixture @ self.policies / 16
            heads = [[self.searching.export(one), self.calibrated.export(one)] for one in roles]
            for part in heads[0][0]:
                by_role = [torch.stack([scorer[part] for scorer in head]) for head in heads]
                tensors[f"{rule}.{part}"] = torch.stack(by_role)
        return {name: tensor.detach().numpy() for name, tensor in tensors.items()}
