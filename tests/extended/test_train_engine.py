"""The script that trains the engine's network."""

import signal
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from support import RULES

import gomokit as gk

SCRIPT = Path(__file__).parents[2] / "examples/train_engine"


def test_a_target_looks_ahead_in_its_own_game_as_far_as_a_proof(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPT)
    selfplay = import_module("selfplay")
    data = gk.generate(None, 3, "connect6", gk.agents.Engine(100), 3, 0, size=11, progress=False)
    rows, expected = data.table().to_pylist(), []
    for row, later in zip(rows[::-1], [None, *rows[:0:-1]], strict=True):
        target = row["value"]
        if later and later["game"] == row["game"] and not row["proven"]:
            sign = 1 if later["to_move"] == row["to_move"] else -1
            target += selfplay.FORESIGHT * (sign * expected[-1] - target)
        expected.append(target)
    assert selfplay.targets(data) == pytest.approx(np.array(expected[::-1]), abs=1e-5)


def test_the_script_goes_on_from_its_folder(tmp_path):
    def train(rounds):
        options = f"--parts=7 --games=3 --nodes=30 --passes=2 --workers=1 --rounds={rounds}"
        command = [sys.executable, SCRIPT, tmp_path, *options.split()]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert "round 0" in train(1)
    assert [line[:7] for line in train(2).splitlines()[:-1]] == ["round 1"] * 2
    for rule in RULES:
        board = gk.Board("h8 i9 j8", rule)
        change = abs(gk.priors(board, weights=tmp_path / "1.safetensors") - gk.priors(board)).sum()
        assert 0 < change < 1


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGINT to send")
def test_ctrl_c_does_not_wait_for_the_round(tmp_path):
    command = [sys.executable, SCRIPT, tmp_path, "--workers=1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as script:
        try:
            seen = b""
            while b"playing round 0" not in seen:
                assert script.poll() is None, seen
                seen += script.stderr.read1()
            script.send_signal(signal.SIGINT)
            # The workers share this pipe, so it closes only when they have ended too.
            assert b"KeyboardInterrupt" in script.communicate(timeout=60)[1]
        finally:
            script.kill()
