"""`Game`: what a record says, and how it is replayed."""

import dataclasses
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest

import gomokit as gk
from gomokit.records import Game

FIVE = "a1 a2 b1 b2 c1 c2 d1 d2 e1"
DOUBLE_THREE = "h8 a1 i8 a3 j9 a5 j10 a7 j8"
SIX = "a1 a3 b3 b1 c1 c3 d3 d1 e1 a5 b5 f1"
FULL = "a1 c1 b1 d1 e1 a2 c2 b2 d2 e2 a3 c3 b3 d3 e3 a4 c4 b4 d4 e4 a5 c5 b5 d5 e5"


def test_moves_may_be_any_points():
    game = Game("renju", 15, ["h8", "a15", "pass", "b14"])
    assert Game("renju", 15, "H8a15 PASS, b14") == game
    assert Game("renju", np.int64(15), (np.int64(112), [0, 0], "Pass", (1, 1))) == game


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("chess", 15, []), "chess"),
        (("renju", 40, []), "size"),
        (("renju", 9, ["k1"]), "off the 9x9 board"),
        (("renju", 15, [], "first"), "first"),
    ],
)
def test_a_game_is_checked_when_it_is_made(arguments, message):
    with pytest.raises(ValueError, match=message):
        Game(*arguments)


def test_a_game_is_a_value():
    moves = ["h8"]
    game = Game("renju", 15, moves, "draw", {"black": "A"})
    moves.append("h9")
    copy = pickle.loads(pickle.dumps(game))
    assert (copy, copy.meta) == (game, {"black": "A"})
    assert {game, Game("renju", 15, ["h8"], "draw")} == {game}
    assert game != Game("renju", 15, ["h8"])
    with pytest.raises(dataclasses.FrozenInstanceError):
        game.size = 9


def test_a_board_at_any_ply():
    game = Game("freestyle", 15, FIVE)
    assert [game.board(ply).moves for ply in range(10)] == [game.moves[:ply] for ply in range(10)]
    for ply in (-1, 10):
        with pytest.raises(ValueError, match="from 0 to 9"):
            game.board(ply)


@pytest.mark.parametrize(
    ("game", "ending", "played", "illegal"),
    [
        (Game("freestyle", 15, FIVE), "row", 9, None),
        (Game("freestyle", 5, FULL), "full", 25, None),
        (Game("renju", 15, DOUBLE_THREE), "foul", 8, "move 9: j8 is forbidden"),
        (Game("freestyle", 15, DOUBLE_THREE), "stopped", 9, None),
        (Game("renju", 15, "h8 h9 h9"), "occupied", 2, "move 3: h9 is already occupied"),
        (Game("freestyle", 15, FIVE + " e2 h8"), "played_on", 9, "move 10: "),
        (Game("freestyle", 15, FIVE + " pass"), "played_on", 9, "move 10: "),
        (Game("renju", 15, "h8", "black", {"reason": "resignation"}), "resignation", 1, None),
        (Game("connect6", 19, "j10 k10"), "mid_turn", 2, None),
        (Game("connect6", 19, "j10"), "stopped", 1, None),
        (Game("connect6", 19, SIX + " s19"), "row", 12, None),
        (Game("connect6", 19, SIX + " s19 s18"), "played_on", 12, "move 13: "),
        (Game("renju", 15, []), "stopped", 0, None),
    ],
)
def test_a_game_says_how_it_ends(game, ending, played, illegal):
    assert game.ending == ending
    assert game.illegal.startswith(illegal) if illegal else game.illegal is None
    assert game.board().moves == game.board(len(game.moves)).moves == game.moves[:played]
    steps = [(board.moves, move) for board, move in game.positions()]
    assert steps == [(game.moves[:ply], game.moves[ply]) for ply in range(played)]


def test_a_pass_never_shifts_the_colours():
    game = Game("renju", 15, "h8 pass i8 a1")
    assert game.board() == gk.Board.from_stones("h8 i8", "a1", "black", "renju")
    movers = [(board.to_move, move) for board, move in game.positions()]
    assert movers == [("black", "h8"), ("black", "i8"), ("white", "a1")]


def test_a_connect6_pass_takes_the_place_of_one_stone():
    board = Game("connect6", 19, "j10 pass a1 b1").board()
    assert board == gk.Board.from_stones("j10 b1", "a1", "black", "connect6", stones_left=1)


def test_a_game_displays_itself_with_names_as_text():
    game = Game("renju", 15, DOUBLE_THREE, "white", {"black": "<script>&"})
    text = " ".join(ElementTree.fromstring(game._repr_svg_()).itertext())
    assert "Black: <script>&" in text
    assert "j8 is forbidden" in text


def test_passes_are_in_the_boards_history():
    game = Game("renju", 15, "h8 pass i8")
    assert game.board().moves == game.moves
    assert [board.moves for board, _ in game.positions()] == [[], ["h8", "pass"]]


def test_a_game_is_replayed_from_its_start():
    start = gk.Board.from_stones("a1 b1", "c3", "white", "three_in_a_row")
    game = Game("three_in_a_row", 3, "a3 c1", start=start)
    assert (game.board(0), game.board().start, game.board().winner) == (start, start, "black")
    assert [board.to_move for board, _ in game.positions()] == ["white", "black"]
    assert dataclasses.replace(game, moves="a1").illegal == "move 1: a1 is already occupied"
    assert len({game, pickle.loads(pickle.dumps(game)), Game(game.rule, 3, game.moves)}) == 2
    assert eval(repr(game), vars(gk) | {"Game": Game}) == game


def test_nobody_can_play_on_a_games_start():
    start = gk.Board.from_stones("h8")
    game = Game("freestyle", 15, [], start=start)
    for board in (start, game.start, game.board(0)):
        board.play("a1")
    assert game.start == gk.Board.from_stones("h8")


def test_the_usual_start_is_none():
    assert Game("renju", 15, "h8", start=gk.Board(rule="renju")).start is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": gk.Board(rule="caro")}, "the start is caro"),
        ({"start": gk.Board("a1", "renju")}, "has no moves"),
        ({"start": "a1"}, "not str"),
        ({"comments": {2: "late"}}, "from 0 to 1 moves"),
        ({"comments": {1: 0.5}}, "not float"),
    ],
)
def test_a_start_and_comments_are_checked(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Game("renju", 15, "h8", **options)


def test_a_pickle_from_before_starts_and_comments_works():
    old = Game("renju", 15, "h8")
    del vars(old)["start"], vars(old)["comments"]
    game = pickle.loads(pickle.dumps(old))
    assert (game.start, game.comments, game.board().moves) == (None, {}, ["h8"])
    assert {game} == {Game("renju", 15, "h8")}
