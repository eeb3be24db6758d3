"""Branches off a dataset's games, and short games from listed openings."""

from collections import Counter

import numpy as np
import pytest

import gomokit as gk

QUIET = {"size": 11, "seed": 0, "progress": False}


@pytest.fixture(scope="module", params=["renju", "connect6"])
def data(request):
    return gk.generate(None, 12, request.param, gk.agents.Engine(100), 4, **QUIET)


def test_a_branch_leaves_an_undecided_position_by_a_move_that_is_not_the_best(data):
    rows, policies = data.table().to_pylist(), data[:].policy
    best = {row["moves"]: policy.argmax() for row, policy in zip(rows, policies, strict=True)}
    undecided = {row["moves"] for row in rows if not row["proven"]}
    lengths, boards = Counter(), data.branches(1, seed=0)
    for board in boards:
        before = {length: " ".join(board.moves[:-length]) for length in (1, 2)}
        leaving = [
            length
            for length, moves in before.items()
            if moves in undecided and board.action(board.moves[-length]) != best[moves]
        ]
        assert leaving
        assert not board.is_over
        lengths[leaving[0]] += 1
    # A forced move has no other beside it.
    assert len(undecided) / 2 < len(boards) <= len(rows)
    assert min(lengths[1], lengths[2]) > len(boards) / 4


def test_no_branch_follows_its_game():
    data = gk.generate(None, 12, player=gk.MCTS(None, 4, temperature=1), opening=4, **QUIET)
    played = {board.key for game in data.games() for board, _ in game.positions()}
    assert not played & {board.key for board in data.branches(1, 0)}


def test_branches_follow_their_seed_and_share(data):
    assert data.branches(0.5, 1) == data.branches(0.5, 1) != data.branches(0.5, 2)
    assert 0.1 < len(data.branches(0.25, 1)) / len(data.branches(1, 1)) < 0.4
    assert data.branches(0) == data.select([]).branches() == []
    with pytest.raises(ValueError, match="share"):
        data.branches(1.5)


def test_the_branches_of_a_selection_come_from_its_games(data):
    opening = next(data.select([7]).games()).moves[:4]
    assert {tuple(board.moves[:4]) for board in data.select([7]).branches(1)} == {tuple(opening)}


def test_each_listed_opening_is_used_once_before_any_twice():
    openings = [f"a{row}" for row in range(1, 11)]
    games = gk.generate(None, 20, player="random", opening=openings, max_new_moves=1, **QUIET)
    firsts = [game.moves[0] for game in games.games()]
    assert sorted(firsts[:10]) == sorted(firsts[10:]) == sorted(openings)
    assert firsts[:10] != openings


def test_a_game_that_is_broken_off_has_a_result_only_if_it_is_proven():
    open_three, four = "c3 k1 d3 k3 e3 k11", "c3 k1 d3 k3 e3 k11 f3 a11"
    for opening, moves, outcome in ("f6 g7", 4, np.nan), (open_three, 8, 1), (four, 9, 1):
        data = gk.generate(None, 1, opening=opening, max_new_moves=2, resign=-1, **QUIET)
        assert len(next(data.games()).moves) == moves
        np.testing.assert_equal(data[0].outcome, outcome)


def test_a_folder_keeps_to_its_number_of_new_moves(tmp_path):
    gk.generate(tmp_path, 1, opening=2, max_new_moves=2, **QUIET)
    for other in None, 3:
        with pytest.raises(gk.DatasetError, match="max_new_moves"):
            gk.generate(tmp_path, 2, opening=2, max_new_moves=other, **QUIET)
    with pytest.raises(ValueError, match="max_new_moves must be at least 1"):
        gk.generate(None, 1, max_new_moves=0)
