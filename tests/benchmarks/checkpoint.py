"""Plays a network that `examples/alphazero.py` trained, with 64 simulations a move.

`python tests/benchmarks/checkpoint.py engine FOLDER` scores it against budgets of the engine, and
`... constants FOLDER` lets three settings of Gumbel search play each other with it.
"""

import argparse
from functools import partial
from pathlib import Path

import torch

import gomokit as gk
from gomokit.torch import Network

CONSTANTS = {
    "scale 0.1": {"value_scale": 0.1},
    "scale 1": {"value_scale": 1.0},
    "scale 0.1, rescaled": {"value_scale": 0.1, "rescale": True},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("against", choices=["engine", "constants"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rule", default="renju")
    parser.add_argument("--planes", default="patterns")
    parser.add_argument("--games", type=int, default=200)
    options = parser.parse_args()
    network = Network(options.planes, options.rule)
    network.load_state_dict(torch.load(options.folder / "checkpoint.pt", "cpu")[0])
    search = partial(gk.MCTS, network, 64, planes=options.planes, candidates=8)
    match = {"games": options.games, "rule": options.rule, "progress": False}
    if options.against == "constants":
        print(gk.tournament({name: search(**given) for name, given in CONSTANTS.items()}, **match))
        return
    for nodes in 100, 1000, 10_000:
        score = gk.arena(search(), gk.agents.Engine(nodes), **match).score
        print(f"{score:.1%} against engine:{nodes}", flush=True)


if __name__ == "__main__":
    main()
