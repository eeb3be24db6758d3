"""Real files, which may not be redistributed: they are read where they lie."""

import json

import pytest
from conftest import RECORDS

from gomokit.records import Game, read_games, write_games

if not (RECORDS / "expected.jsonl").exists():
    pytest.skip("the sample records in ../shared/data/records are absent", allow_module_level=True)

EXPECTED = [json.loads(line) for line in (RECORDS / "expected.jsonl").read_bytes().splitlines()]
RULES = {"0": "freestyle", "C6": "connect6"}
RULES |= dict.fromkeys(["4", "id 1", "Soosyrv-8", "C5"], "renju")


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda expected: expected["file"])
def test_a_sample_is_read_and_survives_writing(expected, tmp_path):
    # The names in this file alone are off the board that is assumed.
    size = 20 if expected["file"] == "openings/pos_cli_20.txt" else None
    games = list(read_games(RECORDS / expected["file"], size=size))
    game = games[0]
    assert (len(games), game.size) == (expected["games"], expected["size"])
    assert len(game.moves) == expected["moves"]
    assert (game.moves[:3], game.moves[-1]) == (expected["first"], expected["last"])
    if rule := expected["rule"]:
        assert game.rule == RULES.get(rule, rule)
    if "total_moves" in expected:
        assert sum(len(game.moves) for game in games) == expected["total_moves"]
    if expected["result"] in ("first", "second"):
        assert game.meta[game.result] == {"first": "player_b"}.get(expected["result"], "player_w")
    else:
        assert game.result == (expected["result"] or expected.get("result_in_name"))
    if game.result and game.rule and game.ending == "row":
        assert game.board().winner == game.result

    games = games[:200]
    for suffix in (".sgf", ".txt") if game.rule == "connect6" else (".sgf", ".zip", ".txt"):
        write_games(tmp_path / f"a{suffix}", games)
        if suffix == ".txt":
            assert list(read_games(tmp_path / "a.txt")) == games
        else:
            again = read_games(tmp_path / f"a{suffix}")
            assert [(game, game.meta) for game in again] == [(game, game.meta) for game in games]


def test_games_that_end_badly_say_so():
    def endings(path, **options):
        return {game.ending for game in read_games(RECORDS / path, **options)}

    assert endings("psq/2016-renju", rule="renju") == {"row", "foul", "stopped"}
    assert endings("psq/2024-freestyle15-stripped", rule="freestyle") == {
        "row",
        "full",
        "occupied",
        "stopped",
    }
    assert endings("ccgc") == {"row", "mid_turn"}
    assert endings("sgf/match_soosyrv8.sgf") == {"resignation", "stopped"}


def test_tournament_games_replay_to_their_winners(tournament_games):
    for record in tournament_games:
        game = Game(record["rule"], record["size"], record["moves"])
        assert (game.ending, game.board().winner) == ("row", record["winner"])
