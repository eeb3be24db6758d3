"""The built-in network against its definition, other weights, and what an engine remembers."""

import copy
import pickle
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support import RULES, game_positions

import gomokit as gk
from gomokit.agents import Engine

WEIGHTS = Path(__file__).parents[2] / "src/eval/weights.safetensors"
ROWS = {line: row for row, line in enumerate(combinations_with_replacement(range(1, 64), 2))}
OPEN = "h8 i9 j8 g7"


def side(grid, point, step, sign):
    number = 0
    for distance in range(5):
        row, col = np.add(point, np.multiply(step, distance + 1))
        if not (0 <= row < len(grid) and 0 <= col < len(grid)) or grid[row, col] == -sign:
            return number | 1 << distance
        number |= int(grid[row, col] == sign) << distance
    return number | 32


def by_definition(board, tensors):
    """The value and each point's logit before moves are compared, as docs/engine.md gives them."""
    parts = {name.split(".")[1]: one for name, one in tensors.items() if board.rule in name}
    grid, is_white = board.to_array(), int(board.to_move == "white")
    role = is_white if board.rule == "renju" else board.stones_left - 1
    channels = np.zeros((*grid.shape, 64))
    for point, color in product(map(tuple, np.argwhere(grid == 0)), (0, 1)):
        for step in np.array([(0, 1), (1, 0), (1, 1), (1, -1)]):
            line = tuple(sorted(side(grid, point, way * step, 1 - 2 * color) for way in (1, -1)))
            row = parts["lines"][color % len(parts["lines"]), ROWS[line]]
            channels[point] += row if color == is_white else np.roll(row, 32)
    channels = (channels.clip(max=127) - np.tile(parts["thresholds"], 2)).clip(0).reshape(-1, 64)

    def layer(weights, inputs):
        return inputs @ weights[:-1] + weights[-1]

    first, second, scores = (parts[name][role] for name in ("first", "second", "scores"))
    searching, calibrated = (layer(one, np.sqrt(channels.sum(0) + 16)).clip(0) for one in first)
    value = np.tanh(layer(scores[1], layer(second[1], calibrated).clip(0)))
    return value, channels @ layer(parts["policy"][role], searching)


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
    boards, tensors = undecided(rule, size, 4 if size < 15 else 1), load_file(WEIGHTS)
    assert boards
    for board in boards:
        (value, logits), priors = by_definition(board, tensors), gk.priors(board)
        assert gk.evaluate(board) == pytest.approx(value, abs=0.005)
        odds = np.exp(logits) * (priors > 0)
        # The five likeliest moves share their probability anew.
        others = (priors > 0) & (logits < np.sort(logits[priors > 0])[-5:][0] - 0.1)
        np.testing.assert_allclose(priors[others], odds[others] / odds.sum(), rtol=0.15)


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


def test_a_copy_needs_no_file(changed):
    path, board = changed({"freestyle.policy": np.negative}), gk.Board(OPEN)
    engine = Engine(100, weights=str(path))
    stored = pickle.dumps(engine)
    path.unlink()
    assert (pickle.loads(stored)(board), pickle.loads(stored).weights) == (engine(board), str(path))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"renju.first": None}, "renju.first is missing"),
        ({"extra": lambda _: np.zeros(1)}, '"extra" is no part of the network'),
        ({"caro.second": lambda one: one.astype(float)}, r"must be F32 \[1, 2, 33, 16\], not F64"),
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
        lambda: gk.generate(None, 1, player=engine, **options),
        lambda: gk.arena(engine, "random", 2, **options),
    ]:
        with pytest.raises(ValueError, match=f"for caro, not for {rule}"):
            use()


def test_the_largest_weights_overflow_nothing(changed):
    parts = {
        "lines": 31,
        "thresholds": 0,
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
