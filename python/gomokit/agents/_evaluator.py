"""Calling a user's network, and checking what it returns."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gomokit import _core
from gomokit._support import inputs

if TYPE_CHECKING:
    from numpy.typing import NDArray

Evaluator: TypeAlias = "Callable[[NDArray[np.float32]], Sequence[Any]]"


# With `pad`, a batch has a power of two of rows, and at least this many.
_LEAST_PADDED = 16
_MOST_UNPROVEN = 1 - 2.0**-24
_FLOAT = np.dtype(np.float32)


def check_evaluator(evaluator: Evaluator) -> Evaluator:
    if not callable(evaluator):
        raise TypeError(f"an evaluator is a callable planes -> (logits, values), not {evaluator!r}")
    return evaluator


def answers(
    evaluator: Evaluator, planes: NDArray[np.float32], pad: bool = False
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Logits `(B, S*S)` and values `(B,)` as C-order float32. A logit may be minus infinity."""
    count, _, side, _ = planes.shape
    rows = max(_LEAST_PADDED, 1 << (count - 1).bit_length()) if pad else count
    if rows > count:
        planes = np.resize(planes, (rows, *planes.shape[1:]))  # Real positions, repeated.
    torch = sys.modules.get("torch")
    if torch and isinstance(evaluator, torch.nn.Module):
        evaluator = import_module("gomokit.torch").Evaluator(evaluator)
    logits, values = heads(evaluator(planes))
    # Most evaluators answer in the final form, and a quick one would wait for the conversions.
    if not (_is_final(logits, (rows, side * side)) and _is_final(values, (rows,))):
        if (mask := inputs.mask_of(logits)) is not None:
            logits = np.where(mask, -np.inf, np.asarray(logits))
        shapes: list[tuple[int, ...]] = [(rows, side**2), (rows, side, side), (rows, 1, side, side)]
        logits = _floats("logits", logits, shapes)
        values = _floats("values", values, [(rows,), (rows, 1)])
    _core.check_answers(logits, values)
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
