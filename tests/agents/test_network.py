"""The built-in network against its definition, and its priors."""

from functools import cache
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from support import RULES, raw_priors, undecided

import gomokit as gk
from gomokit.agents import Engine

WEIGHTS = Path(__file__).parents[2] / "src/eval/weights.safetensors"
ROWS = {line: row for row, line in enumerate(combinations_with_replacement(range(1, 64), 2))}
OLD_WEIGHTS = Path(__file__).parents[1] / "released/3412316/weights.safetensors"
STEPS = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])
OPEN = "h8 i9 j8 g7"


def side(grid, point, step, sign):
    number = 0
    for distance in range(5):
        row, col = np.add(point, np.multiply(step, distance + 1))
        if not (0 <= row < len(grid) and 0 <= col < len(grid)) or grid[row, col] == -sign:
            return number | 1 << distance
        number |= int(grid[row, col] == sign) << distance
    return number | 32


def ring(grid, point, sign):
    """The smallest image of the stones that are a knight's move away."""
    padded, images = np.pad(grid, 2)[point[0] : point[0] + 5, point[1] : point[1] + 5], []
    for k in range(8):
        seen = gk.transform(padded, k)[[0, 1, 3, 4, 4, 3, 1, 0], [3, 4, 4, 3, 1, 0, 0, 1]]
        images.append(int((seen == sign) @ 2 ** np.arange(8)))
    return min(images)


@cache
def ring_rows():
    grids = np.zeros((256, 5, 5), np.int8)
    bits = np.arange(256)[:, None] >> np.arange(8) & 1
    grids[:, [0, 1, 3, 4, 4, 3, 1, 0], [3, 4, 4, 3, 1, 0, 0, 1]] = bits
    return sorted({ring(grid, (2, 2), 1) for grid in grids})


def layer(weights, inputs):
    return inputs @ weights[:-1] + weights[-1]


def point_channels(board, parts):
    grid, is_white = board.to_array(), int(board.to_move == "white")
    lines, knights = np.zeros((2, *grid.shape, 64))
    for point, color in product(map(tuple, np.argwhere(grid == 0)), (0, 1)):
        sign, table, turn = 1 - 2 * color, color % len(parts["lines"]), 32 * (color != is_white)
        for step in STEPS:
            line = tuple(sorted(side(grid, point, way * step, sign) for way in (1, -1)))
            lines[point] += np.roll(parts["lines"][table, ROWS[line]], turn)
        if "knights" in parts:
            row = ring_rows().index(ring(grid, point, sign))
            knights[point] += np.roll(parts["knights"][table, row], turn)
    sums = (lines.clip(-128, 127) + knights).clip(max=127)
    return (sums - np.tile(parts["thresholds"], 2)).clip(0).reshape(-1, 64)


def parts_of(board, path):
    role = int(board.to_move == "white") if board.rule == "renju" else board.stones_left - 1
    tensors = load_file(path).items()
    return {name.split(".")[1]: one for name, one in tensors if board.rule in name}, role


def by_definition(board):
    """The value and each point's logit, as docs/engine.md gives them."""
    parts, role = parts_of(board, WEIGHTS)
    cells = board.to_array().ravel() * (1 if board.to_move == "black" else -1)
    channels, length = point_channels(board, parts), 6 if board.rule == "connect6" else 5
    sums, logits = np.zeros((3, 64)), np.zeros(len(cells))
    sums[0] = channels.sum(0)
    for start, step, whose in product(np.ndindex(board.size, board.size), STEPS, (0, 1)):
        points = start + np.arange(length)[:, None] * step
        if points.min() < 0 or points.max() >= board.size:
            continue
        window = points @ [board.size, 1]
        gaps = (cells[window] == 0).sum()
        if 1 <= gaps <= 4 and 2 * whose - 1 not in cells[window]:
            total = channels[window].sum(0).clip(max=255)
            its = (total - parts["window_thresholds"][role, whose, gaps - 1]).clip(0)
            sums[1 + whose] += its
            logits[window] += its @ parts["window_policy"][role, whose, gaps - 1]
    first = layer(parts["first"][role], np.sqrt(sums.ravel() + 16) - 8).clip(0)
    value = np.tanh(layer(parts["scores"][role, 1], layer(parts["second"][role], first).clip(0)))
    return value, logits + channels @ layer(parts["policy"][role], first[:32])


def by_old_definition(board):
    """The same for a file of version 0.1, and the value by which it searches."""
    parts, role = parts_of(board, OLD_WEIGHTS)
    channels = point_channels(board, parts)
    first = [layer(one, np.sqrt(channels.sum(0) + 16)).clip(0) for one in parts["first"][role]]
    searching, value = (
        np.tanh(layer(scores, layer(second, units).clip(0)))
        for units, second, scores in zip(
            first, parts["second"][role], parts["scores"][role], strict=True
        )
    )
    return value, channels @ layer(parts["policy"][role], first[0]), searching


def assert_judged(board, value, logits, weights=None):
    assert gk.evaluate(board, weights=weights) == pytest.approx(value, abs=0.015)
    priors = raw_priors(board, weights)
    odds = np.exp(logits) * (priors > 0)
    np.testing.assert_allclose(priors, odds / odds.sum(), rtol=0.15)


@pytest.mark.parametrize(("rule", "size"), [*product(RULES, [9]), ("renju", 15), ("caro", 23)])
def test_the_network_is_as_defined(rule, size):
    boards = undecided(rule, size, 4 if size < 15 else 1)
    assert boards
    for board in boards:
        assert_judged(board, *by_definition(board))


def test_a_file_of_an_earlier_release_means_what_it_did():
    for board in undecided("freestyle", 11, 4):
        value, logits, _ = by_old_definition(board)
        assert_judged(board, value, logits, OLD_WEIGHTS)
    # With no time to search, the network's own answer is left.
    found = Engine(seconds=1e-9, weights=OLD_WEIGHTS).analyse(board := gk.Board(OPEN))
    assert found.value == pytest.approx(by_old_definition(board)[2], abs=0.015)


def test_priors_share_only_the_likeliest_moves_anew():
    boards = [one for one in undecided("renju", 15, 30) if (gk.priors(one) > 0).sum() > 12]
    raw, priors = raw_priors(boards), gk.priors(boards)
    is_changed = ~np.isclose(priors, raw, rtol=1e-3, atol=1e-9)
    assert is_changed.any(1).mean() > 0.5
    assert (raw >= np.sort(raw)[:, [-5]])[is_changed].all()


def test_priors_prefer_the_move_that_wins_soonest():
    board = gk.Board("h8 a1 i8 a3 j8 o1 c3 o3 c4 o15 d5 a15 e5 m15")
    priors = gk.priors(board)
    assert priors[[board.action("g8"), board.action("k8")]].sum() > 0.99


@pytest.mark.parametrize("size", [9, 15, 20])
def test_the_first_stone_goes_to_the_middle(size):
    row, col = divmod(gk.priors(gk.Board(size=size)).argmax(), size)
    assert {row, col} <= {(size - 1) // 2, size // 2}
