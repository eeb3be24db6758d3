"""What someone gets who passes no options: no leak, no guess and no loss."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import run_python, uniform
from test_dataset import generate, rows

import gomokit as gk

QUIET = {"size": 9, "opening": 2, "progress": False}


def test_every_pass_and_call_differs_and_a_seed_repeats_the_series():
    data = generate(games=3)
    unseeded, seeded, again = (data.batches(augment=True, seed=seed) for seed in (None, 7, 7))
    passes = [rows(batches) for batches in (unseeded, unseeded, data.batches(), seeded, seeded)]
    assert len(set(map(tuple, passes))) == 5
    assert [rows(again), rows(again)] == passes[3:]
    assert len({data.batch([9], augment=True).planes.tobytes() for _ in range(200)}) == 8


def test_each_run_has_a_new_seed_and_resumes_with_it(tmp_path):
    first, other = (generate(path, 2, seed=None) for path in (tmp_path, None))
    assert not set(first.games()) & set(other.games())
    extended = generate(tmp_path, 4, seed=None)
    assert list(extended.games()) == list(generate(None, 4, seed=first.settings["seed"]).games())


def openings(data):
    pairs = zip(data.games(), data.to_arrow()["plies"].to_pylist(), strict=True)
    return [game.board(plies[0]) for game, plies in pairs]


@pytest.mark.parametrize(("rule", "games"), [("renju", 48), ("four_in_a_row", 200)])
def test_matches_share_no_opening_with_training(rule, games):
    starts = openings(gk.generate(None, games, rule, "random", seed=0, progress=False))
    keys = {board.canonical_key for board in starts}
    assert len(keys) > 0.8 * games
    match = gk.arena("random", "random", games // 4, rule, progress=False)
    assert not keys & {gk.Board(game.meta["opening"], rule).canonical_key for game in match.games}
    starts = openings(generate(games=8, opening=6))
    match = gk.arena("random", "random", 16, "renju", 9, opening=6, progress=False)
    assert not {" ".join(one.moves) for one in starts} & {g.meta["opening"] for g in match.games}


def test_default_openings_are_level_and_the_first_moves_get_labels():
    data = gk.generate(None, 24, "renju", "greedy", seed=0, progress=False)
    starts = openings(data)
    assert [len(board.moves) for board in starts[::8]] == [0, 1, 2]
    del starts[::8]
    assert np.mean([abs(one.value) for one in gk.analyse(starts, 3000)]) < 0.25
    first = data.table().slice(0, 1).to_pylist()[0]
    result = {"black": 1, "white": -1, "draw": 0}[next(data.games()).result]
    assert (first["ply"], first["outcome"]) == (0, result)
    small = openings(gk.generate(None, 8, "four_in_a_row", "random", seed=0, progress=False))[1:]
    assert np.nanmax(gk.exact_values(small), 1).tolist() == [0] * 7


def test_an_unknown_result_is_nan_and_stays_out_of_npz(tmp_path, caplog):
    games = [gk.Game("renju", 15, "h8 i9 i7"), gk.Game("renju", 15, "h8 a1", "black")]
    data = gk.convert(games, None, progress=False)
    np.testing.assert_equal(data[:].outcome, [np.nan] * 3 + [1, -1])
    data.to_npz(tmp_path / "data.npz")
    with np.load(tmp_path / "data.npz") as arrays:
        assert arrays["globalTargetsNC"].tolist() == [[1, 0, 0], [0, 1, 0]]
        assert {len(array) for array in arrays.values()} == {2}
    assert "3 of 5 positions are left out" in caplog.text


@pytest.mark.parametrize("player", ["greedy", gk.agents.Engine(200), gk.MCTS(None, 64)])
def test_a_game_that_is_cut_keeps_a_proven_result(player):
    def result(opening):
        data = generate(games=1, player=player, opening=opening, max_moves=7)
        return next(data.games()).result

    assert result("d5 a1 e5 a3 f5 a8") == "black"
    assert result("d5 a1 h9 a3 i1 a8") == "draw"


def test_a_win_that_was_thrown_away_is_no_result():
    options = {"opening": "d5 a1 e5 a3 f5 a8", "max_moves": 7}
    assert next(generate(games=1, player=lambda _: 80, **options).games()).result == "draw"


def biased(amount):
    return lambda planes: (uniform(planes)[0] + amount * (np.arange(81) == 5), uniform(planes)[1])


@pytest.mark.parametrize(
    "kind",
    [
        gk.agents.Policy,
        lambda network: gk.MCTS(network, 2),
        lambda network: gk.agents.Pool(["random", gk.agents.Policy(network)]),
        lambda network: lambda board: gk.agents.Policy(network)(board),
    ],
)
def test_a_folder_knows_its_network(tmp_path, kind):
    gk.generate(tmp_path, 1, player=kind(biased(0)), **QUIET)
    for games in 1, 2:
        with pytest.raises(gk.DatasetError, match=r"another network.*new folder.*as one"):
            gk.generate(tmp_path, games, player=kind(biased(0.05)), **QUIET)
    gk.generate(tmp_path, 2, player=kind(biased(-1e-7)), **QUIET)
    assert gk.Dataset(tmp_path).game_count == 2


def test_a_player_that_draws_at_random_still_resumes(tmp_path):
    player = lambda board: np.random.default_rng().choice(board.legal_actions())  # noqa: E731
    assert [generate(tmp_path, n, player=player).game_count for n in (1, 2)] == [1, 2]


@pytest.mark.parametrize("kind", [gk.agents.Policy, lambda one: gk.MCTS(one, 1, tactics=False)])
def test_a_saturated_network_proves_nothing(kind):
    sure = lambda planes: (uniform(planes)[0], np.tanh(np.full(len(planes), 10, "f")))  # noqa: E731
    data = gk.generate(None, 2, player=kind(sure), **QUIET)
    assert len(rows(data.batches(decided=False))) == len(data)


def test_labels_are_a_searchs_own_and_have_no_noise():
    game = gk.Game("freestyle", 9, "e5 d4 e4 e6", "draw")
    noisy = gk.MCTS(None, 16, "puct", noise=0.9, quick_share=0.9)
    labels = [
        gk.convert(game, None, label=label, progress=False)[:].policy
        for label in (gk.MCTS(None, 16, "puct", noise=0), noisy, gk.agents.Pool([noisy]))
    ]
    assert ((labels[0] > 0).sum(1) > 1).any()
    np.testing.assert_array_equal(labels[1:], [labels[0]] * 2)
    search = gk.MCTS(uniform, 4)
    alone, pooled = (generate(games=2, player=one) for one in (search, gk.agents.Pool([search])))
    assert alone.to_arrow() == pooled.to_arrow()


def test_a_batchs_game_is_what_select_takes():
    for part in gk.Dataset([generate(games=9), generate(games=9, seed=1)]).split(0.4):
        batch = next(part.batches(20, extras=["game", "ply"]))
        boards = map(gk.Game.board, part.select(batch.game).games(), batch.ply)
        assert np.array_equal(gk.feature_planes(list(boards)), batch.planes)


def test_labelling_goes_on_from_its_finished_shards(tmp_path):
    games, seen = [gk.Game("freestyle", 5, "c3 b2", "draw")] * 300, []

    def convert(stop=None, last=-1):
        def label(board):
            if len(seen) == stop:
                raise KeyboardInterrupt
            seen.append(board)
            return board.legal_actions()[last]

        seen.clear()
        return gk.convert(games, tmp_path, label=label, progress=False)

    with pytest.raises(KeyboardInterrupt):
        convert(stop=550)
    with pytest.raises(gk.DatasetError, match="another network"):
        convert(last=0)
    with pytest.raises(gk.DatasetError, match="make that call again"):
        gk.convert(games, tmp_path, progress=False)
    games[200] = gk.Game("freestyle", 5, "a1 b2", "draw")
    assert list(convert().games()) == games
    assert 2 * (300 - 128) <= len(seen) < 2 * 200


def test_an_evaluator_is_never_called_from_two_threads():
    inside, overlaps = [], []

    def network(planes):
        inside.append(1)
        time.sleep(0.001)
        overlaps.append(len(inside))
        inside.pop()
        return uniform(planes)

    with ThreadPoolExecutor(2) as pool:
        options = {"parallel": 32, "max_moves": 6, "executor": pool}
        gk.generate(None, 64, player=gk.MCTS(network, 4), **options, **QUIET)
    assert max(overlaps) == 1


def test_a_copy_of_the_folder_does_not_drop_its_lock(tmp_path):
    folder, refusals = tmp_path / "data", []
    code = f"""
import gomokit as gk
try: gk.generate({str(folder)!r}, 1)
except gk.DatasetError as error: print(error)
"""

    def player(board):
        if not refusals:
            shutil.copytree(folder, tmp_path / "copy", copy_function=lambda a, _: open(a).close())
            refusals.append(run_python(code))
        return board.legal_actions()[0]

    generate(folder, 1, player=player)
    assert "another writer" in refusals[0]


def test_a_rewritten_folder_is_noticed(tmp_path):
    old = gk.Dataset.from_positions([gk.Board("h8")], [0.5]).save(tmp_path / "data")
    shutil.rmtree(tmp_path / "data")
    gk.Dataset.from_positions([gk.Board("h8")], [-0.5]).save(tmp_path / "data")
    with pytest.raises(gk.DatasetError, match="has changed"):
        old[0]


@pytest.mark.parametrize("amount", [{"games": 130}, {"games": None, "positions": 6000}])
def test_a_missing_last_shard_of_self_play_is_noticed(tmp_path, caplog, amount):
    generate(tmp_path, **amount, threads=1)
    whole = gk.Dataset(tmp_path).game_count
    assert not caplog.text
    max(tmp_path.glob("*.parquet")).unlink()
    assert gk.Dataset(tmp_path).game_count < whole
    assert "lacks its last shards" in caplog.text


def test_a_split_of_default_games_shares_no_position_at_another_place():
    def shapes(data):
        games, table = list(data.games()), data.table()
        for game, ply in zip(table["game"].to_pylist(), table["ply"].to_pylist(), strict=True):
            grids = [games[game].board(ply).transformed(k).to_array() for k in range(8)]
            points = [np.argwhere(grid) for grid in grids]
            placed = [
                np.c_[at - at.min(0, initial=99), grid[grid != 0]]
                for at, grid in zip(points, grids, strict=True)
            ]
            yield min(one.tobytes() for one in placed)

    data = gk.generate(None, 32, player="greedy", seed=0, max_moves=14, progress=False)
    shuffled = data.select(np.random.default_rng(0).permutation(32))
    for games in data, shuffled, data.with_columns(weight=np.ones(len(data))):
        rest, part = games.split(0.3)
        assert not set(shapes(rest)) & set(shapes(part))
        blocks = [
            {number // 8 for number in one.to_arrow()["game"].to_pylist()} for one in (rest, part)
        ]
        assert (part.game_count, len(blocks[0] & blocks[1]), len(part) > 50) == (10, 1, True)


def test_a_noisy_network_is_known_too(tmp_path):
    rng = np.random.default_rng(0)

    def player(value):
        def network(planes):
            return rng.normal(size=(len(planes), 81)) - 500, rng.normal(value, 0.01, len(planes))

        return gk.agents.Policy(network)

    assert [gk.generate(tmp_path, n, player=player(0.1), **QUIET).game_count for n in (1, 2)] == [
        1,
        2,
    ]
    with pytest.raises(gk.DatasetError, match="another network"):
        gk.generate(tmp_path, 2, player=player(0.9), **QUIET)
