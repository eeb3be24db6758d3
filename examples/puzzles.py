"""Mines puzzles with one solution from self-play, grades them, and saves their proofs as SGF."""

import argparse

import gomokit as gk

NODES = 20_000
# By the turns that the win takes, at most.
GRADES = {"easy": 4, "medium": 6, "hard": 9}


def has_one_solution(board: gk.Board, first: str) -> bool:
    """Whether a search finds no win that starts otherwise."""
    return gk.analyse(board, 10 * NODES, exclude=[first]).value < 1


def puzzle_in(game: gk.Game) -> gk.GameTree | None:
    """The earliest position of the game that makes a puzzle."""
    boards = [board for board, _ in game.positions()]
    solutions = gk.solve(boards, "threats", shortest=True, nodes=NODES)
    for board, solution in zip(boards, solutions, strict=True):
        turns = solution.turns or 0
        if not (3 <= turns <= GRADES["hard"] and has_one_solution(board, solution.line[0])):
            continue
        proof = solution.tree()
        grade = next(grade for grade, most in GRADES.items() if turns <= most)
        proof.comment += f" Grade: {grade}. Lines: {sum(1 for _ in proof.games())}."
        return proof
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", default="puzzles.sgf")
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--rule", default="renju")
    options = parser.parse_args()

    player = gk.agents.Engine(300)
    games = gk.generate(None, options.games, options.rule, player, seed=0).games()
    puzzles = [puzzle for puzzle in map(puzzle_in, games) if puzzle]
    for puzzle in puzzles:
        print(f"{next(iter(puzzle.children)):>4}  {puzzle.comment}")
    print(f"Saved {gk.write_games(options.path, puzzles)} puzzles to {options.path}")


if __name__ == "__main__":
    main()
