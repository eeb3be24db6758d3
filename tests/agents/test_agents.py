import pickle

import pytest
from support import RULES, diagram

import gomokit as gk


def choices(name, board):
    return {board.name(gk.agents.get(name, seed)(board)) for seed in range(80)}


BLOCKER_CASES = {
    "blocks a three at either end, before extending its own": """
        . . . . . . . .
        . . . . . . * .
        . . . . . O . .
        . . . . O . . .
        . . . O . . . .
        . . * . . . . .
        . . . X X X . .
        . . . . . . . .
    """,
    "blocks the gap of a broken three": """
        . . . . . . . .
        . O . . . . . .
        . O . . . . . .
        . * . . . . . .
        . O . . . . . .
        . . . . . . . .
        . . . . . . . .
        . . . . . . . X
    """,
    "blocks a three against the edge at its free end": """
        . . . . . . .
        . . . . . . .
        . . X X . . .
        . . . . . . .
        . . . . . . .
        . . . . . . .
        . . . * O O O
    """,
    "ignores a three that cannot grow, and extends its longest line": """
        . . O . . . . .
        . O . . . . . .
        O . . . . . . .
        . . . . . . . .
        . . * X X X * .
        . . . . . . . .
        . . . . . . . .
        X X . . . . . .
    """,
    "stops a four before a three": """
        O O * O O . .
        . . . . . . .
        . . . . . . .
        . . . . . . .
        . . O O O . .
        . . . . . . .
        . . X X X . .
    """,
    "wins rather than blocks": """
        O O O O . . .
        . . . . . . .
        . . . . . . .
        . . . . . . .
        . . . . . . .
        . . . . . . .
        . X X * X X .
    """,
}


@pytest.mark.parametrize("habit", BLOCKER_CASES)
def test_blocker(habit):
    board, marked = diagram(BLOCKER_CASES[habit])
    for k in range(8):
        expected = {gk.Board([point], size=board.size).transformed(k).moves[0] for point in marked}
        assert choices("blocker", board.transformed(k)) == expected


def test_blocker_stays_beside_its_own_last_stone_or_else_the_opponents():
    assert choices("blocker", gk.Board("o1 h8 a15 c2")) == {"a14", "b14", "b15"}
    assert choices("blocker", gk.Board("a1")) == {"a2", "b2", "b1"}
    assert choices("blocker", gk.Board()) == {"h8"}


def test_greedy_prefers_a_four_three_to_blocking_a_three():
    text = """
        . . . . . . . . .
        . . . . . . . . .
        O X X X * . . . .
        . . . . X . . . .
        . . . . X . . . .
        . . . . . . . . .
        . . . . . . . . .
        . . . . . . . . .
        . . . O O O . . .
    """
    board, marked = diagram(text)
    assert choices("greedy", board) == set(marked)


@pytest.mark.parametrize("name", ["random", "blocker", "greedy"])
def test_no_agent_blocks_on_a_forbidden_point_or_moves_after_the_end(name):
    board = gk.Board.from_stones("h8 i8 j9 j10 e3", "f4 g5 h6 i7", rule="renju")
    assert board.forbidden() == {"j8": "double_three"}
    assert "j8" not in choices(name, board)
    with pytest.raises(gk.IllegalMoveError, match="over"):
        gk.agents.get(name)(gk.Board("a1 b1 a2 b2 a3 b3 a4 b4 a5"))


def test_random_reaches_every_legal_point():
    board, agent = gk.Board("a1 e5", size=9), gk.agents.get("random")
    assert {agent(board) for _ in range(2000)} == set(board.legal_actions())


def test_a_pickled_agent_continues_its_stream():
    agent, board = gk.agents.get("random", seed=5), gk.Board()
    agent(board)
    twin = pickle.loads(pickle.dumps(agent))
    assert [agent(board) for _ in range(9)] == [twin(board) for _ in range(9)]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("stronger", "weaker", "least"), [("blocker", "random", 0.95), ("greedy", "blocker", 0.75)]
)
def test_the_ladder(rule, stronger, weaker, least):
    score = gk.arena(stronger, weaker, 200, rule, opening=4, progress=False).score
    assert score >= least
