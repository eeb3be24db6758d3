import pickle

import numpy as np
import pytest
from support import RULES, game_positions, replayed, shape_evaluator, uniform

import gomokit as gk

METHODS = ["gumbel", "puct"]


def tactic(rule, mover, own, other, stones_left=None):
    stones = (own, other) if mover == "black" else (other, own)
    return gk.Board.from_stones(*stones, mover, rule, 11, stones_left)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("mover", ["black", "white"])
@pytest.mark.parametrize("rule", RULES)
def test_wins_and_only_defences(rule, mover, method):
    row = "a6 b6 c6 e6 f6" if rule == "connect6" else "a6 b6 c6 e6"
    boards = [tactic(rule, mover, row, "k1", 1), tactic(rule, mover, "k1", row, 1)]
    if rule == "connect6":
        boards.append(tactic(rule, mover, "a6 b6 c6 e6", "k1", 2))
    result = gk.MCTS(uniform, 4, method, temperature=1).search(boards)
    assert [boards[0].name(action) for action in result.actions[:2]] == ["d6", "d6"]
    assert result.policy[:2, boards[0].action("d6")].tolist() == [1, 1]
    assert result.value[0] == 1
    if rule == "connect6":
        assert boards[2].name(result.actions[2]) in ("d6", "f6")
        assert result.value[2] == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("mover", ["black", "white"])
@pytest.mark.parametrize("rule", RULES)
def test_search_proves_a_win_that_the_evaluator_cannot_see(rule, mover, method):
    if rule == "connect6":  # The first of two stones, so the value must keep its sign.
        board = tactic(rule, mover, "d6 e6 f6 h4 h3 h5", "a1", 2)
    else:
        board = tactic(rule, mover, "d6 e6 f6", "a1")
    result = gk.MCTS(shape_evaluator, 600, method, "patterns", candidates=64).search(board)
    assert result.value == 1
    assert gk.analyse(after := replayed(board, [result.actions])).proven
    assert gk.analyse(after).value == (1 if after.to_move == mover else -1)


@pytest.mark.parametrize("method", METHODS)
def test_a_value_changes_sign_only_with_the_mover(method):
    def black_leads(planes):
        return uniform(planes)[0], planes[:, 3, 0, 0] - 0.5

    boards = [
        gk.Board(moves, "connect6", 9) for moves in ("e5", "e5 a1", "e5 a1 i9", "e5 a1 i9 a9")
    ]
    values = gk.MCTS(black_leads, 50, method).search(boards).value
    assert values.tolist() == pytest.approx([-0.5, -0.5, 0.5, 0.5], abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rule", RULES)
def test_results_are_legal_and_independent_of_threads(rule, method):
    boards = [board for board in game_positions(rule, 9, 300) if not board.is_over]
    options = {"symmetry": True, "temperature": 1, "quick_share": 0.5}
    searches = [
        gk.MCTS(shape_evaluator, 12, method, "patterns", threads=n, **options) for n in (1, 3)
    ]
    one, many = (mcts.search(boards) for mcts in searches)
    np.testing.assert_equal(vars(one), vars(many))
    legal = gk.legal_masks(boards)
    assert not one.policy[~legal].any()
    assert one.policy.sum(1) == pytest.approx(1, abs=1e-5)
    assert (one.policy[np.arange(len(boards)), one.actions] > 0).all()
    assert 0.3 < one.full.mean() < 0.7


@pytest.mark.parametrize("method", METHODS)
def test_leaves_of_all_games_share_each_call(method):
    sizes = []

    def counting(planes):
        assert planes.dtype == np.float32
        sizes.append(len(planes))
        return uniform(planes)

    gk.MCTS(counting, 10, method).search([gk.Board()] * 7)
    assert sizes == [7] * 11


@pytest.mark.parametrize("reuse", [True, False])
def test_a_subtree_is_kept_only_for_its_own_game(reuse):
    calls = []

    def counting(planes):
        calls.append(1)
        return uniform(planes)

    mcts, board = gk.MCTS(counting, 20, reuse=reuse), gk.Board("h8")
    board.play(mcts.search(board).actions)
    calls.clear()
    action = mcts.search(board).actions
    assert len(calls) == (20 if reuse else 21)
    calls.clear()
    mcts.search(gk.Board([*board.moves, action], "standard"))
    assert len(calls) == 21


def test_logits_are_turned_back_after_a_random_symmetry():
    boards = [gk.Board("c3 a9 d3 b7 e3", size=9)] * 16
    plain, turned = (
        gk.MCTS(shape_evaluator, 16, planes="patterns", symmetry=flag, noise=0).search(boards)
        for flag in (False, True)
    )
    assert turned.policy == pytest.approx(plain.policy, abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_noise_varies_between_games_and_calls_and_follows_the_seed(method):
    boards, mcts = [gk.Board()] * 30, gk.MCTS(uniform, 8, method, seed=1)
    first, second = mcts.search(boards).actions, mcts.search(boards).actions
    assert len(set(first)) > 20
    assert (first != second).sum() > 20
    assert np.array_equal(gk.MCTS(uniform, 8, method, seed=1).search(boards).actions, first)
    assert len(set(gk.MCTS(uniform, 8, method, noise=0).search(boards).actions)) == 1
    copy = pickle.loads(pickle.dumps(mcts))
    assert np.array_equal(copy.search(boards).policy, mcts.search(boards).policy)


def test_search_makes_a_stronger_agent_than_its_evaluator():
    policy = gk.agents.Policy(shape_evaluator, "patterns")
    mcts = gk.MCTS(shape_evaluator, 48, planes="patterns")
    match = gk.arena(mcts, policy, 40, size=9, opening=4, progress=False)
    assert match.score > 0.6
    assert not match.faults


def test_a_policy_opponent_is_batched_and_legal():
    sizes = []

    def counting(planes):
        sizes.append(len(planes))
        return shape_evaluator(planes)

    opponent = gk.agents.Policy(counting, "patterns", temperature=1)
    envs = gk.VectorEnv(32, "renju", 9, opponent, color="white")
    envs.reset(seed=0)
    assert sizes == [32]
    assert len({board.key for board in envs.boards}) > 10
    rewards = sum(envs.step(envs.sample_actions())[1].sum() for _ in range(40))
    assert rewards < -32


def spoilt(part, value):
    def evaluator(planes):
        answer = list(uniform(planes))
        answer[part] = value(answer[part])
        return answer

    return evaluator


@pytest.mark.parametrize("agent", [gk.MCTS, gk.agents.Policy])
@pytest.mark.parametrize(
    ("evaluator", "error", "message"),
    [
        (lambda planes: 1 / 0, ZeroDivisionError, "division"),
        (lambda planes: None, TypeError, r"must return \(logits, values\)"),
        (spoilt(0, lambda logits: logits[:, 1:]), ValueError, r"logits must have shape \(1, 225\)"),
        (spoilt(1, lambda values: [[0, 0]]), ValueError, r"values must have shape \(1,\)"),
        (spoilt(0, lambda logits: logits * np.nan), ValueError, "NaN.*logits"),
        (spoilt(1, lambda values: values * np.nan), ValueError, "NaN.*values"),
        (spoilt(1, lambda values: ["x"]), TypeError, "real numbers"),
    ],
)
def test_a_bad_evaluator_is_named(agent, evaluator, error, message):
    with pytest.raises(error, match=message):
        agent(evaluator)(gk.Board("h8"))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("logit", [-np.inf, -1e9, 3e38])
def test_extreme_logits_still_give_a_policy(method, logit):
    def extreme(planes):
        logits = np.asfortranarray(np.full((len(planes), 225), logit))
        logits[:, 112] = 0
        return logits, np.full(len(planes), 7)

    result = gk.MCTS(extreme, 30, method).search([gk.Board("h8"), gk.Board()])
    assert result.policy.sum(1) == pytest.approx(1, abs=1e-4)
    assert abs(result.value).max() <= 1


def test_bad_boards_and_options():
    mcts = gk.MCTS(uniform)
    with pytest.raises(ValueError, match="position 1: the game is over"):
        mcts.search([gk.Board(), gk.Board("a1 b1 a2 b2 a3 b3 a4 b4 a5")])
    with pytest.raises(ValueError, match="position 1 is renju"):
        mcts.search([gk.Board(), gk.Board(rule="renju")])
    assert mcts.search([]).actions.shape == (0,)
    for options in [{"simulations": 0}, {"method": "uct"}, {"noise": -1}, {"planes": "x"}]:
        with pytest.raises(ValueError, match=next(iter(options))[:5]):
            gk.MCTS(uniform, **options)


@pytest.mark.parametrize("method", METHODS)
def test_visits_values_and_priors_describe_each_move(method):
    board = gk.Board("e5 f6 e6", size=9)
    found = gk.MCTS(shape_evaluator, 40, method, "patterns").search([board, board])
    assert found.visits.sum(1).tolist() == [40, 40]
    assert np.array_equal(np.isnan(found.q), found.visits == 0)
    odds = np.exp(shape_evaluator(board.planes("patterns")[None])[0].astype(float))
    odds *= board.legal_mask()
    assert found.prior == pytest.approx(np.tile(odds / odds.sum(), (2, 1)), rel=1e-4)


def test_a_moves_value_is_the_movers():
    def black_leads(planes):
        return uniform(planes)[0], planes[:, 3, 0, 0] - 0.5

    values = gk.MCTS(black_leads, 8).search([gk.Board(), gk.Board("h8")]).q
    assert np.nanmean(values, 1).tolist() == [0.5, -0.5]


@pytest.mark.parametrize("method", METHODS)
def test_several_leaves_of_one_tree_fill_a_batch(method):
    batches = []

    def noting(planes):
        batches.append(planes.copy())
        return uniform(planes)

    found = gk.MCTS(noting, 256, method, leaves=16).search(gk.Board("h8"))
    assert found.visits.sum() == 256
    assert (max(map(len, batches)), len(batches) < 30) == (16, True)
    assert sum(map(len, batches)) == 257


@pytest.mark.parametrize("method", METHODS)
def test_a_time_limit_ends_a_search(method):
    mcts = gk.MCTS(uniform, 10**7, method)
    assert 0 < mcts.search(gk.Board("h8"), seconds=0.05).visits.sum() < 10**7
    assert gk.Board("h8").legal_mask()[mcts.search(gk.Board("h8"), seconds=1e-9).actions]


def test_a_proven_result_ends_the_search():
    board = tactic("freestyle", "black", "d6 e6 f6", "a1")
    found = gk.MCTS(shape_evaluator, 10**4, planes="patterns", candidates=64).search(board)
    assert (found.value, found.visits.sum() < 200) == (1, True)


def test_assigned_options_take_effect_or_are_refused():
    mcts = gk.MCTS(uniform, 8)
    mcts.simulations = 20
    assert (mcts.search(gk.Board()).visits.sum(), mcts.quick_simulations) == (20, 5)
    with pytest.raises(ValueError, match="simulations"):
        mcts.simulations = 0
    assert mcts.simulations == 20


@pytest.mark.parametrize("agent", [gk.MCTS, gk.agents.Policy])
@pytest.mark.parametrize(
    "dress",
    [
        lambda logits, values: (logits, values[:, None]),
        lambda logits, values: [logits.reshape(-1, 9, 9), values, "another head"],
    ],
)
def test_evaluators_as_people_write_them(agent, dress):
    def dressed(planes):
        return dress(*shape_evaluator(planes))

    board, planes = gk.Board("e5 f6 e6", size=9), ["patterns", "history"]
    assert agent(dressed, planes=planes)(board) == agent(shape_evaluator, planes=planes)(board)
