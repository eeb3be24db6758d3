"""Batch functions: grids against boards, and the arrays that people really pass."""

from functools import partial

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from support import RULES, SETTINGS, game_positions

import gomokit as gk


def planes_without_moves(positions, **options):
    planes = gk.feature_planes(positions, "patterns", **options)
    return np.delete(planes, 2, axis=-3)


FUNCTIONS = [
    planes_without_moves,
    gk.legal_masks,
    gk.forbidden_points,
    gk.winners,
    gk.count_shapes,
    gk.point_shapes,
]


@pytest.fixture(scope="module")
def grids():
    return np.array([board.to_array() for board in game_positions("renju", 15)])


@pytest.mark.parametrize(("rule", "size"), SETTINGS)
def test_grids_agree_with_boards(rule, size):
    boards = game_positions(rule, size)
    grids = np.array([board.to_array() for board in boards])
    movers = [1 if board.to_move == "black" else -1 for board in boards]
    for function in FUNCTIONS:
        expected = function(boards)
        assert_array_equal(function(grids, rule=rule), expected, strict=True)
        assert_array_equal(function(grids, rule=rule, to_move=movers), expected)
        assert_array_equal(function(grids[3], rule=rule), expected[3], strict=True)
        assert_array_equal(function(boards[3]), expected[3], strict=True)
        assert function(grids[:0], rule=rule).shape == (0, *expected.shape[1:])
    names = gk.shape_names(rule)
    for board in boards:
        assert_array_equal(board.legal_mask(), gk.legal_masks(board), strict=True)
        assert_array_equal(board.legal_actions(), np.flatnonzero(board.legal_mask()))
        assert_array_equal(board.planes("history"), gk.feature_planes(board, "history"))
        assert gk.winners(board) == {"black": 1, "white": -1, None: 0}[board.winner]
        black, white = (dict(zip(names, row, strict=True)) for row in gk.count_shapes(board))
        assert board.shape_counts() == {"black": black, "white": white}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("function", FUNCTIONS)
def test_any_thread_count_gives_the_same(rule, function):
    grids = np.array([board.to_array() for board in game_positions(rule, 9, 101)] * 100)
    expected = function(grids, rule=rule, threads=1)
    for threads in (None, 2, 7):
        assert np.array_equal(function(grids, rule=rule, threads=threads), expected)


def packed_field(grids):
    records = np.zeros(grids.shape, [("pad", "u1"), ("cell", "i4")])
    records["cell"] = grids
    return records["cell"]


def read_only(grids):
    return np.broadcast_to(grids, grids.shape)


@pytest.mark.parametrize(
    "relayout",
    [
        np.asfortranarray,
        lambda grids: grids.transpose(0, 2, 1).copy().transpose(0, 2, 1),
        lambda grids: grids[::-1, ::-1].copy()[::-1, ::-1],
        lambda grids: grids.repeat(2, axis=2)[:, :, ::2],
        lambda grids: np.asfortranarray(grids, np.float32),
        packed_field,
        read_only,
        list,
        np.ndarray.tolist,
        *[partial(np.asarray, dtype=dtype) for dtype in ("i2", ">i4", "i8", "f2", ">f8", "g")],
    ],
)
def test_any_layout_and_dtype_is_read_by_index(grids, relayout):
    for function in FUNCTIONS:
        assert_array_equal(function(relayout(grids), rule="renju"), function(grids, rule="renju"))
    assert_array_equal(gk.Board.from_array(relayout(grids)[5]).to_array(), grids[5])


@pytest.mark.parametrize("size", [5, 8, 15, 26])
@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (2, "i1"),
        (-128, "i1"),
        (255, "u1"),
        (257, "i4"),
        (2**64 - 1, "u8"),
        (1.7, "f4"),
        (1 + 1e-12, "f8"),
        (np.nan, "f8"),
        (np.inf, "f4"),
    ],
)
def test_other_cell_values_are_refused_by_place(value, dtype, size):
    for row in (0, size - 1):
        grids = np.zeros((3, size, size), dtype)
        grids[2, row, size - 1] = value
        for function in FUNCTIONS:
            with pytest.raises(ValueError, match=rf"position 2: cell \({row}, {size - 1}\) holds"):
                function(grids)
        with pytest.raises(ValueError, match=r"cell .* holds"):
            gk.Board.from_array(grids[2])


EMPTY = np.zeros((2, 9, 9))


@pytest.mark.parametrize(
    ("positions", "options", "error", "message"),
    [
        (np.zeros((9, 8)), {}, ValueError, "square"),
        (np.zeros(225), {}, ValueError, "shape"),
        (np.zeros((4, 4)), {}, ValueError, "from 5 to 26"),
        (np.zeros((9, 9), bool), {}, TypeError, "bool"),
        (np.zeros((9, 9), complex), {}, TypeError, "complex"),
        (["h8", "h8 h8"], {}, ValueError, "position 1: move 2"),
        (["h8", None], {}, TypeError, "position 1"),
        ([gk.Board()], {"size": 9}, ValueError, "on size 15"),
        (None, {}, TypeError, "Boards"),
        ([gk.Board(), EMPTY], {}, TypeError, "position 1: a grid is no list"),
        ([gk.Board(), gk.Board(size=9)], {}, ValueError, "position 1 is freestyle on 9x9"),
        ([gk.Board(), gk.Board(rule="caro")], {}, ValueError, "position 1 is caro"),
        (gk.Board(), {"rule": "renju"}, ValueError, "the batch is renju"),
        (gk.Board(), {"to_move": "white"}, ValueError, "disagrees"),
        (EMPTY, {"to_move": "red"}, ValueError, "red"),
        (EMPTY, {"to_move": [1, 0]}, ValueError, "not 0"),
        (EMPTY, {"to_move": [1, 1, 1]}, ValueError, "2 positions"),
        (EMPTY, {"threads": 0}, ValueError, "threads must be at least 1"),
        (EMPTY, {"planes": "all"}, ValueError, "unknown plane set"),
        (EMPTY, {"planes": ["own_six"]}, ValueError, 'unknown plane "own_six"'),
        (EMPTY, {"planes": []}, ValueError, "empty"),
        (EMPTY, {"dtype": np.int8}, ValueError, "uint8 or float32"),
        (EMPTY, {"dtype": ">f4"}, ValueError, "uint8 or float32"),
        (EMPTY, {"out": np.zeros((2, 4, 9, 8), "u1")}, ValueError, r"shape \(2, 4, 9, 9\)"),
        (EMPTY, {"out": np.zeros((2, 4, 9, 9), "u1"), "dtype": "f4"}, ValueError, "float32"),
        (EMPTY, {"out": np.zeros((2, 4, 9, 9))}, ValueError, "uint8 or float32"),
        (EMPTY, {"out": read_only(np.zeros((2, 4, 9, 9), "u1"))}, ValueError, "read-only"),
        (EMPTY, {"out": []}, TypeError, "numpy array"),
    ],
)
def test_bad_arguments(positions, options, error, message):
    with pytest.raises(error, match=message):
        gk.feature_planes(positions, **options)


def test_the_mover_is_needed_only_where_it_matters():
    grid = gk.Board.from_stones("h8 i8 j9 j10").to_array()
    assert gk.legal_masks(grid).sum() == 221
    assert gk.forbidden_points(grid).sum() == 1
    assert gk.feature_planes(grid, ["forbidden"], rule="renju").sum() == 1
    assert gk.legal_masks(grid, rule="renju", to_move="black").sum() == 220
    assert gk.legal_masks(grid, rule="renju", to_move=-1).sum() == 221
    for function in (gk.legal_masks, gk.feature_planes):
        with pytest.raises(ValueError, match="pass to_move"):
            function(grid, rule="renju")


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("order", ["C", "F"])
def test_out_is_filled_by_index(grids, dtype, order):
    expected = gk.feature_planes(grids, "patterns", dtype, rule="renju")
    out = np.full(expected.shape, 7, dtype, order)
    assert gk.feature_planes(grids, "patterns", out=out, rule="renju") is out
    assert_array_equal(out, expected, strict=True)


def test_out_is_untouched_by_a_failure(grids):
    out = np.full((len(grids) + 1, 4, 15, 15), 7, np.uint8)
    with pytest.raises(ValueError, match="pass to_move"):
        gk.feature_planes([*grids, np.eye(15)], out=out)
    assert (out == 7).all()


def test_out_may_be_the_input(grids):
    expected, shared = gk.feature_planes(grids, ["own"]), grids.copy()
    gk.feature_planes(shared, ["own"], out=shared.view(np.uint8)[:, None])
    assert_array_equal(shared[:, None], expected)


def test_large_results_that_are_still_held_are_never_overwritten():
    colors = [1, -1, -1, 1, -1]
    held = [gk.feature_planes(np.zeros((6000, 15, 15), "i1"), to_move=c)[:, 3] for c in colors]
    assert [bool(planes.all()) for planes in held] == [color == 1 for color in colors]


def test_moves_and_columns_are_positions():
    moves = ["e5 e6", "", "a1 pass c3"]
    expected = gk.feature_planes([gk.Board(one, "renju", 9) for one in moves])
    for column in moves, np.array(moves), pa.array(moves), pa.chunked_array([moves[:1], moves[1:]]):
        assert np.array_equal(gk.feature_planes(column, rule="renju", size=9), expected)
    assert gk.evaluate(pa.array([[112, 98]])) == gk.evaluate("h8 i9")
    assert gk.evaluate("h8 i9") == gk.evaluate(gk.Board("h8 i9"))


def test_actions_turn_as_policies_do():
    actions, ks = np.arange(0, 80, 5).reshape(8, 2), np.arange(8)
    expected = gk.transform_policy(np.eye(81)[actions], ks).argmax(2)
    assert np.array_equal(gk.transform_actions(actions, ks, 9), expected)
    assert (
        gk.transform_actions(np.uint8(35), 7, 9) == gk.transform_policy(np.eye(81)[35], 7).argmax()
    )
    assert gk.transform_actions([-1], 3, 9) == -1
    for bad in ([81], 0), ([-2], 0), ([0], 8), ([0, 1], [0, 1, 2]), (np.uint64([2**64 - 1]), 0):
        with pytest.raises(ValueError, match=r"off the|k must"):
            gk.transform_actions(*bad, 9)
