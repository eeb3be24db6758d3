"""Plays the engine against a peer, one game at a time, and shows how long each side really thought.

python tests/benchmarks/strength.py --release FOLDER [--rule renju] [--seconds 0.5]
python tests/benchmarks/strength.py --engine COMMAND --theirs 0.23
python tests/benchmarks/strength.py --workers 2
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path
from time import perf_counter

import numpy as np

import gomokit as gk

# It is the same in every release.
SERVER = """
import json, sys
import gomokit as gk
engine = gk.agents.Engine(**json.loads(sys.argv[1]))
for line in sys.stdin:
    print(engine(gk.Board(*json.loads(line))), flush=True)
"""


@contextmanager
def release(folder, budget):
    """The engine of the gomokit that is installed in `folder`."""
    if not Path(folder, "gomokit").is_dir():
        raise FileNotFoundError(f"gomokit is not installed in {folder}")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", SERVER, json.dumps(budget)]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": folder}, **pipes) as child:

        def move(board):
            print(json.dumps([board.moves, board.rule, board.size]), file=child.stdin, flush=True)
            return int(child.stdout.readline())

        yield move


def timed(name, make, seconds):
    """A new agent for each game, so that nothing is remembered from the one before."""
    agent, last = None, None

    def move(board):
        nonlocal agent, last
        if last is None or board.moves[: len(last)] != last:
            agent = make()
        start = perf_counter()
        action = agent(board)
        seconds.append(perf_counter() - start)
        last = [*board.moves, board.name(action)]
        return action

    move.__name__ = name
    return move


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    peers = parser.add_mutually_exclusive_group()
    peers.add_argument(
        "--release", help="a folder with another gomokit; by default the peer is this one"
    )
    peers.add_argument("--engine", help="a Gomocup engine's command")
    budgets = parser.add_mutually_exclusive_group()
    budgets.add_argument("--seconds", type=float, default=0.05)
    budgets.add_argument("--nodes", type=int)
    parser.add_argument("--theirs", type=float, help="the peer's seconds or nodes, if they differ")
    parser.add_argument("--workers", type=int, default=1, help="ours; the peer has one")
    parser.add_argument("--weights", help="ours; the peer has its built-in ones")
    parser.add_argument("--rule", default="freestyle")
    parser.add_argument("--size", type=int)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    budget = {"nodes": options.nodes} if options.nodes else {"seconds": options.seconds}
    theirs = {name: type(amount)(options.theirs or amount) for name, amount in budget.items()}
    opened = nullcontext()
    if options.release:
        opened = release(options.release, theirs)
    elif options.engine:
        opened = gk.agents.External(options.engine, **theirs, info={"thread_num": 1})
    own = {"workers": options.workers, "weights": options.weights}
    times = {"gomokit": [], "peer": []}
    with opened as peer:
        if peer:
            peer(gk.Board("c3", options.rule, options.size))  # Its start is not counted.
        ours = timed("gomokit", lambda: gk.agents.Engine(**budget, **own), times["gomokit"])
        other = timed("peer", lambda: peer or gk.agents.Engine(**theirs), times["peer"])
        terms = {"seed": options.seed, "parallel": 1, "progress": sys.stderr.isatty()}
        print(gk.arena(ours, other, options.games, options.rule, options.size, **terms))
    for name, seconds in times.items():
        mean, median, most = (1000 * measure(seconds) for measure in (np.mean, np.median, np.max))
        print(f"{name}: ms a move: mean {mean:.2f}, median {median:.2f}, most {most:.1f}")


if __name__ == "__main__":
    main()
