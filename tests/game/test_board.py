import copy
import pickle

import numpy as np
import pytest
from support import RULES, SETTINGS, diagram, game_positions, run_python

import gomokit as gk


def snapshot(board):
    arrays = board.planes("patterns").tobytes(), board.legal_mask().tobytes()
    return repr(board), board.moves, board.key, board.winner, board.is_over, *arrays


def test_defaults():
    assert (gk.Board().rule, gk.Board().size, gk.Board().to_move) == ("freestyle", 15, "black")
    assert gk.Board(rule="connect6").size == 19


@pytest.mark.parametrize(
    "point",
    ["i8", "I8", " i8 ", 113, np.uint8(113), np.array(113), (7, 8), [7, 8], np.array([7, 8])],
)
def test_ways_to_write_a_point(point):
    assert gk.Board([point]).moves == ["i8"]
    assert (gk.Board().action(point), gk.Board().name(point)) == (113, "i8")


def test_corners():
    board = gk.Board(size=26)
    assert [board.name(action) for action in (0, 25, 650, 675)] == ["a26", "z26", "a1", "z1"]


@pytest.mark.parametrize("text", ["h8 i10 a1", "H8I10A1", " h8,\ti10;\r\na1\n", "h8\u00a0i10 a01"])
def test_ways_to_write_moves(text):
    assert gk.Board(text).moves == ["h8", "i10", "a1"]


@pytest.mark.parametrize(
    ("point", "error", "message"),
    [
        ("h8", gk.IllegalMoveError, "h8 is already occupied"),
        (-1, gk.IllegalMoveError, "action -1 is off the 15x15 board"),
        (225, gk.IllegalMoveError, "action 225 is off"),
        (65536 + 3, gk.IllegalMoveError, "is off"),
        (2**64 + 3, gk.IllegalMoveError, "is off"),
        ((0, 15), gk.IllegalMoveError, r"\(0, 15\) is off"),
        ((-1, 0), gk.IllegalMoveError, "is off"),
        ("p1", gk.IllegalMoveError, "p1 is off"),
        ("a0", gk.IllegalMoveError, "a0 is off"),
        ("a" + "9" * 99, gk.IllegalMoveError, "is off"),
        ("", gk.IllegalMoveError, "cannot read"),
        ("a1 a2", gk.IllegalMoveError, "cannot read"),
        ("é1", gk.IllegalMoveError, "cannot read"),
        ("\ud800", gk.IllegalMoveError, "cannot read"),
        (3.7, TypeError, "3.7"),
        (3.0, TypeError, "3.0"),
        (True, TypeError, "True"),
        (np.True_, TypeError, "True"),
        (None, TypeError, "None"),
        ((1.5, 2), TypeError, "1.5"),
        ((1, 2, 3), TypeError, "expected a point"),
    ],
)
def test_a_refused_move_changes_nothing(point, error, message):
    board = gk.Board("h8")
    before = snapshot(board)
    with pytest.raises(error, match=message):
        board.play(point)
    assert snapshot(board) == before


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"moves": "h8 i9 h8"}, gk.IllegalMoveError, "move 3: h8 is already occupied"),
        ({"moves": "h8 -- i9"}, gk.IllegalMoveError, "move 2: cannot read"),
        ({"moves": b"h8"}, TypeError, "move string"),
        ({"moves": 112}, TypeError, "move string"),
        ({"rule": "go"}, ValueError, 'unknown rule "go"; choose from "freestyle"'),
        ({"rule": 4}, TypeError, "rule"),
        ({"size": 4}, ValueError, "from 5 to 26"),
        ({"size": 27}, ValueError, "from 5 to 26"),
        ({"size": 2**70}, ValueError, "too large"),
        ({"size": 15.5}, TypeError, "integer"),
        ({"size": 5, "rule": "connect6"}, ValueError, "at least 6"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        gk.Board(**arguments)


def test_no_move_follows_a_win():
    board = gk.Board("a1 b1 a2 b2 a3 b3 a4 b4 a5")
    with pytest.raises(gk.IllegalMoveError, match="the game is over"):
        board.play("b5")
    assert (board.winner, board.legal_actions().size) == ("black", 0)
    assert board.undo() == "a5"
    assert (board.winner, board.is_over) == (None, False)


@pytest.mark.parametrize(("to_move", "winner"), [("black", "black"), ("white", None)])
def test_the_last_empty_point_wins_or_draws(to_move, winner):
    text = """
        X O X O O
        O X O X X
        X O O O X
        O O X X O
        X X * X X
    """
    board, [last] = diagram(text, to_move=to_move)
    board.play(last)
    assert (board.is_over, board.winner) == (True, winner)


def test_black_draws_when_only_forbidden_points_remain():
    text = """
        X X X * X X
        O O X O O X
        X O O X X O
        O X X O O O
        X O O X X O
        O X O O X *
    """
    board, [_, corner] = diagram(text, "renju", "white")
    board.play(corner)
    assert (board.is_over, board.winner, board.forbidden()) == (True, None, {"d6": "overline"})


@pytest.mark.parametrize(
    ("line", "winners"),
    [
        (".XXXXX..", {"freestyle", "standard", "renju", "caro"}),
        ("OXXXXXO.", {"freestyle", "standard", "renju"}),
        ("XXXXXO..", {"freestyle", "standard", "renju", "caro"}),
        (".XXXXXX.", {"freestyle", "connect6"}),
        (".OOOOOO.", {"freestyle", "renju", "connect6"}),
        ("XXXXXXX.", {"freestyle", "connect6"}),
    ],
)
def test_what_wins_on_the_last_row_and_both_diagonals(line, winners):
    cells = [{"X": 1, "O": -1, ".": 0}[cell] for cell in line]
    last_row = np.vstack([np.zeros((7, 8)), cells])
    for grid in (last_row, last_row.T, np.diag(cells), np.fliplr(np.diag(cells))):
        assert {rule for rule in RULES if gk.Board.from_array(grid, 1, rule).winner} == winners


def test_connect6_turns():
    board, turns = gk.Board(rule="connect6"), []
    for action in range(6):
        turns.append(f"{board.to_move[0]}{board.stones_left}")
        board.play(action)
    assert turns == ["b1", "w2", "w1", "b2", "b1", "w2"]
    assert gk.Board.from_stones("a1 a2 a3", "b1", rule="connect6").stones_left == 2
    assert gk.Board.from_stones("a1 a2 a3", rule="connect6", stones_left=1).stones_left == 1


def test_set_up_positions():
    board = gk.Board.from_stones(black=["h8", "i8", "j9", "j10"], to_move="white", rule="renju")
    assert (board.moves, board.to_move, board.forbidden()) == ([], "white", {"j8": "double_three"})
    assert board.legal_mask()[board.action("j8")]
    assert gk.Board.from_stones("h8 i8 j9 j10").forbidden() == {}
    with pytest.raises(ValueError, match="no move to undo"):
        board.undo()
    with pytest.raises(ValueError, match="white stone 2: h8 is already occupied"):
        gk.Board.from_stones("h8", "a1 h8")
    with pytest.raises(ValueError, match="both colours"):
        gk.Board.from_stones("a1 a2 a3 a4 a5", "b1 b2 b3 b4 b5")
    with pytest.raises(ValueError, match=r"4 black and 0 white .* pass to_move"):
        gk.Board.from_array(board.to_array())
    with pytest.raises(ValueError, match="cannot have 2 stones left"):
        gk.Board.from_stones(stones_left=2)


@pytest.mark.parametrize(("rule", "size"), SETTINGS)
def test_copies_are_whole_and_independent(rule, size):
    set_up = gk.Board.from_stones("a1 b1 c1", "a2", "white", rule, size)
    set_up.play("e5")
    for board in [*game_positions(rule, size, 4), set_up]:
        before = snapshot(board)
        pickled = [pickle.loads(pickle.dumps(board, protocol)) for protocol in (2, 5)]
        for twin in [board.copy(), copy.copy(board), copy.deepcopy(board), *pickled]:
            assert twin == board
            assert snapshot(twin) == before
            while twin.moves:
                twin.undo()
                assert twin != board
        assert snapshot(board) == before
        assert eval(repr(board), {"Board": gk.Board}) == board


def test_equality_and_key_depend_on_the_position_alone():
    board = gk.Board("h8 i9 j10")
    for same in (gk.Board("j10 i9 h8"), gk.Board.from_array(board.to_array())):
        assert (same, same.key) == (board, board.key)
    for other in (
        gk.Board("h8 i9 j10", "renju"),
        gk.Board("h8 i9 j10", size=16),
        gk.Board("i9 h8 j10"),
        gk.Board.from_stones("h8 j10", "i9", "black"),
    ):
        assert other != board
        assert other.key != board.key
    assert board != "h8 i9 j10"
    assert int(run_python("import gomokit; print(gomokit.Board('h8 i9 j10').key)")) == board.key


def test_print_shows_a_labelled_board():
    assert str(gk.Board("c4 a1 d4 a3 e5 a5 e3 g1", "renju", 7)).splitlines() == [
        "   a b c d e f g",
        " 7 . . . . . . . 7",
        " 6 . . . . . . . 6",
        " 5 O . . . X . . 5",
        " 4 . . X X # . . 4",
        " 3 O . . . X . . 3",
        " 2 . . . . . . . 2",
        " 1 O . . . . .[O]1",
        "   a b c d e f g",
        "renju: black to move",
    ]


def test_moves_need_an_order():
    with pytest.raises(TypeError, match="in order"):
        gk.Board({"h8", "i9"})
    assert gk.Board.from_stones({"h8", "i9"}).to_array().sum() == 2
