"""Text: encodings, typed moves, pairs of numbers, diagrams, and what reaches a terminal."""

import random
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from gomokit import Board
from gomokit._cli import main
from gomokit.records import Game, RecordError, read_games, write_games

FILES = Path(__file__).parents[1] / "data/records-faults"
RULES = ["freestyle", "standard", "renju", "caro", "connect6", "three_in_a_row", "four_in_a_row"]


def lines_of(text, **options):
    return [" ".join(game.moves) for game in read_games(text=text, **options)]


@pytest.mark.parametrize(
    ("name", "white", "result"),
    [
        ("sgf-charset-garbled.sgf", "佐藤花子", None),
        ("sgf-charset-refused.sgf", "Пётр Сидоров", None),
        ("sgf-charset-swallow.sgf", "Пётр Сидоров", "white"),
        ("sgf-result.sgf", "乙", "white"),
    ],
)
def test_encodings(name, white, result):
    [game] = read_games(FILES / name)
    assert (game.meta["white"], game.result, len(game.moves)) == (white, result, 4)


@pytest.mark.parametrize("suffix", [".sgf", ".psq"])
@pytest.mark.parametrize(
    "name", ["黑Player", "ΩΔ棋", "\u202aAnn\u202c", "Jos\ufffd", "\0\1\x1bé", "MZé\0"]
)
def test_our_own_text_is_read_back(tmp_path, name, suffix):
    game = Game("renju", 15, "h8", meta={"black": "Ann", "white": name}, comments={1: name})
    write_games(tmp_path / f"a{suffix}", game)
    [again] = read_games(tmp_path)
    assert (again, again.meta, again.comments) == (game, game.meta, game.comments)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("before", [100_000, 2**18 - 10, 700_000])
def test_a_first_chinese_name_may_come_late(tmp_path, encoding, before):
    (tmp_path / "a.sgf").write_bytes(f"(;C[{'a' * before}]PB[曹冬]RE[黑胜])".encode(encoding))
    assert [(game.meta["black"], game.result) for game in read_games(tmp_path)] == [
        ("曹冬", "black")
    ]


@pytest.mark.parametrize(
    ("encoding", "declared", "names"),
    [
        ("gbk", "UTF-8", "王小明 朱建锋 林書玄"),
        ("gbk", "GB2312", "曹冬 甲 黑Player"),
        ("big5", "", "林書玄 陳科翰"),
        ("shift_jis", "", "佐藤花子 連珠"),
        ("euc-kr", "", "김철수 이영희"),
        ("cp1251", "", "Сидоров Владимир"),
        ("utf-8", "GBK", "曹冬 é"),
        ("cp1252", "", "José Tõnu Jääskeläinen Öberg"),
        ("utf-16", "", "Ann 曹冬"),
        ("shift_jis", "Shift_JIS", "中村茂 連珠"),
        ("euc-kr", "EUC-KR", "김철수"),
        ("cp1250", "windows-1250", "Dvořák Łukasz"),
    ],
)
def test_one_name_among_many_moves_shows_the_encoding(tmp_path, encoding, declared, names):
    for name in names.split():
        text = f"(;GM[4]CA[{declared}]PB[{name}]RE[B+]{';B[];W[]' * 100})"
        (tmp_path / "a.sgf").write_bytes(text.encode(encoding))
        [game] = read_games(tmp_path)
        assert (game.meta["black"], game.result) == (name, "black")


def test_an_unknown_declared_encoding_does_no_harm(tmp_path):
    (tmp_path / "a.sgf").write_bytes("(;CA[ANSI]PB[朱建锋])".encode("gbk"))
    assert next(read_games(tmp_path)).meta["black"] == "朱建锋"


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("1. H8 2. I9 3. G7", None),
        ("1) h8\n2) i9\n3) g7\n*", None),
        ("(1) h8 i9\n(2) g7", None),
        ("1、h8\n2、i9\n3、g7", None),
        ("1. h8 2. i9 3.\ng7", None),
        ("H8\uff0cI9、G7", None),
        ("\uff11\uff0e\uff28\uff18\n\uff12\uff0ei9 g7", None),
        ("h8 i9 g7 1-0", "black"),
        ("1. h8 i9\n2. g7\n0-1", "white"),
        ("h8i9g7 1/2-1/2", "draw"),
        ("h8 i9 g7 resign", "black"),
        ("h8\ni9\ng7\nresign", "black"),
    ],
)
def test_typed_moves_are_read_as_a_board_reads_them(text, result):
    assert Board(text).moves == Board.from_text(text).moves == ["h8", "i9", "g7"]
    game = Game(None, 15, "h8 i9 g7", result)
    assert list(read_games(text=text)) == [Game(None, 15, text)] == [game]


@pytest.mark.parametrize("words", [["1. H8 2. I9 1/2-1/2"], ["1.", "h8", "2)", "i9"]])
def test_the_command_line_reads_numbered_moves(words, capsys):
    main(["score", *words, "--nodes", "9"])
    assert str(Board("h8 i9")) in capsys.readouterr().out


def test_the_side_to_move_resigns():
    game = Game("connect6", 19, "j10 a1 resign")
    assert (game.result, game.ending) == ("black", "resignation")
    with pytest.raises(ValueError, match="close with the result 'black'"):
        Game("renju", 15, "h8 1-0", "white")


@pytest.mark.parametrize(
    ("text", "games", "warning"),
    [
        ("h8\ni9\ng7\nf6\n", ["h8 i9 g7 f6"], "one move a line was read as a game"),
        ("h8\ni9\n\nh8\nh9", ["h8 i9", "h8 h9"], "one move a line"),
        ("h8\ni9\n1-0\nh8\nh9", ["h8 i9", "h8 h9"], "one move a line"),
        ("h8\nh9\nh8", ["h8", "h9", "h8"], "each line was read as a game"),
        ("h8 i9\ng7 f6", ["h8 i9", "g7 f6"], "each line was read as a game"),
        ("h8 i9\nh8 h9", ["h8 i9", "h8 h9"], None),
        ("1. h8 i9 i7\n2. h8 h9", ["h8 i9 i7", "h8 h9"], None),
        ("7,7 8,8 6,8", ["h8 i7 g7"], "as points x,y, counted from 0 at the top left"),
        ("7,7\n8,8\n6,8\n", ["h8 i7 g7"], "one point a line"),
        ("0,0, 1,0, 1,3", ["k10 l10 l7"], "as offsets"),
        ("6,6, 4,6, 6,4", ["q4 o4 q6"], "as offsets"),
        ("7,7 8,8\n0,-1", ["r3 s2", "k11"], None),
    ],
)
def test_the_reading_of_ambiguous_text_is_reported(text, games, warning, caplog):
    assert lines_of(text) == games
    assert warning in caplog.text if warning else not caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "0;-1; 2;3\n0;0\n;;;",
        "0\t-1\t2\t3\n0\t0\t\t",
        '"0","-1","2","3"\n"0","0"',
        "\uff10\uff0c\uff0d\uff11, 2,3\n0,0,,\n,,,",
        "```text\n0,-1, 2,3\n0,0\n```",
        "```\nk11,m7,\nk10,,\n,,\n```",
    ],
)
def test_lists_from_a_spreadsheet_or_a_chat(text):
    assert lines_of(text, size=20) == ["k11 m7", "k10"]


def test_an_error_of_a_spreadsheet_is_not_a_comment():
    with pytest.raises(RecordError, match="line 2: cannot read '#REF!'"):
        lines_of("0,-1\n#REF!,1")


def test_games_of_one_stone_stay_apart(tmp_path, caplog):
    games = [Game("freestyle", 15, [move]) for move in ("h8", "i9", "pass")]
    write_games(tmp_path / "a.txt", games)
    assert (list(read_games(tmp_path)), caplog.text) == (games, "")


@pytest.mark.parametrize("suffix", [".sgf", ".psq", ".zip"])
def test_small_boards_are_written(tmp_path, suffix):
    board = Board("a1 a2 b1 b2 c1", "three_in_a_row")
    write_games(tmp_path / f"a{suffix}", board)
    assert list(read_games(tmp_path)) == [Game(board.rule, 3, board.moves, "black")]


def test_a_zip_that_would_shrink_too_far_is_still_read(tmp_path):
    games = [Game("renju", 15, "h8", meta={"comment": "a" * 10**6})] * 25
    write_games(tmp_path / "a.zip", games)
    assert list(read_games(tmp_path)) == games


@pytest.mark.parametrize(
    ("name", "first", "repeated"),
    [
        ("a.txt", "1. h8\n", "2. h8\n"),
        ("a.txt", "", "h8 "),
        ("a.txt", "", "-1,1, "),
        ("a.txt", "{[C6]", ";B(A,1)"),
        ("a.txt", "", "X . O\n"),
        ("a.psq", "", "8,8\n"),
        ("a.pgn", "", f'[Event "{"a" * 200}"]\n'),
        ("a.sgf", "(;C[", "a"),
    ],
)
def test_a_huge_game_is_refused_without_being_held(tmp_path, name, first, repeated):
    (tmp_path / name).write_text(first + repeated * (2 * 10**7 // len(repeated)))
    tracemalloc.start()
    with pytest.raises(RecordError, match=r"limit|at most"):
        next(read_games(tmp_path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * 10**6


def test_reading_goes_on_after_a_huge_score_sheet():
    errors = []
    text = "1. h8\n" + "2. h8\n" * 300_000 + "1. a1\n2. b2\n" + "h8" * 10**6 + "\nc3 d4"
    assert lines_of(text, on_error=errors.append) == ["a1 b2", "c3 d4"]
    assert [error.line for error in errors] == [1, 300_004]


def test_names_cannot_command_a_terminal(tmp_path, caplog):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("\x1b[2J\x07\n.sgf", "(;B[hh](;W[aa])(;W[bb]))")
        archive.writestr("\x9b31m\u202e.txt", "h8 z\x1bz")
        archive.writestr("\x1b[0m.exe", "")
    errors = []
    [game] = read_games(tmp_path, on_error=errors.append)
    assert game.source.endswith(r"a.zip/\x1b[2J\x07\n.sgf, line 1")
    shown = [str(errors[0]), errors[0].path, errors[0].reason, *caplog.messages]
    assert [text.isprintable() for text in shown] == [True] * 5


def test_files_with_other_suffixes_are_reported(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("h8 i9")
    (tmp_path / "b.doc").write_text("h8 i9")
    assert len(list(read_games(tmp_path))) == 1
    assert "passed over b.doc" in caplog.text


@pytest.mark.parametrize("rule", RULES)
def test_every_printed_board_is_read_back(rule):
    rng, boards = random.Random(0), []
    for size in (6, Board(rule=rule).size):
        board = Board(rule=rule, size=size)
        while not board.is_over:
            boards += [board.copy()] * (rng.random() < 30 / size**2)
            board.play("pass" if rng.random() < 0.05 else rng.choice(board.legal_actions()))
        assert Board.from_text(str(board)).winner == board.winner
        assert str(Board.from_text(str(board))) == str(board)
    for board in boards:
        again = Board.from_text(str(board))
        assert (again, str(again)) == (board, str(board))
    games = read_games(text="\n".join(map(str, boards)))
    assert [game.board() for game in games] == boards


def test_a_diagram_file_is_a_game_without_moves():
    start = Board.from_stones("c4 d4", "a1 e5", "black", "renju", 7)
    assert list(read_games(FILES / "diagram.txt")) == [Game("renju", 7, [], start=start)]


def test_bare_diagrams():
    rows = "\n  # . . . .\n  . X O . .\n  . . x . .\n  . . . . .\n  . . . . .\n"
    board = Board.from_stones("b4 c3", "c4", "white", "renju", 5)
    assert Board.from_text(rows) == Board.from_text(rows.replace(" ", "")) == board
    assert next(read_games(text=rows)).board() == board
    fenced = f"```text{rows}```"
    assert Board.from_text(fenced) == next(read_games(text=fenced)).board() == board
    assert Board.from_text(rows + "Black to move").to_move == "black"
    assert Board.from_text(rows.replace("#", ".")).rule == "freestyle"
    assert Board.from_text(rows, "caro").rule == Board.from_text(str(board), "caro").rule == "caro"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("X..\n..\n...", "line 2: cannot read"),
        ("X..\n....\n...", "line 2: this row has 4 points"),
        ("X..\n...", "2 rows of 3"),
        ("X..\n.Q.\n...", "line 2: cannot read '.Q.'"),
        ("XX.\n...\n...", "whose move it is"),
        ("1 X..\n2 ...\n3 ...", "line 1: this row should be number 3"),
        ("a b c d\nX..\n...\n...", "the columns should be a b c"),
        ("X..\n...\n...\nthree_in_a_row: black wins", "do not show the result"),
        ("X..\n...\n...\nchess: white to move", "chess"),
        ("X..\n...\n...\n\nX..\n...\n...", "line 5: a second diagram"),
        ("h8 zz", "zz"),
    ],
)
def test_bad_diagrams(text, message):
    with pytest.raises(ValueError, match=message):
        Board.from_text(text)
