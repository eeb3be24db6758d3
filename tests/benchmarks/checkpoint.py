"""Plays the networks that `examples/alphazero.py` saved at its tests, with 64 simulations a move.

`python tests/benchmarks/checkpoint.py engine FOLDER` scores each against the engine at 100 nodes,
which with `--release` is another gomokit's. `... constants FOLDER` lets three settings of Gumbel
search play each other with the last.
"""

import argparse
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import torch
from strength import release

import gomokit as gk
from gomokit.torch import LineNetwork, Network

NODES = 100
CONSTANTS = {
    "scale 0.1": {"value_scale": 0.1},
    "scale 1": {"value_scale": 1.0},
    "scale 0.1, rescaled": {"value_scale": 0.1, "rescale": True},
}


def search_with(path, rule, planes):
    weights = torch.load(path, "cpu")
    if "kinds" in weights:
        network, planes = LineNetwork(rule), "stones"
    else:
        network = Network(planes, rule)
    network.load_state_dict(weights)
    return partial(gk.MCTS, network, 64, planes=planes, candidates=8)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("against", choices=["engine", "constants"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--release", help="a folder with another gomokit")
    parser.add_argument("--rule", default="renju")
    parser.add_argument("--planes", default="patterns", help="of a convolutional network")
    parser.add_argument("--games", type=int, default=200)
    options = parser.parse_args()
    paths = {float(path.stem.split("-")[1]): path for path in options.folder.glob("minute-*.pt")}
    searches = {at: search_with(paths[at], options.rule, options.planes) for at in sorted(paths)}
    match = {"games": options.games, "rule": options.rule, "progress": False}
    if options.against == "constants":
        players = {name: searches[max(paths)](**given) for name, given in CONSTANTS.items()}
        print(gk.tournament(players, **match))
        return
    engine = nullcontext(gk.agents.Engine(NODES))
    with release(options.release, {"nodes": NODES}) if options.release else engine as peer:
        for minutes, search in searches.items():
            score = gk.arena(search(), peer, **match).score
            print(f"{minutes} min: {score:.1%} against engine:{NODES}", flush=True)


if __name__ == "__main__":
    main()
