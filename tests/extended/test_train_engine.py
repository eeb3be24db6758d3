"""The script that trains the engine's network."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

import gomokit as gk

SCRIPT = Path(__file__).parents[2] / "examples/train_engine"


@pytest.fixture
def trainer(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPT)
    return [import_module(name) for name in ("games", "batches", "network", "fit")]


def test_sums_have_the_right_gradient(trainer):
    sums = trainer[2].Sums.apply
    rows, counts = np.array([4, 0, 4, 4, 2, 1], np.uint16), np.array([2, 0, 3, 1], np.uint8)
    table = torch.randn(6, 3, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda table: sums(table, rows, counts), [table])


@pytest.mark.parametrize("rule", ["caro", "renju", "connect6"])
def test_the_engine_computes_what_was_learned(trainer, rule, tmp_path):
    games, batches, network, fit = trainer
    torch.manual_seed(0)
    rng, learner = np.random.default_rng(0), network.Network([rule])
    positions = games.play(gk.agents.Engine(100), rule, 11, 1500, [0])
    data = list(batches.batches(rule, positions, 128, rng))
    before = fit.fit(learner, data, 10, 0.0, rng)
    assert fit.fit(learner, data, 150, 0.02, rng)[0] < before[0] - 0.5
    save_file(learner.export(), path := tmp_path / "weights")

    checked = 0
    for moves in ["f6 g7 e7", "f6 g7 e7 d4", "b2 c3 d2 c1 e5 k11", "f6 g7 e7 d4 a1 c9 h2"]:
        board = gk.Board(moves, rule, 11)
        sign = 1 if board.to_move == "black" else -1
        one = {"grids": board.to_array()[None], "movers": np.array([sign], np.int8)}
        one |= dict.fromkeys(["best", "values", "targets"], np.zeros(1))
        role = int(sign < 0) if rule == "renju" else board.stones_left - 1
        logits, scores = (
            output[0].detach() for output in learner(batches.Batch.of(rule, role, one))
        )
        # With no time to search, the network's own answer is left.
        found = gk.agents.Engine(seconds=1e-9, weights=path).analyse(board)
        if not found.proven:
            assert found.value == pytest.approx(scores[0].tanh().item(), abs=0.03)
            assert logits[board.action(found.best)] > logits.max() - 0.15
            checked += 1
    assert checked >= 3


def test_the_script_goes_on_from_its_folder(tmp_path):
    def train(rounds):
        options = [
            "--positions=200",
            "--nodes=30",
            "--passes=1",
            "--workers=1",
            f"--rounds={rounds}",
        ]
        command = [sys.executable, SCRIPT, tmp_path, *options]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "round 0" in train(1)
    assert [line[:7] for line in train(2).splitlines()[:-1]] == ["round 1"] * 2
    engine = gk.agents.Engine(100, weights=tmp_path / "1.safetensors")
    for rule in ["freestyle", "standard", "renju", "caro", "connect6"]:
        assert engine(board := gk.Board("h8", rule)) in board.legal_actions()
