"""Running a function of many games on any platform, and under `vmap` and meshes."""

# mypy: allow-untyped-decorators, no-warn-return-any

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
from jax.custom_batching import custom_vmap
from jax.extend.core import Primitive
from jax.interpreters import mlir
from jax.sharding import NamedSharding, PartitionSpec

Tree = TypeVar("Tree")


def for_all_games(function: Callable[[Any, jax.Array], Tree]) -> Callable[[Any, jax.Array], Tree]:
    """`function` takes a pytree and the actions, with one axis of games in front. The result takes
    any such axes, those of `vmap` too, and calls it once on each device for that device's games."""

    def flattened(games: Any, actions: jax.Array) -> Tree:
        batch, count = actions.shape, math.prod(actions.shape)
        given = varying_as((games, actions), (games, actions))
        flat = jax.tree.map(lambda leaf: leaf.reshape(count, *leaf.shape[len(batch) :]), given)
        results = varying_as(given, function(*flat))
        return jax.tree.map(lambda leaf: leaf.reshape(*batch, *leaf.shape[1:]), results)

    @custom_vmap
    def call(games: Any, actions: jax.Array) -> Any:
        return _on_each_device(flattened, games, actions)

    @call.def_vmap
    def _(count: int, is_mapped: Any, *given: Any) -> tuple[Any, Any]:
        def mapped(leaf: jax.Array, has_axis: bool) -> jax.Array:
            return leaf if has_axis else jnp.broadcast_to(leaf, (count, *leaf.shape))

        results = call(*jax.tree.map(mapped, list(given), list(is_mapped)))
        return results, jax.tree.map(lambda _: True, results)

    return call


def by_platform(
    *arrays: jax.Array,
    cpu: Callable[..., Sequence[jax.Array]],
    elsewhere: Callable[..., Sequence[jax.Array]],
    results: Sequence[jax.ShapeDtypeStruct],
) -> Sequence[jax.Array]:
    """Calls one of two functions, and traces only that of the platform that is compiled for.

    `lax.platform_dependent` traces both, which would cost a CPU seconds.
    """
    kinds = tuple((result.shape, result.dtype) for result in results)
    return varying_as(arrays, _CHOICE.bind(*arrays, cpu=cpu, elsewhere=elsewhere, results=kinds))


def _call(platform: str, *arrays: jax.Array, **options: Any) -> list[jax.Array]:
    return list(options["cpu" if platform == "cpu" else "elsewhere"](*arrays))


_CHOICE = Primitive("gomokit_by_platform")
_CHOICE.multiple_results = True
_CHOICE.def_impl(lambda *arrays, **options: _call(jax.default_backend(), *arrays, **options))
_CHOICE.def_abstract_eval(
    lambda *_, results, **functions: [jax.core.ShapedArray(*result) for result in results]
)
mlir.register_lowering(_CHOICE, mlir.lower_fun(partial(_call, "cpu")), platform="cpu")
mlir.register_lowering(_CHOICE, mlir.lower_fun(partial(_call, "elsewhere")))


def varying_as(model: Any, tree: Tree) -> Tree:
    """Inside `shard_map`, JAX takes constants and the results of foreign code to be the same on
    every device. This marks `tree` as differing wherever any leaf of `model` does."""
    axes = frozenset().union(*map(_varying_axes, jax.tree.leaves(model)))

    def marked(leaf: jax.Array) -> jax.Array:
        if not (missing := tuple(axes - _varying_axes(leaf))):
            return leaf
        lax: Any = jax.lax
        if hasattr(lax, "pcast"):
            return lax.pcast(leaf, missing, to="varying")
        return lax.pvary(leaf, missing)

    return jax.tree.map(marked, tree)


def _varying_axes(array: jax.Array) -> frozenset[str]:
    kind: Any = jax.typeof(array)
    return kind.manual_axis_type.varying if hasattr(kind, "manual_axis_type") else kind.vma


def _on_each_device(function: Callable[..., Tree], games: Any, actions: jax.Array) -> Tree:
    """Under an explicit mesh, XLA would otherwise gather all games for the foreign code."""
    shardings = [jax.typeof(leaf).sharding for leaf in jax.tree.leaves((games, actions))]
    explicit = [one for one in shardings if any(tuple(one.spec)[: actions.ndim])]
    if not explicit:
        return function(games, actions)
    mesh = explicit[0].mesh
    names = zip(*(tuple(one.spec)[: actions.ndim] for one in explicit), strict=True)
    spec = PartitionSpec(*(next(filter(None, axis), None) for axis in names))
    given = _reshard((games, actions), NamedSharding(mesh, spec))
    return _shard_map(function, mesh=mesh, in_specs=spec, out_specs=spec)(*given)


# Both were experimental in jax 0.6.
_shard_map = (
    getattr(jax, "shard_map", None) or import_module("jax.experimental.shard_map").shard_map
)
_reshard = getattr(jax.sharding, "reshard", None) or import_module("jax.experimental.shard").reshard
