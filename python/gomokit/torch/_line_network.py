"""The built-in network as a module that can be trained."""

from __future__ import annotations

import os
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn.functional import embedding

from gomokit import _core
from gomokit._support.files import atomically
from gomokit._support.stored import stored
from gomokit._support.weights import File, Weights
from gomokit.torch import _operations
from gomokit.torch._tables import KINDS, line_kinds, row_length

# For each tensor of a file, in the core's order: what a parameter of 1 stands for, so that one
# learning rate suits them all; and the mean and spread of a new parameter. Scales are powers of
# two, which lose no bit between a file and a module.
_PARTS = {
    # Most is left to `kinds`. With longer steps, rare lines learn their few games by heart.
    "lines": (2, 0, 0),
    "knights": (16, 0, 0.08),
    "thresholds": (32, 0.15, 0),
    "window_thresholds": (64, 0.125, 0),
    "window_policy": (1 / 16, 0, 0),
    "first": (1 / 8, 0, 0.04),
    "second": (1, 0, 0.125),
    "scores": (1, 0, 0.05),
    "policy": (1 / 32, 0, 0.02),
}
_SCORES = 4
_KIND_SCALE, _KIND_SPREAD = 32, 0.09
_WHOLE_RANGES = {
    "lines": (-32, 31),
    "knights": (-32, 31),
    "thresholds": (0, 127),
    "window_thresholds": (0, 255),
}
# The weights of the scores are multiples of this, so that their difference is exact.
_SCORE_STEP = 2.0**-18
# The core holds the weights of logits in 16 bits.
_POLICY_STEP, _MOST_POLICY_STEPS = 2.0**-12, 2**15 - 1


class _Rounded(torch.autograd.Function):
    """The gradient passes, unless it would push a number further beyond its range."""

    @staticmethod
    def forward(context: Any, numbers: Tensor, least: float, most: float) -> Tensor:
        within = numbers.clamp(least, most)
        context.save_for_backward(numbers - within)
        return within.round() + 0.0  # A file has no minus zero.

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return gradient * (context.saved_tensors[0] * gradient >= 0), None, None


class _InCore(torch.autograd.Function):
    """A row for each position: its logits, and then its scores."""

    @staticmethod
    def forward(context: Any, rule: str, planes: Tensor, *parts: Tensor) -> Tensor:
        context.network, context.planes = _in_core(rule, parts), planes.contiguous().numpy()
        return torch.from_numpy(context.network.forward(context.planes, torch.get_num_threads()))

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        of_rows = gradient.contiguous().numpy()
        found = context.network.backward(context.planes, of_rows, torch.get_num_threads())
        return None, None, *(torch.from_numpy(found[name]) for name in _PARTS)


def _in_core(rule: str, parts: Any) -> _core.LineNetwork:
    return _core.LineNetwork(rule, [part.float().contiguous().numpy(force=True) for part in parts])


@stored("gomokit.torch")
class LineNetwork(nn.Module):
    """The built-in network for `rule`, with random weights: from the planes "stones" `(B, C, S, S)`
    of any size to logits `(B, S*S)` and values `(B,)`.

    `MCTS`, `Policy` and `Engine` run it in the core, with the weights that it has at each call.

    Attributes:
        own, shared: Each tensor of a file of weights is made of two parameters. `shared` is the
            same for both colours or roles, which so learn from each other.
        kinds: What lines with the same shape or the same windows have in common.
    """

    line_kinds: Tensor

    def __init__(self, rule: str = "freestyle") -> None:
        super().__init__()
        self._rule, self._planes = rule, len(_core.plane_names("stones", rule))
        self.own, self.shared = nn.ParameterDict(), nn.ParameterDict()
        examples = _core.network_parts(None, rule)
        for name, (_, mean, spread) in _PARTS.items():
            shape = examples[name].shape
            self.own[name] = torch.zeros(shape)
            self.shared[name] = mean + spread * torch.randn(shape[len(shape) > 1 :])
        self.kinds = nn.Parameter(_KIND_SPREAD * torch.randn(KINDS, examples["lines"].shape[-1]))
        with torch.no_grad():
            self.shared["knights"][0] = self.shared["scores"][[0, 2, 3]] = 0
        # White's shapes in Renju are those of freestyle.
        kinds = [line_kinds(one) for one in (rule, "freestyle")[: len(examples["lines"])]]
        self.register_buffer("line_kinds", torch.tensor(kinds))
        self._last: tuple[list[Tensor], Weights] | None = None

    @classmethod
    def pretrained(
        cls, rule: str = "freestyle", weights: str | os.PathLike[str] | None = None
    ) -> LineNetwork:
        """A network with the built-in weights, or those of the file `weights`."""
        if isinstance(weights, nn.Module):
            raise TypeError("weights must be the path of a file; copy.deepcopy copies a network")
        arrays = _core.network_parts(None if weights is None else File.read(weights).contents, rule)
        arrays["scores"][:, 0] -= arrays["scores"][:, 1]
        arrays["first"][:, -1] *= _PARTS["first"][0]
        with torch.random.fork_rng([]), torch.no_grad():
            network = cls(rule)
            network.kinds.zero_()
            for name, (scale, _, _) in _PARTS.items():
                network.own[name].copy_(torch.from_numpy(arrays[name]) * (2 / scale))
                network.shared[name].zero_()
        return network

    @property
    def rule(self) -> str:
        return self._rule

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        logits, scores = self.logits_and_scores(planes)
        return logits, scores[:, 1].tanh()

    def logits_and_scores(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and four scores `(B, 4)`. An `Engine` searches by the first, which follows
        the second unless it is trained itself. The `tanh` of the second is the value. The others
        are the logarithms of five times what a search is expected to raise and lower the first."""
        if not isinstance(planes, Tensor):
            raise TypeError(f"a LineNetwork takes a Tensor, not {type(planes).__name__}")
        if planes.ndim != 4 or planes.shape[1:3] != (self._planes, planes.shape[3]):
            raise ValueError(
                f'the network takes the planes "stones" of {self.rule}, '
                f"(B, {self._planes}, S, S), not {tuple(planes.shape)}"
            )
        parts, planes = self._parts(), planes != 0
        is_recorded = torch.compiler.is_compiling() or torch.jit.is_tracing()  # type: ignore
        if planes.is_cpu and parts["first"].is_cpu and not is_recorded:
            rows = _InCore.apply(self.rule, planes, *parts.values())
            logits, scores = rows[:, :-_SCORES].clone(), rows[:, -_SCORES:].clone()
        else:
            logits, scores = _operations.logits_and_scores(parts, planes, row_length(self.rule))
        return logits.to(self.kinds.dtype), scores.to(self.kinds.dtype)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file for `weights=`, which needs no PyTorch."""
        contents = self._file()
        with atomically(path) as file:
            file.write(contents)

    def _is_as_in_core(self) -> bool:
        """False if a subclass or a hook may make it compute something else."""
        methods = [getattr(self, name) for name in ("forward", "logits_and_scores")]
        ours = [LineNetwork.forward, LineNetwork.logits_and_scores]
        is_hooked = self._forward_hooks or self._forward_pre_hooks
        return [getattr(method, "__func__", None) for method in methods] == ours and not is_hooked

    def extra_repr(self) -> str:
        return f"rule={self.rule!r}"

    def _parts(self) -> dict[str, Tensor]:
        """The tensors of its file."""
        parts = {
            name: torch.add(self.shared[name].float(), self.own[name].float(), alpha=0.5) * scale
            for name, (scale, _, _) in _PARTS.items()
        }
        # Only what has a stone is learned, so that the points far from all stones stay at 0.
        is_learned = self.line_kinds[:, :, :1] > 0
        kinds = embedding(self.line_kinds, self.kinds.float() * _KIND_SCALE).sum(2)
        parts["lines"] = torch.where(is_learned, parts["lines"] + kinds, parts["lines"].detach())
        parts["knights"] = torch.cat([parts["knights"][:, :1].detach(), parts["knights"][:, 1:]], 1)
        for name, (least, most) in _WHOLE_RANGES.items():
            parts[name] = _Rounded.apply(parts[name], least, most)

        steps = parts["window_policy"] / _POLICY_STEP
        steps = _Rounded.apply(steps, -_MOST_POLICY_STEPS, _MOST_POLICY_STEPS)
        parts["window_policy"] = steps * _POLICY_STEP
        weights, bias = parts["first"][:, :-1], parts["first"][:, -1:]
        parts["first"] = torch.cat([weights, bias / _PARTS["first"][0]], 1)
        steps = _Rounded.apply(parts["scores"] / _SCORE_STEP, -1e30, 1e30)
        difference, value, *doubts = (steps * _SCORE_STEP).unbind(1)
        parts["scores"] = torch.stack([value + difference, value, *doubts], 1)
        return parts

    def _file(self) -> bytes:
        with torch.no_grad():
            return _in_core(self.rule, self._parts().values()).to_file()

    def _weights(self) -> Weights:
        """Only a comparison notices every way in which a parameter can change."""
        now, last = [one.detach() for one in (*self.parameters(), *self.buffers())], self._last
        if not (
            last and last[0][0].device == now[0].device and all(map(torch.equal, last[0], now))
        ):
            last = self._last = [one.clone() for one in now], Weights.of(self._file())
        return last[1]

    def __getstate__(self) -> dict[str, Any]:
        state: dict[str, Any] = super().__getstate__()  # type: ignore
        return state | {"_last": None}
