"""Every instruction set gives the same results. The core's property tests run on one of them."""

import hashlib
import json
import os
import platform
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

import gomokit as gk

# Kernels are compiled for 15x15, and for boards of up to 256, 512 and 676 points.
SIZES = [7, 15, 16, 17, 22, 23, 26]
RULES = ["freestyle", "standard", "renju", "caro", "connect6", "four_in_a_row"]
IS_ARM = platform.machine().lower() in ("aarch64", "arm64")


def results(rule, size):
    """Named results that between them come from every kernel."""
    has_shapes, game = rule != "four_in_a_row", {"rule": rule, "size": size}
    planes = ["patterns", "history"] if has_shapes else "history"
    boards = []
    for opponent, dtype in (None, np.uint8), ("blocker", np.float32), ("greedy", np.uint8):
        envs = gk.VectorEnv(6, opponent=opponent, planes=planes, dtype=dtype, **game)
        envs.reset(seed=size)
        for step in range(size**2 // 2 if opponent is None else 12):
            *arrays, info = envs.step(envs.sample_actions())
            yield "steps", [*arrays, info["action_mask"]]
            boards += [board for board in envs.boards if step % 5 == 4 and not board.is_over]
    data = gk.generate(None, 4, player="greedy", opening=4, seed=0, progress=False, **game)
    boards += [one.board(ply) for one in data.games() for ply in range(4, len(one.moves), 3)]
    yield "batches", next(data.batches(200, planes, augment=True, seed=0))
    grids = np.array([board.to_array() for board in boards])
    functions = [gk.legal_masks, gk.evaluate]
    functions += [gk.count_shapes, gk.point_shapes, gk.priors] if has_shapes else []
    for function in functions:
        yield function.__name__, [function(boards)]
    yield "grids", [gk.forbidden_points(grids), gk.winners(grids, rule=rule)]
    some = boards[:: len(boards) // 12]
    yield "analyse", [repr(gk.analyse(some, 500))]
    for method in ["vcf", "threats"] if has_shapes else []:
        yield "solve", [repr(gk.solve(boards if method == "vcf" else some, method, nodes=300))]


def digests():
    found = {}
    for rule in RULES:
        for size in SIZES:
            for name, arrays in results(rule, size):
                digest = found.setdefault(f"{name}, {rule}, {size}", hashlib.sha1())
                digest.update(b"".join(np.asarray(array).tobytes() for array in arrays))
    return {name: digest.hexdigest() for name, digest in found.items()}


@cache
def digests_with(instructions):
    environment = os.environ | {"GOMOKIT_SIMD": instructions}
    return json.loads(subprocess.check_output([sys.executable, __file__], env=environment))


@pytest.mark.parametrize("instructions", ["neon"] if IS_ARM else ["avx2", "avx512"])
def test_results_are_those_of_the_baseline(instructions):
    used, found = digests_with(instructions)
    if used != instructions:
        pytest.skip(f"this processor cannot run {instructions}")
    assert ["baseline", found] == digests_with("baseline")


if __name__ == "__main__":
    print(json.dumps([gk._core.SIMD, digests()]))
