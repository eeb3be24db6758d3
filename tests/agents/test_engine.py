"""Other weights, what an engine remembers, and the tree search with the built-in network."""

import copy
import pickle
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support import RULES, raw_priors, undecided

import gomokit as gk
from gomokit.agents import Engine, Policy

WEIGHTS = Path(__file__).parents[2] / "src/eval/weights.safetensors"
OPEN = "h8 i9 j8 g7"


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
    assert Policy(None).actions(boards, range(len(boards))) == list(raw_priors(boards).argmax(1))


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
def test_the_native_tree_search_is_that_of_any_evaluator(method):
    names = ["own", "opponent", "black_to_move"]

    def evaluator(planes):
        own, opposing, black = planes.astype(np.int8).swapaxes(0, 1)
        signs = 2 * black[:, 0, 0] - 1
        grids = (own - opposing) * signs[:, None, None]
        seen = [gk.Board.from_array(*one, rule="renju") for one in zip(grids, signs, strict=True)]
        return np.log(raw_priors(seen) + 1e-30), gk.evaluate(seen)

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
