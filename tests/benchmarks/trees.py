"""CPU time and memory of game trees: `python tests/benchmarks/trees.py`, on Linux.

The games are random ones of 30 to 70 moves from Renju's openings, in every orientation.
"""

import argparse
import random
import resource
import statistics
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from time import process_time

import gomokit as gk


@contextmanager
def measured(what):
    start = process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{what:58} {process_time() - start:6.2f} s, peak so far {peak:4.0f} MiB", flush=True)


def write_database(path, count):
    rng = random.Random(0)
    boards = [gk.Board(moves).transformed(k) for moves in gk.openings.RENJU for k in range(8)]
    names = [boards[0].name(action) for action in range(225)]

    def game():
        moves = dict.fromkeys(rng.choice(boards).moves + rng.sample(names, rng.randint(27, 67)))
        return gk.Game("renju", 15, list(moves), rng.choice(["black", "white", "draw", None]))

    gk.write_games(path, (game() for _ in range(count)))


def explorer(folder, count):
    write_database(folder / "games.txt", count)
    with measured(f"Reading {count:,} games"):
        sum(1 for _ in gk.read_games(folder / "games.txt"))
    with measured("Reading and merging them"):
        tree = gk.GameTree.from_games(gk.read_games(folder / "games.txt"))
    with measured("The first look at every node to move 3"):
        nodes = [tree]
        for _ in range(3):
            nodes = [child for node in nodes for child in node.children.values()]
    assert sorted(node.comment for node in nodes) == sorted(gk.openings.RENJU_NAMES)
    with measured("Writing the whole tree as SGF"):
        gk.write_games(folder / "explorer.sgf", tree)


def book(folder):
    write_database(folder / "few.txt", 5000)
    tree = gk.GameTree.from_games(gk.read_games(folder / "few.txt"))
    gk.write_games(folder / "book.sgf", tree)
    size = (folder / "book.sgf").stat().st_size
    with measured(f"Reading a book of 5,000 lines, {size / 1e6:.1f} MB"):
        [tree] = gk.read_trees(folder / "book.sgf")
    with measured("Writing it"):
        gk.write_games(folder / "book.sgf", tree)
    fan = "(;GM[4]" + ";C[a]" * 20_000 + "(;B[hh])" * 20_000 + ")"
    with measured("Refusing to unfold a tree of 260 KB"), suppress(gk.RecordError):
        list(gk.read_games(text=fan, variations=True))


def proofs(count):
    """The first win by threats in each game of weak self-play."""
    seconds, lines = [], []
    data = gk.generate(None, count, "renju", gk.agents.Engine(300), seed=0, progress=False)
    for game in data.games():
        solutions = (gk.solve(board, "threats", nodes=20_000) for board, _ in game.positions())
        if solution := next((one for one in solutions if one.status == "win"), None):
            start = process_time()
            lines.append(sum(1 for _ in solution.tree().games()))
            seconds.append(process_time() - start)
    print(
        f"{len(lines)} proofs: median {statistics.median(seconds):.2f} s and "
        f"{statistics.median(lines):.0f} lines,",
        f"at most {max(seconds):.1f} s and {max(lines):,} lines",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--proofs", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        explorer(Path(folder), options.games)
        book(Path(folder))
    proofs(options.proofs)


if __name__ == "__main__":
    main()
