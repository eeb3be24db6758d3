"""Times and peak memory of a dataset's table, and of `score` beside `analyse`, on one core.

python tests/benchmarks/tables.py [--millions 1 10] [--rows 100000] [--nodes 200]
"""

import argparse
import resource
import subprocess
import sys
from tempfile import TemporaryDirectory
from time import perf_counter

from timing import compare, cores, repeated

import gomokit as gk


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def time_method(folder, name):
    data = gk.Dataset(folder)
    before, start = peak_megabytes(), perf_counter()
    with cores(1):
        getattr(data, name)()
    seconds, megabytes = perf_counter() - start, peak_megabytes() - before
    print(f"{name} of {len(data):,} positions: {seconds:.1f} s, {megabytes:,.0f} MB more")


def scoring(rows, nodes):
    data = gk.generate(None, None, "renju", "greedy", 4, positions=rows, progress=False)
    moves = data.table()["moves"][:rows]
    boards = [gk.Board(one, "renju") for one in moves.to_pylist()]

    def score():
        with TemporaryDirectory() as folder:
            gk.score(moves, "renju", nodes, path=folder, progress=False)

    with cores(1):
        ours, theirs = repeated(score, rows), repeated(lambda: gk.analyse(boards, nodes), rows)
        rate, _, ratio = compare(ours, theirs, 0)
    print(
        f"score, into a folder at {nodes} nodes: {rate:,.0f} rows a second, {ratio:.2f} of analyse"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, nargs="*", default=[1, 10])
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--nodes", type=int, default=200)
    parser.add_argument("--time", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.time:
        return time_method(*options.time)
    with TemporaryDirectory() as folder:
        for millions in options.millions:
            gk.generate(
                folder, None, "renju", "greedy", 4, positions=millions * 10**6, progress=False
            )
            for name in "table", "unique":  # Each in a new process, for a peak of its own.
                subprocess.run([sys.executable, __file__, "--time", folder, name], check=True)
    if options.rows:
        scoring(options.rows, options.nodes)


if __name__ == "__main__":
    main()
