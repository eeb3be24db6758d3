import io
import json
import subprocess
import sys

import pytest
from support import replayed

import gomokit as gk
from gomokit._cli import main

NOT_FOUND = "[WinError 2]" if sys.platform == "win32" else "No such file"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        main(command.split())
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in command else output

    return run


def test_score_shows_the_board_the_moves_and_the_forbidden_points(run):
    moves = "h8 a1 i8 a3 j9 a5 j10 a8"
    text = run(f"score {moves} --rule renju --nodes 2000")
    assert str(gk.Board(moves, "renju")) in text
    assert "forbidden: j8 (double three)" in text
    facts = run(f"score {moves} --nodes 5000 --json")
    assert (facts["value"], facts["proven"], len(facts["candidates"])) == (1, True, 3)
    assert replayed(gk.Board(moves), facts["line"]).winner == "black"
    assert f"proven win: {' '.join(facts['line'])}" in run(f"score {moves} --nodes 5000")
    assert run("score a1 b1 a2 b2 a3 b3 a4 b4 a5 --json")["winner"] == "black"


def test_score_marks_the_blunders_of_a_record(run):
    gk.write_games("game.sgf", gk.Board("h8 h4 i8 i4 j8 j4 a1 k4"))
    [line] = [line for line in run("score game.sgf --nodes 2000").splitlines() if " a1 " in line]
    assert line.endswith("?? blunder")
    assert run("score game.sgf --nodes 2000 --json")["moves"][6]["blunder"]


def test_score_takes_several_files_and_folders(run, tmp_path):
    (tmp_path / "more").mkdir()
    for name in ("one.sgf", "two.sgf", "more/three.sgf"):
        gk.write_games(name, gk.Board("h8"))
    assert run("score one.sgf two.sgf more --nodes 50").count("result:") == 3
    assert "three.sgf" in run("score more --nodes 50")


@pytest.mark.parametrize("save", ["m.json", "m.psq", "missing/m.sgf", "m.zip --rule connect6"])
def test_a_match_that_could_not_be_saved_is_not_played(run, capsys, save):
    with pytest.raises(SystemExit):
        run(f"arena random random --games 2 --opening 2 --save {save}")
    assert not capsys.readouterr().out


def test_score_takes_a_dataset(run):
    run("generate data --games 2 --size 6 --opening 2 --player random")
    assert run("score data --nodes 20").count("result:") == 2


def test_files_that_do_not_fit_a_match_are_refused_before_it(run, capsys, tmp_path):
    gk.write_games("wide.sgf", gk.Board("k10 k11", size=20))
    (tmp_path / "held.sgf").mkdir()
    for flags, message in ("--opening wide.sgf", "size 20, not 15"), ("--save held.sgf", "folder"):
        with pytest.raises(SystemExit):
            run(f"arena random random --games 2 {flags}")
        output = capsys.readouterr()
        assert (output.out, message in output.err) == ("", True)


def test_python_resumes_what_the_command_began(run):
    run("generate data --games 1 --size 7 --opening 2 --nodes 50 --seed 3")
    options = {"size": 7, "opening": 2, "seed": 3, "progress": False}
    assert gk.generate("data", 2, player=gk.agents.Engine(50), **options).game_count == 2


def test_arena(run):
    facts = run("arena engine random --games 4 --nodes 200 --opening renju --save m.sgf --json")
    assert (facts["wins"], facts["interval"][1]) == (4, None)
    assert [game.moves[:2] for game in gk.read_games("m.sgf")] == [["h8", "h9"]] * 4
    assert "100.0%" in run("arena greedy random --games 2 --opening 2 --size 9")


def test_more_than_two_players_play_a_tournament(run):
    command = "arena random engine:100 greedy --games 4 --opening 2 --size 9 --parallel 2"
    facts = run(f"{command} --save all.sgf --json")
    assert (facts["anchor"], facts["intervals"]["random"][0]) == ("greedy", None)
    assert facts["ratings"]["random"] < facts["ratings"]["greedy"] == 0
    assert [match["b"] for match in facts["matches"]] == ["engine:100", "greedy", "greedy"]
    assert len(list(gk.read_games("all.sgf"))) == 12
    assert "Ratings above random" in run(f"{command} --anchor random")


MINE = """
import gomokit as gk
print("loading")

def first(board):
    print("thinking")
    return board.legal_actions()[0]

class Last(gk.agents.BatchAgent):
    def actions(self, boards, seeds):
        return [board.legal_actions()[-1] for board in boards]

def make():
    return Last()

def broken(board):
    raise RuntimeError("no weights")

ready, number = Last(), 3
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(MINE)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    ("name", "move"), [("first", "a9"), ("Last", "i1"), ("make", "i1"), ("ready", "i1")]
)
def test_a_users_own_agent_in_each_command(run, mine, name, move):
    flags = "--games 1 --opening none --size 9 --json"
    assert run(f"arena mine:{name} random --save m.sgf {flags}")["faults"] == []
    run(f"generate data --player mine:{name} {flags}")
    assert (
        next(gk.read_games("m.sgf")).moves[0] == next(gk.Dataset("data").games()).moves[0] == move
    )
    assert f"plays {move}" in run(f"play --opponent mine:{name} --color white --size 9")


def test_a_fault_can_stop_the_match(run, mine):
    command = "arena mine:broken random --games 2 --opening 2"
    assert "no weights" in run(f"{command} --on-fault lose")
    with pytest.raises(RuntimeError, match="no weights"):
        run(command)


def test_an_engines_budget_in_its_name(run):
    facts = run("arena engine:50 engine:0.001s --games 1 --opening 2 --size 6 --json")
    assert (facts["a"], facts["b"]) == (
        repr(gk.agents.Engine(50)),
        repr(gk.agents.Engine(None, 0.001)),
    )


def test_generate_passes_on_its_options(run):
    flags = "--parallel 2 --max-moves 12 --resign -0.5"
    run(f"generate data --games 3 --player engine:50 --size 9 --opening 2 {flags}")
    options = {"size": 9, "opening": 2, "max_moves": 12, "resign": -0.5, "progress": False}
    data = gk.generate("data", 4, player=gk.agents.Engine(50), **options)
    assert max(len(game.moves) for game in data.games()) <= 12


def test_commands_start_from_set_up_stones_and_passes(run, capsys):
    start = gk.Board.from_stones("c3 c4", "g7", "white", size=9)
    gk.write_games("start.sgf", board := replayed(start, ["e5", "pass"]))
    flags = "--games 2 --size 9 --opening start.sgf"
    run(f"arena greedy random {flags} --save m.sgf")
    run(f"generate data --player greedy {flags}")
    for game in [*gk.read_games("m.sgf"), *gk.Dataset("data").games()]:
        assert (game.board(0), game.board(2)) == (start, board)
    assert str(board) in run("play start.sgf --size 9 --opponent none")
    assert run("play --opponent none", "h8\npass\n").endswith("moves: h8 pass\n")
    with pytest.raises(SystemExit):
        run(f"arena greedy random {flags} --save m.zip")
    assert not capsys.readouterr().out


@pytest.mark.parametrize("rule", ["three_in_a_row", "four_in_a_row"])
def test_the_small_games(run, rule):
    assert run(f"arena engine:500 random --games 2 --rule {rule} --json")["losses"] == 0
    assert run(f"generate data --games 2 --nodes 100 --rule {rule} --json")["rule"] == rule
    assert "with a value" in run(f"play --rule {rule} --color white --nodes 100", "hint\n")


def test_generate_and_convert(run):
    facts = run("generate data --games 3 --rule renju --size 9 --nodes 200 --json")
    assert (facts["games"], facts["positions"]) == (3, len(gk.Dataset("data")))
    assert "3 games" in run("convert data games.zip")
    assert run("convert games.zip again --label --nodes 100 --json")["rule"] == "renju"
    assert list(gk.Dataset("again").games()) == list(gk.Dataset("data").games())


def test_convert_can_go_on_after_a_bad_record(run, tmp_path):
    (tmp_path / "in.txt").write_text("h8 i9\nh8 i\nh8 h9\n")
    facts = run("convert in.txt out.sgf --keep-going --json")
    assert (facts["games"], len(facts["skipped"])) == (2, 1)


def test_play(run):
    text = run(
        "play --opponent none", "a1\nb1\nb1\nz\nc9\nundo\na2\nb2\na3\nb3\na4\nhint\nb4\na5\n"
    )
    for part in ("b1 is already occupied", "cannot read", "taken back", "a5, with", "black wins"):
        assert part in text
    assert run("play --color white --nodes 100").splitlines()[0] == "engine plays h8"


def test_an_opponent_may_try_moves_on_its_board(run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "trying.py").write_text("def move(board):\n    board.play('a1')\n    return 'b2'\n")
    assert run("play --color white --opponent trying:move").endswith("moves: b2\n")


def test_flags_are_refused_only_where_they_have_no_effect(run, capsys):
    gk.write_games("game.sgf", gk.Board("h8 i9", "renju"))
    run("convert game.sgf lines.sgf --variations --rule freestyle")
    with pytest.raises(SystemExit):
        run("score game.sgf --nodes 20 --top 5")
    assert "--top has no effect" in capsys.readouterr().err


def test_no_file_is_replaced_unasked_and_no_source_at_all(run, capsys, tmp_path):
    book = "(;GM[4]SZ[15]RU[Renju];B[hh](;W[ig]C[best])(;W[hg];B[gg]))"
    for name in "book.sgf", "other.sgf", "table.csv":
        (tmp_path / name).write_text(book)
    for command, message in [
        ("convert book.sgf book.sgf --force", "is being read"),
        ("convert . other.sgf --force", "is being read"),
        ("convert book.sgf other.sgf", "--force"),
        ("arena random random --games 1 --save other.sgf", "--force"),
        (
            "arena random random --rule renju --opening book.sgf --save book.sgf --force",
            "being read",
        ),
        ("score book.sgf --out table.csv", "--force"),
        ("score table.csv --out ./table.csv --force", "is being read"),
    ]:
        with pytest.raises(SystemExit):
            run(command)
        assert message in capsys.readouterr().err
    assert {path.read_text() for path in tmp_path.iterdir()} == {book}
    for target in "other.sgf --force", "lines.txt":
        run(f"convert book.sgf {target}")
        assert len(list(gk.read_games(target.split()[0], variations=True))) == 2


def test_a_summary_on_the_command_line(run):
    text = run("generate data --games 4 --player greedy --size 9 --opening 2")
    assert text == run("summary data")
    assert "Black wins" in text
    assert sum(run("summary data --json")["results"].values()) == 4


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "required"),
        ("arena engine:50 random --nodes 9", "--nodes has no effect"),
        ("score h8 h8", "move 2: h8 is already occupied"),
        ("score --rule go", "unknown rule"),
        ("score missing.sgf", "missing.sgf"),
        ("play missing.sgf", NOT_FOUND),
        ("arena random random --opening missing.txt", NOT_FOUND),
        ("score --nodes x", "--nodes"),
        ("arena gready random", "no agent and no program"),
        ("arena engine:many random", "cannot load engine:many"),
        ("arena engine:0 random", "nodes must be"),
        ("arena math:pi random", "math:pi is no agent"),
        ("arena math:nothing random", "has no attribute"),
        ("arena random random greedy", "named once"),
        ("arena random greedy --anchor engine", "anchor must be one of"),
        ("arena random random --games -1", "games must be"),
        ("generate data --games 1 --positions 1", "not both"),
        ("convert missing out.sgf", "missing"),
        ("play --size 99", "size"),
    ],
)
def test_a_mistake_is_one_line(run, capsys, command, message):
    with pytest.raises(SystemExit) as stop:
        run(command)
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert stop.value.code == 2


def test_as_a_module():
    command = [sys.executable, "-m", "gomokit", "score", "h8 i9 i7", "--rule", "renju", "--json"]
    assert json.loads(subprocess.check_output(command))["to_move"] == "white"


def test_a_hidden_parquet_file_makes_no_dataset_of_a_folder(run, tmp_path):
    (tmp_path / "games").mkdir()
    gk.write_games("games/one.sgf", gk.Board("h8"))
    (tmp_path / "games/._old.parquet").write_bytes(b"\0")
    assert run("convert games all.sgf --json")["games"] == 1
