import pytest
from support import RULES, diagram, game_positions, labelled, replayed

import gomokit as gk

PUZZLES = labelled("vcf")
BOARDS = [gk.Board.from_stones(p["black"], p["white"], p["to_move"], p["rule"]) for p in PUZZLES]


def attacker_moves(board, line):
    """Replays a win, and counts the attacker's stones with the five that a trap leaves unplayed."""
    end = replayed(board, line)
    if end.is_over:
        assert end.winner == board.to_move
        return (len(line) + 1) // 2
    assert (board.rule, board.to_move, end.to_move) == ("renju", "white", "black")
    assert gk.evaluate(end) == -1
    assert end.forbidden()
    return (len(line) + 1) // 2 + 1


@pytest.mark.parametrize("k", range(8))
def test_every_labelled_verdict_in_every_orientation(k):
    boards = [board.transformed(k) for board in BOARDS]
    for puzzle, board, solution in zip(PUZZLES, boards, gk.solve(boards, "vcf"), strict=True):
        assert solution.status == ("win" if puzzle["vcf"] else "no_win"), puzzle["id"]
        if puzzle["vcf"]:
            assert attacker_moves(board, solution.line) >= puzzle["min_attacker_moves"]
        else:
            assert solution.line == []


def test_shortest_wins_have_the_labelled_lengths():
    solutions = gk.solve(BOARDS, "vcf", shortest=True)
    for puzzle, board, solution in zip(PUZZLES, BOARDS, solutions, strict=True):
        length = attacker_moves(board, solution.line) if solution.line else None
        assert (length, solution.shortest) == (puzzle["min_attacker_moves"], puzzle["vcf"])


def test_threes_find_every_win_by_fours():
    wins = [board for puzzle, board in zip(PUZZLES, BOARDS, strict=True) if puzzle["vcf"]]
    for board, solution in zip(wins, gk.solve(wins, "vct"), strict=True):
        assert attacker_moves(board, solution.line)


def test_a_spent_budget_is_unknown_and_never_no_win():
    statuses = {
        solution.status
        for p, solution in zip(PUZZLES, gk.solve(BOARDS, "vcf", nodes=3), strict=True)
        if p["vcf"] or "large_tree" in p["tags"]
    }
    assert statuses == {"unknown", "win"}


@pytest.mark.parametrize("rule", ["freestyle", "standard", "caro"])
def test_a_double_three_wins_by_threes_but_not_by_fours(rule):
    board = gk.Board("h8 a1 i8 a15 j9 o1 j10 o15", rule)
    assert gk.solve(board, "vcf").status == "no_win"
    assert (gk.solve(board).status, gk.solve(board).method) == ("win", "threats")
    solution = gk.solve(board, "vct", shortest=True)
    assert (attacker_moves(board, solution.line), solution.shortest) == (3, True)


def test_caro_fours_can_be_stopped_from_outside():
    text = """
        . . . . . . . . .
        . . . . . . . . .
        . . . . . . . . .
        . . . . . . . . .
        O . X X X . . O .
        . . . . . . . . .
        . . . . . . . . .
        . . . . . . . . .
        . . . . . . . . O
    """
    assert gk.solve(diagram(text)[0]).status == "win"
    assert gk.solve(diagram(text, "caro")[0], "vcf").status == "no_win"


def test_connect6_wins_by_double_threats():
    stones = {"white": "a1 a3 a5 s1 s3 s5 s19", "rule": "connect6", "stones_left": 2}
    board = gk.Board.from_stones("j10 k10 j11 k11 l12 j12", **stones)
    solution = gk.solve(board, "vcf", shortest=True)
    assert replayed(board, solution.line).winner == "black"
    assert gk.solve(gk.Board.from_stones("j10 k10", **stones), "vcf").status == "no_win"


@pytest.mark.parametrize("rule", RULES)
def test_results_do_not_depend_on_threads(rule):
    boards = game_positions(rule, 15, 30)
    alone = [gk.solve(board, "vct", nodes=5000) for board in boards]
    assert gk.solve(boards, "vct", nodes=5000, threads=3) == alone
    assert {"win", "no_win"} <= {solution.status for solution in alone}


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (["h8"], TypeError, "expected a Board"),
        ([[gk.Board(), 3]], TypeError, "position 1"),
        ([gk.Board(), "vcx"], ValueError, "unknown method"),
        ([gk.Board(), "vcf", False, 0], ValueError, "nodes must be at least 1"),
        ([gk.Board(), "vcf", False, 2.5], TypeError, "integer"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        gk.solve(*arguments)


def test_a_budget_is_not_taken_for_shortest():
    with pytest.raises(ValueError, match="shortest must be one of False, True, not 1000"):
        gk.solve(gk.Board(), "vct", 1000)


def test_threats_prove_a_win_that_needs_a_quiet_move():
    board = gk.Board("h6 f7 j6 f8 j7 f5 f6 g6 j8 j5 j9 j10 i7")
    assert gk.solve(board, "vct").status == "no_win"
    found = gk.solve(board, "threats")
    assert found.status == "win"
    assert attacker_moves(board, found.line) <= found.turns
