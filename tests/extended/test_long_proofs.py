"""Proofs that take too long for the default tests to check or to mine."""

import subprocess
import sys
from pathlib import Path

import pytest
from search import test_proof

import gomokit as gk


@pytest.mark.parametrize(
    ("rule", "size", "moves"),
    [
        ("connect6", 10, "i3 g2 e1 f7 e7 g7 g5 c2 g8 d5 b3 c10 c4"),
        ("renju", 9, "e5 f6 g7 g5 e7 h7 a3 h6 e6 e4 e1"),
        ("renju", 9, "a8 h2 a7 a5 e5 h5 e2 h4 h3 e4 g4 f5 e1 g6 d3"),
    ],
)
def test_a_proof_answers_every_legal_reply(rule, size, moves):
    test_proof.test_a_proof_answers_every_legal_reply(rule, size, moves)


def test_the_puzzle_example(tmp_path):
    script = Path(__file__).parents[2] / "examples/puzzles.py"
    subprocess.run([sys.executable, script, "--games=3"], cwd=tmp_path, check=True)
    for puzzle in gk.read_trees(tmp_path / "puzzles.sgf"):
        assert (len(puzzle.children), "Grade: " in puzzle.comment) == (1, True)
        assert gk.solve(puzzle.board(), "threats").status == "win"
