"""Planes, shapes and symmetries, against what their names say."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import RULES, SETTINGS, game_positions

import gomokit as gk

FOURS = ["open_four", "four", "live_five", "sleeping_five", "live_four", "sleeping_four"]


def literal_planes(board):
    grid, sign = board.to_array(), 1 if board.to_move == "black" else -1
    actions = np.arange(grid.size).reshape(grid.shape)
    recent = [board.action(move) for move in reversed(board.moves)] + [-1] * 8
    planes = {
        "own": grid == sign,
        "opponent": grid == -sign,
        "last_move": actions == recent[0],
        "black_to_move": np.full(grid.shape, sign == 1),
        "last_stone_of_turn": np.full(grid.shape, board.stones_left == 1),
        "legal": board.legal_mask().reshape(grid.shape),
        "forbidden": np.isin(actions, [board.action(name) for name in board.forbidden()]),
        **{f"history_{age + 1}": actions == recent[age] for age in range(8)},
    }
    names = gk.shape_names(board.rule)
    by_color = np.array(["", *names])[gk.point_shapes(board)][::sign]
    for side, shapes in zip(["own", "opponent"], by_color, strict=True):
        planes |= {f"{side}_{name}": (shapes == name).any(0) for name in names}
        fours = np.isin(shapes, FOURS).sum(0)
        threes = np.isin(shapes, ["open_three", "live_three"]).sum(0)
        planes[f"{side}_double_four"] = fours >= 2
        planes[f"{side}_four_three"] = (fours >= 1) & (threes >= 1)
        planes[f"{side}_double_three"] = threes >= 2
    return planes


@pytest.mark.parametrize(("rule", "size"), SETTINGS)
def test_every_plane_is_what_its_name_says(rule, size):
    for board in game_positions(rule, size):
        literal = literal_planes(board)
        for planes in ("stones", "patterns", "history", sorted(literal)):
            expected = [literal[name] for name in gk.plane_names(planes, rule=rule)]
            for dtype in (np.uint8, np.float32):
                assert_array_equal(board.planes(planes, dtype), dtype(expected), strict=True)


def test_the_named_sets():
    stones = ["own", "opponent", "last_move", "black_to_move"]
    assert gk.plane_names() == stones
    assert gk.plane_names("stones", rule="connect6") == [*stones, "last_stone_of_turn"]
    assert gk.plane_names("history") == stones + [f"history_{age}" for age in range(1, 9)]
    assert gk.plane_names("patterns")[:7] == [*stones, "legal", "forbidden", "own_overline"]
    assert [len(gk.plane_names("patterns", rule)) for rule in RULES] == [28, 28, 28, 28, 43]


@pytest.mark.parametrize(
    ("line", "rule", "shape"),
    [
        ("X.X*X.X", "freestyle", "open_four"),
        ("X.XX*X.", "freestyle", "open_four"),
        ("X.XX*X.", "standard", "four"),
        ("XX*.XX", "renju", None),
        (".XX*X.O", "caro", "four"),
        ("OXX*XXO", "caro", None),
        ("O.X*X.O", "freestyle", "closed_three"),
        ("*.XXXX..", "connect6", "sleeping_five"),
        ("..XX.....XXX...", "connect6", "live_three"),
        ("XXXXXOXX....", "connect6", "sleeping_two"),
        ("XXXXXXO.XXX..", "standard", "open_three"),
        ("...x...", "connect6", None),
    ],
)
def test_line_shapes(line, rule, shape):
    assert gk.line_shape(line, rule=rule) == shape


@pytest.mark.parametrize("line", ["XX-X", "X**X", "." * 27])
def test_bad_lines(line):
    with pytest.raises(ValueError, match="the line"):
        gk.line_shape(line)


@pytest.mark.parametrize(
    ("black", "rule", "counts"),
    [
        ("d5 e5 f5", "connect6", {"live_three": 1}),
        ("a5 b5 c5 d5 e5 f5 g5", "connect6", {"overline": 1}),
        ("c5 d5 j5 k5 l5", "connect6", {"live_two": 1, "live_three": 1}),
        ("c5 d5 e5 j5 k5 l5", "connect6", {"live_three": 1}),
        ("a3 b2 c1", "connect6", {"dead_three": 1}),
        ("c5 d5 e5 j5 k5 l5", "freestyle", {"open_three": 2}),
        ("c5 d5 e5 i5 j5 k5", "freestyle", {"open_three": 1}),
    ],
)
def test_each_group_is_counted_once(black, rule, counts):
    expected = dict.fromkeys(gk.shape_names(rule), 0) | counts
    assert gk.Board.from_stones(black, rule=rule).shape_counts()["black"] == expected


@pytest.mark.parametrize(("rule", "size"), SETTINGS[::3])
def test_symmetry_moves_stones_last_move_and_policy_together(rule, size):
    boards, ks = game_positions(rule, size, 16), np.arange(16) % 8
    turned = [board.transformed(k) for board, k in zip(boards, ks, strict=True)]
    for name in ("patterns", "history"):
        planes = gk.feature_planes(boards, name)
        assert_array_equal(gk.transform(planes, ks), gk.feature_planes(turned, name), strict=True)
    masks = gk.transform_policy(gk.legal_masks(boards), ks)
    assert_array_equal(masks, gk.legal_masks(turned), strict=True)
    assert_array_equal(gk.count_shapes(boards), gk.count_shapes(turned))


@pytest.mark.parametrize("k", range(8))
def test_symmetries_are_a_mirror_and_quarter_turns(k):
    grid = np.arange(49.0).reshape(7, 7).T
    assert_array_equal(gk.transform(grid, k), np.rot90(np.fliplr(grid) if k >= 4 else grid, k))


@pytest.mark.parametrize("k", [-1, 8, 1.0, [0, 1], [[0], [0], [0]]])
def test_bad_symmetries(k):
    for attempt in (
        lambda: gk.transform(np.zeros((3, 5, 5)), k),
        lambda: gk.Board().transformed(k),
    ):
        with pytest.raises((ValueError, TypeError), match=r"k must|integer"):
            attempt()


@pytest.mark.parametrize(("planes", "size"), [("stones", 5), ("stones", 15), ("patterns", 26)])
@pytest.mark.parametrize("count", [1, 7, 700])
def test_floats_are_the_bytes_in_batches_of_any_size(planes, size, count):
    game = {"rule": "renju", "size": size, "planes": planes, "opponent": None}
    envs = [gk.VectorEnv(count, dtype=dtype, **game) for dtype in (np.uint8, np.float32)]
    for one in envs:
        one.reset(seed=0)
    for _ in range(6):
        actions = envs[0].sample_actions()
        as_bytes, as_floats = (one.step(actions)[0] for one in envs)
    np.testing.assert_array_equal(as_floats, as_bytes)

    seen = []

    def evaluator(leaves):
        seen.append(leaves.copy())
        return np.zeros((len(leaves), size**2)), np.zeros(len(leaves))

    gk.MCTS(evaluator, 1, planes=planes).search(envs[0].boards)
    np.testing.assert_array_equal(seen[0], as_bytes)
