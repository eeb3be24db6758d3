"""Prints openings of 6x6 four in a row that are exact draws, no two alike up to symmetry.

Nineteen of twenty random openings there are won, so gomokit ships this list as its balanced ones:
`python examples/drawn_openings.py > src/play/opening/draws_6x6.txt`
"""

import argparse

import numpy as np

import gomokit as gk

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--count", type=int, default=3000)
count = parser.parse_args().count

rng, seen = np.random.default_rng(0), set[int]()
while len(seen) < count:
    env = gk.Env("four_in_a_row", opponent=None, opening=int(rng.integers(5, 8)), threads=1)
    env.reset(seed=int(rng.integers(2**32)))
    board = env.board
    for action in rng.permutation(np.flatnonzero(gk.exact_values(board) == 0)):
        board.play(action)
        # A threat would leave the first move of the game no choice.
        is_quiet = np.count_nonzero(gk.priors(board)) == len(board.legal_actions())
        if is_quiet and board.canonical_key not in seen:
            seen.add(board.canonical_key)
            print(*board.moves, flush=True)
            break
        board.undo()
