"""Labels that other programs agree on, and real games."""

import numpy as np
import pytest
from support import labelled

import gomokit as gk

FOULS = {"double_three": 1, "double_four": 2, "overline": 3}


@pytest.fixture(scope="module")
def forbidden_cases():
    cases = labelled("renju_forbidden")
    boards = [gk.Board.from_stones(case["black"], case["white"], rule="renju") for case in cases]
    expected = np.zeros((len(cases), 225), np.uint8)
    for row, board, case in zip(expected, boards, cases, strict=True):
        for name, kind in case["forbidden"].items():
            row[board.action(name)] = FOULS[kind]
    return cases, boards, expected.reshape(-1, 15, 15)


@pytest.mark.parametrize("k", range(8))
def test_every_forbidden_point_in_every_orientation(forbidden_cases, k):
    _, boards, expected = forbidden_cases
    grids = gk.transform([board.to_array() for board in boards], k)
    expected = gk.transform(expected, k)
    np.testing.assert_array_equal(gk.forbidden_points(grids), expected)
    legal = (grids == 0) & (expected == 0)
    masks = gk.legal_masks(grids, rule="renju", to_move="black")
    np.testing.assert_array_equal(masks, legal.reshape(-1, 225))
    np.testing.assert_array_equal([board.transformed(k).legal_mask() for board in boards], masks)


@pytest.mark.parametrize("size", [16, 20, 26])
def test_forbidden_points_on_larger_boards_walled_in_by_white(forbidden_cases, size):
    _, boards, expected = forbidden_cases
    grids = np.full((len(boards), size, size), -1, np.int8)
    grids[:, -15:, -15:] = [board.to_array() for board in boards]
    np.testing.assert_array_equal(gk.forbidden_points(grids)[:, -15:, -15:], expected)


def test_boards_name_and_refuse_forbidden_points(forbidden_cases):
    for case, board in zip(*forbidden_cases[:2], strict=True):
        assert board.forbidden() == case["forbidden"], case["id"]
        for name, kind in case["forbidden"].items():
            with pytest.raises(gk.IllegalMoveError, match=f"{name} .* {kind.replace('_', ' ')}"):
                board.play(name)


def test_every_connect6_line():
    for case in labelled("connect6_lines"):
        for line in (case["line"], case["line"][::-1]):
            assert gk.line_shape(line, rule="connect6") == case["shape"], line


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("k", range(8))
def test_every_connect6_line_on_a_board_in_every_orientation(k, diagonal):
    cases, names = labelled("connect6_lines"), gk.shape_names("connect6")
    grids = np.zeros((len(cases), 19, 19), np.int8)
    for grid, case in zip(grids, cases, strict=True):
        cells = [{"X": 1, "O": -1, ".": 0}[cell] for cell in case["line"].ljust(19, "O")]
        grid[np.arange(19) if diagonal else 18, np.arange(19)] = cells
    expected = np.eye(len(names))[[names.index(case["shape"]) for case in cases]]
    turned = gk.transform(grids, k)
    np.testing.assert_array_equal(gk.count_shapes(turned, rule="connect6")[:, 0], expected)
    np.testing.assert_array_equal(gk.count_shapes(-turned, rule="connect6")[:, 1], expected)


def test_tournament_games_end_on_their_last_stone(tournament_games):
    assert len(tournament_games) == 650
    for game in tournament_games:
        board, positions = gk.Board(rule=game["rule"], size=game["size"]), []
        for move in game["moves"].split():
            board.play(move)
            positions.append(board.copy())
        assert board.winner == game["winner"]
        grids = np.array([position.to_array() for position in positions])
        winners = gk.winners(grids, rule=board.rule).tolist()
        assert winners == [0] * (len(grids) - 1) + [1 if game["winner"] == "black" else -1]
        planes = gk.feature_planes(positions, "patterns")
        assert (planes[:, 2].sum((1, 2)) == 1).all()
        planes[:, 2] = 0
        assert np.array_equal(planes, gk.feature_planes(grids, "patterns", rule=board.rule))
