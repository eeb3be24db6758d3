"""Rates the built-in agents and engine budgets, and prints the table of docs/matches.md.

`python tests/benchmarks/ladder.py [RULE ...] [--games 100] [--nodes 1 5 ...]`
"""

import argparse
import sys
from itertools import pairwise

import gomokit as gk

RULES = ["freestyle", "standard", "renju", "caro", "connect6"]
NODES = [1, 5, 25, 60, 150, 400, 1000, 2000, 4000, 10_000]
# A player between two rungs should be within reach of both.
WIDEST_STEP = 200


def rated(rule, arguments):
    players = {name: name for name in ("random", "blocker", "greedy")}
    players |= {f"engine:{nodes}": gk.agents.Engine(nodes) for nodes in arguments.nodes}
    options = {"seed": arguments.seed, "threads": arguments.threads, "on_fault": "raise"}
    table = gk.tournament(players, arguments.games, rule, progress=sys.stderr.isatty(), **options)
    print(f"{rule}: {table}", file=sys.stderr)
    rungs = [(name, elo) for name, elo in table.ratings.items() if elo >= 0]
    for (upper, high), (lower, low) in pairwise(rungs):
        if high - low > WIDEST_STEP:
            print(f"{rule}: {high - low:.0f} Elo from {lower} to {upper}", file=sys.stderr)
    return {name: cell(table, name) for name in players}


def cell(table, name):
    low, high = table.intervals[name]
    if name == table.anchor:
        return "0"
    if low == -float("inf"):
        return f"below {high:.0f}"
    if high == float("inf"):
        return f"above {low:.0f}"
    return f"{table.ratings[name]:.0f} ± {(high - low) / 2:.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", nargs="*", default=RULES)
    parser.add_argument("--games", type=int, default=100, help="for each two players")
    parser.add_argument("--nodes", type=int, nargs="+", default=NODES, help="the engine's budgets")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    columns = [rated(rule, arguments) for rule in arguments.rules]
    rows = [["Player", *arguments.rules], ["---", *["---:"] * len(columns)]]
    rows += [[f"`{name}`", *(column[name] for column in columns)] for name in columns[0]]
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    main()
