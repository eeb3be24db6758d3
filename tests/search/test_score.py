"""Tables of scores, from Python and from the command line."""

import io
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from support import game_positions

import gomokit as gk
from gomokit._cli import main

BOARDS = game_positions("renju", 9, 70)
MOVES = ["h8 i9", "h8 a1 i8 a3 j8 a5"]


def score(positions, **options):
    return gk.score(positions, **{"nodes": 100, "progress": False, **options})


def test_the_rows_are_those_of_analyse_in_any_form():
    table = score(BOARDS)
    for row, found in zip(table.to_pylist(), gk.analyse(BOARDS, 100), strict=True):
        expected = {name: vars(found).get(name) for name in row} | {"line": " ".join(found.line)}
        assert row == expected
    texts = [" ".join(board.moves) for board in BOARDS]
    actions = [list(map(board.action, board.moves)) for board in BOARDS]
    for column in iter(texts), pa.array(texts), pa.chunked_array([actions]), map(str, actions):
        assert score(column, rule="renju", size=9, threads=1) == table
    with ThreadPoolExecutor(2) as pool:
        assert score(BOARDS, executor=pool) == table
    assert score([]).schema == table.schema


def test_a_bad_row_costs_only_that_row():
    bad = ["h8 h8", None, float("nan"), 3.5, "7,7 8,8", np.zeros((15, 2), int), gk.Board()]
    *rows, last = score([*bad, "h8"], rule="renju").to_pylist()
    assert [[name for name in row if row[name] is not None] for row in rows] == [["error"]] * 7
    assert (last["error"], bool(last["best"])) == (None, True)


@pytest.mark.parametrize("options", [{"rule": "go"}, {"nodes": 0}, {"size": 99}, {"threads": 0}])
def test_a_bad_option_raises(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        score(MOVES, **options)


def test_a_stopped_call_goes_on_from_its_folder(tmp_path):
    def stopping():
        yield from BOARDS[:60]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        score(stopping(), path=tmp_path, threads=1)
    first, second = sorted(tmp_path.glob("*.parquet"))
    first.unlink()
    written = second.stat().st_mtime_ns
    assert score(BOARDS, path=tmp_path, threads=2) == score(BOARDS)
    assert second.stat().st_mtime_ns == written
    for positions, nodes in (BOARDS[::-1], 100), (BOARDS, 101):
        with pytest.raises(ValueError, match="new folder"):
            score(positions, path=tmp_path, nodes=nodes)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(name, contents, flags="", out="out.parquet"):
        if contents is not None:
            (tmp_path / name).write_bytes(
                contents if isinstance(contents, bytes) else contents.encode()
            )
        try:
            main(["score", name, "--nodes", "100", "--out", out, "--force", *flags.split()])
        except SystemExit as stop:
            return stop.code
        return 0

    return run


@pytest.mark.parametrize(
    "contents",
    [
        "id,moves,note\n007,{},é\n8,{},x\n",
        "\ufeffid;Moves;note\r\n007;{};é\r\n;;\r\n\r\n8;{};x",
        'My moves;;\n\nsep=;\nid;moves;note;;\n007;"{}";é;;\n8;{};x;;\n',
        "id\tmoves\tnote\n007\t{}\té\n8\t{}\tx\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_as_spreadsheets_save_it(run, contents, encoding):
    assert run("in.csv", contents.format(*MOVES).encode(encoding)) == 0
    table = pq.read_table("out.parquet")
    assert table.select([0, 2]).to_pydict() == {"id": ["007", "8"], "note": ["é", "x"]}
    assert table.select(range(3, 11)) == score(MOVES)


def test_bad_rows_are_counted_and_keep_their_place(run, capsys):
    assert run("in.csv", 'p,n\nh8 h8,1\n\nh8,2,3\n"[112, 98]"\nh8 i9,5\n', "--column p") == 1
    assert "2 of 4 rows" in capsys.readouterr().err
    table = pq.read_table("out.parquet").to_pydict()
    assert (table["n"], list(map(bool, table["error"]))) == ([1, 2, None, 5], [1, 1, 0, 0])
    assert table["value"][2] == table["value"][3]
    assert run("in.csv", "p,n\nh8,1\n") == 2
    assert "--column" in capsys.readouterr().err


def test_json_lines_and_parquet(run, tmp_path):
    lines = ['{"moves": "h8 i9", "value": 3}', "[oops", '{"moves": [112, 98], "rule": "caro"}']
    assert run("in.jsonl", "\n".join(lines), out="out.jsonl") == 1
    rows = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    values = [score(["h8 i9"], rule=rule)["value"][0].as_py() for rule in (None, "caro")]
    assert [row["score_value"] for row in rows] == [values[0], None, values[1]]
    assert rows[0]["value"] == 3
    pq.write_table(pa.table({"moves": [[112, 98]]}), "in.parquet")
    assert run("in.parquet", None, out="out.csv") == 0
    assert pyarrow.csv.read_csv("out.csv")["moves"].to_pylist() == ["[112, 98]"]


def test_text_stays_text_in_a_spreadsheet(run):
    assert run("in.csv", "moves,=a\nh8,=1+1\nh8,-0.50\nh8,@x\nh8,-2+3\n", out="out.csv") == 0
    assert pyarrow.csv.read_csv("out.csv")["'=a"].to_pylist() == ["'=1+1", "-0.50", "'@x", "'-2+3"]


@pytest.mark.parametrize("header", ["", "moves\n"])
def test_standard_input(header, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO(header + "\n".join(MOVES)))
    main(["score", "-", "--nodes", "100", "--json"])
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [row["best"] for row in rows] == score(MOVES)["best"].to_pylist()


def test_records_are_scored_as_positions(run, capsys):
    gk.write_games("problem.sgf", gk.Board.from_stones("h8 i8 j8", "a1"))
    main(["score", "problem.sgf", "--nodes", "100", "--json"])
    assert json.loads(capsys.readouterr().out)["value"] == 1
    assert run("positions.txt", "\n".join(MOVES), "--rule freestyle") == 0
    assert pq.read_table("out.parquet").select(range(5, 13)) == score(MOVES)


def test_a_table_keeps_its_rule_size_and_set_up_stones(run):
    boards = [
        gk.Board.from_stones("b5 c5 d5", "a1", "white", "renju", 9),
        gk.Board("e5", "renju", 9),
    ]
    boards[0].play("i9")
    gk.write_games("games.sgf", boards)
    assert run("games.sgf", None, out="ends.csv") == 0
    pq.write_table(gk.Dataset.from_positions(boards, [0, 0]).table(), "data.parquet")
    for name in "ends.csv", "data.parquet":
        assert run(name, None) == 0
        assert pq.read_table("out.parquet")["score_value"] == score(boards)["value"]
    assert run("in.csv", "moves,size\ne5,9.0\n", "--rule renju") == 0
    assert pq.read_table("out.parquet")["value"] == score(boards[1])["value"]


def test_what_is_no_position_gets_no_score(run, capsys):
    assert run("in.csv", 'n,moves\n1,""\n2,[]\nTotal,\n4\n') == 1
    assert pq.read_table("out.parquet")["error"].is_valid().to_pylist() == [0, 0, 1, 1]
    assert run("in.csv", 'moves,note\nh8,a\nh8,"5 in a row\nh8 i9,b\n') == 2
    assert "line 3 has a broken quote" in capsys.readouterr().err
    assert run("in.jsonl", '{"moves": "h8", "empty": {}}') == 0


def test_scores_stay_out_of_a_datasets_folder(run, tmp_path):
    gk.Dataset.from_positions([gk.Board()], [0]).save(tmp_path / "data")
    assert run("in.csv", "moves\nh8\n", out="data/scores.parquet") == 2
    with pytest.raises(ValueError, match="holds a dataset"):
        score(MOVES, path=tmp_path / "data")
