from itertools import combinations

import pytest
from support import replayed

import gomokit as gk


def names(board):
    return [board.name(action) for action in board.legal_actions()]


def test_a_three_is_stopped_at_its_ends_or_put_off_by_a_four():
    board = gk.Board.from_stones(["h8", "i8", "j8", "a4"], ["a1", "b1", "c1"], "white")
    assert set(gk.defences(board)) == {"g8", "k8", "d1", "e1"}


def test_a_four_has_one_defence_and_an_open_four_none():
    assert gk.defences(gk.Board("h8 g8 i8 a1 j8 a3 k8")) == ["l8"]
    assert gk.defences(gk.Board("h8 a5 i8 a1 j8 a3 k8")) == []


def test_without_a_threat_every_legal_move_holds_and_after_the_end_none():
    board = gk.Board("h8 a1 i8 a3 j9 a15 j10 o7", rule="renju")
    assert gk.defences(board) == names(board)
    assert "j8" not in gk.defences(board)
    assert gk.defences(gk.Board("h8 a1 i8 a3 j8 a5 k8 a7 l8")) == []


def test_a_wider_method_leaves_fewer_defences():
    board = gk.Board("h8 i9 i8 g8 j9 a1 j10")
    assert gk.defences(board, "vcf") == names(board)
    by_threes = gk.defences(board, "vct", nodes=2000)
    assert "j8" in by_threes
    assert "o15" not in by_threes


def test_a_spent_budget_is_reported(caplog):
    board = gk.Board("h8 a1 i8 o1 j9 a15 j10")
    assert "o15" in gk.defences(board, "threats", nodes=1)
    assert "the budget ran out" in caplog.text


def test_a_connect6_stone_is_listed_if_some_second_one_completes_a_defence():
    moves = "f4 g4 e6 e3 g6 f5 d7 h3 b9 d5 f7 c4 c7 d6 d4 d3 d9 c5 e5 b5 g5 e7 g7 i7 f6 h6 g9 b4 b3"
    board = gk.Board(moves, "connect6", 9)
    pairs = list(combinations(names(board), 2))
    found = gk.solve([replayed(board, pair) for pair in pairs])
    holding = [pair for pair, one in zip(pairs, found, strict=True) if one.status == "no_win"]
    assert 0 < len(holding) < len(pairs)
    assert set(gk.defences(board)) == {stone for pair in holding for stone in pair}


def test_bad_arguments():
    with pytest.raises(TypeError, match="expected a Board, not str"):
        gk.defences("h8")
    with pytest.raises(ValueError, match="method"):
        gk.defences(gk.Board("h8"), "fives")
