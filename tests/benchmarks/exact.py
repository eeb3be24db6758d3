"""Measures `exact_values` in seconds of one core: `python tests/benchmarks/exact.py`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, islice
from time import process_time

import numpy as np

import gomokit as gk

# The published values for the first player.
PUBLISHED = {
    ("three_in_a_row", 4): 1,
    ("four_in_a_row", 4): 0,
    ("four_in_a_row", 5): 0,
    ("four_in_a_row", 6): 1,
    ("freestyle", 6): 0,
    ("freestyle", 7): 0,
}
OTHERS = [("four_in_a_row", 7), ("standard", 7), ("caro", 7), ("renju", 5), ("connect6", 7)]
# The empty points of endgames on 15x15, and the budget for each.
ENDGAMES, ENDGAME_NODES = (40, 60, 80), 3_000_000


def games(rule: str, size: int) -> Iterator[list[gk.Board]]:
    """The unfinished positions of each game that `blocker` plays against itself."""
    for seed in count():
        agent, board, boards = gk.agents.get("blocker", seed=seed), gk.Board("", rule, size), []
        while not board.is_over:
            boards.append(board.copy())
            board.play(agent(board))
        yield boards


def empty_board(rule: str, size: int) -> None:
    start = process_time()
    value = gk.exact_values(gk.Board("", rule, size), threads=1).max()
    print(f"{rule:15}{size}x{size}{value:4.0f}{process_time() - start:9.3f} s", flush=True)
    if value != PUBLISHED.get((rule, size), value):
        raise SystemExit("that is not the published value")


def four_in_a_row(name: str, plies: slice) -> None:
    boards = list(islice((one for game in games("four_in_a_row", 6) for one in game[plies]), 1000))
    start = process_time()
    values = gk.exact_values(boards, threads=1)
    seconds, shares = process_time() - start, [(values == value).sum() for value in (1, 0, -1)]
    print(f"{name}: {seconds:.2f} s; {shares[0]} wins, {shares[1]} draws, {shares[2]} losses")


def endgames(rule: str, empty: int) -> str:
    ply, seconds = 15 * 15 - empty, []
    for board in islice((game[ply] for game in games(rule, 15) if len(game) > ply), 20):
        start = process_time()
        try:
            gk.exact_values(board, ENDGAME_NODES, threads=1)
        except ValueError:
            continue
        seconds.append(process_time() - start)
    return f"{len(seconds):6} ({1000 * np.median(seconds or [np.nan]):6.1f} ms)"


def main() -> None:
    print("Every move of an empty board, and the first player's value")
    for rule, size in [*PUBLISHED, *OTHERS]:
        empty_board(rule, size)
    print("\nEvery move of 1,000 positions of 6x6 four in a row, from games of blocker")
    four_in_a_row("six stones or more", slice(6, None))
    four_in_a_row("just six stones", slice(6, 7))
    print(f"\nOf 20 such endgames on 15x15, those solved in {ENDGAME_NODES:,} nodes (median time)")
    print(f"{'empty points':12}" + "".join(f"{empty:18}" for empty in ENDGAMES))
    for rule in "freestyle", "standard", "caro", "renju", "connect6":
        print(f"{rule:12}" + "".join(endgames(rule, empty) for empty in ENDGAMES), flush=True)


if __name__ == "__main__":
    main()
