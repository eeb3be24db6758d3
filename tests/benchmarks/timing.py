"""Timing two workloads against each other."""

import os
import statistics
from contextlib import contextmanager
from time import monotonic, perf_counter

import numpy as np

ROUND_SECONDS = 0.1


def repeated(call, units):
    """A workload is a function that does some work and returns (units done, seconds taken)."""

    def workload():
        start = perf_counter()
        call()
        return units, perf_counter() - start

    return workload


def stepped(step, masks, warm_up=200):
    """`step` maps actions to the next legal masks. Picking the actions is not timed."""
    rng = np.random.default_rng(0)

    def workload():
        nonlocal masks
        actions = (rng.random(masks.shape, np.float32) + masks).argmax(-1).astype(np.int32)
        start = perf_counter()
        masks = step(actions)
        return len(actions), perf_counter() - start

    # Games that start together must drift apart before they are typical.
    for _ in range(min(warm_up, 500_000 // len(masks))):
        workload()
    return workload


def rate(workload, seconds):
    done, spent, deadline = 0, 0.0, monotonic() + seconds
    while monotonic() < deadline:
        units, taken = workload()
        done, spent = done + units, spent + taken
    return done / spent


def compare(ours, theirs, seconds):
    """Median rates and the median ratio, from rounds that alternate so that drift hits both."""
    ours(), theirs()
    count = max(1, round(seconds / ROUND_SECONDS))
    rounds = [[rate(one, ROUND_SECONDS) for one in (ours, theirs)] for _ in range(count)]
    columns = zip(*[(a, b, a / b) for a, b in rounds], strict=True)
    return [statistics.median(values) for values in columns]


@contextmanager
def cores(count):
    """Confines every thread of the process to `count` cores, where the system allows it."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)

    def confine(chosen):
        for thread in os.listdir("/proc/self/task"):
            os.sched_setaffinity(int(thread), chosen)

    confine(sorted(allowed)[-count:])
    try:
        yield
    finally:
        confine(allowed)
