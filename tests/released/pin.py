"""Pins the installed release in a new folder: `python tests/released/pin.py tests/released/NAME`.

It needs the extras `pettingzoo` and `sb3`.
"""

import json
import pickle
import sys
from importlib import import_module
from pathlib import Path

import interface

import gomokit as gk

QUIET = {"size": 7, "progress": False}
DATASETS = {
    "greedy": {"games": 3, "rule": "renju", "player": "greedy", "opening": 2},
    "listed": {"games": 2, "rule": "connect6", "player": "blocker", "opening": ["d4", "c3 d4 e4"]},
    "engine": {"games": 2, "rule": "caro", "opening": 3},
}


def records():
    meta = {"black": "Zoë ]\\", "white": "黑", "event": "Cup", "room": "2: left"}
    return [
        gk.Game("renju", 15, "h8 i9 i7 g9", "white", {**meta, "reason": "resignation"}),
        gk.Game("freestyle", 20, "a1 t20 pass k10", "draw"),
        gk.Game("connect6", 19, "j10 k11 l10 pass a1"),
    ]


def objects():
    set_up = gk.Board.from_stones("h8 i8 j9", "a1", "white", "connect6", stones_left=1)
    set_up.play("b2")
    board = gk.Board("h8 a1 i8 a3 j8 a5", "renju")
    env = gk.Env("renju", 9, "greedy", "random", opening=["e5 e6", "c3"])
    envs = gk.VectorEnv(3, size=9, opponent=gk.agents.Policy(interface.uniform), opening=2)
    table = gk.pettingzoo.env(size=9, opening_rule="swap2")
    for one in env, envs, table:
        one.reset(seed=1)
    for action in 40, 41, 42, 83, 50, 51:
        table.step(action)
    return {
        "boards": [board, set_up],
        "games": records(),
        "environments": [env, envs, table],
        "agents": [
            gk.agents.get("random", 5),
            gk.agents.Engine(500),
            gk.agents.Policy(interface.uniform),
            gk.MCTS(interface.uniform, 4),
        ],
        "match": gk.arena("greedy", "random", 2, opening=2, **QUIET),
        "dataset": gk.generate(None, **DATASETS["greedy"], **QUIET),
        "results": [
            gk.solve(board),
            gk.analyse(board, 100, top=2),
            gk.review(board, 100)[-1],
            gk.MCTS(interface.uniform, 4).search([board]),
        ],
    }


def functions():
    """As a `partial` or a user's transform holds them."""
    modules = [import_module(f"gomokit{suffix}") for suffix in interface.MODULES]
    things = {name: getattr(module, name) for module in modules for name in module.__all__}
    return {name: thing for name, thing in things.items() if callable(thing)}


def by_products():
    """Public functions return these, but no public name stands for their classes."""
    data = gk.generate(None, **DATASETS["greedy"], **QUIET)
    return {"picture": gk.Board("h8").show(), "batches": data.batches(8, "history", augment=True)}


def main(folder):
    def save(name, facts):
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in facts.items())
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")

    folder.mkdir(exist_ok=True)
    save("signatures", interface.signatures(interface.MODULES))
    save("torch_signatures", interface.signatures(interface.TORCH_MODULES))
    save("flags", interface.flags())
    save("environments", interface.environment_ids())
    matches = {
        rule: gk.arena("blocker", "greedy", 4, rule, opening=8, progress=False).games
        for rule in interface.RULES
    }
    games = {rule: [" ".join(game.moves) for game in games] for rule, games in matches.items()}
    overlines = "a1 a15 b1 b15 c1 c15 e1 e15 f1 f15 g1 g15"
    games = {rule: [*lines, overlines] for rule, lines in games.items()}
    save("games", games)
    save("planes", interface.planes(games))

    for name, things in {"functions": functions(), **by_products()}.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(things, protocol=4))

    contents = {}
    for name, options in DATASETS.items():
        contents[f"dataset-{name}"] = gk.generate(folder / f"dataset-{name}", **options, **QUIET)
    contents["dataset-records"] = gk.convert(records()[0], folder / "dataset-records")
    for name, count in {"games.sgf": 3, "game.psq": 1, "games.zip": 1}.items():
        gk.write_games(folder / name, contents.setdefault(name, records()[:count]))
    for name, thing in objects().items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing, protocol=4))
        contents[f"{name}.pickle"] = list(map(vars, thing)) if name == "results" else thing
    contents["results.pickle"] = [
        {field: interface.plain(value) for field, value in result.items()}
        for result in contents["results.pickle"]
    ]
    save("contents", {name: interface.plain(thing) for name, thing in contents.items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
