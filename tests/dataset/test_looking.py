"""A dataset's table, its summary, its own columns and its sequences."""

import pickle

import numpy as np
import pyarrow.compute as pc
import pytest
from support import uniform
from test_dataset import generate, rows

import gomokit as gk


@pytest.fixture(scope="module")
def data():
    return gk.Dataset([generate(games=12, opening=1), generate(games=9, opening=1, seed=1)])


def test_the_table_has_a_row_for_each_position(data):
    part = data.split(0.5)[1]
    games, batch, table = list(part.games()), part[:], part.table()
    assert " ".join(table.column_names) == "game ply to_move moves move value outcome proven key"
    assert table["value"].to_pylist() == batch.value.tolist()
    assert table["outcome"].to_pylist() == batch.outcome.tolist()
    assert table["proven"].to_pylist() == (abs(batch.value) == 1).tolist()
    assert np.array_equal(gk.feature_planes(table["moves"], rule="renju", size=9), batch.planes)
    for row in table.to_pylist():
        game = games[row["game"]]
        board = game.board(row["ply"])
        assert (row["to_move"], row["key"]) == (board.to_move, board.canonical_key)
        assert row["move"] == game.moves[row["ply"]]
    assert data.select([]).table().schema == table.schema


def test_the_table_shows_set_up_stones_and_a_missing_move():
    boards = [gk.Board("h8 pass"), gk.Board.from_stones("h8", "a1")]
    first, second = gk.Dataset.from_positions(boards, [0, 0]).table().to_pylist()
    assert (first["moves"], first["move"], first["start"]) == ("h8 pass", None, None)
    assert gk.Board.from_text(second["start"]) == boards[1]


def test_a_filter_keeps_games_results_and_splits_whole(data, tmp_path):
    mask = pc.greater(data.table()["ply"], 10)
    late = data.filter(mask)
    assert late.table() == data.table().filter(mask) == late.save(tmp_path).table()
    assert list(late.games()) == list(data.games())
    assert list(late.split(0.3)[1].games()) == list(data.split(0.3)[1].games())
    for bad, error in ([True], ValueError), (np.arange(len(data)), TypeError):
        with pytest.raises(error, match="mask"):
            data.filter(bad)


def test_unique_keeps_the_first_of_each_position(data):
    keys = data.table()["key"].to_pylist()
    assert data.unique().table()["key"].to_pylist() == list(dict.fromkeys(keys)) != keys


def test_the_summary(data):
    summary, table, games = data.summary(), data.table(), list(data.games())
    assert summary["results"]["black"] == [game.result for game in games].count("black") > 0
    assert summary["lengths"]["longest"] == max(len(game.moves) for game in games)
    assert summary["repeated"] == pytest.approx(1 - len(data.unique()) / len(data))
    assert summary["proven"] == pytest.approx(pc.mean(table["proven"]).as_py())
    assert f"{summary['repeated']:.1%}" in data._repr_html_()


def test_own_columns_follow_their_positions_everywhere(data, tmp_path):
    keys, legal = data.table()["key"].to_numpy(), data[:].legal
    own = data.with_columns(copy=keys, free=legal).with_columns(
        grid=np.float16(legal.reshape(-1, 9, 9))
    )
    changed = gk.convert(own.unique().select([5, 2]), None, label="blocker", progress=False)
    for one in own.save(tmp_path), pickle.loads(pickle.dumps(own.split(0.3)[1])), changed:
        assert one.table()["copy"] == one.table()["key"]
        batch = next(one.batches(99, augment=True, extras=["grid", "ply", "free"]))
        assert np.array_equal(batch.free, batch.legal)
        assert np.array_equal(batch.grid.reshape(-1, 81), batch.legal)
        assert (batch.grid.dtype, batch.ply.dtype) == (np.float16, np.int64)
    shapes = data.with_columns(shapes=gk.point_shapes(data.table()["moves"], rule="renju", size=9))
    with pytest.raises(ValueError, match="directions"):
        next(shapes.batches(augment=True, extras=["shapes"]))
    with pytest.raises(gk.DatasetError, match="one set of columns"):
        gk.Dataset([own, data])


@pytest.mark.parametrize(
    ("column", "error", "message"),
    [
        ({"a": [1, 2, 3]}, ValueError, "there are 2 positions"),
        ({"value": [1, 2]}, ValueError, "reserved"),
        ({"no name": [1, 2]}, ValueError, "attribute"),
        ({"a": [{}, None]}, TypeError, "numbers, not object"),
        ({"a": [[1], [1, 2]]}, ValueError, "one shape"),
    ],
)
def test_a_bad_column_is_refused(column, error, message):
    with pytest.raises(error, match=message):
        gk.Dataset.from_positions([gk.Board()] * 2, [0, 0]).with_columns(**column)


def test_records_keep_their_players_and_events(tmp_path):
    meta = {"black": "Zoë", "white": "黑", "event": "Cup", "room": "2"}
    games = [gk.Game("renju", 15, "h8", "draw", meta), gk.Game("renju", 15, "h8")]
    data = gk.convert(games, tmp_path, progress=False)
    assert [game.meta for game in data.games()] == [meta, {}]
    assert data.to_arrow()["event"].to_pylist() == ["Cup", None]


@pytest.mark.parametrize("player", ["greedy", gk.MCTS(uniform, 2, quick_share=0.3)])
def test_sequences_are_consecutive_positions_under_one_symmetry(player):
    data, extras = generate(games=3, player=player), ["game", "ply", "move"]
    places = {
        key: i
        for i, key in enumerate(zip(*data.batch(slice(None), extras=extras)[5:7], strict=True))
    }
    batches, turns = list(data.sequences(50, length=4, augment=True, seed=0, extras=extras)), set()
    assert sum(len(batch.valid) for batch in batches) == len(data)
    for planes, _, policy, *_, games, plies, moves, valid in (
        row for b in batches for row in zip(*b, strict=True)
    ):
        labelled = [(games[0], plies[0] + step) in places for step in range(4)]
        assert valid.tolist() == np.logical_and.accumulate(labelled).tolist()
        plain = data.batch(
            [places[games[0], plies[0] + t] for t in range(valid.sum())], extras=extras
        )
        turns |= (
            fitting := {
                k
                for k in range(8)
                if np.array_equal(gk.transform(plain.planes, k), planes[valid])
                and np.array_equal(gk.transform_policy(plain.policy, k), policy[valid])
                and np.array_equal(gk.transform_actions(plain.move, k, 9), moves[valid])
            }
        )
        assert fitting
        assert not planes[~valid].any()
        assert (moves[~valid] == -1).all()
    assert len(turns) == 8
    assert rows(data.sequences(9, length=2, seed=1)) == rows(data.sequences(9, length=2, seed=1))
