import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from support import RULES

import gomokit as gk
from gomokit.pettingzoo import env

BLACK, WHITE, TWO_MORE = 81, 82, 83


def played(actions, **options):
    game, actors = env(size=9, **options), []
    game.reset(seed=0)
    for action in actions:
        actors.append(int(game.agent_selection[-1]))
        game.step(action)
    return game, actors


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("rule", "options"),
    [
        *[(rule, {"opening": 3}) for rule in RULES],
        ("standard", {"opening_rule": "swap"}),
        ("renju", {"opening_rule": "swap2", "planes": "patterns", "dtype": np.float32}),
    ],
)
def test_pettingzoos_own_checks(rule, options):
    def make(**more):
        return env(rule, 8, **options, **more)

    api_test(make(), num_cycles=200)
    seed_test(make)
    render_test(make)
    game = make()
    game.reset(seed=0)
    assert game.observation_space("player_0").contains(game.observe("player_0"))


@pytest.mark.parametrize(
    ("opening_rule", "opening", "actors", "black"),
    [
        (None, [0, 9, 1, 10, 2], [0, 1, 0, 1, 0], 0),
        ("swap", [0, 9, 1, BLACK, 10, 2], [0, 0, 0, 1, 0, 1], 1),
        ("swap", [0, 9, 1, WHITE, 10, 2], [0, 0, 0, 1, 1, 0], 0),
        ("swap2", [0, 9, 1, TWO_MORE, 10, 2, BLACK], [0, 0, 0, 1, 1, 1, 0], 0),
        ("swap2", [0, 9, 1, TWO_MORE, 10, 2, WHITE], [0, 0, 0, 1, 1, 1, 0], 1),
    ],
)
def test_rewards_follow_the_players(opening_rule, opening, actors, black):
    game, acted = played([*opening, 11, 3, 12, 4], opening_rule=opening_rule)
    assert acted == actors + [1 - black, black] * 2
    assert game.unwrapped.board.winner == game.infos[f"player_{black}"]["color"] == "black"
    rewards = {}
    for agent in game.agent_iter():
        rewards[agent] = game.last()[1]
        game.step(None)
    assert rewards == {f"player_{black}": 1, f"player_{1 - black}": -1}


def test_masks_offer_stones_or_choices_to_the_actor_alone():
    def offered(actions, agent):
        game = played(actions, opening_rule="swap2")[0]
        return game.observe(agent)["action_mask"].nonzero()[0].tolist()

    assert offered([0, 9], "player_0") == [a for a in range(81) if a not in (0, 9)]
    assert offered([0, 9, 1], "player_1") == [BLACK, WHITE, TWO_MORE]
    assert offered([0, 9, 1], "player_0") == []
    assert offered([0, 9, 1, TWO_MORE, 10, 2], "player_0") == [BLACK, WHITE]


def test_each_player_sees_its_own_stones():
    game, actors = played([40, 0, 1, 2], rule="connect6")
    assert actors == [0, 1, 1, 0]
    seen = [game.observe(agent)["observation"] for agent in game.agents]
    assert [planes[0].ravel().nonzero()[0].tolist() for planes in seen] == [[2, 40], [0, 1]]


@pytest.mark.parametrize("actions", [[0, 0], [0, BLACK], [0, 9, 1, 5]])
def test_an_illegal_action_loses_or_raises(actions):
    game, actors = played(actions, opening_rule="swap")
    assert game.rewards[culprit := f"player_{actors[-1]}"] == -1
    assert game.infos[culprit]["illegal_move"]
    with pytest.raises(gk.IllegalMoveError):
        played(actions, opening_rule="swap", illegal="raise")


def test_bad_actions_and_options():
    for action, error in [(81, ValueError), (-1, ValueError), (True, ValueError), (1.5, TypeError)]:
        with pytest.raises(error):
            played([action])
    with pytest.raises(ValueError, match="five-in-a-row"):
        env("connect6", opening_rule="swap2")
