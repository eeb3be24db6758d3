"""A win of `solve` as a tree: every defence that does not lose to fours, each with its answer."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from gomokit._core import Board, continued
from gomokit._search.results import Solution
from gomokit._search.scoring import solve
from gomokit._search.wording import wins
from gomokit.records import Game, GameTree
from gomokit.records._line import root_of
from gomokit.records._node import Header, Node
from gomokit.records._notation import PASS

# What follows a position, by the next stone. Lines that transpose share what follows.
_Plan: TypeAlias = dict[str, "_Plan"]

# A reply whose search for fours runs out counts as a defence, which costs only a longer tree.
_FOURS_NODES = 20_000
# An answer's search gets each budget in turn, until it finds a win as quick as the proof promises.
_ANSWER_NODES = (5_000, 100_000, 2_000_000, 40_000_000)


def proof_tree(solution: Solution) -> GameTree:
    board, method, turns = solution.board, solution.method, solution.turns
    if solution.status != "win":
        raise ValueError(f"only a win has a proof, and the status is {solution.status!r}")
    if board is None or method is None or turns is None:
        raise ValueError("this solution does not know its board; solve the position again")
    stones = board.to_array().ravel()
    black, white = ((stones == sign).nonzero()[0] for sign in (1, -1))
    start = Board.from_stones(
        black, white, board.to_move, board.rule, board.size, board.stones_left
    )

    root = _PlanNode().follow(_Planner(method).attack(start, solution.line, turns), start)
    root.properties = root_of(Game(start.rule, start.size, [], start=start)).properties
    root.comment = f"{wins(start.to_move, turns)}."
    return GameTree._of(Header(start.rule, start.size), root)


class _PlanNode(Node):
    """Makes its children on demand, since a defender's spare fours come in very many orders."""

    __slots__ = ("_board", "_plan")

    def follow(self, plan: _Plan, board: Board) -> _PlanNode:
        self._plan: _Plan | None = plan
        self._board = board
        return self

    def branches(self, keep: bool = True) -> list[Node]:
        if self._plan is None:
            return self.children
        children: list[Node] = []
        for move, plan in self._plan.items():
            child = _PlanNode(self, self._board.to_move, move)
            child.is_variation = bool(children)
            children.append(child.follow(plan, continued(self._board, [move])))
        if keep:
            self.children, self._plan = children, None
        return children


class _Planner:
    def __init__(self, method: str) -> None:
        self._method = method
        # By the key of a position with the attacker to move: the turns it needs, and how.
        self._known: dict[int, tuple[int, _Plan]] = {}

    def attack(self, board: Board, line: list[str], turns: int) -> _Plan:
        """The plan for a win in `turns`, of which `line` shows the main defence."""
        attack, line = line[: board.stones_left], line[board.stones_left :]
        after = continued(board, attack)
        plan: _Plan = {}
        replies = _inserted(plan, attack, {})
        if line:
            main, line = line[: after.stones_left], line[after.stones_left :]
            _inserted(replies, main, self.attack(continued(after, main), line, turns - 1))
            for reply in _defences(after):
                if set(reply) != set(main):
                    _inserted(replies, reply, self._answer(continued(after, reply), turns - 1))
        self._known[board.key] = turns, plan
        return plan

    def _answer(self, board: Board, turns: int) -> _Plan:
        if board.key in self._known and self._known[board.key][0] <= turns:
            return self._known[board.key][1]
        for nodes in _ANSWER_NODES:
            found = solve(board, self._method, shortest=True, nodes=nodes, threads=1)
            if found.status == "no_win" or found.shortest or (found.turns or turns + 1) <= turns:
                break
        if found.turns is None:
            raise RuntimeError(f"no answer was found to the defence {' '.join(board.moves)}")
        return self.attack(board, found.line, found.turns)


def _inserted(plan: _Plan, stones: list[str], rest: _Plan) -> _Plan:
    """Puts `rest` after the stones of a turn, and returns it."""
    for stone in stones[:-1]:
        plan = plan.setdefault(stone, {})
    return plan.setdefault(stones[-1], rest)


def _defences(board: Board) -> list[list[str]]:
    """The mover's turns after which the opponent has no win by fours."""
    replies = list({frozenset(reply): reply for reply in _replies(board)}.values())
    found = solve([continued(board, reply) for reply in replies], "vcf", nodes=_FOURS_NODES)
    return [reply for reply, one in zip(replies, found, strict=True) if one.status != "win"]


def _replies(board: Board) -> Iterator[list[str]]:
    """The mover's turns, without most of those that leave the opponent a row to complete."""
    threat = solve(continued(board, [PASS] * board.stones_left), "vcf", nodes=_FOURS_NODES)
    points = list(map(board.name, board.legal_actions()))
    # In caro a row can also be stopped beyond its ends.
    if threat.turns == 1 and board.rule != "caro":
        points = [point for point in points if point in threat.line]
    for point in points:
        after = continued(board, [point])
        if board.stones_left == 1 or after.is_over:
            yield [point]
        else:
            yield from ([point, *rest] for rest in _replies(after))
