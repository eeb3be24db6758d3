import doctest
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from gymnasium import wrappers
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from torch.utils.data import DataLoader, IterableDataset

import gomokit as gk
from gomokit.sb3 import ConvPolicy, VecEnv, as_agent
from gomokit.torch import Evaluator, Network

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16])
def test_a_network_is_an_evaluator_in_its_own_dtype(dtype):
    network = Network("patterns", "connect6").to(dtype)
    mcts = gk.MCTS(Evaluator(network), 4, planes="patterns")
    for size in (7, 19):
        assert mcts.search(gk.Board(rule="connect6", size=size)).policy.sum() == pytest.approx(1)


@pytest.mark.parametrize("make", [gk.MCTS, gk.agents.Policy])
def test_planes_reach_a_module_as_bytes_and_give_the_same_moves(make, monkeypatch):
    network, boards = Network("patterns"), [gk.Board("h8 i9"), gk.Board("c3 d4 e6")]
    expected = make(lambda planes: Evaluator(network)(planes), planes="patterns")
    expected, sent, call = expected.actions(boards, [0, 1]), set(), Evaluator.__call__
    monkeypatch.setattr(
        Evaluator,
        "__call__",
        lambda self, planes: sent.add(planes.dtype.name) or call(self, planes),
    )
    for evaluator in network, Evaluator(network):
        assert make(evaluator, planes="patterns").actions(boards, [0, 1]) == expected
    assert sent == {"uint8"}


def test_an_evaluator_does_not_train_its_module():
    class Normed(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.norm, self.frozen = torch.nn.BatchNorm2d(4), torch.nn.Dropout().eval()

        def forward(self, planes):
            planes = self.norm(planes)
            return planes[:, 0].flatten(1), planes.mean((1, 2, 3))[:, None]

    module = Normed()
    logits, values = Evaluator(module)(np.ones((3, 4, 9, 9), np.float32))
    assert (logits.shape, values.shape, module.norm.num_batches_tracked) == ((3, 81), (3,), 0)
    assert (module.norm.training, module.frozen.training) == (True, False)


class Wrapped(IterableDataset):
    def __init__(self, data):
        self.data = data

    def __iter__(self):
        return iter(self.data.batches(50))


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_loader_workers_share_the_rows(tmp_path, start):
    data = gk.generate(tmp_path, 70, size=9, player="greedy", opening=3, progress=False)
    options = {"num_workers": 2, "multiprocessing_context": start}

    def rows(batches):
        return sorted(np.asarray(row).tobytes() for batch in batches for row in batch.planes)

    expected = rows(data.batches())
    assert rows(DataLoader(data.batches(50), batch_size=None, **options)) == expected
    assert rows(DataLoader(Wrapped(data), batch_size=None, **options)) == expected
    assert rows(DataLoader(data, batch_size=50, **options)) == expected


@pytest.mark.parametrize(
    "options",
    [{}, {"persistent_workers": True}, {"multiprocessing_context": "spawn"}],
    ids=["fork", "persistent", "spawn"],
)
def test_a_loaders_passes_differ_and_a_seed_repeats_them(options):
    data = gk.generate(None, 4, size=9, player="greedy", opening=3, progress=False)

    def passes(source):
        torch.manual_seed(0)
        loader = DataLoader(source, batch_size=None, num_workers=2, **options)
        return [torch.cat([batch.value for batch in loader]).tolist() for _ in range(2)]

    seeded, here = passes(data.batches(9, seed=1)), data.batches(9, seed=1)
    assert seeded == [np.concatenate([batch.value for batch in here]).tolist() for _ in range(2)]
    others = [*passes(data.batches(9)), *passes(data.batches(9)), *passes(Wrapped(data))]
    assert len(set(map(tuple, seeded + others))) == 8
    assert all(sorted(one) == sorted(seeded[0]) for one in others)


def test_threads_do_not_train_a_module_and_its_own_train_is_used():
    class Merging(Network):
        def __init__(self):
            super().__init__(channels=4, blocks=1)
            self.norm, self.is_merged = torch.nn.BatchNorm2d(4), False

        def train(self, mode=True):
            self.is_merged = not mode
            return super().train(mode)

        def forward(self, planes):
            assert self.is_merged
            return super().forward(self.norm(planes))

    network, options = Merging(), {"size": 7, "opening": 2, "max_moves": 9, "parallel": 16}
    with ThreadPoolExecutor(2) as pool:
        gk.generate(None, 64, player=gk.MCTS(network, 4), executor=pool, progress=False, **options)
    assert (network.norm.num_batches_tracked, network.is_merged) == (0, False)


def test_the_sb3_environment_is_the_native_one():
    ours = VecEnv(8, "renju", 9, observation="dict")
    native = gk.VectorEnv(8, "renju", 9, autoreset_mode="same_step")
    ours.seed(3)
    assert np.array_equal(ours.reset()["observation"], native.reset(seed=3)[0])
    ended = 0
    for _ in range(30):
        assert np.array_equal(ours.env_method("action_masks"), native.action_masks())
        seen, rewards, done, infos = ours.step(actions := native.sample_actions())
        planes, *expected, _, info = native.step(actions)
        assert all(map(np.array_equal, [seen["observation"], rewards, done], [planes, *expected]))
        for game in np.flatnonzero(done):
            final = infos[game]["terminal_observation"]["observation"]
            assert np.array_equal(final, info["final_obs"][game])
            ended += 1
    assert ended > 8
    assert (ours.has_attr("action_masks"), ours.has_attr("nothing")) == (True, False)


def test_the_sb3_environment_says_why_a_move_lost():
    envs = VecEnv(2, max_moves=4)
    envs.reset()
    envs.step(np.array([0, 0]))
    _, rewards, _, infos = envs.step(np.array([0, 224]))
    assert [info["TimeLimit.truncated"] for info in infos] == [False, True]
    assert rewards.tolist() == [-1, 0]
    assert [info.get("illegal_move") for info in infos] == ["a15 is already occupied", None]


def test_a_network_explains_the_usual_mistakes():
    with pytest.raises(TypeError, match="wrap it in Evaluator"):
        gk.MCTS(Network().forward, 4).search(gk.Board())
    with pytest.raises(ValueError, match="takes 28 planes, not 4"):
        gk.MCTS(Evaluator(Network("patterns")), 4).search(gk.Board())


def test_a_bare_module_with_more_heads_is_an_evaluator():
    class ThreeHeads(Network):
        def forward(self, planes):
            logits, values = super().forward(planes)
            return logits, values[:, None], logits

    network, boards = ThreeHeads(), [gk.Board("h8")] * 100
    bare, wrapped = (gk.MCTS(each, 4).search(boards) for each in (network, Evaluator(network)))
    assert np.array_equal(bare.policy, wrapped.policy)


def test_the_sb3_environment_starts_from_boards():
    envs, start = VecEnv(2, size=9), gk.Board.from_stones("c3", "e5 f6", size=9)
    envs.set_options({"board": start})
    envs.reset()
    assert envs.get_attr("board") == [start, start]
    envs.set_options([{}, {"board": start}])
    envs.reset()
    assert envs.get_attr("board") == [gk.Board(size=9), start]
    envs.step(np.array([0, 0]))
    [(planes, _)] = envs.env_method("reset", options={"board": start}, indices=0)
    assert np.array_equal(planes, start.planes())
    assert len(envs.get_attr("board")[1].moves) == 2


def test_the_sb3_environment_changes_opponent_and_refuses_none():
    envs = VecEnv(16, size=7)
    envs.env_method("set_opponent", gk.agents.Pool(["random", "greedy"]))
    envs.reset()
    assert {info["opponent"] for info in envs.step(np.zeros(16, int))[3]} == {0, 1}
    with pytest.raises(ValueError, match="credit the loser's moves"):
        VecEnv(2, opponent=None)


def test_a_policys_agent_is_a_snapshot_and_a_models_is_not():
    model = MaskablePPO(ConvPolicy, VecEnv(8, size=7), n_steps=8, batch_size=64, seed=0).learn(64)
    agents, planes = [as_agent(model.policy), as_agent(model)], np.ones((1, 4, 7, 7), np.float32)
    before = [agent.evaluator(planes)[0] for agent in agents]
    model.learn(64)
    after = [agent.evaluator(planes)[0] for agent in agents]
    assert list(map(np.array_equal, before, after)) == [True, False]


def test_an_illegal_move_passes_through_gymnasiums_torch_wrappers():
    env = wrappers.NumpyToTorch(gk.Env(opening="a15"))
    env.reset()
    assert "occupied" in env.step(torch.tensor(0))[4]["illegal_move"]
    envs = wrappers.vector.NumpyToTorch(gk.VectorEnv(2, opening="a15"))
    envs.reset()
    assert "occupied" in envs.step(torch.tensor([0, 200]))[4]["illegal_move"][0]


def test_the_released_signatures_still_work():
    sys.path.append(str(ROOT / "tests/released"))
    import interface
    import test_released

    current = interface.signatures(interface.TORCH_MODULES)
    test_released.assert_calls_still_work(
        test_released.pinned("3412316", "torch_signatures"), current
    )


def test_ppo_learns_is_saved_and_enters_the_arena(tmp_path):
    envs = VecEnv(64, size=7, opponent="random")
    options = {"n_steps": 16, "batch_size": 256, "n_epochs": 2, "learning_rate": 3e-3, "seed": 0}
    model = MaskablePPO(ConvPolicy, envs, policy_kwargs={"channels": 16}, **options)
    model.learn(20_000).save(tmp_path / "model")
    loaded = MaskablePPO.load(tmp_path / "model")
    assert evaluate_policy(loaded, envs, 128)[0] > 0.8
    match = gk.arena(as_agent(loaded), "random", 200, size=7, opening=2, progress=False)
    assert (match.score > 0.9, match.faults) == (True, [])
    with pytest.raises(ValueError, match="trained on planes"):
        as_agent(loaded, "patterns")(gk.Board(size=7))


def example(name, arguments, folder):
    command = [sys.executable, ROOT / f"examples/{name}.py", *arguments.split()]
    return subprocess.check_output(command, cwd=folder, text=True).splitlines()


def test_the_examples_run_and_alphazero_resumes(tmp_path):
    first, again = (example("alphazero", "--minutes 0.001 --test-games 4", tmp_path) for _ in "12")
    assert "128 games" in first[-1]
    assert "keeps the exact value" in first[-1]
    assert again == first[-1:]
    league = example("ppo", "--size 6 --minutes 0.001 --checkpoints 2 --test-games 4", tmp_path)
    assert "against blocker" in league[1]
    assert "checkpoint 2" in "".join(league[2:])
    arguments = "--size 7 --positions 300 --epochs 1 --test-games 4"
    assert "against greedy" in example("supervised", arguments, tmp_path)[-1]
    assert "against blocker" in example("selfplay_ppo", "--rounds 1", tmp_path)[-1]
    assert "PUCT" in example("experiment", "--rounds 1 --test-games 20", tmp_path)[-1]
    assert (tmp_path / "experiment.png").exists()


def test_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs/frameworks.md").read_text("utf-8").replace("```", "")
    test = doctest.DocTestParser().get_doctest(text, {}, "frameworks", None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert (failed, attempted > 10) == (0, True)
