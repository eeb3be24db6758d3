"""Trains the engine's network by self-play: `python examples/train_engine FOLDER`.

Each round plays with the weights of the round before, the first with the built-in ones, and then
learns from all the games in the folder. A second run in the folder goes on from the first.
"""

from __future__ import annotations

import argparse
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fit import fit
from safetensors.numpy import load_file, save_file
from selfplay import play
from tqdm import tqdm

import gomokit as gk
from gomokit.torch import LineNetwork

# The rule and size of each part of a round, in turn. The network serves every other size too.
SETTINGS = [
    *[("freestyle", 15), ("renju", 15), ("caro", 15), ("freestyle", 20), ("standard", 15)],
    *[("renju", 15), ("connect6", 19), ("caro", 15), ("freestyle", 15), ("renju", 11)],
    *[("freestyle", 15), ("renju", 15), ("caro", 15), ("standard", 15), ("freestyle", 10)],
    *[("renju", 15), ("connect6", 13), ("caro", 20), ("freestyle", 15)],
]
FAMILIES = [["freestyle", "standard", "renju", "caro"], ["connect6"]]
DEVICE = (
    "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
)


def play_round(options: argparse.Namespace, number: int, weights: Path | None) -> None:
    jobs = []
    for part, (rule, size) in enumerate(islice(cycle(SETTINGS), options.parts)):
        path = options.folder / str(number) / f"{rule}-{size}-{part}"
        if not any(path.glob("*.parquet")):
            seed = [options.seed, number, part]
            jobs.append((path, weights, options.nodes, rule, size, options.games, seed))
    # Unlike an executor, a pool ends its workers at once on Ctrl-C or an error.
    with get_context("spawn").Pool(options.workers) as pool:
        started = [pool.apply_async(play, job) for job in jobs]
        for one in tqdm(started, f"playing round {number}", unit="part"):
            one.get()


def learn_round(options: argparse.Namespace, number: int, weights: Path | None) -> None:
    folder, rng = options.folder, np.random.default_rng([options.seed, number])
    paths = {shard.parent for shard in folder.glob("[0-9]*/*/*.parquet")}
    parts = [gk.Dataset(path) for path in sorted(paths)]
    tensors: dict[str, Any] = {}
    unfinished = folder / f"{number}.partial"
    for rules in FAMILIES:
        networks = {rule: LineNetwork.pretrained(rule, weights).to(DEVICE) for rule in rules}
        if own := [data for data in parts if data.rule in rules]:
            losses = fit(networks, own, options.passes, options.rate, rng)
            report = "policy {:.3f}, scores {:.4f} and {:.4f}, doubts {:.3f}".format(*losses)
            print(f"round {number}, {sum(map(len, own)):,} positions of {rules}: {report}")
        for network in networks.values():
            network.save(unfinished)
            tensors |= load_file(unfinished)
    # This file marks the round as done, so it must be whole or absent.
    save_file(tensors, unfinished)
    unfinished.replace(folder / f"{number}.safetensors")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="counting those in the folder")
    parser.add_argument("--parts", type=int, default=76, help="in each round")
    parser.add_argument("--games", type=int, default=200, help="in each part")
    parser.add_argument("--nodes", type=int, default=2000, help="for each position of a game")
    parser.add_argument("--passes", type=float, default=2, help="over the games, in each round")
    parser.add_argument("--rate", type=float, default=0.004, help="the highest learning rate")
    parser.add_argument("--workers", type=int, help="by default one for each core")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in ("rounds", "games", "passes"):
        if getattr(options, name) <= 0:
            parser.error(f"--{name} must be above 0")
    torch.set_num_threads(options.workers or torch.get_num_threads())
    options.folder.mkdir(parents=True, exist_ok=True)
    weights = None
    for number in range(options.rounds):
        if not (result := options.folder / f"{number}.safetensors").exists():
            play_round(options, number, weights)
            learn_round(options, number, weights)
        weights = result
    print(f"The weights are in {weights}")


if __name__ == "__main__":
    main()
