"""The nodes and values of the searches. A refactoring or a fast path must not change them; a change
that is meant to play differently records the new figures here."""

import hashlib

import numpy as np
import pytest
from support import RULES, game_positions, labelled, shape_evaluator

import gomokit as gk


def fingerprint(things):
    return hashlib.sha256(repr(things).encode()).hexdigest()[:12]


def open_positions(rule):
    return [board for board in game_positions(rule, 15, 30) if not board.is_over]


def evaluations(rule):
    return fingerprint(np.rint(gk.evaluate(open_positions(rule)) * 1e4).astype(int).tolist())


def analyses(rule):
    found = gk.analyse(open_positions(rule), 5000, top=2)
    facts = [(round(one.value, 4), one.line, one.depth, one.nodes) for one in found]
    return sum(one.nodes for one in found), fingerprint(facts)


def solutions(method):
    puzzles = labelled("vcf")[::6]
    boards = [
        gk.Board.from_stones(p["black"], p["white"], p["to_move"], p["rule"]) for p in puzzles
    ]
    found = gk.solve(boards, method, nodes=5000)
    return sum(one.nodes for one in found), fingerprint([(one.status, one.line) for one in found])


def tree_searches(method):
    found = []
    for rule in RULES:
        mcts = gk.MCTS(shape_evaluator, 32, method, "patterns", value_scale=0.1)
        result = mcts.search(open_positions(rule))
        found += [result.actions.tolist(), np.rint(result.value * 100).astype(int).tolist()]
    return fingerprint(found)


def self_play(name):
    mcts = gk.MCTS(shape_evaluator, 8, planes="patterns", value_scale=0.1)
    data = gk.generate(None, 6, "renju", mcts if name == "mcts" else name, 4, 0, progress=False)
    return len(data), fingerprint([game.moves for game in data.games()])


EXPECTED = [
    (evaluations, "freestyle", "44bea7e293e3"),
    (evaluations, "standard", "d98d01fb5426"),
    (evaluations, "renju", "aaa144601c86"),
    (evaluations, "caro", "673336d44121"),
    (evaluations, "connect6", "c8e64b626715"),
    (analyses, "freestyle", (97337, "384f8802d2f3")),
    (analyses, "standard", (96601, "66e6674695ed")),
    (analyses, "renju", (100103, "1f0d8b8837f6")),
    (analyses, "caro", (105093, "0a7485f7f264")),
    (analyses, "connect6", (92807, "88c227ee5cb4")),
    (solutions, "vcf", (23231, "d2e36c5d06f7")),
    (solutions, "vct", (186224, "b1aa3f7133f3")),
    (solutions, "threats", (205912, "a4b17982e383")),
    (tree_searches, "gumbel", "29a58a3af10f"),
    (tree_searches, "puct", "53161f0dbd23"),
    (self_play, "blocker", (883, "1c9a86d98c5d")),
    (self_play, "greedy", (449, "6b22d235d40f")),
    (self_play, "mcts", (95, "8471efdb6229")),
]


@pytest.mark.parametrize(("search", "setting", "expected"), EXPECTED)
def test_the_searches_are_unchanged(search, setting, expected):
    assert search(setting) == expected
