"""Pictures are read back as a browser or a video encoder would read them."""

import pickle
from xml.etree import ElementTree

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from support import SETTINGS, game_positions

import gomokit as gk
from gomokit._display import look, rgb_array
from gomokit._support.markup import table

FOUL = gk.Board("h8 a1 i8 a3 j9 a5 j10 a7", rule="renju")
WON = gk.Board("h8 a1 i8 a3 j8 a5 k8 a7 l8")
MARKUP = "</text><script>alert(\"&amp;\")</script> '$a$' ]]> 五子棋"


def marks(svg, kind):
    return [node for node in ElementTree.fromstring(svg).iter() if kind in classes(node)]


def classes(node):
    return node.get("class", "").split()


def located(svg, kind):
    """The marks of a kind, by the point's name that the picture's own coordinates give them."""
    labels = marks(svg, "coordinate")
    columns = {float(label.get("x")): label.text for label in labels if label.text.isalpha()}
    rows = {float(label.get("y")): label.text for label in labels if label.text.isdigit()}

    def name(node):
        x = float(node.get("cx", node.get("x"))) + float(node.get("width", 0)) / 2
        y = float(node.get("cy", node.get("y"))) + float(node.get("height", 0)) / 2
        return columns[x] + rows[min(rows, key=lambda row: abs(row - y))]

    return {name(node): node for node in marks(svg, kind)}


def texts(svg, kind):
    return [node.text for node in marks(svg, kind)]


def heat(values, board=FOUL):
    """The colour of each painted point, and the legend's labels."""
    heatmap = np.full(board.size**2, values.pop("rest", 0.0))
    for name, value in values.items():
        heatmap[board.action(name)] = value
    svg = board.show(heatmap)
    colors = {name: node.get("fill") for name, node in located(svg, "heat").items()}
    return {name: look.channels(color) for name, color in colors.items()}, texts(svg, "legend")


def pixel(image, board, name, offset=0):
    row, col = divmod(board.action(name), board.size)
    return tuple(image[32 * (row + 1), 32 * (col + 1) + offset])


@pytest.mark.parametrize(("rule", "size"), SETTINGS[::3])
def test_stones_and_numbers_lie_at_their_coordinates(rule, size):
    board = game_positions(rule, size, count=1)[0]
    svg, grid = board.show(), np.zeros(size * size, np.int8)
    for name, stone in located(svg, "stone").items():
        grid[board.action(name)] = 1 if "black" in classes(stone) else -1
    assert np.array_equal(grid, board.to_array().ravel())
    numbers = {name: int(node.text) for name, node in located(svg, "number").items()}
    assert numbers == {name: number for number, name in enumerate(board.moves, 1)}


def test_a_picture_is_a_string_that_displays_itself():
    svg = FOUL.show()
    assert isinstance(svg, str)
    assert FOUL._repr_svg_() == svg._repr_svg_() == svg
    assert pickle.loads(pickle.dumps(svg))._repr_svg_() == svg


def test_the_text_of_a_picture_says_what_it_shows():
    heatmap = np.zeros(225)
    heatmap[FOUL.action("b2")] = 0.75
    svg = FOUL.show(heatmap, line="g8 f8", caption="Look\x1b here")
    assert repr(svg).startswith(f"{FOUL}\nline: g8 f8\nhighest in the heatmap: b2 0.75, ")
    assert repr(svg).endswith("\nLook\ufffd here")
    assert repr(pickle.loads(pickle.dumps(svg))) == svg._repr_mimebundle_()["text/plain"]


def test_boards_and_games_are_diagrams_where_pictures_are_not_trusted():
    game = gk.records.Game("renju", 15, FOUL.moves, meta={"black": "<b>"})
    for shown, text in [(FOUL, str(FOUL)), (game, f"{FOUL}\nBlack: <b>")]:
        data, _ = DisplayFormatter().format(shown)
        assert data == {"image/svg+xml": shown._repr_svg_(), "text/plain": text}


def test_pictures_on_one_page_share_no_ids_or_styles():
    svg = FOUL.show(np.arange(225), line="g8", caption="text")
    nodes = list(ElementTree.fromstring(svg).iter())
    assert not any("id" in node.attrib or node.tag.endswith("style") for node in nodes)


def test_hidden_numbers_leave_the_last_move_marked():
    svg = FOUL.show(numbers=False)
    assert marks(svg, "number") == []
    assert list(located(svg, "last")) == ["a7"]


def test_both_stones_of_a_connect6_turn_are_marked():
    assert set(located(gk.Board("j10 a1 b2", "connect6").show(), "last")) == {"a1", "b2"}
    assert set(located(gk.Board("j10 a1 b2 c3", "connect6").show(), "last")) == {"c3"}


def test_stones_that_were_set_up_have_no_numbers():
    board = gk.Board.from_stones("h8 i8", "a1")
    assert marks(board.show(), "last") == []
    board.play("j8")
    assert list(located(board.show(), "number")) == ["j8"]


def test_passes_take_up_numbers_in_the_game_and_in_a_line():
    board = gk.Board.from_stones("a1", "b1", rule="four_in_a_row")
    for move in ["c3", "pass", "d4", "pass"]:
        board.play(move)
    svg = board.show(line="e5 pass f6")
    assert (texts(svg, "number"), marks(svg, "last")) == (["1", "3"], [])
    ghosts = located(svg, "ghost-number")
    assert {name: node.text for name, node in ghosts.items()} == {"e5": "5", "f6": "7"}
    assert pixel(rgb_array(board), board, "d4") == look.channels(look.STONE["black"])


def test_tic_tac_toe_has_a_picture():
    svg = gk.Board("b2 b3 a1 c3 a3 a2 c1", "three_in_a_row").show(np.arange(9))
    assert set(located(svg, "winning")) == {"a3", "b2", "c1"}
    _, _, width, _ = map(float, ElementTree.fromstring(svg).get("viewBox").split())
    assert all(0 < float(node.get("x")) < width for node in marks(svg, "legend"))


def test_a_forbidden_point_gives_its_reason():
    (cross,) = marks(FOUL.show(), "forbidden")
    assert "".join(cross.itertext()) == "j8: forbidden for black, double three"


def test_a_finished_game_shows_no_forbidden_points():
    board = gk.Board("c8 a1 d8 a3 e8 a5 f8 a7 g8", rule="renju")
    assert board.forbidden()
    assert marks(board.show(), "forbidden") == []


def test_the_winning_row_is_ringed():
    assert set(located(WON.show(), "winning")) == {"h8", "i8", "j8", "k8", "l8"}
    assert marks(FOUL.show(), "winning") == []


def test_probabilities_darken_from_zero():
    colors, legend = heat({"b14": 0.8, "c2": 0.2})
    assert set(colors) == {"b14", "c2"}
    assert sum(colors["b14"]) < sum(colors["c2"])
    assert legend == ["0", "0.4", "0.8"]


def test_signed_values_diverge_from_zero():
    colors, legend = heat({"b14": 2, "c2": -4})
    assert colors["b14"][2] > colors["b14"][0]
    assert colors["c2"][2] < colors["c2"][0]
    assert legend == ["-4", "0", "4"]


@pytest.mark.parametrize("mask", [-np.inf, -1e8, np.finfo(np.float32).min])
def test_masked_logits_are_blank_and_off_the_scale(mask):
    colors, legend = heat({"rest": mask, "b14": -1, "c2": -2, "d4": -5})
    assert set(colors) == {"b14", "c2"}
    assert legend == ["-5", "-3", "-1"]


@pytest.mark.parametrize(
    ("value", "painted"), [(0.0, 0), (-np.inf, 0), (0.1, 225), (-3.0, 225), (1.7e308, 225)]
)
def test_a_constant_heatmap(value, painted):
    assert len(heat({"rest": value})[0]) == painted


def test_values_of_moves_are_written_out_on_a_fixed_scale():
    values = np.full(225, np.nan, np.float32)
    values[:5] = [0.999988, 1, 0, -0.3, -0.9999]
    svg = FOUL.show(values)
    assert texts(svg, "value") == ["+0.99", "+1.00", "+0.00", "-0.30", "-0.99"]
    assert texts(svg, "legend") == ["-1", "0", "1"]
    titles = [node[0].text for node in marks(svg, "heat")]
    assert titles == ["a15: 0.999", "b15: 1", "d15: -0.3", "e15: -0.999"]
    colors, _ = heat({"rest": np.nan, "b14": -0.2, "c2": -0.9})
    assert all(red > blue for red, _, blue in colors.values())
    assert sum(colors["c2"]) < sum(colors["b14"])


def test_an_analysis_is_a_heatmap():
    found = gk.analyse(FOUL, 2000, top=3)
    assert set(located(FOUL.show(found.values), "value")) == {one[0] for one in found.candidates}


def test_other_numbers_among_nans_keep_their_own_scale():
    assert heat({"rest": np.nan, "b14": 0.8, "c2": 0.2})[1] == ["0", "0.4", "0.8"]
    assert heat({"rest": np.nan, "b14": 40})[1] == ["0", "20", "40"]
    assert heat({"rest": np.nan})[0] == {}
    assert heat({"b14": 0.99999})[1][-1] == "0.999"


@pytest.mark.parametrize("hidden", [900, np.inf, np.nan])
def test_a_mask_hides_its_points(hidden):
    values = np.ma.array(np.full((15, 15), hidden), mask=True)
    values[0, 1] = 4
    for heatmap in (values, values.ravel(), list(values)):
        svg = FOUL.show(heatmap)
        assert (list(located(svg, "heat")), texts(svg, "legend")) == (["b15"], ["0", "2", "4"])


def test_a_heatmap_may_be_flat_square_or_boolean():
    mask = FOUL.legal_mask()
    square = np.asfortranarray(mask.reshape(15, 15), np.float16)
    assert FOUL.show(mask) == FOUL.show(square) == FOUL.show(square.tolist())


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"heatmap": np.zeros(361)}, ValueError, r"\(225,\) or \(15, 15\), not \(361,\)"),
        ({"heatmap": [0, np.inf, *[0] * 223]}, ValueError, "inf at b15"),
        ({"heatmap": "h8"}, TypeError, "real numbers"),
        ({"line": "g8 h8"}, gk.IllegalMoveError, "line: .*2.*h8 is already occupied"),
        ({"line": "j8"}, gk.IllegalMoveError, "line: .*double three"),
        ({"line": "z9"}, ValueError, "line: .*off the"),
        ({"line": 1.5}, TypeError, "line: "),
        ({"caption": 3}, TypeError, "caption must be a string"),
    ],
)
def test_bad_options_are_explained(options, error, message):
    with pytest.raises(error, match=message):
        FOUL.show(**options)


def test_a_line_follows_the_turn_order_and_leaves_the_board_alone():
    board = gk.Board("j10 a1", "connect6")
    svg = board.show(line="b2 c3d4 e5")
    colors = {name: classes(node)[1] for name, node in located(svg, "ghost").items()}
    assert colors == {"b2": "white", "c3": "black", "d4": "black", "e5": "white"}
    assert located(svg, "ghost-number")["d4"].text == "5"
    assert svg == board.show(line=["b2", "c3", board.action("d4"), (14, 4)])
    assert board.moves == ["j10", "a1"]


def test_a_caption_stays_text():
    svg = FOUL.show(caption=f"{MARKUP}\n\x00\x1b\ud800\uffff\u202e")
    assert " ".join(texts(svg, "caption")) == f"{MARKUP} " + "\ufffd" * 5
    assert svg.isascii()


def test_a_long_caption_wraps_inside_the_picture():
    svg = gk.Board(size=5).show(caption="棋" * 100)
    _, _, width, height = map(float, ElementTree.fromstring(svg).get("viewBox").split())
    assert "".join(texts(svg, "caption")) == "棋" * 100
    for row in marks(svg, "caption"):
        assert len(row.text) * float(row.get("font-size")) < width
        assert float(row.get("y")) < height


@pytest.mark.parametrize("size", range(3, 27))
def test_frames_suit_video_encoders(size):
    image = rgb_array(gk.Board("a1 b2", "three_in_a_row", size))
    assert image.shape == (32 * (size + 1), 32 * (size + 1), 3)
    assert image.dtype == np.uint8
    assert image.flags.c_contiguous


def test_a_frame_shows_the_stones_and_the_marks():
    image = rgb_array(FOUL)
    assert pixel(image, FOUL, "j10") == look.channels(look.STONE["black"])
    assert pixel(image, FOUL, "a5") == look.channels(look.STONE["white"])
    assert pixel(image, FOUL, "a7") == look.channels(look.LAST_MOVE["white"])
    assert pixel(image, FOUL, "j8") == look.channels(look.FORBIDDEN)
    assert pixel(rgb_array(WON), WON, "i8", offset=13) == look.channels(look.WINNING)


def test_frames_are_smooth_and_independent():
    empty = rgb_array(gk.Board()).copy()
    frame = rgb_array(gk.Board("a1"))
    assert len(np.unique(frame[frame != empty])) > 20
    frame[:] = 0
    assert np.array_equal(rgb_array(gk.Board()), empty)


def test_a_table_keeps_its_cells_as_text():
    root = ElementTree.fromstring(table([[MARKUP, 1], ["\x00", None]], [MARKUP, "n"], MARKUP))
    assert root.find("caption").text == root.find("thead/tr/th").text == MARKUP
    assert [cell.text for cell in root.iter("td")] == [MARKUP, "1", "\ufffd", None]


def test_a_table_aligns_columns_of_numbers_to_the_right():
    root = ElementTree.fromstring(table(iter([("h8", "+0.25", 7), ("9", "1,024", None)])))
    aligned = ["right" in cell.get("style") for cell in root.iter("td")]
    assert aligned == [False, True, True] * 2
