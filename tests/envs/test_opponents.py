"""Batched agents, pools of them, and changing an environment's opponent."""

import pickle
import weakref

import numpy as np
import pytest
from support import uniform

import gomokit as gk
from gomokit._support.setting import Setting
from gomokit.agents import BatchAgent, Pool
from gomokit.agents._agent import Roster


class Nth(BatchAgent):
    """Plays the first or the last legal point, and notes its batches."""

    def __init__(self, index):
        self.index, self.sizes = index, []

    def actions(self, boards, seeds):
        self.sizes.append(len(boards))
        return np.array([board.legal_actions()[self.index] for board in boards])


def first_moves(envs):
    return [board.action(board.moves[0]) for board in envs.boards]


def test_a_pool_draws_by_weight_for_each_episode_and_asks_each_member_once():
    members = [Nth(0), Nth(-1)]
    envs = gk.VectorEnv(1000, size=7, opponent=Pool(members, [1, 3]), color="white")
    drawn = envs.reset(seed=0)[1]["opponent"]
    assert 0.7 < drawn.mean() < 0.8
    assert first_moves(envs) == (48 * drawn).tolist()
    assert [member.sizes for member in members] == [[count] for count in np.bincount(drawn)]
    was_done, changes = np.zeros(1000, bool), 0
    for _ in range(12):
        _, _, done, _, info = envs.step(envs.sample_actions())
        assert (info["opponent"] == drawn)[~was_done].all()
        changes += (info["opponent"] != drawn).sum()
        drawn, was_done = info["opponent"], done
        assert first_moves(envs) == (48 * drawn).tolist()
    assert changes > 100


def test_one_game_meets_the_members_that_it_would_in_a_batch():
    pool = Pool(["random", "greedy", lambda board: board.legal_actions()[0]])
    env, envs = gk.Env(opponent=pool, color="white"), gk.VectorEnv(20, opponent=pool, color="white")
    drawn = envs.reset(seed=5)[1]["opponent"]
    for game, board in enumerate(envs.boards):
        assert (env.reset(seed=5 + game)[1]["opponent"], env.board) == (drawn[game], board)


@pytest.mark.parametrize(
    "change", [gk.VectorEnv.set_opponent, lambda e, a: setattr(e, "opponent", a)]
)
def test_each_game_changes_opponent_when_its_episode_ends(change):
    envs = gk.VectorEnv(
        2, size=7, opponent=(old := Nth(0)), color="white", autoreset_mode="same_step"
    )
    envs.reset(seed=0)
    change(envs, Nth(-1))
    envs.step([0, 20])  # The first is illegal, and ends its episode.
    assert [board.moves for board in envs.boards] == [["g1"], ["a7", "g5", "b7"]]

    copy = pickle.loads(pickle.dumps(envs))
    for each in (envs, copy):
        each.step([21, 21])
    assert copy.boards == envs.boards

    old = weakref.ref(old)
    envs.set_opponent("greedy")
    envs.reset()
    envs.step(envs.sample_actions())
    assert (old(), envs.opponent) == (None, "greedy")


def test_a_single_game_changes_opponent_at_its_reset():
    env = gk.Env(size=7, opponent=Nth(0))
    env.reset()
    env.opponent = None
    env.step(24)
    assert len(env.board.moves) == 2
    env.reset()
    env.step(24)
    assert len(env.board.moves) == 1


def test_the_built_in_agents_use_the_public_protocol():
    boards = [gk.Board("h8 a1 i8 a3 j8 g8 k8")] * 2
    for agent in (gk.agents.Engine(100), Pool(["blocker", "greedy"])):
        assert list(agent.actions(boards, [1, 2])) == [boards[0].action("l8")] * 2


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [([], ValueError, "0 actions for 2 boards"), (3, TypeError, "an action for each board")],
)
def test_a_wrong_answer_is_named(answer, error, message):
    agent = Nth(0)
    agent.actions = lambda boards, seeds: answer
    with pytest.raises(error, match=message):
        gk.VectorEnv(2, opponent=agent, color="white").reset()


@pytest.mark.parametrize("arguments", [([],), (["greedy"], [0]), (["greedy"], [1, 1]), (["best"],)])
def test_a_bad_pool_is_refused(arguments):
    with pytest.raises(ValueError, match=r"weight|unknown agent"):
        Pool(*arguments)


def test_a_pool_of_large_searches_keeps_few_games_in_play():
    search = gk.MCTS(uniform, 5000)
    rosters = [Roster(Setting("renju", 15)) for _ in range(2)]
    Pool(["greedy", search])._player(rosters[0])
    search._player(rosters[1])
    assert rosters[0].games_in_play(None, 1) == rosters[1].games_in_play(None, 1) < 200


def played(envs, steps=30):
    envs.reset(seed=0)
    for _ in range(steps):
        envs.step(envs.sample_actions())
    return envs.boards


def test_an_agent_is_the_same_opponent_as_its_name():
    by_name, *others = (
        played(gk.VectorEnv(8, size=9, opponent=opponent))
        for opponent in ["random", gk.agents.get("random"), gk.agents.get("random", seed=1)]
    )
    assert [by_name == boards for boards in others] == [True, False]


@pytest.mark.parametrize("rule", ["renju", "connect6"])
def test_a_pool_plays_in_the_core_as_it_does_from_python(rule):
    pool = Pool(["greedy", gk.agents.Engine(20), gk.MCTS(None, 4), Pool(["random", Nth(0)])])

    class FromPython(BatchAgent):
        def actions(self, boards, seeds):
            return pool.actions(boards, seeds)

    native, hosted = (gk.VectorEnv(16, rule, 9, one, "random") for one in (pool, FromPython()))
    assert played(native) == played(hosted)
    terms = {"games": 8, "rule": rule, "size": 9, "opening": 2, "progress": False}
    assert (
        gk.arena(pool, "blocker", **terms).games == gk.arena(FromPython(), "blocker", **terms).games
    )


def test_an_opponents_options_take_effect_when_they_are_assigned():
    engine = gk.agents.Engine(1)
    envs = gk.VectorEnv(8, size=9, opponent=engine, opening=4)
    engine.nodes = 300
    assert played(envs, 3) == played(
        gk.VectorEnv(8, size=9, opponent=gk.agents.Engine(300), opening=4), 3
    )


@pytest.mark.parametrize(
    "damage",
    [{"board": gk.Board()}, {"player": 0}, {"forfeit": 0}, {"forfeit": 99}, {"opponent": 5}],
)
def test_a_damaged_state_is_refused(damage):
    env = gk.Env(size=7)
    env.reset()
    state = env.__getstate__()
    state["_games"]["episodes"][0] |= damage
    with pytest.raises(ValueError, match="damaged"):
        gk.Env.__new__(gk.Env).__setstate__(state)
