"""`LineNetwork`: the core against plain operations, and the module in every place that takes it."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from support import RULES, game_positions
from torch.nn.functional import cross_entropy, mse_loss

import gomokit as gk
from gomokit.agents import Engine, Policy
from gomokit.torch import Evaluator, LineNetwork, _operations
from gomokit.torch._tables import row_length

OLD_WEIGHTS = Path(__file__).parents[1] / "released/3412316/weights.safetensors"
QUIET = {"seed": 0, "progress": False}


def planes_of(boards):
    return torch.as_tensor(gk.feature_planes(boards))


def shaken(rule, spread=0.1):
    """A network in which every weight counts."""
    torch.manual_seed(0)
    network = LineNetwork(rule)
    with torch.no_grad():
        for name, parameter in network.own.items():
            parameter += torch.randn_like(parameter) * spread * (4 if name == "lines" else 1)
    return network


def free_positions(rule, size=15, count=24):
    boards = game_positions(rule, size, 8 * count)
    free = [one for one in boards if (gk.priors(one) > 0).sum() > 20 and abs(gk.evaluate(one)) < 1]
    return free[:count]


def in_plain_operations(network, planes):
    return _operations.logits_and_scores(network._parts(), planes != 0, row_length(network.rule))


@pytest.mark.parametrize(
    ("rule", "size"), [*((rule, 15) for rule in RULES), ("renju", 5), ("connect6", 6), ("caro", 26)]
)
def test_both_passes_of_the_core_agree_with_plain_operations(rule, size):
    torch.manual_seed(0)
    network, agree = LineNetwork.pretrained(rule), []
    for planes in planes_of([gk.Board(rule=rule, size=size), *game_positions(rule, size, 40)]):
        mixtures, outputs, gradients = [torch.randn(1, size**2) / 20, torch.randn(1, 4)], [], []
        for run in LineNetwork.logits_and_scores, in_plain_operations:
            outputs.append(run(network, planes[None]))
            gradients.append(torch.autograd.grad(outputs[-1], [*network.parameters()], mixtures))
        torch.testing.assert_close(*outputs, atol=0.1, rtol=0.01)
        agree.append(
            all((a - b).norm() <= 0.02 * b.norm() for a, b in zip(*gradients, strict=True))
        )
    # Where a unit is near 0, rounding decides whether its gradient passes.
    assert np.mean(agree) > 0.6


def test_the_gradient_is_right_where_channels_are_at_their_limits():
    network, planes = shaken("freestyle"), planes_of(game_positions("freestyle", 15, 20))
    with torch.no_grad():
        network.kinds += 0.35
    own = [network.own[name] for name in ("lines", "knights", "thresholds", "window_thresholds")]
    ours, plain = (
        torch.autograd.grad(run(network, planes)[1].sum(), own)
        for run in (LineNetwork.logits_and_scores, in_plain_operations)
    )
    assert all((a - b).norm() < 0.02 * b.norm() for a, b in zip(ours, plain, strict=True))


def test_the_gradient_is_right_where_the_policy_is_at_its_limit():
    network, planes = shaken("freestyle"), planes_of(game_positions("freestyle", 15, 20))
    with torch.no_grad():
        network.own["policy"][:, -1, :20] = 1000
    own = [network.own[name] for name in ("policy", "lines")]
    ours, plain = (
        torch.autograd.grad(run(network, planes)[0].sum(), own)
        for run in (LineNetwork.logits_and_scores, in_plain_operations)
    )
    assert not plain[0][..., :20].any()
    assert all((a - b).norm() < 0.02 * b.norm() for a, b in zip(ours, plain, strict=True))


def test_threads_share_a_large_batch():
    network, planes = shaken("renju"), planes_of(game_positions("renju", 9, 40)).repeat(20, 1, 1, 1)
    found, usual = [], torch.get_num_threads()
    for threads in 1, 3:
        torch.set_num_threads(threads)
        found.append(torch.autograd.grad(network(planes)[1].sum(), network.kinds)[0])
    torch.set_num_threads(usual)
    assert (found[0] - found[1]).norm() < 1e-4 * found[0].norm()


def test_another_device_needs_no_core():
    network = LineNetwork("connect6").to("meta")
    logits, values = network(torch.zeros(3, 5, 19, 19, device="meta"))
    (logits.sum() + values.sum()).backward()
    assert (logits.shape, values.shape, network.kinds.grad.is_meta) == ((3, 361), (3,), True)


def test_it_can_be_exported():
    network, planes = LineNetwork.pretrained("renju"), planes_of(free_positions("renju"))
    exported = torch.export.export(network, (planes,)).module()
    torch.testing.assert_close(exported(planes), network(planes), atol=0.06, rtol=0.01)


@pytest.mark.parametrize("dtype", [torch.float64, torch.bfloat16])
def test_other_dtypes_train(dtype):
    network = LineNetwork().to(dtype)
    logits, values = network(planes_of(free_positions("freestyle")).to(dtype))
    (logits.sum() + values.sum()).backward()
    assert logits.dtype == values.dtype == network.kinds.grad.dtype == dtype


@pytest.mark.parametrize("rule", RULES)
def test_the_pretrained_network_is_the_built_in_one(rule):
    network, boards = LineNetwork.pretrained(rule), free_positions(rule)
    logits, values = (head.detach() for head in network(planes_of(boards)))
    odds = logits.masked_fill(torch.as_tensor(~gk.legal_masks(boards)), -np.inf).softmax(1)
    np.testing.assert_allclose(odds, gk.MCTS(None, 1).search(boards).prior, atol=1e-5)
    np.testing.assert_allclose(values, gk.evaluate(boards), atol=0.005)
    np.testing.assert_array_equal(gk.priors(boards, weights=network), gk.priors(boards))
    assert Engine(2000, weights=network).analyse(boards[0]) == Engine(2000).analyse(boards[0])


def test_a_saved_network_comes_back_whole(tmp_path):
    shaken("renju").save(first := tmp_path / "first.safetensors")
    LineNetwork.pretrained("renju", first).save(second := tmp_path / "second.safetensors")
    assert first.read_bytes() == second.read_bytes()
    with pytest.raises(ValueError, match="for renju, not for caro"):
        LineNetwork.pretrained("caro", first)


def test_the_weights_of_an_earlier_release_load():
    network, boards = LineNetwork.pretrained(weights=OLD_WEIGHTS), free_positions("freestyle")
    values = network(planes_of(boards))[1].detach()
    np.testing.assert_allclose(values, gk.evaluate(boards, weights=OLD_WEIGHTS), atol=0.005)


@pytest.mark.parametrize("rule", ["renju", "connect6"])
def test_the_core_plays_what_pytorch_computes(rule, monkeypatch):
    network, boards = shaken(rule), free_positions(rule)
    hosted = [Policy(Evaluator(network)), gk.MCTS(Evaluator(network), 1, tactics=False)]
    moves, found = hosted[0].actions(boards, range(len(boards))), hosted[1].search(boards)
    monkeypatch.setattr(LineNetwork, "logits_and_scores", None)
    assert Policy(network).actions(boards, range(len(boards))) == moves
    native = gk.MCTS(network, 1, tactics=False).search(boards)
    np.testing.assert_allclose(native.prior, found.prior, atol=1e-5)
    np.testing.assert_allclose(native.value, found.value, atol=0.005)


def test_each_call_takes_the_weights_of_that_moment():
    network, board = LineNetwork.pretrained(), gk.Board("h8 i9 j8 g7")
    agents = [Policy(network), gk.MCTS(network, 4), Engine(1, weights=network)]
    before = [agent(board) for agent in agents]
    for name in "policy", "window_policy":
        network.own[name].data *= -1
    assert all(agent(board) != move for agent, move in zip(agents, before, strict=True))
    assert [pickle.loads(pickle.dumps(one))(board) for one in agents] == [
        one(board) for one in agents
    ]
    assert b"gomokit.torch._" not in pickle.dumps(agents)


def test_a_search_keeps_no_tree_of_other_weights():
    network, board = LineNetwork.pretrained(), gk.Board("h8 i9 j8 g7")
    search = gk.MCTS(network, 100, noise=0)
    board.play(search.search(board).actions)
    network.own["policy"].data *= -1
    found = search.search(board)
    assert found.visits.sum() == 100
    np.testing.assert_array_equal(found.prior, gk.MCTS(network, 1).search(board).prior)


def test_a_network_that_computes_something_else_is_asked_itself():
    def cornered(logits, values):
        return logits + 1000 * (torch.arange(225) == 0), values

    class OwnForward(LineNetwork):
        def forward(self, planes):
            return cornered(*super().forward(planes))

    class OwnScores(LineNetwork):
        def logits_and_scores(self, planes):
            return cornered(*super().logits_and_scores(planes))

    hooked = LineNetwork()
    hooked.register_forward_hook(lambda _, __, outputs: cornered(*outputs))
    for network in OwnForward(), OwnScores(), hooked:
        assert Policy(network)(gk.Board("h8")) == 0
        with pytest.raises(TypeError, match="without hooks or a forward of its own"):
            Engine(weights=network)


def test_it_is_copied_and_loaded_as_any_module_is():
    network, planes = shaken("caro"), planes_of([gk.Board("h8 i9 j8")])
    loaded = LineNetwork("caro").to("meta").to_empty(device="cpu")
    loaded.load_state_dict(network.state_dict())
    assert torch.equal(loaded(planes)[0].add_(0), network(planes)[0])
    network.compile(backend="eager")
    assert torch.equal(pickle.loads(pickle.dumps(network))(planes)[0], loaded(planes)[0])


def test_a_folder_holds_the_games_of_one_network(tmp_path):
    network, options = shaken("renju"), {"rule": "renju", "opening": 2, "size": 9, **QUIET}
    for name, player in {"tree": gk.MCTS(network, 4), "policy": Policy(network)}.items():
        gk.generate(tmp_path / name, 1, player=player, **options)
        gk.generate(tmp_path / name, 2, player=copy.deepcopy(player), **options)
        network.kinds.data += 0.1
        with pytest.raises(gk.DatasetError, match="weights"):
            gk.generate(tmp_path / name, 3, player=player, **options)


def test_training_the_logits_and_values_makes_an_engine():
    torch.manual_seed(0)
    data = gk.generate(None, 300, "freestyle", Engine(100), 4, size=11, **QUIET)
    network = LineNetwork()
    optimizer = torch.optim.Adam(network.parameters(), 3e-3)
    for _ in range(6):
        for batch in data.batches(128, seed=0):
            planes, legal, policy, _, value = map(torch.as_tensor, batch)
            logits, values = network(planes)
            loss = cross_entropy(logits.masked_fill(~legal, -1e9), policy) + mse_loss(values, value)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    scores = network.logits_and_scores(planes)[1]
    assert torch.equal(scores[:, 0], scores[:, 1])
    assert gk.arena(Engine(200, weights=network), "greedy", 20, size=11, **QUIET).score > 0.8


def test_bad_arguments_are_refused(tmp_path):
    network = LineNetwork("renju")
    for call, error, message in [
        (lambda: LineNetwork("four_in_a_row"), ValueError, "LineNetwork"),
        (lambda: network(np.zeros((1, 4, 9, 9))), TypeError, "takes a Tensor"),
        (lambda: network(torch.zeros(1, 28, 9, 9)), ValueError, r"\(B, 4, S, S\)"),
        (lambda: network(torch.zeros(1, 4, 27, 27)), ValueError, "size"),
        (lambda: network(torch.ones(1, 4, 9, 9)), ValueError, "both sides"),
        (lambda: gk.MCTS(network, planes="patterns"), ValueError, "planes and pad"),
        (lambda: gk.MCTS(network, weights=network), ValueError, "give None"),
        (lambda: gk.MCTS(network)(gk.Board()), ValueError, "for renju, not for freestyle"),
        (lambda: Policy(network)(gk.Board()), ValueError, "for renju, not for freestyle"),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert network(torch.zeros(0, 4, 9, 9))[0].shape == (0, 81)
    network.own["second"].data[0, 0, 0] = np.nan
    with pytest.raises(ValueError, match=r"renju\.second holds NaN"):
        network.save(tmp_path / "broken")
    assert not list(tmp_path.iterdir())
