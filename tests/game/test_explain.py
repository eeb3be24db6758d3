"""`Board.explain` and `Board.shapes`."""

import pickle
from collections import Counter

import pytest
from support import SETTINGS, game_positions, labelled

import gomokit as gk

POSITIONS = {row["id"]: row for row in labelled("renju_forbidden")}


def board_of(row):
    return gk.Board.from_stones(row["black"], row["white"], rule="renju")


def test_the_lines_add_up_to_the_labelled_verdict():
    seen = Counter()
    for row in list(POSITIONS.values())[::20]:
        board = board_of(row)
        for name in set(map(board.name, range(225))) - {*row["black"], *row["white"]}:
            why = board.explain(name)
            kinds = Counter(line.kind for line in why.lines)
            fouls = {
                "overline": kinds["overline"],
                "double_four": kinds["four"] > 1,
                "double_three": kinds["three"] > 1,
            }
            foul = next(
                (foul for foul, holds in fouls.items() if holds and not kinds["five"]), None
            )
            assert why.forbidden == foul == row["forbidden"].get(name), (row["id"], name)
            assert all(set(line.stones) - set(row["black"]) == {name} for line in why.lines)
            seen += kinds
    assert set(seen) == {"five", "overline", "four", "three", "false_three"}


@pytest.mark.parametrize(
    ("position", "point", "flaw"),
    [
        ("f1078", "f7", "double_four"),
        ("f0141", "g10", "overline"),
        ("f0842", "c12", "double_three"),
        ("f0146", "d10", "five"),
    ],
)
def test_a_false_three_names_the_extension_that_fails(position, point, flaw):
    why = board_of(POSITIONS[position]).explain(point)
    flaws = {p: f for line in why.lines if line.kind == "false_three" for p, f in line[2].items()}
    assert why.forbidden is None
    assert flaw in flaws.values()
    assert all(word in str(why) for word in [*flaws, flaw.replace("_", " "), "not forbidden"])
    assert pickle.loads(pickle.dumps(why)) == why


def test_two_fours_on_one_line_are_both_named():
    why = gk.Board.from_stones("d8 f8 h8 j8", rule="renju").explain("g8")
    assert [line.stones for line in why.lines] == [
        ["d8", "f8", "g8", "h8"],
        ["f8", "g8", "h8", "j8"],
    ]


def test_points_that_need_no_lines():
    assert str(gk.Board("h8", "renju").explain("h8")) == "h8 is occupied by a black stone."
    assert "freestyle forbids no point" in str(gk.Board("h8").explain((0, 0)))
    with pytest.raises(gk.IllegalMoveError, match="off the 15x15"):
        gk.Board().explain("z1")


@pytest.mark.parametrize(("rule", "size"), SETTINGS[::3])
def test_shapes_are_those_that_are_counted_and_lie_where_they_say(rule, size):
    for board in game_positions(rule, size, 4):
        counts, grid = board.shape_counts(), board.to_array().ravel()
        expected = {(name, color): n for color in counts for name, n in counts[color].items() if n}
        assert Counter(shape[:2] for shape in board.shapes()) == expected
        for _, color, stones in board.shapes():
            assert set(grid[list(map(board.action, stones))]) == {1 if color == "black" else -1}


def test_a_shape_in_each_direction():
    board = gk.Board.from_stones("b14 c14 d14 n9 n10", "f6 g5 i3 b2 c3")
    assert board.shapes() == [
        ("open_three", "black", ["b14", "c14", "d14"]),
        ("open_two", "black", ["n10", "n9"]),
        ("open_three", "white", ["f6", "g5", "i3"]),
        ("closed_three", "white", ["f6", "c3", "b2"]),
    ]
    with pytest.raises(ValueError, match="three_in_a_row has none"):
        gk.Board(rule="three_in_a_row").shapes()
