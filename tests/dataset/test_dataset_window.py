"""Several datasets as one, selections, extras, random access and users' own labels."""

import pickle
from collections import Counter

import numpy as np
import pytest
from support import uniform
from test_dataset import generate, rows

import gomokit as gk
from gomokit.data import _batches, _views

EXTRAS = ["move", "next_move", "moves_left", "game", "ply"]


@pytest.fixture(scope="module")
def data():
    return generate(threads=1)


@pytest.fixture(scope="module")
def searched():
    """Its quick searches leave gaps between the labels."""
    return generate(games=6, player=gk.MCTS(uniform, 8, quick_share=0.5))


def in_order(data, **options):
    return rows(data.batches(97, "history", shuffle=False, **options))


def stored(data, *left_out):
    return data.to_arrow().drop_columns(list(left_out)).to_pylist()


def numbers(data):
    return data.to_arrow()["game"].to_pylist()


def test_folders_and_datasets_open_as_one_window(data, searched, tmp_path):
    searched.save(tmp_path)
    window = gk.Dataset([tmp_path, data, str(tmp_path)])
    assert (window.game_count, len(window)) == (162, len(data) + 2 * len(searched))
    assert in_order(window) == in_order(searched) + in_order(data) + in_order(searched)
    assert Counter(rows(window.batches(50, "history"))) == Counter(in_order(window))
    assert numbers(window) == numbers(gk.Dataset([gk.Dataset([tmp_path, data]), tmp_path]))
    assert numbers(window) == list(range(162))
    assert (window.settings["opening"], "player" in window.settings) == (3, False)
    games = next(window.batches(256, extras=["game"], seed=0)).game
    assert games.min() < 6 < 155 < games.max()


def test_a_window_has_one_rule_and_size(data):
    with pytest.raises(gk.DatasetError, match="dataset 1 is renju on size 7, but the first"):
        gk.Dataset([data, generate(games=1, size=7)])
    with pytest.raises(gk.DatasetError, match="empty"):
        gk.Dataset([])
    with pytest.raises(TypeError, match="a folder or a Dataset, not int"):
        gk.Dataset([data, 3])


@pytest.mark.parametrize(
    "indices",
    [[3, 70, 149], [149, 3, 3, -80], range(60, 70), slice(None, None, -1), np.arange(150) % 7 == 0],
)
def test_a_selection_keeps_labels_and_numbers_also_when_saved(data, indices, tmp_path):
    everything, chosen = stored(data), data.select(indices)
    expected = [everything[place] for place in np.arange(150)[indices]]
    assert stored(chosen) == stored(chosen.save(tmp_path)) == expected
    assert len(chosen) == len(gk.Dataset(tmp_path)) == sum(len(row["plies"]) for row in expected)
    assert in_order(chosen, extras=EXTRAS) == in_order(gk.Dataset(tmp_path), extras=EXTRAS)
    assert stored(chosen.select([2, 0])) == [expected[2], expected[0]]
    with pytest.raises(gk.DatasetError, match="cannot be extended"):
        generate(tmp_path)


def test_bad_selections_are_refused_and_an_empty_one_is_empty(data, tmp_path):
    for indices, error in [([150], IndexError), ([True], IndexError), ([0.5], TypeError)]:
        with pytest.raises(error):
            data.select(indices)
    nothing = data.select([])
    assert (len(nothing), list(nothing.batches()), stored(nothing)) == (0, [], [])
    assert in_order(gk.Dataset([nothing, data])) == in_order(data)
    with pytest.raises(gk.DatasetError, match="no games"):
        nothing.save(tmp_path)


def test_self_play_saved_from_memory_can_be_extended(data, tmp_path):
    generate(games=70, threads=1).save(tmp_path)
    assert stored(generate(tmp_path)) == stored(data)
    with pytest.raises(gk.DatasetError, match="not empty"):
        gk.Dataset(tmp_path).save(tmp_path)
    assert stored(gk.Dataset(tmp_path)) == stored(data)


def test_extras_turn_with_the_planes(data, searched):
    window = gk.Dataset([searched, data.select(range(5))])
    games = list(window.games())
    [batch] = window.batches(9999, "history", augment=True, extras=EXTRAS)
    assert batch._fields[5:] == tuple(EXTRAS)
    for planes, *_, move, next_move, moves_left, game, ply in zip(*batch, strict=True):
        board, to_come = games[game].board(ply), games[game].moves[ply:]
        turns = [k for k in range(8) if (board.transformed(k).planes("history") == planes).all()]
        ends = [games[game].board().transformed(k).moves[ply:] for k in turns]
        assert [move, next_move] in [[*map(board.action, end[:2]), -1][:2] for end in ends]
        assert moves_left == len(to_come)
    again = pickle.loads(pickle.dumps(batch))
    assert (again._fields, again.ply.tolist()) == (batch._fields, batch.ply.tolist())
    assert type(next(data.batches())) is gk.data.Batch
    for extras, message in [(["moves"], "unknown extra"), (["ply", "ply"], "differ")]:
        with pytest.raises(ValueError, match=message):
            data.batches(extras=extras)


@pytest.mark.parametrize("pool", [50_000, 1])
def test_decided_positions_can_be_left_out(data, monkeypatch, pool):
    monkeypatch.setattr(_batches, "_BUFFER_POSITIONS", pool)
    data = data.split(0.3)[0]
    [whole] = data.batches(9999, shuffle=False)
    expected = rows([[array[abs(whole.value) < 1] for array in whole]])
    batches = data.batches(100, decided=False)
    assert 0 < len(expected) < len(data)
    assert sorted(rows(batches)) == sorted(expected)
    assert len(batches) == len(list(batches)) == -(-len(expected) // 100)
    assert len(rows(data.batches(100, decided=False, drop_last=True))) == len(expected) // 100 * 100


@pytest.mark.parametrize("cache", [2**30, 0])
def test_random_access_gives_the_positions_of_a_pass(data, searched, monkeypatch, cache):
    monkeypatch.setattr(_views, "_CACHE_BYTES", cache)
    window = gk.Dataset([data.split(0.5, disjoint=True)[1], searched])
    wanted = np.random.default_rng(0).integers(-len(window), len(window), 200)
    expected, plain = in_order(window, extras=EXTRAS), rows(window.batches(shuffle=False))
    assert rows([window.batch(wanted, "history", extras=EXTRAS)]) == [expected[i] for i in wanted]
    assert rows([window[wanted]]) == [plain[i] for i in wanted]
    assert [b"".join(map(bytes, map(np.ravel, window[i]))) for i in wanted] == rows(
        [window[wanted]]
    )
    assert rows([pickle.loads(pickle.dumps(window))[5:9]]) == plain[5:9]
    assert len(set(rows([window.batch([30] * 99, augment=True)]))) == 8
    with pytest.raises(IndexError, match=f"no position {len(window)}"):
        window[[0, len(window)]]


def keys(data):
    games, [batch] = list(data.games()), data.batches(9999, shuffle=False, extras=["game", "ply"])
    return [games[game].board(ply).canonical_key for game, ply in zip(*batch[5:], strict=True)]


def test_a_disjoint_split_drops_exactly_the_shared_positions(tmp_path):
    data = generate(games=80, opening=1)
    rest, part = data.split(0.2, disjoint=False)
    same_rest, own = data.split(0.2)
    seen = set(keys(rest))
    assert keys(own) == [key for key in keys(part) if key not in seen] != keys(part)
    assert (stored(same_rest), list(own.games())) == (stored(rest), list(part.games()))
    assert in_order(own.save(tmp_path)) == in_order(own)
    assert len(own) == len(in_order(own))
    assert in_order(own.select([1, 5])) == in_order(gk.Dataset(tmp_path).select([1, 5]))


def test_relabelling_keeps_the_numbers_and_the_positions(searched, tmp_path):
    chosen, labels = searched.select([4, 1]), ["values", "policy_actions", "policy_shares"]
    for label, target in [("greedy", tmp_path), (gk.MCTS(uniform, 4, quick_share=0.7), None)]:
        again = gk.convert(chosen, target, label=label, progress=False)
        assert stored(again, *labels) == stored(chosen, *labels)
        assert stored(again) != stored(chosen)


BOARDS = [
    gk.Board("e5 pass f6", "renju", 9),
    gk.Board.from_stones("c5 d5 e4 e3", "a1", "black", "renju", 9),
    gk.Board.from_stones("e5", "", "white", "renju", 9),
    gk.Board("a1 b1 a2 b2 a3 b3 a4 b4 a5", "renju", 9),
]


def test_users_labels_are_kept_exactly(tmp_path):
    legal, values = gk.legal_masks(BOARDS), np.float32([0.1, -0.25, 1, -1])
    odds = np.random.default_rng(0).random(legal.shape) * legal * (np.arange(81) % 9 > 0)
    policies = np.float32(odds / odds.sum(1, keepdims=True).clip(1))
    data = gk.Dataset.from_positions(BOARDS, values, policies).save(tmp_path)
    [batch] = data.batches(9, "history", shuffle=False, extras=["move", "moves_left"])
    expected = (
        gk.feature_planes(BOARDS, "history"),
        legal,
        policies,
        [*[np.nan] * 3, -1],
        values,
        -1,
        0,
    )
    for found, wanted in zip(batch, expected, strict=True):
        np.testing.assert_array_equal(found, wanted)
    assert [game.board() for game in data.games()] == BOARDS
    flat = gk.Dataset.from_positions(BOARDS, values[:, None])[:].policy
    assert flat == pytest.approx(legal / legal.sum(1, keepdims=True).clip(1))
    assert gk.convert(data, None, label="greedy", progress=False)[3].value == -1


@pytest.mark.parametrize(
    ("boards", "values", "policies", "message"),
    [
        ([], [], None, "at least one"),
        (BOARDS[:2], [0], None, r"values must have shape \(2,\)"),
        (BOARDS[:2], [0, np.nan], None, "position 1: the value must be from -1 to 1"),
        (BOARDS[:2], [0, 1.5], None, "position 1: the value must be from -1 to 1"),
        ([BOARDS[0], gk.Board()], [0, 0], None, "position 1 is freestyle on size 15"),
        (BOARDS[:1], [0], np.ones((1, 80)), "policies must have shape"),
        (BOARDS[:1], [0], 3 * np.eye(81)[:1], "adds up to 3"),
        (BOARDS[:1], [0], -np.eye(81)[:1], "-1 on a9, which is no probability"),
        (BOARDS[1:2], [0], np.eye(81)[[40]], "on e5, which is not a legal move"),
    ],
)
def test_impossible_labels_are_refused(boards, values, policies, message):
    with pytest.raises(ValueError, match=message):
        gk.Dataset.from_positions(boards, values, policies)


def test_a_relabelled_dataset_is_split_by_shapes_too():
    data = gk.generate(None, 16, player="greedy", seed=0, progress=False)
    rest, part = gk.convert(data, None, label="greedy", progress=False).split(0.5)

    def shapes(half):
        games = list(half.games())
        batch = half.batch(slice(None), extras=["game", "ply"])
        for game, ply in zip(batch.game, batch.ply, strict=True):
            grid = games[game].board(ply).to_array()
            stones = np.argwhere(grid)
            yield (stones - stones.min(0, initial=15)).tobytes() + grid[grid != 0].tobytes()

    assert not set(shapes(rest)) & set(shapes(part))


def test_a_pool_labels_each_game_with_one_member():
    data = gk.generate(None, 8, player="greedy", opening=2, seed=0, progress=False)
    ends = [lambda board, end=end: board.legal_actions()[end] for end in (0, -1)]
    again = gk.convert(data, None, label=gk.agents.Pool(ends), progress=False)
    batch = again.batch(slice(None), extras=["game"])
    kinds = set(zip(batch.game.tolist(), batch.policy.argmax(1) > 112, strict=True))
    assert (len(kinds), len({kind for _, kind in kinds})) == (8, 2)
