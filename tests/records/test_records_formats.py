"""Each format, on small records: as written, as saved in other ways, and damaged."""

import contextlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gomokit import Board
from gomokit.records import Game, RecordError, read_games

LIB = b"\xffRenLib\xff\x03\x00" + b"\xff" * 10
PSQ = "Piskvorky 20x20, 11:11, 0\n1,1,0\n2,20,15\n11,10,7\nONE.zip\nTWO.zip\n-1\n2,Standard1\n"
RIF = """<?xml version="1.0"?>
<database>
<rules><rule id="1" name="RIF"/><rule id="7" name="Gomoku - Pro"/></rules>
<players><player id="3" name="Li" surname="&amp; Co"/></players>
<tournaments><tournament id="2" name="Spring Cup"/></tournaments>
<games>
<game id="1" tournament="2" rule="1" black="3" white="4" bresult="0.5">
<move>h8 h9 a15</move>
<info>time</info>
</game>
<game id="2" rule="7" bresult="0"><move>h8</move></game>
<game id="3" rule="99" bresult="1"><move></move></game>
</games>
</database>
"""
PLAYOK = """[Black "one"]
[White "two"]
[BlackElo "1500"]
[GameType "61,15"]

1. h8 i9 2. a1 black 3. b2
c3 1-0
"""
CCGC = (
    "{[C6][甲队 B][乙队 W][后手胜][2025.12.27 北京][比赛];B(J,10)MARK[1];\nW(I,19);W(A,1)MARK[-2]}"
)

# The name, content and games of a record in each format and dialect.
TEXTS = {
    "full.psq": (PSQ, [Game("standard", 20, "a20 b1 k11")]),
    "bare.psq": ("8,8\n1,15\n", [Game(None, 15, "h8 a1")]),
    "games.rif": (
        RIF,
        [
            Game("renju", 15, "h8 h9 a15", "draw"),
            Game("standard", 15, "h8", "white"),
            Game(None, 15, [], "black"),
        ],
    ),
    "trees.sgf": (
        "(;GM[4]SZ[9]RU[4]RE[B+1]C[a \\] and\na ) or (;]\n;B[ab](;W[ii];B[cc])(;W[dd]))\n"
        "(;GM[1]RE[0]B[hh]W[]B[ih]\n;)\n",
        [Game("renju", 9, "a8 i1 c7", "black"), Game(None, 15, "h8 pass i8", "draw")],
    ),
    "golem.sgf": (
        "(;FF[4]EV[null];B[j10];W[i1k11])\n(;EV[connect6.mc];B[j10];W[resign])",
        [Game("connect6", 19, "j10 i1 k11"), Game("connect6", 19, "j10", "black")],
    ),
    "taiwan.sgf": (
        "(;B[JJ];W[AB];W[SS];B[JI])\n(;GM[511];B[JJ];W[];B[AA])",
        [Game("connect6", 19, "j10 a18 s1 j11"), Game("connect6", 19, "j10 pass pass a19")],
    ),
    "playok.txt": (
        PLAYOK + PLAYOK.replace("black 3.", "white 3. --"),
        [Game("standard", 15, "h8 i9 a1 b2 c3", result) for result in ("white", "black")],
    ),
    "ccgc.txt": (
        CCGC + "\n{[C5][][][平局][][]\n;B(H,8);W(H,9);}{[C6][先手胜];B(A,1)}",
        [
            Game("connect6", 19, "j10 i19 a1", "white"),
            Game("renju", 15, "h8 h9", "draw"),
            Game("connect6", 19, "a1", "black"),
        ],
    ),
    "offsets.txt": (
        "-10,-10, 9,9\n0,0,1,-1\n",
        [Game(None, 20, "a20 t1"), Game(None, 20, "k10 l11")],
    ),
    "diagram.txt": (
        "X . .\n. O .\n. . X\n",
        [Game("three_in_a_row", 3, [], start=Board.from_text("X..\n.O.\n..X"))],
    ),
    "problem.sgf": (
        "(;GM[4]AB[aa:ba]\nAW[cc]PL[W];W[dd]C[a, b])",
        [Game(None, 15, "d12", start=Board.from_stones("a15 b15", "c13", "white"))],
    ),
    "moves.txt": (
        "# Two games\nh8i9g10\n1. h8 2. pass, a1\n",
        [Game(None, 15, "h8 i9 g10"), Game(None, 15, "h8 pass a1")],
    ),
}
BINARIES = {
    "game.pos": (bytes([3, 112, 0, 16]), [Game("renju", 15, "h8 a15 b14")]),
    "tree.lib": (
        # An empty root; a comment and a label; two leaves, the first with an old-style comment.
        LIB + b"\0\0" + b"\x78\x09\0\x01ab\0\0A\0" + b"\x01\xe0abc\x80" + b"\0\0\xef\x40",
        [Game("renju", 15, "h8 a15"), Game("renju", 15, "h8 pass o1")],
    ),
    "old.lib": (b"\x78\x00\x68\x40", [Game("renju", 15, "h8 h9")]),
}
RECORDS = {name: (text.encode(), games) for name, (text, games) in TEXTS.items()} | BINARIES
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gbk": lambda text: text.encode("gbk"),
    "upper": lambda text: text.upper().replace("&AMP;", "&amp;").encode(),
    "lower": lambda text: text.lower().encode(),
    "spaces": lambda text: f" {text}".replace("\n", " \t\n  ").replace(",", " , ").encode(),
    "blank lines": lambda text: f"\n{text}\n".replace("\n", "\n\n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_games(path, **options))

    return read


@pytest.mark.parametrize("name", RECORDS)
def test_each_format(read, name):
    content, games = RECORDS[name]
    assert read(name, content) == read(name.upper(), content) == games


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", TEXTS)
def test_a_file_saved_in_another_way_holds_the_same_games(read, name, way):
    text, games = TEXTS[name]
    assert read(name, SAVED[way](text)) == games


@pytest.mark.parametrize("name", sorted(TEXTS.keys() - {"bare.psq"}))
def test_text_is_known_by_its_content(read, name):
    text, games = TEXTS[name]
    assert read("record.txt", text) == list(read_games(text=text)) == games


def test_the_file_settles_rule_and_size_before_the_arguments(read):
    def setting(name, **options):
        game = read(name, RECORDS[name][0], **options)[-1]
        return game.rule, game.size

    assert setting("full.psq", rule="caro", size=15) == ("standard", 20)
    assert setting("taiwan.sgf", rule="caro") == ("connect6", 19)
    assert setting("tree.lib", rule="caro", size=20) == ("caro", 15)
    assert setting("games.rif", rule="caro") == ("caro", 15)
    assert setting("bare.psq", rule="caro", size=20) == ("caro", 20)
    assert setting("moves.txt", rule="connect6") == ("connect6", 19)
    assert read("a.txt", "0,0", rule="renju") == [Game("renju", 15, "h8")]
    with pytest.raises(RecordError, match="psq holds five in a row"):
        setting("bare.psq", rule="connect6")


def test_a_psq_result_comes_from_the_name_and_never_from_the_trailer(read):
    results = [read(f"0_1_2_{code}.psq", PSQ)[0].result for code in range(4)]
    assert results == ["draw", "black", "white", None]


@pytest.mark.parametrize(
    ("name", "meta"),
    [
        ("full.psq", {"player1": "ONE.zip", "player2": "TWO.zip", "league": "Standard1"}),
        ("games.rif", {"black": "Li & Co", "white": "id 4", "event": "Spring Cup", "info": "time"}),
        ("trees.sgf", {"rules": "4", "comment": "a ] and\na ) or (;"}),
        ("playok.txt", {"black": "two", "white": "one", "whiteelo": "1500"}),
        ("ccgc.txt", {"black": "甲队", "white": "乙队", "event": "比赛"}),
    ],
)
def test_players_and_events(read, name, meta):
    assert read(name, RECORDS[name][0])[0].meta.items() >= meta.items()


def test_playok_results_follow_the_first_players_choice(read):
    text = '[GameType "61,15"]\n1. a1 a2 2. a3 a4 3. a5 -- 4. {} 1-0'
    assert read("a.pgn", text.format("black b1"))[0].result == "black"
    assert read("a.pgn", text.format("white -- 5. b1"))[0].result == "white"


def test_a_result_in_free_text_is_kept_but_not_guessed(read):
    [game] = read("a.txt", CCGC.replace("后手胜", "超时"))
    assert (game.result, game.meta["verdict"]) == (None, "超时")


def test_a_gbk_byte_is_not_taken_for_a_bracket(read):
    name = b"\xd5\x5d\xd5\x5c".decode("gbk")
    text = f"(;CA[UTF-8]EV[全国五子棋锦标赛]PB[{name}];B[hh])"
    assert read("a.sgf", text.encode("gbk"))[0].meta["black"] == name


def test_encoding_overrides_detection(read):
    [game] = read("a.sgf", "(;PB[Иван];B[hh])".encode("koi8_r"), encoding="koi8_r")
    assert game.meta["black"] == "Иван"
    assert read("a.rif", RIF.encode("utf-16-le"), encoding="utf-16-le") == TEXTS["games.rif"][1]
    with pytest.raises(RecordError, match="another encoding="):
        read("a.txt", CCGC.encode("gbk"), encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_long_xml_is_read_piece_by_piece(tmp_path, encoding):
    game = '<game rule="1"><move>h8 i9</move><info>全国五子棋锦标赛</info></game>\n'
    (tmp_path / "a.rif").write_bytes(f"<database>{game * 9000}<game".encode(encoding))
    errors = []
    infos = [game.meta["info"] for game in read_games(tmp_path, on_error=errors.append)]
    assert infos == ["全国五子棋锦标赛"] * 9000
    assert [error.line for error in errors] == [9001]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.psq", "", "empty"),
        ("a.sgf", " \n\n", "empty"),
        ("a.psq", PSQ[:12], "line 1: the header is cut short"),
        ("a.psq", PSQ[:26], "no moves: the file is cut short"),
        ("a.psq", PSQ[:33], "line 3: .*cut short"),
        ("a.psq", PSQ[:34], "line 3: .*cut short"),
        ("a.psq", PSQ[:36], "line 3: .*cut short"),
        ("a.psq", PSQ[:52], "line 5: .*cut short"),
        ("0_0_1_1.psq", PSQ[:40], "line 3: the file is cut short"),
        ("0x1-3(1).psq", PSQ[:40], "cut short: it holds 2 moves"),
        ("a.psq", PSQ.replace("2,20,15", "oops"), "line 3: cannot read 'oops'"),
        ("a.psq", PSQ.replace("2,20", "2,21"), "line 3: '2,21,15' is off the 20x20 board"),
        ("a.psq", PSQ.replace("20x20", "20x15"), "not square"),
        ("a.psq", PSQ.replace("20x20", "40x40"), "line 1: .*from 5 to 26"),
        ("a.psq", "16,16\n", "pass size="),
        ("a.psq", "(;B[hh])", "promises psq, but the content looks like SGF"),
        ("a.psq", "<!DOCTYPE html>\n<html>", "web page"),
        ("a.sgf", LIB, "looks like RenLib"),
        ("a.sgf", b"\x89PNG\r\n", "PNG image"),
        ("a.sgf", "Dear all,", "not SGF"),
        ("a.sgf", "(;B[hh]\n;W[i", "line 2: the file is cut short"),
        ("a.sgf", "(;B[hh])\n(;B[hh]", "line 2: the file is cut short"),
        ("a.sgf", "(;B[hh])\n(", "line 2: the file is cut short"),
        ("a.sgf", "(;B[hh])\n;W[ii])", "line 2: .*outside any game"),
        ("a.sgf", "(;GM[4];B[hh]\n;B[ii])", "line 2: move 2 .* white's turn"),
        ("a.sgf", "(;C[\n]SZ[9]\n;B[jj])", "line 3: 'jj' is off the 9x9 board"),
        ("a.sgf", "(;GM[2];B[dd])", r"GM\[2\] is another game"),
        ("a.sgf", "(;GM[1]SZ[19]KM[6.5];B[dd])", "looks like Go"),
        ("a.sgf", "(;SZ[15:9])", "square"),
        ("a.sgf", "(;B[hh];AW[ii])", "set up .* after the first move"),
        ("a.rif", RIF[:-30], "line 12: the file is cut short"),
        ("a.rif", RIF.replace("h9", "h99"), "line 7: h99 is off"),
        ("a.rif", RIF.replace("0.5", "2"), "line 7: bresult"),
        ("a.rif", RIF.replace("</move>", "", 1), "line 10: not well-formed"),
        ("a.rif", "<svg/>", "not a RenjuNet file"),
        ("a.lib", LIB[:5], "cut short"),
        ("a.lib", LIB + b"\x78\x00", "cut short"),
        ("a.lib", LIB + b"\x78\x48ab", "cut short"),
        ("a.lib", LIB + b"\x78\x40\x78\x40", "after the end"),
        ("a.lib", LIB + b"\x70\x40", "byte 20: 0x70 is not a point"),
        ("a.lib", "!<arch>", "not a RenLib file"),
        ("a.pos", b"\x03\x70", "cut short"),
        ("a.pos", b"\x01\x70\x71", "not a pos file"),
        ("a.pos", b"\x01\xe1", "not a point"),
        ("a.txt", PLAYOK[:-5], "line 7: the game is cut short"),
        ("a.pgn", '[Event "?"]\n1. e4 e5 2. Nf3 1-0', "line 2: .*not a game of gomoku"),
        ("a.txt", CCGC[:-4], "line 2: the file is cut short"),
        ("a.txt", CCGC.replace("I,19", "I;19"), "line 2: cannot read"),
        ("a.txt", CCGC.replace("W(A", "B(A"), "white's turn"),
        ("a.txt", CCGC.replace("C6", "AM"), "another game"),
        ("a.txt", "h8 i9\nh8 i", "line 2: .*cut short"),
        ("a.txt", "h8 q3", "line 1: q3 is off the 15x15 board.*pass size="),
        ("a.txt", "0,0, 1", "cut short"),
        ("a.txt", "Dear all,", "line 1: not a game record in a known format"),
        ("a.txt", "h8".encode("utf-16-le"), "UTF-16 without a BOM"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(read, name, content, message):
    with pytest.raises(RecordError, match=message) as caught:
        read(name, content)
    assert caught.value.path.endswith(name)
    assert str(caught.value).startswith(caught.value.path)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.sgf", lambda: "(;" * 100_000),
        ("a.sgf", lambda: "(" * 100_000),
        ("a.sgf", lambda: "(;" + "B[];W[];" * 1001 + ")"),
        ("a.sgf", lambda: "(;LB" + "[]" * 200_001 + ")"),
        ("a.sgf", lambda: "(;C[" + "a" * 2**21 + "])"),
        ("a.psq", lambda: "8,8\n" * 2001),
        ("a.psq", lambda: "8,8\n" * 300_000),
        ("a.txt", lambda: "h8" * 600_000),
        ("a.txt", lambda: "{[C6]" + ";B(A,1)" * 2001 + "}"),
        ("a.pgn", lambda: '[Event "?"]\n' + "h8\n" * 3000),
        ("a.rif", lambda: "<database>" + "<a>" * 3000),
        ("a.rif", lambda: '<database><game id="' + "1" * 2**21),
        ("a.lib", lambda: LIB + b"\x78\x00" * 2001),
        ("a.lib", lambda: LIB + b"\x78\x00" * 220 + b"\x78\xc0" * 100_000),
    ],
)
def test_limits(read, name, make):
    with pytest.raises(RecordError, match="the limit of"):
        read(name, make())


def test_xml_entities_are_refused(read):
    with pytest.raises(RecordError, match="entities"):
        read("a.rif", '<!DOCTYPE database [<!ENTITY a "h8">]><database>&a;</database>')


def test_a_variation_at_every_move_is_within_the_limit(read):
    [game] = read("a.sgf", "(;GM[4]" + "(;B[](;W[]" * 600 + ")" * 1201)
    assert game.moves == ["pass"] * 1200


PIECES = [*(bytes([byte]) for byte in b'()[]{};,\\"<>&-0\n\0\xff'), b"9" * 5000, "٣İ".encode()]
EDITS = st.tuples(
    st.integers(0, 500), st.integers(0, 8), st.sampled_from(PIECES) | st.binary(max_size=4)
)


@pytest.mark.parametrize("name", RECORDS)
@settings(
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(edits=st.lists(EDITS, min_size=1, max_size=3), keep=st.none() | st.integers(0, 500))
def test_damage_gives_playable_games_or_a_record_error(read, name, edits, keep):
    content = bytearray(RECORDS[name][0])
    for at, length, piece in edits:
        at %= len(content) + 1
        content[at : at + length] = piece
    with contextlib.suppress(RecordError):
        for game in read(name, bytes(content[:keep])):
            assert len(list(game.positions())) == len(set(game.board().moves) - {"pass"})


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("1. h8 i9\n2. g7 j10\n3. f6\n\n1. h8\n2. h9", [5, 2]),
        ("1.H8 2.I9\n3.G7 4.J10", [4]),
        ("1. h8 i9 i7\n2. h8 h9 h10", [3, 3]),
    ],
)
def test_a_score_sheet_is_one_game_and_a_numbered_list_many(text, lengths):
    assert [len(game.moves) for game in read_games(text=text)] == lengths


@pytest.mark.parametrize("name", ["N°1", "é", "½", "Ünal", "王"])
def test_short_utf8_is_not_taken_for_another_encoding(read, name):
    [game] = read("a.sgf", f"(;GM[4]EV[{name}];B[hh])".encode())
    assert game.meta["event"] == name
