"""Trains the engine's network by self-play: `python examples/train_engine FOLDER`.

Each round plays with the weights of the round before, the first with the built-in ones, and then
learns from the games of the last two rounds. A second run in the folder goes on from the first.
"""

from __future__ import annotations

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from batches import Batch, batches
from fit import fit
from games import Arrays, save_games
from network import Network
from safetensors.numpy import save_file

import gomokit as gk

# The share of the positions that each rule and size gets. The network serves every other size too.
SETTINGS = Counter({("freestyle", 15): 4, ("freestyle", 20): 2, ("freestyle", 10): 1})
SETTINGS += {("standard", 15): 2, ("renju", 15): 5, ("renju", 11): 1, ("caro", 15): 3}
SETTINGS += {("connect6", 19): 2, ("connect6", 13): 1}
FAMILIES = {"five": ["freestyle", "standard", "renju", "caro"], "six": ["connect6"]}
BATCH = 512


def play_round(options: argparse.Namespace, number: int) -> None:
    weights = options.folder / f"{number - 1}.safetensors" if number else None
    engine = gk.agents.Engine(options.nodes, weights=weights)
    positions = max(1, options.positions // SETTINGS.total())
    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        jobs = []
        for part, (rule, size) in enumerate(SETTINGS.elements()):
            if not (path := options.folder / f"{number}-{rule}-{size}-{part}.npz").exists():
                jobs.append(
                    pool.submit(save_games, path, engine, rule, size, positions, [number, part])
                )
        for job in jobs:
            job.result()


def recent_batches(
    folder: Path, rules: list[str], number: int, rng: np.random.Generator
) -> list[Batch]:
    found: list[Batch] = []
    for rule, size in (setting for setting in SETTINGS if setting[0] in rules):
        names = [f"{one}-{rule}-{size}-*.npz" for one in (number - 1, number)]
        parts = [dict(np.load(path)) for name in names for path in sorted(folder.glob(name))]
        positions = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        found += batches(rule, positions, BATCH, rng)
    return found


def learn_round(options: argparse.Namespace, number: int) -> None:
    folder, rng = options.folder, np.random.default_rng(number)
    tensors: Arrays = {}
    torch.manual_seed(number)
    for family, rules in FAMILIES.items():
        network, data = Network(rules), recent_batches(folder, rules, number, rng)
        if number:
            network.load_state_dict(torch.load(folder / f"{number - 1}-{family}.pt"))
        losses = fit(network, data, options.passes * len(data), options.rate, rng)
        print(
            "round {}, rows of {}: policy {:.3f}, scores {:.3f} {:.3f}".format(
                number, family, *losses
            )
        )
        torch.save(network.state_dict(), folder / f"{number}-{family}.pt")
        tensors |= network.export()
    # This file marks the round as done, so it must be whole or absent.
    save_file(tensors, unfinished := folder / f"{number}.part")
    unfinished.replace(folder / f"{number}.safetensors")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="counting those in the folder")
    parser.add_argument("--positions", type=int, default=3_000_000, help="in each round")
    parser.add_argument("--nodes", type=int, default=1000, help="for each position")
    parser.add_argument("--passes", type=int, default=3, help="over the positions, in each round")
    parser.add_argument("--rate", type=float, default=0.01, help="the highest learning rate")
    parser.add_argument(
        "--workers", type=int, help="processes that play; by default one for each core"
    )
    options = parser.parse_args()
    for name in ("rounds", "positions", "passes"):
        if getattr(options, name) < 1:
            parser.error(f"--{name} must be at least 1")
    options.folder.mkdir(parents=True, exist_ok=True)
    for number in range(options.rounds):
        if not (options.folder / f"{number}.safetensors").exists():
            play_round(options, number)
            learn_round(options, number)
    print(f"The weights are in {options.folder / f'{options.rounds - 1}.safetensors'}")


if __name__ == "__main__":
    main()
