"""The built-in network against its definition, other weights, and what an engine remembers."""

import copy
import pickle
from functools import cache, partial
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support import RULES, game_positions

import gomokit as gk
from gomokit.agents import Engine, Policy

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
    priors = gk.priors(board, weights=weights)
    odds = np.exp(logits) * (priors > 0)
    np.testing.assert_allclose(priors, odds / odds.sum(), rtol=0.15)


def undecided(rule, size, count):
    boards = game_positions(rule, size, 8 * count)
    return [board for board in boards if board.moves and 0 < abs(gk.evaluate(board)) < 1][:count]


@pytest.fixture
def changed(tmp_path):
    """Writes the built-in weights with some tensors replaced, or left out for None."""

    def write(changes, name="changed"):
        tensors = load_file(WEIGHTS)
        tensors |= {key: change and change(tensors.get(key)) for key, change in changes.items()}
        path = tmp_path / f"{name}.safetensors"
        save_file({key: one for key, one in tensors.items() if one is not None}, path)
        return path

    return write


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


def test_priors_prefer_the_move_that_wins_soonest():
    board = gk.Board("h8 a1 i8 a3 j8 o1 c3 o3 c4 o15 d5 a15 e5 m15")
    priors = gk.priors(board)
    assert priors[[board.action("g8"), board.action("k8")]].sum() > 0.99


@pytest.mark.parametrize("size", [9, 15, 20])
def test_the_first_stone_goes_to_the_middle(size):
    row, col = divmod(gk.priors(gk.Board(size=size)).argmax(), size)
    assert {row, col} <= {(size - 1) // 2, size // 2}


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 8e6


@pytest.mark.parametrize("rule", RULES)
def test_the_built_in_file_plays_as_the_built_in_engine(rule):
    for board in undecided(rule, 15, 3):
        assert Engine(800, weights=WEIGHTS).analyse(board) == Engine(800).analyse(board)


def test_other_weights_take_effect_everywhere(changed, tmp_path):
    path = changed({"freestyle.scores": np.negative, "freestyle.policy": np.negative})
    board, engine = gk.Board(OPEN), Engine(200, weights=path)
    usual = Engine(200).analyse(board)
    assert engine.analyse(board) != usual
    assert engine(board) != Engine(200)(board)
    assert engine.swap2(gk.Board()) != Engine(200).swap2(gk.Board())
    assert gk.arena(Engine(200), engine, 10, opening=3, progress=False).score > 0.8

    options = {"games": 2, "opening": 3, "seed": 0, "progress": False}
    games = [gk.generate(None, player=one, **options).games() for one in (engine, Engine(200))]
    assert next(games[0]).moves != next(games[1]).moves
    gk.generate(tmp_path / "data", player=engine, **options)
    with pytest.raises(gk.DatasetError, match="weights"):
        gk.generate(tmp_path / "data", player=Engine(200, weights=WEIGHTS), **options)

    engine.weights = None
    assert engine.analyse(board) == usual


NETWORK_AGENTS = [partial(Engine, 1), partial(gk.MCTS, None, 2), partial(Policy, None)]
CONTRARY = {"freestyle.policy": np.negative, "freestyle.window_policy": np.negative}


@pytest.mark.parametrize("make", NETWORK_AGENTS)
def test_weights_can_be_assigned_and_a_folder_keeps_to_one_set(make, changed, tmp_path):
    agent, board = make(), gk.Board(OPEN)
    options = {"player": agent, "opening": 2, "max_moves": 6, "progress": False}
    gk.generate(tmp_path / "data", 1, **options)
    agent.weights = changed(CONTRARY)
    assert agent(board) != make()(board)
    with pytest.raises(gk.DatasetError, match="weights"):
        gk.generate(tmp_path / "data", 2, **options)
    agent.weights = None
    assert agent(board) == make()(board)


def test_the_batch_functions_read_their_file_at_each_call(changed):
    board, path = gk.Board(OPEN), changed({})
    assert gk.evaluate(board, weights=path) == gk.evaluate(board) != 0
    changed({"freestyle.scores": np.negative} | CONTRARY)
    assert gk.evaluate(board, weights=path) == -gk.evaluate(board)
    assert gk.priors(board, weights=path).argmax() != gk.priors(board).argmax()


@pytest.mark.parametrize("rule", ["renju", "connect6", "four_in_a_row"])
def test_the_built_in_policy_plays_the_likeliest_move(rule):
    boards = [one for one in undecided(rule, 9, 20) if (gk.priors(one) > 0).sum() > 12]
    assert Policy(None).actions(boards, range(len(boards))) == list(gk.priors(boards).argmax(1))


@pytest.mark.parametrize("make", [gk.MCTS, Policy])
def test_weights_are_not_for_another_evaluator(make):
    with pytest.raises(ValueError, match="give None as the evaluator"):
        make(lambda planes: None, weights=WEIGHTS)


@pytest.mark.parametrize("make", NETWORK_AGENTS)
def test_a_copy_needs_no_file(make, changed):
    path, board = changed(CONTRARY), gk.Board(OPEN)
    engine = make(weights=str(path))
    stored = pickle.dumps(engine)
    path.unlink()
    assert (pickle.loads(stored)(board), pickle.loads(stored).weights) == (engine(board), str(path))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"renju.first": None}, "renju.first is missing"),
        ({"renju.knights": None}, "renju.knights is missing"),
        ({"extra": lambda _: np.zeros(1)}, '"extra" is no part of the network'),
        ({"caro.second": lambda one: one.astype(float)}, r"must be F32 \[1, 65, 32\], not F64"),
        ({"renju.lines": lambda one: one[:1]}, r"must be I8 \[2, 2016, 64\], not I8 \[1, "),
        ({"standard.lines": lambda one: one * 0 + 32}, "standard.lines holds 32"),
        ({"caro.thresholds": lambda one: one * 0 - 1}, "caro.thresholds holds -1"),
        ({"connect6.policy": lambda one: one * np.nan}, "connect6.policy holds NaN"),
        ({"extra": lambda _: np.zeros(2**20)}, "at most 8 MB"),
    ],
)
def test_bad_weights_are_refused(changed, changes, message):
    with pytest.raises(ValueError, match=f"changed.safetensors: .*{message}"):
        Engine(weights=changed(changes))


def test_what_is_no_file_of_weights_is_refused(tmp_path):
    whole, path = WEIGHTS.read_bytes(), tmp_path / "bad"
    for contents in b"", b"text\n" * 9, whole[:-1], whole + b"\n":
        path.write_bytes(contents)
        with pytest.raises(ValueError, match="no safetensors file"):
            Engine(weights=path)
    save_file({}, path)
    with pytest.raises(ValueError, match="no tensors"):
        Engine(weights=path)
    with pytest.raises(FileNotFoundError):
        Engine(weights=tmp_path / "absent")
    with pytest.raises(TypeError, match="path of a file"):
        Engine(weights=3)


@pytest.mark.parametrize("rule", ["renju", "four_in_a_row"])
def test_a_rule_that_the_weights_lack_is_refused(changed, rule):
    engine = Engine(50, weights=changed({n: None for n in load_file(WEIGHTS) if "caro" not in n}))
    board, options = gk.Board("c3", rule), {"rule": rule, "opening": 1, "progress": False}
    for use in [
        lambda: engine(board),
        lambda: engine.analyse(board),
        lambda: gk.evaluate(board, weights=engine.weights),
        lambda: gk.priors(board, weights=engine.weights),
        lambda: Policy(None, weights=engine.weights)(board),
        lambda: gk.MCTS(None, weights=engine.weights).search(board),
        lambda: gk.generate(None, 1, player=gk.MCTS(None, weights=engine.weights), **options),
        lambda: gk.generate(None, 1, player=engine, **options),
        lambda: gk.arena(engine, "random", 2, **options),
    ]:
        with pytest.raises(ValueError, match=f"for caro, not for {rule}"):
            use()


def test_the_largest_weights_overflow_nothing(changed):
    parts = {
        "lines": 31,
        "knights": 31,
        "thresholds": 0,
        "window_thresholds": 0,
        "window_policy": 1e6,
        "first": 1e6,
        "second": 1e6,
        "scores": 1e6,
        "policy": 1e6,
    }
    most = {f"caro.{name}": lambda one, to=to: np.full_like(one, to) for name, to in parts.items()}
    found = Engine(3000, weights=changed(most)).analyse(gk.Board(OPEN, "caro", 26))
    assert abs(found.value) < 1
    assert not found.proven


def test_only_a_timed_engine_builds_on_its_earlier_moves():
    boards = undecided("freestyle", 15, 12)
    # The nodes end each search long before the time does.
    for seconds, is_alike in (None, True), (100, False):
        engine = Engine(600, seconds)
        moves = [[engine(board) for board in boards] for _ in range(4)]
        assert (moves[0] == moves[-1]) == is_alike
        assert [copy.copy(engine)(board) for board in boards[:1]] == moves[0][:1]


def test_what_is_remembered_of_one_game_is_no_proof_in_another():
    moves, engine = "h8 a1 i8 a3 j8 a5 l8 o1 m8 o3", Engine(3000)
    for rule, size in product(["freestyle", "standard", "renju"], [15, 16]):
        board = gk.Board(moves, rule, size)
        board.play("pass")
        assert engine.analyse(board).proven == gk.analyse(board, 3000).proven


@pytest.mark.parametrize("method", ["gumbel", "puct"])
def test_the_native_tree_search_uses_priors_and_evaluate(method):
    names = ["own", "opponent", "black_to_move"]

    def evaluator(planes):
        own, opposing, black = planes.astype(np.int8).swapaxes(0, 1)
        signs = 2 * black[:, 0, 0] - 1
        grids, options = (
            (own - opposing) * signs[:, None, None],
            {"rule": "renju", "to_move": signs},
        )
        return np.log(gk.priors(grids, **options) + 1e-30), gk.evaluate(grids, **options)

    boards = undecided("renju", 15, 6)
    native = gk.MCTS(None, 24, method).search(boards)
    hosted = gk.MCTS(evaluator, 24, method, names).search(boards)
    np.testing.assert_array_equal(native.visits, hosted.visits)
    np.testing.assert_allclose(native.policy, hosted.policy, atol=1e-4)


@pytest.mark.parametrize("rule", ["renju", "connect6"])
def test_the_native_tree_search_labels_games_softly_on_any_threads(rule):
    def played(**options):
        data = gk.generate(None, 4, rule, gk.MCTS(None, 32), 3, seed=0, progress=False, **options)
        return next(data.batches(len(data), shuffle=False)).policy

    policy = played(threads=1)
    np.testing.assert_array_equal(policy, played(threads=2, parallel=3))
    assert (policy > 0).sum(1).mean() > 6


def test_the_native_tree_search_plays_well_and_keeps_to_its_time():
    assert gk.arena(gk.MCTS(None, 32), "greedy", 20, opening=3, progress=False).score > 0.8
    assert 0 < gk.MCTS(None, 10**7).search(gk.Board(OPEN), seconds=0.05).visits.sum() < 10**7


def test_the_native_tree_search_refuses_what_it_cannot_use():
    for options in {"planes": "patterns"}, {"pad": True}:
        with pytest.raises(ValueError, match="planes and pad are for an evaluator"):
            gk.MCTS(None, **options)


def test_labels_from_other_weights_are_named_and_kept_apart(changed, tmp_path):
    options = {"opening": 2, "progress": False}
    gk.generate(tmp_path / "data", 1, player=Engine(20, weights=changed({})), **options)
    with pytest.raises(ValueError, match="new folder"):
        gk.generate(tmp_path / "data", 2, player=Engine(20), **options)
    assert b"replaced by" in next(tmp_path.glob("data/*.parquet")).read_bytes()
