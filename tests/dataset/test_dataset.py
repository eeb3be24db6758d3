import pickle
from collections import Counter
from pathlib import Path

import duckdb
import numpy as np
import pytest
from support import RULES, uniform

import gomokit as gk
from gomokit.data import _batches


def generate(path=None, games=150, rule="renju", **options):
    usual = {"size": 9, "player": "greedy", "opening": 3, "seed": 0, "progress": False}
    return gk.generate(path, games, rule, **usual | options)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    generate(folder := tmp_path_factory.mktemp("data"), threads=1)
    return gk.Dataset(folder)


def labelled_positions(data):
    for game, plies in zip(data.games(), data.to_arrow()["plies"].to_pylist(), strict=True):
        yield from ((game, game.board(ply), game.moves[ply]) for ply in plies)


def rows(batches):
    return [
        b"".join(array.tobytes() for array in row) for b in batches for row in zip(*b, strict=True)
    ]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("planes", ["patterns", "history"])
def test_a_batch_shows_the_games_positions_under_one_symmetry_each(rule, planes):
    data = generate(games=4, rule=rule)
    [plain] = data.batches(9999, planes, shuffle=False)
    [turned] = data.batches(9999, planes, augment=True, shuffle=False, dtype=np.float32)
    used = set()
    for row, (game, board, move) in enumerate(labelled_positions(data)):

        def shows(batch, k, board=board, move=move, row=row):
            seen, target = board.transformed(k), np.eye(81)[board.action(move)]
            return (
                np.array_equal(batch.planes[row], seen.planes(planes))
                and np.array_equal(batch.legal[row], seen.legal_mask())
                and np.array_equal(batch.policy[row], gk.transform_policy(target, k))
            )

        assert shows(plain, 0)
        used.add(next(k for k in range(8) if shows(turned, k)))
        outcome = 0 if game.result == "draw" else 1 if game.result == board.to_move else -1
        assert (turned.outcome[row], turned.value[row]) == (outcome, gk.evaluate(board))
    assert len(used) == 8


@pytest.mark.parametrize("pool", [50_000, 1])
def test_a_pass_gives_each_position_once_in_full_batches(data, monkeypatch, pool):
    monkeypatch.setattr(_batches, "_BUFFER_POSITIONS", pool)
    batches, in_order = data.batches(100, seed=1), rows(data.batches(64, shuffle=False))
    assert len(in_order) == len(data)
    assert sorted(rows(batches)) == sorted(in_order)
    assert rows(pickle.loads(pickle.dumps(batches))) == rows(batches) != in_order
    assert rows(batches) != rows(data.batches(100, seed=2))
    assert [len(batch.value) for batch in batches][:-1] == [100] * (len(batches) - 1)
    assert len(rows(data.batches(100, drop_last=True))) == len(data) // 100 * 100
    assert rows([[array[None] for array in data[i]] for i in (0, -1)]) == in_order[:: len(data) - 1]


def test_a_split_parts_the_games(data):
    train, test = data.split(0.2, disjoint=False)
    assert (train.game_count, test.game_count, len(train) + len(test)) == (120, 30, len(data))
    assert Counter([*train.games(), *test.games()]) == Counter(data.games())
    assert Counter(rows(train.batches()) + rows(test.batches())) == Counter(rows(data.batches()))
    assert [len(part.to_arrow()) for part in test.split(0.1)] == [27, 3]
    assert list(data.split(0)[1].batches()) == []


def test_a_pass_and_a_set_up_start_are_stored_and_shown(tmp_path):
    starts = [
        gk.Board.from_stones("c5 d5 e4 e3", "a1 a2", "white", "renju", 9),
        gk.Board.from_stones("", "", "white", "renju", 9),
    ]
    games = [
        gk.Game("renju", 9, "b2 pass pass g7 h8", "white", start=starts[0]),
        gk.Game("renju", 9, "e5 f6 pass", "draw", start=starts[1]),
        gk.Game("renju", 9, "pass e5", "black"),
    ]
    data = gk.convert(games, tmp_path / "data", progress=False)
    boards, played = zip(*(pair for game in games for pair in game.positions()), strict=True)
    [batch] = data.batches(99, ["patterns", "history"], shuffle=False, extras=["next_move", "ply"])
    assert list(data.games()) == games
    assert np.array_equal(batch.planes, gk.feature_planes(boards, ["patterns", "history"]))
    assert np.array_equal(batch.legal, gk.legal_masks(boards))
    assert list(map(boards[0].name, batch.policy.argmax(1))) == list(played)
    assert batch.outcome.tolist() == [1, -1, 1, 0, 0, -1]
    assert batch.ply.tolist() == [0, 3, 4, 0, 1, 1]
    assert (batch.next_move >= 0).tolist() == [False, True, False, True, False, False]
    data.to_npz(tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as file:
        assert file["globalInputNC"].ravel().tolist() == [1, -1, 1, 1, -1, 1]


@pytest.mark.parametrize("rule", [*RULES, "three_in_a_row", "four_in_a_row"])
def test_samples_agree_with_boards_in_any_game(rule):
    rng, least = np.random.default_rng(0), 3 if rule == "three_in_a_row" else 6
    for size in least, 8, 15, 17, 26:
        boards = []
        for stones_left in [1, 2 if rule == "connect6" else 1] * 3:
            black, white = rng.permutation(size**2)[:4].reshape(2, 2)
            board = gk.Board.from_stones(black, white, rng.choice([1, -1]), rule, size, stones_left)
            while not board.is_over:
                board.play("pass" if rng.random() < 0.1 else rng.choice(board.legal_actions()))
                boards += [board.copy()] * (board.is_over or rng.random() < 5 / size**2)
        data = gk.Dataset.from_positions(boards, np.zeros(len(boards)))
        [batch] = data.batches(999, "history", augment=True, shuffle=False)
        assert [game.board() for game in data.games()] == boards
        for board, planes, legal in zip(boards, batch.planes, batch.legal, strict=True):
            seen = [board.transformed(k) for k in range(8)]
            expected = [(b.planes("history").tobytes(), b.legal_mask().tobytes()) for b in seen]
            assert (planes.tobytes(), legal.tobytes()) in expected


def test_a_flat_policy_survives_being_stored_sparsely():
    data = generate(games=2, size=15, player=gk.agents.Policy(uniform, temperature=1))
    [batch] = data.batches(9999, seed=0)
    assert batch.policy == pytest.approx(batch.legal / batch.legal.sum(1, keepdims=True), abs=3e-4)


def test_the_npz_has_the_trainers_layout(data, tmp_path):
    data.to_npz(tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as file:
        arrays = dict(file)
    count = len(data)
    assert {name: (array.dtype, array.shape) for name, array in arrays.items()} == {
        "binaryInputNCHWPacked": (np.uint8, (count, 3, 11)),
        "globalInputNC": (np.float32, (count, 1)),
        "globalTargetsNC": (np.float32, (count, 3)),
        "policyTargetsNCMove": (np.int16, (count, 1, 82)),
    }
    stored = zip(*arrays.values(), labelled_positions(data), strict=True)
    for packed, color, targets, visits, (game, board, move) in stored:
        sign, grid = 1 if board.to_move == "black" else -1, board.to_array().ravel()
        assert np.array_equal(
            np.unpackbits(packed, axis=1)[:, :81], [grid < 2, grid == sign, grid == -sign]
        )
        assert (color[0], visits[0].nonzero()[0].tolist()) == (-sign, [board.action(move)])
        assert (
            targets.tolist()
            == np.eye(3)[2 if game.result == "draw" else int(game.result != board.to_move)].tolist()
        )


def test_another_program_reads_the_shards(tmp_path):
    data = generate(tmp_path, 70)
    query = "select count(*), sum(len(plies)) from read_parquet(?)"
    assert duckdb.execute(query, [f"{tmp_path}/*.parquet"]).fetchall() == [(70, len(data))]
    assert "70 games" in data._repr_html_()


def test_version_1_opens_whole():
    data = gk.Dataset(Path(__file__).parents[1] / "data/dataset-v1")
    [batch] = data.batches(999, shuffle=False)
    games = list(data.games())
    assert (data.rule, data.size, len(data), data.settings["seed"]) == ("renju", 9, 154, 3)
    assert [(game.moves[5], game.moves[-1], game.result) for game in games] == [
        ("g7", "h7", "draw"),
        ("c3", "d3", "draw"),
    ]
    assert np.array_equal(batch.planes[0], games[0].board(4).planes())
    assert (batch.policy[0, [32, 38, 39, 41, 58]] * 4096).tolist() == [1616, 712, 1279, 123, 366]
    assert (batch.value[0], batch.value.sum()) == pytest.approx((0.33082113, 1.2215718))


GAMES = [
    gk.Game("renju", 15, "h8 a1 i8 a3 j9 a5 j10 a7 j8", "white"),
    gk.Game("renju", 15, "a1 b1 a2 b2 a3 b3 a4 b4 a5"),
    gk.Game("renju", 15, "h8 i9"),
]


def test_records_become_a_dataset_and_records_again(tmp_path):
    assert gk.convert(GAMES, tmp_path / "in.sgf") == 3
    data = gk.convert(tmp_path / "in.sgf", tmp_path / "data", progress=False)
    [batch] = data.batches(shuffle=False)
    played = [move for game in GAMES for move in game.board().moves]
    assert [gk.Board().name(action) for action in batch.policy.argmax(1)] == played
    np.testing.assert_equal(batch.outcome, [-1, 1] * 4 + [1, -1] * 4 + [1, np.nan, np.nan])
    gk.convert(tmp_path / "data", tmp_path / "out.sgf")
    assert [game.result for game in gk.read_games(tmp_path / "out.sgf")] == ["white", "black", None]
    with pytest.raises(gk.DatasetError, match="not empty"):
        gk.convert(GAMES, tmp_path / "data")


def test_the_engine_labels_records():
    data = gk.convert(GAMES[1:2], None, label=gk.agents.Engine(500), progress=False)
    [batch] = data.batches(shuffle=False)
    assert (gk.Board().name(batch.policy[7].argmax()), batch.value[8]) == ("a5", 1)


def test_a_failed_conversion_leaves_no_dataset(tmp_path):
    games = GAMES * 50 + [gk.Game("renju", 13, "a1")]
    with pytest.raises(gk.DatasetError, match="game 150 is renju on size 13"):
        gk.convert(games, tmp_path, progress=False)
    assert not list(tmp_path.iterdir())
    with pytest.raises(gk.DatasetError, match="no shards"):
        gk.Dataset(tmp_path)


def test_convert_takes_one_game_a_dataset_and_a_folder_with_a_dot(tmp_path):
    data = gk.convert(GAMES[0], f"{tmp_path}/v1.0/", progress=False)
    assert gk.convert(data, tmp_path / "out.sgf") == 1
    assert list(gk.read_games(tmp_path / "out.sgf")) == list(data.games())
    with pytest.raises(IndexError, match="no position 999"):
        data[999]


def test_batches_can_be_sent_to_a_worker_after_a_look_at_the_first():
    batches = gk.convert(GAMES, None, progress=False).batches(2)
    next(batches)
    assert sorted(rows(pickle.loads(pickle.dumps(batches)))) == sorted(rows(batches))


def test_convert_loses_no_labels_and_no_moves_in_silence(data, caplog):
    with pytest.raises(ValueError, match="would lose the labels"):
        gk.convert(data, None)
    assert len(gk.convert(gk.Board("h8 i9"), None, progress=False)) == 2
    assert not caplog.text
    gk.convert(gk.Game("renju", 15, "h8 i9 h8 a1"), None, progress=False)
    assert "kept the first 2 of its 4 moves" in caplog.text


def test_a_winning_row_outranks_the_stated_result():
    game = gk.Game("freestyle", 15, "a1 b1 a2 b2 a3 b3 a4 b4 a5 b5", "white")
    assert gk.convert(game, None, progress=False)[-1].outcome == 1


def test_a_missing_shard_is_noticed(tmp_path, caplog):
    generate(tmp_path, threads=1)
    min(tmp_path.glob("*.parquet")).unlink()
    assert gk.Dataset(tmp_path).game_count == 150 - 64
    assert "lacks the shards of 64 games" in caplog.text


def test_players_keep_the_names_and_seeds_that_shards_know_them_by(tmp_path):
    agent = gk.agents.get("greedy", seed=5)
    generate(tmp_path, 1, player=agent)
    agent(gk.Board())
    settings = generate(tmp_path, 2, player=agent).settings
    assert (settings["player"], settings["player seed"]) == ("greedy", 5)
    assert (
        generate(None, 1, player=lambda board: agent(board)).settings["player"][-8:] == "<lambda>"
    )


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    generate("~/data", 2).to_npz("~/data.npz")
    gk.convert("~/data", "~/games.sgf")
    gk.convert("~/games.sgf", "~/again", progress=False)
    assert gk.Dataset("~/again").game_count == 2
    assert {path.name for path in tmp_path.iterdir()} == {"data", "data.npz", "games.sgf", "again"}


def test_a_board_is_an_opening():
    board = gk.Board("e5 f6 f4", "renju", 9)
    assert all(game.moves[:3] == board.moves for game in generate(None, 3, opening=board).games())
    with pytest.raises(ValueError, match="opening 1: the board must be renju on size 9"):
        generate(None, 1, opening=[board, gk.Board("e5", size=9)])


def test_an_unknown_result_is_stored_as_unknown_and_reported(tmp_path, caplog):
    gk.write_games(tmp_path / "in.sgf", GAMES)
    data = gk.convert(tmp_path / "in.sgf", None, progress=False)
    assert data.to_arrow()["result"].to_pylist() == [-1, 1, None]
    assert "1 of 3 records give no result" in caplog.text


def test_convert_refuses_a_rule_that_it_cannot_apply():
    with pytest.raises(ValueError, match="a game is renju on size 15"):
        gk.convert(GAMES, None, rule="freestyle", progress=False)
    unstated = gk.Game(None, 15, "h8 i9")
    assert gk.convert(unstated, None, rule="caro", progress=False).rule == "caro"
    with pytest.raises(ValueError, match="rule="):
        gk.convert(unstated, None, progress=False)


def test_what_no_dataset_can_hold_is_refused():
    with pytest.raises(gk.IllegalMoveError, match="after h8: h8 is already occupied"):
        gk.convert(GAMES[2], None, label=lambda board: "h8", progress=False)
    with pytest.raises(gk.DatasetError, match="65,536 moves"):
        gk.convert(gk.Game("renju", 15, ["pass"] * 65_536), None, progress=False)
