import pickle

import pytest

import gomokit as gk

RACE = "h8 h4 i8 i4 j8 j4 a1"


def test_review_marks_the_move_that_throws_the_game_away():
    board = gk.Board("h8 g8 h7 h9 i9 a1 j10")
    reviews = gk.review(board, 5000)
    assert [review.move for review in reviews] == board.moves
    assert gk.review(gk.Game("freestyle", 15, board.moves), 5000) == reviews
    ignored = gk.review(gk.Board("a1 h8 a15 i8 o1 j8 o15"), 5000)
    assert (ignored[-1].after, ignored[-1].color) == (-1, "black")
    missed = gk.review(gk.Board(RACE), 5000)[-1]
    assert (missed.before, missed.after, missed.blunder, missed.proven) == (1, -1, True, True)
    assert gk.Board([*RACE.split()[:-1], *missed.line]).winner == "black"


def test_the_move_into_a_proven_loss_is_flagged_however_small_the_drop():
    moves = gk.review(gk.Board("h8 h9 i8 i9 j8 a1 k8 l8 g8"), 2000, blunder=2)
    turning = [move for move in moves if move.after == -1 < move.before]
    assert turning
    assert turning == [move for move in moves if move.blunder]
    assert all(move.best != move.move for move in turning)
    assert f"move {turning[-1].number}, {turning[-1].move}" in moves._repr_html_()


def test_passes_and_set_up_stones():
    assert [move.number for move in gk.review(gk.Game("renju", 15, "h8 pass i8"), 50)] == [1, 3]
    board = gk.Board.from_stones("h8 i8 j8", "a1", "white")
    for move in "pass", "k8", "l8", "g8":
        board.play(move)
    moves = gk.review(board, 500)
    assert [(m.number, m.color, m.after) for m in moves] == [
        (2, "black", 1),
        (3, "white", -1),
        (4, "black", 1),
    ]
    assert moves.annotated().board() == board


def test_an_imposed_opening_is_left_out():
    [game] = gk.arena("greedy", "random", 1, opening=4, progress=False).games
    assert gk.review(game, 50)[0].number == 5
    assert [gk.review(game, 50, opening=count)[0].number for count in (0, 2)] == [1, 3]
    assert gk.review(game, 50, opening=999) == []
    for name in "d4", "Hogetsu":
        assert len(gk.review(gk.Game("renju", 15, "h8 i9 i7", meta={"opening": name}), 50)) == 3


def test_many_games():
    games = [
        gk.Board(RACE),
        gk.Game("connect6", 19, "j10 k10 k11"),
        gk.Board("b2", "three_in_a_row"),
    ]
    assert gk.review(iter(games), 200) == [gk.review(game, 200) for game in games]
    for wrong in "h8 i9", ["h8"], 3:
        with pytest.raises(TypeError, match="expected a Game or a Board"):
            gk.review(wrong)


def test_a_foul_is_the_losing_move():
    game = gk.Game("renju", 15, "h8 a1 i8 a3 j9 a5 j10 a7 j8", "white")
    for opening in (0, 8):
        foul = gk.review(game, 300, opening=opening)[-1]
        assert (foul.number, foul.move, foul.foul) == (9, "j8", "double_three")
        assert (foul.after, foul.proven, foul.blunder) == (-1, True, True)
        assert game.board().legal_mask()[game.board().action(foul.best)]
    assert gk.review(game, 300, opening=9) == []
    assert "forbidden, double three, loses" in gk.review(game, 300).tree()[game.moves].comment


def test_a_second_review_takes_the_place_of_the_first():
    game = gk.Game("renju", 15, "h8 a1 i8 a3 j9 a5 j10 a7 j8", comments={2: "Black +1 stone."})
    once = gk.review(game, 300).annotated()
    assert gk.review(once, 300).annotated().comments == once.comments
    assert gk.review(once, 50).annotated().comments == gk.review(game, 50).annotated().comments
    assert once.comments[2].startswith("Black +1 stone.\nWhite")


def test_better_lines_are_saved_as_variations(tmp_path):
    moves = gk.review(gk.Game("freestyle", 15, RACE, "white"), 2000)
    gk.write_games(tmp_path / "a.sgf", moves.tree())
    main, *others = gk.read_games(tmp_path / "a.sgf", variations=True)
    assert (main, main.comments) == (moves.game, moves.annotated().comments)
    better = [move for move in moves if move.best != move.move and move.before > move.after]
    lines = [main.moves[: move.number - 1] + move.line for move in better]
    assert sorted(game.moves for game in others) == sorted(lines)
    assert others[0].board().winner == "black"


def test_many_reviews_show_as_a_short_table():
    games = [gk.Game("three_in_a_row", 3, "b2 b3", meta={"black": "<b>"})] * 25
    html = gk.review(games, 500)._repr_html_()
    assert (html.count("<tr>"), html.count("&lt;b&gt;"), html.count("<b>")) == (21, 20, 0)
    assert "White is lost after move 2, b3." in html


def test_an_annotated_game_keeps_its_own_comments():
    game = gk.Game("freestyle", 15, RACE, meta={"black": "A"}, comments={0: "Go", 7: "Oops"})
    moves = pickle.loads(pickle.dumps(gk.review(game, 5000)))
    annotated = moves.annotated()
    assert (annotated.moves, annotated.meta, annotated.comments[0]) == (game.moves, game.meta, "Go")
    assert annotated.comments[7] == (
        "Oops\nBlack -1.00, proven, blunder, loses the game. Better: g8 f8 k8 (+1.00)."
    )
    assert game.comments == {0: "Go", 7: "Oops"}
