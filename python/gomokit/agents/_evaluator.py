"""Calling a user's network, and checking what it returns."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gomokit._support import inputs, weights

if TYPE_CHECKING:
    from numpy.typing import NDArray

Evaluator: TypeAlias = "Callable[[NDArray[np.float32]], Sequence[Any]]"


# With `pad`, a batch has a power of two of rows, and at least this many.
_LEAST_PADDED = 16
_MOST_UNPROVEN = 1 - 2.0**-24
_FLOAT = np.dtype(np.float32)


def in_core(evaluator: Evaluator | None) -> bool:
    """Whether it is the built-in network, with its own weights or those of a `LineNetwork`."""
    return evaluator is None or weights.runs_in_core(evaluator)


def check_evaluator(agent: Any) -> None:
    """Refuses the options of an `MCTS` or a `Policy` that do not suit its evaluator."""
    if not (agent.evaluator is None or callable(agent.evaluator)):
        raise TypeError(
            f"an evaluator is a callable planes -> (logits, values), not {agent.evaluator!r}"
        )
    if agent.evaluator is not None and agent.weights is not None:
        raise ValueError("weights are for the built-in network; give None as the evaluator")
    if in_core(agent.evaluator) and (agent.planes != "stones" or getattr(agent, "pad", False)):
        raise ValueError("planes and pad are for an evaluator; the built-in network has its own")


def held_weights(agent: Any) -> Any:
    """What has the weights of an `MCTS` or a `Policy` that runs `in_core`."""
    return agent._weights if agent.evaluator is None else agent.evaluator


def network_settings(agent: Any) -> dict[str, str]:
    if not in_core(agent.evaluator):
        return {"network": "own"}
    digest = weights.digest(held_weights(agent))
    return {"network": "built-in"} | ({"weights": digest} if digest else {})


def _is_module(evaluator: object) -> bool:
    return isinstance(evaluator, getattr(sys.modules.get("torch.nn"), "Module", ()))


def takes_bytes(evaluator: object) -> bool:
    """Whether it is a PyTorch module, whose planes are widened on its own device."""
    ours = getattr(sys.modules.get("gomokit.torch"), "Evaluator", None)
    return _is_module(evaluator) or type(evaluator) is ours


def answers(
    evaluator: Evaluator, planes: NDArray[Any], pad: bool = False
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Logits `(B, S*S)` and values `(B,)` as C-order float32, whose numbers are not checked."""
    count, _, side, _ = planes.shape
    rows = max(_LEAST_PADDED, 1 << (count - 1).bit_length()) if pad else count
    if rows > count:
        planes = np.resize(planes, (rows, *planes.shape[1:]))  # Real positions, repeated.
    if _is_module(evaluator):
        evaluator = import_module("gomokit.torch").Evaluator(evaluator)
    logits, values = heads(evaluator(planes))
    # Most evaluators answer in the final form, and a quick one would wait for the conversions.
    if not (_is_final(logits, (rows, side * side)) and _is_final(values, (rows,))):
        if (mask := inputs.mask_of(logits)) is not None:
            logits = np.where(mask, -np.inf, np.asarray(logits))
        shapes: list[tuple[int, ...]] = [(rows, side**2), (rows, side, side), (rows, 1, side, side)]
        logits = _floats("logits", logits, shapes)
        values = _floats("values", values, [(rows,), (rows, 1)])
    return (logits[:count], values[:count]) if rows > count else (logits, values)


def unproven(values: Any) -> Any:
    """Values kept inside -1 and 1, which mean proofs, even as float32."""
    return np.clip(values, -_MOST_UNPROVEN, _MOST_UNPROVEN)


def heads(answer: Any) -> tuple[Any, Any]:
    """The logits and the values. Any further heads are the network's own business."""
    if not isinstance(answer, tuple | list) or len(answer) < 2:
        raise TypeError(f"the evaluator must return (logits, values), not {type(answer).__name__}")
    return answer[0], answer[1]


def _is_final(numbers: Any, shape: tuple[int, ...]) -> bool:
    is_array = type(numbers) is np.ndarray
    return is_array and numbers.dtype == _FLOAT and numbers.shape == shape and numbers.flags.carray


def _floats(name: str, numbers: Any, shapes: list[tuple[int, ...]]) -> NDArray[np.float32]:
    """`numbers`, which may have any of `shapes`, in the first of them."""
    if hasattr(numbers, "detach"):  # A tensor may have a gradient, another device or bfloat16.
        numbers = numbers.detach().float().cpu()
    array = inputs.as_array(f"the evaluator's {name}", numbers)
    if array.dtype.kind not in "iuf" and array.dtype.name != "bfloat16":
        raise TypeError(f"the evaluator's {name} must be real numbers, not {array.dtype}")
    if array.shape not in shapes:
        raise ValueError(f"the evaluator's {name} must have shape {shapes[0]}, not {array.shape}")
    return np.require(array, np.float32, ["C", "A"]).reshape(shapes[0])
