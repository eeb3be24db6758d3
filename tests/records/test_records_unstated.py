"""Records that state no rule, and dialects that once were misread."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest

import gomokit as gk
from gomokit.records import Game, RecordError, Setup, read_games, write_games

DIALECTS = Path(__file__).parents[1] / "data/records-faults/dialects"
EXPECTED = list(map(json.loads, (DIALECTS / "expected.jsonl").read_bytes().splitlines()))
WITHOUT_RULE = [
    "(;GM[4]SZ[15];B[hh];W[ig])",
    "(;GM[4]RU[House rules];B[hh])",
    "h8 i9 g7",
    "0,-1, 2,3",
    "Piskvorky 15x15, 11:11, 0\n8,8,0\n-1\n",
    '<database><game rule="7"><move>h8</move></game></database>',
    "X....\n.O...\n.....\n.....\n.....",
]


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda expected: expected["file"])
def test_a_dialect_is_read(expected):
    games = list(read_games(DIALECTS / expected["file"]))
    assert [game.moves for game in games] == expected["moves"]
    assert {(game.rule, game.size) for game in games} == {(expected.get("rule"), expected["size"])}
    assert [game.result for game in games] == expected.get("result", [None] * len(games))


def test_a_rating_table_is_no_games(caplog):
    assert len(list(read_games(DIALECTS / "Freestyle15"))) == 2
    assert "passed over" in caplog.text
    with pytest.raises(RecordError, match="dummy moves"):
        next(read_games(DIALECTS / "Freestyle15/result.pgn"))


def test_a_numbered_diagram():
    board = gk.Board.from_text((DIALECTS / "numbered_diagram.txt").read_text())
    assert board == gk.Board.from_stones("d4 e4 f3", "e5 c6 f4", "black", size=8)


@pytest.mark.parametrize(
    ("teams", "names"),
    [
        ("[Team A][Team B]", ("Team A", "Team B")),
        ("[Team B][Team A]", ("Team B", "Team A")),
        ("[One W][Two B]", ("Two", "One")),
    ],
)
def test_a_last_letter_is_not_always_a_colour(teams, names):
    [game] = read_games(text=f"{{[C5]{teams}[先手胜];B(H,8)}}")
    assert (game.meta["black"], game.meta["white"]) == names


def test_a_colour_before_one_stone_is_no_result():
    with pytest.raises(RecordError, match="cannot read 'black'"):
        list(read_games(text="black h8\nwhite i9"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.rec", "a\nb\n7,7,0\n6,6", "cut short"),
        ("a.rec", "7,7,0\n6,6,0\n5,5,0\n0", "two names"),
        ("a.rec", "a\nb\n17,7,0\n0", "line 3: .*pass size="),
        ("0x1-9(1).rec", "a\nb\n7,7,0\n0", "its name says 9"),
        ("a.sav", "15\n15\n2\n7 7", "cut short"),
        ("a.sav", "15\n9\n0", "not square"),
        ("a.sav", "15\n15\n1\n7 15", "line 4: .*off the"),
        ("a.sav", "A saved game", "not a sav file"),
        ("a.sgf", "(;GM[4];B[hh];W[resign];B[aa])", "follows a resignation"),
    ],
)
def test_a_damaged_dialect_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(RecordError, match=message):
        list(read_games(tmp_path))


@pytest.mark.parametrize("text", WITHOUT_RULE)
def test_whatever_needs_an_unstated_rule_raises(text, tmp_path):
    [game] = read_games(text=text)
    assert game.rule is None
    for need in (Game.board, Game.ending.fget, Game.illegal.fget, gk.review):
        with pytest.raises(RecordError, match="rule="):
            need(game)
    with pytest.raises(RecordError, match="rule="):
        next(game.positions())
    assert "rule=" in game._repr_mimebundle_()["text/plain"]

    write_games(tmp_path / "a.sgf", game)
    assert list(read_games(tmp_path)) == [game] == [pickle.loads(pickle.dumps(game))]
    named = replace(game, rule="renju")
    assert list(read_games(tmp_path, rule="renju")) == [named]
    assert named.board().rule == "renju"


def test_a_start_without_a_rule_is_no_board():
    [game] = read_games(text="(;GM[4]AB[hh]AW[ig]PL[W])")
    assert game.start == Setup(("h8",), ("i9",), "white")
    assert game in {game}


def test_caro_with_winning_overlines_is_refused():
    text = "(;GM[4]RU[8];B[hh])"
    with pytest.raises(RecordError, match=r"rule 8.*not supported.*rule="):
        next(read_games(text=text))
    [game] = read_games(text=text, rule="freestyle")
    assert (game.rule, game.meta) == ("freestyle", {"rules": "8"})
    assert next(read_games(text=text.replace("8", "9"))).rule == "caro"
