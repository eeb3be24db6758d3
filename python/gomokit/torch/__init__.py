"""Two policy-value networks, and any such module as an evaluator. Needs `gomokit[torch]`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from gomokit._core import plane_names
from gomokit._support.exclusive import exclusively
from gomokit._support.extras import needs
from gomokit.agents._evaluator import heads

with needs("torch"):
    import torch
    from torch import Tensor, nn

from gomokit.torch._line_network import LineNetwork

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["Evaluator", "LineNetwork", "Network"]

# On a CPU, a batch goes through in parts of about so many points, whose features stay in the cache.
_CPU_POINTS = 2**14


class Network(nn.Module):
    """A residual network from planes `(B, C, S, S)` to logits `(B, S*S)` and values `(B,)`.

    It is convolutional throughout, so one network plays on any size. `planes` is what it will be
    given: a set's name, a list of names, or just how many there are.
    """

    def __init__(
        self,
        planes: int | str | Sequence[str] = "stones",
        rule: str = "freestyle",
        channels: int = 32,
        blocks: int = 2,
    ) -> None:
        super().__init__()
        self._inputs = planes if isinstance(planes, int) else len(plane_names(planes, rule))
        stem = nn.Conv2d(self._inputs + 1, channels, 3, padding=1)
        self.trunk = nn.Sequential(stem, nn.ReLU(), *(_Block(channels) for _ in range(blocks)))
        self.policy = nn.Conv2d(channels, 1, 1)
        self.value = nn.Sequential(nn.Linear(2 * channels, 64), nn.ReLU(), nn.Linear(64, 1))
        nn.init.kaiming_normal_(stem.weight)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        if not isinstance(planes, Tensor):
            raise TypeError("a Network takes a Tensor; for arrays, wrap it in Evaluator")
        if planes.shape[1] != self._inputs:
            raise ValueError(f"the network takes {self._inputs} planes, not {planes.shape[1]}")
        # A plane of ones tells the edge from an empty point, since padding is zero.
        planes = torch.cat([planes, torch.ones_like(planes[:, :1])], 1)
        features = self.trunk(
            planes.to(self.policy.weight.dtype, memory_format=torch.channels_last)
        )
        pooled = torch.cat([features.mean((2, 3)), features.amax((2, 3))], 1)
        return self.policy(features).flatten(1), self.value(pooled).squeeze(1).tanh()


class _Block(nn.Module):
    """A block starts as the identity, and so trains well with no normalisation."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, channels, 3, padding=1)
        self.second = nn.Conv2d(channels, channels, 3, padding=1)
        nn.init.kaiming_normal_(self.first.weight)
        nn.init.zeros_(self.second.weight)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(features).relu_())
        return change.add_(features).relu_()


class Evaluator:
    """A module that maps planes to `(logits, values)`, as an evaluator for `MCTS` and `Policy`.

    It runs on the module's own device and dtype with its current weights, in evaluation mode and
    without gradients; the module is left in the mode it was in. Values may be `(B,)` or `(B, 1)`,
    and further heads are dropped. `MCTS` and `Policy` wrap a bare module in this by themselves,
    and give it planes of bytes, which are widened once they are on the device.
    """

    def __init__(self, module: nn.Module) -> None:
        if not isinstance(module, nn.Module):
            raise TypeError(f"expected a torch.nn.Module, not {type(module).__name__}")
        self.module = module

    def __call__(
        self, planes: NDArray[np.float32] | NDArray[np.uint8]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        inputs, weight = torch.as_tensor(planes), next(self.module.parameters(), None)
        device, dtype = ("cpu", torch.float32) if weight is None else (weight.device, weight.dtype)
        inputs = inputs.to(device)
        rows = max(1, _CPU_POINTS // planes.shape[-1] ** 2) if inputs.is_cpu else len(inputs)
        with exclusively(self.module), _evaluating(self.module), torch.no_grad():
            parts = [heads(self.module(part.to(dtype))) for part in inputs.split(rows)]
        logits, values = (torch.cat(head).float() for head in zip(*parts, strict=True))
        values = values.squeeze(1) if values.ndim == 2 else values
        return logits.numpy(force=True), values.numpy(force=True)


@contextmanager
def _evaluating(network: nn.Module) -> Iterator[None]:
    """Changes the mode through `train`, which a module may have overridden."""
    modes = [(module, module.training) for module in network.modules()]
    try:
        if any(was_training for _, was_training in modes):
            network.eval()
        yield
    finally:
        # Parents come first, so a child that was in another mode is set after them.
        for module, was_training in modes:
            if module.training != was_training:
                module.train(was_training)
