"""`GameTree`: reading and writing books, editing, and merging games."""

import copy
import pickle
import random
from collections import Counter
from pathlib import Path

import pytest
from conftest import RECORDS

import gomokit as gk
from gomokit.records import Game, GameTree, RecordError, read_games, read_trees, write_games
from gomokit.records._read import read_records

# These two imports give a warning, which this way is not an error.
sgf, sgf_grammar = (pytest.importorskip(f"sgfmill.{name}") for name in ("sgf", "sgf_grammar"))

FILES = Path(__file__).parents[1] / "data/records-faults"
LIB = b"\xffRenLib\xff\x03\x00" + b"\xff" * 10
BOOK = r"""(;FF[4]GM[4]CA[UTF-8]SZ[15]RU[Soosyrv-8]AP[a\:b:1]RE[B+R]C[A book]LB[hh:天元]
;B[hh]LB[hg:A][ig:<b>\]:][zz:off]TR[aa][bb]ZZ[unknown];C[on its own]N[name]
(;W[hg]MA[hg]BL[12.5](;B[jf])(;B[ii]RE[W+]))
(;C[before its move];W[ig];B[ii])
(;W[hg];B[aa]AW[bb]))"""


def one(text, **options):
    [tree] = read_trees(text=text, **options)
    return tree


def lines(tree):
    return [" ".join(game.moves) for game in tree.games()]


def written(tmp_path, tree):
    write_games(tmp_path / "written.sgf", [tree])
    return (tmp_path / "written.sgf").read_bytes()


def stated(data):
    """By sgfmill: each value but the file's header, with the moves that lead to it."""
    found, waiting = Counter(), [(tree, ()) for tree in sgf_grammar.parse_sgf_collection(data)]
    while waiting:
        tree, moves = waiting.pop()
        for node in tree.sequence:
            for name in node.keys() - {"FF", "GM", "CA", "SZ"}:
                found.update((moves, name, value) for value in node[name])
            moves += tuple(node.get("B", []) + node.get("W", []))
        found[moves] += not tree.children
        waiting += [(child, moves) for child in tree.children]
    return +found


def test_a_book_is_a_tree():
    tree = one(BOOK)
    node = tree["h8"]
    assert (tree.rule, tree.size, tree.comment, tree.labels) == (
        "renju",
        15,
        "A book",
        {"h8": "天元"},
    )
    assert (list(node.children), node.labels) == (["h9", "i9"], {"h9": "A", "i9": "<b>]:"})
    assert list(tree["H8, h9"].children) == ["j10", "i7", "setup 1"]
    assert node["i9"] is tree[["h8", (6, 8)]] is node.children["i9"]
    assert (node["i9"].board(), node["i9"].parent) == (gk.Board("h8 i9", "renju"), node)
    assert node["h9"].results == {"black": 1, "draw": 0, "white": 1}
    assert lines(node["i9"]) == ["h8 i9 i7"]
    assert "h8 g9" not in tree
    with pytest.raises(KeyError, match="no g9 after h8"):
        tree["h8 g9"]


def test_sgf_to_sgf_keeps_everything(tmp_path):
    data = written(tmp_path, one(BOOK))
    assert stated(data) == stated(BOOK.encode())
    assert written(tmp_path, one(data.decode())) == data
    assert sgf.Sgf_game.from_bytes(data).get_root().get("LB") == [((7, 7), "天元")]


def test_a_variation_is_written_without_the_result_of_the_main_line(tmp_path):
    tree = one("(;GM[4]RE[B+];B[hh](;W[hg])(;W[ig]))")
    for move, result in ("h9", "black"), ("i9", None):
        [game] = one(written(tmp_path, tree["h8"][move]).decode()).games()
        assert (game.moves, game.result) == (["h8", move], result)


def test_a_name_that_the_standard_forbids_is_kept_under_another(tmp_path):
    [tree] = read_trees(FILES / "dialects/digit_property.sgf")
    assert sgf.Sgf_game.from_bytes(written(tmp_path, tree)).get_root().get_raw("XP") == b"5A:fj"


@pytest.mark.parametrize("path", sorted(FILES.rglob("*.*")), ids=lambda path: path.name)
def test_every_format_gives_trees_with_its_games(path, tmp_path):
    if path.name in ("expected.jsonl", "result.pgn"):
        return
    games = list(read_games(path, variations=True))
    assert [game for tree in read_trees(path) for game in tree.games()] == games
    write_games(tmp_path / "a.sgf", read_records(path))
    again = list(read_games(tmp_path / "a.sgf", variations=True))
    assert [(game, game.meta) for game in again] == [(game, game.meta) for game in games]


def test_a_real_book_survives(tmp_path):
    if not (path := RECORDS / "sgf/gbk_large_tree.sgf").exists():
        pytest.skip("the sample records are absent")
    [tree] = read_trees(path)
    assert stated(written(tmp_path, tree)) == stated(path.read_bytes().decode("gbk").encode())
    assert write_games(tmp_path / "a.txt", read_records(path)) == 2466


def test_renlib_comments_labels_and_marks_carry_over(tmp_path):
    nodes = b"\0\x08top\0" + b"\x78\x19\0\x01ab\0\0A\0" + b"\x01\xc1\0\x01B\0" + b"\x02\x40"
    (tmp_path / "a.lib").write_bytes(LIB + nodes)
    [tree] = read_trees(tmp_path / "a.lib")
    for tree in tree, one(written(tmp_path, tree).decode()):  # noqa: B020
        assert (tree.comment, tree.labels, lines(tree)) == (
            "top",
            {"h8": "A"},
            ["h8 a15", "h8 b15"],
        )
        assert (tree["h8"].comment, tree["h8"].labels) == ("ab", {"a15": "B"})
    assert b"MA[hh]" in written(tmp_path, tree)


def test_problems_in_one_tree_keep_their_own_starts():
    tree = one("(;GM[4]RU[Renju](;AB[aa];W[bb])(;AB[cc]AW[dd];B[ee]))")
    assert [node.board() for node in tree.children.values()] == [
        gk.Board.from_stones("a15", [], "white", "renju"),
        gk.Board.from_stones("c13", "d12", "black", "renju"),
    ]
    assert list(one("(;GM[4];AB[aa];W[bb])").children) == ["b14"]


def test_separate_games_say_what_they_leave_out(tmp_path, caplog):
    assert write_games(tmp_path / "a.zip", one("(;GM[4];B[hh]LB[aa:A](;W[aa]TR[aa])(;W[bb]))")) == 2
    assert "leave out a tree's labels, property TR" in caplog.text


def test_a_tree_is_edited(tmp_path):
    tree = GameTree("connect6")
    node = tree.add("j10").add("a1").add("b1")
    assert tree.add("J10") is tree["j10"]
    tree["j10 a1"].add("pass").add("c3")
    node.comment = "Two ] stones"
    node.labels["C3"] = "x"
    node.labels.update(d4="y", e5="z")
    del node.labels["d4"]
    again = one(written(tmp_path, tree).decode())
    assert lines(again) == ["j10 a1 b1", "j10 a1 pass c3"]
    node = again["j10 a1 b1"]
    assert (node.comment, node.labels) == ("Two ] stones", {"c3": "x", "e5": "z"})
    assert lines(one(written(tmp_path, node).decode())) == ["j10 a1 b1"]


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (lambda node: node.add("h8"), gk.IllegalMoveError),
        (lambda node: node.add("z9"), ValueError),
        (lambda node: node.children.pop("i9"), TypeError),
        (lambda node: node.labels.update(h9=1), TypeError),
        (lambda node: node.labels.update(z9="A"), ValueError),
        (lambda node: setattr(node, "comment", None), TypeError),
        (lambda node: setattr(node, "coment", ""), AttributeError),
        (lambda node: setattr(node, "rule", "caro"), AttributeError),
    ],
)
@pytest.mark.parametrize("rule", ["renju", None])
def test_a_bad_change_raises_and_changes_nothing(change, error, rule, tmp_path):
    tree = one("(;GM[4];B[hh]LB[aa:A];W[ig])", rule=rule)
    before = written(tmp_path, tree)
    with pytest.raises(error):
        change(tree["h8"])
    assert written(tmp_path, tree) == before


def test_a_pickle_names_only_public_modules(tmp_path):
    tree = one(BOOK)
    data = pickle.dumps([tree, tree["h8 i9"], next(read_games(text="(;AB[aa])"))])
    assert b"._" not in data
    again, node, _ = pickle.loads(data)
    assert (written(tmp_path, again), again["h8 i9"]) == (written(tmp_path, tree), node)


def test_a_deep_tree_needs_no_recursion(tmp_path):
    text = "(;GM[4]" + "(;B[](;W[]" * 990 + ")(;W[aa]))" * 990 + ")"
    tree = one(text, rule="renju")
    deepest = tree[["pass"] * 1980]
    for again in pickle.loads(pickle.dumps(deepest)), copy.deepcopy(deepest):
        assert len(again.board().moves) == 1980
    assert len(lines(one(written(tmp_path, tree).decode()))) == 991
    assert "pass" in tree._repr_html_()


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("(;" * 3000, "2,000 nested variations"),
        ("(;GM[4]" + ";B[];W[]" * 1001 + ")", "2,000 moves"),
        ("(;GM[4];B[hh](;W[aa])(;W[zz]))", "off the 15x15"),
    ],
)
def test_a_bad_tree_is_left_out_whole(text, limit):
    with pytest.raises(RecordError, match=limit):
        one(text)


def test_a_tree_that_is_too_much_as_games_is_read_as_a_tree():
    text = "(;GM[4]" + ";C[a]" * 4000 + "(;B[hh])" * 4000 + ")"
    with pytest.raises(RecordError, match="150 times its properties; read_trees"):
        list(read_games(text=text, variations=True))
    assert list(one(text).children) == ["h8"]


def images(moves, size):
    board = gk.Board(moves, size=size)
    return {tuple(board.transformed(k).moves) for k in range(8)}


@pytest.mark.parametrize("size", [5, 6])
def test_merged_games_agree_with_counting_their_images(size, tmp_path):
    rng, results = random.Random(size), ["black", "draw", "white", None]
    points = [row * size + col for row in (1, 2, 3) for col in (1, 2, 3)]
    games = [
        Game("freestyle", size, rng.sample(points, rng.randrange(5)), rng.choice(results))
        for _ in range(300)
    ]

    def counted(moves):
        alike = images(moves, size)
        found = [game.result for game in games if tuple(game.moves[: len(moves)]) in alike]
        return {result: found.count(result) for result in results[:3]}

    merged = GameTree.from_games(iter(games))
    for tree in merged, one(written(tmp_path, merged).decode()), pickle.loads(pickle.dumps(merged)):
        for game in games[:40]:
            moves = rng.choice(sorted(images(game.moves[:-1], size)))
            node = tree[moves]
            assert (node.results, node.board().moves) == (counted(moves), list(moves))
            following = {min(images([*moves, move], size)) for move in node.children}
            longer = (game.moves[: len(moves) + 1] for game in games if game.moves[len(moves) :])
            played = {
                min(images(line, size))
                for line in longer
                if tuple(line[:-1]) in images(moves, size)
            }
            assert (following, len(node.children)) == (played, len(played))
            for move, child in node.children.items():
                assert child.results == counted([*moves, move])


def test_an_orientation_is_a_view_of_the_same_tree(tmp_path):
    games = [Game("renju", 15, "h8 i9 j9 j8"), *[Game("renju", 15, "h8 i9 i7 1-0")] * 2]
    tree = GameTree.from_games(games)
    assert lines(tree) == ["h8 i9 i7", "h8 i9 j9 j8"]
    [turned] = [node for node in tree["h8 g7"].children.values() if node.children]
    [line] = lines(turned)
    assert tuple(line.split()) in images("h8 i9 j9 j8", 15)
    turned.add("a1").comment = "A corner"
    turned.labels["a1"] = "x"
    assert tree["h8 i9 j9"].labels == {"o15": "x"}
    assert tree["h8 i9 j9 o15"].comment == "A corner"
    assert lines(one(written(tmp_path, turned).decode())) == lines(turned)


def test_renju_openings_are_named_in_every_orientation():
    boards = [
        gk.Board(moves, "renju").transformed(k % 8) for k, moves in enumerate(gk.openings.RENJU)
    ]
    tree = GameTree.from_games(boards)
    assert {name: tree[moves].comment for name, moves in gk.openings.RENJU_NAMES.items()} == {
        name: name for name in gk.openings.RENJU_NAMES
    }
    assert "Kagetsu" in tree["h8 h9"]._repr_html_()


def test_a_win_on_the_board_counts_where_no_result_is_stated():
    games = [Game("three_in_a_row", 3, "a1 b1 a2 b2 a3"), Game("three_in_a_row", 3, "a1")]
    assert GameTree.from_games(games)["c3"].results == {"black": 1, "draw": 0, "white": 0}


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (Game(None, 15, "h8"), "rule="),
        (Game("caro", 15, "h8"), "one rule and size"),
        (gk.Board.from_stones("h8", "h9", rule="renju"), "another start"),
    ],
)
def test_games_that_do_not_belong_together_are_refused(other, message):
    with pytest.raises(RecordError, match=message):
        GameTree.from_games([Game("renju", 15, "h8"), other])
    with pytest.raises(ValueError, match="no games"):
        GameTree.from_games([])


def test_a_table_is_short_and_its_text_stays_text():
    tree = GameTree("renju")
    for action in range(100):
        tree.add(action).comment = "<script>" + "x" * 1000
    tree.labels["a15"] = "<img src=x>"
    html = tree._repr_html_()
    assert (html.count("<tr>"), "<script" in html, "<img" in html) == (15, False, False)
    assert len(html) < 10_000
    assert html == tree.children._repr_html_()
