"""Pins the installed release in a new folder: `python tests/released/pin.py tests/released/NAME`.

It needs the extras `pettingzoo` and `sb3`.
"""

import json
import os
import pickle
import sys
from pathlib import Path

import interface
from safetensors.numpy import load_file, save_file

import gomokit as gk

BUILT_IN = Path(__file__).resolve().parents[2] / "src/eval/weights.safetensors"
WEIGHTS = "weights.safetensors"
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


def agents(weights):
    network = gk.agents.Policy(interface.uniform, temperature=1, seed=3)
    return [
        gk.agents.get("random", 5),
        gk.agents.Engine(500),
        gk.agents.Engine(300, weights=weights),
        network,
        gk.MCTS(interface.uniform, 4),
        gk.MCTS(None, 8, "puct", exploration=2, leaves=2),
        gk.agents.Pool(["greedy", network, interface.first_point], [1, 2, 3], seed=4),
    ]


def environments():
    league = gk.agents.Pool(["random", "greedy", interface.first_point])
    policy = gk.agents.Policy(interface.uniform)
    env = gk.Env("renju", 9, "greedy", "random", opening=["e5 e6", "c3"])
    envs = gk.VectorEnv(3, size=9, opponent=policy, opening=2)
    changed = gk.VectorEnv(5, size=9, opponent=league, observation="planes", copy=False)
    searching = gk.Env(size=9, opponent="engine")
    table = gk.pettingzoo.env(size=9, opening_rule="swap2")
    for one in env, envs, changed, searching, table:
        one.reset(seed=1)
    changed.step(changed.sample_actions())
    changed.set_opponent("blocker")
    for action in 40, 41, 42, 83, 50, 51:
        table.step(action)
    return [env, envs, changed, searching, table]


def objects(weights):
    set_up = gk.Board.from_stones("h8 i8 j9", "a1", "white", "connect6", stones_left=1)
    set_up.play("b2")
    board = gk.Board("h8 a1 i8 a3 j8 a5", "renju")
    data = gk.generate(None, **DATASETS["greedy"], **QUIET)
    return {
        "boards": [board, set_up],
        "games": records(),
        "environments": environments(),
        "agents": agents(weights),
        "match": gk.arena("greedy", "random", 2, opening=2, **QUIET),
        "tournament": gk.tournament(["greedy", "random"], 2, opening=2, **QUIET),
        "dataset": data,
        "views": [data.select([0, 2]), *gk.Dataset([data, data]).split(0.5, disjoint=True)],
        "review": gk.review(board, 100),
        "shapes": board.shapes(),
        "results": [
            gk.solve(board),
            gk.analyse(board, 100, top=2),
            gk.review(board, 100)[-1],
            gk.MCTS(interface.uniform, 4).search([board]),
            gk.Board("h8 a1 i8 a3 j9 a5 j10 a7", "renju").explain("j8"),
        ],
    }


def main(folder):
    def save(name, facts):
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in facts.items())
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")

    folder.mkdir(exist_ok=True)
    os.chdir(folder)  # A pickle holds the paths that it was given.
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

    # One rule's weights, with a change that shows in its moves.
    tensors = {name: one for name, one in load_file(BUILT_IN).items() if "freestyle" in name}
    save_file(tensors | {"freestyle.policy": -tensors["freestyle.policy"]}, WEIGHTS)
    contents = {WEIGHTS: gk.agents.Engine(300, weights=WEIGHTS)}
    for name, options in DATASETS.items():
        contents[f"dataset-{name}"] = gk.generate(folder / f"dataset-{name}", **options, **QUIET)
    contents["dataset-records"] = gk.convert(records()[0], folder / "dataset-records")
    chosen = contents["dataset-greedy"].select([2, 0])
    contents["dataset-chosen"] = chosen.save(folder / "dataset-chosen")
    for name, count in {"games.sgf": 3, "game.psq": 1, "games.zip": 1}.items():
        gk.write_games(folder / name, contents.setdefault(name, records()[:count]))
    for name, thing in objects(WEIGHTS).items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(thing, protocol=4))
        contents[f"{name}.pickle"] = list(map(vars, thing)) if name == "results" else thing
    contents["results.pickle"] = [
        {field: interface.plain(value) for field, value in result.items()}
        for result in contents["results.pickle"]
    ]
    save("contents", {name: interface.plain(thing) for name, thing in contents.items()})


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
