"""Folders, zips, going on after errors, and writing."""

import pickle
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import SETTINGS

import gomokit as gk
from gomokit.records import Game, RecordError, read_games, write_games

PSQ = "Piskvorky 15x15, 11:11, 0\r\n8,8,0\r\nA.zip\r\nB.zip\r\n-1\r\n"
TOURNAMENT = {
    "Renju/0_0_1_1.psq": PSQ,
    "Renju/_result.txt": "Tournament table",
    "Renju/_table.html": "<html>",
    "Standard2/0_0_1_2.PSQ": PSQ,
    "__MACOSX/Renju/._0_0_1_1.psq": "\0\5",
    "not renju/.hidden.psq": "",
    "not renju/a.psq": PSQ,
}
GAME = Game("renju", 15, "h8 i9", "black")
QUICK = settings(
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def folder_of(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def zip_of(root, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(root / "games.zip", "w", method) as archive:
        for name, text in reversed(files.items()):
            archive.writestr(name, text)
    return root / "games.zip"


@pytest.mark.parametrize("pack", [folder_of, zip_of])
def test_a_tournament_as_gomocup_publishes_it(tmp_path, pack, caplog):
    path = pack(tmp_path, TOURNAMENT)
    found = [(game.rule, game.result) for game in read_games(path)]
    assert found == [("renju", "black"), ("standard", "white"), (None, None)]
    assert "_result.txt" in caplog.text
    assert {game.rule for game in read_games(path, rule="caro")} == {"caro"}


@pytest.mark.parametrize("pack", [folder_of, zip_of])
def test_the_caller_may_go_on_after_a_bad_file_or_game(tmp_path, pack):
    path = pack(tmp_path, {"a.txt": "a1\nz9\nb2", "b.sgf": "\n(;B[", "c.txt": "?", "d.txt": "c3"})
    games = read_games(path)
    assert next(games).source.endswith("a.txt, line 1")
    with pytest.raises(RecordError, match=r"a\.txt, line 2: z9"):
        next(games)

    errors = []
    moves = [game.moves for game in read_games(path, on_error=errors.append)]
    assert moves == [["a1"], ["b2"], ["c3"]]
    places = [(error.path[-5:], error.line) for error in errors]
    assert places == [("a.txt", 2), ("b.sgf", 2), ("c.txt", 1)]
    assert str(pickle.loads(pickle.dumps(errors[0]))) == str(errors[0])


def test_a_zip_in_a_folder_is_read(tmp_path):
    zip_of(tmp_path, {"a.txt": "h8"})
    assert [game.moves for game in read_games(tmp_path)] == [["h8"]]


@pytest.mark.parametrize(
    ("files", "method", "message"),
    [
        ({"a.txt": " " * 2**25}, zipfile.ZIP_DEFLATED, "limit of 100 times its size"),
        ({"a.txt": "h8"}, zipfile.ZIP_BZIP2, "another method"),
        ({"a.zip": "PK"}, zipfile.ZIP_STORED, "a zip inside a zip"),
        ({"a.exe": ""}, zipfile.ZIP_STORED, "holds no file that ends in"),
    ],
)
def test_zips_that_are_refused(tmp_path, files, method, message):
    with pytest.raises(RecordError, match=message):
        next(read_games(zip_of(tmp_path, files, method)))


def test_damage_to_any_byte_of_a_zip_changes_no_game(tmp_path):
    path = zip_of(tmp_path, {"a.psq": PSQ})
    whole, games = path.read_bytes(), list(read_games(path))
    for at in range(len(whole)):
        for mask in (0x01, 0xFF):
            path.write_bytes(whole[:at] + bytes([whole[at] ^ mask]) + whole[at + 1 :])
            errors = []
            assert list(read_games(path, on_error=errors.append)) == ([] if errors else games)
    path.write_bytes(whole[:-30])
    with pytest.raises(RecordError, match="cut short"):
        next(read_games(path))


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.sgf").open("wb") as file:
        file.truncate(2**28 + 1)
    with pytest.raises(RecordError, match="larger than the limit"):
        next(read_games(tmp_path))


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"path": "no such file.sgf"}, FileNotFoundError),
        ({}, TypeError),
        ({"path": ".", "text": "h8"}, TypeError),
        ({"text": "h8", "on_error": "skip"}, TypeError),
        ({"text": "h8", "rule": "go"}, ValueError),
        ({"text": "h8", "size": 99}, ValueError),
        ({"text": "h8", "encoding": "rot13"}, ValueError),
    ],
)
def test_bad_arguments_are_refused_at_once(arguments, error):
    with pytest.raises(error) as caught:
        read_games(**arguments)
    assert not isinstance(caught.value, RecordError)


@st.composite
def any_game(draw, alternating=False):
    settings = [pair for pair in SETTINGS if not (alternating and pair[0] == "connect6")]
    rule, size = draw(st.sampled_from([(None, 15), (None, 20), *settings]))
    points = st.integers(0, size * size - 1)
    moves = draw(st.lists(points if alternating else points | st.just("pass"), max_size=12))
    words = st.text('ab []()\\;:,#=%"<&-18\n', min_size=1).filter(str.strip)
    keys = st.sampled_from(["black", "white", "comment", "reason", "rule", "rules"]) | words
    meta = draw(st.dictionaries(keys, words | st.just("resignation"), max_size=4))
    return Game(rule, size, moves, draw(st.sampled_from(["black", "white", "draw", None])), meta)


@pytest.mark.parametrize("suffix", [".sgf", ".zip", ".psq"])
@QUICK
@given(data=st.data())
def test_writing_then_reading_gives_the_same_games(tmp_path, suffix, data):
    most = 1 if suffix == ".psq" else 3
    games = data.draw(st.lists(any_game(suffix != ".sgf"), min_size=1, max_size=most))
    path = tmp_path / f"0_0_0_1{suffix}"
    assert write_games(path, iter(games)) == len(games)
    assert [(game, game.meta) for game in read_games(path)] == [(game, game.meta) for game in games]


@pytest.mark.parametrize("suffix", [".sgf", ".psq"])
@pytest.mark.parametrize("name", ["];W[aa]C[\\", "8,8,0", "-1", "a\n9,9,0", "弈心", "Jõgi"])
def test_a_name_stays_text(tmp_path, suffix, name):
    game = Game("renju", 15, "h8", meta={"black": name, "white": name})
    write_games(tmp_path / f"a{suffix}", game)
    assert [(found, found.meta) for found in read_games(tmp_path)] == [(game, game.meta)]


def test_what_other_programs_get(tmp_path):
    def written(name, game):
        write_games(tmp_path / name, game)
        return (tmp_path / name).read_text()

    assert written("a.sgf", GAME) == "(;FF[4]GM[4]CA[UTF-8]SZ[15]RU[renju]RE[B+];B[hh];W[ig])\n"
    assert written("a.sgf", Game("connect6", 19, "j10 a1 b1")).endswith(";B[JJ];W[AS];W[BS])\n")
    assert written("a.psq", GAME).startswith("Piskvorky 15x15, 11:11, 0\n8,8,0\n9,7,0\n")
    assert written("a.txt", GAME) == "# rule=renju size=15\nh8 i9 1-0\n"


@QUICK
@given(games=st.lists(any_game(), min_size=1, max_size=4))
def test_move_strings_keep_rule_size_and_result(tmp_path, games):
    write_games(tmp_path / "a.txt", games)
    assert list(read_games(tmp_path / "a.txt")) == games


def test_move_strings_say_what_they_leave_out(tmp_path, caplog):
    plain = [Game("caro", 20, moves, "draw") for moves in ([], "pass h8 h8", "a1", [], "a1 b2")]
    write_games(tmp_path / "a.txt", plain)
    assert list(read_games(tmp_path)) == plain
    assert not caplog.text
    write_games(tmp_path / "a.txt", [Game("caro", 20, "t20", "draw", {"black": "A"})])
    assert "leave out meta" in caplog.text


def test_boards_are_written_with_their_results(tmp_path):
    boards = [gk.Board("a1 a2 b1 b2 c1 c2 d1 d2 e1", "caro", 9), gk.Board("j10 a1", "connect6")]
    write_games(tmp_path / "a.sgf", boards)
    found = [(game.board(), game.result) for game in read_games(tmp_path)]
    assert found == [(boards[0], "black"), (boards[1], None)]


@pytest.mark.parametrize(
    ("name", "games", "message"),
    [
        ("a.psq", [GAME, GAME], "holds one game"),
        ("a.zip", [GAME, Game("connect6", 19, "j10")], "game 2: psq cannot hold Connect6"),
        ("a.psq", [Game("renju", 15, "h8 pass")], "cannot hold a pass"),
        ("a.zip", [GAME, gk.Board.from_stones("h8", "h9")], "game 2: the board was set up"),
        ("a.txt", [gk.Board.from_stones("h8", "h9")], "the board was set up"),
        ("a.sgf", [Game("renju", 15, "h8", meta={"comment": "]" * 2**19})], "limit"),
        ("a.psq", [Game("renju", 15, "h8", comments={1: "a" * 2**20})], "limit"),
        ("a.sgf", [Game("renju", 15, "h8", meta={"black": "\ud800"})], "game 1: .*surrogate"),
        ("a.sgf", [Game("renju", 15, ["pass"] * 2001)], "limit"),
        ("a.sgf", [], "no games"),
        ("a.rif", [GAME], "suffix"),
        ("a.sgf", [GAME, "h8"], "not str"),
    ],
)
def test_a_failed_write_leaves_the_file_as_it_was(tmp_path, name, games, message):
    (tmp_path / name).write_text("before")
    with pytest.raises((RecordError, TypeError), match=message):
        write_games(tmp_path / name, games)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


def test_a_file_may_be_rewritten_from_itself(tmp_path):
    path = tmp_path / "a.sgf"
    write_games(path, [GAME] * 3)
    write_games(path, read_games(path))
    assert list(read_games(path)) == [GAME] * 3


def test_a_missing_folder_is_reported_by_the_path_given(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"a\.sgf"):
        write_games(tmp_path / "missing/a.sgf", GAME)


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "own.sgf").touch(0o600)
    before = path.stat().st_mode
    write_games(path, Game("renju", 15, "h8"))
    assert path.stat().st_mode == before


@pytest.mark.parametrize("name", ["", "a.sgf"])
def test_a_file_is_closed_before_its_error_is_raised(tmp_path, monkeypatch, name):
    (tmp_path / "a.sgf").write_text("(;B[zz])(;B[hh])")
    files = []

    def noting_open(*arguments):
        files.append(open(*arguments))  # noqa: SIM115
        return files[-1]

    monkeypatch.setattr("gomokit.records._read.open", noting_open, raising=False)
    with pytest.raises(gk.RecordError, match="zz"):
        list(gk.read_games(tmp_path / name))
    assert [file.closed for file in files] == [True]
