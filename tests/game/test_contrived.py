"""Set-up Renju positions in which nearly every point needs a deep recursion."""

import numpy as np
import pytest

import gomokit as gk


def stripes(size, across):
    rows, cols = np.mgrid[:size, :size]
    return ((cols - across * rows + 3) % 6 < 2) & (abs(cols - rows) < 21)


@pytest.mark.parametrize("across", [0, 1])
@pytest.mark.parametrize("mover", ["black", "white"])
def test_the_recursion_counts_against_a_budget(across, mover):
    board = gk.Board.from_array(stripes(26, across).astype(int), mover, "renju")
    found = gk.analyse(board, nodes=10_000)
    assert board.legal_mask()[board.action(found.best)]
    assert found.nodes == 10_000
    assert found.depth == gk.analyse(board, nodes=100).depth


def test_a_budget_does_not_pay_for_earlier_work():
    board = gk.Board("h8 h9 k11", "renju")
    before = gk.analyse(board, 500)
    assert gk.forbidden_points(stripes(26, 1).astype(int)).any()
    assert gk.analyse(board, 500) == before
