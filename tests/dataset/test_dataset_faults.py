"""Damaged shards, and writers that meet, fail or are killed."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import product
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from test_dataset import generate

import gomokit as gk
from gomokit import _core

FORMAT_1 = Path(__file__).parents[1] / "data/dataset-v1"
RECORDS = [gk.Game("freestyle", 5, "c3 b2", "draw")] * 300
READERS = [
    lambda data: list(data.batches()),
    lambda data: list(data.games()),
    lambda data: data[0],
    lambda data: data.to_arrow(),
]


@pytest.fixture(params=[1, 2], ids="format {}".format)
def shard(request, tmp_path):
    if request.param == 1:
        shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    else:
        generate(tmp_path, 3)
    return min(tmp_path.glob("*.parquet"))


def rewrite(path, edit):
    table = pq.read_table(path)
    rows = table.to_pylist()
    exec(edit, {"rows": rows, "nan": float("nan"), "row": rows[0], **rows[0]})
    pq.write_table(pa.Table.from_pylist(rows, table.schema), path)


def assert_refused(path, cause):
    for read in READERS:
        with pytest.raises(gk.DatasetError, match=f"{path.name}.*{cause}"):
            read(gk.Dataset(path.parent))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("row['result'] = 5", "game 0: its result is 5"),
        ("row['game'] = 7", "does not hold the games"),
        ("values[0] = nan", "the value is NaN"),
        ("values[0] = 1.5", "the value is 1.5"),
        ("values.pop()", "values do not fit"),
        ("policy_shares[0][0] = -3", "a share of -3"),
        ("policy_shares[0][0] = nan", "a share of NaN"),
        ("policy_shares[0].append(0)", "do not fit"),
        ("policy_shares[0] = None", "a null among its policy_shares"),
        ("policy_actions[0][0] = moves[0]", "already occupied"),
        ("policy_actions[0][0] = 81", "off the 9x9 board"),
        ("policy_actions[0] *= 2; policy_shares[0] *= 2", "twice"),
        ("policy_actions[0] = [0, 1]; policy_shares[0] = [0.75, 0.75]", "adds up to 1.5"),
        ("moves[1] = 999", "move 2: action 999 is off"),
        ("moves[1] = moves[0]", "move 2: .. is already occupied"),
        ("moves[1] = None", "a null among its moves"),
        ("moves.append(moves[0])", "the game is over"),
        ("plies[1] = plies[0]", "plies do not rise"),
        ("plies[-1] = 999", "plies do not rise"),
    ],
)
def test_impossible_contents_are_refused(shard, edit, cause):
    rewrite(shard, edit)
    assert_refused(shard, cause)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("policy_actions[0] = [40]", "e5 is forbidden"),
        ("moves[0] = 40", "e5 is forbidden"),
        ("start_white.append(start_black[0])", "set up twice"),
        ("start_white.append(81)", "off the 9x9 board"),
        ("row['start_to_move'] = 0", "first mover is 0"),
        ("row['start_stones_left'] = 2", "cannot have 2 stones left"),
        ("rows[1]['result'] = -1", "game 1: black has a winning row"),
    ],
)
def test_what_the_rules_forbid_is_refused(tmp_path, edit, cause):
    start = gk.Board.from_stones("c5 d5 e4 e3", "", "black", "renju", 9)
    won = gk.Game("renju", 9, "a1 b1 a2 b2 a3 b3 a4 b4 a5")
    gk.convert([gk.Game("renju", 9, "a1", start=start), won], tmp_path, progress=False)
    [path] = tmp_path.iterdir()
    rewrite(path, edit)
    assert_refused(path, cause)


@pytest.mark.parametrize(
    "edit",
    ["rows.pop()", "plies.pop(); values.pop(); policy_actions.pop(); policy_shares.pop()"],
)
def test_a_cut_shard_has_no_length(shard, edit):
    rewrite(shard, edit)
    with pytest.raises(gk.DatasetError, match=f"{shard.name}.*does not hold"):
        gk.Dataset(shard.parent)


def test_a_flipped_bit_in_the_header_is_noticed(shard):
    whole, header = shard.read_bytes(), pq.read_metadata(shard).metadata[b"gomokit"]
    for place in range(whole.index(header), whole.index(header) + len(header)):
        shard.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(gk.DatasetError, match=shard.name):
            gk.Dataset(shard.parent)


def test_damage_to_the_footers_statistics_does_not_end_the_process(shard):
    whole, expected = shard.read_bytes(), len(gk.Dataset(shard.parent))
    first = whole.rindex(b"plies", 0, whole.rindex(b"values"))
    for place, bit in product(range(first, first + 100), [1, 2, 16]):
        shard.write_bytes(whole[:place] + bytes([whole[place] ^ bit]) + whole[place + 1 :])
        with suppress(gk.DatasetError):
            assert len(gk.Dataset(shard.parent)) == expected


def test_an_edited_header_and_a_swapped_shard_are_noticed(tmp_path):
    data, path = generate(tmp_path, 3), tmp_path / "games-0000000000.parquet"
    table = pq.read_table(path)
    header = table.schema.metadata[b"gomokit"].replace(b'"size": 9', b'"size": 11')
    pq.write_table(table.replace_schema_metadata({"gomokit": header}), path)
    assert_refused(path, "checksum")
    with pytest.raises(gk.DatasetError, match=f"{path.name} has changed"):
        data[0]


def test_a_folder_never_mixes_versions_of_the_engine(tmp_path, monkeypatch, caplog):
    assert len(set(map(_core.engine_name, ["renju", "connect6", "four_in_a_row"]))) == 3
    generate(tmp_path / "old", 2)
    shutil.copytree(FORMAT_1, tmp_path / "oldest")
    monkeypatch.setattr(_core, "engine_name", lambda rule: "the next")
    for name in "old", "oldest":
        with pytest.raises(gk.DatasetError, match=r"another version.*new folder.*as one"):
            generate(tmp_path / name, 4)
    both = gk.Dataset([tmp_path / "old", generate(tmp_path / "new", 2, seed=1)])
    assert both.select([3, 0]).save(tmp_path / "saved").game_count == 2
    assert not caplog.text


def test_a_renamed_shard_is_not_overwritten(tmp_path):
    generate(tmp_path, 128, threads=1)
    (tmp_path / "games-0000000064.parquet").rename(tmp_path / "games-0000000128.parquet")
    generate(tmp_path, 140, threads=1)
    assert gk.Dataset(tmp_path).to_arrow() == generate(None, 140).to_arrow()


@pytest.mark.parametrize(
    "write",
    [
        lambda path: generate(path, 1),
        lambda path: gk.convert(RECORDS[0], path, progress=False),
        lambda path: generate(None, 1).save(path),
    ],
)
def test_nobody_else_writes_while_convert_does(tmp_path, write):
    def records():
        yield from RECORDS
        with pytest.raises(gk.DatasetError, match="another writer"):
            write(tmp_path)

    def player(board):
        with pytest.raises(gk.DatasetError, match="another writer"):
            write(tmp_path / "played")
        return board.legal_actions()[0]

    assert list(gk.convert(records(), tmp_path, progress=False).games()) == RECORDS
    assert generate(tmp_path / "played", 1, "three_in_a_row", size=3, player=player).game_count == 1


# Three shards are each renamed once when they are whole, and then once into the folder.
@pytest.mark.parametrize("renames", [1, 4])
def test_a_killed_conversion_is_no_dataset_and_can_be_run_again(tmp_path, renames):
    code = f"""
import os, sys, gomokit as gk
games, left = [gk.Game("freestyle", 5, "a1")] * 300, iter(range({renames}, -1, -1))
sys.addaudithook(
    lambda event, paths: event == "os.rename" and str(paths[1]).endswith(".parquet")
    and not next(left) and os._exit(9)
)
gk.convert(games, {str(tmp_path)!r})
"""
    run = subprocess.run([sys.executable, "-c", code], stderr=subprocess.DEVNULL, check=False)
    assert run.returncode == 9
    assert len(list(tmp_path.glob("*.parquet"))) == (renames > 3)
    for use in gk.Dataset, generate:
        with pytest.raises(gk.DatasetError, match="unfinished"):
            use(tmp_path)
    assert list(gk.convert(RECORDS, tmp_path, progress=False).games()) == RECORDS


def test_a_copy_without_the_last_shard_is_noticed(tmp_path, caplog):
    gk.convert(RECORDS, tmp_path, progress=False)
    assert not caplog.text
    max(tmp_path.glob("*.parquet")).unlink()
    assert gk.Dataset(tmp_path).game_count == 256
    assert "lacks its last shards" in caplog.text


def test_a_refused_folder_is_left_as_it_was(tmp_path):
    (tmp_path / "games-notes.parquet").write_text("mine")
    with pytest.raises(gk.DatasetError, match="not empty"):
        gk.convert(RECORDS, tmp_path, progress=False)
    assert os.listdir(tmp_path) == ["games-notes.parquet"]
