import _thread
import threading

import numpy as np
import pytest

import gomokit as gk


@pytest.mark.parametrize(
    ("rule", "size", "value"),
    [
        ("three_in_a_row", 3, 0),
        ("three_in_a_row", 4, 1),
        ("four_in_a_row", 4, 0),
        ("four_in_a_row", 5, 0),
        ("four_in_a_row", 6, 1),
        ("freestyle", 6, 0),
        ("standard", 6, 0),
        ("caro", 6, 0),
        ("connect6", 7, 0),
    ],
)
def test_the_known_values_of_empty_boards(rule, size, value):
    values = gk.exact_values(gk.Board(rule=rule, size=size))
    assert (values.shape, values.dtype, values.max()) == ((size**2,), np.float32, value)
    assert np.array_equal(values.reshape(size, size), np.rot90(values.reshape(size, size)))


def test_the_values_along_games_follow_from_those_one_move_later():
    """Positions too open for an exhaustive search must at least agree with each other."""
    for seed in range(2):
        agent, board = gk.agents.get("blocker", seed=seed), gk.Board(rule="four_in_a_row")
        while not board.is_over:
            if len(board.moves) >= 10:
                nexts = [
                    gk.Board([*board.moves, at], "four_in_a_row") for at in board.legal_actions()
                ]
                expected = [
                    float(one.winner is not None) if one.is_over else -np.nanmax(values)
                    for one, values in zip(nexts, gk.exact_values(nexts), strict=True)
                ]
                assert gk.exact_values(board)[board.legal_actions()].tolist() == expected
            board.play(agent(board))


def test_grids_passes_and_finished_games():
    board = gk.Board("b2 pass", "three_in_a_row")
    values = gk.exact_values([board, gk.Board("a1 b1 a2 b2 a3", "three_in_a_row")])
    assert np.array_equal(values[0], [1, 1, 1, 1, np.nan, 1, 1, 1, 1], equal_nan=True)
    assert np.isnan(values[1]).all()
    from_grid = gk.exact_values(board.to_array(), rule="three_in_a_row", to_move="black")
    assert np.array_equal(from_grid, values[0], equal_nan=True)


def test_a_spent_budget_names_the_position():
    boards = [gk.Board("a1 b1 a2 b2 a3 b3 a4 b4 a5"), gk.Board("h8")]
    with pytest.raises(ValueError, match="position 1: the budget of 1000 nodes ran out"):
        gk.exact_values(boards, nodes=1000)
    with pytest.raises(ValueError, match="nodes must be"):
        gk.exact_values(boards, nodes=0)


def test_the_long_lines_of_the_largest_board_fit_the_stack_of_a_thread():
    rows, columns = np.indices((26, 26))
    drawn = np.where((columns // 2 + rows) % 2, 1, -1)
    grids = drawn * (np.random.default_rng(0).random((2, 26, 26)) > 0.3)
    with pytest.raises(ValueError, match="ran out"):
        gk.exact_values(grids, 400_000, rule="renju", to_move="black", threads=2)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_it(threads):
    threading.Timer(0.1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        gk.exact_values([gk.Board(size=8)] * 3, nodes=10**15, threads=threads)


def test_a_candidate_says_whether_its_draw_is_proven():
    found = gk.analyse(gk.Board("b2", "three_in_a_row"), top=9)
    assert {(one.value, one.proven) for one in found.candidates} == {(0, True), (-1, True)}
    guesses = gk.analyse(gk.Board("h8"), nodes=2000, top=3).candidates
    assert not any(one.proven for one in guesses)
