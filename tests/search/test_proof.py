"""`Solution.tree`, against the rules as they read: every legal reply is tried."""

from itertools import combinations, product

import numpy as np
import pytest
from support import labelled, replayed

import gomokit as gk
from gomokit._search import proof

DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]
OTHER = {"black": "white", "white": "black"}


class Literal:
    """Stones in a dictionary by (row, column), judged by walking the grid."""

    def __init__(self, board):
        self.rule, self.size = board.rule, board.size
        self.row, self.turn = (6, 2) if board.rule == "connect6" else (5, 1)
        grid = np.ndenumerate(board.to_array())
        self.stones = {at: "black" if cell > 0 else "white" for at, cell in grid if cell}
        self.points = list(product(range(self.size), repeat=2))
        lines = (self.along(at, step, range(self.row)) for at in self.points for step in DIRECTIONS)
        self.windows = [line for line in lines if all(0 <= x < self.size for x in line[-1])]

    def along(self, at, step, distances):
        return [(at[0] + n * step[0], at[1] + n * step[1]) for n in distances]

    def is_empty(self, at):
        return at not in self.stones and all(0 <= x < self.size for x in at)

    def with_stones(self, points, color, question):
        self.stones |= dict.fromkeys(points, color)
        try:
            return question()
        finally:
            for at in points:
                del self.stones[at]

    def run(self, at, step):
        """The length of the unbroken row through a stone, and the points beyond its ends."""
        low = high = 0
        while self.stones.get(self.along(at, step, [low])[0]) == self.stones[at]:
            low -= 1
        while self.stones.get(self.along(at, step, [high])[0]) == self.stones[at]:
            high += 1
        return high - low - 1, self.along(at, step, [low, high])

    def is_win(self, at, steps=DIRECTIONS):
        color = self.stones[at]
        is_exact = self.rule in ("standard", "caro") or (self.rule, color) == ("renju", "black")
        for length, ends in (self.run(at, step) for step in steps):
            is_shut = self.rule == "caro" and all(self.stones.get(e) == OTHER[color] for e in ends)
            if (length == self.row if is_exact else length >= self.row) and not is_shut:
                return True
        return False

    def wins(self, points, color):
        return self.with_stones(points, color, lambda: any(map(self.is_win, points)))

    def winning_turns(self, color):
        found = set()
        for window in self.windows:
            missing = tuple(at for at in window if self.stones.get(at) != color)
            if len(missing) <= self.turn and all(map(self.is_empty, missing)):
                found |= {missing} if self.wins(missing, color) else set()
        return found

    def is_legal(self, at, color):
        may_foul = (self.rule, color) == ("renju", "black")
        return self.is_empty(at) and not (may_foul and self.with_stones([at], color, self.foul(at)))

    def foul(self, at):
        def fives(step):
            """The points that would make five with the stone at `at`."""
            near = filter(self.is_empty, self.along(at, step, range(-4, 5)))
            five = lambda: self.is_win(at, [step])  # noqa: E731
            return [point for point in near if self.with_stones([point], "black", five)]

        def is_straight_four(step):
            length, ends = self.run(at, step)
            return length == 4 and fives(step) == ends

        def is_three(step):
            return any(
                self.with_stones([point], "black", lambda: is_straight_four(step))
                and not self.wins([point], "black")
                and self.is_legal(point, "black")
                for point in filter(self.is_empty, self.along(at, step, range(-3, 4)))
            )

        def judge():
            if self.is_win(at):
                return False
            near = {step: self.along(at, step, range(-4, 5)) for step in DIRECTIONS}
            steps = [s for s in near if [self.stones.get(p) for p in near[s]].count("black") > 2]
            fours = {step: 1 if is_straight_four(step) else len(fives(step)) for step in steps}
            is_overline = any(self.run(at, step)[0] > 5 for step in steps)
            threes = [step for step in steps if not fours[step] and is_three(step)]
            return is_overline or sum(fours.values()) > 1 or len(threes) > 1

        return judge


def turns_of(node, board, stones):
    """The tree's turns from `node`, each with the node after it."""
    for move, child in node.children.items() if node else ():
        at = divmod(board.action(move), board.size)
        if stones == 1 or not child.children:
            yield (at,), child
        else:
            yield from (((at, *rest), end) for rest, end in turns_of(child, board, 1))


def turns_to_win(literal, board, node):
    """Checks the attacker's turn. Off the tree, the solver may only suggest fours to check."""
    attacker, defender = board.to_move, OTHER[board.to_move]
    if board.stones_left == literal.turn and literal.winning_turns(attacker):
        return 1
    if node:
        [(attack, node)] = turns_of(node, board, board.stones_left)
    else:
        line = gk.solve(board, "vcf").line[: board.stones_left]
        attack = [divmod(board.action(move), board.size) for move in line]
    assert attack
    assert all(literal.is_legal(at, attacker) for at in attack)

    def defend():
        assert not literal.winning_turns(defender)
        threats = literal.winning_turns(attacker)
        assert node or threats
        answered = {frozenset(turn): end for turn, end in turns_of(node, board, literal.turn)}
        legal = [at for at in literal.points if literal.is_legal(at, defender)]
        longest = 1
        for reply in combinations(legal, literal.turn):

            def answer(reply=reply):
                left = (turn for turn in threats if all(map(literal.is_empty, turn)))
                if any(literal.wins(turn, attacker) for turn in left):
                    return 1
                after, following = board.copy(), answered.get(frozenset(reply))
                for at in (*attack, *reply):
                    after.play(at)
                turns = turns_to_win(literal, after, following)
                return turns if following else 1

            longest = max(longest, literal.with_stones(reply, defender, answer))
        return 1 + longest

    return literal.with_stones(attack, attacker, defend)


WINS = [
    ("freestyle", 8, "d5 b5 d3 b3 d4 d2 b2 e5 e4 f4 f3 g2"),
    ("freestyle", 8, "e4 a5 d5 f3 h3 f5 f4 c4 e3 h8 d2 g5"),
    ("standard", 8, "e5 c3 e3 c7 e4 e6 e8 c6 c5 a4 f2 d4"),
    ("renju", 9, "e5 d4 e4 c8 e3 e6 f5 d5 d3 g6"),
    ("caro", 9, "e5 f4 e3 c8 e4 e6 f5 c5 d3 g6"),
]


@pytest.mark.parametrize(("rule", "size", "moves"), WINS)
def test_a_proof_answers_every_legal_reply(rule, size, moves):
    board = gk.Board(moves, rule, size)
    assert gk.solve(board, "vcf").status == "no_win"
    solution = gk.solve(board, "threats")
    tree = solution.tree()
    assert (tree.board(), next(tree.games()).moves) == (board, solution.line)
    assert turns_to_win(Literal(board), board, tree) <= solution.turns


def test_a_win_by_double_threats():
    board = gk.Board.from_stones("c4 d4 e4 c5 d6 f6", "a1 h8", "black", "connect6", 8, 2)
    solution = gk.solve(board, "vcf")
    assert 2 <= turns_to_win(Literal(board), board, solution.tree()) <= solution.turns


def test_no_pair_of_stones_that_holds_is_left_out():
    board = gk.Board.from_stones("c4 d4 e4 f4 c5 d6", "b4 a1 e5 d2", "white", "connect6", 8, 2)
    pairs = list(combinations(map(board.name, board.legal_actions()), 2))
    found = gk.solve([replayed(board, pair) for pair in pairs], "vcf")
    holding = [sorted(pair) for pair, one in zip(pairs, found, strict=True) if one.status != "win"]
    assert sorted(map(sorted, proof._defences(board))) == sorted(holding) != []


def test_a_win_by_fours_is_one_line_and_may_end_on_a_forbidden_block(tmp_path):
    row = next(row for row in labelled("vcf") if row["id"] == "v255")
    board = gk.Board.from_stones(row["black"], row["white"], row["to_move"], row["rule"])
    solution = gk.solve(board, "vcf")
    gk.write_games(tmp_path / "a.sgf", solution.tree())
    [tree] = gk.read_trees(tmp_path / "a.sgf")
    assert [game.moves for game in tree.games()] == [solution.line]
    assert turns_to_win(Literal(board), tree.board(), tree) <= solution.turns


def test_the_checker_notices_a_defence_without_its_answer():
    solution = gk.solve(gk.Board(WINS[1][2], size=8), "threats")
    [main_line] = gk.read_trees(text=" ".join(solution.line), size=8)
    with pytest.raises(AssertionError):
        turns_to_win(Literal(solution.board), solution.board, main_line)


def test_only_a_win_has_a_proof():
    with pytest.raises(ValueError, match="status is 'no_win'"):
        gk.solve(gk.Board("h8 a1"), "vcf").tree()
