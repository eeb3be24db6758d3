"""SGF beyond plain games: trees, set-up stones, comments, results and dialects."""

import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gomokit import Board, review
from gomokit._cli import main
from gomokit.records import Game, RecordError, read_games, write_games

FILES = Path(__file__).parents[1] / "data/records-faults"
LIB = b"\xffRenLib\xff\x03\x00" + b"\xff" * 10


def one(text, **options):
    [game] = read_games(text=text, **options)
    return game


def test_variations_are_read_on_request_and_otherwise_reported(caplog):
    path = FILES / "sgf-variations.sgf"
    lines = [" ".join(game.moves) for game in read_games(path, variations=True)]
    assert (lines, caplog.text) == (["h8 h9 j10", "h8 i9 g7", "h8 i9 j7 i8"], "")
    assert next(read_games(path)).moves == ["h8", "h9", "j10"]
    assert "left out 2 lines; variations=True" in caplog.text


def test_many_warnings_of_a_kind_are_counted(caplog):
    assert len(list(read_games(text="(;B[hh](;W[aa])(;W[bb]))\n" * 50))) == 50
    assert len(caplog.messages) == 4
    assert "47 more warnings about variations" in caplog.messages[-1]


def test_each_line_has_its_own_comments_start_and_result():
    tree = "(;GM[4]PB[A]RE[B+R]C[root](;B[aa]C[a](;W[bb]C[b])\n(;W[cc]))(;AB[dd];W[ee]RE[W+]))"
    games = list(read_games(text=tree, rule="freestyle", variations=True))
    assert [game.comments for game in games] == [
        {0: "root", 1: "a", 2: "b"},
        {0: "root", 1: "a"},
        {0: "root"},
    ]
    assert [game.result for game in games] == ["black", None, "white"]
    assert [game.ending for game in games] == ["resignation", "stopped", "stopped"]
    assert [game.start for game in games] == [None, None, Board.from_stones("d12", [], "white")]
    assert [(game.meta["black"], game.source[-1]) for game in games] == [("A", n) for n in "122"]


def test_a_bad_line_costs_only_itself():
    errors = []
    tree = "(;GM[4];B[hh](;W[zz])(;W[aa]))"
    assert one(tree, variations=True, on_error=errors.append).moves == ["h8", "a15"]
    assert len(errors) == 1


def test_a_short_line_has_the_rule_of_its_tree():
    games = read_games(text="(;SZ[19];B[jj](;W[aa];W[bb])(;W[cc]))", variations=True)
    assert [game.rule for game in games] == ["connect6"] * 2


def test_a_tree_may_not_unfold_without_bound():
    tree = "(;GM[4]" + "LB[]" * 2000 + "(;B[aa])" * 2000 + ")"
    with pytest.raises(RecordError, match="limit of 150 times its properties"):
        list(read_games(text=tree, variations=True))


@pytest.mark.parametrize("suffix", [".sgf", ".lib"])
def test_memory_does_not_grow_with_a_tree(tmp_path, suffix):
    def peak(leaves):
        if suffix == ".sgf":
            tree = b"(;GM[4];B[hh]" + (b"(;W[aa]C[" + b"x" * 20_000 + b"])") * leaves + b")"
        else:
            tree = LIB + b"\x78\0" + (b"\x01\xc8" + b"x" * 200 + b"\0\0") * leaves + b"\x01\x40"
        (path := tmp_path / f"a{suffix}").write_bytes(tree)
        tracemalloc.start()
        count = sum(1 for _ in read_games(path, variations=True))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert count >= leaves
        return most

    assert peak(600) < 1.2 * peak(300)


@pytest.mark.parametrize(
    ("nodes", "black", "white", "to_move"),
    [
        ("AB[hh][ih][jh]AW[gh][hg]PL[W]", "h8 i8 j8", "g8 h9", "white"),
        ("AB[aa:bb]AW[dc:cc]PL[B]", "a15 b15 a14 b14", "c13 d13", "black"),
        ("AB[hh]", "h8", "", "white"),
        ("AB[hh]PL[1]", "h8", "", "black"),
        ("AB[aa:ca];AE[ba]AW[ca];B[hh]", "a15", "c15", "black"),
        ("W[hh]AB[aa][bb]", "a15 b14", "", "white"),
        (";W[hh];B[ig];W[gi]", "", "", "white"),
    ],
)
def test_set_up_stones_and_who_starts(nodes, black, white, to_move, caplog):
    game = one(f"(;SZ[15]RU[Renju]{nodes})")
    assert game.board(0) == Board.from_stones(black, white, to_move, "renju")
    assert (game.illegal, caplog.text) == (None, "")


@pytest.mark.parametrize(
    ("nodes", "left"),
    [(";W[aa];W[bb];B[cc]", 2), (";W[aa];B[bb];B[cc]", 1), (";W[a1b1]", 2), ("PL[W]XL[1]", 1)],
)
def test_the_stones_left_in_a_connect6_position(nodes, left):
    start = one(f"(;GM[511]AB[jj]{nodes})").start
    assert (start.to_move, start.stones_left) == ("white", left)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("AB[aa]AW[aa]", "a15 is set up in two ways"),
        ("AB[aa:zz]", "off the 15x15"),
        ("AB[aa:]", "as a range"),
        ("AB" + "[aa:oo]" * 10, "limit"),
        ("XL[3]", "1 or 2"),
    ],
)
def test_bad_set_ups(nodes, message):
    with pytest.raises(RecordError, match=message):
        one(f"(;GM[4]{nodes})")


@pytest.mark.parametrize(
    ("nodes", "warning"),
    [
        ("PL[W];B[hh]", "PL is not followed: black starts"),
        (";B[hh];PL[B]", "PL after the first move"),
        ("AB[aa][bb][cd]", "whose move it is"),
        (";B[hh]LB[aa:A]", "'LB' is not read"),
        ("RU[House rules]", "'House rules' is not understood"),
    ],
)
def test_what_has_no_effect_is_reported(nodes, warning, caplog):
    assert replace(one(f"(;GM[4]{nodes})"), rule="caro").board(0).to_move == "black"
    assert warning in caplog.text


def test_a_comment_belongs_to_the_move_of_its_node():
    game = one("(;GM[4]C[root];C[one]B[hh];C[more];W[aa]C[two]B[bb]C[three\\\n!])")
    assert game.comments == {0: "root", 1: "one\nmore", 2: "two", 3: "three!"}
    assert game.meta == {"comment": "root"}


@pytest.mark.parametrize(
    ("result", "spellings"),
    [
        ("black", "黑胜|黑方胜|黑中盘胜|黒勝ち|白负|先手胜|흑승|1:0|1-0|1 - 0|B|B+3.5|Black wins"),
        (
            "white",
            "白胜|白棋勝|黑方超时负|黑认输|0-1|0:1|W+|white|Black resigns|Black lost on time",
        ),
        ("draw", "和棋|平局|和|満局|0|Draw|B+Draw|W+Jigo|1/2-1/2|½-½|0.5:0.5"),
        (None, "|?|Void"),
    ],
)
def test_results(result, spellings, caplog):
    for spelling in spellings.split("|"):
        assert one(f"(;GM[4]RE[{spelling}];B[hh])").result == result, spelling
    assert not caplog.text


@pytest.mark.parametrize("words", ["黑胜?", "Bob won", "2-1", "B+Void", "h8 1-0", "中断"])
def test_a_result_that_is_not_understood_is_kept_and_reported(words, caplog):
    game = one(f"(;GM[4]RE[{words}];B[hh])")
    assert (game.result, game.meta) == (None, {"verdict": words})
    assert words in caplog.text


@pytest.mark.parametrize(
    ("nodes", "reason"),
    [
        ("RE[B+Resign]", "resignation"),
        ("RE[黑超时胜]", "time"),
        ("RE[B+Five]", "five"),
        ("RE[B+1]TE[Black win by five];B[hh]", "Black win by five"),
        ("RE[B+];B[hh]TE[1]", None),
        ("RE[B+];B[hh]TE[good]", None),
        ("RE[B+]B[hh]TE[2]", None),
    ],
)
def test_reasons(nodes, reason):
    assert one(f"(;GM[4]{nodes})").meta.get("reason") == reason


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("有禁手", "renju"),
        ("禁手规则", "renju"),
        ("无禁手", "freestyle"),
        ("無禁手連珠", "freestyle"),
    ],
)
def test_chinese_rules(name, rule):
    assert one(f"(;GM[4]RU[{name}];B[hh])", rule="caro").rule == rule


def test_katagomo():
    [game] = read_games(FILES / "katagomo-connect6.sgf")
    assert game == Game("connect6", 19, "j10 j11 k11 h12 i11", "black")
    assert [game.rule for game in read_games(FILES / "katagomo-sgfs")] == ["renju"] * 2
    short = "(;GM[1]SZ[19]RU[basicruleFREESTYLE];B[jj];W[ji]{})"
    assert one(short.format(""), rule="connect6").rule == "connect6"
    assert one(short.format(";B[aa]")).rule == "freestyle"


@st.composite
def studied_games(draw):
    rule = draw(st.sampled_from(["renju", "connect6", "three_in_a_row", "four_in_a_row"]))
    size = draw(st.sampled_from([Board(rule=rule).size, 20]))
    points = st.integers(0, size * size - 1)
    stones = draw(st.lists(points, max_size=4, unique=True))
    left = draw(st.integers(1, 2 if rule == "connect6" else 1))
    to_move = draw(st.sampled_from(["black", "white"]))
    start = Board.from_stones(stones[:2], stones[2:], to_move, rule, size, left)
    moves = draw(st.lists(points | st.just("pass"), max_size=6))
    words = st.text("a ]\\[();:\n黑é\x1b", min_size=1).filter(str.strip)
    comments = draw(st.dictionaries(st.integers(0, len(moves)), words))
    meta = draw(st.dictionaries(st.just("comment"), words)) if 0 in comments else {}
    return Game(rule, size, moves, None, meta, start=start, comments=comments)


@settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(game=studied_games())
def test_starts_and_comments_survive_writing(tmp_path, game):
    write_games(tmp_path / "a.sgf", game)
    [again] = read_games(tmp_path / "a.sgf")
    assert (again, again.comments, again.meta) == (game, game.comments, game.meta)


def test_sgfmill_reads_what_is_written(tmp_path):
    sgf = pytest.importorskip("sgfmill.sgf")
    comments = {0: "A problem", 1: "+0.25 [better: h9 \\ i9]\n黑", 3: "(;"}
    start = Board.from_stones("a1 b1", "o15", "white", "renju")
    write_games(tmp_path / "a.sgf", Game("renju", 15, "h8 pass a2", start=start, comments=comments))
    nodes = sgf.Sgf_game.from_bytes((tmp_path / "a.sgf").read_bytes()).get_main_sequence()
    assert nodes[0].get_setup_stones() == ({(0, 0), (0, 1)}, {(14, 14)}, set())
    assert nodes[0].get("PL") == "w"
    assert [node.get_move() for node in nodes[1:]] == [("w", (7, 7)), ("b", None), ("w", (1, 0))]
    assert {i: node.get("C") for i, node in enumerate(nodes) if node.has_property("C")} == comments


def test_renlib_comments_and_labels(tmp_path):
    assert [game.comments for game in read_games(FILES / "renlib-text.lib")] == [{2: "even"}]
    root = b"\0\x08" + "标题\x08黑方必胜\r\n第二行".encode("gbk") + b"\0"
    labelled = b"\x78\x09\0\x01ab\0\0A\0"
    (tmp_path / "a.lib").write_bytes(LIB + root + labelled + b"\x01\xe0abc\x80" + b"\x02\x40")
    shared = {0: "标题\n黑方必胜\n第二行", 1: "ab\nA"}
    assert [game.comments for game in read_games(tmp_path)] == [shared | {2: "abc"}, shared]


@pytest.mark.parametrize("flags", [[], ["--variations"]])
def test_convert_keeps_the_variations(flags, tmp_path):
    main(["convert", str(FILES / "sgf-variations.sgf"), str(tmp_path / "a.sgf"), *flags])
    assert len(list(read_games(tmp_path, variations=True))) == 3


def test_a_review_is_saved_with_its_values_and_better_lines(tmp_path):
    sgf = pytest.importorskip("sgfmill.sgf")
    game = Game("renju", 15, "h8 a1 i8 a3 j8 a5 k8", comments={2: "Far away [sic]"})
    annotated = review(game, nodes=200).annotated()
    write_games(tmp_path / "a.sgf", annotated)
    nodes = sgf.Sgf_game.from_bytes((tmp_path / "a.sgf").read_bytes()).get_main_sequence()
    comments = {ply: node.get("C") for ply, node in enumerate(nodes) if node.has_property("C")}
    assert comments == annotated.comments == next(read_games(tmp_path)).comments
    assert comments[2].startswith("Far away [sic]\nWhite")
    assert "Better" in comments[2]


def test_marks_are_kept_or_reported(tmp_path, caplog):
    assert one("{[C5];B(H,8);W(H,9)MARK[-1]}").comments == {2: "MARK[-1]"}
    (tmp_path / "a.lib").write_bytes(LIB + b"\x78\x50")
    assert [game.moves for game in read_games(tmp_path)] == [["h8"]]
    assert "marks on moves are not read" in caplog.text
