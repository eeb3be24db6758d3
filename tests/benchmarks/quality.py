"""Measures how well gomokit plays and labels: `python tests/benchmarks/quality.py values`."""

import argparse
import json
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import numpy as np

import gomokit as gk


def values():
    lines = (Path(__file__).parents[1] / "data/values.jsonl").read_text().splitlines()
    rows = [json.loads(line) for line in lines]
    boards = [gk.Board(row["moves"], row["rule"]) for row in rows]
    for name, found in {
        "evaluate": [gk.evaluate(board) for board in boards],
        "analyse": [analysis.value for analysis in gk.analyse(boards, nodes=20_000)],
        "quick_value": [row["quick_value"] for row in rows],
    }.items():
        print(f"{name}: correlation {np.corrcoef(found, [row['value'] for row in rows])[0, 1]:.3f}")


def calibration():
    """The share of the points that goes to the side that `evaluate` favours."""
    for rule in "freestyle", "renju":
        data = gk.generate(None, 500, rule, seed=7777, progress=False)
        batch = next(data.batches(len(data), ["own", "opponent", "black_to_move"], shuffle=False))
        own, other, black = batch.planes.astype(np.int8).swapaxes(0, 1)
        found = gk.evaluate((own - other) * (2 * black - 1), rule=rule)
        points = (1 + np.sign(found) * batch.outcome) / 2
        bins = {level: abs(abs(found) - level) < 0.1 for level in (0.1, 0.3, 0.5, 0.7, 0.9)}
        print(rule, *(f"{level}: {points[near].mean():.0%}" for level, near in bins.items()))


def priors():
    """How often the likeliest move is the one played in Gomocup games, after the eighth stone."""
    lines = (Path(__file__).parents[3] / "shared/data/records/games.jsonl").read_text().splitlines()
    greedy, hits = gk.agents.get("greedy"), []
    for game in (game for game in map(json.loads, lines) if game["rule"] != "connect6"):
        board = gk.Board(rule=game["rule"], size=game["size"])
        for number, move in enumerate(game["moves"].split()):
            if number >= 8:
                hits.append(
                    np.equal([gk.priors(board).argmax(), greedy(board)], board.action(move))
                )
            board.play(move)
    print("priors {:.1%}, greedy {:.1%}, of {:,}".format(*np.mean(hits, 0), len(hits)))


def generation():
    with TemporaryDirectory() as folder:
        start = perf_counter()
        data = gk.generate(folder, rule="renju", positions=100_000, progress=False)
        print(f"{len(data):,} positions in {perf_counter() - start:.0f} s")
        stored = sum(path.stat().st_size for path in Path(folder).iterdir())
        ends = [gk.Board(game.moves, "renju").to_array() for game in data.games()]
        distinct = {min(gk.transform(end, k).tobytes() for k in range(8)) for end in ends}
        print(f"{stored / len(data):.1f} bytes a position")
        print(f"{len(ends) - len(distinct)} of {len(ends):,} games repeat, up to symmetry")


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def peak_of(job, folder, positions):
    if job == "generating":
        gk.generate(folder, None, "renju", "greedy", 4, positions=positions, progress=False)
    else:
        for _ in gk.Dataset(folder).batches(augment=True):
            pass
    return peak_megabytes()


def memory():
    for positions in 100_000, 1_000_000, 4_000_000:
        with TemporaryDirectory() as folder:
            for job in "generating", "streaming":
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                    peak = fresh.submit(peak_of, job, folder, positions).result()
                print(f"{job} {positions:,} positions: {peak:.0f} MB at the peak")


def accelerator():
    """Self-play with a stand-in for a GPU, on which a call takes 1 ms, and 5 us a position."""
    centre_first = -np.hypot(*np.indices((15, 15)) - 7).astype(np.float32).ravel()
    batches = []

    def device(planes):
        batches.append(count := len(planes))
        sleep(1e-3 + 5e-6 * count)
        return np.tile(centre_first, (count, 1)), np.zeros(count, np.float32)

    start = perf_counter()
    gk.generate(None, 8192, "renju", gk.MCTS(device, 16), 4, parallel=2048, progress=False)
    share = 5e-6 * sum(batches) / (perf_counter() - start)
    print(f"{share:.0%} of the device's limit, with a mean batch of {np.mean(batches):.0f}")
    print(f"{peak_megabytes():.0f} MB at the peak")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {
        one.__name__: one for one in (values, calibration, priors, generation, memory, accelerator)
    }
    parser.add_argument("measure", choices=measures)
    measures[parser.parse_args().measure]()
