import pickle
from itertools import combinations

import numpy as np
import pytest
from support import replayed

import gomokit as gk


def names(board):
    return [board.name(action) for action in board.legal_actions()]


def test_a_three_is_stopped_at_its_ends_or_put_off_by_a_four():
    board = gk.Board.from_stones(["h8", "i8", "j8", "a4"], ["a1", "b1", "c1"], "white")
    assert set(gk.defences(board, "vcf")) == {"g8", "k8", "d1", "e1"}


def test_a_four_has_one_defence_and_an_open_four_none():
    assert gk.defences(gk.Board("h8 g8 i8 a1 j8 a3 k8")) == ["l8"]
    assert gk.defences(gk.Board("h8 a5 i8 a1 j8 a3 k8")) == []


def test_without_a_threat_every_legal_move_holds_and_after_the_end_none():
    board = gk.Board("h8 a1 i8 a3 j9 a15 j10 o7", rule="renju")
    assert gk.defences(board, "vcf") == names(board)
    assert "j8" not in gk.defences(board, "vcf")
    assert gk.defences(gk.Board("h8 a1 i8 a3 j8 a5 k8 a7 l8")) == []


def test_a_wider_method_leaves_fewer_defences():
    board = gk.Board("h8 i9 i8 g8 j9 a1 j10")
    assert gk.defences(board, "vcf") == names(board)
    by_threes = gk.defences(board, "vct", nodes=2000)
    assert "j8" in by_threes + by_threes.undecided
    assert "o15" not in by_threes + by_threes.undecided
    assert "o15" not in gk.defences(board, nodes=2000)


def test_moves_whose_budget_ran_out_are_kept_apart():
    board = gk.Board("h8 a1 i8 o1 j9 a15 j10")
    found = gk.defences(board, nodes=1)
    assert "o15" in found.undecided
    assert "o15" not in found
    assert "undecided=['" in repr(found)
    copy = pickle.loads(pickle.dumps(found))
    assert (type(copy), copy, copy.undecided) == (gk.Defences, found, found.undecided)
    assert b"_search" not in pickle.dumps(found)


def test_a_winning_move_holds_whatever_the_opponent_might_try():
    board = gk.Board("h8 a1 i8 a2 j8 a3")
    assert gk.solve(board, nodes=3).line[0] in gk.defences(board, nodes=3)


def crowded_connect6(seed):
    """The last positions of a game on a small board with two stones left, the last first."""
    agent, board = gk.agents.get("greedy", seed=seed), gk.Board(rule="connect6", size=9)
    rng, boards = np.random.default_rng(seed), []
    while not board.is_over and len(board.moves) < 44:
        boards += [board.copy()] * (board.stones_left == 2)
        board.play(agent(board) if rng.random() < 0.6 else rng.choice(board.legal_actions()))
    return boards[::-1]


@pytest.mark.parametrize("method", ["vcf", "threats"])
def test_a_connect6_stone_is_listed_if_some_second_one_completes_a_defence(method):
    partial = 0
    for board in (board for seed in range(4) for board in crowded_connect6(seed)[1:4]):
        found = gk.defences(board, method, nodes=10**7)
        assert not found.undecided
        if len(found) == len(names(board)):
            continue
        pairs = list(combinations(names(board), 2))
        solutions = gk.solve([replayed(board, pair) for pair in pairs], method)
        holding = [pair for pair, one in zip(pairs, solutions, strict=True) if one.status != "win"]
        assert set(found) == {stone for pair in holding for stone in pair}, board.moves
        partial += bool(found)
    assert partial


@pytest.mark.parametrize("method", ["vcf", "threats"])
def test_two_connect6_stones_may_defend_by_a_threat_that_they_make_together(method):
    board = gk.Board("h8 j8 i12 i8 k9 j13 i14 i9 j9 k12 h15 l11 g16 k14 l15 g10 m16", "connect6")
    assert {"j14", "h14", "i15", "i13"} <= set(gk.defences(board, method))


def test_one_connect6_stone_that_holds_alone_makes_any_other_a_defence():
    black, white = "f12 j12 h11 k10 k9 l9 g8 i8 f6 g6 l6", "i14 k14 m14 n14 h12 g11 h8 n6"
    board = gk.Board.from_stones(black, white, "white", "connect6")
    assert gk.defences(board) == names(board)


def test_with_short_rows_every_forced_win_counts():
    assert gk.defences(gk.Board("b2", "three_in_a_row")) == ["a3", "c3", "a1", "c1"]
    board = gk.Board("c3 d4 c4 c5 e3 d3 d2", "four_in_a_row")
    holding = np.flatnonzero(gk.exact_values(board) >= 0)
    assert gk.defences(board) == [board.name(action) for action in holding]
    with pytest.raises(ValueError, match='method "vcf" needs the shapes'):
        gk.defences(board, "vcf")


def test_bad_arguments():
    with pytest.raises(TypeError, match="expected a Board, not str"):
        gk.defences("h8")
    with pytest.raises(ValueError, match="method"):
        gk.defences(gk.Board("h8"), "fives")
