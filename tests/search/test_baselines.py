"""Tree search as the papers define it, and the perfect player that it is measured by."""

import numpy as np
import pytest
from support import game_positions, shape_evaluator, uniform

import gomokit as gk

BOARD = gk.Board("e5 d4", size=9)


@pytest.mark.parametrize("method", ["gumbel", "puct"])
def test_without_tactics_only_the_end_of_a_game_is_known(method):
    must_block, can_win = (
        gk.Board("a1 c3 a2 c4 a3 i9 a4", size=9),
        gk.Board("b9 a1 c9 a2 d9 a3 e9 i1", size=9),
    )
    mcts = gk.MCTS(uniform, 40, method, noise=0)
    assert mcts.search(can_win).value == 1
    mcts.tactics = False
    blind, winning = mcts.search(must_block), mcts.search(can_win)
    assert (blind.prior > 0).sum() == 74
    assert (winning.visits.sum(), winning.q[0], winning.actions) == (40, 1, 0)
    assert 0 < winning.value < 1


def test_a_temperature_schedule_goes_by_the_moves_played():
    mcts = gk.MCTS(uniform, 16, "puct", noise=0, first_play=1, temperature=[0, 1, 0])
    boards = [gk.Board(moves, size=9) for moves in ("", "e5", "e5 d4", "e5 d4 c3")]
    assert [len(set(mcts.search([one] * 20).actions)) > 1 for one in boards] == [0, 1, 0, 0]


def test_first_play_urgency_sets_how_widely_a_search_looks():
    widths = [
        np.count_nonzero(
            gk.MCTS(uniform, 30, "puct", noise=0, first_play=value).search(BOARD).visits
        )
        for value in (-1, None, 1)
    ]
    assert 1 == widths[0] < widths[1] < widths[2] == 30


def test_a_lower_concentration_puts_the_noise_on_fewer_moves():
    def width(concentration):
        mcts = gk.MCTS(uniform, 50, "puct", noise=1, concentration=concentration)
        return np.count_nonzero(mcts.search([BOARD] * 20).visits)

    assert 3 * width(0.5) < width(500)


def test_forced_playouts_are_made_and_then_pruned_from_the_policy():
    def network(planes):
        # Whoever owns the first corner is ahead, and the priors do not say so.
        logits = np.where(np.arange(81) < 4, 0, -50) + uniform(planes)[0]
        return logits, 0.9 * (planes[:, 0, 0, 0] - planes[:, 1, 0, 0])

    options = {"noise": 0, "first_play": 1, "exploration": 0.3, "tactics": False}
    plain, forced = (
        gk.MCTS(network, 200, "puct", **options, forced_playouts=k).search(BOARD) for k in (0, 2)
    )
    assert plain.visits[1:4].max() < 9 <= forced.visits[1:4].min()
    assert forced.policy[0] > forced.visits[0] / 200 + 0.1
    assert forced.policy.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "options",
    [
        {"forced_playouts": 2},
        {"first_play": 2, "method": "puct"},
        {"temperature": []},
        {"tactics": 3},
    ],
)
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        gk.MCTS(uniform, **options)


def test_the_default_value_scale_is_the_recommended_one():
    assert [gk.MCTS(shape_evaluator, rescale=flag).value_scale for flag in (False, True)] == [
        1,
        0.1,
    ]


def test_the_perfect_player_keeps_the_exact_value_and_follows_its_seed():
    boards = [
        one for one in game_positions("four_in_a_row", 5, 30) if not one.is_over and one.moves
    ]
    for board, values in zip(boards, gk.exact_values(boards), strict=True):
        assert values[gk.agents.get("perfect")(board)] == np.nanmax(values)
    empty = gk.Board(rule="three_in_a_row")
    assert len({gk.agents.get("perfect", seed)(empty) for seed in range(20)}) > 4
    assert not gk.arena(
        "perfect", "random", 20, "three_in_a_row", opening=None, progress=False
    ).losses
    data = gk.generate(None, 3, "three_in_a_row", "perfect", None, seed=0, progress=False)
    assert (data[:].value.any(), data[:].outcome.any()) == (False, False)
    assert data[0].policy == pytest.approx(1 / 9, abs=1e-3)


def test_the_method_cannot_change_under_an_option_of_its_own():
    mcts = gk.MCTS(uniform, method="puct", forced_playouts=2)
    with pytest.raises(ValueError, match="forced_playouts is for method='puct', not 'gumbel'"):
        mcts.method = "gumbel"
    assert mcts.method == "puct"
    mcts.forced_playouts, mcts.method = 0, "gumbel"
    assert mcts.method == "gumbel"
