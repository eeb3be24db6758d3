"""Measures gomokit beside its peers and prints the ratios: `python tests/benchmarks`."""

import argparse
import os
import platform
import subprocess
import sys
from contextlib import ExitStack

import release
from rows import rows
from timing import compare, cores

import gomokit as gk


def in_new_process(code):
    return float(subprocess.check_output([sys.executable, "-c", code]))


def footprint():
    timed_import = (
        "import time, numpy, gymnasium; start = time.perf_counter(); import gomokit\n"
        "print(time.perf_counter() - start)"
    )
    print(f"import: {1000 * min(in_new_process(timed_import) for _ in range(5)):.1f} ms")
    if sys.platform == "linux":
        memory = (
            "import gomokit as gk, os\n"
            "used = lambda: int(open('/proc/self/statm').read().split()[1])\n"
            "before, envs = used(), gk.VectorEnv(50_000, opponent=None, copy=False)\n"
            "envs.reset(seed=0)\n"
            "for _ in range(300): envs.step(envs.sample_actions())\n"
            "print((used() - before) * os.sysconf('SC_PAGE_SIZE') / 50_000 - 5 * 225)"
        )
        print(f"memory: {in_new_process(memory):,.0f} bytes a game, beside its output")


def measure(row, arguments):
    with cores(2 if "two threads" in row.work else 1), ExitStack() as stack:
        if arguments.release:
            theirs = stack.enter_context(release.workload(arguments.release, row.work))
            peer, target = "release", 0.95
        else:
            peer, theirs, target = row.peer, row.theirs(), row.target
        our_rate, their_rate, ratio = compare(row.ours(), theirs, arguments.seconds)
    verdict = "" if target is None else f"{target:.2g} {'met' if ratio >= target else 'MISSED'}"
    return f"{our_rate:12,.0f}  {peer:12}{their_rate:12,.0f}{ratio:8.2f}  {verdict}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", default=[""], help="fragments of row names")
    parser.add_argument("--seconds", type=float, default=2.0, help="time for each measurement")
    parser.add_argument(
        "--release", metavar="FOLDER", help="the peer is the gomokit installed here"
    )
    arguments = parser.parse_args()
    print(f"{platform.machine()}, {os.cpu_count()} cores, {gk._core.SIMD}; rates are per second")
    print(f"{'work':38}{'gomokit':>12}  {'peer':12}{'its rate':>12}{'ratio':>8}  target")
    for row in rows():
        has_peer = not row.is_new if arguments.release else row.peer
        if has_peer and any(fragment in row.work for fragment in arguments.only):
            try:
                print(f"{row.work:38}{measure(row, arguments)}", flush=True)
            except (ModuleNotFoundError, FileNotFoundError) as error:
                print(f"{row.work:38}not measured: {error}")
    if any(fragment in "footprint" for fragment in arguments.only):
        footprint()


main()
