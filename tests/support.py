"""Positions for tests: drawn, labelled and random."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

import gomokit as gk

RULES = ["freestyle", "standard", "renju", "caro", "connect6"]
SETTINGS = [
    (rule, size)
    for rule in RULES
    for size in (5, 6, 8, 9, 15, 16, 17, 20, 23, 26)
    if (rule, size) != ("connect6", 5)
]


def labelled(name):
    lines = (Path(__file__).parent / "data" / f"{name}.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def diagram(text, rule="freestyle", to_move="black"):
    """The board drawn with `X`, `O` and `.`, and the names of the points marked `*`."""
    cells = np.array([row.split() for row in text.strip().splitlines()])
    board = gk.Board.from_array(1 * (cells == "X") - (cells == "O"), to_move, rule)
    return board, [board.name(action) for action in np.flatnonzero(cells == "*")]


def game_positions(rule, size, count=12, seed=0):
    """Positions from games of random and sensible moves, with their last positions."""
    rng, boards = np.random.default_rng(seed), []
    agents = [gk.agents.get(name, seed) for name in ("random", "blocker", "greedy")]
    while len(boards) < count:
        board = gk.Board(rule=rule, size=size)
        while not board.is_over:
            if rng.random() < 0.15:
                boards.append(board.copy())
            board.play(agents[rng.integers(3)](board))
        boards.append(board)
    return boards[-count:]


def run_python(code, **options):
    """The output of `code` in a new interpreter."""
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def replayed(board, line):
    board = board.copy()
    for move in line:
        board.play(move)
    return board


def uniform(planes):
    return np.zeros((len(planes), planes[0, 0].size), np.float32), np.zeros(len(planes), np.float32)


def shape_evaluator(planes):
    """For "patterns" planes: it likes points that make or deny many shapes, and has no values."""
    return 2 * planes[:, 6:].sum(1).reshape(len(planes), -1), uniform(planes)[1]


def raw_priors(boards, weights=None):
    """The network's own, without the look ahead of `gk.priors`."""
    return gk.MCTS(None, 1, noise=0, weights=weights).search(boards).prior


def undecided(rule, size, count):
    boards = game_positions(rule, size, 8 * count)
    return [board for board in boards if board.moves and 0 < abs(gk.evaluate(board)) < 1][:count]
