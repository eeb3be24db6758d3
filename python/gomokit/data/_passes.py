"""A seed for each pass over a dataset, on which all the workers of a PyTorch loader agree."""

from __future__ import annotations

import os
import sys
from itertools import count
from multiprocessing.context import get_spawning_popen
from multiprocessing.sharedctypes import RawArray
from typing import Any

from gomokit._support import inputs

# Room for a count for each worker of a loader with each number of workers, up to 90.
_COUNTS = 4096
# How many series this process has begun as a loader's worker.
_begun_in_worker = count()


def loader_worker() -> Any:
    """PyTorch's description of this loader worker, if this process is one."""
    torch = sys.modules.get("torch.utils.data")
    return torch and torch.get_worker_info()


class Passes:
    """A given seed decides the whole series. Without one, no two series are alike."""

    def __init__(self, seed: int | None) -> None:
        self._is_seeded, self._seed, self._count = seed is not None, inputs.seed(seed), 0
        if seed is None and (worker := loader_worker()):
            # Each worker makes a series of its own, so only what they share may decide it.
            self._seed = inputs.child_seed(worker.seed - worker.id, next(_begun_in_worker))
        # A loader starts its workers anew for each pass, so they count in shared memory.
        self._worker_counts = RawArray("I", _COUNTS)

    def next_seed(self) -> list[int]:
        if not (worker := loader_worker()):
            self._count += 1
            return [self._seed if self._is_seeded else inputs.seed(None), self._count - 1]
        slot = (worker.num_workers * (worker.num_workers - 1) // 2 + worker.id) % _COUNTS
        self._worker_counts[slot] += 1
        seed = [self._seed, self._count + self._worker_counts[slot] - 1]
        if not self._is_seeded:  # Ranks may have copies of one series, and one seed for PyTorch.
            seed += [worker.seed - worker.id, os.getppid(), *os.environ.get("RANK", "").encode()]
        return seed

    def __getstate__(self) -> dict[str, Any]:
        """Only a process that is being started can share the counts."""
        return vars(self) | ({} if get_spawning_popen() else {"_worker_counts": None})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _worker_counts=state["_worker_counts"] or RawArray("I", _COUNTS))
