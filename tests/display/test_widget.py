"""The widgets' Python side, driven by the messages that the browser sends."""

import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from support import RULES, run_python

import gomokit as gk
from gomokit._display.widget import play, replay
from gomokit.records import Game, GameTree

FOUL = "h8 a1 i8 a3 j9 a5 j10 a7"
FIVE = "h8 a1 i8 a3 j8 a5 k8 a7 l8"
# White's first move loses.
TIC_TAC_TOE = Game("three_in_a_row", 3, "b2 b3 a1 c3 a3 a2 c1", "black")


def send(widget, **message):
    widget._handle_custom_msg(message, [])


def click(widget, moves):
    for point in moves.split():
        send(widget, type="click", point=point)


def reviewed(widget):
    while widget._unreviewed:
        send(widget, type="review")
    return widget


def marks(svg, kind):
    nodes = ElementTree.fromstring(svg).iter()
    return [node for node in nodes if kind in node.get("class", "").split()]


def first_legal(board):
    return board.legal_actions()[0]


def test_two_people_play_to_the_end_and_no_further():
    widget = play(opponent=None)
    assert widget.status == "Black to move"
    click(widget, FIVE)
    assert widget.status == "Black wins"
    click(widget, "o1")
    assert widget.notice == "o1 cannot be played: the game is over"
    assert widget.board.moves == FIVE.split()
    send(widget, type="undo")
    assert (widget.status, widget.notice) == ("Black to move", "")
    send(widget, type="restart")
    assert widget.board.moves == []


def test_a_draw_is_announced():
    widget = play(size=5, opponent=None)
    click(widget, "a1 c1 b1 d1 e1 a2 c2 b2 d2 e2 a3 c3 b3 d3 e3 a4 c4 b4 d4 e4 a5 c5 b5 d5 e5")
    assert widget.status == "Draw"


def test_a_refused_point_gives_its_reason_until_the_next_move():
    widget = play(gk.Board(FOUL, "renju"), opponent="random")
    click(widget, "j8")
    assert widget.notice == "j8 is forbidden for black: double three"
    click(widget, "h8")
    assert widget.notice == "h8 is already occupied"
    assert widget.board.moves == FOUL.split()
    click(widget, "o1")
    assert widget.notice == ""


@pytest.mark.parametrize("start", [gk.Board(FOUL, "renju"), Game("renju", 15, FOUL)])
def test_a_forbidden_point_is_explained_and_its_stones_are_ringed(start):
    widget = play(start)
    click(widget, "j8")
    assert widget._reason == "It makes a three (h8 i8 j8) and a three (j10 j9 j8)."
    assert len(marks(widget._svg, "cause")) == 4
    click(widget, "h8")
    assert (widget._reason, marks(widget._svg, "cause")) == ("", [])


def test_a_hint_marks_the_best_move_until_the_next_is_played():
    widget = play(gk.Board("h8 g8 i8 a3 j8 a5 k8 a7"), opponent=None)
    statuses = []
    widget.observe(lambda change: statuses.append(change.new), "status")
    send(widget, type="hint")
    assert statuses == ["Looking for a hint…", "Black to move"]
    assert widget._reason == "Hint: l8 (green frame). Black wins in 1 turn."
    assert len(marks(widget._svg, "better")) == 1
    widget.click(widget.hint())
    assert (widget.status, widget._reason, widget.hint()) == ("Black wins", "", None)
    assert marks(widget._svg, "better") == []


@pytest.mark.parametrize("rule", ["three_in_a_row", "four_in_a_row"])
def test_the_engine_plays_the_small_rules(rule):
    widget = play(rule=rule)
    while not widget.board.is_over:
        widget.click(widget.hint() if rule == "three_in_a_row" else first_legal(widget.board))
    assert widget.status == ("Draw" if rule == "three_in_a_row" else "White wins")


def test_every_request_is_answered_even_if_it_fails(monkeypatch):
    widget, answers = play(opponent=None), []
    monkeypatch.setattr(widget, "send", answers.append)
    send(widget, type="click", point="h8", id=1)
    send(widget, type="click", point="z99", id=2)
    assert answers == [{"id": 1}, {"id": 2}]
    assert "z99" in widget.notice


def test_every_point_can_be_clicked_where_it_is_drawn():
    widget = play(gk.Board("b7", size=7), opponent=None)
    nodes = list(ElementTree.fromstring(widget._svg).iter())
    targets = {node.get("data-point"): node for node in nodes if "data-point" in node.attrib}
    (stone,) = (node for node in nodes if node.get("class") == "stone black")
    assert len(targets) == 49
    assert int(targets["b7"].get("x")) + 16 == int(stone.get("cx"))
    assert int(targets["b7"].get("y")) + 16 == int(stone.get("cy"))


@pytest.mark.parametrize("rule", RULES)
def test_an_agent_beats_a_careless_player(rule):
    widget = play(rule=rule, size=11, opponent="greedy", color="white")
    rng = np.random.default_rng(0)
    while not widget.board.is_over:
        assert widget.status.startswith("White (you) to move")
        widget.click(rng.choice(widget.board.legal_actions()))
    assert widget.status == "Black wins"


def test_the_seed_decides_a_named_opponent():
    def first_move(seed):
        return play(opponent="random", color="white", seed=seed).board.moves

    assert first_move(1) == first_move(1) != first_move(2)


def test_undo_takes_back_your_stone_and_the_answer():
    widget = play(rule="connect6", opponent=first_legal, color="white")
    assert widget.status == "White (you) to move, 2 stones"
    click(widget, "j10 k10")
    assert widget.board.moves == ["a19", "j10", "k10", "b19", "c19"]
    widget.undo()
    assert widget.board.moves == ["a19", "j10"]
    widget.undo()
    assert not widget._can_undo
    widget.undo()
    assert widget.board.moves == ["a19"]


def test_a_starting_board_is_copied_and_restart_returns_to_it():
    start = gk.Board("h8")
    widget = play(start, opponent=first_legal)
    assert widget.status == "White (you) to move"
    click(widget, "i9")
    assert start.moves == ["h8"]
    start.play("o1")
    widget.restart()
    widget.board.play("o2")
    assert widget.board.moves == ["h8"]


def test_an_opponent_cannot_change_the_game_and_is_shown_thinking():
    def meddler(board):
        seen.append((widget._thinking, widget.status))
        board.play("o1")
        return "a1"

    seen, widget = [], play(opponent=meddler)
    click(widget, "h8")
    assert widget.board.moves == ["h8", "a1"]
    assert seen == [(True, "White is thinking…")]
    assert not widget._thinking


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (RuntimeError("out of memory"), "(RuntimeError: out of memory)"),
        (KeyboardInterrupt(), "(KeyboardInterrupt)"),
        ("h8", "h8 is already occupied"),
        (999, "999"),
        (None, "TypeError"),
    ],
)
def test_a_failing_opponent_is_reported_and_asked_again(failure, cause):
    answers = [failure, "a1"]

    def opponent(board):
        answer = answers.pop(0)
        if isinstance(answer, BaseException):
            raise answer
        return answer

    widget = play(opponent=opponent)
    click(widget, "h8")
    assert cause in widget.notice
    assert (widget.board.moves, widget._thinking) == (["h8"], False)
    click(widget, "i9")
    assert (widget.board.moves, widget.notice) == (["h8", "a1"], "")


def test_a_slider_steps_through_a_record():
    game = Game("freestyle", 15, FIVE.split(), "black")
    widget = play(game)
    assert (widget.board, widget.status) == (game.board(), "Move 9 of 9: l8. Black wins")
    widget.set_state({"ply": 2})
    assert (widget.board.moves, widget.status) == (["h8", "a1"], "Move 2 of 9: a1")
    assert len(marks(widget._svg, "stone")) == 2
    with pytest.raises(ValueError, match="ply must be from 0 to 9, not 10"):
        widget.ply = 10
    assert widget.ply == 2


def test_a_record_that_ends_on_a_foul_says_so():
    widget = play(Game("renju", 15, [*FOUL.split(), "j8"], "white"))
    assert widget.notice == "move 9: j8 is forbidden for black: double three"
    assert widget.status.endswith("White wins")
    widget.ply = 8
    assert widget.notice == ""


def test_records_with_passes_or_no_moves():
    assert play(Game("renju", 15, ["h8", "pass", "i8"])).board.to_array().sum() == 2
    assert play(Game("renju", 15, [])).status == "Move 0 of 0. No result is recorded"


def test_a_record_may_be_set_up_and_hold_passes_and_comments():
    start = gk.Board.from_stones("a1", "b1", "white", "three_in_a_row")
    comments = {0: "<b>Start</b>\x1b", 3: "End"}
    game = Game("three_in_a_row", 3, "b2 pass c3", start=start, comments=comments)
    widget = reviewed(play(game))
    assert [node.text for node in marks(widget._svg, "number")] == ["1", "3"]
    assert widget._comment == "End"
    widget.ply = 0
    assert (widget.board, widget._comment) == (start, "<b>Start</b>\ufffd")
    click(widget, "c1")
    assert widget._comment == ""


def test_the_curve_marks_the_mistakes_of_the_review():
    widget = reviewed(play(TIC_TAC_TOE))
    assert [move.number for move in gk.review(TIC_TAC_TOE) if move.blunder] == [2]
    (mistake,) = marks(widget._curve, "mistake")
    (line,) = marks(widget._curve, "values")
    points = [point.split() for point in line.get("d")[1:].split("L")]
    assert points[2] == [mistake.get("cx"), mistake.get("cy")]
    heights = [float(y) for _, y in points]
    assert heights[0] == heights[1] > heights[2] == heights[7]
    send(widget, type="mistake")
    assert widget.ply == 2
    assert reviewed(widget)._verdict.startswith("b3 loses the game: White's value goes from +0.00")
    assert len(marks(widget._svg, "better")) == 1
    assert "Black wins in 3 turns" in widget._table
    assert [node.text for node in marks(widget._svg, "ghost-number")] == list("34567")


def test_an_open_position_shows_its_candidates():
    widget = reviewed(play(Game("freestyle", 15, [])))
    assert [node.text for node in marks(widget._svg, "letter")] == ["A", "B", "C"]
    assert "for Black" in widget._table


def test_other_moves_are_tried_and_taken_back():
    widget = play(TIC_TAC_TOE)
    send(widget, type="go", ply=0)
    click(widget, "b2 c1 a1")
    assert (widget.ply, widget.status) == (1, "Trying c1 a1 after move 1")
    send(widget, type="next")
    send(widget, type="back")
    assert widget.board.moves == ["b2", "c1"]
    send(widget, type="return")
    assert (widget.board.moves, widget.status) == (["b2"], "Move 1 of 7: b2")
    click(widget, "c1")
    widget.ply = 3
    assert widget.board == TIC_TAC_TOE.board(3)


def test_a_move_can_be_tried_where_an_illegal_one_stops_the_record():
    widget = play(Game("freestyle", 15, "h8 h8 i9"))
    widget.ply = 2
    click(widget, "i9")
    assert widget.board.moves == ["h8", "i9"]


def test_a_foul_is_shown_as_the_losing_move():
    widget = reviewed(play(Game("renju", 7, "c4 a1 d4 a3 e5 a5 e3 g1 e4")))
    assert widget.status == "Move 9 of 9: e4. White wins"
    assert widget._verdict.startswith("e4 is forbidden and loses the game")
    assert (widget._table, len(marks(widget._svg, "foul"))) == ("", 1)
    assert "Move 9: -1.00 for Black" in widget._curve
    assert marks(widget._curve, "mistake")[-1].get("cx") == "390.0"


def test_the_green_frame_plays_the_better_move_in_the_place_of_the_mistake():
    widget = reviewed(play(TIC_TAC_TOE))
    send(widget, type="mistake")
    better = gk.review(TIC_TAC_TOE)[1].best
    click(widget, better)
    assert (widget.board.moves, widget.status) == (["b2", better], f"Trying {better} after move 1")


def test_a_tried_line_names_its_result():
    widget = play(Game("freestyle", 15, FIVE.split()[:-1]))
    click(widget, "g8")
    assert widget.status == "Trying g8 after move 8. Black wins"


def test_a_hint_goes_with_its_text():
    widget = play(gk.Board(FOUL, "renju"), opponent=None)
    widget.hint()
    click(widget, "j8")
    assert ("Hint" in widget._reason, marks(widget._svg, "better")) == (False, [])


def test_tried_moves_are_variations_and_leave_the_record_as_it_was(tmp_path):
    game = Game("renju", 15, "h8 i9 i7", "white", {"black": "A"})
    widget = play(game)
    click(widget, "a1 a2")
    widget.ply = 1
    click(widget, "h9")
    widget.undo()
    assert (len(marks(widget._svg, "book")), "h9" in widget._book) == (1, True)
    gk.write_games(tmp_path / "a.sgf", widget.tree)
    main, *tried = gk.read_games(tmp_path / "a.sgf", variations=True)
    assert (main, main.meta) == (game, game.meta)
    assert [(" ".join(one.moves), one.result) for one in tried] == [
        ("h8 i9 i7 a1 a2", None),
        ("h8 h9", None),
    ]


def test_a_book_is_marked_and_followed():
    text = "(;GM[4];B[hh]LB[hg:<i>][aa:a long text](;W[hg];B[jf])(;W[ig]C[Indirect];B[ii];W[aa]))"
    [tree] = gk.read_trees(text=text)
    with pytest.raises(ValueError, match="rule="):
        play(tree)
    widget = play(tree["h8"], rule="renju")
    assert [node.text for node in marks(widget._svg, "book-label")] == ["<i>", "•"]
    assert [node.text for node in marks(widget._svg, "point-label")] == ["a l…"]
    assert marks(widget._svg, "caption")[-1].text == "Rule: Renju"
    assert "<i>" not in widget._book
    click(widget, "i9")
    assert (widget.status, widget._comment) == ("Move 2 of 4: i9", "Indirect")
    click(widget, "j8")
    assert widget.status == "Trying j8 after move 2"
    assert list(tree["h8 i9"].children) == ["i7", "j8"]


def test_merged_games_are_marked_with_their_scores_in_any_orientation():
    texts = ["h8 i9 i7 1-0", "h8 i9 i7 draw", "h8 i9 j8 0-1"]
    widget = play(GameTree.from_games(Game("renju", 15, text) for text in texts))
    click(widget, "h8 g7")
    assert widget.status == "Move 2 of 3: g7"
    assert [node.text for node in marks(widget._svg, "book-label")] == ["75%", "0%"]


def test_the_board_answers_during_a_review_and_outlives_its_failure(monkeypatch):
    def slow_review(game, nodes):
        released.wait()
        raise MemoryError

    released = threading.Event()
    monkeypatch.setattr(replay, "review", slow_review)
    widget = play(TIC_TAC_TOE)
    try:
        send(widget, type="review")
        send(widget, type="back")
        assert (widget.ply, len(marks(widget._curve, "reviewing"))) == (6, 1)
    finally:
        released.set()
    assert reviewed(widget).notice == "That failed (MemoryError)."


def test_where_widgets_are_not_shown_the_position_is():
    widget = play(size=7, opponent=None)
    click(widget, "d4")
    data, _ = widget._repr_mimebundle_()
    assert len(marks(data["image/svg+xml"], "stone")) == 1
    assert data["text/plain"].startswith(f"{widget.board}\nWhite to move\n")


def test_players_names_stay_text():
    widget = play(Game("renju", 15, ["h8"], meta={"black": "<script>&\x00", "white": "棋"}))
    text = "".join(ElementTree.fromstring(widget._svg).itertext())
    assert "Black: <script>&\ufffd\nWhite: 棋" in text


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"rule": "chess"}, ValueError, "chess"),
        ({"size": 27}, ValueError, "27"),
        ({"color": "red"}, ValueError, "color must be"),
        ({"opponent": "nobody"}, ValueError, "nobody"),
        ({"opponent": 3}, TypeError, "opponent must be"),
        ({"start": "renju"}, TypeError, "rule="),
        ({"start": Game("renju", 15, []), "opponent": "greedy"}, ValueError, "only replayed"),
        ({"start": gk.Board(), "rule": "renju"}, ValueError, "start has rule 'freestyle'"),
    ],
)
def test_bad_options_are_explained(options, error, message):
    with pytest.raises(error, match=message):
        play(**options)


def test_the_missing_extra_is_named():
    output = run_python("""
import sys
sys.modules["anywidget"] = None
from gomokit._display.widget import play
try:
    play()
except ImportError as error:
    print(error)
""")
    assert 'pip install "gomokit[notebook]"' in output
